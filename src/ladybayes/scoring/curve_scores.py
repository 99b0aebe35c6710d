"""Scoring curves."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.compiling import helper, kernel
from ladybayes.data.table import Table
from ladybayes.scoring.terms import (
    CENTRE,
    CONSTANT,
    IF_MISSING,
    LINEAR,
    LOG_LINEAR,
    SHARPNESS,
    Curve,
)

_TILE = 256  # rows scored together: their evidence stays in the fastest cache
_LOW, _HIGH, _WEIGHT, _IS_BELL, _LEAST, _WHOLE, _ON_LOG, _FLOOR = range(8)


class CurveStack:
    """All of a model's curves, packed for one kernel."""

    def __init__(self, curves: Sequence[Curve], weights: Sequence[Floats]) -> None:
        self.columns = tuple([name for curve in curves for name in curve.columns])
        self.width = self.n_terms = len(self.columns)
        self._coefficients = np.concatenate([curve.coefficients for curve in curves])
        self._rules = np.empty((self.width, 8))
        start = 0
        for curve, weight in zip(curves, weights, strict=True):
            rules = self._rules[start : (start := start + len(curve.columns))]
            rules[:, :2], rules[:, _WEIGHT] = curve.limits, weight
            is_bell = not curve.coefficients[..., LINEAR:CENTRE].any()
            support = curve.support
            rules[:, _IS_BELL:] = is_bell, support.least, support.whole, curve.on_log, curve.floor

    def reader(self, table: Table) -> Callable[[slice, Floats], None]:
        grid = table.grid(self.columns)
        return lambda rows, scores: self._add(grid.by_column(rows), scores)

    def add_row(self, values: Floats, scores: Floats) -> None:
        self._add(values.reshape(-1, 1), scores)

    def add_record(self, record: Mapping[str, Any], scores: Floats) -> None:
        self.add_row(np.array([*map(record.get, self.columns)], np.float64), scores)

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
            weight, least, whole = rules[term, _WEIGHT], rules[term, _LEAST], rules[term, _WHOLE]
            low, high, floor = rules[term, _LOW], rules[term, _HIGH], rules[term, _FLOOR]
            plane = term if len(scores) > 1 else 0
            if weight == 0:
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
                    for i in range(size):
                        bell = _bell(us[i], constant, centre, sharpness)
                        scores[plane, label, first + i] += weight * bell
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
                for i in range(size):
                    value = max(evidence[label, i], best[i] - floor)
                    if not is_plain:
                        otherwise = if_missing if np.isnan(block[term, first + i]) else 0.0
                        value = otherwise if np.isnan(xs[i]) else value
                    scores[plane, label, first + i] += weight * value


@helper
def _bell(u: float, constant: float, centre: float, sharpness: float) -> float:
    distance = (u - centre) * sharpness
    return constant - distance * distance
