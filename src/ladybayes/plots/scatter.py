"""A scatter matrix. Its panels are squares of one Axes, which draws far faster than one each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from rich.cells import cell_len, chop_cells

from ladybayes.arrays import Floats, Integers
from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, as_labels, find_class
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, column_called
from ladybayes.display.wording import counted, short
from ladybayes.errors import DataError
from ladybayes.plots.canvas import drawing, legend, round_values
from ladybayes.plots.colours import FAINT, MUTED, colour, marker
from ladybayes.plots.distributions import counts_by_class, histogram_edges
from ladybayes.plots.profiles import largest_classes

MOST_COLUMNS, MOST_ROWS = 8, 2000

_MOST_CATEGORIES, _FEWEST_OF_A_CLASS, _ROWS_RANKED = 6, 30, 10_000
_MOST_OVERLAID = 4  # more classes than this share one histogram
_GAP = 0.04  # around a panel, which is 1 wide with it
_SQUARE = np.array([(_GAP, _GAP), (1 - _GAP, _GAP), (1 - _GAP, 1 - _GAP), (_GAP, 1 - _GAP)])


class Scale(NamedTuple):
    """A column laid along a panel's side, from 0 to 1."""

    name: str
    places: Floats  # of every row; NaN if it is missing or lies outside
    edges: Floats  # of the histogram's bins
    ticks: list[tuple[float, str]]


@dataclass(frozen=True)
class Matrix:
    """The columns and rows that a scatter matrix shows."""

    scales: list[Scale]
    labels: Labels
    sampled: Integers
    cut: str  # says which columns are left out, if any

    @classmethod
    def of(
        cls, table: Table, labels: Labels, columns: Sequence[object] | None, most_rows: int
    ) -> "Matrix":
        if columns is None:
            names, cut = _strongest(table, labels)
        else:
            names, cut = [column_called(each, table.names) for each in columns], ""
        random = np.random.default_rng(0)
        # Each row is as likely as any other, but a small class is topped up so that it shows.
        share = max(most_rows, 1) / labels.counts.sum()
        rates = np.maximum(share, _FEWEST_OF_A_CLASS / np.maximum(labels.counts, 1))
        keys = random.random(len(table)) / rates[labels.codes]
        order = np.argsort(np.where(labels.row_weights > 0, keys, np.inf))
        sampled = random.permutation(order[: min(most_rows, int(labels.counts.sum()))])
        return cls([_scale(table, name, random) for name in names], labels, sampled, cut)

    @property
    def side(self) -> float:
        """A comfortable size, in inches."""
        return 3.2 + 0.9 * len(self.scales)

    def draw(self, ax: Axes | None, only: int | None = None) -> Axes:
        """All the classes, or one alone on the same scales."""
        if not self.scales:
            raise DataError("There is no column of numbers, dates or categories to draw.")
        labels, size = self.labels, len(self.scales)
        classes = largest_classes(labels.counts).tolist() if only is None else [only]
        rows = self.sampled[np.isin(labels.codes[self.sampled], classes)]
        with drawing(ax, (self.side, self.side + 0.5)) as ax:
            self._draw_frame(ax)
            self._draw_dots(ax, rows)
            if len(classes) > _MOST_OVERLAID:
                self._draw_histograms(ax, classes, MUTED)
            else:
                for label in classes:
                    self._draw_histograms(ax, [label], colour(self._place(label)))
            in_all = labels.counts[classes].sum()
            notes = [counted(in_all, "row"), self.cut]
            if len(rows) < in_all:
                notes[0] = f"dots are a sample of {len(rows):,} of {notes[0]}"
            if only is None and len(classes) < len(labels.classes):
                notes.append(f"the {len(classes)} largest of {len(labels.classes):,} classes")
            name = "All classes" if only is None else short(class_name(labels.classes[only]))
            ax.text(0, 1.0, f"{name}\n", fontsize=13, va="bottom", transform=ax.transAxes)
            note = "; ".join(filter(None, notes))
            ax.text(0, 1.0, note, fontsize=9, color=MUTED, va="bottom", transform=ax.transAxes)
            if only is None:
                self._draw_legend(ax, classes)
            start = -self._tick_room - 0.33 * self._inch
            ax.set(xlim=(start, size), ylim=(start, size + 0.1 * self._inch))
            ax.set(aspect="equal", xticks=[], yticks=[])
            ax.set_axis_off()
        return ax

    @property
    def _inch(self) -> float:
        return len(self.scales) / (self.side - 1.2)

    @property
    def _tick_room(self) -> float:
        widths = (cell_len(label) for scale in self.scales for _, label in scale.ticks)
        return (0.12 + 0.068 * max(widths, default=0)) * self._inch

    def _place(self, label: int) -> int:
        """Among the classes that are drawn, so that no two of them look alike."""
        return int(largest_classes(self.labels.counts).searchsorted(label))

    def _draw_frame(self, ax: Axes) -> None:
        size = len(self.scales)
        squares = [_SQUARE + corner for corner in np.ndindex(size, size)]
        ax.add_collection(PolyCollection(squares, facecolors="none", edgecolors=FAINT, lw=0.8))
        most = int(12.5 / self._inch)
        for at, scale in enumerate(self.scales):
            name, up = "\n".join(chop_cells(short(scale.name, 2 * most), most)[:2]), size - 1 - at
            ax.text(at + 0.5, -self._tick_room, name, ha="center", va="top", fontsize=9)
            ax.text(
                -self._tick_room, up + 0.5, name, ha="right", va="center", rotation=90, fontsize=9
            )
            for place, label in scale.ticks:
                style: Any = {"fontsize": 7.5, "color": MUTED}
                ax.text(at + place, 0, label, ha="center", va="top", rotation=90, **style)
                ax.text(0, up + place, label, ha="right", va="center", **style)

    def _draw_dots(self, ax: Axes, rows: Integers) -> None:
        size = len(self.scales)
        area = float(np.clip(900 / len(self.sampled) ** 0.75, 4, 30))
        style: Any = {"lw": 0, "alpha": 0.55, "rasterized": True}
        across, up = np.nonzero(~np.eye(size, dtype=bool))
        # In layers, so that the last class does not hide the others.
        for layer in np.array_split(rows, 4):
            for label in np.unique(self.labels.codes[layer]):
                own = layer[self.labels.codes[layer] == label]
                places = np.array([scale.places[own] for scale in self.scales])
                x, y = across[:, None] + places[across], size - 1 - up[:, None] + places[up]
                at = self._place(label)
                ax.scatter(x, y, area, color=colour(at), marker=marker(at), **style)

    def _draw_histograms(self, ax: Axes, classes: list[int], ink: str) -> None:
        """Of all these classes' rows, each scaled to its panel's height."""
        own = np.isin(self.labels.codes, classes) & (self.labels.row_weights > 0)
        outlines = []
        for at, scale in enumerate(self.scales):
            counts = np.histogram(scale.places[own], scale.edges)[0]
            heights = np.concatenate([[0], counts.repeat(2), [0]]) / max(counts.max(), 1)
            up = len(self.scales) - 1 - at + _GAP
            outlines.append(np.column_stack([at + scale.edges.repeat(2), up + 0.84 * heights]))
        ax.add_collection(PolyCollection(outlines, color=ink, alpha=0.3, lw=0))
        ax.add_collection(LineCollection(outlines, color=ink, lw=1.1))

    def _draw_legend(self, ax: Axes, classes: list[int]) -> None:
        names = [short(class_name(self.labels.classes[at]), 20) for at in classes]
        places = range(len(classes))
        marks = [Line2D([], [], color=colour(at), marker=marker(at), ls="") for at in places]
        across = max(int(11 * self.side // (max(map(len, names)) + 7)), 1)
        options = {"ncols": across, "handletextpad": 0, "columnspacing": 0.8, "borderaxespad": 0}
        legend(ax, marks, names, loc="upper center", bbox_to_anchor=(0.54, -0.01), **options)


def scatter_matrix(
    X: Any,
    y: Any,
    columns: Sequence[object] | None = None,
    *,
    only: object = None,
    most_rows: int = MOST_ROWS,
    ax: Axes | None = None,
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
    return Matrix.of(table, labels, columns, most_rows).draw(ax, label)


def _strongest(table: Table, labels: Labels) -> tuple[list[str], str]:
    """The columns that say most about the class, in the table's order. Texts are not drawn."""
    rows = np.random.default_rng(0).permutation(len(table))[:_ROWS_RANKED]
    sample, sample_labels = table[rows], labels[rows]
    strengths = {}
    for name in (name for name in table.names if table.kind(name) is not Kind.TEXT):
        scale = _scale(sample, name, None)
        cells = np.searchsorted(scale.edges, scale.places)  # a blank falls past the last edge
        counts = counts_by_class(cells, len(scale.edges) + 1, sample_labels)
        counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
        if len(counts) > 1:
            # Pearson's chi-squared, less its degrees of freedom.
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
            strengths[name] = ((counts - expected) ** 2 / expected).sum() - counts[1:, 1:].size
    strongest = sorted(strengths, key=lambda name: -strengths[name])[:MOST_COLUMNS]
    kept = [name for name in strengths if name in strongest]
    cut = f"the {len(kept)} strongest of {len(table.names):,} columns"
    return kept, cut * (len(kept) < len(table.names))


def _scale(table: Table, name: str, random: np.random.Generator | None) -> Scale:
    kind = table.kind(name)
    jitter = random.uniform(-0.3, 0.3, len(table)) if random else 0.0
    if kind in (Kind.NUMBER, Kind.DATE):
        values = table.floats(name)
        edges = histogram_edges(values)
        ticks, labels = round_values(edges[0], edges[-1], kind, 4)
        if edges[1] - edges[0] == 1:  # whole numbers would hide each other
            values = values + jitter * (values == np.rint(values))
    else:
        codes, names = table.categories(name)
        counts = np.bincount(codes[codes >= 0], minlength=len(names))
        kept = largest_classes(counts, _MOST_CATEGORIES)
        labels = [names[at] for at in kept] + ["(other)"] * (len(kept) < len(names))
        places = np.append(np.full(len(names), float(len(kept))), np.nan)
        places[kept] = np.arange(len(kept))
        values = places[codes] + jitter
        edges = np.arange(-0.5, max(len(labels), 1), dtype=np.float64)
        ticks = (edges[: len(labels)] + 0.5).tolist()

    def placed(some: Any) -> Any:
        return np.interp(some, edges[[0, -1]], [1.5 * _GAP, 1 - 1.5 * _GAP], np.nan, np.nan)

    marks = zip(placed(ticks).tolist(), (short(label, 11) for label in labels), strict=True)
    return Scale(name, placed(values), placed(edges), list(marks))
