"""How a column's values fall into the cells of a table: by bin or by category."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.tables.memory import Grid
from ladybayes.tables.names import category_name
from ladybayes.tables.numerals import BLANKS
from ladybayes.tables.table import Table
from ladybayes.threads import by_column

# After an axis's own cells come two more. As indices, they count from the end.
MISSING = -2
UNSEEN = -1  # an unknown category, or an infinite number

_BY_EDGES, _BY_CODE, _AS_GIVEN = range(3)
_FLAGS = {"false": "0", "true": "1"}
_CODES = re.compile(r"((0|-?[1-9]\d{0,8})(,|\Z))++", re.ASCII)


@dataclass(frozen=True)
class Bins:
    """Bins that are closed on the right: the first ends at `edges[0]`, and the last has no end."""

    column: str
    edges: tuple[float, ...]

    @property
    def n_cells(self) -> int:
        return len(self.edges) + 3


@dataclass(frozen=True)
class Levels:
    """Named categories. A tally adds to the names, unless they are `closed`."""

    column: str
    names: tuple[str, ...] = ()
    closed: bool = False

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Levels, (self.column, self.names, self.closed)  # without what is cached

    @property
    def n_cells(self) -> int:
        return len(self.names) + 2

    @cached_property
    def places(self) -> dict[str, int]:
        """Each name's cell. The empty name is that of a missing cell."""
        return dict(zip((*self.names, ""), range(len(self.names) + 1), strict=True))

    def joined(self, other: "Levels") -> "Levels":
        """These names, and after them the other's new ones."""
        new = tuple(itertools.filterfalse(self.places.__contains__, other.names))
        return Levels(self.column, self.names + new) if new else self

    def cell_of(self, value: object) -> int:
        """The cell of one value, however it is spelled."""
        if isinstance(value, str) and value in self.places:
            return self.places[value]
        name = category_name(value)
        if name not in self.places:
            name = self.aliases.get(name.lower(), name)
        return self.places.get(name, self.n_cells + UNSEEN)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Other spellings that only these names make plain, in lower case."""
        if self.names and set(self.names[:3]) <= _FLAGS.keys():
            return {digit: word for word, digit in _FLAGS.items()}
        if whole_numbers(self.names) is None:
            return {}
        flags = _FLAGS if set(self.names[:3]) <= set(_FLAGS.values()) else {}
        return dict.fromkeys(BLANKS, "") | flags  # among numbers, ? and NA are missing

    def cells_in(self, table: Table) -> Codes:
        codes, spellings = table.column(self.column).spelled
        cells = np.fromiter(
            map(self.places.get, spellings, itertools.repeat(-1)), np.int32, len(spellings)
        )
        for at in (cells < 0).nonzero()[0].tolist():  # spelled in another way, or unseen
            cells[at] = self.cell_of(spellings[at])
        return cells.take(codes)

    @cached_property
    def by_code(self) -> Floats | None:
        """For names that are whole numbers near enough together, an index.

        It holds the least number, the cell of each number from there up, MISSING and UNSEEN.
        """
        return _code_keys(self.names) if self.names and self.names[0][-1].isdigit() else None


@lru_cache(maxsize=16)  # many columns have the same codes
def _code_keys(names: tuple[str, ...]) -> Floats | None:
    codes = whole_numbers(names)
    if codes is None or np.ptp(codes) > 8 * len(codes) + 4096:
        return None
    least = codes.min()
    keys = np.full(np.ptp(codes) + 4, len(names) + 1.0)
    keys[0], keys[1 + codes - least], keys[MISSING] = least, np.arange(len(codes)), len(codes)
    return keys


def whole_numbers(names: tuple[str, ...]) -> Integers | None:
    """The numbers that these categories name, if all do."""
    joined = ",".join(names)
    if names and (not _CODES.fullmatch(joined) or joined.count(",") >= len(names)):
        return None
    return np.fromiter(map(int, names), np.int64, len(names))


@lru_cache(maxsize=16)
def numerals(count: int) -> tuple[str, ...]:
    """The names of the codes from 0 up."""
    return tuple(map(str, range(count)))


Axis = Bins | Levels


class CellFinder:
    """Finds each row's cell on several axes at once."""

    def __init__(self, axes: Sequence[Axis]) -> None:
        self.axes = axes
        keys = [axis.edges if isinstance(axis, Bins) else axis.by_code for axis in axes]
        sizes = [0 if each is None else len(each) for each in keys]
        self._keys = np.concatenate([[], *(each for each in keys if each is not None)])
        self._rules = np.empty((len(axes), 4), np.int64)  # way, first key, number of keys, cells
        self._rules[:, 0] = [
            _BY_EDGES if isinstance(axis, Bins) else _AS_GIVEN if own is None else _BY_CODE
            for axis, own in zip(axes, keys, strict=True)
        ]
        self._rules[:, 1] = np.cumsum(sizes) - sizes
        self._rules[:, 2] = sizes
        self._rules[:, 3] = [axis.n_cells for axis in axes]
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
        return self._find(values.reshape(-1, 1), self._rules)

    @cached_property
    def reads_numbers(self) -> bool:
        return bool((self._rules[:, 0] != _AS_GIVEN).all())

    def in_record(self, record: Mapping[str, Any]) -> Codes:
        """The cells of one row given by name, as (axes, 1)."""
        values = [record.get(axis.column) for axis in self.axes]
        for at, axis in self._levels:
            values[at] = axis.cell_of(values[at])
        return self._find(np.array(values, np.float64).reshape(-1, 1), self._record_rules)

    @cached_property
    def _record_rules(self) -> Integers:
        rules = self._rules.copy()
        rules[rules[:, 0] == _BY_CODE, 0] = _AS_GIVEN
        return rules

    def _find(self, block: Floats, rules: Integers) -> Codes:
        cells = np.empty(block.shape, np.int32)
        _find_cells(block, rules, self._keys, cells)
        return cells


def cells_of(axes: Sequence[Axis], table: Table) -> Codes:
    """Every row's cell on each axis, as (axes, rows)."""
    return CellFinder(axes).reader(table)(slice(None))


@kernel
def _find_cells(block: Floats, rules: Integers, keys: Floats, cells: Codes) -> None:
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
                known = (value >= least) & (value < least + span) & (value == np.floor(value))
                otherwise = span if np.isnan(value) else span + 1.0
                cells[axis, row] = np.int32(value - least if known else otherwise)
            in_order = n_keys <= block.shape[1]  # so few keys are quicker to check than to use
            for key in range(n_keys - 1 if in_order else 0):
                in_order &= keys[first + 1 + key] == key
            for row in range(0 if in_order else block.shape[1]):
                cells[axis, row] = np.int32(keys[np.uint64(first + 1 + cells[axis, row])])
        else:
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
            for row in range(block.shape[1]):
                if not abs(block[axis, row]) < np.inf:
                    cells[axis, row] = missing if np.isnan(block[axis, row]) else unseen


class Layout:
    """Tables of one or two axes, laid end to end so that one kernel serves them all."""

    def __init__(self, tables: Sequence[tuple[Axis, ...]]) -> None:
        # An axis that several tables share is one object, and its cells are found once.
        distinct = {id(axis): axis for axes in tables for axis in axes}
        places = {key: place for place, key in enumerate(distinct)}
        self.finder = CellFinder(list(distinct.values()))
        self.shapes = [tuple([axis.n_cells for axis in axes]) for axes in tables]
        self.starts = [0, *itertools.accumulate(map(math.prod, self.shapes))]
        # A row's place is start + step * its cell on the first axis + its cell on the last.
        self.rules = np.array(
            [
                (
                    start,
                    axes[-1].n_cells * (len(axes) - 1),
                    places[id(axes[0])],
                    places[id(axes[-1])],
                )
                for start, axes in zip(self.starts, tables, strict=False)
            ],
            np.int64,
        )

    def split(self, flat: Floats) -> list[Floats]:
        """Cut (all cells, classes) back into tables."""
        return [
            flat[start:stop].reshape(*shape, flat.shape[1])
            for start, stop, shape in zip(self.starts, self.starts[1:], self.shapes, strict=False)
        ]
