"""The options for reading a file, and reading one whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ladybayes.i18n import N_, _
from ladybayes.io.options import ReadOptions
from ladybayes.progress import progress_bar

if TYPE_CHECKING:
    import polars as pl

    from ladybayes.arrays import Integers
    from ladybayes.io.reader import TableReader


@dataclass(frozen=True)
class ReadingOptions:
    no_header: Annotated[
        bool,
        Option("--no-header", help=N_("The first row is data. Columns are column_1, column_2...")),
    ] = False
    header_row: Annotated[int | None, Option(metavar="N", help=N_("The line with the names."))] = (
        None
    )
    data_row: Annotated[
        int | None, Option(metavar="N", help=N_("The line where the data starts."))
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help=N_("A sheet's name or number."))] = (
        None
    )
    encoding: Annotated[str | None, Option(metavar="NAME", help=N_("Such as gbk or cp1252."))] = (
        None
    )
    separator: Annotated[
        str | None, Option(metavar="CHAR", help=N_("Between cells, or tab or space."))
    ] = None
    decimal: Annotated[str | None, Option(metavar=".|,", help=N_("The decimal mark."))] = None
    date_order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help=N_("For 01/02/24."))] = (
        None
    )
    missing: Annotated[
        list[str] | None, Option(metavar="TEXT", help=N_("A cell that means no value. Repeatable."))
    ] = None
    categories: Annotated[
        list[str] | None, Option(metavar="COL", help=N_("Read a column as names. Repeatable."))
    ] = None
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help=N_("Leave out rows with too few or too many cells."))
    ] = False

    def options(self, as_names: Sequence[str] = ()) -> ReadOptions:
        given: dict[str, Any] = vars(self) | {"categories": [*(self.categories or ()), *as_names]}
        return ReadOptions(**given)


@dataclass(frozen=True)
class Labelled:
    """A whole table, and the column to predict."""

    table: "pl.DataFrame"
    target: str
    row_numbers: "Integers"  # each row's own number in the file, from 1, counting those left out
    _reader: "TableReader"

    @classmethod
    def read(cls, data: list[str], target: str, options: ReadOptions) -> "Labelled":
        from ladybayes.io.reader import TableReader

        reader = TableReader(data, options)
        return cls._whole(reader, reader.find(target))

    def read_alike(self, data: list[str], options: ReadOptions) -> "Labelled":
        """Read other files by this table's names, kinds and spellings. They may lack columns."""
        from ladybayes.io.reader import TableReader

        kinds = {name: parser.kind for name, parser in self._reader.parsers.items() if parser.kind}
        spellings = self._reader.inference.to_remember(kinds)
        reader = TableReader(data, options, like=kinds, spellings=spellings, may_lack=True)
        reader.find(self.target)  # which alone is needed
        return self._whole(reader, self.target)

    @classmethod
    def _whole(cls, reader: "TableReader", target: str) -> "Labelled":
        from ladybayes.io.frames import whole_table

        reader.read_as_labels(target)
        with progress_bar(_("Reading")) as show:
            table = whole_table(reader, show)
        return cls(table, target, reader.row_numbers(len(table)), reader)

    def find(self, name: str) -> str:
        """Give a column's name as the file spells it."""
        return self._reader.find(name)

    @property
    def X(self) -> "pl.DataFrame":
        return self.table.drop(self.target)

    @property
    def y(self) -> "pl.Series":
        return self.table[self.target]
