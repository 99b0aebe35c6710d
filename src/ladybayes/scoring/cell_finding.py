"""Finding each row's cell on many axes, and its place in many tables, at once."""

import itertools
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import helper, kernel
from ladybayes.data.memory import Grid
from ladybayes.data.table import Table
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.calendar import CALENDAR_PARTS, calendar_part
from ladybayes.threads import by_column

_BY_EDGES, _BY_CODE, _AS_GIVEN = range(3)
_ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)


class CellFinder:
    """Finds each row's cell on several axes at once."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.axes = axes
        keys = [axis.edges if isinstance(axis, Bins) else axis.by_code for axis in axes]
        sizes = [0 if each is None else len(each) for each in keys]
        self._keys = np.concatenate([[], *(each for each in keys if each is not None)])
        self._rules = np.empty((len(axes), 5), np.int64)  # way, first key, keys, cells, date part
        self._rules[:, 0] = [
            _BY_EDGES if isinstance(axis, Bins) else _AS_GIVEN if own is None else _BY_CODE
            for axis, own in zip(axes, keys, strict=True)
        ]
        self._rules[:, 1] = np.cumsum(sizes) - sizes
        self._rules[:, 2] = sizes
        self._rules[:, 3] = [axis.n_cells for axis in axes]
        parts = [getattr(axis, "part", None) for axis in axes]
        self._rules[:, 4] = [CALENDAR_PARTS.index(part) if part else -1 for part in parts]
        self._known = np.array([getattr(axis, "known", None) or _ANY_NUMBER for axis in axes])
        self._levels = [(at, axis) for at, axis in enumerate(axes) if isinstance(axis, Levels)]

    def reader(self, table: Table) -> Callable[[slice], Codes]:
        """Return a function from a run of rows to their cells, as (axes, rows)."""
        rules = self._rules.copy()
        spelled = {
            at: axis
            for at, axis in self._levels
            if axis.by_code is None or not table.holds_numbers(axis.column)
        }
        if spelled:
            rules[list(spelled), 0] = _AS_GIVEN

            def values(at: int) -> Array:
                return spelled[at].cells_in(table) if at in spelled else table.numbers(names[at])

            names = [axis.column for axis in self.axes]
            columns = by_column(values, range(len(names)), len(table))
            grid = Grid.of_columns(columns, len(table))
        else:
            grid = table.grid(tuple([axis.column for axis in self.axes]))
        return lambda rows: self._find(grid.by_column(rows), rules)

    def in_row(self, values: Floats) -> Codes:
        """The cells of one row of plain numbers, as (axes, 1). Needs `reads_numbers`."""
        return self._find(values.astype(np.float64, copy=False).reshape(-1, 1), self._rules)

    @cached_property
    def reads_numbers(self) -> bool:
        return bool((self._rules[:, 0] != _AS_GIVEN).all())

    def in_record(self, record: Mapping[str, Any]) -> Codes:
        """The cells of one row given by name, as (axes, 1)."""
        values = [record.get(axis.column, np.inf) for axis in self.axes]
        for at, axis in self._levels:
            is_known = axis.column in record
            values[at] = axis.cell_of(values[at]) if is_known else axis.n_cells + UNSEEN
        return self._find(np.array(values, np.float64).reshape(-1, 1), self._record_rules)

    @cached_property
    def _record_rules(self) -> Integers:
        rules = self._rules.copy()
        rules[rules[:, 0] == _BY_CODE, 0] = _AS_GIVEN
        return rules

    def _find(self, block: Floats, rules: Integers) -> Codes:
        cells = np.empty(block.shape, np.int32)
        _find_cells(block, rules, self._keys, self._known, cells)
        return cells


def cells_of(axes: Sequence[Axis], table: Table) -> Codes:
    """Every row's cell on each axis, as (axes, rows)."""
    return CellFinder(axes).reader(table)(slice(None))


@kernel
def _find_cells(block: Floats, rules: Integers, keys: Floats, known: Floats, cells: Codes) -> None:
    """Fill `cells` from (axes, rows) of values, which are overwritten."""
    for axis in range(len(rules)):
        way, first, n_keys, n_cells = rules[axis, 0], rules[axis, 1], rules[axis, 2], rules[axis, 3]
        missing, unseen = n_cells + MISSING, n_cells + UNSEEN
        if way == _AS_GIVEN:
            for row in range(block.shape[1]):
                cells[axis, row] = np.int32(block[axis, row])
        elif way == _BY_CODE:
            least, span = keys[first], n_keys - 3.0
            for row in range(block.shape[1]):
                value = block[axis, row]
                is_code = (value >= least) & (value < least + span) & (value == np.floor(value))
                otherwise = span if np.isnan(value) else span + 1.0
                cells[axis, row] = np.int32(value - least if is_code else otherwise)
            in_order = n_keys <= block.shape[1]  # so few keys are quicker to check than to use
            for key in range(n_keys - 1 if in_order else 0):
                in_order &= keys[first + 1 + key] == key
            for row in range(0 if in_order else block.shape[1]):
                cells[axis, row] = np.int32(keys[np.uint64(first + 1 + cells[axis, row])])
        else:
            for row in range(block.shape[1] if rules[axis, 4] >= 0 else 0):
                block[axis, row] = calendar_part(block[axis, row], rules[axis, 4])
            # A binary search that takes each step for all rows, so that no step waits on the last.
            for row in range(block.shape[1]):
                cells[axis, row] = 0
            left = n_keys + 1
            while left > 1:
                half = left // 2
                for row in range(block.shape[1]):
                    edge = keys[np.uint64(first + cells[axis, row] + half - 1)]
                    cells[axis, row] += half * (edge < block[axis, row])
                left -= half
            low, high = known[axis, 0], known[axis, 1]
            for row in range(block.shape[1]):
                if not low <= block[axis, row] <= high:
                    cells[axis, row] = missing if np.isnan(block[axis, row]) else unseen


class FlatTables:
    """Tables of any number of axes, laid end to end so that one kernel serves them all."""

    def __init__(self, tables: Sequence[tuple[Axis, ...]]) -> None:
        # An axis that several tables share is one object, and its cells are found once.
        distinct = {id(axis): axis for axes in tables for axis in axes}
        places = {key: place for place, key in enumerate(distinct)}
        self.finder = CellFinder(list(distinct.values()))
        self.shapes = [tuple([axis.n_cells for axis in axes]) for axes in tables]
        self.starts = [0, *itertools.accumulate(map(math.prod, self.shapes))]
        # A row's place in a table is the table's start, plus its cell on each axis times a stride.
        # Each rule holds the start and the number of axes, then each axis's place and stride.
        self.rules = np.zeros((len(tables), 2 + 2 * max(map(len, tables))), np.int64)
        for rule, start, axes, shape in zip(
            self.rules, self.starts, tables, self.shapes, strict=False
        ):
            own = [start, len(axes)]
            for at, axis in enumerate(axes):
                own += places[id(axis)], math.prod(shape[at + 1 :])
            rule[: len(own)] = own

    def split(self, flat: Floats) -> list[Floats]:
        """Cut (all cells, classes) back into tables."""
        return [
            flat[start:stop].reshape(*shape, flat.shape[1])
            for start, stop, shape in zip(self.starts, self.starts[1:], self.shapes, strict=False)
        ]


@helper
def flat_place(cells: Codes, rules: Integers, table: int, row: int) -> int:
    """A row's place in one of the `FlatTables`, from the cells as (axes, rows)."""
    place: int = rules[table, 0]
    for at in range(1, rules[table, 1] + 1):
        place += rules[table, 2 * at + 1] * cells[np.uint64(rules[table, 2 * at]), row]
    return place
