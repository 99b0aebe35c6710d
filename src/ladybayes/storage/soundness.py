"""Checking a model that came from a file. Kernels trust shapes, so a forged one must stop here."""

from typing import Any

import numpy as np

from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import MatrixTable
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.axes import Levels
from ladybayes.scoring.terms import Curve, Dot, Term
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.vocabulary import Vocabulary


def require_sound(model: Model) -> None:
    """Raise an error unless the tallies are such as the plan makes, and give finite terms."""
    plan, tallies = model.plan, model.tallies
    n_classes = len(tallies.classes)
    _require(isinstance(model.settings, Settings), "settings")
    _require(_are_names(plan.names) and set(plan.schema) <= set(plan.names), "column names")
    _require(all(isinstance(kind, Kind) for kind in plan.schema.values()), "column kinds")
    _require(all(map(_are_texts, plan.notes.values())), "notes")
    _require(_are_texts(tuple(plan.ignored.keys())) and type(tallies.unlabelled) is int, "notes")
    spellings = [(*own.keys(), *own.values()) for own in plan.spellings.values()]
    _require(all(map(_are_texts, spellings)), "spellings")
    _require(np.isfinite([*plan.offsets.values(), plan.rows_seen or 0]).all(), "offsets")
    _require(len(set(tallies.classes)) == n_classes and tallies.classes.ndim == 1, "classes")
    _require(_are_counts(tallies.counts, (n_classes,)), "class counts")

    nothing = MatrixTable(plan.names, np.empty((0, len(plan.names))))
    blank = Tallies.of(plan, nothing, Labels(tallies.classes, np.empty(0, np.int32)))
    for part, own, expected in zip(plan.parts, tallies.parts, blank.parts, strict=True):
        _require(all(name in plan.schema for name in part.columns), "columns")
        weights = part.term_weights
        _require(weights.shape == (part.n_terms,) and np.isfinite(weights).all(), "weights")
        for tally, like in zip(own, expected, strict=True):
            _require(type(tally) is type(like) and _fits(tally, like, n_classes), "tallies")
    if tallies.counts.any():
        with np.errstate(all="ignore"):
            _require(all(map(_is_finite, model.terms)), "terms")


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"its {what} are malformed")


def _are_texts(texts: Any) -> bool:
    return isinstance(texts, tuple) and set(map(type, texts)) <= {str}


def _are_names(names: Any) -> bool:
    return _are_texts(names) and len(set(names)) == len(names)


def _are_counts(array: Any, shape: tuple[int, ...]) -> bool:
    is_floats = array.shape == shape and array.dtype == np.float64
    return bool(is_floats and ((array >= 0) & (array < np.inf)).all())


def _fits(tally: Any, like: Any, n_classes: int) -> bool:
    if isinstance(tally, Moments):
        sizes = tally.count, tally.deviation, tally.doubt, abs(tally.mean), abs(tally.residue)
        return tally.columns == like.columns and all(
            _are_counts(a, like.count.shape) for a in sizes
        )
    if isinstance(tally, Counts):
        shape = (*(axis.n_cells for axis in tally.axes), n_classes)
        axes = zip(tally.axes, like.axes, strict=True)
        return all(_axis_fits(*pair) for pair in axes) and _are_counts(tally.counts, shape)
    shape = len(tally.features), n_classes
    if isinstance(tally, Vocabulary):
        is_named = tally.column == like.column and _are_names(tally.features)
        rest = is_named and _are_counts(tally.overall, (2, n_classes))
    else:
        has_gaps = tally.gaps is None or _are_counts(tally.gaps, shape)
        rest = tally.features == like.features and has_gaps
    return rest and _are_counts(tally.totals, shape)


def _axis_fits(axis: Any, like: Any) -> bool:
    if not isinstance(like, Levels):
        return bool(axis == like and np.isfinite(axis.edges).all())
    is_open = axis == Levels(like.column, axis.names) and not like.closed
    return (is_open or axis == like) and _are_names(axis.names) and "" not in axis.names


def _is_finite(term: Term) -> bool:
    if isinstance(term, Curve):
        return bool(np.isfinite(term.coefficients).all() and np.isfinite(term.limits).all())
    absent = term.absent if isinstance(term, Dot) and term.absent is not None else 0.0
    return bool(np.isfinite(term.table + absent).all())
