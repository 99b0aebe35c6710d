"""Tables whose library gives each cell as a Python value, as Arrow columns of the same types."""

import datetime
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from ladybayes.arrays import EXACT_IN_FLOAT
from ladybayes.data.conversion import as_column
from ladybayes.data.names import class_name
from ladybayes.data.strings import from_floats, one_piece
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, row_of
from ladybayes.io.structured import batch_rows

_TIMES = {datetime.time, datetime.timedelta}


class ValueTable(Fragment):
    """Columns of Python values, held in memory whole. None is a missing cell."""

    def hold(self, values: Sequence[Sequence[Any]], nominal: Collection[int] = ()) -> None:
        """`nominal` holds the positions of the columns that are declared to be categories."""
        self._values = values
        arrays = enumerate(map(typed_column, values))
        self._arrays = [array.dictionary_encode() if n in nominal else array for n, array in arrays]

    def batches(self) -> Iterator[PendingBatch]:
        n_rows, step = len(self._values[0]), batch_rows(len(self.names))
        for start in range(0, max(n_rows, 1), step):
            rows = slice(start, start + step)
            yield PendingBatch(partial(self._parse, rows), min(rows.stop / max(n_rows, 1), 1))

    def place_of(self, first: int, row: int) -> str:
        return row_of(self.name, first, row)

    def _parse(self, rows: slice, positions: Sequence[int]) -> RawBatch:
        return RawBatch(
            [self._arrays[position][rows] for position in positions],
            partial(self.place_of, rows.start),
            {position: self._values[position][rows] for position in positions},
        )


def typed_column(values: Sequence[Any]) -> pa.Array:
    """Numbers, dates, or days for times and durations. Booleans and mixtures are spelled out."""
    types = set(map(type, values)) - {type(None)}
    if types and types <= {float, int}:
        numbers = np.array(values, np.float64)
        is_long = np.abs(numbers) >= EXACT_IN_FLOAT
        if not (is_long.any() and types == {int}):
            is_whole = not (is_long | (numbers > np.floor(numbers))).any()
            return from_floats(numbers).cast(pa.int64() if is_whole else pa.float64())
    if types and types <= _TIMES:
        return from_floats(as_column(list(values)).numbers("", as_dates=False))
    if types and types <= {datetime.date, datetime.datetime}:
        dtype = pl.Date if types == {datetime.date} else pl.Datetime("us")
        if len(types) > 1:  # a workbook gives a moment at midnight as a date
            values = [_as_moment(value) for value in values]
        return one_piece(pl.Series(values=values, dtype=dtype).to_arrow())
    texts = values if types == {str} else [spelled(value) or None for value in values]
    return one_piece(pl.Series(values=texts, dtype=pl.String).to_arrow())


def _as_moment(value: Any) -> Any:
    is_date = type(value) is datetime.date
    return datetime.datetime.combine(value, datetime.time()) if is_date else value


def spelled(value: Any) -> str:
    """Write a value as a text file would have it."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if isinstance(value, datetime.timedelta):
        return repr(value / datetime.timedelta(days=1))
    return class_name(value)
