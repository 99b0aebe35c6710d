"""Evidence about rows from a model that has not seen them. Every automatic choice rests on it.

A row of weight w stands for w equal rows, so holding it out removes min(w, 1). No choice is random,
and none depends on the order of the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import SparseTable, Table
from ladybayes.families.smoothed import lift
from ladybayes.model.plan import Plan
from ladybayes.model.tallies import Tallies
from ladybayes.planning.sample import Sample
from ladybayes.scoring.forms import LOG_ZERO
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.terms import TermSet

_MOST_EVIDENCE = 12_000_000  # rows x classes x terms that are judged
_FEWEST_JUDGED = 200
_FOLDS = 5
_FEWEST_FOR_CURVES, _CURVE_LEEWAY = 4, 30.0  # rows; nats that holding a row out may cost a class
_MOST_COPIES = 20  # of a row of measurements, on average, that a whole weight is taken to count
_FEWEST_RESCALED = 100  # rows; fewer are more likely a table of totals


def as_single_rows(sample: Sample) -> Sample:
    """Rescale weights that cannot be counts of rows, such as those that balance the classes.

    Else most of a heavy row would stay in the counts when it is held out, and vouch for itself.
    """
    labels, weights = sample.labels, sample.labels.weights
    if weights is None or len(weights) < _FEWEST_RESCALED:
        return sample
    if (weights == weights.round()).all() and not _is_survey(sample):
        return sample
    shares = weights / labels.counts[labels.codes]
    typical = np.bincount(labels.codes, weights * shares)
    rescaled = (weights / typical[labels.codes]).round(9).clip(1e-9, 1.0)
    row_weight = float(weights.sum() / rescaled.sum())
    labels = Labels(labels.classes, labels.codes, rescaled)
    return Sample(sample.table, labels, sample.class_counts / row_weight, row_weight)


def _is_survey(sample: Sample) -> bool:
    """Whether each row is one person or thing that stands for many, though its weight is whole.

    Dozens of rows do not agree on measurements, so such weights do not come from counting copies.
    In a table of totals, each set of values comes once for each class.
    """
    table = sample.table
    if sample.labels.row_weights.mean() <= _MOST_COPIES or isinstance(table, SparseTable):
        return False
    numbers = tuple(name for name in table.names if table.holds_numbers(name))
    cells = np.nan_to_num(table.grid(numbers).by_column(slice(None)))
    if not any(len(np.unique(column)) > _MOST_COPIES for column in cells):
        return False
    others = [table.categories(name).codes for name in table.names if not table.holds_numbers(name)]
    return bool(np.unique([*cells, *others], axis=1).shape[1] > 0.75 * len(table))


@dataclass(frozen=True)
class Jury:
    """The sample's rows on which weights are judged. Their weights undo the sampling."""

    rows: Integers
    codes: Codes
    weights: Floats
    singles: Floats  # the weight of one of the equal rows that each stands for
    log_prior: Floats
    share: float  # of the rows that could have been judged
    crowding: float  # terms for each row

    @classmethod
    def of(cls, sample: Sample, n_terms: int, n_pairs: int = 0) -> "Jury":
        labels = sample.labels
        # A class's only row says nothing, since holding it out leaves no such class.
        able = np.flatnonzero(labels.counts[labels.codes] > labels.row_weights.clip(max=1) + 1e-9)
        most = max(
            _MOST_EVIDENCE // (len(labels.classes) * max(n_terms + n_pairs, 1)), _FEWEST_JUDGED
        )
        rows = able
        if len(able) > most:
            by_class = able[np.argsort(labels.codes[able], kind="stable")]
            rows = np.sort(by_class[np.arange(most) * len(able) // most])

        prior = sample.class_counts / sample.class_counts.sum()
        stands_for = sample.class_counts / np.where(labels.counts > 0, labels.counts, 1.0)
        # Scaled so that the loss claims as much information as the sampled rows really hold.
        information = stands_for * labels.counts * (1 - prior) ** 2 + 1e-300
        stands_for *= information.sum() / (stands_for @ information)
        codes = labels.codes[rows]
        own, scale = labels.row_weights[rows], stands_for[codes]
        share = len(rows) / len(able) if len(able) else 1.0
        weights, singles = own * scale, own.clip(max=1) * scale
        crowding = n_terms / max(weights.sum(), 1.0)
        return cls(rows, codes, weights, singles, np.log(prior + 1e-300), share, crowding)

    @property
    def n_classes(self) -> int:
        return len(self.log_prior)

    @property
    def prior_loss(self) -> float:
        return float(-self.weights @ self.log_prior[self.codes])

    def among(self, cells: Array) -> Codes:
        """The jury's own cells, from those of the whole sample."""
        return (cells if len(cells) == len(self.rows) else cells[self.rows]).astype(np.int32)


@dataclass(frozen=True)
class HeldOut:
    """One term's evidence about each of the jury's rows.

    Holding a row out changes only its own class's counts, so two tables of (cells, classes) do:
    a row reads `own` for its own class, and `others` for the rest.
    """

    cells: Codes
    others: Floats
    own: Floats
    strength: float = 0.0  # the share of the prior's log loss that this term alone removes
    is_group: bool = False  # a sum over many words or counts, so its weight is unlike a column's

    @classmethod
    def by_row(cls, evidence: Floats, strength: float = 0.0) -> "HeldOut":
        evidence = np.ascontiguousarray(evidence)
        return cls(np.arange(len(evidence), dtype=np.int32), evidence, evidence, strength)

    def evidence(self, jury: Jury) -> Floats:
        """As (rows, classes)."""
        evidence = self.others[self.cells]
        evidence[np.arange(len(evidence)), jury.codes] = self.own[self.cells, jury.codes]
        return evidence


@dataclass(frozen=True)
class CellCounts:
    """The sample's rows by cell and class. Classes come last, after the cells."""

    counts: Floats
    left_out: float | Floats  # what holding out one of a cell's rows removes, on average
    class_counts: Floats

    @classmethod
    def of(cls, cells: Array, shape: Sequence[int], labels: Labels) -> "CellCounts":
        """Count rows by their flat places in `shape`. `cells` may have a row for each column."""
        n_classes = len(labels.classes)
        places = (cells.astype(np.int64) * n_classes + labels.codes).ravel()

        def count(weights: Floats | None) -> Floats:
            spread = None if weights is None else np.broadcast_to(weights, cells.shape).ravel()
            counts = np.bincount(places, spread, int(np.prod(shape)) * n_classes)
            return counts.reshape(*shape, n_classes).astype(np.float64, copy=False)

        counts, weights = count(labels.weights), labels.weights
        if weights is None or weights.min() >= 1:
            return cls(counts, 1.0, labels.counts)
        left_out = count(weights * weights.clip(max=1)) / np.where(counts > 0, counts, 1.0)
        return cls(counts, left_out, labels.counts)

    def shrunk(self, counts: Floats, shrinkage: float) -> Floats:
        """The two tables of a `HeldOut`, from these counts or a smoothed form of them."""
        amounts = 0.0, self.left_out
        return np.log([lift(counts, self.class_counts, shrinkage, less) for less in amounts])

    def judge(self, others: Floats, own: Floats) -> tuple[Floats, Floats]:
        """The log loss of tables of evidence on held-out rows, and its standard error, roughly.

        The tables may have more dimensions in front than the counts.
        """
        prior = self._prior
        seen, unseen = prior * np.exp(others), prior * np.exp(own)
        total = seen @ np.ones((len(prior), 1))
        held_out = np.log((total - seen + unseen) / unseen)
        loss = (self._judged * held_out).sum(axis=(-2, -1))
        # What the rows gain by being seen is the table's number of free parameters, in effect.
        freedom = loss - (self._judged * np.log(total / seen)).sum(axis=(-2, -1))
        return loss, np.sqrt(freedom.clip(min=0.0) + 0.01)

    def strength(self, loss: Floats) -> Floats:
        """The share of the prior's log loss that is gone at this loss."""
        prior_loss: Floats = -(self._judged @ np.log(self._prior)).sum(axis=-1)
        return 1 - (loss + 1e-9) / (prior_loss + 1e-9)

    @cached_property
    def _prior(self) -> Floats:
        prior: Floats = self.class_counts / self.class_counts.sum()
        return prior.clip(min=1e-100)

    @cached_property
    def _judged(self) -> Floats:
        return self.counts * (self.class_counts > self.left_out + 1e-9)


def cross_fitted(plan: Plan, sample: Sample, jury: Jury) -> list[HeldOut]:
    """Hold out the terms of any families at all, by tallying without each of a few folds."""
    table, labels = plan.inputs.read(sample.table), sample.labels
    if not len(jury.rows):
        nothing = HeldOut.by_row(np.empty((0, jury.n_classes)))
        return [nothing] * sum(part.n_terms for part in plan.parts)
    judged = table if len(jury.rows) == len(table) else table[jury.rows]
    seen = _evidence(plan, table, labels, judged)

    # Equal rows form a group, of which one row's worth is held out. Folds take groups in turn.
    marks = seen[:, jury.codes, np.arange(len(judged))].sum(axis=0)
    for name, kind in plan.inputs.schema.items():
        if kind is Kind.CATEGORY:
            marks += np.sin(judged.categories(name).codes)
    distinct, ranks = np.unique(marks.round(5), return_inverse=True)
    _, groups = np.unique(jury.codes.astype(np.int64) * len(distinct) + ranks, return_inverse=True)
    weights = labels.row_weights[jury.rows]
    removed = weights / np.bincount(groups, weights).clip(min=1.0)[groups]

    # Without one of its rows, a small or all but constant class has a curve far narrower than the
    # model's will be. One such miss must not cost the column its weight.
    is_curve = np.repeat(
        [p.family.takes == "each" for p in plan.parts], [p.n_terms for p in plan.parts]
    )
    leeway = np.where(labels.counts < _FEWEST_FOR_CURVES, 0.0, _CURVE_LEEWAY)[jury.codes]
    for fold in range(min(_FOLDS, groups.max() + 1)):
        held = np.flatnonzero(groups % _FOLDS == fold)
        rest = labels.row_weights.copy()
        rest[jury.rows[held]] -= removed[held]
        unseen = _evidence(plan, table, Labels(labels.classes, labels.codes, rest), judged[held])
        least = seen[..., held] - np.where(is_curve[:, None, None], leeway[held], np.inf)
        seen[..., held] = np.maximum(unseen, least)
    return [HeldOut.by_row(each.T, _strength(each, jury)) for each in seen]


def _evidence(plan: Plan, table: Table, labels: Labels, about: Table) -> Floats:
    """Each term's evidence, as (terms, classes, rows), in the order of the plan."""
    forms, base = Tallies.of(plan, table, labels).forms(plan), np.zeros(len(labels.classes))
    terms = TermSet.of(zip(forms, [part.term_ids for part in plan.parts], strict=True), base)
    places = {each: place for place, each in enumerate(terms.ids)}
    order = [places[each] for part in plan.parts for each in part.term_ids]
    evidence = Scorer(base, terms.forms, keep_constants=True).contributions(about)[order]
    evidence -= evidence.max(axis=1, keepdims=True)
    return evidence.clip(min=LOG_ZERO, out=evidence)  # a class of one value has no other bound


def _strength(evidence: Floats, jury: Jury) -> float:
    scores = evidence + jury.log_prior[:, None]
    losses = np.logaddexp.reduce(scores) - scores[jury.codes, np.arange(len(jury.codes))]
    return float(1 - (jury.weights @ losses + 1e-9) / (jury.prior_loss + 1e-9))
