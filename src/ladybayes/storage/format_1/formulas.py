"""How the release that wrote format 1 derived terms from tallies. Nothing here may change.

These repeat the families on purpose: a family may be improved, and a saved model must not move.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families import Family
from ladybayes.model.description import Fitted
from ladybayes.scoring import forms
from ladybayes.scoring.axes import MISSING, UNSEEN
from ladybayes.scoring.count_cells import AS_COUNTS
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.support import COUNTS, NON_NEGATIVE, POSITIVE, REAL, Support
from ladybayes.tallies.moments import Moments

Derived = tuple[Form, dict[str, Floats]]
"""A form, and its parameters."""

_FAR, _LARGEST, _LOG_ZERO = 1e12, 1e307, -1e4


def fitted(family: Family, tallies: Sequence[Any], class_counts: Floats) -> Fitted:
    """Only the family's tag and settings are read."""
    form, parameters = _FORMULAS[family.tag](family, class_counts, *tallies)
    return Fitted(form, tallies[0], parameters)


def _curve(
    moments: Moments,
    coefficients: dict[int, Any],
    limits: Sequence[Any],
    support: Support,
    on_log: bool = False,
    floor: float = np.inf,
) -> Curve:
    table = np.zeros((*moments.count.shape, forms.N_COEFFICIENTS))
    for place, values in coefficients.items():
        table[..., place] = values
    ends = np.column_stack(np.broadcast_arrays(*limits))
    ends = (np.exp(ends) if on_log else ends).clip(max(support.least, -_LARGEST), _LARGEST)
    unusable = ~np.isfinite(table).all(axis=(1, 2))
    table[unusable], ends[unusable] = 0.0, 1.0
    return Curve(moments.columns, table, ends, np.full(len(ends), floor), support, on_log)


def _bell(
    moments: Moments, mean: Floats, deviation: Floats, on_log: bool, reach: float, floor: float
) -> tuple[Curve, dict[str, Floats]]:
    coefficients = {
        forms.CONSTANT: -0.5 * np.log(2 * np.pi) - np.log(deviation),
        forms.CENTRE: mean,
        forms.SHARPNESS: np.sqrt(0.5) / deviation,
    }
    limits = (mean - reach * deviation).min(axis=1), (mean + reach * deviation).max(axis=1)
    curve = _curve(moments, coefficients, limits, POSITIVE if on_log else REAL, on_log, floor)
    of = " of log" if on_log else ""
    return curve, {f"mean{of}": mean, f"deviation{of}": deviation}


def _gaussian(family: Any, _: Floats, moments: Moments) -> Derived:
    moments = moments.filled()
    deviation, whole = moments.deviation, moments.pooled().deviation
    if getattr(family, "bins", None) is not None:
        rows = np.maximum(moments.count, 2.0)
        deviation = deviation * np.sqrt(rows / (rows - 1))
    if getattr(family, "smoothing", 0):
        deviation = np.hypot(deviation, np.sqrt(family.smoothing) * whole)
    least = 4e-16 * np.abs(moments.mean) + 1e-100 * deviation.max(axis=1, keepdims=True)
    deviation = np.where(deviation <= least, np.sqrt(1e-9) * whole, deviation)
    return _bell(moments, moments.mean, deviation, family.tag == "lognormal", _FAR, np.inf)


def _guarded(family: Any, class_counts: Floats, moments: Moments) -> Derived:
    rows, whole = moments.count / family.row_weight, moments.pooled()
    unit = np.where(whole.deviation > 0, whole.deviation, np.nan)
    squares, freedom = rows * (moments.deviation / unit) ** 2, np.maximum(rows - 1, 0)
    variance = (squares.sum(axis=1, keepdims=True) + 0.5) / (
        freedom.sum(axis=1, keepdims=True) + 0.5
    )
    if not family.shared:
        variance = (squares + 20.0 * variance) / (freedom + 20.0)
    mean = np.where(rows > 0, moments.mean, whole.mean)
    deviation = unit * np.sqrt(np.where(rows > 0, variance, 1.0))
    curve, parameters = _bell(moments, mean, deviation, family.tag == "auto-lognormal", 4.0, 6.0)
    present_or_not = np.array([moments.count, np.maximum(class_counts - moments.count, 0.0)])
    evidence = np.log(_lift(present_or_not, class_counts, family.row_weight)) * (class_counts > 0)
    curve.coefficients[..., forms.CONSTANT] += evidence[0]
    curve.coefficients[..., forms.IF_MISSING] = evidence[1]
    return curve, parameters


def _positive_mean(moments: Moments) -> Floats:
    moments = moments.filled()
    return np.where(moments.mean > 0, moments.mean, 1e-9 * moments.pooled().mean)


def _exponential(_: Any, __: Floats, moments: Moments) -> Derived:
    mean = _positive_mean(moments)
    coefficients = {forms.CONSTANT: -np.log(mean), forms.LINEAR: -1 / mean}
    return _curve(moments, coefficients, (0.0, _FAR * mean.max(axis=1)), NON_NEGATIVE), {
        "mean": mean
    }


def _poisson(_: Any, __: Floats, moments: Moments) -> Derived:
    rate = _positive_mean(moments)
    coefficients = {forms.CONSTANT: -rate, forms.LINEAR: np.log(rate)}
    limits = 0.0, _FAR * np.maximum(rate.max(axis=1), 1.0)
    return _curve(moments, coefficients, limits, COUNTS), {"rate": rate}


def _gamma(_: Any, __: Floats, values: Moments, logs: Moments) -> Derived:
    from scipy.special import digamma, gammaln, polygamma

    values, logs = values.filled(), logs.filled()
    gap = np.maximum(np.log(values.mean) - logs.mean, 1e-6)
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(4):
        shape -= (np.log(shape) - digamma(shape) - gap) / (1 / shape - polygamma(1, shape))
    narrow = np.minimum((values.mean / values.deviation) ** 2, 1e7)
    shape = np.where(narrow > 1e5, narrow, shape)
    scale = values.mean / shape
    coefficients = {
        forms.CONSTANT: -gammaln(shape) - shape * np.log(scale),
        forms.LINEAR: -1 / scale,
        forms.LOG_LINEAR: shape - 1,
    }
    curve = _curve(values, coefficients, (0.0, _FAR * values.mean.max(axis=1)), POSITIVE)
    return curve, {"shape": shape, "scale": scale}


def _log(smoothed: Floats, log_cells: float = 0.0) -> Floats:
    return np.where(smoothed > 0, np.log(smoothed), _LOG_ZERO + log_cells)


def _log_shares(counts: Floats, alpha: float | Floats) -> Floats:
    smoothed = np.add(counts, alpha, order="F")
    return _log(smoothed) - _log(smoothed.sum(axis=0), np.log(max(len(counts), 1)))


def _alpha(family: Any) -> Any:
    if isinstance(family.alpha, tuple):
        return np.array(family.alpha)[:, None]
    return 1.0 if family.alpha is None else family.alpha


def _pooled_where_empty(counts: Floats) -> Floats:
    return np.where(counts.any(axis=0), counts, counts.sum(axis=1, keepdims=True))


def _shares(family: Any, _: Floats, tally: Any) -> Derived:
    table = np.zeros(tally.counts.shape)
    table[:MISSING] = _log_shares(_pooled_where_empty(tally.counts[:MISSING]), _alpha(family))
    return Lookup(tally.axes, table), {}


def _kde(family: Any, _: Floats, tally: Any) -> Derived:
    counts, table = _pooled_where_empty(tally.counts[:MISSING]), np.zeros(tally.counts.shape)
    if len(counts) < 2 or not counts.any():
        return Lookup(tally.axes, table), {}
    points = np.array(family.grid)[: len(counts)]
    span = float(points[-1] - points[0])
    points, rows = (points - points[0]) / span, counts.sum(axis=0)
    gaps = points[:, None] - (points[:, None] * counts).sum(axis=0) / rows
    deviation = np.sqrt((counts * gaps**2).sum(axis=0) / np.maximum(rows - 1, 1))
    widths = span * np.where(deviation > 1e-12, deviation * rows**-0.2, 1 / 384)
    widths = np.full(len(rows), family.bandwidth) if family.bandwidth else widths
    for label, (own, width) in enumerate(zip(counts.T, widths / span, strict=True)):
        squares = (points[:, None] - points[own > 0]) ** 2
        bumps = np.exp(squares * (-0.5 / width**2)) / (width * np.sqrt(2 * np.pi))
        density = (bumps * own[own > 0]).sum(axis=1) / own.sum()
        table[:MISSING, label] = np.log(density + 1e-3 / counts.sum()) - np.log(span)
    return Lookup(tally.axes, table), {"bandwidth": widths[None]}


def _scaled_up(counts: Floats, class_counts: Floats) -> Floats:
    rows = class_counts.sum() or 1.0
    scaled: Floats = counts * (rows / np.maximum(class_counts, 1e-9 * rows))
    return scaled


def _lift(counts: Floats, class_counts: Floats, shrinkage: float) -> Floats:
    in_cell: Floats = counts.sum(axis=-1, keepdims=True)
    return (_scaled_up(counts, class_counts) + shrinkage) / (in_cell + shrinkage)


def _neighbours(n_cells: int, bandwidth: float) -> Floats:
    shares, bins = np.eye(n_cells), np.arange(n_cells + MISSING)
    if bandwidth:
        shares[:MISSING, :MISSING] = 0.25 ** (np.abs(bins[:, None] - bins) / bandwidth)
    return shares


def _shrunk(family: Any, class_counts: Floats, tally: Any) -> Derived:
    counts, class_counts = tally.counts / family.row_weight, class_counts / family.row_weight
    bandwidth = getattr(family, "bandwidth", 0.0)
    smoothed = _neighbours(len(counts), bandwidth) @ counts if bandwidth else counts
    table = np.log(_lift(smoothed, class_counts, family.shrinkage))
    table[:, class_counts == 0] = 0.0
    rows = counts[:MISSING].sum(axis=1, keepdims=True) + family.shrinkage
    table[:MISSING] += np.log(rows / rows.sum())
    table[UNSEEN] = 0.0
    return Lookup(tally.axes, table), {}


def _pair(family: Any, class_counts: Floats, tally: Any) -> Derived:
    counts, class_counts = tally.counts / family.row_weight, class_counts / family.row_weight
    down, across = (
        _neighbours(n_cells, 0.0 if edges is None else family.bandwidth)
        for n_cells, edges in zip(counts.shape, family.edges, strict=False)
    )
    first, second = down @ counts.sum(axis=1), across @ counts.sum(axis=0)
    together = (down @ counts.transpose(2, 0, 1) @ across).transpose(1, 2, 0)
    together[UNSEEN] = together[:, UNSEEN] = 0.0
    expected = _lift(first[:, None], class_counts, 1.0) * _lift(second, class_counts, 1.0)
    overall = (expected * class_counts).sum(axis=2, keepdims=True) / (class_counts.sum() or 1)
    table = np.log(1.0 + _scaled_up(together, class_counts) * overall / expected)
    return Lookup(tally.axes, table), {}


def _multinomial(family: Any, _: Floats, sums: Any) -> Derived:
    return Dot("multinomial", sums.features, _log_shares(sums.totals, _alpha(family))), {}


def _complement(family: Any, _: Floats, sums: Any) -> Derived:
    logs = _log_shares(sums.totals.sum(axis=1, keepdims=True) - sums.totals, _alpha(family))
    scale = logs.sum(axis=0) if family.norm and len(logs) > 1 else -1.0
    return Dot("complement", sums.features, logs / scale), {}


def _presence(family: Any, class_counts: Floats, sums: Any) -> Derived:
    present, known, alpha = sums.totals, class_counts, _alpha(family)
    if sums.gaps is not None:
        known = class_counts - sums.gaps
        empty = (known <= 0) & (class_counts > 0)
        present = np.where(empty, present.sum(axis=1, keepdims=True), present)
        known = np.where(empty, known.sum(axis=1, keepdims=True), known)
    total = _log(known + 2 * alpha, np.log(2))
    if_present, if_absent = _log(present + alpha) - total, _log(known - present + alpha) - total
    threshold = AS_COUNTS if family.threshold is None else float(family.threshold)
    return Dot("bernoulli", sums.features, if_present - if_absent, None, threshold, if_absent), {}


def _text(family: Any, _: Floats, tally: Any) -> Derived:
    table = _log_shares(_pooled_where_empty(tally.totals), _alpha(family) * tally.mean_worth)
    return Dot("text", (tally.column,), table, tally.features), {}


_FORMULAS: dict[str, Callable[..., Derived]] = {
    **dict.fromkeys(["gaussian", "lognormal"], _gaussian),
    **dict.fromkeys(["auto-gaussian", "auto-lognormal"], _guarded),
    **dict.fromkeys(["bernoulli", "bernoulli-names", "categorical", "histogram"], _shares),
    **dict.fromkeys(["auto-categorical", "auto-histogram"], _shrunk),
    "exponential": _exponential,
    "poisson": _poisson,
    "gamma": _gamma,
    "kde": _kde,
    "pair": _pair,
    "multinomial": _multinomial,
    "complement": _complement,
    "bernoulli-group": _presence,
    "text": _text,
}
