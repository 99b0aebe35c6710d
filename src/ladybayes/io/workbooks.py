"""A workbook's sheet as CSV, so that its titles, blanks and cells are read by the same rules."""

from pathlib import Path

import fastexcel
import polars as pl

from ladybayes.errors import DataError, not_found
from ladybayes.io.options import ReadOptions


def sheet_as_csv(path: Path, name: str, options: ReadOptions) -> bytes:
    """Write out the chosen sheet, with one line for each of its rows."""
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheet, shown = _first_table(book, _sheets(book.sheet_names, options.sheet))
        if shown.is_empty():
            return b""
        exact = _load(book, sheet, "float")
    except fastexcel.FastExcelError as error:
        reason = str(error).splitlines()[0]
        raise DataError(f"{name} is not a workbook that can be read: {reason}") from None

    # As text, a number is rounded to nine decimals, so fractions are taken from the exact copy.
    def cells(text: pl.Series, number: pl.Series) -> pl.Series:
        is_rounded = text.str.contains(r"^-?(0|[1-9]\d*)(\.\d+)?$") & (number != number.floor())
        in_full = number.cast(pl.String).str.replace(".", options.decimal or ".", literal=True)
        text = text.str.replace(r"^1899-12-3[01] ", "")  # a time of day is stored on day zero
        return in_full.zip_with(is_rounded.fill_null(False), text).alias(text.name)

    table = pl.DataFrame(list(map(cells, shown, exact)))
    return table.write_csv(include_header=False).encode()


def _sheets(names: list[str], chosen: str | int | None) -> list[str]:
    if chosen is None:
        return names
    by_name = [name for name in names if name.casefold() == str(chosen).casefold()]
    by_number = [name for number, name in enumerate(names, 1) if str(number) == str(chosen)]
    if found := (by_number or by_name) if isinstance(chosen, int) else (by_name or by_number):
        return found
    raise DataError(not_found("sheet", chosen, names))


def _first_table(book: fastexcel.ExcelReader, sheets: list[str]) -> tuple[str, pl.DataFrame]:
    """Pass over cover sheets, which have one column or a few cells, unless there is no other."""
    covers = []
    for sheet in sheets:
        shown = _load(book, sheet, "string")
        if shown.width > 1 and sum(column.count() for column in shown) > 8:
            return sheet, shown
        covers.append((sheet, shown))
    return max(covers, key=lambda cover: cover[1].width * cover[1].height)


def _load(book: fastexcel.ExcelReader, sheet: str, dtype: fastexcel.DType) -> pl.DataFrame:
    return pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype))
