"""The options for reading a file, reading one whole, and showing how far the reading is."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ladybayes.errors import DataError, not_found
from ladybayes.tables.files.options import ReadOptions

if TYPE_CHECKING:
    import polars as pl

_PATIENCE = 0.5  # seconds before a progress bar shows


@dataclass(frozen=True)
class ReadingOptions:
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data. Columns are column_1, column_2...")
    ] = False
    header_row: Annotated[int | None, Option(metavar="N", help="The line with the names.")] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="A sheet's name or number.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as gbk or cp1252.")] = None
    separator: Annotated[str | None, Option(metavar="CHAR", help="Between cells, or tab.")] = None
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark.")] = None
    date_order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="For 01/02/24.")] = None
    missing: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A cell that means no value. Repeatable.")
    ] = None
    categories: Annotated[
        list[str] | None, Option(metavar="COL", help="Read a column as names. Repeatable.")
    ] = None
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Leave out rows with too few or too many cells.")
    ] = False

    def options(self, as_names: Sequence[str] = ()) -> ReadOptions:
        given: dict[str, Any] = vars(self) | {"categories": [*(self.categories or ()), *as_names]}
        return ReadOptions(**given)


@dataclass(frozen=True)
class Labelled:
    """A whole table, and the column to predict."""

    table: "pl.DataFrame"
    target: str

    @classmethod
    def read(cls, data: list[str], target: str, options: ReadOptions) -> "Labelled":
        from ladybayes.tables.files import read_table

        with progress_bar() as stage:
            table = read_table(data, options, progress=lambda done: stage("Reading", done))
        return cls(table, cls(table, target).find(target))

    @property
    def X(self) -> "pl.DataFrame":
        return self.table.drop(self.target)

    @property
    def y(self) -> "pl.Series":
        return self.table[self.target]

    def find(self, name: str) -> str:
        """A column's name as the table spells it."""
        from ladybayes.tables.files.parts import name_key

        names = self.table.columns
        found = [name] if name in names else [n for n in names if name_key(n) == name_key(name)]
        if not found:
            raise DataError(not_found("column", name, names))
        return found[0]


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[str, float], None]]:
    """Give a function to tell what is being done and what share of it is done.

    The bar shows on a terminal only, and only once the work has taken a moment.
    """
    shown_from = time.monotonic() + _PATIENCE if wanted and sys.stderr.isatty() else float("inf")
    bar: Any = None

    def stage(doing: str, done: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() > shown_from:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.enter_context(bar).add_task(doing, total=1)
        if bar is not None:
            (task,) = bar.tasks
            (bar.update if done >= task.completed else bar.reset)(
                task.id, description=doing, completed=done
            )

    with ExitStack() as stack:
        yield stage


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
