"""Scoring lookups."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import Step, kernel
from ladybayes.data.memory import TILE
from ladybayes.data.table import Table
from ladybayes.scoring.cell_finding import FlatTables
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.products import add_products, packed


class LookupStack:
    """All of a model's lookups, packed for one kernel."""

    def __init__(self, lookups: Sequence[Lookup]) -> None:
        layout = FlatTables([lookup.axes for lookup in lookups])
        self.finder, self._rules = layout.finder, layout.rules
        self.columns = tuple([axis.column for axis in self.finder.axes])
        self.width, self.n_terms = len(self.columns), len(lookups)
        n_classes = lookups[0].n_classes
        tables = np.concatenate([lookup.table.reshape(-1, n_classes) for lookup in lookups])
        self._packed = packed(tables)
        self._tables = self._packed[: tables.size].reshape(tables.shape)

    def reader(self, table: Table) -> Callable[[slice, Floats], None]:
        cells_in = self.finder.reader(table)

        def add(rows: slice, scores: Floats) -> None:
            for step in self.steps(cells_in(rows), scores):
                step()

        return add

    def steps(self, cells: Codes, scores: Floats) -> list[Step]:
        """Add each term to its own plane of (planes, classes, rows), or all to the only one."""
        places = np.empty((cells.shape[1], self.n_terms), np.int32)
        find = partial(_find_places, cells, self._rules, places)
        if len(scores) > 1:
            by_row = scores.transpose(0, 2, 1)
            return [find, lambda: np.add(by_row, self._tables.take(places.T, axis=0), out=by_row)]
        indptr = np.arange(0, places.size + 1, self.n_terms)
        matrix = indptr, places.ravel(), _ones(places.size.bit_length())
        return [find, partial(add_products, *matrix, self._packed, scores[0])]


@cache
def _ones(bits: int) -> Floats:
    return np.ones(1 << bits)


@kernel
def _find_places(cells: Codes, rules: Integers, places: Codes) -> None:
    for tile in range(0, len(places), TILE):
        for term in range(len(rules)):
            first, stop = np.uint64(tile), np.uint64(min(tile + TILE, len(places)))
            # This is `flat_place` turned inside out, so that the inner loop runs along the rows.
            start, last = rules[term, 0], np.uint64(rules[term, 2 * rules[term, 1]])
            for row in range(first, stop):
                places[row, term] = start + cells[last, row]
            for at in range(1, rules[term, 1]):
                axis, stride = np.uint64(rules[term, 2 * at]), rules[term, 2 * at + 1]
                for row in range(first, stop):
                    places[row, term] += stride * cells[axis, row]
