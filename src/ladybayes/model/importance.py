"""How much a term matters, judged on values that are typical of the training rows."""

from statistics import NormalDist

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.scorer import evidence_at
from ladybayes.tallies.moments import Moments

_QUANTILES = np.array([NormalDist().inv_cdf((step + 0.5) / 16) for step in range(16)])
_MOST_PRODUCTS = 1e9  # in judging a Quadratic; past this, each class is taken at its mean


def typical_values(curve: Curve, moments: Moments) -> tuple[Floats, Floats]:
    """Normal quantiles of one column as (classes, points), and the rows that each stands for."""
    quantiles = _QUANTILES if curve.n_classes <= 100 else np.zeros(1)
    values = moments.mean[0, :, None] + moments.deviation[0, :, None] * quantiles
    values = np.exp(values.clip(-700, 700)) if curve.on_log else values
    values = np.maximum(np.rint(values) if curve.support.whole else values, curve.support.least)
    return values, np.broadcast_to(moments.count[0, :, None] / len(quantiles), values.shape)


def importance_of(
    form: Form, counts: Floats | None, typical: tuple[Floats, Floats] | None, class_counts: Floats
) -> float:
    """How far a term alone moves the probabilities from the training shares, on average.

    It is the total variation distance, from 0 to 1. A Curve is judged on its `typical` values.
    """
    if not class_counts.any():
        return 0.0
    evidence, rows = _typical_evidence(form, counts, typical, class_counts)
    if not rows.any():
        return 0.0
    shares = class_counts / class_counts.sum()
    scores = np.where(shares > 0, evidence, -np.inf)
    moved = shares * np.exp(scores - scores.max(axis=1, keepdims=True))
    moved /= moved.sum(axis=1, keepdims=True)
    return float(np.average(np.abs(moved - shares).sum(axis=1), weights=rows) / 2)


def _typical_evidence(
    form: Form, counts: Floats | None, typical: tuple[Floats, Floats] | None, class_counts: Floats
) -> tuple[Floats, Floats]:
    """Evidence as (points, classes), and how many rows each point stands for."""
    if isinstance(form, Lookup) and counts is not None:
        return form.table.reshape(-1, form.n_classes), counts.sum(axis=-1).ravel()
    if isinstance(form, Dot) and counts is not None:
        average_rows = counts.T / np.maximum(class_counts, 1e-300)[:, None]
        absent = 0.0 if form.absent is None else form.absent.sum(axis=0)
        offset = 0.0 if form.offset is None else form.offset
        return average_rows @ form.table + absent + offset, class_counts
    if isinstance(form, Quadratic):
        cells = form.typical_cells()
        if cells.size * form.n_classes * len(cells) > _MOST_PRODUCTS:
            cells = cells.mean(axis=2, keepdims=True)
        evidence = form.evidence(cells.reshape(len(cells), -1)).T
        return evidence, np.repeat(class_counts, cells.shape[2])
    assert typical is not None
    values, rows = typical
    blank = class_counts.sum() - rows.sum()
    return evidence_at(form, np.append(values, np.nan)), np.append(rows, blank)
