"""What a model believes of a column in each class, over what the rows show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ladybayes.analysis.labelled_rows import coded_after
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import Labels, as_labels
from ladybayes.data.table import Table
from ladybayes.display.colours import INK, colour
from ladybayes.display.privacy import Nameable, nameable_in
from ladybayes.display.terms import has_distribution, largest_classes, model_of, term_called
from ladybayes.display.wording import short, short_names
from ladybayes.errors import DataError, SettingError, not_found
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.plots.canvas import (
    caption,
    drawing,
    grid,
    largest_of,
    legend,
    slant_if_crowded,
    takes_lang,
    value_axis,
)
from ladybayes.plots.profiles import commonest
from ladybayes.plots.ranges import histogram_edges
from ladybayes.scoring.axes import MISSING, Bins, Levels
from ladybayes.scoring.forms import CONSTANT, LARGEST, SHARPNESS, Curve, Lookup
from ladybayes.scoring.scorer import evidence_at

_MOST_OVERLAID, _MOST_CATEGORIES, _MOST_COLUMNS = 3, 10, 12


class ClassShares(NamedTuple):
    """Shares of each class's rows by bin or category, observed and fitted, as (places, classes)."""

    edges: Floats
    observed: Floats
    points: Floats
    fitted: Floats
    names: list[str] | None = None  # of the categories


@takes_lang
def distribution(
    model: Any, X: Any, y: Any, column: object, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw each class's fitted distribution of a column, as a line over its histogram."""
    model = model_of(model)
    table = model.read(X)
    term, labels = term_called(model, column), as_labels(y, len(table))
    return draw_distribution(model, term, table, labels, nameable_in(table), ax)


@takes_lang
def distributions(
    model: Any,
    X: Any,
    y: Any,
    columns: Sequence[object] | None = None,
    *,
    axes: Any = None,
    lang: str | None = None,
) -> list[Axes]:
    """Draw `distribution` for several columns: by default, the twelve most important."""
    model = model_of(model)
    table = model.read(X)
    labels = as_labels(y, len(table))
    if columns is None:
        terms = list(filter(has_distribution, model.terms))
        terms = sorted(terms, key=lambda term: -term.importance)[:_MOST_COLUMNS]
    else:
        terms = [term_called(model, column) for column in columns]
    if not terms:
        raise DataError(_("There is no column of numbers, dates or categories to draw."))
    places = grid(len(terms), (4.4, _height(model))) if axes is None else list(np.ravel(axes))
    if len(places) < len(terms):
        raise SettingError(
            _("{axes} axes are too few for {n} columns.", axes=len(places), n=len(terms))
        )
    nameable, pairs = nameable_in(table), zip(terms, places, strict=False)
    return [draw_distribution(model, term, table, labels, nameable, ax) for term, ax in pairs]


def draw_distribution(
    model: Model,
    term: DescribedTerm,
    table: Table,
    labels: Labels,
    nameable: Nameable,
    ax: Axes | None,
) -> Axes:
    if not has_distribution(term):
        raise DataError(
            _(
                "{name!r} is not one column's own distribution. plots.effect draws it.",
                name=term.name,
            )
        )
    labels = coded_after(model.classes, labels)
    if len(labels.classes) > len(model.classes):
        raise DataError(not_found(_("class"), labels.classes[-1], model.class_names))
    if isinstance(term.density, Lookup) and isinstance(levels := term.density.axes[0], Levels):
        shares = _of_categories(term.density, levels, table, labels, nameable)
    else:
        shares = _of_numbers(term, table.floats(term.columns[0]), labels)
    with drawing(ax, (5.5, 1.15 * _height(model))) as ax:
        caption(ax, f"{short(term.name, 30)} ({term.family})")
        if len(model.classes) <= _MOST_OVERLAID:
            _draw_overlaid(ax, shares, model.class_names)
        else:
            _draw_ridges(ax, shares, model.class_names, largest_classes(model.class_counts))
        if shares.names is None:
            value_axis(ax, shares.edges[0], shares.edges[-1], model.inputs.schema[term.name])
        else:
            ax.set_xticks(shares.points, shares.names)
            slant_if_crowded(ax, 36)
    return ax


def _height(model: Model) -> float:
    return max(3.1, 1 + 0.19 * len(largest_classes(model.class_counts)))


def _draw_overlaid(ax: Axes, shares: ClassShares, names: list[str]) -> None:
    """A few classes share the axes. Their bars of a category stand side by side."""
    handles, width = [], 0.8 / len(names)
    for label in range(len(names)):
        heights = shares.observed[:, label], shares.fitted[:, label]
        shift = width * (label + 0.5) - 0.4
        handles.append(_draw_class(ax, shares, *heights, colour(label), shift=shift, width=width))
    ax.set_ylim(0, 1.22 * _tallest(shares, np.arange(len(names))))
    ax.yaxis.set_major_formatter(lambda share, _place: f"{100 * share:g}%")
    ax.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    ax.set_ylabel(_("share of the class"))
    options = {"ncols": len(names), "handlelength": 1.2, "columnspacing": 1, "borderpad": 0}
    legend(ax, handles, short_names(names, 42 // len(names)), loc="upper right", **options)


def _draw_ridges(ax: Axes, shares: ClassShares, names: list[str], shown: Integers) -> None:
    """Each class has a line of its own, and is scaled to fill it."""
    floors, tallest = np.arange(len(shown))[::-1], _tallest(shares, shown)
    for floor, label in zip(floors, shown, strict=True):
        observed, fitted = shares.observed[:, label], shares.fitted[:, label]
        scale = 0.9 / max(observed.max(initial=0.0), 0.3 * tallest)
        _draw_class(ax, shares, scale * observed, np.minimum(scale * fitted, 1.3), colour(0), floor)
    ax.set_yticks(floors + 0.4, short_names([names[at] for at in shown], 16), color=INK, size=8)
    ax.set(ylim=(0, len(shown) + 0.3), ylabel=largest_of(len(shown), len(names)))


def _tallest(shares: ClassShares, shown: Integers) -> float:
    """The height to make room for. A spike of a fitted curve may run off the top."""
    observed = shares.observed[:, shown].max(initial=0.0) or 1.0
    return float(np.clip(shares.fitted[:, shown].max(initial=0.0), observed, 1.5 * observed))


def _draw_class(
    ax: Axes,
    shares: ClassShares,
    observed: Floats,
    fitted: Floats,
    ink: str,
    floor: float = 0,
    shift: float = 0,
    width: float = 0.8,
) -> Artist:
    """Draw bars and the fitted line over them, and give the line."""
    if shares.names is None:
        ax.stairs(
            floor + observed, shares.edges, baseline=floor, fill=True, color=ink, alpha=0.3, lw=0
        )
        return ax.plot(shares.points, floor + fitted, color=ink, lw=1.5)[0]
    middles = shares.points + shift
    ax.bar(middles, observed, width, floor, color=ink, alpha=0.45, linewidth=0)
    return ax.hlines(floor + fitted, middles - width / 2, middles + width / 2, color=ink, lw=1.7)


def counts_by_class(cells: Array, n_cells: int, labels: Labels) -> Floats:
    counts = np.zeros((n_cells, len(labels.classes)))
    np.add.at(counts, (cells, labels.codes), labels.row_weights)
    return counts


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / np.maximum(counts.sum(axis=0), 1e-300))


def _of_categories(
    lookup: Lookup, levels: Levels, table: Table, labels: Labels, nameable: Nameable
) -> ClassShares:
    counts = counts_by_class(levels.cells_in(table), levels.n_cells, labels)[:MISSING]
    kept = commonest(levels, counts.sum(axis=1), nameable)[:_MOST_CATEGORIES]
    if all(levels.names[at].isdecimal() for at in kept):
        kept.sort(key=lambda at: float(levels.names[at]))
    fitted = _shares(np.exp(lookup.table[:MISSING]))[kept]
    names, edges = short_names([levels.names[at] for at in kept], 20), np.arange(len(kept) + 1.0)
    return ClassShares(edges, _shares(counts)[kept], edges[:-1], fitted, names)


def _of_numbers(term: DescribedTerm, values: Floats, labels: Labels) -> ClassShares:
    present = np.flatnonzero(np.isfinite(values))
    values, density = values[present], term.density
    edges = histogram_edges(values)
    # The first and the last cell hold what lies beyond the picture.
    cells = np.searchsorted(edges, values) + (values == edges[0])
    observed = _shares(counts_by_class(cells, len(edges) + 1, labels[present]))[1:-1]
    if isinstance(density, Curve):
        points = np.linspace(edges[0], edges[-1], 160)
        points = np.unique(np.rint(points)) if density.support.whole else points
        points = points[density.support.holds(points)]
        return ClassShares(
            edges, observed, points, _density(density, points) * (edges[1] - edges[0])
        )
    assert isinstance(density, Lookup) and isinstance(density.axes[0], Bins)
    inner = np.array(density.axes[0].edges)
    ends = np.array([min([edges[0], *inner[:1]]), *inner, max([edges[-1], *inner[-1:]])])
    likelihoods = np.exp(density.table[:MISSING].clip(max=700))
    # A table holds either each bin's probability or the density in it: whichever sums to 1.
    candidates = likelihoods, likelihoods * np.diff(ends)[:, None]
    mass = _shares(min(candidates, key=lambda each: np.abs(each.sum(axis=0) - 1).max()))
    below = [np.interp(edges, ends, np.append(0, own.cumsum())) for own in mass.T]
    return ClassShares(edges, observed, edges[:-1] / 2 + edges[1:] / 2, np.diff(below).T)


def _density(curve: Curve, points: Floats) -> Floats:
    """The curve without its guards, and with each normal density's area set to 1."""
    coefficients = curve.coefficients.copy()
    normals = coefficients[coefficients[..., SHARPNESS] > 0]
    normals[:, CONSTANT] = np.log(normals[:, SHARPNESS] / np.sqrt(np.pi))
    coefficients[coefficients[..., SHARPNESS] > 0] = normals
    limits = np.array([[max(curve.support.least, -LARGEST), LARGEST]])
    bare = replace(curve, coefficients=coefficients, limits=limits, floors=np.array([np.inf]))
    logs = evidence_at(bare, points) + curve.log_base_measure(points)[:, None]
    density: Floats = np.exp(logs.clip(max=300)) * coefficients.any()
    return density
