"""Choosing the number columns of an automatic joint Gaussian."""

import math
from collections.abc import Sequence

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.table import Table
from ladybayes.families.joint_gaussian import JointStudent
from ladybayes.model.plan import Part
from ladybayes.tallies.comoments import LARGEST_CELL

_MOST_PRODUCTS = 40_000  # classes x columns^2: a database is slow to plan a longer query
_MOST_COLUMNS = 64
_SHRINKAGE = 0.3  # less than the named family has, since heavy tails guard against error too
_CLIPPED = 0.002  # the share of each column's values that is clipped at either end
_LESS_SKEW = 0.3  # the logarithm is taken where it makes a column this much more symmetric
_LEAST_NATS, _LEAST_SHARE = 1.5, 0.003  # of the loss, which the term must remove
_WIDEST_GAP = 0.55  # of a column's range; a wider one parts codes such as -9999 from measurements
_MOST_APART = 0.1  # the share of rows that may lack two cells, and so lose the correlations


def clearly_helps(loss: float, without: float) -> bool:
    """Whether the held-out loss is enough lower with the term than without."""
    return without - loss > _LEAST_NATS + _LEAST_SHARE * without


def joint_gaussian_part(columns: Sequence[str], table: Table, labels: Labels) -> Part | None:
    """Over those of these number columns that suit it. They come strongest first."""
    weights = labels.row_weights
    most = min(_MOST_COLUMNS, math.isqrt(_MOST_PRODUCTS // len(labels.classes)))
    known = {name: np.isfinite(table.floats(name)) for name in columns}
    readings: dict[str, tuple[tuple[float, float], bool]] = {}
    gaps = np.zeros(len(table))
    for name in sorted(
        columns, key=lambda name: round(np.average(~known[name], weights=weights), 2)
    ):
        more = gaps + ~known[name]
        if len(readings) == most or np.average(more > 1, weights=weights) > _MOST_APART:
            break
        if reading := _reading(table.floats(name)[known[name]], weights[known[name]]):
            readings[name], gaps = reading, more
    if len(readings) < 2:
        return None
    names = sorted(readings, key=table.places.__getitem__)
    limits, on_log = zip(*map(readings.__getitem__, names), strict=True)
    return Part(JointStudent(_SHRINKAGE, limits=limits, on_log=on_log), tuple(names))


def _reading(values: Floats, weights: Floats) -> tuple[tuple[float, float], bool] | None:
    """A column's limits, and whether to take its logarithm. None if it is nothing like a bell."""
    if not len(values):
        return None
    order = np.argsort(values)
    shares = weights[order].cumsum() / weights.sum()
    low, high = values[order[np.searchsorted(shares, [_CLIPPED + 1e-9, 1 - _CLIPPED - 1e-9])]]
    values = values.clip(low, high)
    if not ((low < values) & (values < high)).any() or max(-low, high) > LARGEST_CELL:
        return None
    on_log = low > 0 and _skew(np.log(values), weights) < _skew(values, weights) - _LESS_SKEW
    steps = np.diff(np.log(values[order]) if on_log else values[order])
    if steps.max() > _WIDEST_GAP * steps.sum():
        return None
    return (float(low), float(high)), bool(on_log)


def _skew(values: Floats, weights: Floats) -> float:
    gaps = (values - weights @ values / weights.sum()) / np.ptp(values)
    squares = weights * gaps * gaps
    return float(abs(squares @ gaps) * np.sqrt(weights.sum()) / squares.sum() ** 1.5)
