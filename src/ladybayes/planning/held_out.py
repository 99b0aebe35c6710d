"""Evidence about rows from tallies that lack them. Weights and corrections are fitted to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers, Mask
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import SparseTable, Table
from ladybayes.model.plan import Part, Plan
from ladybayes.model.tallies import Tallies
from ladybayes.planning.assignment import schema_of
from ladybayes.planning.constants import TUNING
from ladybayes.planning.folds import Folds
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import UNSEEN
from ladybayes.scoring.forms import LOG_ZERO
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.terms import TermSet
from ladybayes.threads import spans

_EVIDENCE_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class HeldOut:
    """One term's evidence about the validation rows: each reads its cell of (cells, classes)."""

    cells: Codes
    table: Floats
    strength: float = 0.0  # the share of the prior's log loss that this term alone removes
    is_sum: bool = False  # of many words or counts, so that its weight is unlike a column's

    @classmethod
    def by_row(cls, evidence: Floats, strength: float = 0.0, is_sum: bool = False) -> "HeldOut":
        return cls(np.arange(len(evidence), dtype=np.int32), evidence, strength, is_sum)

    @property
    def evidence(self) -> Floats:
        """As (rows, classes)."""
        return self.table.take(self.cells, axis=0)


@dataclass(frozen=True)
class ValidationRows:
    """The sample's rows on which weights are fitted. Their weights undo the sampling."""

    rows: Integers
    codes: Codes
    weights: Floats
    folds: Integers
    log_prior: Floats
    share: float  # of the sample's rows
    terms_per_row: float
    unvalidated: Integers  # the places here of rows whose whole class is in one fold

    @classmethod
    def of(cls, sample: Sample, folds: Folds, n_terms: int, most: int) -> "ValidationRows":
        labels, rows = sample.labels, np.arange(len(sample.labels))
        if n_terms == 1 and isinstance(sample.table, SparseTable) and sample.is_partial:
            rows = rows[folds.of_row == 0]  # ample for one weight, and it saves four tallies
        if len(rows) > (most := max(most, TUNING.fewest_validated)):
            by_class = rows[labels.codes[rows].argsort(kind="stable")]
            rows = np.sort(by_class[np.arange(most) * len(rows) // most])
        prior = sample.class_counts / sample.class_counts.sum()
        stands_for = sample.class_counts / np.where(labels.counts > 0, labels.counts, 1.0)
        # Scaled so that the loss claims as much information as the sampled rows really hold.
        information = stands_for * labels.counts * (1 - prior) ** 2 + 1e-300
        stands_for *= information.sum() / (stands_for @ information)
        codes = labels.codes[rows]
        weights = labels.row_weights[rows] * stands_for[codes]
        share, terms_per_row = len(rows) / len(labels), n_terms / max(weights.sum(), 1.0)
        unvalidated, log_prior = np.flatnonzero(~folds.is_validated[rows]), np.log(prior + 1e-300)
        return cls(
            rows, codes, weights, folds.of_row[rows], log_prior, share, terms_per_row, unvalidated
        )

    @property
    def n_classes(self) -> int:
        return len(self.log_prior)

    @property
    def prior_loss(self) -> float:
        return float(-self.weights @ self.log_prior[self.codes])

    def among(self, values: Array) -> Array:
        """These rows' values, from those of the whole sample along the last axis."""
        return values if values.shape[-1] == len(self.rows) else values.take(self.rows, axis=-1)

    def held_out(
        self, folds: Folds, cells: Array, lifts: Floats, strengths: Iterable[float] = (0.0,)
    ) -> list[HeldOut]:
        """From the sample's cells, as (terms, rows), and likelihood ratios as in `CellCounts`."""
        cells, n_cells = self.among(cells), lifts.shape[2]
        places = (self.among(folds.of_row) * n_cells + cells).astype(np.int32)
        places[:, self.unvalidated] = n_cells + UNSEEN
        tables = np.log(lifts[:-1].swapaxes(0, 1), order="C")
        tables[:, :, UNSEEN] = 0.0
        tables = tables.reshape(len(cells), -1, self.n_classes)
        terms = [*map(HeldOut, places, tables, strengths)]
        if tables.shape[1] <= len(self.rows) and not len(self.unvalidated):
            return terms
        by_row = [HeldOut.by_row(term.evidence, term.strength) for term in terms]
        for term, own_lifts, own_cells in zip(by_row, lifts[-1], cells, strict=True):
            self.fill_unvalidated(term.table, np.log(own_lifts[own_cells[self.unvalidated]]))
        return by_row

    def fill_unvalidated(self, evidence: Floats, seen: Floats) -> None:
        """Give them the average row's evidence, unless the term, having `seen` them, is decisive.

        Else noise would only ever count against their class, and so seem to help.
        """
        if len(self.unvalidated):
            codes, scores = self.codes[self.unvalidated], seen + self.log_prior
            gains = seen[np.arange(len(codes)), codes] - np.logaddexp.reduce(scores, axis=1)
            decisive = -TUNING.decisive * self.log_prior[codes]
            is_chance = gains < np.minimum(TUNING.chance_gain, decisive)
            evidence[self.unvalidated[is_chance]] = self.weights @ evidence / self.weights.sum()

    def strength(self, evidence: Floats) -> float:
        """The share of the prior's log loss that this (rows, classes) removes."""
        scores = np.add(evidence.T, self.log_prior[:, None], order="C")
        scores -= scores.max(axis=0)
        losses = np.log(np.exp(scores).sum(axis=0)) - scores[self.codes, np.arange(len(self.codes))]
        return float(1 - (self.weights @ losses + 1e-9) / (self.prior_loss + 1e-9))


def cross_fit(
    parts: Sequence[Part], sample: Sample, folds: Folds, validation: ValidationRows
) -> list[HeldOut]:
    """Hold out the terms of any families at all, by tallying without each of five folds."""
    table, labels = sample.table, sample.labels
    plan = Plan(Inputs(table.names, table.named, schema_of(list(parts), table)), tuple(parts))
    table, n_terms = plan.inputs.read(table), [part.n_terms for part in parts]
    shape = sum(n_terms), len(validation.rows), validation.n_classes
    # Even the fewest rows of a table that is wide and has many classes are past the limit.
    evidence = np.zeros(shape, np.float32 if np.prod(shape) > 3 * TUNING.most_evidence else float)

    # Without some of its rows, a small or all but constant class has a curve far narrower than the
    # model's will be. One such miss must not cost the column its weight.
    is_curve: Mask = np.repeat([part.family.takes == "each" for part in parts], n_terms)
    most_loss = np.where(labels.counts < TUNING.fewest_for_curves, 0.0, TUNING.most_curve_loss)
    needs_whole = is_curve.any() or len(validation.unvalidated)
    whole = _Evidence(plan, table, labels) if needs_whole else None

    for fold in np.unique(validation.folds % TUNING.folds):
        weights = labels.row_weights * (folds.of_row % TUNING.folds != fold)
        rest = Labels(labels.classes, labels.codes, weights)
        is_held = (validation.folds % TUNING.folds == fold) & (rest.counts[validation.codes] > 0)
        if not is_held.any():
            continue
        trained = _Evidence(plan, table, rest)
        for run in spans(int(is_held.sum()), _EVIDENCE_AT_ONCE // (shape[0] * shape[2]) + 1):
            held = np.flatnonzero(is_held)[run]
            found = trained.about(table, validation.rows[held])
            if whole is not None:
                least = whole.about(table, validation.rows[held])
                allowed = most_loss[validation.codes[held]]
                least -= np.where(is_curve[:, None, None], allowed, np.inf)
                np.maximum(found, least, out=found)
            evidence[:, held] = found.transpose(0, 2, 1)
    if whole is not None and len(validation.unvalidated):
        all_seen = whole.about(table, validation.rows[validation.unvalidated])
        for own, seen in zip(evidence, all_seen, strict=True):
            validation.fill_unvalidated(own, seen.T)
    is_sum = np.repeat([_is_sum(part) for part in parts], n_terms).tolist()
    return [
        HeldOut.by_row(own, validation.strength(own), own_is_sum)
        for own, own_is_sum in zip(evidence, is_sum, strict=True)
    ]


def _is_sum(part: Part) -> bool:
    return part.family.takes == "group" or part.family.kind is Kind.TEXT


class _Evidence:
    """A plan's terms, tallied on some rows."""

    def __init__(self, plan: Plan, table: Table, labels: Labels) -> None:
        forms, base = Tallies.of(plan, table, labels).forms(plan), np.zeros(len(labels.classes))
        terms = TermSet.of(zip(forms, [part.term_ids for part in plan.parts], strict=True), base)
        places = {each: place for place, each in enumerate(terms.ids)}
        self._order = [places[each] for part in plan.parts for each in part.term_ids]
        self._scorer = Scorer(base, terms.forms, keep_constants=True)

    def about(self, table: Table, rows: Integers) -> Floats:
        """As (terms, classes, rows), in the order of the plan."""
        evidence = self._scorer.contributions(table[rows])[self._order]
        evidence -= evidence.max(axis=1, keepdims=True)
        return evidence.clip(min=LOG_ZERO, out=evidence)  # a class of one value has no other bound
