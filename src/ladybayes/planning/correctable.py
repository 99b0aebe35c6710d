"""The terms of a plan that may take a correction, and the rows on which they learn it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from ladybayes.arrays import Codes, Floats
from ladybayes.data.table import Names
from ladybayes.families.smoothed import AutomaticFamily, ShrunkCategorical, SmoothedHistogram
from ladybayes.model.corrections import Correction, curve_near
from ladybayes.model.plan import Plan
from ladybayes.planning.boosting import MOST_CELLS
from ladybayes.planning.constants import TUNING
from ladybayes.planning.corrected_terms import WeightedValues, as_correction, on_fine_bins
from ladybayes.planning.cut_columns import CutColumn
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import ValidationRows
from ladybayes.planning.rescoring import Rescorer
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import Axis, Bins, Levels
from ladybayes.scoring.calendar import CALENDAR_PARTS
from ladybayes.scoring.forms import Curve, Lookup
from ladybayes.scoring.terms import TermId

_WIDEST_BANDWIDTH = 10.0  # of a correction, as a multiple of the one that suited its histogram


class CorrectableTerms:
    """A plan's curves and lookups on some columns, with the cells of the validation rows."""

    def __init__(
        self,
        plan: Plan,
        ranked: Names,
        directions: Mapping[str, int],
        sample: Sample,
        folds: Folds,
        validation: ValidationRows,
    ) -> None:
        """The columns are `ranked` strongest first, so their order in the table changes nothing."""
        self.plan, self.folds, self.validation = plan, folds, validation
        self.directions, self._sample = directions, sample
        self.rescorer = Rescorer(plan, sample, validation)
        self.classes = self.rescorer.classes
        self._ranks = {name: rank for rank, name in enumerate(ranked)}
        automatic = [part for part in plan.parts if isinstance(part.family, AutomaticFamily)]
        self.automatic = {term for part in automatic for term in part.term_ids}
        self._without_rare = {
            part.columns[0]
            for part in automatic
            if isinstance(part.family, ShrunkCategorical) and part.family.fewest
        }
        self._histograms = {
            part.columns[0]: part.family
            for part in automatic
            if isinstance(part.family, SmoothedHistogram) and part.family.part is None
        }

    @cached_property
    def forms(self) -> dict[TermId, Curve | Lookup]:
        ranks, terms = self._ranks, self.rescorer.terms
        forms = {
            term: form
            for term, form in zip(terms.ids, terms.single_forms, strict=True)
            if isinstance(form, Curve | Lookup)
            and ranks.keys() >= set(term.columns)
            and term.role not in CALENDAR_PARTS  # those were validated forward in time
        }
        order = sorted(
            forms, key=lambda t: (len(t.columns), sorted(map(ranks.__getitem__, t.columns)))
        )
        return {term: forms[term] for term in order}

    @cached_property
    def columns(self) -> dict[TermId, list[CutColumn]]:
        """A lookup's own axes, or bins for a curve."""
        cuts = {axis: self._cut(axis, cells) for axis, cells in self.rescorer.cells.items()}
        found = {}
        for term, form in self.forms.items():
            if isinstance(form, Lookup):
                found[term] = [cuts[axis] for axis in form.axes]
            else:
                bins, own = self._sample.binned.cut(term.columns[0], TUNING.most_bins)
                found[term] = [self._cut(bins, own)]
        return found

    def is_monotone(self, term: TermId) -> bool:
        return not self.directions.keys().isdisjoint(term.columns)

    def log_odds(self, term: TermId) -> Floats:
        """Of the second class against the first, in each of the term's cells."""
        form, bins = self.forms[term], self.columns[term][0].axis
        if isinstance(form, Lookup):
            return form.table[..., 1] - form.table[..., 0]
        assert isinstance(bins, Bins)
        means = self._values(bins.column).means_in(bins)
        return np.diff(curve_near(form, np.append(means, [np.nan, np.inf])))[:, 0]

    def correction(self, term: TermId, values: Floats) -> Correction:
        form, correction = self.forms[term], as_correction(values, self.columns[term], self.classes)
        if isinstance(form, Lookup):
            return correction
        return on_fine_bins(correction, form, self._values(term.columns[0]))

    def _values(self, name: str) -> WeightedValues:
        column = self._sample.binned[name]
        return WeightedValues(column.values, column.counts(self._sample.labels.weights))

    def _cut(self, axis: Axis, cells: Codes) -> CutColumn:
        rows, direction = self.validation, self.directions.get(axis.column, 0)
        cells = rows.among(cells)
        mass = np.bincount(cells, rows.weights, axis.n_cells).astype(np.float64)
        column = CutColumn(axis, cells, mass, direction)
        if family := self._histograms.get(axis.column):
            widest = _WIDEST_BANDWIDTH * (family.bandwidth + 0.5) / (len(family.edges) + 1)
            is_own = isinstance(axis, Bins) and axis.edges == family.edges  # and not a pair's
            column = replace(column, widest=widest, special=family.special if is_own else ())
        most = MOST_CELLS - 2
        if isinstance(axis, Levels) and not axis.closed and axis.column in self._without_rare:
            # A category too rare for evidence gets no correction either, and so stays unnamed.
            is_rare = self._sample.binned[axis.column].are_rare(self._sample.labels.weights)
            most = min(most, int(np.count_nonzero(~is_rare)))
        return column if column.n_values <= most else column.coarsened(most)
