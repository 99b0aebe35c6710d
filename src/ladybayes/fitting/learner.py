"""Learning batch by batch. Rows are kept, and planned again, until they are enough for a plan."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.data.labels import Labels, all_classes, joined_labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, stacked
from ladybayes.errors import DataError
from ladybayes.fitting.driver import fit_source, update
from ladybayes.fitting.sources import MemorySource
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.planning.sample import sample_size

_REPLAN_GROWTH = 1.15  # kept rows are planned again each time they grow by this factor
_FEWEST_IN_MINORITY = 200  # rows outside the largest class, before a plan can be final
_MOST_SAMPLES_KEPT = 16  # while waiting for those rows, or for a column to start varying
_FIRST_ROWS = 100  # most columns show in so few rows that they vary


@dataclass(frozen=True)
class Learner:
    """A model and, while its plan is not final, the rows that it has learned."""

    model: Model
    kept: tuple[tuple[Table, Labels], ...] = ()
    rows_awaited: int = 0  # twice the most rows over which some column did not vary

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Learner, (self.model,)  # rows are never pickled

    @classmethod
    def start(
        cls, settings: Settings, source: MemorySource, to_keep: bool = True, rows_awaited: int = 0
    ) -> "Learner":
        model, table = fit_source(settings, source, to_keep), source.table
        is_planned = model.plan.rows_seen is not None and model.plan.adds_up
        if not is_planned:
            return cls(model)
        size = sample_size(table, settings)
        if len(table) > _MOST_SAMPLES_KEPT * size:
            return cls(model)
        if any(_is_constant(table, name) for name in model.plan.notes.ignored):
            rows_awaited = 2 * len(table)
        if len(table) > max(size, rows_awaited) and _has_minority(source.labels):
            return cls(model)
        return cls(model, ((_copy(table), source.labels),), rows_awaited)

    def plus(self, table: Table, labels: Labels) -> "Learner":
        model, inputs = self.model, self.model.inputs
        if not self.kept or not len(table):
            labels = labels.among(all_classes(model.classes, labels.classes))
            return Learner(update(model, MemorySource(table, labels)), self.kept, self.rows_awaited)

        texts = {name: kind for name, kind in table.schema.items() if kind is Kind.TEXT}
        table = table.read_as(dict.fromkeys(inputs.names, Kind.NUMBER), inputs.names, inputs.named)
        table.schema = texts  # the other kinds are open until the plan is final
        kept = (*self.kept, (_copy(table), labels))
        grown = model.class_counts.sum() + labels.counts.sum()
        has_new_class = not {*labels.classes} <= {*model.classes}
        if grown <= _REPLAN_GROWTH * (model.plan.rows_seen or 0) and not has_new_class:
            with suppress(DataError):  # the new rows may show that a column is of another kind
                return replace(
                    self, model=model.plus(Tallies.of(model.plan, table, labels)), kept=kept
                )
        tables, batches = zip(*kept, strict=True)
        whole = stacked(tables)
        whole.schema = texts
        source = MemorySource(whole, joined_labels(batches), model.plan.notes.target)
        return Learner.start(model.settings, source, rows_awaited=self.rows_awaited)


def _is_constant(table: Table, name: str) -> bool:
    """Whether a column is all blank, or all one value. Later rows may yet vary."""
    column = table.column(name)
    return all(len(cells.spelled[1]) == 1 for cells in (column[:_FIRST_ROWS], column))


def _has_minority(labels: Labels) -> bool:
    rows = np.bincount(labels.codes) if labels.weights is not None else labels.counts
    return bool(rows.sum() - rows.max() >= _FEWEST_IN_MINORITY)


def _copy(table: Table) -> Table:
    return table[np.arange(len(table))]  # the caller may go on to change its own rows
