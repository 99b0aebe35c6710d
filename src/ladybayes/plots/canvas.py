"""Making axes, and labelling them in plain text."""

# mypy: allow-untyped-calls

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from rich.cells import cell_len

from ladybayes.data.schema import Kind
from ladybayes.display.colours import FAINT, MUTED
from ladybayes.display.wording import amounts
from ladybayes.i18n import _, in_language
from ladybayes.plots import fonts

Size = tuple[float, float]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_FARTHEST_DAY = 7e5  # Matplotlib's dates begin in the year 1


def takes_lang(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a function in the language that its argument `lang` names."""

    @wraps(function)
    def translated(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        language: Any = options.get("lang")
        with in_language(language):
            return function(*arguments, **options)

    return translated


def new_figure(size: Size) -> Figure:
    """A figure that `plt.show()` and notebooks know of. A script needs no pyplot, or screen."""
    if not {"matplotlib.pyplot", "ipykernel"} & sys.modules.keys():
        return Figure(size, layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def grid(count: int, size: Size, across: int = 3) -> list[Axes]:
    """So many axes of a size, in rows."""
    across = min(across, count)
    down = math.ceil(count / across)
    figure = new_figure((size[0] * across, size[1] * down))
    return [figure.add_subplot(down, across, place + 1) for place in range(count)]


@contextmanager
def drawing(ax: Axes | None, size: Size) -> Iterator[Axes]:
    """Give axes to draw on. What is written on them is never maths, and finds its fonts."""
    ax = new_figure(size).add_subplot() if ax is None else ax
    earlier = {text: text.get_text() for text in ax.findobj(Text)}
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(FAINT)
    ax.tick_params(color=FAINT, labelsize=9)
    ax.set_axisbelow(True)
    yield ax
    for text in ax.findobj(Text):
        if text.get_text() not in ("", earlier.get(text)):
            families = fonts.with_fallbacks(text.get_text(), text.get_fontfamily())
            text.set(parse_math=False, usetex=False, fontfamily=families)


def caption(ax: Axes, title: str, x: str = "", y: str = "") -> None:
    ax.set_title(title, loc="left", fontsize=11)
    ax.set_xlabel(x, color=MUTED, fontsize=9)
    ax.set_ylabel(y, color=MUTED, fontsize=9)


def largest_of(shown: int, n_classes: int) -> str:
    """Say that classes are left out, if any are."""
    note = _("the {shown} largest of {n:,} classes", shown=shown, n=n_classes)
    return note if shown < n_classes else ""


def legend(ax: Axes, handles: Sequence[Any], names: Sequence[str], **options: Any) -> None:
    made = ax.legend(handles, ["."] * len(names), fontsize=9, **{"frameon": False} | options)
    for text, name in zip(made.get_texts(), names, strict=True):
        text.set_text(name)  # given at once, a name that starts with _ might be dropped


def slant_if_crowded(ax: Axes, room: int) -> None:
    """Turn the x axis's labels if they would take more than so many characters."""
    labels = ax.get_xticklabels()
    if len(labels) * max((cell_len(label.get_text()) for label in labels), default=0) > room:
        for label in labels:
            label.set(rotation=35, ha="right", rotation_mode="anchor")


def round_values(low: float, high: float, kind: Kind, most: int) -> tuple[list[float], list[str]]:
    """Round numbers or dates in a range, and their labels."""
    if kind is Kind.DATE and max(-low, high) < _FARTHEST_DAY:
        return _round_dates(low, high, most)
    is_whole = high - low >= 2 and low % 0.5 == high % 0.5 == 0
    found = MaxNLocator(most, steps=[1, 2, 5, 10], integer=is_whole).tick_values(low, high)
    values = [float(value) for value in found if low <= value <= high]
    return values, amounts(values, kind)


def _round_dates(low: float, high: float, most: int) -> tuple[list[float], list[str]]:
    """Matplotlib counts days from 1970, as date columns do."""
    locator = dates.AutoDateLocator(dates.UTC, minticks=2, maxticks=6)
    found = locator.tick_values(*dates.num2date([low, high], dates.UTC))
    days = [float(day) for day in found if low <= day <= high]
    days = days[:: len(days) // most + 1]
    return days, dates.AutoDateFormatter(locator, dates.UTC).format_ticks(days)


def value_axis(ax: Axes, low: float, high: float, kind: Kind) -> None:
    """Run the x axis over a column's values."""
    if low < high:
        ax.set_xticks(*round_values(low, high, kind, 6))
        ax.set_xlim(low, high)
