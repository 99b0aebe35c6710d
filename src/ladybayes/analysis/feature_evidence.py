"""A `Dot`'s evidence, taken apart by word or by column."""

from collections.abc import Sequence

import numpy as np

from ladybayes.arrays import Floats, Integers, rows_of
from ladybayes.data.table import SparseRows, Table
from ladybayes.scoring.forms import Dot


class FeatureEvidence:
    """An entry for each token of each row, or for each cell that is not 0 unless `with_zeros`.

    A row's known features share the offset equally, so that all its parts sum to its evidence.
    """

    def __init__(self, dot: Dot, table: Table, with_zeros: bool = False) -> None:
        self._dot = dot
        self.names: Sequence[str]  # `features` are places among these
        if dot.vocabulary is None:
            indptr, self.features, self.cells = _cells(table, dot, with_zeros)
            self.names, self._table = dot.columns, dot.table
            self._is_known = np.isfinite(self.cells)
        else:
            tokens = table.tokens(dot.columns[0], dot.tokenizer)
            indptr, self.features, self.cells = tokens.indptr, tokens.indices, tokens.values
            self.names, self._table = tokens.vocabulary, dot.table_for(tokens.vocabulary)
            self._is_known = np.asarray(self._table.any(axis=1))[self.features]
        self.rows = rows_of(indptr)
        n_features = len(dot.columns) if dot.vocabulary is None else np.diff(indptr)
        self._n_known = n_features - np.bincount(self.rows, ~self._is_known, len(table))
        counts = self.cells if np.isnan(dot.threshold) else self.cells > dot.threshold
        self._counts = np.where(self._is_known, counts, 0.0)

    def for_classes(self, classes: Integers) -> Floats:
        """Each entry's evidence, where `classes` broadcasts against the entries."""
        dot = self._dot
        evidence: Floats = self._counts * self._table[self.features, classes]
        if dot.absent is not None:
            evidence += self._is_known * dot.absent[self.features, classes]
        if dot.offset is not None:
            evidence += self._is_known * dot.offset[classes] / self._n_known.clip(min=1)[self.rows]
        return evidence


def _cells(table: Table, dot: Dot, with_zeros: bool) -> SparseRows:
    sparse = table.sparse_rows(dot.columns, summed=True)
    if sparse is None:
        cells = table.grid(dot.columns).by_row(slice(None))
    elif with_zeros:
        cells = np.zeros((len(table), len(dot.columns)))
        cells[rows_of(sparse.indptr), sparse.indices] = sparse.values
    else:
        return sparse
    rows, columns = np.nonzero(np.ones(cells.shape, bool) if with_zeros else cells)
    indptr = rows.searchsorted(np.arange(len(table) + 1))
    return SparseRows(indptr, columns.astype(np.int32), cells[rows, columns])
