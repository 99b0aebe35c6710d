"""The binned sample, which every choice reads: a cell for each distinct value of each column.

Coarser bins are a lookup away. No cell depends on a column's units or on the order of the rows.
"""

import copy
from collections.abc import Sequence

import numpy as np

from ladybayes.arrays import Codes
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import SparseTable, Table
from ladybayes.planning.binned_column import BinnedColumn, binned_columns
from ladybayes.planning.binning import Binning, bin_columns
from ladybayes.planning.constants import TUNING
from ladybayes.scoring.axes import MISSING, Axis, Bins, Levels


class BinnedSample:
    """`cells` has a row for each of `columns`. A sparse matrix's columns are binned on demand."""

    def __init__(self, table: Table, labels: Labels) -> None:
        self._table, self._labels = table, labels
        self._binnings: dict[tuple[str, int, bool], Binning] = {}
        names = () if isinstance(table, SparseTable) else table.names
        self.cells = np.empty((len(names), len(table)), np.int32)
        self.columns = {own.name: own for own in binned_columns(table, names, self.cells)}

    def __getitem__(self, name: str) -> BinnedColumn:
        if name in self.columns:
            return self.columns[name]
        return binned_columns(self._table, (name,), np.empty((1, len(self._table)), np.int32))[0]

    def reweighted(self, labels: Labels) -> "BinnedSample":
        """The same cells, for rows whose weights were all rescaled alike."""
        other = copy.copy(self)
        other._labels, other._binnings = labels, {}
        return other

    def cut(self, name: str, most: int) -> tuple[Axis, Codes]:
        """An axis of at most so many bins or commonest categories, and the rows' cells on it."""
        column = self[name]
        if column.kind is not Kind.CATEGORY:
            (binning,) = self.binnings([column], most, set_apart=False)
            return Bins(name, tuple(binning.edges.tolist()), known=binning.known), binning.cells
        rows = column.counts(self._labels.weights).round(6)
        if rows.sum() >= TUNING.small_table:
            most = min(most, int(np.count_nonzero(~column.are_rare(self._labels.weights))))
        kept = np.sort(np.argsort(-rows, kind="stable")[:most])
        recoding = np.full(column.n_values + 2, len(kept) + 1, np.int32)
        recoding[kept], recoding[MISSING] = np.arange(len(kept)), len(kept)
        levels = Levels(name, tuple([column.names[at] for at in kept]), closed=True)
        return levels, recoding.take(column.cells)

    def binnings(
        self, columns: Sequence[BinnedColumn], most: int, set_apart: bool = True
    ) -> list[Binning]:
        """As `bin_columns` gives them, but each is made once."""
        is_weighted = self._labels.weights is not None
        keys = [
            (own.name, most, set_apart and (is_weighted or own.n_values < len(own.cells)))
            for own in columns
        ]
        keyed = zip(keys, columns, strict=True)
        if new := {key: own for key, own in keyed if key not in self._binnings}:
            found = bin_columns([*new.values()], self._labels, most, any(key[2] for key in new))
            self._binnings.update(zip(new, found, strict=True))
        return [self._binnings[key] for key in keys]
