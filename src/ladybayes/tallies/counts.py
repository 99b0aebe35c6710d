"""The tally of bins and categories: each class's count in each cell."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import iadd
from typing import TypeGuard

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.data.labels import Labels
from ladybayes.data.table import Names, Table
from ladybayes.errors import listing
from ladybayes.i18n import _
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Levels, numerals
from ladybayes.scoring.flat_tables import FlatTables, flat_place
from ladybayes.tallies.tally import Tally, rearranged, remainder
from ladybayes.threads import BLOCK_CELLS, by_column, in_parallel, shares, spans

Axes = tuple[Axis, ...]

_ROWS_SAMPLED, _MOST_GUESSED = 256, 200_000
_MOST_NAMES_CACHED = 1024  # longer lists would hold memory after their model is gone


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
        what = _("column {name}", name=listing(axis.column for axis in axes))
        return Counts(axes, remainder(mine, theirs, what)).trimmed()

    def for_classes(self, sources: Integers) -> "Counts":
        return Counts(self.axes, rearranged(self.counts, sources))

    def trimmed(self, even_closed: bool = False) -> "Counts":
        """Drop the names that no row has."""
        axes, counts = list(self.axes), self.counts
        for at, axis in enumerate(self.axes):
            if isinstance(axis, Levels) and (even_closed or not axis.closed):
                others = (*range(at), *range(at + 1, counts.ndim))
                is_used = np.add.reduce(counts, others).astype(bool)[:MISSING].tobytes()
                if 0 in is_used:
                    used = _used_cached if len(is_used) <= _MOST_NAMES_CACHED else _used
                    names, cells = used(axis.names, is_used)
                    axes[at] = Levels(axis.column, names, axis.closed)
                    counts = counts.take(cells, at)
        return Counts(tuple(axes), counts)

    def _aligned(self, other: "Counts") -> tuple[Axes, Floats, Floats]:
        if self.axes == other.axes:
            return self.axes, self.counts, other.counts
        axes, mine, theirs = list(self.axes), self.counts, other.counts
        for at, (axis, second) in enumerate(zip(self.axes, other.axes, strict=True)):
            if _is_open(axis) and _is_open(second):
                axes[at] = both = axis.joined(second)
                places = [*map(both.places.__getitem__, second.names), MISSING, UNSEEN]
                theirs = _padded(theirs, at, both.n_cells, places)
                if both is not axis:
                    mine = _padded(
                        mine, at, both.n_cells, np.r_[: len(axis.names), MISSING, UNSEEN]
                    )
        return tuple(axes), mine, theirs


def _used(names: Names, is_used: bytes) -> tuple[Names, Integers]:
    cells = np.array([*itertools.compress(itertools.count(), is_used), MISSING, UNSEEN])
    return tuple(itertools.compress(names, is_used)), cells


_used_cached = lru_cache(maxsize=32)(_used)  # many columns have the same few codes


def _is_open(axis: Axis) -> TypeGuard[Levels]:
    return isinstance(axis, Levels) and not axis.closed


def _padded(counts: Floats, axis: int, n_cells: int, places: Integers | list[int]) -> Floats:
    wider = np.zeros((*counts.shape[:axis], n_cells, *counts.shape[axis + 1 :]))
    wider.swapaxes(0, axis)[places] = counts.swapaxes(0, axis)
    return wider


def count(tables: Sequence[Axes], table: Table, labels: Labels) -> list[Counts]:
    """Fill several tables of counts in one pass. Open levels get the names that occur."""
    open_columns = list({axis.column: None for axes in tables for axis in axes if _is_open(axis)})
    levels = _guessed_codes(open_columns, table, len(labels.classes))
    while True:
        spelled = [name for name in open_columns if name not in levels]
        found = by_column(table.category_names, spelled, len(table))
        levels |= {name: Levels(name, names) for name, names in zip(spelled, found, strict=True)}
        named = [tuple([levels[a.column] if _is_open(a) else a for a in axes]) for axes in tables]
        tallies = _count(named, table, labels)
        # A code outside a guessed range was counted as unseen, so count again with its real names.
        misjudged = {
            axis.column
            for tally in (() if _is_sampled_whole(table) else tallies)
            for at, axis in enumerate(tally.axes)
            if _is_open(axis) and np.count_nonzero(tally.counts.swapaxes(0, at)[UNSEEN])
        }.difference(spelled)
        if not misjudged:
            return [tally.trimmed() for tally in tallies]
        levels = {name: axis for name, axis in levels.items() if name not in misjudged}


def _is_sampled_whole(table: Table) -> bool:
    """Whether `_guessed_codes` sees every row, and so cannot guess wrongly."""
    return len(table) <= 2 * _ROWS_SAMPLED


def _guessed_codes(columns: list[str], table: Table, n_classes: int) -> dict[str, Levels]:
    """Guess the range of number-coded columns from a few rows, to save a pass over all of them."""
    coded = tuple([name for name in columns if table.holds_numbers(name)])
    if not coded:
        return {}
    grid, is_all = table.grid(coded), _is_sampled_whole(table)
    ends = [slice(None)] if is_all else [slice(_ROWS_SAMPLED), slice(-_ROWS_SAMPLED, None)]
    seen = np.hstack([grid.by_column(end) for end in ends])
    seen[np.isnan(seen)] = 0.0
    largest = seen.max(axis=1, initial=0.0)
    most = min(max(len(table) // max(n_classes, 1), 64), _MOST_GUESSED)
    usable = ((seen == np.floor(seen)) & (seen >= 0)).all(axis=1) & (largest < most)
    # Rows that were not seen may hold larger codes, so leave room. Powers of two are shared.
    sizes = largest + 1 if is_all else 2 ** np.ceil(np.log2(1.25 * np.minimum(largest, most) + 4))
    guesses = itertools.compress(zip(coded, sizes.tolist(), strict=True), usable)
    return {name: Levels(name, numerals(int(size))) for name, size in guesses}


def _count(tables: Sequence[Axes], table: Table, labels: Labels) -> list[Counts]:
    layout = FlatTables(tables)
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
        if rules[table, 1] == 1 and len(weights) == 0:
            own, only = out[rules[table, 0] :], cells[rules[table, 2]]
            for row in range(len(codes)):
                own[np.uint32(only[row]), np.uint32(codes[row])] += 1.0
        else:
            for row in range(len(codes)):
                cell = np.uint64(flat_place(cells, rules, table, row))
                out[cell, np.uint32(codes[row])] += weights[row] if len(weights) else 1.0
