"""What a term says about the values that its columns usually hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Floats, Integers, Mask
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.display.calendar import part_names
from ladybayes.display.privacy import LEAST_PEOPLE, Nameable, nameable_by_counts
from ladybayes.display.terms import has_distribution
from ladybayes.display.wording import amounts, short_names
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.plots.phrases import as_phrases
from ladybayes.plots.ranges import TAIL, bin_middles, bin_names, rounded, usual_range
from ladybayes.scoring.axes import MISSING, UNSEEN, Bins, Levels
from ladybayes.scoring.forms import Curve, Dot, Lookup
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.scorer import evidence_at

_POINTS, _DEVIATIONS, _RULE_RANGES = 81, 2.5, 4
_MOST_CELLS, _MOST_FEATURES, _MOST_TEXTS = 200, 48, 5000


@dataclass(frozen=True)
class Profile:
    """A term's final evidence at some values. Those of several columns are a line each."""

    labels: list[str]
    scores: Floats  # (values, classes)
    mass: Floats  # in proportion to how often each value occurs
    points: Floats | None = None  # the values, in order, if they are numbers

    @property
    def evidence(self) -> Floats:
        """The scores with a mean of zero over the classes, as an explanation gives them."""
        centred: Floats = self.scores - self.scores.mean(axis=1, keepdims=True)
        return centred

    def only(self, kept: Integers) -> "Profile":
        points = None if self.points is None else self.points[kept]
        return Profile([self.labels[at] for at in kept], self.scores[kept], self.mass[kept], points)

    def log_odds(self, label: int, against: int) -> Floats:
        return self.scores[:, label] - self.scores[:, against]


class TableSlice(NamedTuple):
    """Some of a lookup's cells, with a dimension for each of its axes."""

    names: list[list[str]]
    rows: Floats
    scores: Floats  # the classes come last


def profile_of(
    model: Model, term: DescribedTerm, table: Table | None = None, nameable: Nameable | None = None
) -> Profile:
    """Numbers span those of the table or, without one, those that the training rows suggest."""
    form, kind = term.form, model.inputs.schema[term.columns[0]]
    nameable = nameable or nameable_by_counts(term)
    if table is not None and has_distribution(term) and kind is not Kind.CATEGORY:
        points, mass = _numbers_among(table.floats(term.columns[0]))
    elif isinstance(form, Curve):
        points, mass = _usual_numbers(form, term)
    elif isinstance(form, Quadratic):  # of one column
        typical = form.typical_cells()
        points, mass = np.linspace(typical.min(), typical.max(), _POINTS), np.ones(_POINTS)
    elif isinstance(form, Dot):
        return _of_features(form, term, table, nameable)
    elif len(form.axes) == 1 and isinstance(form.axes[0], Bins):
        return _of_bins(form, form.axes[0], term, kind)
    else:
        return _of_commonest_cells(slice_of(model, term, _MOST_CELLS, nameable))
    return Profile(amounts(points.tolist(), kind), evidence_at(form, points), mass, points)


def _numbers_among(values: Floats) -> tuple[Floats, Floats]:
    low, high, step = usual_range(values)
    points = np.unique([rounded(point, step) for point in np.linspace(low, high, 2 * _POINTS)])
    values = values[(values >= low - step) & (values <= high + step)]
    nearest = np.searchsorted(points[:-1] / 2 + points[1:] / 2, values)
    return points, np.bincount(nearest, minlength=len(points)).astype(np.float64)


def _usual_numbers(curve: Curve, term: DescribedTerm) -> tuple[Floats, Floats]:
    steps = np.linspace(-_DEVIATIONS, _DEVIATIONS, _POINTS)
    with np.errstate(all="ignore"):
        points = term.mean + term.deviation * steps
        points = np.exp(points) if curve.on_log else points
    points, first = np.unique(np.rint(points) if curve.support.whole else points, return_index=True)
    possible = curve.support.holds(points)
    return points[possible], np.exp(-0.5 * steps[first[possible]] ** 2)


def _of_bins(lookup: Lookup, bins: Bins, term: DescribedTerm, kind: Kind) -> Profile:
    assert term.counts is not None
    rows = term.counts[:MISSING].sum(axis=1)
    if bins.part is not None:
        names = part_names(bins.part)
        cells = np.searchsorted(bins.edges, list(names))
        mass = rows[cells] / np.bincount(cells)[cells]
        return Profile([*names.values()], lookup.table[cells], mass).only(np.flatnonzero(mass))
    ends = rows.cumsum()
    kept = np.flatnonzero((ends > TAIL * ends[-1]) & (ends - rows < (1 - TAIL) * ends[-1]))
    points = bin_middles(bins)[kept]
    return Profile(amounts(points.tolist(), kind), lookup.table[kept], rows[kept], points)


def slice_of(model: Model, term: DescribedTerm, most: int, nameable: Nameable) -> TableSlice:
    """A lookup's bins that hold rows, its `most` commonest categories, and its missing cells."""
    assert isinstance(term.form, Lookup) and term.counts is not None
    lookup, rows = term.form, term.counts.sum(axis=-1)
    names, kept = [], []
    for at, axis in enumerate(lookup.axes):
        mass = np.moveaxis(rows, at, 0).reshape(axis.n_cells, -1).sum(axis=1)
        if isinstance(axis, Levels):
            cells = commonest(axis, mass[:MISSING], nameable)[:most]
            labels = short_names([axis.names[cell] for cell in cells])
        else:
            cells = mass[:MISSING].nonzero()[0].tolist()
            ranges = bin_names(axis, model.inputs.schema[axis.column])
            labels = [ranges[cell] for cell in cells]
        has_blanks = bool(mass[MISSING])
        names.append(labels + [_("(missing)")] * has_blanks)
        kept.append(np.array(cells + [MISSING] * has_blanks, np.int64))
    return TableSlice(names, rows[np.ix_(*kept)], lookup.table[np.ix_(*kept)])


def as_rules(term: DescribedTerm) -> DescribedTerm:
    """An interaction with a few wide ranges of each number. A range has its rows' mean evidence."""
    if not isinstance(term.form, Lookup) or len(term.form.axes) < 2 or term.counts is None:
        return term
    axes, counts = list(term.form.axes), term.counts
    totals = term.form.table * counts.sum(axis=-1, keepdims=True)
    for at, bins in enumerate(axes):
        if isinstance(bins, Bins) and bins.part is None:
            starts = np.unique(np.arange(_RULE_RANGES) * (len(bins.edges) + 1) // _RULE_RANGES)
            axes[at] = replace(bins, edges=tuple(bins.edges[start - 1] for start in starts[1:]))
            starts = np.append(starts, [bins.n_cells + MISSING, bins.n_cells + UNSEEN])
            totals, counts = (np.add.reduceat(each, starts, at) for each in (totals, counts))
    means = totals / counts.sum(axis=-1, keepdims=True).clip(1e-300)
    return replace(term, form=Lookup(tuple(axes), means), counts=counts)


def commonest(levels: Levels, rows: Floats, nameable: Nameable) -> list[int]:
    """The cells of the categories that occur and may be named, the commonest first."""
    allowed, order = nameable(levels.column), np.argsort(-rows, kind="stable")
    return [cell for cell in order[rows[order] > 0].tolist() if levels.names[cell] in allowed]


def _of_commonest_cells(cells: TableSlice) -> Profile:
    """Values that are common alone can still pick out one person together."""
    order = np.argsort(-cells.rows, axis=None, kind="stable")[:_MOST_CELLS]
    least = min(LEAST_PEOPLE, cells.rows.sum() / 10) if cells.rows.ndim > 1 else 0
    kept = np.unravel_index(order[cells.rows.flat[order] >= least], cells.rows.shape)
    labels = [
        "\n".join(own[at] for own, at in zip(cells.names, cell, strict=True))
        for cell in zip(*kept, strict=True)
    ]
    return Profile(labels, cells.scores[kept], cells.rows[kept])


def telling_features(
    term: DescribedTerm, labels: Sequence[int], nameable: Nameable
) -> tuple[Integers, Floats]:
    """The words or columns that may be named, and how well each marks out each of these classes.

    The merit is a class's count times the square of its log lift, with the lift's sign.
    """
    dot = term.form
    assert isinstance(dot, Dot) and term.counts is not None
    kept = np.arange(len(dot.table))
    if dot.vocabulary is not None:
        allowed = nameable(dot.columns[0])
        kept = np.flatnonzero([token in allowed for token in dot.vocabulary])
    table = dot.table[kept]
    mean = np.logaddexp.reduce(table, axis=1, keepdims=True) - np.log(dot.n_classes)
    lifts = table[:, labels] - mean
    merits = term.counts[kept][:, labels] * lifts * np.abs(lifts)
    if dot.vocabulary is not None:
        merits *= _beyond_chance(term.counts, kept, labels, term.mean)
    return kept, merits


def _beyond_chance(totals: Floats, kept: Integers, labels: Sequence[int], worth: float) -> Mask:
    """Whether a class has more of a word than its share, by the binomial z test.

    Among n words of noise, the largest z is about sqrt(2 log n).
    """
    shares = (totals.sum(axis=0) / totals.sum())[list(labels)]
    occurrences = totals[kept] / worth
    expected = occurrences.sum(axis=1, keepdims=True) * shares
    margins = np.sqrt(2 * np.log(len(kept) + 1) * expected * (1 - shares))
    return np.asarray(occurrences[:, labels] > expected + margins)


def _of_features(dot: Dot, term: DescribedTerm, table: Table | None, nameable: Nameable) -> Profile:
    """A word's evidence is that of a usual occurrence, and a column's that of a count of 1."""
    assert term.counts is not None
    features, merits = telling_features(term, range(dot.n_classes), nameable)
    order = np.argsort(-merits.max(axis=1), kind="stable")[:_MOST_FEATURES]
    kept, worth = features[order[merits[order].max(axis=1) > 0]], 1.0
    names = [(dot.vocabulary or dot.columns)[at] for at in kept]
    if dot.vocabulary is not None:
        texts = [] if table is None else table[:_MOST_TEXTS].category_names(dot.columns[0])
        phrases = as_phrases(names, texts)
        kept, names, worth = kept[list(phrases)], list(phrases.values()), term.mean
    return Profile(short_names(names), worth * dot.table[kept], term.counts[kept].sum(axis=1))
