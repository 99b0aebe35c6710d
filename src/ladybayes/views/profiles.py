"""What a term says about the values that its column usually holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ladybayes.analysis.importance import evidence_at, importance
from ladybayes.arrays import Floats, Integers
from ladybayes.core.axes import MISSING, Axis, Bins, Levels
from ladybayes.core.terms import Curve, Dot, Lookup
from ladybayes.errors import DataError, SettingError, not_found
from ladybayes.families.curves import LARGEST
from ladybayes.model.model import Model, WeightedTerm
from ladybayes.tables.schema import Kind
from ladybayes.tables.table import Table, column_called
from ladybayes.views.wording import amounts, short

MISSING_CELL = "(missing)"

_POINTS, _DEVIATIONS, _TAIL = 81, 2.5, 0.005
_FEW_CATEGORIES, _RARE = 12, 5
_MOST_CELLS, _MOST_STRONG, _MOST_CLASSES = 200, 24, 30


@dataclass(frozen=True)
class Profile:
    """A term's weighted evidence, with a mean of zero over the classes, at some values."""

    labels: list[str]
    evidence: Floats  # (values, classes)
    mass: Floats  # in proportion to how often each value occurs
    points: Floats | None = None  # the values, in order, if they are numbers

    def only(self, kept: Integers) -> "Profile":
        points = None if self.points is None else self.points[kept]
        return Profile(
            [self.labels[at] for at in kept], self.evidence[kept], self.mass[kept], points
        )

    def lean(self, label: int, against: int) -> Floats:
        """The evidence for a class over another, in log odds."""
        return self.evidence[:, label] - self.evidence[:, against]


def model_of(fitted: Any) -> Model:
    model = fitted if isinstance(fitted, Model) else None
    if model is None and hasattr(type(fitted), "model_"):
        model = fitted.model_
    if model is None:
        raise SettingError(f"A fitted ladybayes model is needed, not a {type(fitted).__name__}.")
    return model


def strongest_terms(model: Model) -> list[tuple[WeightedTerm, float]]:
    """Every term with its importance, the largest first."""
    terms = [(term, importance(model, term)) for term in model.weighted_terms()]
    return sorted(terms, key=lambda each: -each[1])


def term_called(model: Model, name: object) -> WeightedTerm:
    """A term, by its own name or by a column's name or position."""
    terms = {term.name: term for term in model.weighted_terms()}
    if name in terms:
        return terms[str(name)]
    if isinstance(name, str) and name not in model.plan.names:
        raise DataError(not_found("column", name, terms))
    column = column_called(name, model.plan.names)
    for term in sorted(terms.values(), key=lambda term: len(term.term.columns)):
        if column in term.term.columns:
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
    model: Model, weighted: WeightedTerm, table: Table | None = None, fewest: int = 1
) -> Profile:
    """Numbers span those of the table or, without one, those that the tallies suggest.

    Categories and words that occur in under `fewest` rows are left out.
    """
    term, tally, schema = weighted.term, weighted.tallies[0], model.plan.schema
    points = None
    is_numeric = has_distribution(weighted) and schema[term.columns[0]] is not Kind.CATEGORY
    if is_numeric and table is not None:
        points, mass = _numbers_among(table.floats(term.columns[0]))
        labels = amounts(points.tolist(), schema[term.columns[0]])
        evidence = evidence_at(term, points)
    elif isinstance(term, Curve):
        points, mass = _usual_numbers(term, tally)
        labels = amounts(points.tolist(), schema[term.columns[0]])
        evidence = evidence_at(term, points)
    elif isinstance(term, Dot):
        labels, evidence, mass = _strongest_features(term, tally, fewest)
    elif len(term.axes) == 1 and isinstance(axis := term.axes[0], Bins):
        rows = tally.counts[:MISSING].sum(axis=1)
        ends = rows.cumsum()
        kept = np.flatnonzero((ends > _TAIL * ends[-1]) & (ends - rows < (1 - _TAIL) * ends[-1]))
        points, evidence, mass = _middles(axis)[kept], term.table[kept], rows[kept]
        labels = amounts(points.tolist(), schema[axis.column])
    else:
        labels, evidence, mass = _common_cells(model, term, tally, fewest)
    centred = weighted.weight * (evidence - evidence.mean(axis=1, keepdims=True))
    return Profile(labels, centred, mass, points)


def has_distribution(term: WeightedTerm) -> bool:
    """Whether the term is of one column of numbers, dates or categories."""
    return len(term.term.columns) == 1 and not isinstance(term.term, Dot)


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


def _usual_numbers(curve: Curve, moments: Any) -> tuple[Floats, Floats]:
    whole = moments.pooled()
    steps = np.linspace(-_DEVIATIONS, _DEVIATIONS, _POINTS)
    with np.errstate(all="ignore"):
        points = whole.mean.item() + whole.deviation.item() * steps
        points = np.exp(points) if curve.on_log else points
    points, first = np.unique(np.rint(points) if curve.support.whole else points, return_index=True)
    possible = curve.support.holds(points)
    return points[possible], np.exp(-0.5 * steps[first[possible]] ** 2)


def _middles(bins: Bins) -> Floats:
    """A value in each bin. The two open bins are taken to be as narrow as the narrowest."""
    edges = np.array(bins.edges)
    if len(edges) < 2:
        return np.array([np.floor(edges[0]), np.floor(edges[0]) + 1]) if len(edges) else np.zeros(1)
    narrowest = np.diff(edges).min()
    edges = np.concatenate([[edges[0] - narrowest], edges, [edges[-1] + narrowest]])
    middles: Floats = edges[:-1] / 2 + edges[1:] / 2
    # Edges lie a hair off the middle between values, which must not show as 3.7e-05 for 0.
    return np.round(middles, 2 - int(np.clip(np.floor(np.log10(narrowest)), -290, 290)))


def _common_cells(
    model: Model, lookup: Lookup, tally: Any, fewest: int
) -> tuple[list[str], Floats, Floats]:
    rows = tally.counts.sum(axis=-1)
    shown, names = [], []
    for at, axis in enumerate(tally.axes):
        own = np.moveaxis(rows, at, 0).reshape(axis.n_cells, -1).sum(axis=1)
        cells = (
            nameable(own[:MISSING], fewest)
            if isinstance(axis, Levels)
            else own[:MISSING].nonzero()[0]
        )
        shown.append([*cells[:_MOST_CELLS].tolist(), axis.n_cells + MISSING])
        names.append(_cell_names(axis, model.plan.schema[axis.column], shown[-1][:-1]))
    # A term may have cells for categories that its tally lacks.
    places = [
        [*(mine.cell_of(its.names[at]) for at in cells[:-1]), MISSING]
        if isinstance(mine, Levels)
        else cells
        for mine, its, cells in zip(lookup.axes, tally.axes, shown, strict=True)
    ]
    mass, evidence = rows[np.ix_(*shown)], lookup.table[np.ix_(*places)]
    order = np.argsort(-mass, axis=None, kind="stable")[:_MOST_CELLS]
    kept = np.unravel_index(order[mass.flat[order] > fewest - 1], mass.shape)
    labels = [
        ", ".join(own[at] for own, at in zip(names, cell, strict=True))
        for cell in zip(*kept, strict=True)
    ]
    return labels, evidence[kept], mass[kept]


def _cell_names(axis: Axis, kind: Kind, cells: list[int]) -> list[str]:
    if isinstance(axis, Levels):
        return [*(short(axis.names[at]) for at in cells), MISSING_CELL]
    edges = amounts(list(axis.edges), kind)
    between = map("{} to {}".format, edges, edges[1:])
    ranges = [f"up to {edges[0]}", *between, f"over {edges[-1]}"] if edges else ["any"]
    return [*(ranges[at] for at in cells), MISSING_CELL]


def telling_features(dot: Dot, tally: Any, fewest: int) -> Floats:
    """How much evidence each word or column brought for each class, over that class's rows."""
    lifts = (
        dot.table - np.logaddexp.reduce(dot.table, axis=1, keepdims=True) + np.log(dot.n_classes)
    )
    brought: Floats = tally.totals * lifts
    if dot.vocabulary is not None:
        # No occurrence is worth more than 1, so a larger total comes from several texts.
        brought[tally.totals.sum(axis=1) <= fewest - 1] = 0.0
    return brought


def _strongest_features(dot: Dot, tally: Any, fewest: int) -> tuple[list[str], Floats, Floats]:
    """A word's evidence is that of a usual occurrence, and a column's that of a count of 1."""
    brought = telling_features(dot, tally, fewest).max(axis=1)
    kept = np.argsort(-brought, kind="stable")[:_MOST_STRONG]
    kept = kept[brought[kept] > 0]
    worth = 1.0 if dot.vocabulary is None else tally.mean_worth
    names = [short(tally.features[at]) for at in kept]
    return names, worth * dot.table[kept], tally.totals[kept].sum(axis=1)
