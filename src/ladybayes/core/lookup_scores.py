"""Scoring lookups."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.core.axes import Layout
from ladybayes.core.terms import Lookup
from ladybayes.tables.table import Table

_TILE = 512


class LookupStack:
    """All of a model's lookups, packed for one kernel."""

    def __init__(self, lookups: Sequence[Lookup], weights: Sequence[Floats]) -> None:
        layout = Layout([lookup.axes for lookup in lookups])
        self.finder, self._rules = layout.finder, layout.rules
        self.columns = tuple([axis.column for axis in self.finder.axes])
        self.width, self.n_terms = len(self.columns), len(lookups)
        self._tables = np.concatenate(
            [
                weight * lookup.table.reshape(-1, lookup.table.shape[-1])
                for lookup, weight in zip(lookups, weights, strict=True)
            ]
        )
        self._tables = np.ascontiguousarray(self._tables)

    def reader(self, table: Table) -> Callable[[slice, Floats], None]:
        cells_in = self.finder.reader(table)
        return lambda rows, scores: _add_lookups(cells_in(rows), self._rules, self._tables, scores)

    def add_row(self, values: Floats, scores: Floats) -> None:
        _add_lookups(self.finder.in_row(values), self._rules, self._tables, scores)

    def add_record(self, record: Mapping[str, Any], scores: Floats) -> None:
        _add_lookups(self.finder.in_record(record), self._rules, self._tables, scores)


@kernel
def _add_lookups(cells: Codes, rules: Integers, tables: Floats, scores: Floats) -> None:
    """Add each term to its own plane of (planes, classes, rows), or all to the only one."""
    for tile in range(0, cells.shape[1], _TILE):
        for term in range(len(rules)):
            start, step = rules[term, 0], rules[term, 1]
            first, last = np.uint64(rules[term, 2]), np.uint64(rules[term, 3])
            plane = term if len(scores) > 1 else 0
            for row in range(np.uint64(tile), np.uint64(min(tile + _TILE, cells.shape[1]))):
                cell = np.uint64(start + step * cells[first, row] + cells[last, row])
                for label in range(scores.shape[1]):
                    scores[plane, label, row] += tables[cell, label]
