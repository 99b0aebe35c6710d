"""How much a term matters, judged on values that are typical of the training rows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import MatrixTable
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.scorer import Scorer, evidence_in
from ladybayes.tallies.moments import Moments
from ladybayes.threads import spans

_QUANTILES = np.array([NormalDist().inv_cdf((step + 0.5) / 16) for step in range(16)])
_CELLS_AT_ONCE = 1 << 20
_MOST_CLASSES = 500  # whose typical rows are scored; each is scored against every class
_MOST_PRODUCTS = 1e9  # in judging a Quadratic; past this, each class is taken at its mean


def typical_values(curve: Curve, moments: Moments) -> tuple[Floats, Floats]:
    """Normal quantiles as (columns, classes, points), and the rows that each stands for."""
    quantiles = _QUANTILES if curve.n_classes <= 100 else np.zeros(1)
    values = moments.mean[..., None] + moments.deviation[..., None] * quantiles
    values = np.exp(values.clip(-700, 700)) if curve.on_log else values
    values = np.maximum(np.rint(values) if curve.support.whole else values, curve.support.least)
    return values, np.broadcast_to(moments.count[..., None] / len(quantiles), values.shape)


def importances(
    forms: Sequence[Form], tallies: Sequence[Any], counts: Sequence[Any], class_counts: Floats
) -> list[list[float]]:
    """Of each form's terms. `counts` are the rows in a Lookup's cells, or a Dot's totals."""
    found: dict[int, list[float]] = {}
    lookups: dict[tuple[int, ...], dict[int, Floats]] = defaultdict(dict)
    for at, form in enumerate(forms):
        if isinstance(form, Lookup):
            lookups[form.table.shape][at] = form.table
        elif isinstance(form, Curve):
            found[at] = _of_curve(form, tallies[at], class_counts)
        elif isinstance(form, Dot):
            found[at] = [_of_dot(form, counts[at], class_counts)]
        else:
            found[at] = [_of_quadratic(form, class_counts)]
    for shape, tables in lookups.items():  # those of one shape are judged together
        places = list(tables)
        for run in spans(len(places), _CELLS_AT_ONCE // (math.prod(shape) + 1) + 1):
            stacked = len(places[run]), math.prod(shape[:-1]), len(class_counts)
            evidence = np.array([tables[at] for at in places[run]]).reshape(stacked)
            rows = np.array([counts[at] for at in places[run]]).reshape(stacked).sum(axis=2)
            moved = _moved(evidence, rows, class_counts)
            found.update(zip(places[run], moved[:, None].tolist(), strict=True))
    return [found[at] for at in range(len(forms))]


def _of_curve(curve: Curve, moments: Moments, class_counts: Floats) -> list[float]:
    """From each column's `typical_values` and a blank."""
    (values, rows), width = typical_values(curve, moments), len(curve.columns)
    judged, rows = _judged_classes(rows.swapaxes(0, 1))
    rows = rows.swapaxes(0, 1).reshape(width, -1)
    values = np.column_stack([values[:, judged].reshape(width, -1), np.full(width, np.nan)])
    rows = np.column_stack([rows, class_counts.sum() - rows.sum(axis=1)])
    found: list[float] = []
    for run in spans(width, _CELLS_AT_ONCE // (values.shape[1] * len(class_counts) + 1) + 1):
        table = MatrixTable(curve.columns[run], values[run].T)
        evidence = Scorer(np.zeros(len(class_counts)), [curve[run]]).contributions(table)
        found += _moved(evidence.transpose(0, 2, 1), rows[run], class_counts).tolist()
    return found


def _of_quadratic(form: Quadratic, class_counts: Floats) -> float:
    judged, rows = _judged_classes(class_counts)
    cells = form.typical_cells()[:, judged]
    if cells.size * form.n_classes * len(cells) > _MOST_PRODUCTS:
        cells = cells.mean(axis=2, keepdims=True)
    evidence = evidence_in(form, MatrixTable(form.columns, cells.reshape(len(cells), -1).T))
    return float(_moved(evidence, np.repeat(rows, cells.shape[2]), class_counts))


def _of_dot(form: Dot, totals: Floats, class_counts: Floats) -> float:
    """From each class's average row."""
    judged, rows = _judged_classes(class_counts)
    average_rows = totals.T[judged] / np.maximum(class_counts[judged], 1e-300)[:, None]
    absent = 0.0 if form.absent is None else form.absent.sum(axis=0)
    offset = 0.0 if form.offset is None else form.offset
    return float(_moved(average_rows @ form.table + absent + offset, rows, class_counts))


def _judged_classes(rows: Floats) -> tuple[slice, Floats]:
    """Among many classes, evenly spaced ones stand for the `rows` of their neighbours too."""
    step = len(rows) // _MOST_CLASSES + 1
    if step == 1:
        return slice(None), rows
    return slice(None, None, step), np.add.reduceat(rows, np.arange(0, len(rows), step))


def _moved(evidence: Floats, rows: Floats, class_counts: Floats) -> Floats:
    """How far evidence of (..., points, classes) moves the probabilities from the training shares.

    It is the total variation distance, from 0 to 1, averaged over the points by their `rows`.
    """
    if not class_counts.any():
        return np.zeros(rows.shape[:-1])
    # NumPy reduces a short last axis slowly, so the classes go first.
    evidence = np.ascontiguousarray(np.moveaxis(evidence, -1, 0))
    shares = (class_counts / class_counts.sum()).reshape(-1, *[1] * rows.ndim)
    scores = np.where(shares > 0, evidence, -np.inf)
    odds = shares * np.exp(scores - scores.max(axis=0))
    distances = np.abs(odds / odds.sum(axis=0) - shares).sum(axis=0) / 2
    distances *= (evidence != evidence[0]).any(axis=0)  # not even rounding, without evidence
    moved: Floats = (distances * rows).sum(axis=-1) / rows.sum(axis=-1).clip(min=1e-300)
    return moved
