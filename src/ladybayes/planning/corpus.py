"""A sample's texts as tokens, from any rows of which tables of evidence can be made."""

from dataclasses import replace

import numpy as np

from ladybayes.arrays import Floats, Integers, Mask
from ladybayes.data.labels import Labels
from ladybayes.data.names import class_name
from ladybayes.data.table import SparseRows
from ladybayes.families.base import log_shares, pooled_where_empty, with_special_cells
from ladybayes.model.corrections import Correction
from ladybayes.planning.folds import Folds
from ladybayes.planning.sample import Sample
from ladybayes.planning.token_svm import fit_svm, prior_variances
from ladybayes.scoring.axes import Levels
from ladybayes.scoring.products import add_products, packed
from ladybayes.tallies.sums import sum_sparse
from ladybayes.tallies.vocabulary import kept_tokens

# Rarer tokens keep their counts, but hardly ever come again, and are not worth a correction.
_MOST_TOKENS, _MOST_CELLS = 250_000, 6_000_000


class Corpus:
    """Unless it `corrects`, it makes the table of the counts alone."""

    def __init__(self, column: str, sample: Sample, folds: Folds, alpha: float, corrects: bool):
        self._column, self._alpha, self._corrects = column, alpha, corrects
        # A table keeps its tokens, which is worth the memory only if these rows are tallied next.
        table = sample.table.select((column,)) if sample.is_partial else sample.table
        self._tokens = table.tokens(column)
        room = min(_MOST_TOKENS, _MOST_CELLS // len(sample.labels.classes))
        self._kept, self._texts = kept_tokens(self._tokens, sample.labels, room)
        self.size = len(self._texts.indices) * len(sample.labels.classes)

        # Equal rows become one, in an order of their own, so that row order changes nothing.
        labels, cells = sample.labels, sample.binned[column].cells.astype(np.int64)
        keys = (cells * len(labels.classes) + labels.codes) * len(folds) + folds.of_row
        _keys, self._rows, places = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.zeros(len(labels))
        weights[self._rows] = np.bincount(places, labels.row_weights)
        self._labels = Labels(labels.classes, labels.codes, weights)

    def tables(self, is_training: Mask) -> list[Floats]:
        """The evidence of the counts and, if wanted, of the machine, as (tokens, classes)."""
        labels = replace(self._labels, weights=self._labels.row_weights * is_training)
        totals = sum_sparse(self._texts, len(self._kept) + 1, labels)[0]
        sizes = totals.sum(axis=1)
        worth = sizes.sum() / (np.diff(self._texts.indptr) @ labels.row_weights or 1.0)
        sizes[-1] = 0.0  # the tokens that were not kept
        known = np.flatnonzero(sizes)
        shares = log_shares(pooled_where_empty(totals[known]), self._alpha * worth)
        counts = np.zeros(totals.shape)
        counts[known] = shares
        if not self._corrects:
            return [counts]
        is_pair, variances = self._kept[known] >= len(self._tokens.words), np.zeros(len(totals))
        variances[known] = prior_variances(
            shares, sizes[known] / (worth or 1.0), labels.counts.sum(), is_pair
        )
        rows = self._rows[is_training[self._rows]]
        machine = fit_svm(self._texts, labels, rows, variances)
        machine *= np.log(len(labels.classes))  # margins as nats, so that its weight is near 1
        return [counts, machine]

    def times(self, table: Floats, rows: Integers) -> Floats:
        """These texts' evidence, as (rows, classes)."""
        starts, lengths = self._texts.indptr[rows], np.diff(self._texts.indptr)[rows]
        indptr = np.append(0, lengths.cumsum())
        entries = np.repeat(starts - indptr[:-1], lengths) + np.arange(indptr[-1])
        chosen = SparseRows(indptr, self._texts.indices[entries], self._texts.values[entries])
        scores = np.zeros((table.shape[1], len(rows)))
        add_products(*chosen, packed(table), scores)
        return np.asarray((scores - scores.max(axis=0)).T)

    def correction(self, table: Floats) -> Correction | None:
        moved = np.flatnonzero(table.any(axis=1))
        if not len(moved):
            return None
        names = tuple(self._tokens.spelled(self._kept[moved]).to_pylist())
        tokens = Levels(self._column, names, closed=True)
        classes = tuple(map(class_name, self._labels.classes))
        return Correction(classes, (tokens,), with_special_cells(table[moved]))
