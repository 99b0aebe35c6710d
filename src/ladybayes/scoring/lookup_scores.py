"""Scoring lookups."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import Step, kernel
from ladybayes.data.memory import TILE
from ladybayes.data.table import Table
from ladybayes.intrinsics import LANES, fused, store, vector_at, zero_vector
from ladybayes.scoring.flat_tables import FlatTables
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.products import packed
from ladybayes.scoring.stack_reader import StackReader


class LookupStack:
    """All of a model's lookups, packed for one kernel."""

    def __init__(self, lookups: Sequence[Lookup]) -> None:
        layout = FlatTables([lookup.axes for lookup in lookups])
        self.finder, self._rules = layout.finder, layout.rules
        self.columns = tuple([axis.column for axis in self.finder.axes])
        self.width, self.n_terms = len(self.columns), len(lookups)
        tables = [lookup.table.reshape(-1, lookup.n_classes) for lookup in lookups]
        self._packed = packed(np.concatenate(tables))

    def reader(self, table: Table) -> StackReader:
        cells_in = self.finder.reader(table)
        return StackReader(
            lambda rows, scores: self.step(cells_in(rows), scores)(), cells_in.grid, cells_in.given
        )

    def step(self, cells: Codes, scores: Floats) -> Step:
        size = min(cells.shape[1], TILE)
        # An odd length, so that the terms' places do not compete for one cache set.
        work = np.empty((self.n_terms, size | 1), np.int32), np.empty(size * 2 * LANES)
        return partial(_add_lookups, cells, self._rules, self._packed, *work, scores)


@kernel
def _add_lookups(
    cells: Codes, rules: Integers, table: Floats, places: Codes, sums: Floats, scores: Floats
) -> None:
    """Add each term to its own plane of (planes, classes, rows), or all to the only one."""
    n_planes, n_classes, n_rows = scores.shape
    terms_a_plane = len(rules) // n_planes
    for tile in range(0, n_rows, TILE):
        size, first = np.uint64(min(TILE, n_rows - tile)), np.uint64(tile)
        for term in range(len(rules)):
            # This is `flat_place` turned inside out, so that the inner loop runs along the rows.
            for at in range(1, rules[term, 1] + 1):
                axis, stride = np.uint64(rules[term, 2 * at]), rules[term, 2 * at + 1] * n_classes
                start = rules[term, 0] * n_classes
                for i in range(size):
                    so_far = start if at == 1 else places[term, i]
                    places[term, i] = so_far + stride * cells[axis, first + i]

        for plane in range(n_planes):
            own = places[plane * terms_a_plane :]
            for label in range(0, n_classes, 2 * LANES):  # two vectors of classes at a time
                for i in range(size):
                    low, high = zero_vector(), zero_vector()
                    for term in range(terms_a_plane):
                        place = own[term, i] + label
                        low = fused(1.0, vector_at(table, place), low)
                        if n_classes - label > LANES:
                            high = fused(1.0, vector_at(table, place + LANES), high)
                    store(sums, 2 * LANES * np.int64(i), low)
                    store(sums, 2 * LANES * np.int64(i) + LANES, high)
                for lane in range(min(2 * LANES, n_classes - label)):
                    out = scores[plane, label + lane]
                    for i in range(size):
                        out[first + i] += sums[np.uint64(2 * LANES * np.int64(i) + lane)]
