"""The options for reading a file, and reading one whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ladybayes.errors import DataError, not_found
from ladybayes.tables.files.options import ReadOptions

if TYPE_CHECKING:
    import polars as pl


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
    date_order: Annotated[str | None, Option(metavar="dmy|mdy", help="For 01/02/2024.")] = None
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

        table = read_table(data, options)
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
