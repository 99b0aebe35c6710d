"""How each column's training cells were spread, from a model's reference or else its tallies."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.model.reference import Histogram
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.forms import Curve, Dot, Lookup
from ladybayes.scoring.terms import COLUMN

_TENTHS = np.array([NormalDist().inv_cdf(tenth / 10) for tenth in range(1, 10)])
_MOST_CATEGORIES, _MOST_FEATURES = 20, 8  # that are compared one by one
N_FEATURE_POOLS = _MOST_FEATURES + 2
# Among many categories, one with fewer rows is pooled with the other rare ones, since its own
# share is mostly chance.
_FEWEST_COMMON = 30


@dataclass(frozen=True, eq=False)
class Baseline:
    """Arrays have a place for each cell, and end with those of MISSING and UNSEEN."""

    name: str
    cells: Axis | Dot  # a Dot here adds up a row's features by cell
    shares: Floats
    pools: Integers  # the stability index compares these pools of cells
    rows: float = 0.0
    term: DescribedTerm | None = None  # the column's own
    importance: float = 0.0  # of all the terms that read the column
    range: tuple[float, float] | None = None
    by_mean: bool = False  # only the mean and deviation are known, so the shares are a guess


def baselines_of(model: Model, most: int | None = None) -> list[Baseline]:
    """One for each column or group of counts, the most important first."""
    terms_of: dict[str, list[DescribedTerm]] = defaultdict(list)
    for term in model.terms:
        for name in (term.name,) if isinstance(term.form, Dot) else term.columns:
            terms_of[name].append(term)
    importance = {name: sum(t.importance for t in own) for name, own in terms_of.items()}
    names = sorted(terms_of, key=lambda name: -importance[name])[:most]
    found = (_baseline(model, name, terms_of[name], importance[name]) for name in names)
    return [each for each in found if each is not None]


def _baseline(
    model: Model, name: str, terms: list[DescribedTerm], importance: float
) -> Baseline | None:
    reference, rows = model.reference, float(model.class_counts.sum())
    own = next((t for t in terms if t.id.role == COLUMN or isinstance(t.form, Dot)), None)
    histogram = reference.histograms.get(name) if reference else None
    known = reference.ranges.get(name) if reference else None
    if own and isinstance(own.form, Dot):
        baseline = _of_features(own, own.form, histogram.blank if histogram else 0.0)
    elif histogram:
        baseline = _of_histogram(name, histogram, known)
    elif own and isinstance(own.density, Curve):
        baseline = _of_moments(own, own.density)
    elif own and isinstance(own.form, Lookup) and own.counts is not None:
        baseline = _of_counts(own.form.axes[0], own.counts.sum(axis=1))
    else:
        return None
    if _expects_later_dates(model, name, terms):
        baseline = replace(baseline, pools=_blank_or_not(len(baseline.pools)), by_mean=False)
    rows = reference.rows if reference else rows
    return replace(baseline, rows=rows, term=own, importance=importance, range=known)


def _expects_later_dates(model: Model, name: str, terms: list[DescribedTerm]) -> bool:
    """Time moves on. That is no drift where a new date's position gives no evidence."""
    axes = [a for t in terms if isinstance(t.form, Lookup) for a in t.form.axes if a.column == name]
    is_guarded = any(isinstance(axis, Bins) and (axis.known or axis.part) for axis in axes)
    return model.inputs.schema.get(name) is Kind.DATE and is_guarded


def _of_counts(axis: Axis, counts: Floats) -> Baseline:
    shares = counts / (counts.sum() or 1.0)
    if isinstance(axis, Levels):
        pools = _pools_of_categories(counts[:MISSING], _MOST_CATEGORIES)
        # Good and Turing: unseen categories are expected as often as those seen once occurred.
        once = np.flatnonzero(counts[:MISSING] <= 1)
        shares[UNSEEN] += shares[once].sum()
        shares[once] = 0.0
        pools = np.append(pools, [_MOST_CATEGORIES + 2, _MOST_CATEGORIES + 3])
        return Baseline(axis.column, axis, shares, pools)
    return Baseline(axis.column, axis, shares, pools_of_bins(shares))


def _of_histogram(name: str, histogram: Histogram, known: tuple[float, float] | None) -> Baseline:
    edges, shares = histogram.edges, histogram.shares
    if known:  # a bin on each side tells how far values outside the range move the predictions
        edges, shares = (known[0], *edges, known[1]), (0.0, *shares, 0.0)
    gaps = histogram.blank, histogram.infinite
    all_shares = np.append(max(1 - sum(gaps), 0.0) * np.array(shares), gaps)
    return Baseline(name, Bins(name, edges), all_shares, pools_of_bins(all_shares))


def _of_moments(term: DescribedTerm, curve: Curve) -> Baseline:
    edges = term.mean + term.deviation * _TENTHS
    edges = np.exp(edges.clip(-700, 700)) if curve.on_log else edges
    guess = Histogram(tuple(edges.tolist()), (0.1,) * 10, term.blank)
    baseline = _of_histogram(term.name, guess, None)
    return replace(baseline, pools=_blank_or_not(len(baseline.pools)), by_mean=True)


def _of_features(term: DescribedTerm, dot: Dot, blank: float) -> Baseline:
    assert term.counts is not None
    totals = term.counts.sum(axis=1) / (term.mean or 1.0)  # in occurrences, for a text
    pools, n_pools = _pools_of_categories(totals, _MOST_FEATURES), N_FEATURE_POOLS
    shares = np.bincount(pools, totals, n_pools) * (1 - term.dropped) / (totals.sum() or 1.0)
    shares[0] += term.dropped
    shares *= 1 - blank
    adder = replace(dot, table=np.eye(n_pools)[pools], absent=None, offset=None)
    return Baseline(term.name, adder, np.append(shares, [blank, 0.0]), np.r_[: n_pools + 1, 0])


def pools_of_bins(shares: Floats) -> Integers:
    """Neighbouring bins make about a tenth each, then come the blank and the infinite cells."""
    bins = shares[:MISSING]
    tenths = (10 * (bins.cumsum() - bins / 2) / (bins.sum() or 1.0)).astype(np.int64).clip(0, 9)
    return np.append(tenths, [10, 11])


def _pools_of_categories(rows: Floats, most: int) -> Integers:
    """Pool 0 holds the rare, pool 1 the other common ones, and the rest one each."""
    is_rare = rows < (_FEWEST_COMMON if len(rows) > most else 2)
    pools = np.ones(len(rows), np.int64)
    pools[np.argsort(-rows, kind="stable")[:most]] = 2 + np.arange(min(most, len(rows)))
    return np.where(is_rare, 0, pools)


def _blank_or_not(n_cells: int) -> Integers:
    pools = np.zeros(n_cells, np.int64)
    pools[MISSING] = 1
    return pools
