"""Scoring curves."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.compiling import Step, helper, kernel
from ladybayes.data.memory import TILE, Grid, aligned_zeros, read_column
from ladybayes.data.table import Table
from ladybayes.scoring.elementary import log
from ladybayes.scoring.forms import (
    CENTRE,
    CONSTANT,
    IF_MISSING,
    LINEAR,
    LOG_LINEAR,
    OFFSET,
    SHARPNESS,
    Curve,
)
from ladybayes.scoring.stack_reader import StackReader

_LOW, _HIGH, _FLOOR, _IS_USED, _IS_BELL, _LEAST, _WHOLE, _ON_LOG = range(8)


class CurveStack:
    """All of a model's curves, packed for one kernel."""

    def __init__(self, curves: Sequence[Curve], keep_constants: bool) -> None:
        self.columns = tuple([name for curve in curves for name in curve.columns])
        self.width = self.n_terms = len(self.columns)
        self._coefficients = np.concatenate([curve.coefficients for curve in curves])
        self._rules = np.empty((self.width, 8))
        start = 0
        for curve in curves:
            rules = self._rules[start : (start := start + len(curve.columns))]
            support = curve.support
            rules[:, :_FLOOR], rules[:, _FLOOR] = curve.limits.clip(support.least), curve.floors
            # Far out, a curve that is the same in all classes would drown the others in rounding.
            rules[:, _IS_USED] = keep_constants or curve.tells_classes_apart
            is_bell = not curve.coefficients[..., LINEAR:CENTRE].any()
            rules[:, _IS_BELL:] = is_bell, support.least, support.whole, curve.on_log

    def reader(self, table: Table) -> StackReader:
        grid = table.grid(self.columns)
        return StackReader(lambda rows, scores: self.step(grid, rows.start, scores)(), grid)

    def step(self, grid: Grid, start: int, scores: Floats) -> Step:
        work = aligned_zeros(3, TILE)
        return partial(
            _add_curves, grid.places, start, self._rules, self._coefficients, work, scores
        )


@kernel
def _add_curves(
    places: Integers, start: int, rules: Floats, coefficients: Floats, work: Floats, scores: Floats
) -> None:
    """Add each term to its own plane of (planes, classes, rows), or all to the only one."""
    n_planes, n_classes, n_rows = scores.shape
    xs, logs, lowest = work[0], work[1], work[2]
    for tile in range(0, n_rows, TILE):
        length = min(TILE, n_rows - tile)
        size, first = np.uint64(length), np.uint64(tile)  # unsigned indices need no wrap-around
        for term in range(len(rules)):
            least, whole = rules[term, _LEAST], rules[term, _WHOLE] != 0
            low, high, floor = rules[term, _LOW], rules[term, _HIGH], rules[term, _FLOOR]
            plane = term if n_planes > 1 else 0
            if not rules[term, _IS_USED]:
                continue

            read_column(places, term, start + tile, length, xs, np.int64(1))
            needs_clipping, gaps = whole, 0
            for i in range(size):
                needs_clipping |= not (low <= xs[i]) & (xs[i] <= high)
            if needs_clipping:  # a cell outside the support becomes infinite, and a blank stays NaN
                for i in range(size):
                    x = xs[i]
                    is_outside = (x < least) | (x == np.inf) | (whole & (x > np.floor(x)))
                    x = low if x < low else x
                    xs[i] = np.inf if is_outside else high if x > high else x
                    gaps += not xs[i] < np.inf
            if least > 0:  # else they are stale but finite, and their coefficient is 0
                for i in range(size):
                    logs[i] = log(xs[i])
            us = logs if rules[term, _ON_LOG] else xs

            # The compiler makes shorter loops for the common case: a bell with every cell present.
            is_plain = rules[term, _IS_BELL] != 0 and gaps == 0
            for label in range(0 if is_plain and floor == np.inf else n_classes):
                own = coefficients[term, label]
                height, centre, sharpness = own[CONSTANT] - floor, own[CENTRE], own[SHARPNESS]
                linear, log_linear = own[LINEAR], own[LOG_LINEAR]
                for i in range(size):
                    value = _bell(us[i], height, centre, sharpness)
                    if not is_plain:
                        value = value + linear * xs[i] + log_linear * logs[i]
                    lowest[i] = value if (label == 0) | (value > lowest[i]) else lowest[i]

            for label in range(n_classes):
                own = coefficients[term, label]
                offset, if_missing = own[OFFSET], own[IF_MISSING]
                height, centre, sharpness = own[CONSTANT] + offset, own[CENTRE], own[SHARPNESS]
                linear, log_linear = own[LINEAR], own[LOG_LINEAR]
                if is_plain and floor == np.inf:
                    for i in range(size):
                        scores[plane, label, first + i] += _bell(us[i], height, centre, sharpness)
                    continue
                for i in range(size):
                    value = _bell(us[i], height, centre, sharpness)
                    if not is_plain:
                        value = value + linear * xs[i] + log_linear * logs[i]
                    value = value if value > lowest[i] + offset else lowest[i] + offset
                    if not is_plain:
                        otherwise = if_missing if np.isnan(xs[i]) else 0.0
                        value = value if xs[i] < np.inf else otherwise
                    scores[plane, label, first + i] += value


@helper
def _bell(u: float, height: float, centre: float, sharpness: float) -> float:
    distance = (u - centre) * sharpness
    return height - distance * distance
