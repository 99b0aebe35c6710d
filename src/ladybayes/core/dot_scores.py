"""Scoring a dot: a group of count columns, or a text."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import kernel, summing_kernel
from ladybayes.core.sums import GAPS_ONLY, SAW_GAP, SAW_NEGATIVE, reading_of, require_counts
from ladybayes.core.terms import Dot
from ladybayes.tables.table import MatrixTable, SparseRows, Table

Multiply = Callable[[slice, "_Weights", float, float, Floats], int]


class _Weights:
    """A table of (features, classes), in the layout that each kernel reads best."""

    def __init__(self, table: Floats) -> None:
        self._table = table

    @cached_property
    def by_feature(self) -> Floats:
        return np.ascontiguousarray(self._table)

    @cached_property
    def by_class(self) -> Floats:
        return np.ascontiguousarray(self._table.T)


class DotStack:
    """One dot, ready to score."""

    n_terms = 1

    def __init__(self, dot: Dot, weight: float) -> None:
        self.dot, self.columns, self._weight = dot, dot.columns, weight
        self.width = len(dot.columns)
        self._present = _Weights(dot.table)
        self._absent = None if dot.absent is None else _Weights(dot.absent)
        self._all_absent = 0.0 if dot.absent is None else weight * dot.absent.sum(axis=0)[:, None]

    def reader(self, table: Table) -> Callable[[slice, Floats], None]:
        if self.dot.vocabulary is not None:
            tokens = table.tokens(self.columns[0])
            present = _Weights(self.dot.table_for(tokens.vocabulary))
            multiply = _sparse(SparseRows(tokens.indptr, tokens.indices, tokens.values))
        elif (sparse := table.sparse_rows(self.columns)) is not None:
            present, multiply = self._present, _sparse(sparse)
        else:
            present, multiply = self._present, _dense(table.grid(self.columns).by_row)
        return lambda rows, scores: self._add(multiply, rows, present, scores[0], lambda: table)

    def add_row(self, values: Floats, scores: Floats) -> None:
        row = values.reshape(1, -1)
        row.flags.writeable = False
        table = partial(MatrixTable, self.columns, row)
        self._add(_dense(row.__getitem__), slice(0, 1), self._present, scores[0], table)

    def add_record(self, record: Mapping[str, Any], scores: Floats) -> None:
        self.add_row(np.array([*map(record.get, self.columns)], np.float64), scores)

    def _add(
        self,
        multiply: Multiply,
        rows: slice,
        present: _Weights,
        scores: Floats,
        table: Callable[[], Table],
    ) -> None:
        threshold = self.dot.threshold
        seen = multiply(rows, present, threshold, self._weight, scores)
        if seen & SAW_NEGATIVE and np.isnan(threshold):
            require_counts(table(), self.columns, self.dot.name, None, finite=False)
        if self._absent is not None:
            scores += self._all_absent
            if seen & SAW_GAP:
                multiply(rows, self._absent, GAPS_ONLY, -self._weight, scores)


def _sparse(matrix: SparseRows) -> Multiply:
    def multiply(rows: slice, table: _Weights, threshold: float, weight: float, out: Floats) -> int:
        indptr = matrix.indptr[rows.start : rows.stop + 1]
        work = np.empty(len(out))
        return _add_sparse(indptr, *matrix[1:], threshold, table.by_feature, weight, work, out)

    return multiply


def _dense(read: Callable[[slice], Floats]) -> Multiply:
    def multiply(rows: slice, table: _Weights, threshold: float, weight: float, out: Floats) -> int:
        block = read(rows)
        return _add_dense(block, threshold, table.by_class, weight, np.empty(block.shape[1]), out)

    return multiply


@kernel
def _add_sparse(
    indptr: Integers,
    indices: Codes,
    values: Array,
    threshold: float,
    table: Floats,
    weight: float,
    sums: Floats,
    scores: Floats,
) -> int:
    seen = 0
    for row in range(len(indptr) - 1):
        for label in range(len(sums)):
            sums[label] = 0.0
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, bits = reading_of(np.float64(values[at]), threshold)
            seen |= bits
            for label in range(len(sums)):
                sums[label] += value * table[np.uint32(indices[at]), label]
        for label in range(len(sums)):
            scores[label, row] += weight * sums[label]
    return seen


@summing_kernel
def _add_dense(
    rows: Floats, threshold: float, table: Floats, weight: float, values: Floats, scores: Floats
) -> int:
    seen = 0
    for row in range(len(rows)):
        for column in range(len(values)):
            values[column], bits = reading_of(rows[row, column], threshold)
            seen |= bits
        for label in range(len(table)):
            total = 0.0
            for column in range(len(values)):
                total += values[column] * table[label, column]
            scores[label, row] += weight * total
    return seen
