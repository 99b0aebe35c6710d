"""The options that settle what a file leaves open."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ladybayes.errors import SettingError


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is left as None is found from the file.

    Parameters
    ----------
    no_header : The first row is data. Columns are named column_1, column_2 and so on.
    header_row : The line, from 1, that holds the column names. Lines above it are skipped.
    sheet : A workbook's sheet, by name or by number from 1. By default the first with a table.
    encoding : A text encoding that Python knows, such as "gbk" or "cp1252".
    separator : The character between cells, or "tab".
    decimal : The decimal mark, "." or ",".
    date_order : "dmy", "mdy" or "ymd", for dates such as 01/02/24.
    missing : Cells that mean "no value" in every column, such as "unknown" or "-999".
    categories : Columns to read as categories, whatever they look like.
    skip_bad_rows : Leave out, and count, rows with too few or too many cells.
    """

    no_header: bool = False
    header_row: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    missing: Sequence[str] = ()
    categories: Sequence[str] = ()
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        for name in ("missing", "categories"):
            given = getattr(self, name) or ()
            values = [given] if isinstance(given, str | int | float) else given
            object.__setattr__(self, name, tuple(str(value).strip() for value in values))
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if (mark := self.separator) is not None and (
            len(mark) != 1 or not mark.isascii() or mark in '"\r\n'
        ):
            raise SettingError(f"--separator must be one ASCII character or 'tab', not {mark!r}.")
        if self.decimal not in (None, ".", ","):
            raise SettingError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise SettingError(f"--date-order must be dmy, mdy or ymd, not {self.date_order!r}.")
        if self.header_row is not None and (self.header_row < 1 or self.no_header):
            raise SettingError("--header-row counts from 1, and does not go with --no-header.")
        if self.encoding is not None:
            try:
                codecs.encode("", self.encoding).decode(self.encoding)
            except (LookupError, AttributeError, TypeError):
                raise SettingError(f"--encoding {self.encoding!r} is not a known one.") from None
