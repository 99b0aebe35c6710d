"""Finding each row's cell on many axes at once."""

import sys
from collections.abc import Collection, Sequence
from copy import deepcopy
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import Step, kernel
from ladybayes.data.columns import Strings
from ladybayes.data.memory import TILE, Grid, read_column
from ladybayes.data.strings import arrow_strings, as_mask, one_piece
from ladybayes.data.table import FrameTable, Table
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.calendar import CALENDAR_PARTS, calendar_part
from ladybayes.threads import LONG_COLUMN, by_column

_BY_EDGES, _BY_CODE, _BY_CODE_IN_ORDER, _AS_GIVEN = range(4)
_WAY, _FIRST_KEY, _N_KEYS, _N_CELLS, _DATE_PART, _CANDIDATES = range(6)
_LOW, _HIGH, _ORIGIN, _SCALE = range(4)
_ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)
_BUCKETS = 512
_ROWS_WORTH_A_GUIDE = 5000


class _Search(NamedTuple):
    """What the kernel knows of the axes.

    A value's bucket is (value - origin) * scale, rounded down. Its bin is one of a few candidates,
    of which the first stands in a guide table. Without a guide, all values share one bucket.
    """

    rules: Integers  # (axes, 6)
    ranges: Floats  # (axes, 4)
    guides: Codes  # (axes, buckets)
    keys: Floats  # each axis's edges, or its `by_code`, end to end


class CellReader(NamedTuple):
    """A table's columns, ready for the kernel. Those at the places `given` hold cells already."""

    grid: Grid
    given: Collection[int]
    search: _Search

    def __call__(self, rows: slice) -> Codes:
        """The cells of a run of rows, as (axes, rows)."""
        start, stop, _ = rows.indices(self.grid.n_rows)
        cells = np.empty((self.grid.width, stop - start), np.int32)
        _find_cells(self.grid.places, start, *self.search, np.empty(TILE), cells)
        return cells


class CellFinder:
    """Finds each row's cell on several axes at once."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.axes = axes
        self.levels = {at: axis for at, axis in enumerate(axes) if isinstance(axis, Levels)}
        self._names: dict[int, pa.Array] = {}
        keys = [axis.edges if isinstance(axis, Bins) else axis.by_code for axis in axes]
        sizes = np.array([0 if each is None else len(each) for each in keys])
        parts = [getattr(axis, "part", None) for axis in axes]
        rules, ranges = np.empty((len(axes), 6), np.int64), np.zeros((len(axes), 4))
        rules[:, _WAY] = [_BY_EDGES if isinstance(axis, Bins) else _BY_CODE for axis in axes]
        rules[:, _FIRST_KEY], rules[:, _N_KEYS] = sizes.cumsum() - sizes, sizes
        rules[:, _N_CELLS], rules[:, _CANDIDATES] = [axis.n_cells for axis in axes], sizes + 1
        rules[:, _DATE_PART] = [CALENDAR_PARTS.index(part) if part else -1 for part in parts]
        ranges[:, :_ORIGIN] = [getattr(axis, "known", None) or _ANY_NUMBER for axis in axes]
        joined = np.concatenate([[], *(each for each in keys if each is not None)])
        self._unguided = _Search(rules, ranges, np.zeros((len(axes), 1), np.int32), joined)

    def reader(self, table: Table) -> CellReader:
        names = tuple([axis.column for axis in self.axes])
        by_name = {
            at
            for at, axis in self.levels.items()
            if axis.by_code is None or not table.holds_numbers(axis.column)
        }
        if by_name:

            def values(at: int) -> Array:
                return self._cells_by_name(at, table) if at in by_name else table.numbers(names[at])

            grid = Grid.of_columns(by_column(values, range(len(names)), len(table)), len(table))
        else:
            grid = table.grid(names)
        return CellReader(grid, by_name, self._search(len(table), by_name))

    def step(self, grid: Grid, given: Collection[int], cells: Codes) -> Step:
        """Bind the kernel to a grid, whose columns at the places `given` hold cells already."""
        search = self._search(grid.n_rows, given)
        return partial(_find_cells, grid.places, 0, *search, np.empty(TILE), cells)

    def _search(self, n_rows: int, given: Collection[int]) -> _Search:
        search = self._guided if n_rows >= _ROWS_WORTH_A_GUIDE else self._unguided
        if given:
            search = search._replace(rules=search.rules.copy())
            search.rules[list(given), _WAY] = _AS_GIVEN
        return search

    @cached_property
    def _guided(self) -> _Search:
        rules, ranges, _guides, keys = deepcopy(self._unguided)
        guides = np.zeros((len(rules), _BUCKETS), np.int32)
        for rule, span, guide in zip(rules, ranges, guides, strict=True):
            own = keys[rule[_FIRST_KEY] :][: rule[_N_KEYS]]
            if rule[_WAY] == _BY_CODE:
                is_in_order = (own[1:] == np.arange(len(own) - 1)).all()
                rule[_WAY] = _BY_CODE_IN_ORDER if is_in_order else _BY_CODE
            elif len(own) > 3 and 1e-300 < own[-1] / 2 - own[0] / 2 < 1e300:
                span[_ORIGIN], span[_SCALE] = own[0], (_BUCKETS - 1) / (own[-1] - own[0])
                buckets = ((own - span[_ORIGIN]) * span[_SCALE]).astype(np.int64)
                edges = np.bincount(buckets, minlength=_BUCKETS)
                rule[_CANDIDATES] = edges.max() + 1
                guide[:] = np.minimum(edges.cumsum() - edges, len(own) - edges.max())
        return _Search(rules, ranges, guides, keys)

    def _cells_by_name(self, at: int, table: Table) -> Codes:
        axis = self.levels[at]
        column = table.column(axis.column)
        if len(table) < LONG_COLUMN or not isinstance(column, Strings) or _prefers_codes(column):
            return axis.cells_in(table)
        if at not in self._names:
            self._names[at] = arrow_strings(axis.names)
        places = one_piece(pc.index_in(column.cells, self._names[at].cast(column.cells.type)))
        cells = np.frombuffer(places.buffers()[1], np.int32, len(places), 4 * places.offset)
        if places.null_count:  # blank, unseen, or spelled in another way
            cells, rest = cells.copy(), np.flatnonzero(as_mask(places.is_null()))
            cells[rest] = axis.cells_in(FrameTable((axis.column,), [column[rest]], len(rest)))
        return cells


def _prefers_codes(column: Strings) -> bool:
    """Whether its distinct strings are known already, or are best found first."""
    return column.cells.type not in (pa.string(), pa.large_string()) or "encoded" in vars(column)


def cells_of(axes: Sequence[Axis], table: Table) -> Codes:
    """Every row's cell on each axis, as (axes, rows)."""
    return CellFinder(axes).reader(table)(slice(None))


@kernel
def _find_cells(
    places: Integers,
    start: int,
    rules: Integers,
    ranges: Floats,
    guides: Codes,
    keys: Floats,
    values: Floats,
    cells: Codes,
) -> None:
    """Fill (axes, rows) of `cells` from a grid's rows. `values` is scratch, for one tile."""
    last_bucket = guides.shape[1] - 1.0
    for tile in range(0, cells.shape[1], TILE):
        length = min(TILE, cells.shape[1] - tile)
        size, top = np.uint64(length), np.uint64(tile)
        for axis in range(len(rules)):
            way, first, part = rules[axis, _WAY], rules[axis, _FIRST_KEY], rules[axis, _DATE_PART]
            read_column(places, axis, start + tile, length, values, np.int64(1))
            if way == _AS_GIVEN:
                for i in range(size):
                    cells[axis, top + i] = np.int32(values[i])
                continue
            if way != _BY_EDGES:
                least, span = keys[first], rules[axis, _N_KEYS] - 3.0
                for i in range(size):
                    value = values[i]
                    is_code = (value >= least) & (value < least + span) & (value == np.floor(value))
                    otherwise = span if np.isnan(value) else span + 1.0
                    cells[axis, top + i] = np.int32(value - least if is_code else otherwise)
                if way == _BY_CODE:
                    for i in range(size):
                        key = np.uint64(first + 1 + cells[axis, top + i])
                        cells[axis, top + i] = np.int32(keys[key])
                continue

            if part >= 0:
                for i in range(size):
                    values[i] = calendar_part(values[i], part)
            origin, scale = ranges[axis, _ORIGIN], ranges[axis, _SCALE]
            for i in range(size):
                bucket = (values[i] - origin) * scale
                bucket = bucket if bucket > 0 else 0.0
                cells[axis, top + i] = np.int32(bucket if bucket < last_bucket else last_bucket)
            for i in range(size):
                cells[axis, top + i] = guides[axis, np.uint32(cells[axis, top + i])]
            # A binary search that takes each step for all rows, so that none waits on another.
            left = rules[axis, _CANDIDATES]
            while left > 1:
                half = left // 2
                for i in range(size):
                    edge = keys[np.uint64(first + cells[axis, top + i] + half - 1)]
                    cells[axis, top + i] += half * (edge < values[i])
                left -= half
            low, high, n_cells = ranges[axis, _LOW], ranges[axis, _HIGH], rules[axis, _N_CELLS]
            for i in range(size):
                outside = n_cells + (MISSING if np.isnan(values[i]) else UNSEEN)
                is_known = (low <= values[i]) & (values[i] <= high)
                cells[axis, top + i] = cells[axis, top + i] if is_known else outside
