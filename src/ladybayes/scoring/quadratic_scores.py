"""Scoring a quadratic: a group of correlated number columns."""

from functools import partial

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.compiling import Step, helper, kernel
from ladybayes.data.memory import TILE, Grid, aligned_zeros, read_column
from ladybayes.data.table import Table
from ladybayes.scoring.elementary import log
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.stack_reader import StackReader

_LOW, _HIGH, _ON_LOG = range(3)  # for each column
_CENTRE, _SCALE, _LOG_SCALE = range(3)  # for each class and column
_LOG_ROOT, _OFFSET = range(2)  # for each class
_SPARE_ROWS = 6


class QuadraticStack:
    """One quadratic, ready to score."""

    n_terms = 1

    def __init__(self, form: Quadratic) -> None:
        self.columns, self.width = form.columns, len(form.columns)
        # z . P z needs only a triangle of P, with the cells off the diagonal doubled.
        triangle = np.tril(form.precisions) + np.tril(form.precisions, -1)
        self._padding = -self.width % 4
        self._arrays = (
            np.column_stack([form.limits, form.on_log]),
            np.ascontiguousarray(np.dstack([form.centres, form.scales, np.log(form.scales)])),
            np.column_stack([form.log_roots, form.offsets]),
            np.pad(triangle, [(0, 0), (0, self._padding), (0, self._padding)]),
            np.array([form.weight, form.weight_apart, form.freedom or np.inf]),
        )

    def reader(self, table: Table) -> StackReader:
        grid = table.grid(self.columns)
        return StackReader(lambda rows, scores: self.step(grid, rows.start, scores)(), grid)

    def step(self, grid: Grid, start: int, scores: Floats) -> Step:
        work = aligned_zeros(2 * self.width + self._padding + _SPARE_ROWS, TILE)
        return partial(_add_quadratic, grid.places, start, *self._arrays, work, scores[0])


@kernel
def _add_quadratic(
    places: Integers,
    start: int,
    by_column: Floats,
    marginals: Floats,
    by_class: Floats,
    triangles: Floats,
    settings: Floats,
    work: Floats,
    scores: Floats,
) -> None:
    """The steps of `Quadratic`, on a tile of rows at a time."""
    width, weight, weight_apart, freedom = len(places), settings[0], settings[1], settings[2]
    gaps, last_gap, heights, distances = work[0], work[1], work[2], work[3]
    slopes, us, zs = work[4:_SPARE_ROWS], work[_SPARE_ROWS:], work[_SPARE_ROWS + width :]
    for tile in range(0, scores.shape[1], TILE):
        length = min(TILE, scores.shape[1] - tile)
        size, first = np.uint64(length), np.uint64(tile)
        for i in range(size):
            gaps[i] = 0.0
        for column in range(width):
            u, low, high = us[column], by_column[column, _LOW], by_column[column, _HIGH]
            read_column(places, column, start + tile, length, u, np.int64(1))
            for i in range(size):
                is_known, value = abs(u[i]) < np.inf, low if u[i] < low else u[i]
                value = high if value > high else value
                value = log(value) if by_column[column, _ON_LOG] else value
                u[i] = value if is_known else np.nan
                gaps[i] += not is_known
                last_gap[i] = last_gap[i] if is_known else column

        for label in range(len(scores)):
            triangle, log_root = triangles[label], by_class[label, _LOG_ROOT]
            for i in range(size):
                heights[i] = log_root if gaps[i] <= 1 else 0.0
            for column in range(width):
                own = marginals[label, column]
                centre, scale, log_scale = own[_CENTRE], own[_SCALE], own[_LOG_SCALE]
                for i in range(size):
                    is_known = not np.isnan(us[column, i])
                    zs[column, i] = (us[column, i] - centre) * scale if is_known else 0.0
                    heights[i] += log_scale if is_known else 0.0
            _distances(triangle, zs, size, slopes, distances)

            for i in range(size):
                if gaps[i] == 1:
                    gap, slope = int(last_gap[i]), 0.0
                    for column in range(width):
                        slope += (triangle[gap, column] + triangle[column, gap]) / 2 * zs[column, i]
                    distances[i] -= slope * slope / triangle[gap, gap]
                    heights[i] -= log(triangle[gap, gap]) / 2
                elif gaps[i] > 1:
                    distances[i] = 0.0
                    for column in range(width):
                        distances[i] += zs[column, i] * zs[column, i]
            offset = by_class[label, _OFFSET]
            for i in range(size):
                known, exponent = width - gaps[i], distances[i]
                if freedom < np.inf:
                    exponent = (freedom + known) * log(1 + exponent / freedom)
                evidence = (weight if gaps[i] <= 1 else weight_apart) * (heights[i] - exponent / 2)
                scores[label, first + i] += evidence + offset * known / width


@helper
def _distances(triangle: Floats, zs: Floats, size: np.uint64, slopes: Floats, out: Floats) -> None:
    """z . T z for each column of `zs`. Blocks of 2 x 4 cells of T stay in registers."""
    for i in range(size):
        out[i] = slopes[0, i] = slopes[1, i] = 0.0
    for row in range(0, len(triangle), 2):
        for left in range(0, row + 2, 4):
            upper, lower, z = triangle[row, left:], triangle[row + 1, left:], zs[left:]
            a, b, c, d = upper[0], upper[1], upper[2], upper[3]
            e, f, g, h = lower[0], lower[1], lower[2], lower[3]
            for i in range(size):
                z0, z1, z2, z3 = z[0, i], z[1, i], z[2, i], z[3, i]
                slopes[0, i] = slopes[0, i] + a * z0 + b * z1 + c * z2 + d * z3
                slopes[1, i] = slopes[1, i] + e * z0 + f * z1 + g * z2 + h * z3
        for i in range(size):
            out[i] += slopes[0, i] * zs[row, i] + slopes[1, i] * zs[row + 1, i]
            slopes[0, i] = slopes[1, i] = 0.0
