"""A first look at a labelled table."""

import os
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ladybayes.display.sheet import Sheet
from ladybayes.display.wording import counted, percent, short
from ladybayes.errors import SettingError
from ladybayes.pages.dataset import ColumnFacts, Dataset
from ladybayes.pages.rendering import Picture, embedded, render, write
from ladybayes.plots.canvas import save
from ladybayes.plots.profiles import largest_classes
from ladybayes.plots.scatter import MOST_ROWS, Matrix

_FIRST_ROWS, _MOST_ACROSS, _MOST_LISTED = 5, 40, 500


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """Print it for the facts. A notebook shows the scatter matrix too."""

    data: Dataset
    shown_columns: list[Any] | None = None
    most_rows: int = MOST_ROWS

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns, with the target."""
        return len(self.data.X), len(self.data.X.names) + 1

    @cached_property
    def columns(self) -> list[ColumnFacts]:
        """Each column's name, kind, and numbers of missing cells and distinct values."""
        return [self.data.facts(name) for name in self.data.X.names]

    @property
    def class_counts(self) -> dict[Any, int]:
        labels = self.data.labels
        return dict(zip(labels.classes.tolist(), map(int, labels.counts), strict=True))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the scatter matrix of all classes."""
        return self._matrix.draw(ax)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a page (.html), or one picture (.png or .svg) of all the matrices."""
        ending = Path(path).suffix.lower()
        if ending in (".html", ".htm"):
            write(self._page(), path)
        elif ending in (".png", ".svg"):
            save(self._figure(), path)
        else:
            raise SettingError(
                f"The name must end in .html, .png or .svg, not {Path(path).name!r}."
            )

    def __repr__(self) -> str:
        return self._sheet().text()

    def _repr_html_(self) -> str:
        pictures = self._pictures([None])
        images = (f'<img src="{each.address}" style="max-width:100%">' for each in pictures)
        return self._sheet().html() + "".join(images)

    @cached_property
    def _matrix(self) -> Matrix:
        return Matrix.of(self.data.X, self.data.labels, self.shown_columns, self.most_rows)

    @property
    def _views(self) -> list[int | None]:
        """All the classes, and then each alone."""
        return [None, *largest_classes(self.data.labels.counts).tolist()]

    def _sheet(self) -> Sheet:
        data, (n_rows, n_columns) = self.data, self.shape
        sheet = Sheet().say(f"{counted(n_rows, 'row')} and {counted(n_columns, 'column')}.")
        for header, *rows in (self._first_rows(), self._column_rows()):
            sheet.table(header, rows)
        sizes = [(c.name, f"{c.rows:,.0f}", percent(c.share, 1)) for c in data.class_sizes()]
        sheet.table([data.target, "rows", "share"], sizes)
        if len(sizes) < len(data.labels.classes):
            sheet.say(f"These are the largest of {len(data.labels.classes):,} classes.")
        if data.labels.unlabelled:
            sheet.say(f"Rows with no label: {data.labels.unlabelled:,}.")
        return sheet.say(self._cut()) if self._cut() else sheet

    def _first_rows(self) -> list[list[str]]:
        return self.data.first_rows(_FIRST_ROWS, list(self.data.X.names[:_MOST_ACROSS]))

    def _column_rows(self) -> list[list[str]]:
        rows = [
            [short(name, 60), str(kind), f"{missing:,}", f"{distinct:,}"]
            for name, kind, missing, distinct in self.columns[:_MOST_LISTED]
        ]
        return [["column", "kind", "missing", "distinct"], *rows]

    def _cut(self) -> str:
        width = len(self.data.X.names)
        listed = f", and the first {_MOST_LISTED} are listed" * (width > _MOST_LISTED)
        return f"The first rows show {_MOST_ACROSS} columns{listed}." * (width > _MOST_ACROSS)

    def _pictures(self, views: list[int | None]) -> list[Picture]:
        matrix, names = self._matrix, self.data.class_names
        size, pictures = (matrix.side, matrix.side + 0.5), []
        for only in views if matrix.scales else []:
            # One class's picture is shown at half the size.
            name, dpi = ("all classes", 130) if only is None else (short(names[only]), 70)
            address = embedded(partial(matrix.draw, only=only), size, dpi)
            pictures.append(Picture(f"Scatter matrix of {name}", address))
        return pictures

    def _page(self) -> str:
        return render(
            "explore.html",
            data=self.data,
            columns=self._column_rows(),
            first_rows=self._first_rows(),
            cut=self._cut(),
            matrices=self._pictures(self._views),
        )

    def _figure(self) -> Figure:
        views, side = self._views, self._matrix.side
        across = len(views) if len(views) < 4 else int((len(views) - 1) ** 0.5) + 1
        down = -(-len(views) // across)
        figure = Figure((side * across, (side + 0.8) * down), layout="constrained")
        for place, only in enumerate(views, 1):
            self._matrix.draw(figure.add_subplot(down, across, place), only)
        return figure


def explore(
    table: Any,
    target: object,
    output: str | os.PathLike[str] | None = None,
    *,
    columns: list[Any] | None = None,
    most_rows: int = MOST_ROWS,
) -> Exploration:
    """Give a table's size, first rows, columns and classes, and draw its scatter matrices.

    Parameters
    ----------
    table : any frame, or a file's path
    target : the name of the column with the classes
    output : path, optional
        Where to write a page (.html) or a picture (.png or .svg).
    columns : list, optional
        The columns to draw. By default, the eight that say most about the class.
    most_rows : int
        More rows than this are sampled for the dots.

    Examples
    --------
    >>> explore({"size": [1.5, 2.5, None], "sort": ["a", "b", "b"]}, "sort").class_counts
    {'a': 1, 'b': 2}
    """
    exploration = Exploration(Dataset.of(table, target), columns, most_rows)
    if output is not None:
        exploration.save(output)
    return exploration
