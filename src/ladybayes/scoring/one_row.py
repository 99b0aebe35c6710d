"""Scoring a single row, without the cost of making a table of it.

A cell that takes any guessing, such as "NA" among numbers, is still left to a table.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import repeat
from operator import call
from typing import Any

import numpy as np

from ladybayes.arrays import EXACT_IN_FLOAT, Array, Floats
from ladybayes.data.frames import is_a
from ladybayes.data.names import is_missing
from ladybayes.data.records import UNKNOWN_CATEGORY, Record, key_of_columns
from ladybayes.data.schema import Kind, Schema
from ladybayes.scoring.axes import Levels
from ladybayes.scoring.dot_scores import DotStack
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.row_buffer import RowBuffer
from ladybayes.scoring.scorer import Scorer

_ARRAY_TYPES = frozenset(map(np.dtype, (np.float64, np.float32, np.int64, np.int32)))
_TIME_TYPES = frozenset({np.timedelta64, np.datetime64})  # NumPy would take their ticks as numbers
_ISO_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d([ T]([01]\d|2[0-3]):\d\d:\d\d)?", re.ASCII)
_EPOCH, _EPOCH_UTC, _DAY = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC), timedelta(1)


class RowScorer:
    """Its methods give probabilities as (1, classes)."""

    def __init__(self, inputs: Inputs, scorer: Scorer) -> None:
        self._inputs, self._scorer = inputs, scorer
        self._idle: dict[np.dtype[Any], list[RowBuffer]] = defaultdict(list)

    def of_table(self, data: Any) -> Floats | None:
        """Score an array, a frame or a list of dicts. None unless it is one simple row."""
        if type(data) is np.ndarray:
            return self._of_numbers(data) if data.shape == (1, len(self._inputs.names)) else None
        if type(data) is list and len(data) == 1 and type(data[0]) is dict:
            return self.of_record(data[0])
        if is_a(data, "pandas", "DataFrame") and len(data) == 1:
            row = np.asarray(data.iloc[0])
            is_simple = row.dtype.kind in "Ofi"
            return self._of_frame(data.columns.tolist(), row.tolist()) if is_simple else None
        if is_a(data, "polars", "DataFrame") and len(data) == 1:
            return self._of_frame(data.columns, data.row(0))
        return None

    def of_record(self, record: Record) -> Floats:
        """Score one row given by name. An absent key is unknown."""
        inputs = self._inputs
        if not self._known_names.issuperset(record):
            keys = key_of_columns(record, inputs.schema, inputs.names)
            record = {name: record[key] for name, key in keys.items()}
        if (probabilities := self._records.probabilities(record)) is not None:
            return probabilities
        return self._scorer.probabilities(inputs.read([record]))

    def _of_numbers(self, row: Array) -> Floats | None:
        if row.dtype not in _ARRAY_TYPES or not self._records.are_all_numbers:
            return None
        idle = self._idle[row.dtype]
        try:
            buffer = idle.pop()
        except IndexError:
            buffer = RowBuffer(self._scorer, self._inputs.names, row.dtype)
        probabilities = buffer.probabilities(row)
        idle.append(buffer)
        return probabilities

    def _of_frame(self, names: list[Any], cells: Any) -> Floats | None:
        record = dict(zip(names, cells, strict=True))
        if len(record) < len(names) or not self._inputs.schema.keys() <= record.keys():
            return None
        # A row has lost its columns' types, yet float32's 0.1 is not float64's, as a category.
        for cell in map(record.get, self._records.compared):
            if type(cell) is float and (cell % 1 > 0 or abs(cell) >= EXACT_IN_FLOAT):
                return None
        return self._records.probabilities(record)

    @cached_property
    def _known_names(self) -> frozenset[str]:
        return frozenset(self._inputs.names)

    @cached_property
    def _records(self) -> "_RecordScorer":
        return _RecordScorer(self._inputs.schema, self._scorer)


class _RecordScorer:
    """Lays a record out for a `RowBuffer`: its numbers, its dates, and its categories' cells."""

    def __init__(self, schema: Schema, scorer: Scorer) -> None:
        self._scorer = scorer
        self._idle: list[RowBuffer] = []
        self._levels: dict[int, Levels] = {}
        self.compared: list[str] = []  # columns in which a number's last digit can matter
        read: list[str] = []
        for stack in scorer.stacks:
            if isinstance(stack, LookupStack):
                self._levels = stack.finder.levels
                read += [name for at, name in enumerate(stack.columns) if at not in self._levels]
            elif stack not in scorer.texts:
                read += stack.columns
                if isinstance(stack, DotStack) and stack.dot.threshold % 1 > 0:
                    self.compared += stack.columns
        axes = self._levels.values()
        self.compared += [axis.column for axis in axes]
        self._numbers = [name for name in dict.fromkeys(read) if schema[name] is not Kind.DATE]
        self._dates = [name for name in dict.fromkeys(read) if schema[name] is Kind.DATE]
        self._others = self._dates + [axis.column for axis in axes]
        self._if_absent = [math.inf] * len(self._dates) + [UNKNOWN_CATEGORY] * len(axes)
        self._converters = [*repeat(_days, len(self._dates)), *map(_cell_finder, axes)]
        are_coded = all(axis.by_code is not None for axis in axes)
        self.are_all_numbers = are_coded and set(schema.values()) <= {Kind.NUMBER, Kind.CATEGORY}

    def probabilities(self, record: Record) -> Floats | None:
        """None if a cell is not simple to read."""
        row = [*map(record.get, self._numbers, repeat(math.inf))]
        if not _TIME_TYPES.isdisjoint(map(type, row)):
            return None
        try:
            buffer = self._idle.pop()
        except IndexError:
            buffer = RowBuffer(self._scorer, (*self._numbers, *self._dates), float, self._levels)
        try:
            row += map(call, self._converters, map(record.get, self._others, self._if_absent))
            return buffer.probabilities(row, self._texts(record) if self._scorer.texts else ())
        except (TypeError, ValueError, OverflowError):
            return None
        finally:
            self._idle.append(buffer)

    def _texts(self, record: Record) -> Iterator[tuple[DotStack, str]]:
        for stack in self._scorer.texts:
            if isinstance(text := record.get(stack.columns[0]), str):
                yield stack, text
            elif not is_missing(text):
                raise TypeError(text)


def _cell_finder(axis: Levels) -> Callable[[Any], int]:
    @lru_cache(maxsize=2 * axis.n_cells, typed=True)
    def cell_of(value: Any) -> int:
        is_plain = isinstance(value, str | int | float | np.number | np.bool_ | None)
        if not is_plain or type(value) in _TIME_TYPES:
            raise TypeError(value)
        return axis.cell_of(value)

    return cell_of


def _days(cell: Any) -> float:
    """A date as days since 1970, in UTC."""
    if isinstance(cell, datetime):
        # pandas' own subtraction is ten times slower. Its NaT is a datetime too.
        since = datetime.__sub__(cell, _EPOCH if cell.tzinfo is None else _EPOCH_UTC)
        return since / _DAY if cell == cell else math.nan
    if isinstance(cell, date):
        return float(cell.toordinal() - _EPOCH.toordinal())
    if isinstance(cell, str) and _ISO_DATE.fullmatch(cell):
        return (datetime.fromisoformat(cell) - _EPOCH) / _DAY
    if isinstance(cell, np.datetime64):
        return _days(cell.astype("datetime64[us]").item())
    if isinstance(cell, float) and cell == math.inf:  # as an absent key is given
        return math.inf
    if is_missing(cell):
        return math.nan
    raise TypeError(cell)
