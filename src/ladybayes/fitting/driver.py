"""Fitting from rows in memory, all at once or batch by batch."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.data.labels import Labels, all_classes, joined_labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, stacked
from ladybayes.errors import DataError, StalePlanWarning
from ladybayes.families.base import Family, require_number
from ladybayes.fitting.sampling import draw
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.planning.assignment import Assignment, assign
from ladybayes.planning.planner import make_plan, needs_sample
from ladybayes.planning.sample import Sample, sample_size

_REPLAN_GROWTH = 1.15  # kept rows are planned again each time they grow by this factor
_FEWEST_IN_MINORITY = 200  # rows outside the largest class, before a plan can be final
_MOST_SAMPLES_KEPT = 16  # while waiting for those rows
_OUTGROWN, _AMPLE_ROWS = 10, 10_000


def fit(settings: Settings, table: Table, labels: Labels) -> Model:
    """Plan on a sample of the rows, then tally all of them."""
    if not len(table):
        raise DataError("The table has no rows: at least 1 sample is required.")
    assignment = assign(settings, table)
    if not labels.counts.any():  # a stream may start so, and is planned again when rows come
        settings_now = replace(settings, weights=None, pairs=0)
        plan = make_plan(
            settings_now, _only_settled(assignment), Sample(table, labels, labels.counts)
        )
        plan = replace(plan, rows_seen=0.0 if needs_sample(settings, assignment) else None)
    elif needs_sample(settings, assignment):
        plan = make_plan(settings, assignment, draw(table, labels, seed_of(settings)))
    else:
        plan = make_plan(settings, assignment, Sample(table, labels, labels.counts))
    return Model(settings, plan, Tallies.of(plan, table, labels))


def add_rows(model: Model, tallies: Tallies) -> Model:
    """Add to a model whose plan is final, with a warning as it leaves a small sample far behind."""
    grown, seen = model.plus(tallies), model.plan.rows_seen
    before, after = model.class_counts.sum(), grown.class_counts.sum()
    if seen is not None and seen < _AMPLE_ROWS and 0 < before <= _OUTGROWN * seen < after:
        warnings.warn(
            f"The model's families and weights were chosen on {seen:,.0f} rows, and it now has "
            f"{after:,.0f}. Fitting again on all of them may give a better model.",
            StalePlanWarning,
            stacklevel=4,
        )
    return grown


@dataclass(frozen=True)
class Learner:
    """A model and, while its plan rests on too few rows to be final, those rows."""

    model: Model
    kept: tuple[tuple[Table, Labels], ...] = ()

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Learner, (self.model,)  # rows are never pickled

    @classmethod
    def start(cls, settings: Settings, table: Table, labels: Labels) -> "Learner":
        model = fit(settings, table, labels)
        if model.plan.rows_seen is None or not model.plan.adds_up or _are_enough(table, labels):
            return cls(model)
        return cls(model, ((_copy(table), labels),))

    def plus(self, table: Table, labels: Labels) -> "Learner":
        model, plan = self.model, self.model.plan
        model.require_additive()
        if not self.kept or not len(table):
            labels = labels.among(all_classes(model.classes, labels.classes))
            return Learner(add_rows(model, Tallies.of(plan, table, labels)), self.kept)

        table = table.read_as(
            dict.fromkeys(plan.inputs.names, Kind.NUMBER), plan.inputs.names, plan.inputs.named
        )
        table.schema = {}  # kinds are open until the plan is final
        kept = (*self.kept, (_copy(table), labels))
        grown = model.class_counts.sum() + labels.counts.sum()
        if grown <= _REPLAN_GROWTH * (plan.rows_seen or 0) and {*labels.classes} <= {
            *model.classes
        }:
            with suppress(DataError):  # the new rows may show that a column is of another kind
                return Learner(model.plus(Tallies.of(plan, table, labels)), kept)
        tables, batches = zip(*kept, strict=True)
        return Learner.start(model.settings, stacked(tables), joined_labels(batches))


def _are_enough(table: Table, labels: Labels) -> bool:
    size = sample_size(table)
    if len(table) <= size:
        return False
    rows = np.bincount(labels.codes) if labels.weights is not None else labels.counts
    minority = float(rows.sum() - rows.max())
    return minority >= _FEWEST_IN_MINORITY or len(table) > _MOST_SAMPLES_KEPT * size


def _copy(table: Table) -> Table:
    return table[np.arange(len(table))]  # the caller may go on to change its own rows


def _only_settled(assignment: Assignment) -> Assignment:
    return {
        family: columns
        for family, columns in assignment.items()
        if isinstance(family, Family) and not family.needs_planning
    }


def seed_of(settings: Settings) -> int | None:
    seed = settings.random_state
    if isinstance(seed, np.random.RandomState):
        return int(seed.randint(2**31))
    require_number("random_state", seed, whole=True)
    return seed
