"""A first look at a labelled table. Matplotlib is slow to import, so it waits for a picture."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ladybayes.data.table import column_called
from ladybayes.display.cautions import cautions
from ladybayes.display.sheet import Sheet
from ladybayes.display.wording import kind_name, percent, short
from ladybayes.errors import SettingError
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _, in_language, ngettext
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.pages.dataset import ColumnFacts, Dataset
from ladybayes.pages.disclosure import Disclosure, require_first_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ladybayes.plots.scatter import ScatterMatrix

_FIRST_ROWS, _MOST_LISTED, _MOST_DOTS = 5, 500, 2000


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """Print it for the facts. A notebook shows the scatter matrix too."""

    data: Dataset
    shown_columns: list[Any] | None = None
    most_rows: int = _MOST_DOTS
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

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the scatter matrix of all classes."""
        with in_language(self.lang):
            return self._matrix.draw(ax)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a page (.html), or one picture (.png or .svg) of all the matrices."""
        from ladybayes.pages.matrices import as_one_figure
        from ladybayes.plots.saving import save

        ending, name = Path(path).suffix.lower(), Path(path).name
        with in_language(self.lang):
            if ending in (".html", ".htm"):
                self._write_page(path)
            elif ending in (".png", ".svg"):
                save(as_one_figure(self._matrix), path)
            else:
                raise SettingError(
                    _("The name must end in .html, .png or .svg, not {name!r}.", name=name)
                )

    def __repr__(self) -> str:
        with in_language(self.lang):
            return self._sheet().text()

    def _repr_html_(self) -> str:
        from ladybayes.pages.matrices import address_of

        with in_language(self.lang):
            addresses = [address_of(self._matrix, None)] if self._matrix.columns else []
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
    def _matrix(self) -> "ScatterMatrix":
        from ladybayes.plots.scatter import ScatterMatrix

        data, disclosure = self.data, self._disclosure
        return ScatterMatrix.of(
            data.X,
            data.labels,
            self.shown_columns,
            self.most_rows,
            disclosure.nameable,
            disclosure.withheld,
        )

    def _sheet(self) -> Sheet:
        data, (n_rows, n_columns) = self.data, self.shape
        size = ngettext(
            "{n:,} row and {columns:,} columns.",
            "{n:,} rows and {columns:,} columns.",
            n_rows,
            columns=n_columns,
        )
        sheet = Sheet().say(size)
        if self._first_rows:
            (header, *rows), note = self._first_rows
            sheet.table(header, rows).say(note)
        (header, *rows), note = self._column_facts
        sheet.table(header, rows).say(note)
        sizes = [(c.name, f"{c.rows:,.0f}", percent(c.share, 1)) for c in data.class_sizes()]
        sheet.table([data.target, _("rows"), _("share")], sizes)
        return sheet.say(*data.class_notes(), *cautions(self._model.notes))

    @property
    def _first_rows(self) -> tuple[list[list[str]], str] | None:
        count = self._n_first_rows
        return self.data.first_rows(count, self._disclosure.withheld) if count else None

    @property
    def _column_facts(self) -> tuple[list[list[str]], str]:
        """A header and a row for each column, and a note if some are left out."""
        rows = [
            [short(name, 60), kind_name(kind), f"{missing:,}", f"{distinct:,}"]
            for name, kind, missing, distinct in self.columns[:_MOST_LISTED]
        ]
        note = _("Only the first {n} columns are listed.", n=_MOST_LISTED)
        header = [_("column"), _("kind"), _("missing"), _("distinct")]
        return [header, *rows], note if len(rows) < len(self.columns) else ""

    def _write_page(self, path: str | os.PathLike[str]) -> None:
        from ladybayes.pages.matrices import as_pictures
        from ladybayes.pages.rendering import render, write

        page = render(
            "explore.html",
            data=self.data,
            cautions=cautions(self._model.notes),
            columns=self._column_facts,
            first_rows=self._first_rows,
            matrices=as_pictures(self._matrix) if self._matrix.columns else [],
        )
        write(page, path)


def explore(
    table: Any,
    target: object,
    output: str | os.PathLike[str] | None = None,
    *,
    columns: list[Any] | None = None,
    most_rows: int = _MOST_DOTS,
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
        data = Dataset.of(table, target, groups)
        ignored = [ignore] if isinstance(ignore, str) else ignore
        exploration = Exploration(data, columns, most_rows, rows, first_rows, ignored, lang)
    if output is not None:
        exploration.save(output)
    return exploration
