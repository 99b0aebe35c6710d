"""Checking a SciPy matrix, since neither SciPy's loops nor our kernels check their indices."""

from typing import Any

import numpy as np

from ladybayes.arrays import Array, Codes, Integers
from ladybayes.compiling import kernel
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.threads import in_parallel, shares


def checked_csr(matrix: Any) -> Any:
    """A matrix of any format as CSR, provided that its indices lie inside its shape."""
    if matrix.format == "coo":
        sound = all(map(_all_below, matrix.coords, matrix.shape))
    else:
        matrix = matrix if matrix.format == "csc" else matrix.tocsr()
        n_lines, length = matrix.shape[:: 1 if matrix.format == "csr" else -1]
        indptr = matrix.indptr
        sound = (
            (len(indptr), indptr[0]) == (n_lines + 1, 0)
            and indptr[-1] <= min(len(matrix.indices), len(matrix.data))
            and (indptr[:-1] <= indptr[1:]).all()
            and _all_below(matrix.indices[: indptr[-1]], length)
        )
    if not sound:
        raise DataError(
            _(
                "The sparse matrix is damaged: an index is outside its shape of {shape}, or its "
                "indptr is out of order.",
                shape=matrix.shape,
            )
        )
    return matrix.tocsr()


def without_repeats(matrix: Any) -> Any:
    """A CSR matrix with at most one entry for each cell. The given one is not changed."""
    if matrix.has_canonical_format:
        return matrix
    # Most such matrices, like CountVectorizer's, are merely unsorted, and sorting is slow.
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    if _has_repeats(indptr, indices, np.full(matrix.shape[1], -1)):
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _all_below(indices: Array, limit: int) -> bool:
    unsigned = indices.view(f"u{indices.itemsize}")  # so that a negative index is a huge one
    tops = in_parallel(lambda run: unsigned[run].max(initial=0), shares(len(indices), 1))
    return not len(indices) or int(max(tops)) < limit


@kernel
def _has_repeats(indptr: Integers, indices: Codes, last_row: Integers) -> bool:
    found = False
    for row in range(len(indptr) - 1):
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            found |= last_row[np.uint32(indices[at])] == row
            last_row[np.uint32(indices[at])] = row
    return found
