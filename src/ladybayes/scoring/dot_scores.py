"""Scoring a dot: a group of count columns, or a text."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.compiling import summing_kernel
from ladybayes.data.memory import Grid
from ladybayes.data.table import COUNT_TYPES, SparseRows, Table
from ladybayes.data.tokens import Tokens, tokenize_one
from ladybayes.scoring.count_cells import (
    AS_COUNTS,
    GAPS_ONLY,
    SAW_GAP,
    SAW_NEGATIVE,
    read_cells,
    require_counts,
    threshold_in,
)
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.products import add_products, packed
from ladybayes.scoring.stack_reader import StackReader

Multiply = Callable[[slice, "_Layouts", float, Floats], int]
"""Adds some rows, read by a threshold, times a table to (classes, rows). Gives the SAW_ bits."""


class _Layouts:
    """A table of (features, classes), in the layout that each kernel reads best."""

    def __init__(self, table: Floats) -> None:
        self._table = table

    @cached_property
    def by_feature(self) -> Floats:
        return packed(self._table)

    @cached_property
    def by_class(self) -> Floats:
        return np.array(self._table.T, order="C")


class DotStack:
    """One dot, ready to score."""

    n_terms = 1

    def __init__(self, dot: Dot) -> None:
        self.dot, self.columns, self.width = dot, dot.columns, len(dot.columns)
        self._present = _Layouts(dot.table)
        # What a row of finite cells gets, whatever they count. Gaps take their part off again.
        self._constant = None if dot.offset is None else dot.offset[:, None]
        if dot.absent is not None:
            total = np.asfortranarray(dot.absent).sum(axis=0)[:, None]
            self._constant = total if self._constant is None else total + self._constant

    def reader(self, table: Table) -> StackReader:
        if self.dot.vocabulary is not None:
            tokens = table.tokens(self.columns[0], self.dot.tokenizer)
            return StackReader(self._text_reader(tokens), features=tokens)
        summed = not np.isnan(self.dot.threshold)
        if (sparse := table.sparse_rows(self.columns, summed)) is not None:
            multiply = partial(_sparse, sparse)
        else:
            multiply = partial(_dense, table.grid(self.columns))
        threshold = threshold_in(table.dtype_of(self.columns), self.dot.threshold)
        return StackReader(partial(self._add, table, multiply, threshold), features=sparse)

    def add_text(self, text: str, scores: Floats) -> None:
        """Add one text's evidence to (classes,)."""
        dot = self.dot
        worths = tokenize_one(text, dot.tokenizer)
        known = [token for token in worths if token in dot.token_places]
        rows = dot.table[np.fromiter(map(dot.token_places.__getitem__, known), np.intp, len(known))]
        scores += np.dot([*map(worths.__getitem__, known)], rows)
        if dot.offset is not None and np.count_nonzero(rows):
            scores += dot.offset

    def _text_reader(self, tokens: Tokens) -> Callable[[slice, Floats], None]:
        multiply = partial(_sparse, SparseRows(tokens.indptr, tokens.indices, tokens.values))
        table, offset = self.dot.table_for(tokens.vocabulary), self.dot.offset
        present, known = (
            _Layouts(table),
            _Layouts(np.asarray(table.any(axis=1, keepdims=True), np.float64)),
        )

        def add(rows: slice, scores: Floats) -> None:
            multiply(rows, present, AS_COUNTS, scores[0])
            if offset is not None:
                multiply(rows, known, AS_COUNTS, worth := np.zeros((1, scores.shape[2])))
                scores[0] += offset[:, None] * (worth > 0)

        return add

    def _add(
        self, table: Table, multiply: Multiply, threshold: float, rows: slice, planes: Floats
    ) -> None:
        dot, scores = self.dot, planes[0]
        seen = multiply(rows, self._present, threshold, scores)
        if seen & SAW_NEGATIVE and np.isnan(dot.threshold):
            require_counts(table, self.columns, dot.family, None, finite=False)
        if self._constant is not None:
            scores += self._constant
        if seen & SAW_GAP and dot.absent is not None:
            multiply(rows, self._less_absent, GAPS_ONLY, scores)
        if seen & SAW_GAP and dot.offset is not None:
            ones, gaps = _Layouts(np.ones((self.width, 1))), np.zeros((1, scores.shape[1]))
            multiply(rows, ones, GAPS_ONLY, gaps)
            scores -= dot.offset[:, None] * (gaps == self.width)

    @cached_property
    def _less_absent(self) -> _Layouts:
        assert self.dot.absent is not None
        return _Layouts(-self.dot.absent)


def _sparse(matrix: SparseRows, rows: slice, table: _Layouts, threshold: float, out: Floats) -> int:
    indptr = matrix.indptr[rows.start : rows.stop + 1]
    values, seen = read_cells(matrix.values[indptr[0] : indptr[-1]], threshold)
    add_products(indptr, matrix.indices, values, table.by_feature, out)
    return seen


def _dense(grid: Grid, rows: slice, table: _Layouts, threshold: float, out: Floats) -> int:
    block = grid.by_row(rows, or_as=COUNT_TYPES)
    values, seen = read_cells(block.ravel(), threshold)
    _add_dense(values.reshape(block.shape), table.by_class, out)
    return seen


@summing_kernel
def _add_dense(rows: Floats, table: Floats, scores: Floats) -> None:
    last = len(table) - 1
    # Four classes at a time, so that the sums stay in registers.
    for first in range(0, len(table), 4):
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
