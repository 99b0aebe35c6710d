"""Curves of how well probabilities sort the held-out rows, and of how true they are."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.arrays import Floats, Integers
from ladybayes.data.labels import find_class
from ladybayes.display.colours import FAINT, INK, MUTED, colour
from ladybayes.display.terms import largest_classes
from ladybayes.display.wording import short_names
from ladybayes.errors import SettingError
from ladybayes.i18n import _, ngettext
from ladybayes.plots.canvas import caption, drawing, legend, takes_lang

SIZE = (4.6, 4.2)

_MOST_NAMED, _MOST_POINTS = 4, 300
_DASHES = ("-", "--", "-.", ":")


class Trace(NamedTuple):
    x: Floats
    y: Floats
    score: float


@takes_lang
def roc(
    result: Evaluation, label: object = None, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw the ROC curve of a class against the rest: by default the one looked for, or each."""

    def trace(found: Floats, false: Floats) -> Trace:
        x, y = _shares(false), _shares(found)
        return Trace(x, y, float(np.trapezoid(y, x)))

    with drawing(ax, SIZE) as ax:
        _draw_traces(ax, result, label, trace, "AUC", "lower right")
        _draw_guess(ax, 0, 1)
        caption(
            ax,
            _("ROC curve"),
            _("false alarms among the other rows"),
            _("share of the class found"),
        )
    return ax


@takes_lang
def precision_recall(
    result: Evaluation, label: object = None, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw precision against recall for a class: by default the one looked for, or each."""

    def trace(found: Floats, false: Floats) -> Trace:
        recall, precision = _shares(found), found / (found + false)
        return Trace(
            recall.repeat(2)[1:-1], precision.repeat(2), float(np.diff(recall) @ precision)
        )

    with drawing(ax, SIZE) as ax:
        is_low = as_evaluation(result).pooled["average_precision"] < 0.4
        corner = "upper right" if is_low else "lower left"
        traces = _draw_traces(ax, result, label, trace, _("mean"), corner)
        if len(traces) == 1:
            _draw_guess(ax, traces[0].y[-1], traces[0].y[-1])
        caption(
            ax,
            _("Precision and recall"),
            _("share of the class found"),
            _("share of picks that are right"),
        )
    return ax


@takes_lang
def gain(
    result: Evaluation, label: object = None, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw the share of a class that is found as rows are checked, the likeliest first."""

    def trace(found: Floats, false: Floats) -> Trace:
        x, y = _shares(found + false), _shares(found)
        return Trace(x, y, float(np.interp(0.1, x, y)))

    with drawing(ax, SIZE) as ax:
        _draw_traces(ax, result, label, trace, _("at 10%:"), "lower right")
        _draw_guess(ax, 0, 1)
        caption(ax, _("Gain"), _("rows checked, likeliest first"), _("share of the class found"))
    return ax


@takes_lang
def lift(
    result: Evaluation, label: object = None, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw how many times commoner a class is among the likeliest rows than among all."""

    def trace(found: Floats, false: Floats) -> Trace:
        x = np.arange(2, 101) / 100  # the first few rows would only show their luck
        y = np.interp(x, _shares(found + false), _shares(found)) / x
        return Trace(x, y, float(np.interp(0.1, x, y)))

    with drawing(ax, SIZE) as ax:
        traces = _draw_traces(ax, result, label, trace, _("at 10%:"), "upper right")
        _draw_guess(ax, 1, 1)
        ax.set_ylim(0, 1.25 * max((each.y.max() for each in traces), default=1))
        ax.locator_params(axis="y", nbins=5)
        ax.yaxis.set_major_formatter("×{x:g}")
        caption(ax, _("Lift"), _("rows checked, likeliest first"), _("times as many as at random"))
    return ax


@takes_lang
def ks(
    result: Evaluation, label: object = None, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw the shares of a class and of the other rows that are passed, and their widest gap.

    By default it is the class looked for, or else the largest.
    """
    at = max(_classes(result, label), key=result.class_rows.__getitem__)
    found, false = result.curve(at)
    with drawing(ax, SIZE) as ax:
        if found[-1] and false[-1]:
            x, own, others = _shares(found + false), _shares(found), _shares(false)
            kept, widest = _thinned(x, own), np.abs(own - others).argmax()
            lines = [
                *ax.plot(x[kept], own[kept], color=colour(at), lw=1.8),
                *ax.plot(x[kept], others[kept], color=MUTED, lw=1.8, ls="--"),
                *ax.plot(x[[widest, widest]], [others[widest], own[widest]], color=INK, lw=1.2),
            ]
            gap = f"KS {abs(own[widest] - others[widest]):.2f}"
            legend(
                ax,
                lines,
                [short_names(result.class_names, 16)[at], _("the other rows"), gap],
                loc="best",
            )
        _unit_square(ax, result)
        caption(ax, "KS", _("rows checked, likeliest first"), _("share passed"))
    return ax


@takes_lang
def calibration(
    result: Evaluation, label: object = None, *, ax: Axes | None = None, lang: str | None = None
) -> Axes:
    """Draw how often a class came true against the probability that it was given.

    By default it is the class looked for or, where there is none, each row's likeliest.
    """
    (at, *others), tested = _classes(result, label), result.held_out
    chances, came_true = tested.p_likeliest, tested.truth == tested.likeliest
    across = _("probability given to the likeliest class")
    if not others:
        chances, came_true = result.probability_of(at), tested.truth == at
        across = _("probability given to “{name}”", name=short_names(result.class_names, 18)[at])
    with drawing(ax, SIZE) as ax:
        _draw_guess(ax, 0, 1)
        if not np.isnan(tested.p_truth).any():  # another library's classifier may give none
            n_bins = int(np.clip(len(chances) // 25, 3, 10))
            bins = np.minimum((chances * n_bins).astype(int), n_bins - 1)
            rows = np.bincount(bins, tested.weights)
            given, observed = (
                np.bincount(bins, tested.weights * each)[rows > 0] / rows[rows > 0]
                for each in (chances, came_true)
            )
            own, sizes = colour(0 if others else at), 12 + 130 * rows[rows > 0] / rows.max()
            ax.plot(given, observed, color=own, linewidth=1.5)
            ax.scatter(
                given, observed, sizes, color=own, edgecolors="white", zorder=3, clip_on=False
            )
        _unit_square(ax, result)
        caption(ax, _("Calibration"), across, _("how often it was true"))
    return ax


def as_evaluation(result: Evaluation) -> Evaluation:
    if not isinstance(result, Evaluation):
        name = type(result).__name__
        raise SettingError(_("This plot needs what evaluate returns, not a {type}.", type=name))
    return result


def _classes(result: Evaluation, label: object) -> list[int]:
    focus, ranked = as_evaluation(result).focus, result.ranked.places
    if label is not None:
        return [find_class(label, result.classes)]
    shown: list[int] = ranked[largest_classes(result.class_rows[ranked])].tolist()
    return shown if focus is None else [focus]


def _shares(running: Floats) -> Floats:
    return np.append(0, running / running[-1])


def _thinned(x: Floats, y: Floats) -> Integers:
    """The places of a bounded number of points, evenly spread along a line."""
    travelled = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
    return np.unique(travelled.searchsorted(np.linspace(0, travelled[-1], _MOST_POINTS)))


def _draw_guess(ax: Axes, first: float, last: float) -> None:
    ax.plot([0, 1], [first, last], color=MUTED, linewidth=0.9, linestyle=":")


def _draw_traces(
    ax: Axes,
    result: Evaluation,
    label: object,
    trace: Callable[[Floats, Floats], Trace],
    score: str,
    corner: str,
) -> list[Trace]:
    """Among many classes, only the hardest are named, and the rest are grey."""
    curves = ((at, *result.curve(at)) for at in _classes(result, label))
    traces = {at: trace(found, false) for at, found, false in curves if found[-1] and false[-1]}
    named = sorted(sorted(traces, key=lambda at: traces[at].score)[:_MOST_NAMED])
    is_cut, lines = len(named) < len(traces), []
    for at, (x, y, _score) in traces.items():
        kept = _thinned(x, y)
        (line,) = ax.plot(x[kept], y[kept], color=FAINT, linewidth=1, zorder=1)
        if at in named:
            own = colour(named.index(at) if is_cut else at)
            line.set(color=own, linewidth=1.8, linestyle=_DASHES[named.index(at)], zorder=3)
            lines.append(line)
    if lines:
        names = short_names(result.class_names, 16)
        title = _("the hardest of {n}", n=len(traces)) if is_cut else None
        entries = [f"{names[at]} ({score} {traces[at].score:.2f})" for at in named]
        legend(ax, lines, entries, loc=corner, title=title, title_fontsize=9)
    else:
        ax.text(0.5, 0.8, _("The test rows lack a class to compare."), ha="center", color=MUTED)
    _unit_square(ax, result)
    return list(traces.values())


def _unit_square(ax: Axes, result: Evaluation) -> None:
    rows = ngettext("{n:,} test row", "{n:,} test rows", len(result.held_out.rows))
    ax.set_title(rows, loc="right", fontsize=8, color=MUTED)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set(
            major_locator=MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]),
            major_formatter=PercentFormatter(1, 0),
        )
