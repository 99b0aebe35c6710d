"""Finding each row's cell on many axes, and its place in many tables, at once."""

import itertools
import math
import sys
from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import Step, helper, kernel
from ladybayes.data.memory import TILE, Grid, read_column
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
        self.levels = {at: axis for at, axis in enumerate(axes) if isinstance(axis, Levels)}

    def reader(self, table: Table) -> Callable[[slice], Codes]:
        """Return a function from a run of rows to their cells, as (axes, rows)."""
        spelled = self.spelled_in(table)
        if spelled:

            def values(at: int) -> Array:
                return spelled[at].cells_in(table) if at in spelled else table.numbers(names[at])

            names = [axis.column for axis in self.axes]
            columns = by_column(values, range(len(names)), len(table))
            grid = Grid.of_columns(columns, len(table))
        else:
            grid = table.grid(tuple([axis.column for axis in self.axes]))
        rules = self._rules_given(spelled)

        def find(rows: slice) -> Codes:
            start, stop, _ = rows.indices(grid.n_rows)
            cells = np.empty((len(self.axes), stop - start), np.int32)
            _find_cells(grid.places, start, rules, self._keys, self._known, np.empty(TILE), cells)
            return cells

        return find

    def spelled_in(self, table: Table) -> dict[int, Levels]:
        """The axes, by place, whose categories must be matched by name and not by number."""
        return {
            at: axis
            for at, axis in self.levels.items()
            if axis.by_code is None or not table.holds_numbers(axis.column)
        }

    def step(self, grid: Grid, given: Collection[int], cells: Codes) -> Step:
        """Bind the kernel to a grid, whose columns at the places `given` hold cells already."""
        arrays = self._rules_given(given), self._keys, self._known, np.empty(TILE)
        return partial(_find_cells, grid.places, 0, *arrays, cells)

    def _rules_given(self, given: Collection[int]) -> Integers:
        rules = self._rules.copy()
        rules[list(given), 0] = _AS_GIVEN
        return rules


def cells_of(axes: Sequence[Axis], table: Table) -> Codes:
    """Every row's cell on each axis, as (axes, rows)."""
    return CellFinder(axes).reader(table)(slice(None))


@kernel
def _find_cells(
    places: Integers,
    start: int,
    rules: Integers,
    keys: Floats,
    known: Floats,
    values: Floats,
    cells: Codes,
) -> None:
    """Fill (axes, rows) of `cells` from a grid's rows. `values` is scratch, for one tile."""
    for tile in range(0, cells.shape[1], TILE):
        length = min(TILE, cells.shape[1] - tile)
        size, top = np.uint64(length), np.uint64(tile)
        for axis in range(len(rules)):
            way, first, n_keys = rules[axis, 0], rules[axis, 1], rules[axis, 2]
            missing, unseen = rules[axis, 3] + MISSING, rules[axis, 3] + UNSEEN
            read_column(places, axis, start + tile, length, values, 0, 1)
            if way == _AS_GIVEN:
                for i in range(size):
                    cells[axis, top + i] = np.int32(values[i])
            elif way == _BY_CODE:
                least, span = keys[first], n_keys - 3.0
                for i in range(size):
                    value = values[i]
                    is_code = (value >= least) & (value < least + span) & (value == np.floor(value))
                    otherwise = span if np.isnan(value) else span + 1.0
                    cells[axis, top + i] = np.int32(value - least if is_code else otherwise)
                for i in range(size):
                    key = np.uint64(first + 1 + cells[axis, top + i])
                    cells[axis, top + i] = np.int32(keys[key])
            else:
                if rules[axis, 4] >= 0:
                    for i in range(size):
                        values[i] = calendar_part(values[i], rules[axis, 4])
                # A binary search that takes each step for all rows, so that none waits on another.
                for i in range(size):
                    cells[axis, top + i] = 0
                left = n_keys + 1
                while left > 1:
                    half = left // 2
                    for i in range(size):
                        edge = keys[np.uint64(first + cells[axis, top + i] + half - 1)]
                        cells[axis, top + i] += half * (edge < values[i])
                    left -= half
                low, high = known[axis, 0], known[axis, 1]
                for i in range(size):
                    if not low <= values[i] <= high:
                        cells[axis, top + i] = missing if np.isnan(values[i]) else unseen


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
