"""Scoring the validation rows under a plan, with some of the sample's rows left out of it."""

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
from ladybayes.tallies.counts import Counts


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

    def scores(self, without: Mask | None = None) -> Floats:
        """As (rows, classes)."""
        if without is None:
            return self._scored(self.terms)
        plan, labels = self._plan, self._labels(without)
        # Tables of one column are counted from their known cells, which is much quicker.
        rest = tuple([part for part in plan.parts if not isinstance(part.family, ShrunkFamily)])
        scores = self._scored(self._tallied(replace(plan, parts=rest), labels))
        for part in plan.parts:
            if isinstance(part.family, ShrunkFamily):
                axes = self._axes[part.term_ids[0]]
                cells, shape = self.cells[axes[0]], (axes[0].n_cells, len(self.classes))
                places = cells * shape[1] + labels.codes
                counts = np.bincount(places, labels.weights, shape[0] * shape[1]).reshape(shape)
                fitted = part.family.term([Counts(axes, np.asarray(counts, float))], labels.counts)
                form = part.final(fitted, self.classes)
                assert isinstance(form, Lookup)
                scores += form.table.take(self._validation.among(cells), axis=0)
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
