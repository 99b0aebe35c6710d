"""Finding each row's place in many tables at once."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import helper
from ladybayes.scoring.axes import Axis
from ladybayes.scoring.cell_finding import CellFinder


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
        rules, length = [], 2 + 2 * max(map(len, tables))
        for start, axes, shape in zip(self.starts, tables, self.shapes, strict=False):
            rule = [start, len(axes)]
            for at, axis in enumerate(axes, 1):
                rule += places[id(axis)], math.prod(shape[at:])
            rules.append(rule + [0] * (length - len(rule)))
        self.rules = np.array(rules, np.int64)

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
