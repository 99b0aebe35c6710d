"""A first look at a labelled table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ladybayes.data.table import column_called
from ladybayes.display.cautions import cautions
from ladybayes.display.sheet import Sheet
from ladybayes.display.wording import kind_name, percent, short
from ladybayes.errors import SettingError
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _, in_language
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.pages.dataset import ColumnFacts, Dataset
from ladybayes.pages.disclosure import Disclosure, require_first_rows
from ladybayes.pages.rendering import Picture, embedded, render, write
from ladybayes.plots.canvas import save
from ladybayes.plots.scatter import MOST_ROWS, ScatterMatrix
from ladybayes.plots.terms import largest_classes

_FIRST_ROWS, _MOST_LISTED, _COLUMNS_ON_A_PHONE = 5, 500, 3


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """Print it for the facts. A notebook shows the scatter matrix too."""

    data: Dataset
    shown_columns: list[Any] | None = None
    most_rows: int = MOST_ROWS
    rows: bool = True
    first_rows: int | None = None
    ignore: Sequence[Any] = ()
    lang: str | None = None

    def __post_init__(self) -> None:
        require_first_rows(self._n_first_rows, self.rows)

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
        with in_language(self.lang):
            return self._matrix.draw(ax)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a page (.html), or one picture (.png or .svg) of all the matrices."""
        ending, name = Path(path).suffix.lower(), Path(path).name
        with in_language(self.lang):
            if ending in (".html", ".htm"):
                write(self._page(), path)
            elif ending in (".png", ".svg"):
                save(self._figure(), path)
            else:
                raise SettingError(
                    _("The name must end in .html, .png or .svg, not {name!r}.", name=name)
                )

    def __repr__(self) -> str:
        with in_language(self.lang):
            return self._sheet().text()

    def _repr_html_(self) -> str:
        with in_language(self.lang):
            addresses = [_address(self._matrix, None)] if self._matrix.scales else []
            images = (f'<img src="{each}" style="max-width:100%">' for each in addresses)
            return self._sheet().html() + "".join(images)

    @property
    def _n_first_rows(self) -> int:
        return _FIRST_ROWS * self.rows if self.first_rows is None else self.first_rows

    @cached_property
    def _model(self) -> Model:
        """Planning finds the identifiers, and the columns to be wary of."""
        families = {column_called(name, self.data.X.names): "ignore" for name in self.ignore}
        return fit(self.data.grouped(Settings(families or "auto")), self.data.X, self.data.labels)

    @cached_property
    def _disclosure(self) -> Disclosure:
        return Disclosure.of(self._model, self.data.X, self.data.labels)

    @cached_property
    def _matrix(self) -> ScatterMatrix:
        data, disclosure = self.data, self._disclosure
        return ScatterMatrix.of(
            data.X,
            data.labels,
            self.shown_columns,
            self.most_rows,
            disclosure.nameable,
            disclosure.withheld,
        )

    @property
    def _views(self) -> list[int | None]:
        """All the classes, and then each alone."""
        return [None, *largest_classes(self.data.labels.counts).tolist()]

    def _sheet(self) -> Sheet:
        data, (n_rows, n_columns) = self.data, self.shape
        sheet = Sheet().say(
            _("{rows:,} rows and {columns:,} columns.", rows=n_rows, columns=n_columns)
        )
        if self._n_first_rows:
            (header, *rows), note = data.first_rows(self._n_first_rows, self._disclosure.withheld)
            sheet.table(header, rows)
            sheet = sheet.say(note) if note else sheet
        header, *rows = self._column_rows()
        sheet.table(header, rows)
        sizes = [(c.name, f"{c.rows:,.0f}", percent(c.share, 1)) for c in data.class_sizes()]
        sheet.table([data.target, _("rows"), _("share")], sizes)
        for sentence in [*data.class_notes(), *self._columns_cut(), *cautions(self._model.notes)]:
            sheet.say(sentence)
        return sheet

    def _column_rows(self) -> list[list[str]]:
        rows = [
            [short(name, 60), kind_name(kind), f"{missing:,}", f"{distinct:,}"]
            for name, kind, missing, distinct in self.columns[:_MOST_LISTED]
        ]
        return [[_("column"), _("kind"), _("missing"), _("distinct")], *rows]

    def _columns_cut(self) -> list[str]:
        is_cut = len(self.data.X.names) > _MOST_LISTED
        return [_("Only the first {n} columns are listed.", n=_MOST_LISTED)] * is_cut

    def _page(self) -> str:
        matrix, names, pictures = self._matrix, self.data.class_names, []
        narrow = replace(matrix.strongest(_COLUMNS_ON_A_PHONE), side=4.0)
        for only in self._views if matrix.scales else []:
            name = _("All classes") if only is None else short(names[only])
            title = _("Scatter matrix: {name}", name=name)
            pictures.append(
                Picture(title, _address(matrix, only), on_a_phone=_address(narrow, only))
            )
        return render(
            "explore.html",
            data=self.data,
            cautions=cautions(self._model.notes),
            columns=self._column_rows(),
            columns_cut=self._columns_cut(),
            first_rows=self._n_first_rows
            and self.data.first_rows(self._n_first_rows, self._disclosure.withheld),
            matrices=pictures,
        )

    def _figure(self) -> Figure:
        views, side = self._views, self._matrix.side
        across = len(views) if len(views) < 4 else int((len(views) - 1) ** 0.5) + 1
        down = -(-len(views) // across)
        figure = Figure((side * across, (side + 0.8) * down), layout="constrained")
        for place, only in enumerate(views, 1):
            self._matrix.draw(figure.add_subplot(down, across, place), only)
        return figure


def _address(matrix: ScatterMatrix, only: int | None) -> str:
    return embedded(partial(matrix.draw, only=only), matrix.size, 130 if only is None else 80)


def explore(
    table: Any,
    target: object,
    output: str | os.PathLike[str] | None = None,
    *,
    columns: list[Any] | None = None,
    most_rows: int = MOST_ROWS,
    rows: bool = True,
    first_rows: int | None = None,
    ignore: Sequence[Any] = (),
    groups: Any = None,
    lang: str | None = None,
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
    rows : bool
        If false, no row is listed.
    first_rows : int, optional
        How many rows to list, up to 50. By default, five.
    ignore : list
        Columns whose values must not be shown. Identifiers never are.
    groups : a column's name, an array or False, optional
        Which rows are of one person, as in `fit`.
    lang : "en" or "zh", optional

    Examples
    --------
    >>> explore({"size": [1.5, 2.5, None], "sort": ["a", "b", "b"]}, "sort").class_counts
    {'a': 1, 'b': 2}
    """
    with in_language(lang):
        data, ignored = (
            Dataset.of(table, target, groups),
            [ignore] if isinstance(ignore, str) else ignore,
        )
        exploration = Exploration(data, columns, most_rows, rows, first_rows, ignored, lang)
    if output is not None:
        exploration.save(output)
    return exploration
