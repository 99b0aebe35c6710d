"""What a term says about the values that its column usually holds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, column_called
from ladybayes.display.wording import amounts, short
from ladybayes.errors import DataError, SettingError, not_found
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.scoring.axes import MISSING, Bins, Levels
from ladybayes.scoring.forms import LARGEST, Curve, Dot, Lookup
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.scorer import evidence_at
from ladybayes.scoring.terms import COLUMN

MISSING_CELL = "(missing)"

_POINTS, _DEVIATIONS, _TAIL = 81, 2.5, 0.005
_FEW_CATEGORIES, _RARE = 12, 5
_MOST_CELLS, _MOST_STRONG, _MOST_CLASSES = 200, 24, 30


@dataclass(frozen=True)
class Profile:
    """A term's final evidence, with a mean of zero over the classes, at some values."""

    labels: list[str]
    evidence: Floats  # (values, classes)
    mass: Floats  # in proportion to how often each value occurs
    points: Floats | None = None  # the values, in order, if they are numbers

    def only(self, kept: Integers) -> "Profile":
        points = None if self.points is None else self.points[kept]
        return Profile(
            [self.labels[at] for at in kept], self.evidence[kept], self.mass[kept], points
        )

    def log_odds(self, label: int, against: int) -> Floats:
        """The evidence for a class over another, in log odds."""
        return self.evidence[:, label] - self.evidence[:, against]


class TableSlice(NamedTuple):
    """Some of a lookup's cells, with a dimension for each of its axes."""

    names: list[list[str]]
    mass: Floats  # 0 where the rows are too few to show
    evidence: Floats  # the classes come last


def model_of(fitted: Any) -> Model:
    model = fitted if isinstance(fitted, Model) else None
    if model is None and hasattr(type(fitted), "model_"):
        model = fitted.model_
    if model is None:
        raise SettingError(f"A fitted ladybayes model is needed, not a {type(fitted).__name__}.")
    return model


def strongest_terms(model: Model) -> list[DescribedTerm]:
    return sorted(model.terms, key=lambda term: -term.importance)


def term_called(model: Model, name: object) -> DescribedTerm:
    """A term, by its own name or by a column's name or position."""
    terms = {term.name: term for term in model.terms}
    if name in terms:
        return terms[str(name)]
    if isinstance(name, str) and name not in model.inputs.names:
        raise DataError(not_found("column", name, terms))
    column = column_called(name, model.inputs.names)
    for term in sorted(terms.values(), key=lambda term: len(term.columns)):
        if column in term.columns:
            return term
    raise DataError(f"The model ignores the column {column!r}.")


def largest_classes(counts: Any, most: int = _MOST_CLASSES) -> Integers:
    """The places of the classes that a picture has room for, in their own order."""
    return np.sort(np.argsort(-counts, kind="stable")[:most])


def nameable(rows: Floats, fewest: int = 1) -> Integers:
    """The places of the categories that may be shown, the commonest first.

    Where most are rare, they are likely to identify people, and the rare ones stay unnamed.
    """
    if len(rows) > _FEW_CATEGORIES and np.median(rows) < _RARE:
        fewest = max(fewest, _RARE)
    order = np.argsort(-rows, kind="stable")
    return order[rows[order] > fewest - 1]


def profile_of(
    model: Model, term: DescribedTerm, table: Table | None = None, fewest: int = 1
) -> Profile:
    """Numbers span those of the table or, without one, those that the tallies suggest.

    Categories and words that occur in under `fewest` rows are left out.
    """
    form, schema = term.form, model.inputs.schema
    points = None
    is_numeric = has_distribution(term) and schema[term.columns[0]] is not Kind.CATEGORY
    if is_numeric and table is not None:
        points, mass = _numbers_among(table.floats(term.columns[0]))
        labels = amounts(points.tolist(), schema[term.columns[0]])
        evidence = evidence_at(form, points)
    elif isinstance(form, Curve):
        points, mass = _usual_numbers(form, term)
        labels = amounts(points.tolist(), schema[term.columns[0]])
        evidence = evidence_at(form, points)
    elif isinstance(form, Dot):
        labels, evidence, mass = _strongest_features(form, term, fewest)
    elif isinstance(form, Quadratic):
        raise NotImplementedError
    elif len(form.axes) == 1 and isinstance(axis := form.axes[0], Bins):
        assert term.counts is not None
        rows = term.counts[:MISSING].sum(axis=1)
        ends = rows.cumsum()
        kept = np.flatnonzero((ends > _TAIL * ends[-1]) & (ends - rows < (1 - _TAIL) * ends[-1]))
        points, evidence, mass = _middles(axis)[kept], form.table[kept], rows[kept]
        labels = amounts(points.tolist(), schema[axis.column])
    else:
        labels, evidence, mass = _commonest(slice_of(model, term, _MOST_CELLS, fewest))
    centred = evidence - evidence.mean(axis=1, keepdims=True)
    return Profile(labels, centred, mass, points)


def has_distribution(term: DescribedTerm) -> bool:
    """Whether the term is of one column of numbers, dates or categories."""
    return term.density is not None and term.id.role == COLUMN


def usual_range(values: Floats) -> tuple[float, float, float]:
    """Round ends that hold nearly all the finite values, and a round step to go between them."""
    values = values[np.abs(values) < LARGEST / 4]
    if not len(values):
        return 0.0, 1.0, 1.0
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
    low, high = (low, high) if low < high else (values.min(), values.max())
    step = 10.0 ** np.floor(np.log10(max((high - low) / 30, 1e-12 * abs(high), 1e-300)))
    step = max(step, 1.0) if (values == np.rint(values)).all() else step
    return rounded(low, step), rounded(high, step), step


def rounded(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.15g}")


def _numbers_among(values: Floats) -> tuple[Floats, Floats]:
    low, high, step = usual_range(values)
    points = np.unique([rounded(point, step) for point in np.linspace(low, high, 2 * _POINTS)])
    values = values[(values >= low - step) & (values <= high + step)]
    nearest = np.searchsorted(points[:-1] / 2 + points[1:] / 2, values)
    return points, np.bincount(nearest, minlength=len(points)).astype(np.float64)


def _usual_numbers(curve: Curve, term: DescribedTerm) -> tuple[Floats, Floats]:
    steps = np.linspace(-_DEVIATIONS, _DEVIATIONS, _POINTS)
    with np.errstate(all="ignore"):
        points = term.mean + term.deviation * steps
        points = np.exp(points) if curve.on_log else points
    points, first = np.unique(np.rint(points) if curve.support.whole else points, return_index=True)
    possible = curve.support.holds(points)
    return points[possible], np.exp(-0.5 * steps[first[possible]] ** 2)


def _middles(bins: Bins) -> Floats:
    """A round value in each bin."""
    edges = np.array(bins.edges)
    if len(edges) < 2:
        return np.array([np.floor(edges[0]), np.floor(edges[0]) + 1]) if len(edges) else np.zeros(1)
    narrowest = np.diff(edges).min()
    # Edges lie a hair off the middle between values, which must not show as 3.7e-05 for 0.
    return np.round(bins.middles, 2 - int(np.clip(np.floor(np.log10(narrowest)), -290, 290)))


def slice_of(model: Model, term: DescribedTerm, most: int, fewest: int) -> TableSlice:
    """A lookup's bins that hold rows, its `most` commonest categories, and its missing cells."""
    assert isinstance(term.form, Lookup) and term.counts is not None
    lookup, rows = term.form, term.counts.sum(axis=-1)
    names, kept = [], []
    for at, axis in enumerate(lookup.axes):
        mass = np.moveaxis(rows, at, 0).reshape(axis.n_cells, -1).sum(axis=1)
        if isinstance(axis, Levels):
            cells = nameable(mass[:MISSING], fewest)[:most].tolist()
            labels = [short(axis.names[cell]) for cell in cells]
        else:
            cells = mass[:MISSING].nonzero()[0].tolist()
            ranges = _ranges(axis, model.inputs.schema[axis.column])
            labels = [ranges[cell] for cell in cells]
        has_gaps = bool(mass[MISSING])
        names.append(labels + [MISSING_CELL] * has_gaps)
        kept.append(np.array(cells + [MISSING] * has_gaps, np.int64))
    mass = rows[np.ix_(*kept)]
    return TableSlice(names, mass * (mass > fewest - 1), lookup.table[np.ix_(*kept)])


def _commonest(cells: TableSlice) -> tuple[list[str], Floats, Floats]:
    order = np.argsort(-cells.mass, axis=None, kind="stable")[:_MOST_CELLS]
    kept = np.unravel_index(order[cells.mass.flat[order] > 0], cells.mass.shape)
    labels = [
        ", ".join(own[at] for own, at in zip(cells.names, cell, strict=True))
        for cell in zip(*kept, strict=True)
    ]
    return labels, cells.evidence[kept], cells.mass[kept]


def _ranges(bins: Bins, kind: Kind) -> list[str]:
    edges = np.array(bins.edges)
    if not len(edges):
        return ["any"]
    is_whole = (np.abs(edges % 1 - 0.5) < 0.01).all()  # each lies between two whole numbers
    bounds = np.concatenate([np.floor(edges), np.ceil(edges)] if is_whole else [edges, edges])
    texts = amounts(bounds.tolist(), kind)
    ends, starts = texts[: len(edges)], texts[len(edges) :]
    inner = [a if a == b else f"{a} to {b}" for a, b in zip(starts, ends[1:], strict=False)]
    return [f"≤ {ends[0]}", *inner, f"{'≥' if is_whole else '>'} {starts[-1]}"]


def telling_features(dot: Dot, term: DescribedTerm, fewest: int) -> Floats:
    """How well each word or column marks out each class: by being common in it alone."""
    assert term.counts is not None
    lifts = (
        dot.table - np.logaddexp.reduce(dot.table, axis=1, keepdims=True) + np.log(dot.n_classes)
    )
    merits: Floats = term.counts * lifts * np.abs(lifts)
    if dot.vocabulary is not None:
        # No occurrence is worth more than 1, so a larger total comes from several texts.
        merits[term.counts.sum(axis=1) <= fewest - 1] = 0.0
    return merits


def _strongest_features(
    dot: Dot, term: DescribedTerm, fewest: int
) -> tuple[list[str], Floats, Floats]:
    """A word's evidence is that of a usual occurrence, and a column's that of a count of 1."""
    assert term.counts is not None
    merits = telling_features(dot, term, fewest).max(axis=1)
    kept = np.argsort(-merits, kind="stable")[:_MOST_STRONG]
    kept = kept[merits[kept] > 0]
    worth = 1.0 if dot.vocabulary is None else term.mean
    names = [short((dot.vocabulary or dot.columns)[at]) for at in kept]
    return names, worth * dot.table[kept], term.counts[kept].sum(axis=1)
