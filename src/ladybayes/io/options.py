"""The options that settle what a file leaves open."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ladybayes.errors import SettingError
from ladybayes.i18n import _

_SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is left as None is found from the file.

    Parameters
    ----------
    no_header : The first row is data. Columns are named column_1, column_2 and so on.
    header_row : The line, from 1, that holds the column names. Lines above it are skipped.
    sheet : A workbook's sheet, by name or by number from 1. By default the first visible table.
    encoding : A text encoding that Python knows, such as "gbk" or "cp1252".
    separator : The character between cells, or "tab" or "space".
    decimal : The decimal mark, "." or ",".
    date_order : "dmy", "mdy" or "ymd", for dates such as 01/02/24.
    missing : Cells that mean "no value" in every column, such as "unknown" or "-999".
    categories : Columns to read as categories, whatever they look like.
    skip_bad_rows : Leave out, and count, rows with too few or too many cells.
    data_row : The line, from 1, where the data starts, below any units or second header.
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
    data_row: int | None = None

    def __post_init__(self) -> None:
        for name in ("missing", "categories"):
            given = getattr(self, name) or ()
            values = [given] if isinstance(given, str | int | float) else given
            object.__setattr__(self, name, tuple(str(value).strip() for value in values))
        if self.separator in _SEPARATOR_NAMES:
            object.__setattr__(self, "separator", _SEPARATOR_NAMES[self.separator])
        if (mark := self.separator) is not None and (
            len(mark) != 1 or not mark.isascii() or mark in '"\r\n'
        ):
            raise SettingError(
                _(
                    "--separator must be one ASCII character, 'tab' or 'space', not {text!r}.",
                    text=mark,
                )
            )
        if self.decimal not in (None, ".", ","):
            raise SettingError(_("--decimal must be '.' or ',', not {text!r}.", text=self.decimal))
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise SettingError(
                _("--date-order must be dmy, mdy or ymd, not {text!r}.", text=self.date_order)
            )
        if self.header_row is not None and (self.header_row < 1 or self.no_header):
            raise SettingError(_("--header-row counts from 1, and does not go with --no-header."))
        if self.data_row is not None and self.data_row < 1:
            raise SettingError(_("--data-row counts from 1."))
        if self.encoding is not None:
            try:
                codecs.encode("", self.encoding).decode(self.encoding)
            except (LookupError, AttributeError, TypeError):
                raise SettingError(
                    _("--encoding {name!r} is not a known one.", name=self.encoding)
                ) from None

    @property
    def first_line(self) -> int:
        """The first line that may be the header, or else the data."""
        return (self.data_row if self.no_header else self.header_row) or 1
