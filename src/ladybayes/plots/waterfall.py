"""One row's evidence, added up term by term."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ladybayes.analysis.explain import Explanation, explain
from ladybayes.display.colours import MUTED, sides
from ladybayes.display.terms import model_of
from ladybayes.display.wording import percent, short, short_names
from ladybayes.errors import DataError, SettingError
from ladybayes.i18n import _, ngettext
from ladybayes.plots.canvas import caption, drawing, takes_lang


@takes_lang
def waterfall(
    model: Any,
    X: Any = None,
    row: int = 0,
    *,
    label: object = None,
    most: int = 12,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """Draw how a row's log odds build up, for a class against its strongest rival.

    Parameters
    ----------
    model : a fitted model, or an explanation, which needs no X
    row : int
        The row's position, from 0.
    label : optional
        The class. By default it is the prediction.
    most : int
        How many terms get a bar each. The weaker ones share one.
    """
    why = _explanation(model, X, row)
    chosen, rival = why.rivals(0, label)
    if chosen == rival or not np.isfinite(why.base[[chosen, rival]]).all():
        raise DataError(_("This plot needs two classes with a prior above 0."))
    reasons = why.reasons(0, label)
    steps = [(_("before any evidence"), why.base[chosen] - why.base[rival])]
    steps += [
        (f"{short(each.term, 28)} = {short(each.value, 20) or _('missing')}", each.evidence)
        for each in reasons[:most]
    ]
    if rest := reasons[most:]:
        others = ngettext("{n:,} other term", "{n:,} other terms", len(rest))
        steps.append((others, sum(each.evidence for each in rest)))
    sizes = np.array([size for _name, size in steps])
    ends = sizes.cumsum()
    names = short_names(why.model.class_names, 24)

    with drawing(ax, (8, 1.5 + 0.33 * len(steps))) as ax:
        places = np.arange(len(steps) + 1)
        widths, lefts = np.append(sizes, ends[-1]), np.append(ends - sizes, 0.0)
        up, down = sides(chosen, len(names))
        colours = [MUTED, *(up if size >= 0 else down for size in sizes[1:]), MUTED]
        ax.use_sticky_edges = False
        bars = ax.barh(places, widths, 0.64, lefts, color=colours)
        ax.bar_label(bars, [f"{width:+z.2f}" for width in widths], padding=3, fontsize=9)
        ax.vlines(ends, places[:-1] + 0.32, places[1:] - 0.32, color=MUTED, linewidth=0.8)
        ax.axvline(0, color=MUTED, linewidth=0.8, linestyle=":", zorder=0)
        ax.set_yticks(places, [*(name for name, _size in steps), _("total")])
        ax.set_ylim(len(steps) + 0.6, -0.6)
        ax.margins(x=0.14)
        first, second = (
            f"{names[at]} ({percent(why.probabilities[0, at], 1)})" for at in (chosen, rival)
        )
        caption(
            ax,
            _("{first} against {second}", first=first, second=second),
            _(
                "← for {left}  |  log odds  |  for {right} →",
                left=names[rival],
                right=names[chosen],
            ),
        )
    return ax


def _explanation(model: Any, X: Any, row: int) -> Explanation:
    if isinstance(model, Explanation):
        model, X = model.model, model.table
    if X is None:
        raise SettingError(_("A waterfall needs a model and rows, or else an explanation."))
    table = model_of(model).read(X)
    if not -len(table) <= row < len(table):
        raise DataError(
            _("There is no row {row} among {n:,}, which count from 0.", row=row, n=len(table))
        )
    return explain(model_of(model), table[np.array([row % len(table)])])
