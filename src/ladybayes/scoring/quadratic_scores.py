"""Scoring a quadratic: a group of correlated number columns."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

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

    def add_row(self, values: Floats, scores: Floats) -> None:
        scores[0] += self._quadratic.evidence(values[:, None])

    def add_record(self, record: Mapping[str, Any], scores: Floats) -> None:
        self.add_row(np.array([record.get(name) for name in self.columns], np.float64), scores)
