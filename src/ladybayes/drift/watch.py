"""A cheap look at the rows that are being scored, for a column that has plainly moved."""

import warnings
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from ladybayes.arrays import Integers
from ladybayes.data.conversion import as_column
from ladybayes.data.records import RecordTable
from ladybayes.data.strings import arrow_numbers
from ladybayes.data.table import FrameTable, Names, Table
from ladybayes.drift.baselines import baselines_of
from ladybayes.drift.meter import DriftMeter, Observed
from ladybayes.errors import DriftWarning, listing
from ladybayes.fitting.sampling import rows_throughout
from ladybayes.i18n import ngettext
from ladybayes.model.model import Model
from ladybayes.scoring.forms import Dot

_FEWEST_ROWS = 50  # fewer can be unusual together for any reason
_MOST_COLUMNS = 64
_LOOKED_AT, _ONE_IN = (128, 512), 400  # rows of each batch
_PLAINLY = 0.25  # the stability index of a major shift, by the usual rule of thumb
_MATTERS = 0.02  # of the furthest that any column could move the probabilities

_meters: WeakKeyDictionary[Model, DriftMeter] = WeakKeyDictionary()


class DriftWatch:
    """Several threads may show it their batches."""

    def __init__(self, model: Model) -> None:
        shares = model.class_counts / model.class_counts.sum()
        self._least = _MATTERS * (1 - shares @ shares)
        if model not in _meters:
            watched = [b for b in baselines_of(model, _MOST_COLUMNS) if b.importance > self._least]
            _meters[model] = DriftMeter(watched, model)
        self._meter = _meters[model]
        self._observed: list[Observed] = []

    @classmethod
    def of(cls, model: Model, table: Table) -> "DriftWatch | None":
        """A watch that has seen this table, unless it has too few rows to tell."""
        if len(table) < _FEWEST_ROWS:
            return None
        (watch := cls(model)).look_at(table)
        return watch

    def look_at(self, table: Table) -> None:
        """`table` has been read by the model."""
        if self._meter.baselines and len(table):
            if len(table) > 2 * _LOOKED_AT[0]:
                cells = [each.cells for each in self._meter.baselines]
                names = [
                    n for c in cells for n in (c.columns if isinstance(c, Dot) else (c.column,))
                ]
                table = _few_rows(table, tuple(dict.fromkeys(names)))
            self._observed.append(self._meter.observe(table))

    def warn(self, stacklevel: int) -> None:
        if message := self.warning():
            warnings.warn(message, DriftWarning, stacklevel=stacklevel + 1)

    def warning(self) -> str | None:
        """What to tell the user of the rows so far, if anything."""
        if sum(each.rows for each in self._observed) < _FEWEST_ROWS:
            return None
        meter, observed = self._meter, sum(self._observed[1:], self._observed[0])
        stability = meter.stability(observed)
        moved = np.flatnonzero(stability.psi > _PLAINLY + stability.chance_limit).tolist()
        impacts = {meter.baselines[at].name: meter.impact(at, observed) for at in moved}
        names = sorted((n for n in impacts if impacts[n] > self._least), key=lambda n: -impacts[n])
        return (
            None
            if not names
            else ngettext(
                "The column {names} differs greatly from training, which moves the predictions. "
                "Have its units or spellings changed? `check` gives the details.",
                "The columns {names} differ greatly from training, which moves the "
                "predictions. Have their units or spellings changed? `check` gives the details.",
                len(names),
                names=listing(names, 5),
            )
        )


def _few_rows(table: Table, names: Names) -> Table:
    """Pick the rows before a frame's columns are converted, which costs as much as scoring them."""
    rows = _random_rows(len(table))
    if not isinstance(table, FrameTable) or isinstance(table, RecordTable):
        return table[rows]

    def taken(cells: Any) -> Any:
        if isinstance(cells, pa.Array | pa.ChunkedArray):
            return (
                as_column(cells)[rows]
                if pa.types.is_string_view(cells.type)
                else cells.take(arrow_numbers(rows))
            )
        return (
            [cells[row] for row in rows]
            if isinstance(cells, list | tuple)
            else getattr(cells, "iloc", cells)[rows]
        )

    few = FrameTable(names, [taken(table.raw(name)) for name in names], len(rows))
    few.schema, few.binary = table.schema, table.binary
    return few


@lru_cache(maxsize=16)
def _random_rows(n_rows: int) -> Integers:
    return rows_throughout(n_rows, min(max(n_rows // _ONE_IN, _LOOKED_AT[0]), _LOOKED_AT[1]))
