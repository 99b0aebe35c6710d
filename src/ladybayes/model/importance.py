"""How much a term matters, judged on values that are typical of the training rows."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import MatrixTable
from ladybayes.scoring.forms import Curve, Form, Lookup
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


def importance_of_curves(
    curves: Sequence[Form], values: Floats, rows: Floats, class_counts: Floats
) -> list[float]:
    """Of terms of one column each, from their `typical_values` and a blank."""
    judged, rows = _judged_classes(rows.swapaxes(0, 1))
    values, rows = (
        values[:, judged].reshape(len(curves), -1),
        rows.swapaxes(0, 1).reshape(len(curves), -1),
    )
    values = np.column_stack([values, np.full(len(curves), np.nan)])
    rows = np.column_stack([rows, class_counts.sum() - rows.sum(axis=1)])
    importances: list[float] = []
    for run in spans(len(curves), _CELLS_AT_ONCE // (values.shape[1] * len(class_counts) + 1) + 1):
        table = MatrixTable(tuple([each.columns[0] for each in curves[run]]), values[run].T)
        evidence = Scorer(np.zeros(len(class_counts)), curves[run]).contributions(table)
        importances += _moved(evidence.transpose(0, 2, 1), rows[run], class_counts).tolist()
    return importances


def importance_of(form: Form, counts: Floats | None, class_counts: Floats) -> float:
    """Of any other term, from the training rows in its cells, or the totals of its features."""
    judged, rows = _judged_classes(class_counts)
    if isinstance(form, Quadratic):
        cells = form.typical_cells()[:, judged]
        if cells.size * form.n_classes * len(cells) > _MOST_PRODUCTS:
            cells = cells.mean(axis=2, keepdims=True)
        evidence = evidence_in(form, MatrixTable(form.columns, cells.reshape(len(cells), -1).T))
        return float(_moved(evidence, np.repeat(rows, cells.shape[2]), class_counts))
    assert counts is not None and not isinstance(form, Curve)
    if isinstance(form, Lookup):
        evidence = form.table.reshape(counts[..., :1].size, -1)
        return float(_moved(evidence, counts.sum(axis=-1).ravel(), class_counts))
    average_rows = counts.T[judged] / np.maximum(class_counts[judged], 1e-300)[:, None]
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
    shares = class_counts / class_counts.sum()
    scores = np.where(shares > 0, evidence, -np.inf)
    odds = shares * np.exp(scores - scores.max(axis=-1, keepdims=True))
    distances = np.abs(odds / odds.sum(axis=-1, keepdims=True) - shares).sum(axis=-1) / 2
    distances *= (evidence != evidence[..., :1]).any(axis=-1)  # not even rounding, without evidence
    moved: Floats = (distances * rows).sum(axis=-1) / rows.sum(axis=-1).clip(min=1e-300)
    return moved
