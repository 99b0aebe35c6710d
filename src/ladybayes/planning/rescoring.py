"""Scoring the validation rows under a plan, with some of the sample's rows left out of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ladybayes.arrays import Codes, Floats, Mask
from ladybayes.data.labels import Labels
from ladybayes.data.names import class_name
from ladybayes.data.table import Table
from ladybayes.families.smoothed import ShrunkFamily
from ladybayes.model.plan import Plan
from ladybayes.model.tallies import Tallies
from ladybayes.planning.held_out import ValidationRows
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import Axis
from ladybayes.scoring.cell_finding import cells_of
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.terms import TermId, TermSet


class Rescorer:
    """Were held-out rows in the tallies, a correction would undo them, and so look harmful."""

    def __init__(self, plan: Plan, sample: Sample, validation: ValidationRows) -> None:
        self._plan, self._sample, self._validation = plan, sample, validation
        self.classes = tuple(map(class_name, sample.labels.classes))

    @cached_property
    def terms(self) -> TermSet:
        """From all of the sample's rows."""
        return self._tallied(self._plan, self._labels())

    @cached_property
    def cells(self) -> dict[Axis, Codes]:
        """The sample's cells on each axis of the lookups."""
        axes = list(dict.fromkeys([axis for own in self._axes.values() for axis in own]))
        table = self._plan.inputs.read(self._sample.table)
        return dict(zip(axes, cells_of(axes, table), strict=True)) if axes else {}

    def scores(self) -> Floats:
        """As (rows, classes)."""
        return self._scored(self.terms)

    def scores_without(self, left_out: Sequence[Mask]) -> Floats:
        """Without each of these sets of rows in turn, as (sets, rows, classes)."""
        plan, labels = self._plan, [*map(self._labels, left_out)]
        rest = tuple([part for part in plan.parts if not isinstance(part.family, ShrunkFamily)])
        rest_plan = replace(plan, parts=rest)
        scores = np.array([self._scored(self._tallied(rest_plan, own)) for own in labels])
        # Tables of one column are counted from their known cells, which is much quicker.
        class_counts, n_classes = np.array([[own.counts] for own in labels]), len(self.classes)
        for part in plan.parts:
            if isinstance(part.family, ShrunkFamily):
                (axis,) = self._axes[part.term_ids[0]]
                places = self.cells[axis] * np.int64(n_classes) + labels[0].codes
                counts = np.empty((len(labels), axis.n_cells, n_classes))
                for own, own_labels in zip(counts, labels, strict=True):
                    own.ravel()[:] = np.bincount(places, own_labels.weights, own.size)
                tables = part.family.evidence(counts, class_counts)
                final = part.final(Lookup((axis,), tables), self.classes)
                assert isinstance(final, Lookup)
                scores += final.table.take(self._validation.among(self.cells[axis]), axis=1)
        return scores

    @cached_property
    def _axes(self) -> dict[TermId, tuple[Axis, ...]]:
        pairs = zip(self.terms.ids, self.terms.single_forms, strict=True)
        return {term: form.axes for term, form in pairs if isinstance(form, Lookup)}

    @cached_property
    def _table(self) -> Table:
        table, rows = self._sample.table, self._validation.rows
        return self._plan.inputs.read(table if len(rows) == len(table) else table[rows])

    def _labels(self, without: Mask | bool = False) -> Labels:
        """With the weights that the input had, which are those that the families expect."""
        labels = self._sample.labels
        weights = np.where(without, 0.0, labels.row_weights * self._sample.row_weight)
        return replace(labels, weights=weights)

    def _tallied(self, plan: Plan, labels: Labels) -> TermSet:
        return plan.term_set(Tallies.of(plan, self._sample.table, labels).forms(plan), self.classes)

    def _scored(self, terms: TermSet) -> Floats:
        return Scorer(self._validation.log_prior + terms.intercept, terms.forms).scores(self._table)
