"""Scoring a quadratic: a group of correlated number columns."""

from collections.abc import Callable

from ladybayes.arrays import Floats
from ladybayes.data.table import Table
from ladybayes.scoring.quadratic import Quadratic


class QuadraticStack:
    """One quadratic, ready to score."""

    n_terms = 1

    def __init__(self, quadratic: Quadratic) -> None:
        self._quadratic, self.columns = quadratic, quadratic.columns
        self.width = len(self.columns)

    def reader(self, table: Table) -> Callable[[slice, Floats], None]:
        grid = table.grid(self.columns)

        def add(rows: slice, scores: Floats) -> None:
            scores[0] += self._quadratic.evidence(grid.by_column(rows))

        return add
