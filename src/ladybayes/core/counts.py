"""The tally of bins and categories: each class's count in each cell."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from operator import iadd
from typing import TypeGuard

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.core.axes import MISSING, UNSEEN, Axis, Layout, Levels
from ladybayes.core.tally import Tally, rearranged, remainder
from ladybayes.errors import listing
from ladybayes.tables.labels import Labels
from ladybayes.tables.table import Table
from ladybayes.threads import BLOCK_CELLS, in_parallel, shares, spans

Axes = tuple[Axis, ...]

_ROWS_GLANCED_AT = 512
_SMALL_CODES = 4096


@dataclass(frozen=True)
class Counts(Tally):
    """An array with one dimension for each axis, then the classes."""

    axes: Axes
    counts: Floats

    def __add__(self, other: "Counts") -> "Counts":
        axes, mine, theirs = self._aligned(other)
        return Counts(axes, mine + theirs)

    def __sub__(self, other: "Counts") -> "Counts":
        axes, mine, theirs = self._aligned(other)
        what = f"column {listing(axis.column for axis in axes)}"
        return Counts(axes, remainder(mine, theirs, what)).trimmed()

    def for_classes(self, sources: Integers) -> "Counts":
        return Counts(self.axes, rearranged(self.counts, sources))

    def trimmed(self) -> "Counts":
        """Drop the names that no row has."""
        axes, counts = list(self.axes), self.counts
        for at, axis in enumerate(self.axes):
            if _is_open(axis):
                others = tuple(other for other in range(counts.ndim) if other != at)
                used = np.asarray(counts.any(axis=others))
                used[MISSING:] = True
                if not used.all():
                    names = tuple(itertools.compress(axis.names, used.tolist()))
                    axes[at], counts = replace(axis, names=names), counts.compress(used, axis=at)
        return Counts(tuple(axes), counts)

    def _aligned(self, other: "Counts") -> tuple[Axes, Floats, Floats]:
        if self.axes == other.axes:
            return self.axes, self.counts, other.counts
        axes = tuple(map(_widened, self.axes, other.axes))
        return axes, self._on(axes), other._on(axes)

    def _on(self, axes: Axes) -> Floats:
        counts = np.zeros((*(axis.n_cells for axis in axes), self.counts.shape[-1]))
        counts[np.ix_(*map(_cells_among, self.axes, axes))] = self.counts
        return counts


def _is_open(axis: Axis) -> TypeGuard[Levels]:
    return isinstance(axis, Levels) and not axis.closed


def _widened(axis: Axis, other: Axis) -> Axis:
    if _is_open(axis) and _is_open(other):
        return Levels(axis.column, tuple(sorted({*axis.names, *other.names})))
    return axis


def _cells_among(axis: Axis, wider: Axis) -> Integers:
    if _is_open(axis) and _is_open(wider):
        return np.array([*map(wider.places.__getitem__, axis.names), MISSING, UNSEEN])
    return np.arange(axis.n_cells)


def count(tables: Sequence[Axes], table: Table, labels: Labels) -> list[Counts]:
    """Fill several tables of counts in one pass. Open levels get the names that occur."""
    open_columns = list({axis.column: None for axes in tables for axis in axes if _is_open(axis)})
    levels = _guessed_codes(open_columns, table)
    while True:
        spelled = [name for name in open_columns if name not in levels]
        found = in_parallel(table.category_names, spelled, 8 * len(table) * len(spelled))
        levels |= {name: Levels(name, names) for name, names in zip(spelled, found, strict=True)}
        named = [tuple([levels[a.column] if _is_open(a) else a for a in axes]) for axes in tables]
        tallies = _count(named, table, labels)
        misjudged = {
            axis.column
            for tally in tallies
            for at, axis in enumerate(tally.axes)
            if _is_open(axis) and tally.counts.take(UNSEEN, axis=at).any()
        }.difference(spelled)
        if not misjudged:
            return [tally.trimmed() for tally in tallies]
        levels = {name: axis for name, axis in levels.items() if name not in misjudged}


def _guessed_codes(columns: list[str], table: Table) -> dict[str, Levels]:
    """Guess the range of number-coded columns from a few rows, to save a pass over all of them."""
    coded = tuple([name for name in columns if table.holds_numbers(name)])
    if not coded or len(table) < 8 * _ROWS_GLANCED_AT:
        return {}
    grid = table.grid(coded)
    ends = slice(_ROWS_GLANCED_AT), slice(-_ROWS_GLANCED_AT, None)
    seen = np.nan_to_num(np.hstack([grid.by_column(end) for end in ends]))
    small = ((seen >= 0) & (seen < _SMALL_CODES // 2) & (seen % 1 == 0)).all(axis=1)
    return {
        name: Levels(name, _codes_below(2 << int(largest).bit_length()))
        for name, largest, is_small in zip(coded, seen.max(axis=1), small, strict=True)
        if is_small
    }


@lru_cache
def _codes_below(limit: int) -> tuple[str, ...]:
    return tuple(sorted(map(str, range(limit))))


def _count(tables: Sequence[Axes], table: Table, labels: Labels) -> list[Counts]:
    layout = Layout(tables)
    cells_in = layout.finder.reader(table)
    shape = layout.starts[-1], len(labels.classes)
    at_once = max(BLOCK_CELLS // len(layout.finder.axes), 256)

    def tally(rows: slice) -> Floats:
        counts = np.zeros(shape)
        for block in spans(rows.stop, at_once, rows.start):
            _count_cells(cells_in(block), layout.rules, *labels.for_kernel(block), counts)
        return counts

    jobs = shares(len(table), len(tables), shape[0] * shape[1] // 4)
    counts = reduce(iadd, in_parallel(tally, jobs))
    return list(map(Counts, tables, layout.split(counts)))


@kernel
def _count_cells(cells: Codes, rules: Integers, codes: Codes, weights: Floats, out: Floats) -> None:
    for table in range(len(rules)):
        start, step = rules[table, 0], rules[table, 1]
        first, last = cells[rules[table, 2]], cells[rules[table, 3]]
        for row in range(len(codes)):
            cell = np.uint64(start + step * first[row] + last[row])
            out[cell, np.uint32(codes[row])] += weights[row] if len(weights) else 1.0
