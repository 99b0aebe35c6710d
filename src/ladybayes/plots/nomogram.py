"""A whole model on one sheet: read each column's points, add them, and read the probability."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from rich.cells import cell_len

from ladybayes.data.labels import find_class
from ladybayes.data.table import Table
from ladybayes.display.colours import FAINT, INK, sides
from ladybayes.display.terms import is_joint, model_of, strongest_terms, title_of
from ladybayes.display.wording import short, short_names
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.plots.canvas import caption, drawing, round_values, takes_lang
from ladybayes.plots.profiles import profile_of

_CHARACTERS_ACROSS = 115
_CHANCES = (0.5, 0.01, 0.99, 0.1, 0.9, 0.25, 0.75, 0.05, 0.95, 0.001, 0.999, 0.4, 0.6)

Marks = list[tuple[float, str]]


@takes_lang
def nomogram(
    model: Any,
    X: Any = None,
    *,
    label: object = None,
    against: object = None,
    most: int = 20,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """Draw each term's values on one scale of log odds, the most important term first.

    Parameters
    ----------
    X : optional
        Rows from which to take each number column's range.
    label, against : optional
        The two classes to compare. By default, the positive class and the commonest other one.
    most : int
        How many terms to show.
    """
    model = model_of(model)
    first = model.scoring.decision.positive if label is None else find_class(label, model.classes)
    others = np.where(np.arange(len(model.classes)) == first, -1, model.scoring.priors)
    second = int(others.argmax()) if against is None else find_class(against, model.classes)
    if first == second or not model.scoring.priors[[first, second]].all():
        raise DataError(_("This plot needs two classes with a prior above 0."))
    terms = strongest_terms(model)
    table = None if X is None else model.read(X)
    drawn = [term for term in terms if not is_joint(term)][:most]
    scales = [_marks(model, term, table, first, second) for term in drawn]

    base = model.scoring.base[first] - model.scoring.base[second]
    # The last scale always reaches from a chance of 9% to one of 91%.
    ends = [-base - 2.3, -base + 2.3, 0.0, *(place for marks in scales for place, _label in marks)]
    low, high = min(ends) - 0.06 * np.ptp(ends), max(ends) + 0.06 * np.ptp(ends)
    chances = [(np.log(p / (1 - p)) - base, f"{100 * p:g}%") for p in _CHANCES]
    names = short_names([model.class_names[at] for at in (first, second)], 24)
    with drawing(ax, (10, 1.9 + 0.52 * len(scales))) as ax:
        for row, marks in enumerate(scales):
            _draw_scale(ax, row, marks, high - low, sides(first, len(model.classes)))
        last = len(scales) + 0.3
        chances = [each for each in chances if low < each[0] < high]
        _draw_scale(ax, last, chances, high - low, (INK, INK))
        rows = [
            *(short(title_of(term), 28) for term in drawn),
            _("sum → chance of {name}", name=names[0]),
        ]
        ax.set_yticks([*range(len(scales)), last], rows)
        ax.set(xlim=(low, high), ylim=(last + 0.7, -0.7))
        ax.grid(axis="x", color=FAINT, linewidth=0.6)
        notes = [_("Points (log odds). Add each column's, and find the sum on the last line.")]
        if len(model.classes) > 2:
            notes.append(_("That is the chance if the class is one of these two."))
        if any(is_joint(term) for term in terms):
            notes.append(_("A joint Gaussian has no scale, and is left out of the sum."))
        caption(
            ax, _("{first} against {second}", first=names[0], second=names[1]), "\n".join(notes)
        )
        if len(scales) < len(terms):
            cut = _("{shown} of {n:,} terms", shown=len(scales), n=len(terms))
            ax.set_title(cut, loc="right", fontsize=9)
    return ax


def _marks(
    model: Model, term: DescribedTerm, table: Table | None, label: int, against: int
) -> Marks:
    """Values and their places on the scale, those most worth a label first."""
    profile, kind = profile_of(model, term, table), model.inputs.schema[term.columns[0]]
    if not len(log_odds := profile.log_odds(label, against)):
        return []
    labels = [text.replace("\n", ", ") for text in profile.labels]
    marks = list(zip(log_odds.tolist(), labels, strict=True))
    ends = [marks[log_odds.argmax()], marks[log_odds.argmin()]]
    if profile.points is not None and len(log_odds) > 10:
        values, labels = round_values(profile.points[0], profile.points[-1], kind, 10)
        marks = list(zip(np.interp(values, profile.points, log_odds).tolist(), labels, strict=True))
    return [*ends, *marks]


def _draw_scale(ax: Axes, row: float, marks: Marks, span: float, colours: tuple[str, str]) -> None:
    """Labels go above the line where there is room, or else below it, or else are left out."""
    places = np.array([place for place, _label in marks] or [0.0])
    for side, colour in zip((np.maximum, np.minimum), colours, strict=True):
        ends = side([places.min(), places.max()], 0)
        ax.plot(ends, [row, row], color=colour, linewidth=2.5, solid_capstyle="butt")
    by_label = {label: place for place, label in marks}
    taken: dict[int, list[tuple[float, float]]] = {-1: [], 1: []}
    for label, place in zip(short_names(list(by_label), 30), by_label.values(), strict=True):
        half = (cell_len(label) + 1.5) / 2 * span / _CHARACTERS_ACROSS
        for down, others in taken.items():
            if all(abs(place - other) > half + theirs for other, theirs in others):
                others.append((place, half))
                ax.plot([place, place], [row, row + 0.13 * down], color=INK, linewidth=0.8)
                align = "top" if down > 0 else "bottom"
                ax.text(place, row + 0.15 * down, label, ha="center", va=align, fontsize=8)
                break
