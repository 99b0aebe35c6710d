"""Multiplying a sparse matrix by a table, several classes at a time."""

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.intrinsics import LANES, fused, lane_of, prefetch, vector_at, zero_vector


def packed(table: Floats) -> Floats:
    """A table of (entries, classes), flat, with room to read whole vectors at its end."""
    flat = np.zeros(table.size + 2 * LANES)
    flat[: table.size].reshape(table.shape)[:] = table
    return flat


@kernel
def add_products(
    indptr: Integers, entries: Codes, values: Floats, table: Floats, scores: Floats
) -> None:
    """Add a CSR matrix times a `packed` table to (classes, rows). `values` start at indptr[0]."""
    n_classes, origin = len(scores), np.uint64(indptr[0])
    for row in range(len(indptr) - 1):
        start, stop = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
        for first in range(0, n_classes, 2 * LANES):
            low, high = zero_vector(), zero_vector()
            for at in range(start, stop):
                value, place = values[at - origin], entries[at] * n_classes + first
                low = fused(value, vector_at(table, place), low)
                if n_classes - first > LANES:
                    high = fused(value, vector_at(table, place + LANES), high)
                    prefetch(table, 8 * (place + 4 * LANES))  # for the classes after the next
            for lane in range(min(LANES, n_classes - first)):
                scores[np.uint64(first + lane), row] += lane_of(low, lane)
            for lane in range(min(LANES, n_classes - first - LANES)):
                scores[np.uint64(first + LANES + lane), row] += lane_of(high, lane)
