"""The tally of count columns: each class's total of each."""

import itertools
from dataclasses import dataclass
from functools import reduce
from operator import add, iadd, or_

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.data.labels import Labels
from ladybayes.data.memory import Grid
from ladybayes.data.table import Names, SparseRows, Table
from ladybayes.i18n import _
from ladybayes.intrinsics import prefetch
from ladybayes.scoring.count_cells import (
    AS_COUNTS,
    GAPS_ONLY,
    SAW_GAP,
    reading_of,
    require_counts,
    threshold_in,
)
from ladybayes.tallies.tally import Tally, places_of, rearranged, remainder
from ladybayes.threads import BLOCK_CELLS, in_parallel, shares, spans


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
            gaps = remainder(
                0 * other.gaps if gaps is None else gaps, other.gaps, _("missing cells")
            )
        return Sums(self.features, remainder(self.totals, other.totals, _("a count column")), gaps)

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
    as_counts = bool(np.isnan(threshold))
    rows = table.sparse_rows(columns, summed=not as_counts)

    def read(threshold: float) -> tuple[Floats, int]:
        if rows is None:
            return _sum_dense(table.grid(columns), labels, threshold)
        return sum_sparse(rows, len(columns), labels, threshold)

    totals, seen = read(threshold_in(table.dtype_of(columns), threshold))
    if seen and as_counts:
        require_counts(table, columns, family, labels.weights)
    gaps = read(GAPS_ONLY)[0] if seen & SAW_GAP and not as_counts else None
    return Sums(columns, totals, gaps)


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
    for (label, _run), (out, _seen) in zip(pieces, results, strict=True):
        if out.base is not totals:
            totals[label] += out
    return totals.T, reduce(or_, (seen for _totals, seen in results), 0)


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
    return reduce(iadd, (totals for totals, _seen in results)).T, reduce(
        or_, (seen for _totals, seen in results)
    )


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
        # A class's rows are scattered, so the processor cannot guess which is read next.
        row, soon = rows[turn], rows[min(turn + 6, len(rows) - 1)]
        for at in range(indptr[soon], min(indptr[soon + 1], indptr[soon] + 128), 8):
            prefetch(values, at * values.itemsize)
            prefetch(indices, at * indices.itemsize)
        weight = weights[row] if len(weights) else 1.0
        if weight == 0:
            continue
        for at in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            value, bits = reading_of(np.float64(values[at]), threshold)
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
            value, bits = reading_of(rows[row, column], threshold)
            seen |= bits
            totals[np.uint32(codes[row]), column] += weight * value
    return seen
