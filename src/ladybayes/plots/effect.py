"""One term's evidence, across the values of its columns."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from rich.cells import cell_len

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.display.colours import AGAINST, FOR, INK, MUTED
from ladybayes.display.privacy import Nameable, nameable_by_counts
from ladybayes.display.terms import is_joint, largest_classes, model_of, term_called, title_of
from ladybayes.display.wording import short, short_names, times
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.plots.canvas import (
    caption,
    drawing,
    largest_of,
    slant_if_crowded,
    takes_lang,
    value_axis,
)
from ladybayes.plots.joint import draw_joint
from ladybayes.plots.profiles import Profile, as_rules, profile_of, slice_of
from ladybayes.scoring.calendar import CALENDAR_PARTS
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.quadratic import Quadratic

_MOST_VALUES, _MOST_RULES = 12, 6
_FACTORS = (1.1, 1.2, 1.5, 2, 3, 5, 10, 30, 100, 1000, 10**6)
_DIVERGING = LinearSegmentedColormap.from_list("against_for", [AGAINST, "white", FOR])


@takes_lang
def effect(
    model: Any, column: object, X: Any = None, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw which values of a column, interaction or text speak for which class, and how strongly.

    With `X`, a number column is drawn over the range that it has there.
    """
    model = model_of(model)
    term, table = term_called(model, column), None if X is None else model.read(X)
    return draw_effect(model, term, table, nameable_by_counts(term), ax)


def draw_effect(
    model: Model, term: DescribedTerm, table: Table | None, nameable: Nameable, ax: Axes | None
) -> Axes:
    if isinstance(term.form, Quadratic) and is_joint(term):
        with drawing(ax, (5.5, 4.2)) as ax:
            draw_joint(ax, model, term.form)
        return ax
    profile = profile_of(model, as_rules(term), table, nameable)
    names, kind = short_names(model.class_names, 16), model.inputs.schema[term.columns[0]]
    shown = largest_classes(model.class_counts)
    n_axes = len(term.form.axes) if isinstance(term.form, Lookup) else 1
    if profile.points is None and term.id.role not in CALENDAR_PARTS:
        profile = _strongest_values(profile, _MOST_VALUES if n_axes == 1 else _MOST_RULES)
    with drawing(ax, (5.5, 3.6 + 0.08 * len(shown))) as ax:
        caption(ax, short(title_of(term)))
        if n_axes == len(names) == 2:
            _draw_pair(ax, model, term, nameable)
        elif not profile.labels:
            ax.set_axis_off()
            ax.text(0.5, 0.5, _("No value is common enough to show."), ha="center", color=MUTED)
        elif n_axes > 1:
            _draw_rules(ax, profile, term, names)
        elif len(names) != 2:
            _draw_grid(ax, profile, names, shown, kind)
        elif profile.points is None:
            _draw_bars(ax, profile.log_odds(1, 0), short_names(profile.labels, 24), names)
        else:
            _draw_curve(ax, profile, names, kind)
    return ax


def _strongest_values(profile: Profile, most: int) -> Profile:
    """The values that bring most evidence, for each class in turn. Numerals are put in order."""
    brought = np.sqrt(profile.mass) * np.ptp(profile.scores, axis=1)
    order = np.argsort(-brought, kind="stable")
    favoured = profile.scores[order].argmax(axis=1)
    turns = np.tril(favoured[:, None] == favoured).sum(axis=1)  # each value's rank in its class
    kept = order[np.argsort(turns, kind="stable")[:most]]
    if all(profile.labels[at].isdecimal() for at in kept):
        return profile.only(np.array(sorted(kept, key=lambda at: int(profile.labels[at])), int))
    return profile.only(kept[np.argsort(-profile.evidence[kept, -1], kind="stable")])


def _odds_ticks(low: float, high: float, most: float) -> tuple[list[float], list[str]]:
    """A few places on a scale of log odds, named by what they multiply the odds by."""
    ticks, gap = [0.0], (high - low) / most
    for place in np.log(_FACTORS).tolist():
        if place - ticks[-1] >= gap:
            ticks.append(place)
    ticks = [tick for tick in sorted({*ticks, *(-tick for tick in ticks)}) if low <= tick <= high]
    return ticks, [times(tick) for tick in ticks]


def _draw_curve(ax: Axes, profile: Profile, names: list[str], kind: Kind) -> None:
    points, heights = profile.points, profile.log_odds(1, 0)
    assert points is not None
    for side, colour, name, place in ((1, FOR, names[1], 0.97), (-1, AGAINST, names[0], 0.03)):
        where: Any = side * heights > 0
        ax.fill_between(points, heights, 0, where, True, color=colour, alpha=0.3, lw=0)
        arrow, align = ("↑", "top") if side > 0 else ("↓", "bottom")
        text = f"{arrow} {_('for “{name}”', name=name)}"
        ax.text(0.02, place, text, color=colour, va=align, fontsize=9, transform=ax.transAxes)
    ax.plot(points, heights, color=INK, lw=1.5, marker="o" * (len(points) < 10), markersize=4)
    ax.axhline(0, color=MUTED, linewidth=0.8)
    room = 0.2 * max(np.ptp([*heights, 0.0]), 1.0)
    low, high = min(heights.min(), 0) - room, max(heights.max(), 0) + room
    ax.set_yticks(*_odds_ticks(low, high, 7))
    ax.set(ylim=(low, high), ylabel=_("multiplies the odds by"))
    value_axis(ax, points[0], points[-1], kind)


def _draw_bars(ax: Axes, lengths: Floats, labels: list[str], names: list[str]) -> None:
    places = np.arange(len(labels))
    ax.barh(places, lengths, 0.68, color=[FOR if each > 0 else AGAINST for each in lengths])
    ax.axvline(0, color=MUTED, linewidth=0.8)
    ax.set_yticks(places, labels, size=9 if len(labels) <= _MOST_VALUES else 6.5)
    spare = 0.6 + max(5 - len(places), 0) / 2
    limit = 1.1 * max(np.abs(lengths).max(), 0.5)
    ax.set_xticks(*_odds_ticks(-limit, limit, 4.5))
    ax.set(xlim=(-limit, limit), ylim=(len(places) - 1 + spare, -spare))
    sides = _("← for “{left}”  |  for “{right}” →", left=names[0], right=names[1])
    ax.set_xlabel(sides, loc="center" if cell_len(sides) < 36 else "right")  # or it may be cut off


def _draw_rules(ax: Axes, profile: Profile, term: DescribedTerm, names: list[str]) -> None:
    """A bar for each telling combination of values, with a line for each of its columns."""
    columns = short_names(term.columns, 14)
    rules = [
        "\n".join(map("{}: {}".format, columns, (short(value, 16) for value in label.split("\n"))))
        for label in profile.labels
    ]
    evidence = profile.evidence
    is_two = len(names) == 2
    _draw_bars(ax, profile.log_odds(1, 0) if is_two else evidence.max(axis=1), rules, names)
    ax.tick_params(axis="y", labelsize=7.5)
    if not is_two:
        ax.set(xlim=(0, None), xlabel=_("against the average class"))
        for place, label in enumerate(evidence.argmax(axis=1)):
            text = " " + _("for “{name}”", name=names[label])
            ax.text(0, place, text, va="center", color=INK, fontsize=8)
            ax.patches[place].set_alpha(0.35)


def _draw_pair(ax: Axes, model: Model, term: DescribedTerm, nameable: Nameable) -> None:
    """One column runs across and the other up. A cell with no rows is blank."""
    cells = slice_of(model, term, _MOST_VALUES, nameable)
    if cells.rows.any():
        log_odds = np.where(cells.rows > 0, cells.scores[..., 1] - cells.scores[..., 0], 0.0)
        across, up = (np.arange(len(names) + 1) - 0.5 for names in cells.names)
        low, high = (_("for “{name}”", name=name) for name in short_names(model.class_names, 10))
        _shade(ax, across, up, log_odds.T, low, high)
    for axis, names, column in zip((ax.xaxis, ax.yaxis), cells.names, term.columns, strict=True):
        step = 1 if len(names) <= _MOST_VALUES else len(names) // 6
        axis.set_ticks(range(len(names))[::-step], short_names(names, 17)[::-step], size=8)
        axis.set_label_text(short(column, 28))
    slant_if_crowded(ax, 24)


def _draw_grid(ax: Axes, profile: Profile, names: list[str], shown: Integers, kind: Kind) -> None:
    evidence, points = profile.evidence[:, shown].T, profile.points
    if points is None or len(points) < 2:
        edges = np.arange(len(profile.labels) + 1) - 0.5
        step = 1 + (len(profile.labels) > _MOST_VALUES)
        ax.set_xticks(edges[:-1:step] + 0.5, short_names(profile.labels, 16)[::step])
        slant_if_crowded(ax, 28)
    else:
        middles = points[:-1] / 2 + points[1:] / 2
        first, last = 2 * points[0] - middles[0], 2 * points[-1] - middles[-1]
        edges = np.concatenate([[first], middles, [last]])
        value_axis(ax, first, last, kind)
    rows = np.arange(len(shown) + 1) - 0.5
    _shade(ax, edges, rows, evidence, _("against"), _("for"))
    ax.set_yticks(rows[:-1] + 0.5, [names[at] for at in shown], size=9 if len(shown) < 15 else 8)
    ax.set(ylim=(rows[-1], rows[0]), ylabel=largest_of(len(shown), len(names)))


def _shade(ax: Axes, across: Any, up: Any, evidence: Floats, low: str, high: str) -> None:
    limit = max(float(np.quantile(np.abs(evidence), 0.98)), 0.5)
    mesh = ax.pcolormesh(across, up, evidence, cmap=_DIVERGING, vmin=-limit, vmax=limit)
    mesh.set_rasterized(True)
    bar = ax.figure.colorbar(mesh, ax.inset_axes((1.03, 0.1, 0.035, 0.8)))
    labels = [f"{times(limit)}\n{low}", times(0), f"{high}\n{times(limit)}"]
    bar.set_ticks([-limit, 0, limit], labels=labels)
    bar.ax.tick_params(labelsize=8, length=0)
    bar.ax.spines[:].set_visible(False)
