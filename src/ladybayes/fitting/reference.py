"""Measuring a new model's reference for drift, on a sample of its rows."""

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.model.model import Model
from ladybayes.model.reference import Histogram, Reference, drift_scores
from ladybayes.planning.sample import Sample
from ladybayes.scoring.forms import LARGEST, Curve, Dot

_MOST_ROWS, _BINS = 2048, 10


def reference_of(model: Model, sample: Sample) -> Reference | None:
    if not sample.labels.counts.any() or not model.term_set.forms:
        return None
    forms, table = model.term_set.forms, model.read(sample.table)
    single = (name for form in forms if not isinstance(form, Dot) for name in form.columns)
    numbers = tuple(n for n in dict.fromkeys(single) if table.schema[n] is not Kind.CATEGORY)
    rows, weights = _typical_rows(sample)
    typical = table if len(rows) == len(table) else table[rows]

    curves = tuple([name for form in forms if isinstance(form, Curve) for name in form.columns])
    values = typical.grid(curves).by_column(slice(None)) if curves else np.empty((0, len(rows)))
    histograms = dict(zip(curves, _histograms(values, weights), strict=True))
    ranges = _ranges(table.grid(numbers).by_column(slice(None))) if numbers else []
    scores = None
    if not any(isinstance(form, Dot) for form in forms):  # it scores its own rows too well
        (scores,) = _histograms(
            drift_scores(model.term_set, model.class_counts, typical)[None], weights
        )
    effective_rows = float(weights.sum() ** 2 / (weights @ weights))  # Kish's formula
    return Reference(effective_rows, dict(zip(numbers, ranges, strict=True)), histograms, scores)


def _typical_rows(sample: Sample) -> tuple[Integers, Floats]:
    """Some of the sample's rows, with weights that undo its favouring of rare classes."""
    labels = sample.labels
    weights = (
        labels.row_weights * (sample.class_counts / labels.counts.clip(min=1e-300))[labels.codes]
    )
    weights /= weights.sum()
    if len(weights) <= _MOST_ROWS:
        return np.arange(len(weights)), weights
    draws = (np.arange(_MOST_ROWS) + np.random.default_rng(0).random(_MOST_ROWS)) / _MOST_ROWS
    rows, times = np.unique(weights.cumsum().searchsorted(draws * (1 - 1e-9)), return_counts=True)
    return rows, times / _MOST_ROWS


def _histograms(columns: Floats, weights: Floats) -> list[Histogram]:
    """Tenths of each of (columns, rows). The edges lie between values, so that they show no row."""
    columns = np.where(np.abs(columns) < LARGEST, columns, np.nan)
    ordered, n_finite = np.sort(columns, axis=1), (columns == columns).sum(axis=1)
    histograms = []
    for values, own, n in zip(columns, ordered, n_finite.tolist(), strict=True):
        lower = np.unique(own[np.arange(1, _BINS) * n // _BINS]) if n else own[:0]
        above = own.searchsorted(lower, side="right")
        edges = lower[above < n] / 2 + own[above[above < n]] / 2
        shares = np.bincount(
            edges.searchsorted(values), weights * (values == values), len(edges) + 1
        )
        histograms.append(
            Histogram(tuple(edges.tolist()), tuple((shares / (shares.sum() or 1)).tolist()))
        )
    return histograms


def _ranges(columns: Floats) -> list[tuple[float, float]]:
    """The ends of each of (columns, rows), moved outward by up to a hundredth of the span."""
    columns[~(np.abs(columns) < LARGEST)] = np.nan
    ends = np.nan_to_num([np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)])
    step = 10 ** np.floor(
        np.log10(np.maximum(ends[1] - ends[0], 1e-12 * np.abs(ends[1]) + 1e-290)) - 2
    )
    low, high = np.floor(ends[0] / step - 1e-3) * step, np.ceil(ends[1] / step + 1e-3) * step
    return list(zip(low.tolist(), high.tolist(), strict=True))
