"""A workbook's sheet, with each cell of the type that it is stored as."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import is_zipfile

import python_calamine as calamine

from ladybayes.errors import DataError, listing, not_found
from ladybayes.i18n import _
from ladybayes.io.archives import opened_zip
from ladybayes.io.footers import LAST_LINES, find_footer
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, batch_rows, line_of
from ladybayes.io.header import FIRST_LINES, find_header
from ladybayes.io.options import ReadOptions
from ladybayes.io.python_values import spelled, typed_column
from ladybayes.io.records import Row
from ladybayes.threads import spans

# A formula's cell with no value. One that gave text has t="str", and may rightly be empty.
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*+><f\b[^>]*+>(?:[^<]*+</f>)?(?:<v ?/>|<v></v>)?</c>'
)


class Sheet(Fragment):
    """`wanted` holds the keys of a model's columns, if the sheet is read for scoring."""

    def __init__(self, path: Path, name: str, options: ReadOptions, wanted: Collection[str]):
        self.name, self.size = name, path.stat().st_size
        title, first_column, rows = _load(path, name, options.sheet)
        filled = [line for line, row in rows.items() if row.count(None) < len(row)]

        def as_text(lines: Sequence[int]) -> list[Row]:
            return [Row(list(map(spelled, rows[line])), line) for line in lines]

        top = [line for line in filled if line >= options.first_line][:FIRST_LINES]
        header = find_header(as_text(top), name, options, wanted)
        self.names = header.names
        if header.may_recur and not options.no_header:
            copy = rows[max(line for line in top if line < header.first_line)]
            rows = {line: row for line, row in rows.items() if row != copy}
        data = [line for line in filled if line >= header.first_line and line in rows]
        self._footer = find_footer(
            as_text(data[-LAST_LINES:]), lambda title: sum(title in rows[n] for n in data) > 1
        )
        self._rows = {line: row for line, row in rows.items() if line >= header.first_line}
        self._filled, self._keeps_empty_rows = data, bool(wanted)
        self._select(data[: len(data) - len(self._footer)])
        self._uncalculated = {
            column - first_column: line
            for column, line in reversed(_uncalculated(path, name, title))
            if line >= header.first_line and line not in self._footer
        }

    def keep_footer(self) -> None:
        if self._footer:
            self._footer = {}
            self._select(self._filled)

    def batches(self) -> Iterator[PendingBatch]:
        n_rows = max(len(self._lines), 1)
        for rows in spans(n_rows, batch_rows(len(self.names))):
            yield PendingBatch(partial(self._parse, rows), rows.stop / n_rows)

    def _select(self, filled: list[int]) -> None:
        """Take these rows. Empty ones among them are scored, so that output and input line up."""
        body = [line for line in self._rows if filled and line <= filled[-1]]
        self._lines = body if self._keeps_empty_rows else filled
        taken = set(self._lines)
        self._left_out = [position for position, line in enumerate(body) if line not in taken]
        columns = list(zip(*map(self._rows.__getitem__, self._lines), strict=True))
        self._values = columns or [()] * len(self.names)
        self._arrays = list(map(typed_column, self._values))

    def _parse(self, rows: slice, positions: Sequence[int]) -> RawBatch:
        for position in sorted(self._uncalculated.keys() & positions):
            raise DataError(
                _(
                    "Column {name!r} has a formula with no stored value at {place}. Open the "
                    "workbook in Excel or LibreOffice and save it, so that it is calculated.",
                    name=self.header[position],
                    place=line_of(self.name, self._uncalculated[position]),
                )
            )
        lines = self._lines[rows]
        return RawBatch(
            [self._arrays[position][rows] for position in positions],
            lambda row: line_of(self.name, lines[row]),
            {position: self._values[position][rows] for position in positions},
            left_out=() if rows.start else self._left_out,
            footer=list(self._footer.values()),
        )


def _load(path: Path, name: str, chosen: str | int | None) -> tuple[str, int, dict[int, list[Any]]]:
    """Return a sheet's title, its first column from 0, and its rows by their numbers from 1."""
    try:
        with path.open("rb") as file, calamine.load_workbook(file) as book:
            sheet = _first_table(book, name, chosen)
    except calamine.CalamineError as error:
        raise DataError(
            _("{file} is not a workbook that can be read: {error}", file=name, error=error)
        ) from None
    top, left = sheet.start or (0, 0)
    cells: list[list[Any]] = sheet.to_python(empty_as_none=True)
    for row in cells:
        if "" in row or " " in row:  # an error such as #N/A comes as ""
            row[:] = [None if cell in ("", " ") else cell for cell in row]
    with suppress(calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        for (first, column), (last, _right) in sheet.merged_cell_ranges:
            if first >= top and 0 <= column - left < sheet.width:
                for row in cells[first - top + 1 : last - top + 1]:
                    row[column - left] = cells[first - top][column - left]
    return sheet.name, left, dict(enumerate(cells, top + 1))


def _first_table(
    book: calamine.CalamineWorkbook, name: str, chosen: str | int | None
) -> calamine.CalamineSheet:
    """Pass over hidden sheets, and covers of one column or a few cells, if there is another."""
    if chosen is not None:
        return _sheet(book, _sheet_called(chosen, book.sheet_names))
    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
    if not titles:
        raise DataError(
            _(
                "{file} has no visible sheet. Give --sheet: {names}.",
                file=name,
                names=listing(book.sheet_names),
            )
        )
    covers = []
    for title in titles:
        sheet = _sheet(book, title)
        start = sheet.to_python(nrows=FIRST_LINES)
        if sheet.width > 1 and sum(len(row) - row.count("") for row in start) > 8:
            break
        covers.append(sheet)
    else:
        sheet = max(covers, key=lambda cover: cover.width * cover.height)
    if len(titles) > 1:
        logging.getLogger("ladybayes").warning(
            _(
                "Read the sheet {sheet!r} of {file}. --sheet chooses among {names}.",
                sheet=sheet.name,
                file=name,
                names=listing(titles),
            )
        )
    return sheet


def _sheet(book: calamine.CalamineWorkbook, title: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # in ods
        return book.get_sheet_by_name(title, load_merged_cells=False)


def _sheet_called(chosen: str | int, titles: list[str]) -> str:
    by_name = [title for title in titles if title.casefold() == str(chosen).casefold()]
    by_number = [title for number, title in enumerate(titles, 1) if str(number) == str(chosen)]
    if found := (by_number or by_name) if isinstance(chosen, int) else (by_name or by_number):
        return found[0]
    raise DataError(not_found(_("sheet"), chosen, titles))


def _uncalculated(path: Path, name: str, title: str) -> list[tuple[int, int]]:
    """Find each such formula's column and line in the XML. To calamine they are empty cells."""
    if not is_zipfile(path):
        return []
    with opened_zip(path, name) as archive:
        try:
            book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
            sheets = {sheet.get("name"): sheet for sheet in book.iterfind(".//{*}sheet")}
            ids = {key.rpartition("}")[2]: value for key, value in sheets[title].items()}
            xml = archive.read("xl/" + targets[ids["id"]].removeprefix("/xl/"))
        except (KeyError, ElementTree.ParseError):  # xlsb and ods are laid out otherwise
            return []
    return [
        (sum((letter - 64) * 26**n for n, letter in enumerate(letters[::-1])) - 1, int(line))
        for letters, line in (_UNCALCULATED.findall(xml) if b"</f>" in xml else ())
    ]
