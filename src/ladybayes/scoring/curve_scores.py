"""Scoring curves."""

from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.compiling import helper, kernel
from ladybayes.data.table import Table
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

_TILE = 256  # rows scored together: their evidence stays in the fastest cache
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
            rules[:, :_FLOOR], rules[:, _FLOOR] = curve.limits, curve.floors
            # Far out, a curve that is the same in all classes would drown the others in rounding.
            rules[:, _IS_USED] = keep_constants or curve.tells_classes_apart
            is_bell = not curve.coefficients[..., LINEAR:CENTRE].any()
            support = curve.support
            rules[:, _IS_BELL:] = is_bell, support.least, support.whole, curve.on_log

    def reader(self, table: Table) -> Callable[[slice, Floats], None]:
        grid = table.grid(self.columns)
        return lambda rows, scores: self._add(grid.by_column(rows), scores)

    def add_row(self, values: Floats, scores: Floats) -> None:
        self._add(values.astype(np.float64, copy=False).reshape(-1, 1), scores)

    def add_record(self, record: Mapping[str, Any], scores: Floats) -> None:
        self.add_row(np.array([*map(record.get, self.columns, repeat(np.inf))], np.float64), scores)

    def _add(self, block: Floats, scores: Floats) -> None:
        work = np.empty((scores.shape[1] + 3, min(block.shape[1], _TILE)))
        _add_curves(block, self._rules, self._coefficients, work, scores)


@kernel
def _add_curves(
    block: Floats, rules: Floats, coefficients: Floats, work: Floats, scores: Floats
) -> None:
    """Add each term to its own plane of (planes, classes, rows), or all to the only one."""
    n_classes = scores.shape[1]
    xs, logs, best, evidence = work[0], work[1], work[2], work[3:]
    for start in range(0, block.shape[1], _TILE):
        size, first = np.uint64(min(_TILE, block.shape[1] - start)), np.uint64(start)
        for term in range(len(rules)):
            least, whole = rules[term, _LEAST], rules[term, _WHOLE]
            low, high, floor = rules[term, _LOW], rules[term, _HIGH], rules[term, _FLOOR]
            plane = term if len(scores) > 1 else 0
            if not rules[term, _IS_USED]:
                continue

            gaps = 0
            for i in range(size):
                cell = block[term, first + i]
                inside = (
                    (cell >= least) & (cell < np.inf) & ((whole == 0) | (cell == np.floor(cell)))
                )
                cell = low if cell < low else cell
                xs[i] = (high if cell > high else cell) if inside else np.nan
                logs[i] = 0.0
                gaps += not inside
            if least > 0:
                for i in range(size):
                    logs[i] = np.log(xs[i])
            us = logs if rules[term, _ON_LOG] else xs

            # The common case, a bell curve with every cell present, has loops with less in them.
            is_plain = rules[term, _IS_BELL] != 0 and gaps == 0
            for i in range(size):
                best[i] = -np.inf
            for label in range(n_classes):
                own = coefficients[term, label]
                constant, centre, sharpness = own[CONSTANT], own[CENTRE], own[SHARPNESS]
                linear, log_linear = own[LINEAR], own[LOG_LINEAR]
                if is_plain and floor == np.inf:
                    shifted = constant + own[OFFSET]
                    for i in range(size):
                        bell = _bell(us[i], shifted, centre, sharpness)
                        scores[plane, label, first + i] += bell
                    continue
                for i in range(size):
                    value = _bell(us[i], constant, centre, sharpness)
                    if not is_plain:
                        value = value + linear * xs[i] + log_linear * logs[i]
                    evidence[label, i] = value
                    best[i] = max(best[i], value)
            if is_plain and floor == np.inf:
                continue

            for label in range(n_classes):
                if_missing = coefficients[term, label, IF_MISSING]
                offset = coefficients[term, label, OFFSET]
                for i in range(size):
                    value = max(evidence[label, i], best[i] - floor) + offset
                    if not is_plain:
                        otherwise = if_missing if np.isnan(block[term, first + i]) else 0.0
                        value = otherwise if np.isnan(xs[i]) else value
                    scores[plane, label, first + i] += value


@helper
def _bell(u: float, constant: float, centre: float, sharpness: float) -> float:
    distance = (u - centre) * sharpness
    return constant - distance * distance
