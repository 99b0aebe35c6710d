"""A cheap look at the rows that are being scored, for a column that has plainly moved."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple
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
from ladybayes.drift.screen import DriftScreen
from ladybayes.errors import DriftWarning, listing
from ladybayes.fitting.sampling import rows_throughout
from ladybayes.i18n import ngettext
from ladybayes.model.model import Model
from ladybayes.scoring.forms import Form
from ladybayes.scoring.stack_reader import StackReader

_FEWEST_ROWS = 50  # fewer can be unusual together for any reason
_MOST_COLUMNS = 64
_FEWEST_SAMPLED, _MOST_SAMPLED, _ROWS_FOR_EACH_SAMPLED = 128, 512, 400  # of each batch
_MAJOR_SHIFT = 0.25  # as a stability index, by the usual rule of thumb
_LEAST_IMPACT = 0.02  # as a share of the furthest that any column could move the probabilities


class _Watched(NamedTuple):
    """What is watched of one model. It is made once, for all calls."""

    meter: DriftMeter
    screen: DriftScreen | None
    least_impact: float


_watched: WeakKeyDictionary[Model, _Watched] = WeakKeyDictionary()


def _watched_of(model: Model) -> _Watched:
    if (found := _watched.get(model)) is None:
        shares = model.class_counts / model.class_counts.sum()
        least = _LEAST_IMPACT * (1 - shares @ shares)
        baselines = [b for b in baselines_of(model, _MOST_COLUMNS) if b.importance > least]
        screen = DriftScreen(baselines, model.scoring.scorer) if baselines else None
        found = _watched[model] = _Watched(DriftMeter(baselines, model), screen, least)
    return found


class DriftWatch:
    """Over batches that any thread shows to `look_at`, or over one table that is yet to be scored.

    That table is screened while it is scored, and is looked at only if it does not pass.
    """

    def __init__(self, model: Model, table: Table | None = None) -> None:
        self._model = model
        self._observed: list[Observed] = []
        self._passes: list[bool] = []
        self._table = table if table is not None and len(table) >= _FEWEST_ROWS else None
        if self._table is not None:
            self._table.observer = self._screen

    def look_at(self, table: Table) -> None:
        """`table` has been read by the model."""
        meter = _watched_of(self._model).meter
        if meter.baselines and len(table):
            if len(table) > 2 * _FEWEST_SAMPLED:
                table = _sample_of(table, meter.columns)
            self._observed.append(meter.observe(table))

    def warn(self, stacklevel: int) -> None:
        if message := self.warning():
            warnings.warn(message, DriftWarning, stacklevel=stacklevel + 1)

    def warning(self) -> str | None:
        """What to tell the user once the rows are scored, if anything."""
        if (table := self._table) is not None:
            self._table = table.observer = None
            if self._passes and all(self._passes):
                return None
            self.look_at(table)
        if not (names := self._moved_columns()):
            return None
        return ngettext(
            "The column {names} differs greatly from training, which moves the predictions. "
            "Have its units or spellings changed? `check` gives the details.",
            "The columns {names} differ greatly from training, which moves the "
            "predictions. Have their units or spellings changed? `check` gives the details.",
            len(names),
            names=listing(names, 5),
        )

    def _screen(self, forms: Sequence[Form], readers: Sequence[StackReader], n_rows: int) -> None:
        screen = _watched_of(self._model).screen
        if screen and forms is self._model.term_set.forms:
            self._passes.append(screen.passes(readers, n_rows))

    def _moved_columns(self) -> list[str]:
        """The largest impact first."""
        if sum(each.rows for each in self._observed) < _FEWEST_ROWS:
            return []
        watched = _watched_of(self._model)
        meter, least = watched.meter, watched.least_impact
        observed = sum(self._observed[1:], self._observed[0])
        stability = meter.stability(observed)
        moved = np.flatnonzero(stability.psi > _MAJOR_SHIFT + stability.chance_limit).tolist()
        impacts = {meter.baselines[at].name: meter.impact(at, observed) for at in moved}
        return sorted((n for n in impacts if impacts[n] > least), key=lambda n: -impacts[n])


def _sample_of(table: Table, names: Names) -> Table:
    """Pick the rows before a frame's columns are converted, which costs as much as scoring them."""
    size = min(max(len(table) // _ROWS_FOR_EACH_SAMPLED, _FEWEST_SAMPLED), _MOST_SAMPLED)
    rows = rows_throughout(len(table), size)
    if not isinstance(table, FrameTable) or isinstance(table, RecordTable):
        return table[rows]
    sample = FrameTable(names, [_taken(table.raw(name), rows) for name in names], len(rows))
    sample.schema, sample.binary = table.schema, table.binary
    return sample


def _taken(cells: Any, rows: Integers) -> Any:
    """Some cells of a column as its own library holds it."""
    if isinstance(cells, list | tuple | range):
        return [cells[row] for row in rows]
    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        return getattr(cells, "iloc", cells)[rows]
    is_view = pa.types.is_string_view(cells.type)  # which Arrow cannot take from
    return as_column(cells)[rows] if is_view else cells.take(arrow_numbers(rows))
