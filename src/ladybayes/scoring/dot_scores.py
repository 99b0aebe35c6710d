"""Scoring a dot: a group of count columns, or a text."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.compiling import summing_kernel
from ladybayes.data.table import MatrixTable, SparseRows, Table
from ladybayes.scoring.count_cells import (
    GAPS_ONLY,
    SAW_GAP,
    SAW_NEGATIVE,
    read_cells,
    require_counts,
)
from ladybayes.scoring.products import add_products, packed
from ladybayes.scoring.terms import Dot

Multiply = Callable[[slice, "_Weighted", float, Floats], int]
"""Adds some rows, read by a threshold, times a table to (classes, rows). Gives the SAW_ bits."""


class _Weighted:
    """A table of (features, classes) times a weight, in the layout that each kernel reads best."""

    def __init__(self, table: Floats, weight: float) -> None:
        self._table, self._weight = table, weight

    @cached_property
    def by_feature(self) -> Floats:
        return packed(self._table, self._weight)

    @cached_property
    def by_class(self) -> Floats:
        return np.multiply(self._table.T, self._weight, order="C")


class DotStack:
    """One dot, ready to score."""

    n_terms = 1

    def __init__(self, dot: Dot, weight: float) -> None:
        self.dot, self.columns, self._weight = dot, dot.columns, weight
        self.width = len(dot.columns)
        self._present = _Weighted(dot.table, weight)
        self._gaps = None if dot.absent is None else _Weighted(dot.absent, -weight)
        self._all_absent = 0.0 if dot.absent is None else weight * dot.absent.sum(axis=0)[:, None]

    def reader(self, table: Table) -> Callable[[slice, Floats], None]:
        if self.dot.vocabulary is not None:
            tokens = table.tokens(self.columns[0])
            present = _Weighted(self.dot.table_for(tokens.vocabulary), self._weight)
            multiply = partial(_sparse, SparseRows(tokens.indptr, tokens.indices, tokens.values))
        elif (sparse := table.sparse_rows(self.columns)) is not None:
            present, multiply = self._present, partial(_sparse, sparse)
        else:
            present, multiply = self._present, partial(_dense, table.grid(self.columns).by_row)
        return lambda rows, scores: self._add(multiply, rows, present, scores[0], lambda: table)

    def add_row(self, values: Floats, scores: Floats) -> None:
        row = values.reshape(1, -1)
        row.flags.writeable = False
        table = partial(MatrixTable, self.columns, row)
        self._add(partial(_dense, row.__getitem__), slice(0, 1), self._present, scores[0], table)

    def add_record(self, record: Mapping[str, Any], scores: Floats) -> None:
        self.add_row(np.array([*map(record.get, self.columns)], np.float64), scores)

    def _add(
        self,
        multiply: Multiply,
        rows: slice,
        present: _Weighted,
        scores: Floats,
        table: Callable[[], Table],
    ) -> None:
        seen = multiply(rows, present, self.dot.threshold, scores)
        if seen & SAW_NEGATIVE and np.isnan(self.dot.threshold):
            require_counts(table(), self.columns, self.dot.name, None, finite=False)
        if self._gaps is not None:
            scores += self._all_absent
            if seen & SAW_GAP:
                multiply(rows, self._gaps, GAPS_ONLY, scores)


def _sparse(
    matrix: SparseRows, rows: slice, table: _Weighted, threshold: float, out: Floats
) -> int:
    indptr = matrix.indptr[rows.start : rows.stop + 1]
    values, seen = read_cells(matrix.values[indptr[0] : indptr[-1]], threshold)
    add_products(indptr, matrix.indices, values, table.by_feature, out)
    return seen


def _dense(
    read: Callable[[slice], Floats], rows: slice, table: _Weighted, threshold: float, out: Floats
) -> int:
    block = read(rows)
    values, seen = read_cells(block.ravel(), threshold)
    _add_dense(values.reshape(block.shape), table.by_class, out)
    return seen


@summing_kernel
def _add_dense(rows: Floats, table: Floats, scores: Floats) -> None:
    last = len(table) - 1
    for first in range(
        0, len(table), 4
    ):  # four classes at a time, so that the sums stay in registers
        a, b, c = table[first], table[min(first + 1, last)], table[min(first + 2, last)]
        d = table[min(first + 3, last)]
        for row in range(len(rows)):
            sum_a = sum_b = sum_c = sum_d = 0.0
            for column in range(rows.shape[1]):
                sum_a += rows[row, column] * a[column]
                sum_b += rows[row, column] * b[column]
                sum_c += rows[row, column] * c[column]
                sum_d += rows[row, column] * d[column]
            for step in range(min(4, len(table) - first)):
                scores[first + step, row] += (sum_a, sum_b, sum_c, sum_d)[step]
