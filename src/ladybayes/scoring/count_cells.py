"""What a cell in a group of counts counts as, in tallying and in scoring."""

from typing import Any

import numpy as np

from ladybayes.arrays import Array, Floats, rows_of
from ladybayes.compiling import helper, kernel
from ladybayes.data.table import Names, Table
from ladybayes.scoring.support import NON_NEGATIVE

# A cell is read by a threshold: as 1 if it lies above, and else as 0. Two values are special.
AS_COUNTS = float("nan")  # the cell is its own value
GAPS_ONLY = float("inf")  # the cell is 1 if it is missing

# What kernels report of the cells that they read, as bits.
SAW_GAP, SAW_NEGATIVE = 1, 2

LARGEST_COUNT = 1e150


def threshold_in(dtype: np.dtype[Any], threshold: float) -> float:
    """Round a threshold to the cells' precision, as NumPy does: float32(0.1) is not above 0.1."""
    is_rounded = dtype.kind == "f" and abs(threshold) <= float(np.finfo(dtype).max)
    return float(dtype.type(threshold)) if is_rounded else threshold


def require_counts(
    table: Table, columns: Names, family: str, weights: Floats | None, *, finite: bool = True
) -> None:
    """Refuse the first negative count, or infinite one if they must be `finite`."""
    rows = table.sparse_rows(columns)
    if rows is None:
        for name in columns:
            values = table.floats(name)
            at = _first_wrong(values, weights, finite)
            if at is not None:
                raise NON_NEGATIVE.refusal(name, values[at], table.place_of(at), family)
        return
    row_of = rows_of(rows.indptr)
    at = _first_wrong(
        rows.values[: len(row_of)], None if weights is None else weights[row_of], finite
    )
    if at is not None:
        name, place = columns[rows.indices[at]], table.place_of(int(row_of[at]))
        raise NON_NEGATIVE.refusal(name, rows.values[at], place, family)


def _first_wrong(values: Array, weights: Floats | None, finite: bool) -> int | None:
    wrong = (values < 0) | (values == np.inf) if finite else (values < 0) & (values > -np.inf)
    if weights is not None:
        wrong &= weights > 0
    return int(wrong.argmax()) if wrong.any() else None


def read_cells(cells: Array, threshold: float) -> tuple[Floats, int]:
    """What each cell counts as, and the SAW_ bits."""
    values = np.empty(len(cells))
    return values, _read_cells(cells, threshold, values)


@helper
def reading_of(cell: float, threshold: float) -> tuple[float, int]:
    """What a cell counts as, and the SAW_ bits. A gap or a negative count is 0."""
    as_counts = np.isnan(threshold)
    if (cell >= 0) & (cell <= LARGEST_COUNT):
        return (cell if as_counts else np.float64(cell > threshold)), 0
    if not abs(cell) < np.inf:
        return np.float64(threshold == GAPS_ONLY), SAW_GAP
    value = LARGEST_COUNT * (cell > 0) if as_counts else np.float64(cell > threshold)
    return value, SAW_NEGATIVE * (cell < 0)


@kernel
def _read_cells(cells: Array, threshold: float, values: Floats) -> int:
    # Most blocks hold plain counts alone, and for those a loop without branches is vectorised.
    seen, are_plain = 0, True
    for at in range(len(cells)):
        cell = float(np.float64(cells[at]))
        are_plain &= (cell >= 0) & (cell <= LARGEST_COUNT)
        values[at] = cell if np.isnan(threshold) else cell > threshold
    for at in range(0 if are_plain else len(cells)):
        values[at], bits = reading_of(np.float64(cells[at]), threshold)
        seen |= bits
    return seen
