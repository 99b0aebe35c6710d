"""A scatter matrix. Its panels are squares of one Axes, which draws far faster than one each."""

from bisect import bisect_left
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from rich.cells import cell_len, chop_cells

from ladybayes.arrays import Integers
from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, as_labels, find_class
from ladybayes.data.names import class_name
from ladybayes.data.table import Table, column_called
from ladybayes.display.colours import FAINT, MUTED, colour, marker
from ladybayes.display.privacy import Nameable, nameable_in
from ladybayes.display.terms import largest_classes
from ladybayes.display.wording import short, short_names
from ladybayes.errors import DataError
from ladybayes.i18n import _, ngettext
from ladybayes.plots.canvas import drawing, largest_of, legend, takes_lang
from ladybayes.plots.scatter_columns import GAP, PanelColumn, panel_column, strongest_columns

_FEWEST_OF_A_CLASS = 30
_MOST_OVERLAID = 4  # more classes than this share one histogram
_SQUARE = np.array([(GAP, GAP), (1 - GAP, GAP), (1 - GAP, 1 - GAP), (GAP, 1 - GAP)])


@dataclass(frozen=True)
class ScatterMatrix:
    """The columns and rows that a scatter matrix shows."""

    columns: list[PanelColumn]
    ranking: list[str]  # their names, the strongest first
    side: float  # in inches
    labels: Labels
    sampled: Integers
    n_ranked: int  # among how many columns these are the strongest; 0 if they were asked for

    @classmethod
    def of(
        cls,
        table: Table,
        labels: Labels,
        columns: Sequence[object] | None,
        most_rows: int,
        nameable: Nameable,
        withheld: Container[str] = (),
    ) -> "ScatterMatrix":
        if columns is None:
            ranking, n_ranked = strongest_columns(table, labels, withheld), len(table.names)
            names = sorted(ranking, key=table.places.__getitem__)
        else:
            names, n_ranked = [column_called(each, table.names) for each in columns], 0
            ranking = names
        random = np.random.default_rng(0)
        sampled = _sampled_rows(labels, most_rows, random)
        chosen = [panel_column(table, name, nameable, random) for name in names]
        return cls(chosen, ranking, 3.2 + 0.9 * len(chosen), labels, sampled, n_ranked)

    def strongest(self, count: int) -> "ScatterMatrix":
        return replace(
            self, columns=[each for each in self.columns if each.name in self.ranking[:count]]
        )

    @cached_property
    def classes(self) -> list[int]:
        """Those that the picture of all classes has room for."""
        return [int(label) for label in largest_classes(self.labels.counts)]

    def title(self, only: int | None) -> str:
        return _("All classes") if only is None else short(class_name(self.labels.classes[only]))

    @property
    def size(self) -> tuple[float, float]:
        """With room for the notes above and the legend below."""
        lines = len(self.classes) / self._legend_columns()
        return self.side, self.side + 0.5 + 0.2 * int(lines)

    def draw(self, ax: Axes | None, only: int | None = None) -> Axes:
        """All the classes, or one alone on the same scales."""
        if not self.columns:
            raise DataError(_("There is no column of numbers, dates or categories to draw."))
        labels, size = self.labels, len(self.columns)
        classes = self.classes if only is None else [only]
        rows = self.sampled[np.isin(labels.codes[self.sampled], classes)]
        with drawing(ax, self.size) as ax:
            self._draw_frame(ax)
            self._draw_dots(ax, rows)
            if len(classes) > _MOST_OVERLAID:
                self._draw_histograms(ax, classes, MUTED)
            else:
                for label in classes:
                    self._draw_histograms(ax, [label], colour(self._style_of(label)))
            self._draw_title(ax, self.title(only), self._note(classes, len(rows), only is None))
            if only is None:
                self._draw_legend(ax)
            start = -self._tick_room - 0.33 * self._inch
            ax.set(xlim=(start, size), ylim=(start, size + 0.1 * self._inch))
            ax.set(aspect="equal", xticks=[], yticks=[])
            ax.set_axis_off()
        return ax

    def _draw_title(self, ax: Axes, title: str, note: str) -> None:
        above = 13 * (note.count("\n") + 1)  # points
        ax.annotate(
            title, (0, 1), (0, above), "axes fraction", "offset points", size=13, va="bottom"
        )
        ax.text(0, 1.0, note, fontsize=9, color=MUTED, va="bottom", transform=ax.transAxes)

    def _note(self, classes: list[int], n_dots: int, is_of_all: bool) -> str:
        n_rows, size = self.labels.counts[classes].sum(), len(self.columns)
        notes = [ngettext("{n:,} row", "{n:,} rows", int(n_rows))]
        if n_dots < n_rows:
            notes = [_("dots are a sample of {shown:,} of {n:,.0f} rows", shown=n_dots, n=n_rows)]
        if size < self.n_ranked:
            notes.append(_("the {shown} strongest of {n:,} columns", shown=size, n=self.n_ranked))
        if is_of_all:
            notes.append(largest_of(len(classes), len(self.labels.classes)))
        return (_("; ") if self.side > 7 else "\n").join(filter(None, notes))

    @property
    def _inch(self) -> float:
        """In the axes' units, in which a panel is 1 wide."""
        return len(self.columns) / (self.side - 1.2)

    @property
    def _tick_room(self) -> float:
        widths = (cell_len(label) for column in self.columns for _place, label in column.ticks)
        return (0.12 + 0.068 * max(widths, default=0)) * self._inch

    def _style_of(self, label: int) -> int:
        """A class's place among those that are drawn, so that no two of them look alike."""
        return bisect_left(self.classes, label)

    def _draw_frame(self, ax: Axes) -> None:
        size = len(self.columns)
        squares = [_SQUARE + corner for corner in np.ndindex(size, size)]
        ax.add_collection(PolyCollection(squares, facecolors="none", edgecolors=FAINT, lw=0.8))
        most = int(12.5 / self._inch)
        for at, column in enumerate(self.columns):
            name, up = "\n".join(chop_cells(short(column.name, 2 * most), most)[:2]), size - 1 - at
            ax.text(at + 0.5, -self._tick_room, name, ha="center", va="top", fontsize=9)
            ax.text(
                -self._tick_room, up + 0.5, name, ha="right", va="center", rotation=90, fontsize=9
            )
            for place, label in column.ticks:
                style: Any = {"fontsize": 7.5, "color": MUTED}
                ax.text(at + place, 0, label, ha="center", va="top", rotation=90, **style)
                ax.text(0, up + place, label, ha="right", va="center", **style)

    def _draw_dots(self, ax: Axes, rows: Integers) -> None:
        size = len(self.columns)
        area = float(np.clip(900 / len(self.sampled) ** 0.75, 4, 30))
        style: Any = {"lw": 0, "alpha": 0.55, "rasterized": True}
        across, up = np.nonzero(~np.eye(size, dtype=bool))
        # In layers, so that the last class does not hide the others.
        for layer in np.array_split(rows, 4):
            for label in np.unique(self.labels.codes[layer]):
                own = layer[self.labels.codes[layer] == label]
                places = np.array([column.places[own] for column in self.columns])
                x, y = across[:, None] + places[across], size - 1 - up[:, None] + places[up]
                at = self._style_of(label)
                ax.scatter(x, y, area, color=colour(at), marker=marker(at), **style)

    def _draw_histograms(self, ax: Axes, classes: list[int], ink: str) -> None:
        """Of all these classes' rows, each scaled to its panel's height."""
        own = np.isin(self.labels.codes, classes) & (self.labels.row_weights > 0)
        outlines = []
        for at, column in enumerate(self.columns):
            counts = np.histogram(column.places[own], column.edges)[0]
            heights = np.concatenate([[0], counts.repeat(2), [0]]) / max(counts.max(), 1)
            up = len(self.columns) - 1 - at + GAP
            outlines.append(np.column_stack([at + column.edges.repeat(2), up + 0.84 * heights]))
        ax.add_collection(PolyCollection(outlines, color=ink, alpha=0.3, lw=0))
        ax.add_collection(LineCollection(outlines, color=ink, lw=1.1))

    def _legend_names(self) -> list[str]:
        shown = self.labels.classes[self.classes]
        return short_names(list(map(class_name, shown)), 20)

    def _legend_columns(self) -> int:
        return max(int(11 * self.side // (max(map(cell_len, self._legend_names())) + 7)), 1)

    def _draw_legend(self, ax: Axes) -> None:
        names, across = self._legend_names(), self._legend_columns()
        places = range(len(names))
        marks = [Line2D([], [], color=colour(at), marker=marker(at), ls="") for at in places]
        options = {"ncols": across, "handletextpad": 0, "columnspacing": 0.8, "borderaxespad": 0}
        legend(ax, marks, names, loc="upper center", bbox_to_anchor=(0.54, -0.01), **options)


def _sampled_rows(labels: Labels, most: int, random: np.random.Generator) -> Integers:
    """Each row is as likely as any other, but a small class is topped up so that it shows."""
    share = max(most, 1) / labels.counts.sum()
    rates = np.maximum(share, _FEWEST_OF_A_CLASS / np.maximum(labels.counts, 1))
    keys = random.random(len(labels)) / rates[labels.codes]
    order = np.argsort(np.where(labels.row_weights > 0, keys, np.inf))
    return random.permutation(order[: min(most, int(labels.counts.sum()))])


@takes_lang
def scatter_matrix(
    X: Any,
    y: Any,
    columns: Sequence[object] | None = None,
    *,
    only: object = None,
    most_rows: int = 2000,
    ax: Axes | None = None,
    lang: str | None = None,
) -> Axes:
    """Draw each pair of columns by class, with histograms on the diagonal.

    Parameters
    ----------
    columns : optional
        By default, the eight that say most about the class.
    only : optional
        One class to show alone.
    most_rows : int
        More rows than this are sampled. The histograms count them all.
    """
    table = as_table(X).settled()
    labels = as_labels(y, len(table))
    label = None if only is None else find_class(only, labels.classes)
    return ScatterMatrix.of(table, labels, columns, most_rows, nameable_in(table)).draw(ax, label)
