"""The evidence that a row would get from a tally of counts that lacked it.

A row of weight above 1 stands for repeated rows, so only one of them is left out.
"""

from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.table import Names, Table
from ladybayes.families.base import log_or_zero
from ladybayes.scoring.count_cells import rows_of
from ladybayes.scoring.dot_scores import DotStack
from ladybayes.scoring.forms import Dot


class Entries(NamedTuple):
    """The cells that hold a count: each one's row, feature and value, and the part left out."""

    rows: Integers
    features: Array
    values: Floats
    left_out: Floats

    @classmethod
    def of(cls, rows: Integers, features: Array, values: Array, labels: Labels) -> "Entries":
        values = np.where(np.isfinite(values), values, 0).astype(np.float64, copy=False)
        return cls(rows, features, values, values * left_out_weights(labels)[rows])

    @classmethod
    def in_columns(cls, columns: Names, table: Table, labels: Labels) -> "Entries":
        sparse = table.sparse_rows(columns)
        if sparse is None:
            block = table.grid(columns).by_row(slice(0, len(table)))
            rows, features = np.nonzero(block)
            return cls.of(rows, features, block[rows, features], labels)
        rows = rows_of(sparse.indptr)
        return cls.of(rows, sparse.indices[: len(rows)], sparse.values[: len(rows)], labels)


def left_out_weights(labels: Labels) -> Floats:
    return np.minimum(labels.row_weights, 1.0)


def evidence_of(dot: Dot, table: Table) -> Floats:
    """A dot's evidence with nothing left out, as (classes, rows)."""
    evidence = np.zeros((1, dot.table.shape[1], len(table)))
    DotStack(dot).reader(table)(slice(0, len(table)), evidence)
    return evidence.reshape(evidence.shape[1:])


def log_likelihoods(
    entries: Entries, totals: Floats, smoothing: float | Floats, classes: Array
) -> Floats:
    """Each row's multinomial log likelihood, once it is taken out of one column of `totals`.

    `totals` is (features, classes), and `classes` has each row's column.
    """
    rows, features, values, left_out = entries
    added = np.broadcast_to(smoothing, (len(totals), 1))[:, 0]

    def by_row(amounts: Floats) -> Array:
        return np.bincount(rows, amounts, len(classes))

    parts = np.maximum(totals[features, classes[rows]] - left_out, 0.0) + added[features]
    wholes = np.maximum(totals.sum(axis=0)[classes] - by_row(left_out), 0.0) + added.sum()
    log_wholes = log_or_zero(wholes, np.log(max(len(totals), 1)))
    return np.subtract(by_row(values * log_or_zero(parts)), by_row(values) * log_wholes)
