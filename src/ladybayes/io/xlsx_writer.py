"""Writing a stream of frames as one Excel sheet, in which text is never a formula."""

import datetime
import math
from collections.abc import Iterable
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter

from ladybayes.errors import DataError
from ladybayes.i18n import _

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767  # Excel's; rows below the header
_MAX_DIGITS = 15
_CUT_SHORT = -2  # what XlsxWriter returns for too long a text
_FIRST_DAY = datetime.date(1900, 3, 1)  # before it, Excel's calendar is a day out or absent
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_MEASURED_ROWS, _WIDEST = 50, 50


def write_xlsx(frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    with TemporaryDirectory(prefix="ladybayes-") as scratch:
        options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options | {"tmpdir": scratch})
        sheet = _Sheet(book)
        try:
            for frame in frames:
                sheet.append(frame)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError
        finally:
            sheet.cells.row_data_fh.close()


def require_fit(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS:
        raise DataError(
            _(
                "An Excel sheet holds at most {rows:,} rows under its header, and {columns:,} "
                "columns. This table has more: write it as .csv or .parquet.",
                rows=MAX_ROWS,
                columns=MAX_COLUMNS,
            )
        )


class _Sheet:
    def __init__(self, book: Any) -> None:
        self.cells = book.add_worksheet()
        self._bold = book.add_format({"bold": True})
        self._formats = {
            kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()
        }
        self._names: list[str] = []
        self._n_rows = 0

    def append(self, frame: pl.DataFrame) -> None:
        require_fit(self._n_rows + frame.height, frame.width)
        if not self._names:
            self._write_header(frame)
        for row, values in enumerate(frame.iter_rows(), self._n_rows + 1):
            for column, value in enumerate(values):
                if type(value) is float and math.isfinite(value):
                    self.cells.write_number(row, column, value)
                elif type(value) is str:
                    self._write_text(row, column, value)
                elif value is not None and value == value:
                    self._write_other(row, column, value)
        self._n_rows += frame.height

    def _write_header(self, frame: pl.DataFrame) -> None:
        self._names = frame.columns
        self.cells.freeze_panes(1, 0)
        for column, cells in enumerate(frame.head(_MEASURED_ROWS)):
            self._write_text(0, column, cells.name, self._bold)
            shown = [f"{x:.9g}" if isinstance(x, float) else str(x) for x in [cells.name, *cells]]
            width = max(len(text.encode("gb18030", "replace")) for text in shown)  # 2 if wide
            self.cells.set_column(column, column, min(width + 2, _WIDEST))

    def _write_other(self, row: int, column: int, value: Any) -> None:
        kind = type(value)
        if kind is bool:
            self.cells.write_boolean(row, column, value)
        elif kind in (int, Decimal) and len(Decimal(value).as_tuple().digits) <= _MAX_DIGITS:
            self.cells.write_number(row, column, value)
        elif kind in self._formats and not _is_too_early(value):
            self.cells.write_datetime(row, column, value, self._formats[kind])
        else:
            self._write_text(row, column, str(value))

    def _write_text(self, row: int, column: int, text: str, style: Any = None) -> None:
        if self.cells.write_string(row, column, text, style) == _CUT_SHORT:
            raise DataError(
                _(
                    "Column {name!r} has a text longer than the {limit:,} characters that Excel "
                    "allows. Write the table as .csv or .parquet.",
                    name=self._names[column],
                    limit=MAX_CHARACTERS,
                )
            )


def _is_too_early(value: object) -> bool:
    return isinstance(value, datetime.date) and value.toordinal() < _FIRST_DAY.toordinal()
