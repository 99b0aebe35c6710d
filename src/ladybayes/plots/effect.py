"""One term's evidence, across the values of its column."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.display.wording import short
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.plots.canvas import caption, drawing, slant_if_crowded, value_axis
from ladybayes.plots.colours import AGAINST, DIVERGING, FOR, INK, MUTED
from ladybayes.plots.profiles import (
    Profile,
    largest_classes,
    model_of,
    profile_of,
    slice_of,
    term_called,
)
from ladybayes.scoring.forms import Lookup

_MOST_VALUES = 12


def effect(model: Any, column: object, X: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw which values of a column, pair or text speak for which class, and how strongly.

    With `X`, a number column is drawn over the range that it has there.
    """
    model = model_of(model)
    term, table = term_called(model, column), None if X is None else model.read(X)
    if is_pair_of_two_classes(term):
        return draw_pair(model, term, ax)
    return draw_effect(model, term, profile_of(model, term, table), ax)


def is_pair_of_two_classes(term: DescribedTerm) -> bool:
    return isinstance(term.form, Lookup) and len(term.form.axes) == term.form.n_classes == 2


def draw_pair(model: Model, term: DescribedTerm, ax: Axes | None, fewest: int = 1) -> Axes:
    """One column runs across and the other up. A cell with no rows is blank."""
    cells = slice_of(model, term, _MOST_VALUES, fewest)
    log_odds = cells.evidence[..., 1] - cells.evidence[..., 0]
    across, up = (np.arange(len(names) + 1) - 0.5 for names in cells.names)
    with drawing(ax, (5.5, 4.2)) as ax:
        caption(ax, short(term.name))
        if cells.mass.any():
            sides = [f"for {short(name, 8)}" for name in model.class_names]
            _shade(ax, across, up, np.where(cells.mass > 0, log_odds, 0.0).T, sides[0], sides[1])
        for axis, names, column in zip(
            (ax.xaxis, ax.yaxis), cells.names, term.columns, strict=True
        ):
            step = 1 if len(names) <= _MOST_VALUES else len(names) // 6
            places = range(len(names))[::-step]
            axis.set_ticks(places, [short(names[at], 13) for at in places], size=8)
            axis.set_label_text(short(column, 28))
        slant_if_crowded(ax, 24)
    return ax


def draw_effect(model: Model, term: DescribedTerm, profile: Profile, ax: Axes | None) -> Axes:
    names = [short(name, 16) for name in model.class_names]
    kind = model.inputs.schema[term.columns[0]]
    shown = largest_classes(model.class_counts)
    if profile.points is None:
        profile = _strongest_values(profile)
    with drawing(ax, (5.5, 3.4 + 0.08 * len(shown))) as ax:
        caption(ax, short(term.name))
        if not profile.labels:
            ax.set_axis_off()
            ax.text(0.5, 0.5, "No value is common enough to show.", ha="center", color=MUTED)
        elif len(names) != 2:
            _draw_grid(ax, profile, names, shown, kind)
        elif profile.points is None:
            _draw_bars(ax, profile, names)
        else:
            _draw_curve(ax, profile, names, kind)
    return ax


def _strongest_values(profile: Profile) -> Profile:
    """The values that bring most evidence. Categories that are numbers are put in order."""
    brought = np.sqrt(profile.mass) * np.ptp(profile.evidence, axis=1)
    kept = np.argsort(-brought, kind="stable")[:_MOST_VALUES]
    if all(profile.labels[at].isdecimal() for at in kept):
        return profile.only(np.array(sorted(kept, key=lambda at: int(profile.labels[at])), int))
    return profile.only(kept[np.argsort(-profile.evidence[kept, -1], kind="stable")])


def _draw_curve(ax: Axes, profile: Profile, names: list[str], kind: Kind) -> None:
    points, log_odds = profile.points, profile.log_odds(1, 0)
    assert points is not None
    room = 0.2 * max(np.ptp([*log_odds, 0.0]), 1.0)
    for side, colour, name, height in ((1, FOR, names[1], 0.97), (-1, AGAINST, names[0], 0.03)):
        where: Any = side * log_odds > 0
        ax.fill_between(
            points, log_odds, where=where, interpolate=True, color=colour, alpha=0.3, lw=0
        )
        arrow, align = ("↑", "top") if side > 0 else ("↓", "bottom")
        text = f"{arrow} for {name}"
        ax.text(0.02, height, text, color=colour, va=align, fontsize=9, transform=ax.transAxes)
    ax.plot(
        points, log_odds, color=INK, linewidth=1.5, marker="o" * (len(points) < 10), markersize=4
    )
    ax.axhline(0, color=MUTED, linewidth=0.8)
    ax.set_ylim(min(log_odds.min(), 0) - room, max(log_odds.max(), 0) + room)
    ax.locator_params(axis="y", nbins=5)
    ax.set_ylabel("evidence (log odds)")
    value_axis(ax, points[0], points[-1], kind)


def _draw_bars(ax: Axes, profile: Profile, names: list[str]) -> None:
    log_odds, places = profile.log_odds(1, 0), np.arange(len(profile.labels))
    ax.barh(places, log_odds, 0.68, color=[FOR if each > 0 else AGAINST for each in log_odds])
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.set_yticks(places, [short(label, 24) for label in profile.labels])
    spare = 0.6 + max(5 - len(places), 0) / 2
    limit = 1.1 * max(np.abs(log_odds).max(), 0.5)
    ax.set(xlim=(-limit, limit), ylim=(len(places) - 1 + spare, -spare))
    ax.locator_params(axis="x", nbins=5)
    ax.set_xlabel(f"← for {short(names[0], 12)}  |  for {short(names[1], 12)} →")


def _draw_grid(ax: Axes, profile: Profile, names: list[str], shown: Integers, kind: Kind) -> None:
    evidence, points = profile.evidence[:, shown].T, profile.points
    if points is None or len(points) < 2:
        edges = np.arange(len(profile.labels) + 1) - 0.5
        labels = [short(label, 16) for label in profile.labels]
        ax.set_xticks(edges[:-1] + 0.5, labels)
        slant_if_crowded(ax, 28)
    else:
        middles = points[:-1] / 2 + points[1:] / 2
        edges = np.concatenate(
            [[2 * points[0] - middles[0]], middles, [2 * points[-1] - middles[-1]]]
        )
        value_axis(ax, edges[0], edges[-1], kind)
    rows = np.arange(len(shown) + 1) - 0.5
    _shade(ax, edges, rows, evidence, "against", "for")
    ax.set_yticks(rows[:-1] + 0.5, [names[at] for at in shown], size=9 if len(shown) < 15 else 7.5)
    ax.set_ylim(rows[-1], rows[0])
    if len(shown) < len(names):
        ax.set_ylabel(f"the {len(shown)} largest of {len(names):,} classes")


def _shade(ax: Axes, across: Any, up: Any, evidence: Floats, low: str, high: str) -> None:
    limit = max(float(np.quantile(np.abs(evidence), 0.98)), 0.5)
    mesh = ax.pcolormesh(across, up, evidence, cmap=DIVERGING, vmin=-limit, vmax=limit)
    mesh.set_rasterized(True)
    bar = ax.figure.colorbar(mesh, ax.inset_axes((1.03, 0.1, 0.035, 0.8)))
    bar.set_ticks([-limit, 0, limit], labels=[f"−{limit:.1f}\n{low}", "0", f"{high}\n+{limit:.1f}"])
    bar.ax.tick_params(labelsize=8, length=0)
    bar.ax.spines[:].set_visible(False)
