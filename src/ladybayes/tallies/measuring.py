"""Measuring the moments of number columns, in one pass over their rows."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.data.labels import Labels
from ladybayes.data.memory import Grid
from ladybayes.data.table import Names
from ladybayes.intrinsics import CACHE_LINE, prefetch
from ladybayes.scoring.support import REAL, Support
from ladybayes.tallies.moments import Moments
from ladybayes.threads import BLOCK_CELLS, in_parallel, shares, spans

_PANEL = 64  # columns read together where a row's cells are not neighbours in memory
_PIVOT, _COUNT, _SUM, _SQUARES = range(4)


def measure(
    grid: Grid, columns: Names, labels: Labels, support: Support = REAL, log: bool = False
) -> tuple[Moments, bool]:
    """Tally columns, or their logarithms. Also say if a value was skipped as outside `support`."""
    transform = None if support is REAL else _Transform(support, log)
    moments, outside = _measure(grid, columns, labels, transform)
    size = np.maximum(np.abs(moments.mean), moments.deviation).max(axis=1, initial=0.0)
    if not log and not ((size < 1e120) & ((size > 1e-120) | (size == 0))).all():
        # There is an infinity, or squares overflowed or vanished. Measure in a better unit.
        unit = np.array([_unit(grid.panel(slice(at, at + 1)), labels) for at in range(grid.width)])
        small, outside = _measure(grid, columns, labels, _Transform(support, log, unit))
        moments = small.times(unit[:, None])
    return moments, outside


@dataclass(frozen=True)
class _Transform:
    support: Support
    log: bool
    unit: Floats | None = None

    def __call__(self, block: Floats, columns: slice) -> tuple[Floats, bool]:
        """Turn cells into what is measured, and say if any was dropped as outside the support."""
        inside = self.support.holds(block)
        outside = not inside.all() and not (inside | np.isnan(block)).all()
        if outside:
            block = np.where(inside, block, np.nan)
        with np.errstate(all="ignore"):
            if self.log:
                block = np.log(block)
            elif self.unit is not None:
                block = block / self.unit[columns]
        block.flags.writeable = False
        return block, outside


def _unit(column: Grid, labels: Labels) -> float:
    values = column.by_column(slice(None))[0]
    largest = np.abs(values[np.isfinite(values) & (labels.row_weights > 0)]).max(initial=0.0)
    return float(np.ldexp(1.0, np.frexp(largest)[1] - 1))


def _measure(
    grid: Grid, columns: Names, labels: Labels, transform: _Transform | None
) -> tuple[Moments, bool]:
    n_classes = len(labels.classes)
    width = grid.width if grid.matrix is not None else min(grid.width, _PANEL)
    panels = spans(grid.width, width)
    # Adding two Moments costs about 16 times as much for each cell as adding two arrays.
    row_shares = shares(grid.n_rows, width, 16 * width * n_classes)

    def tally(job: tuple[slice, slice]) -> tuple[Moments, bool]:
        panel, rows = job
        part = grid.panel(panel)
        sums = np.zeros((n_classes, 4, part.width))
        sums[:, _PIVOT] = np.nan
        unset = np.full(n_classes, part.width)
        in_place = part.matrix is not None and part.matrix.dtype == np.float64
        at_once = BLOCK_CELLS * (64 if in_place and transform is None else 1) // part.width + 1
        outside = False
        for block in spans(rows.stop, at_once, rows.start):
            values = part.by_row(block)
            if transform is not None:
                values, dropped = transform(values, panel)
                outside |= dropped
            _add_rows(values, *labels.for_kernel(block), unset, sums)
        return _from_sums(columns[panel], sums), outside

    jobs = [(panel, rows) for panel in panels for rows in row_shares]
    results = in_parallel(tally, jobs, grid.n_rows * grid.width)
    if len(results) == 1:
        return results[0]
    tallies = [moments for moments, _ in results]
    totals = [reduce(add, tallies[run]) for run in spans(len(jobs), len(row_shares))]
    return Moments.side_by_side(totals), any(outside for _, outside in results)


@np.errstate(all="ignore")  # `measure` notices an overflow, and measures again
def _from_sums(columns: Names, sums: Floats) -> Moments:
    pivot, count, total, squares = sums.transpose(1, 2, 0).copy()
    rows = np.where(count > 0, count, 1.0)
    shift = total / rows
    deviation = np.sqrt(np.maximum(squares / rows - shift * shift, 0.0))
    return Moments.around(columns, count, np.where(count > 0, pivot, 0.0), shift, deviation)


@kernel
def _add_rows(rows: Floats, codes: Codes, weights: Floats, unset: Integers, sums: Floats) -> None:
    """The shifted-data method: sum distances from a pivot, the class's first value, and squares."""
    width = rows.shape[1]
    for row in range(len(rows)):
        for offset in range(8 * row * width, 8 * (row + 1) * width, CACHE_LINE):
            prefetch(rows, offset + 2048)
        weight = weights[row] if len(weights) else 1.0
        if weight == 0:
            continue
        label = np.uint64(codes[row])
        if unset[label]:
            for column in range(width):
                if np.isnan(sums[label, _PIVOT, column]) and not np.isnan(rows[row, column]):
                    sums[label, _PIVOT, column] = rows[row, column]
                    unset[label] -= 1
        for column in range(width):
            present = not np.isnan(rows[row, column])
            distance = rows[row, column] - sums[label, _PIVOT, column]
            distance = distance if present else 0.0
            sums[label, _COUNT, column] += weight if present else 0.0
            sums[label, _SUM, column] += weight * distance
            sums[label, _SQUARES, column] += weight * distance * distance
