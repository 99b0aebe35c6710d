"""Measuring a new model's reference for drift, on a sample of its rows."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.data.strings import matches
from ladybayes.data.table import Names, Table
from ladybayes.model.model import Model
from ladybayes.model.reference import Histogram, Reference, neutral_scorer
from ladybayes.planning.sample import Sample
from ladybayes.scoring.forms import LARGEST, Dot
from ladybayes.scoring.terms import COLUMN
from ladybayes.tallies.counts import Counts
from ladybayes.threads import BLOCK_CELLS, in_parallel, spans

Result = TypeVar("Result")
_MOST_ROWS, _BINS = 2048, 10


def reference_of(model: Model, sample: Sample) -> Reference | None:
    if not sample.labels.counts.any() or not model.term_set.forms:
        return None
    forms, table = model.term_set.forms, model.read(sample.table)
    rows, weights = _typical_rows(sample)
    typical = table if len(rows) == len(table) else table[rows]
    single = (name for form in forms if not isinstance(form, Dot) for name in form.columns)
    numbers = tuple(n for n in dict.fromkeys(single) if table.schema[n] is not Kind.CATEGORY)
    ranges = _of_columns(_ranges, table, numbers)

    parts = zip(model.plan.parts, model.tallies.parts, strict=True)
    binned = {
        p.columns[0] for p, own in parts if p.family.role == COLUMN and isinstance(own[0], Counts)
    }
    others = tuple(name for name in numbers if name not in binned)
    histograms = _of_columns(partial(_histograms, weights=weights), typical, others)
    texts = (form for form in forms if isinstance(form, Dot) and form.vocabulary is not None)
    for name in (form.columns[0] for form in texts):
        is_blank = ~matches(typical.column(name).strings(), r"[\pL\pN\p{So}\p{Sc}]")
        histograms[name] = Histogram((), (1.0,), min(float(weights @ is_blank), 1.0))

    scores = None
    if not any(isinstance(form, Dot) for form in forms):  # it would score its own rows too well
        probabilities = neutral_scorer(model.term_set, model.class_counts).probabilities(typical)
        (scores,) = _histograms(probabilities[None, :, model.class_counts.argmax()], weights)
    effective_rows = float(weights.sum() ** 2 / (weights @ weights))  # Kish's formula
    return Reference(effective_rows, ranges, histograms, scores)


def _of_columns(
    measure: Callable[[Floats], list[Result]], table: Table, names: Names
) -> dict[str, Result]:
    """Measure number columns, as many at a time as stay in the cache."""
    if not names:
        return {}
    grid, blocks = table.grid(names), spans(len(names), BLOCK_CELLS // len(table) + 1)
    found = in_parallel(
        lambda block: measure(grid.panel(block).by_column(slice(None))),
        blocks,
        len(names) * len(table),
    )
    return dict(zip(names, chain(*found), strict=True))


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
    """Tenths of each of (columns, rows)."""
    gaps = np.einsum("gcr,r->cg", [np.isnan(columns), np.isinf(columns)], weights).clip(max=1.0)
    is_known = np.abs(columns) < LARGEST
    edges = _decile_edges(np.where(is_known, columns, np.inf))
    bins = np.zeros(columns.shape, np.int8)
    for each in edges.T:
        bins += columns > each[:, None]
    places = bins + _BINS * np.arange(len(columns))[:, None]
    totals = np.bincount(places.ravel(), (weights * is_known).ravel(), len(columns) * _BINS)
    totals = totals.reshape(-1, _BINS)
    shares = totals / totals.sum(axis=1, keepdims=True).clip(min=1e-300)
    n_edges = np.isfinite(edges).sum(axis=1).tolist()
    return [
        Histogram(tuple(own_edges[:n]), tuple(own_shares[: n + 1]), *own_gaps)
        for own_edges, own_shares, n, own_gaps in zip(
            edges.tolist(), shares.tolist(), n_edges, gaps.tolist(), strict=True
        )
    ]


def _decile_edges(columns: Floats) -> Floats:
    """Halfway from each decile to the next greater value, so that no edge shows a row.

    Infinity stands for an unknown cell, and pads the edges of a column that has too few.
    """
    ordered = np.sort(np.column_stack([columns, np.full(len(columns), np.inf)]))
    n_known = np.count_nonzero(columns < np.inf, axis=1, keepdims=True)
    deciles = np.take_along_axis(ordered, np.arange(1, _BINS) * n_known // _BINS, axis=1)
    above = np.empty(deciles.shape, np.int64)
    for places, values, own in zip(above, ordered[:, :-1], deciles, strict=True):
        places[:] = values.searchsorted(own, side="right")
    edges = deciles / 2 + np.take_along_axis(ordered, above, axis=1) / 2
    edges[:, 1:][deciles[:, 1:] == deciles[:, :-1]] = np.inf
    return np.sort(edges)


def _ranges(columns: Floats) -> list[tuple[float, float]]:
    """The ends of each of (columns, rows), moved outward by up to a hundredth of the span."""
    columns[~(np.abs(columns) < LARGEST)] = np.nan
    ends = np.nan_to_num([np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)])
    step = 10 ** np.floor(
        np.log10(np.maximum(ends[1] - ends[0], 1e-12 * np.abs(ends[1]) + 1e-290)) - 2
    )
    low, high = np.floor(ends[0] / step - 1e-3) * step, np.ceil(ends[1] / step + 1e-3) * step
    return list(zip(low.tolist(), high.tolist(), strict=True))
