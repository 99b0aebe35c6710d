"""Telling copies of a row from rows that are equal by chance."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from ladybayes.arrays import Array, Floats, Integers, Mask
from ladybayes.data.hashing import scrambled
from ladybayes.data.schema import Kind
from ladybayes.data.table import SparseTable
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import MISSING

_NATS_A_CHARACTER, _NATS_A_COUNT = 0.5, 2.0  # at least so much is new in a text, or a sparse row
_NEGLIGIBLE = 0.01  # repeats in a whole table


class DistinctRows:
    """The different rows of a sample, label included, in all columns but some."""

    def __init__(self, sample: Sample, without: Collection[str] = ()) -> None:
        self._sample, binned = sample, sample.binned
        self._columns = [column for name, column in binned.columns.items() if name not in without]
        self._cells = binned.cells
        if len(self._columns) < len(binned.cells):
            self._cells = binned.cells[[name not in without for name in binned.columns]]
        self._features = self._hashes(scrambled(np.arange(len(self._cells))), self._cells)
        if isinstance(table := sample.table, SparseTable):
            mixed = table.matrix @ np.random.default_rng(0).random(len(table.names))
            self._features += scrambled(mixed.view(np.uint64))
        self._classes = scrambled(-1 - np.arange(len(sample.labels.classes)))[sample.labels.codes]
        hashes = self._features + self._classes
        order = hashes.argsort()
        is_first = np.concatenate([[True], np.diff(hashes[order]) != 0])
        self.firsts, self.of_row = order[is_first], np.empty(len(order), np.int64)
        self.of_row[order] = is_first.cumsum() - 1

    @cached_property
    def ranks(self) -> Integers:
        """Each row's place in an order of the distinct rows that rests on their content alone."""
        if self._sample.is_partial or not len(self._cells):  # a draw rests on their order anyway
            return self.of_row
        # Each column is salted by its own content, so that the columns' order does not matter.
        cells, classes = self._cells.take(self.firsts, axis=1), self._classes[self.firsts]
        of_rows = scrambled(cells.sum(axis=0).astype(np.uint64) + classes)
        salts = scrambled(np.einsum("cr,r->c", cells.view(np.uint32), of_rows))
        ranks = np.empty(len(classes), np.int64)
        ranks[(self._hashes(salts, cells) + classes).argsort(kind="stable")] = np.arange(len(ranks))
        return ranks[self.of_row]

    @cached_property
    def is_unique(self) -> Mask:
        """For each row: whether chance would hardly give it twice, so that a repeat is a copy."""
        if len(self.firsts) < TUNING.fewest_to_judge:
            return np.zeros(len(self.of_row), bool)
        is_unlikely = self._chance_repeats < TUNING.chance_repeats - 1e-9
        # That took the columns to be independent. Equal rows of different classes refute it.
        features = np.sort(self._features[self.firsts[is_unlikely]])
        if (features[1:] == features[:-1]).sum() > TUNING.contested * len(features):
            return np.zeros(len(self.of_row), bool)
        # So does a row that is far commoner than the others, such as one of all zeros.
        totals = np.bincount(self.of_row, self._sample.labels.weights)
        common = max(TUNING.common_row * np.median(totals), totals.sum() / 100)
        return np.asarray(is_unlikely & (totals <= common))[self.of_row]

    @cached_property
    def copies(self) -> Integers | None:
        """For each row, one row that stands for all its copies. None if there is no copy."""
        if len(self.firsts) == len(self.of_row):
            return None
        rows = np.arange(len(self.of_row))
        originals = np.where(self.is_unique, self.firsts[self.of_row], rows)
        if not (n_copies := np.count_nonzero(originals != rows)):
            return None
        # Among many unlikely rows a few do come twice. Their number is about Poisson.
        by_chance = self._chance_repeats[self.is_unique[self.firsts]].sum() / 2
        return originals if n_copies > by_chance + TUNING.significant * by_chance**0.5 else None

    @cached_property
    def _chance_repeats(self) -> Floats:
        """For each distinct row, at most how often chance would give it again."""
        log_repeats = np.full(len(self.firsts), np.log(len(self.firsts)))
        if isinstance(table := self._sample.table, SparseTable):
            log_repeats -= _NATS_A_COUNT * np.diff(table.matrix.indptr)[self.firsts]
        for column in self._columns:
            log_repeats += _log_shares(column, self.firsts)
            if log_repeats.max() < np.log(_NEGLIGIBLE / len(self.firsts)):
                break
        return np.asarray(np.exp(log_repeats))

    @staticmethod
    def _hashes(salts: Array, cells: Array) -> Array:
        """A random linear combination of each row's cells, modulo 2^64."""
        return np.asarray(np.einsum("c,cr->r", salts, cells.view(np.uint32)))


def _log_shares(column: BinnedColumn, rows: Integers) -> Floats:
    """The log of the chance that another distinct row has each of these rows' values."""
    cells = column.cells[rows]
    counts = np.bincount(cells, minlength=column.n_values + 2).astype(np.float64)
    if len(column.values) > 1 and not column.is_whole:
        # A measurement is no likelier for having been made once, but is for being rounded coarsely.
        gaps = np.gradient(column.values / 2)
        counts[:MISSING] += gaps.min() / gaps.clip(min=1e-300) - 1
    logs = np.log(counts.clip(min=0.01) / len(rows))
    if column.kind is Kind.TEXT:
        lengths = np.array([*map(len, column.names), 0, 0])
        logs = np.minimum(logs, -_NATS_A_CHARACTER * lengths)
    return np.asarray(logs.take(cells))
