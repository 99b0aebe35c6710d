"""The tally of count columns: each class's total of each."""

import itertools
from dataclasses import dataclass
from functools import reduce
from operator import add, iadd, or_

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import helper, kernel
from ladybayes.core.support import NON_NEGATIVE
from ladybayes.core.tally import Tally, places_of, rearranged, remainder
from ladybayes.intrinsics import prefetch
from ladybayes.tables.labels import Labels
from ladybayes.tables.memory import Grid
from ladybayes.tables.table import Names, SparseRows, Table
from ladybayes.threads import BLOCK_CELLS, in_parallel, shares, spans

# A cell is read by a threshold: as 1 if it lies above, and else as 0. Two values are special.
AS_COUNTS = float("nan")  # the cell is its own value
GAPS_ONLY = float("inf")  # the cell is 1 if it is missing

# What kernels report of the cells that they read, as bits.
SAW_GAP, SAW_NEGATIVE = 1, 2

LARGEST_COUNT = 1e150


@dataclass(frozen=True)
class Sums(Tally):
    """Arrays of (columns, classes)."""

    features: Names
    totals: Floats
    gaps: Floats | None = None  # how often a feature was missing; None if it never was

    def __add__(self, other: "Sums") -> "Sums":
        gaps = [each.gaps for each in (self, other) if each.gaps is not None]
        return Sums(self.features, self.totals + other.totals, reduce(add, gaps) if gaps else None)

    def __sub__(self, other: "Sums") -> "Sums":
        gaps = self.gaps
        if other.gaps is not None:
            gaps = remainder(0 * other.gaps if gaps is None else gaps, other.gaps, "missing cells")
        return Sums(self.features, remainder(self.totals, other.totals, "a count column"), gaps)

    def for_columns(self, columns: Names) -> "Sums":
        places = places_of(columns, self.features)
        return Sums(columns, self.totals[places], None if self.gaps is None else self.gaps[places])

    def for_classes(self, sources: Integers) -> "Sums":
        gaps = None if self.gaps is None else rearranged(self.gaps, sources)
        return Sums(self.features, rearranged(self.totals, sources), gaps)


def sum_columns(
    columns: Names, threshold: float, family: str, table: Table, labels: Labels
) -> Sums:
    """Tally a group of columns, dense or sparse."""
    rows = table.sparse_rows(columns)

    def read(threshold: float) -> tuple[Floats, int]:
        if rows is None:
            return _sum_dense(table.grid(columns), labels, threshold)
        return sum_sparse(rows, len(columns), labels, threshold)

    totals, seen = read(threshold)
    if seen and np.isnan(threshold):
        require_counts(table, columns, family, labels.weights)
    gaps = read(GAPS_ONLY)[0] if seen & SAW_GAP and not np.isnan(threshold) else None
    return Sums(columns, totals, gaps)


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


def rows_of(indptr: Integers) -> Integers:
    """The row of each entry of a CSR matrix."""
    return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))


def _first_wrong(values: Array, weights: Floats | None, finite: bool) -> int | None:
    wrong = (values < 0) | (values == np.inf) if finite else (values < 0) & (values > -np.inf)
    if weights is not None:
        wrong &= weights > 0
    return int(wrong.argmax()) if wrong.any() else None


def sum_sparse(
    rows: SparseRows, width: int, labels: Labels, threshold: float = AS_COUNTS
) -> tuple[Floats, int]:
    """Each class's totals as (features, classes), and the SAW_ bits."""
    n_classes, n_rows = len(labels.classes), len(labels)
    totals = np.zeros((n_classes, width))
    codes, weights = labels.for_kernel(slice(None))
    # One class at a time: its totals stay in the cache, and no two threads write to the same place.
    order = np.argsort(codes.astype(np.uint16), kind="stable")
    bounds = [0, *np.cumsum(np.bincount(codes, minlength=n_classes)[:n_classes]).tolist()]
    work = int(rows.indptr[-1] - rows.indptr[0])
    pieces = _pieces(bounds, n_rows, work, width)

    def tally(piece: tuple[int, slice]) -> tuple[Floats, int]:
        label, run = piece
        out = totals[label] if run.start == bounds[label] else np.zeros(width)
        return out, _add_sparse(*rows, order[run], weights, threshold, out)

    results = in_parallel(tally, pieces, work)
    for (label, _), (out, _) in zip(pieces, results, strict=True):
        if out.base is not totals:
            totals[label] += out
    return totals.T, reduce(or_, (seen for _, seen in results), 0)


def _pieces(bounds: list[int], n_rows: int, work: int, width: int) -> list[tuple[int, slice]]:
    """Each class's rows, cut further where the class holds much of the work."""
    size = shares(n_rows, work // max(n_rows, 1) + 1, width)[0].stop
    return [
        (label, run)
        for label, (start, stop) in enumerate(itertools.pairwise(bounds))
        for run in spans(stop, max(size, 1), start)
    ]


def _sum_dense(grid: Grid, labels: Labels, threshold: float) -> tuple[Floats, int]:
    def tally(rows: slice) -> tuple[Floats, int]:
        totals, seen = np.zeros((len(labels.classes), grid.width)), 0
        for block in spans(rows.stop, max(BLOCK_CELLS // grid.width, 16), rows.start):
            seen |= _add_dense(grid.by_row(block), *labels.for_kernel(block), threshold, totals)
        return totals, seen

    results = in_parallel(tally, shares(grid.n_rows, grid.width, grid.width * len(labels.classes)))
    return reduce(iadd, (t for t, _ in results)).T, reduce(or_, (seen for _, seen in results))


def read_cells(cells: Array, threshold: float) -> tuple[Floats, int]:
    """What each cell counts as, and the SAW_ bits."""
    values = np.empty(len(cells))
    return values, _read_cells(cells, threshold, values)


@helper
def _reading_of(cell: float, threshold: float) -> tuple[float, int]:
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
    seen = 0
    for at in range(len(cells)):
        values[at], bits = _reading_of(np.float64(cells[at]), threshold)
        seen |= bits
    return seen


@kernel
def _add_sparse(
    indptr: Integers,
    indices: Codes,
    values: Array,
    rows: Integers,
    weights: Floats,
    threshold: float,
    totals: Floats,
) -> int:
    seen = 0
    for turn in range(len(rows)):
        row, soon = rows[turn], rows[min(turn + 4, len(rows) - 1)]
        for at in range(indptr[soon], min(indptr[soon + 1], indptr[soon] + 128), 8):
            prefetch(values, at * values.itemsize)
            prefetch(indices, at * indices.itemsize)
        weight = weights[row] if len(weights) else 1.0
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, bits = _reading_of(np.float64(values[at]), threshold)
            seen |= bits
            totals[np.uint32(indices[at])] += weight * value
    return seen


@kernel
def _add_dense(
    rows: Floats, codes: Codes, weights: Floats, threshold: float, totals: Floats
) -> int:
    seen = 0
    for row in range(len(rows)):
        weight = weights[row] if len(weights) else 1.0
        for column in range(rows.shape[1]):
            value, bits = _reading_of(rows[row, column], threshold)
            seen |= bits
            totals[np.uint32(codes[row]), column] += weight * value
    return seen
