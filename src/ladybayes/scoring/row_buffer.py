"""A buffer for one row, to which a scorer's kernels are bound once and for all."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.compiling import Step
from ladybayes.data.memory import Grid
from ladybayes.data.table import MatrixTable, Names
from ladybayes.scoring.curve_scores import CurveStack
from ladybayes.scoring.dot_scores import DotStack
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.quadratic_scores import QuadraticStack
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.softmax import normalising, overflow_error


class RowBuffer:
    """Holds the numbers of `columns`, and then a ready cell for each of the lookups' axes `given`.

    Only one thread may use it at a time.
    """

    def __init__(
        self, scorer: Scorer, columns: Names, dtype: Any, given: Iterable[int] = ()
    ) -> None:
        places = {axis: place for place, axis in enumerate(given, len(columns))}
        self._row = np.zeros(len(columns) + len(places), dtype)
        self._table = MatrixTable(columns, self._row[None, : len(columns)])
        planes, self._out = np.zeros((1, scorer.n_classes, 1)), np.empty((1, scorer.n_classes))
        self._scores = planes.ravel()
        self._normalise = normalising(planes[0], scorer.base, self._out)
        self._steps: list[Step] = []
        for stack in scorer.stacks:
            if isinstance(stack, CurveStack | QuadraticStack):
                self._steps.append(stack.step(self._table.grid(stack.columns), 0, planes))
            elif isinstance(stack, LookupStack):
                self._steps += self._lookup_steps(stack, places, planes)
            elif stack not in scorer.texts:
                self._steps.append(partial(stack.reader(self._table).add, slice(0, 1), planes))

    def probabilities(self, row: Any, texts: Iterable[tuple[DotStack, str]] = ()) -> Floats:
        self._row[:] = row
        self._scores.fill(0.0)
        for step in self._steps:
            step()
        for stack, text in texts:
            stack.add_text(text, self._scores)
        if not self._normalise():
            raise overflow_error()
        return self._out.copy()

    def _lookup_steps(
        self, stack: LookupStack, given: Mapping[int, int], planes: Floats
    ) -> list[Step]:
        named = self._table.places
        places = [given[at] if at in given else named[c] for at, c in enumerate(stack.columns)]
        grid, cells = Grid.of_matrix(self._row[None], places), np.empty((len(places), 1), np.int32)
        return [stack.finder.step(grid, given, cells), stack.step(cells, planes)]
