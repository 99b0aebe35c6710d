"""Finding the separator and the header in the first lines of delimited text."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import dropwhile, pairwise
from typing import NamedTuple

from ladybayes.errors import DataError
from ladybayes.io.fragments import name_key, refuse_width, tidy_name
from ladybayes.io.options import ReadOptions
from ladybayes.io.records import Block, Row, rows, whole_rows

NO_SEPARATOR = "\x1f"  # for a file of one column, in which a comma is part of the cell

_SEPARATORS = ",;\t|"
_MOST_LINES, _MOST_BYTES, _MOST_TITLE_ROWS = 60, 200_000, 30
_VALUE = re.compile(r"[-+−($€£¥]*[.,]?\d[-+\d.,:/'%) eET\xa0]*")
_NO_VALUE = re.compile(r"(?i)|[-?.]+|n/?a|nan|null|none")


class Header(NamedTuple):
    separator: str
    names: list[str]
    first_line: int  # of the data, from 1


def find_header(head: bytes, name: str, options: ReadOptions, wanted: Collection[str]) -> Header:
    """Find the header in a file's start. `wanted` holds the keys of columns that it should have."""
    sample = _first_lines(head, skip=(options.header_row or 1) - 1)
    declared = re.match(rb'"?sep=([ -~\t])"?\r?\n', sample.data)
    if declared:
        sample = Block(sample.data[declared.end() :], sample.line + 1)
    given = options.separator or (declared and declared[1].decode())
    present = [mark for mark in _SEPARATORS if mark.encode() in sample.data]
    splits = {mark: _filled_rows(sample, mark) for mark in given or present or ","}
    separator = max(splits, key=lambda mark: _fit(splits[mark], mark, wanted, options.no_header))
    table = splits[separator]
    if separator == "," and not given and _is_prose(table):
        separator, table = NO_SEPARATOR, _filled_rows(sample, NO_SEPARATOR)
    if not table:
        problem = "opens a quote and never closes it" if b'"' in sample.data else "is empty"
        raise DataError(f"{name} {problem}.")
    width = _usual_width(table)
    refuse_width(width, name)

    if options.no_header:
        return Header(separator, [f"column_{n + 1}" for n in range(width)], table[0].line)
    matches = [_matches(row, wanted) for row in table]
    if options.header_row:
        start = 0
    elif any(matches):
        start = matches.index(max(matches))
    else:
        start = _header_position(table, width, name)
        _require_header(table[start], table[start + 1 :], name)
    header, body = table[start], table[start + 1 :]
    if start:
        logging.getLogger("ladybayes").warning(
            "Took line %d of %s as the header.", header.line, name
        )
    if len(header.cells) == 1 and not given:
        separator = NO_SEPARATOR
    names = [tidy_name(cell) for cell in header.cells]
    # A separator may end the header alone, or every row but the header.
    if body and width == len(names) + 1 and not any(row.cells[-1].strip() for row in body):
        names.append("")
    elif len(names) > width and not any(names[width:]):
        del names[width:]
    return Header(separator, names, _line_after(header))


def _line_after(row: Row) -> int:
    return row.line + "".join(row.cells).count("\n") + 1


def _first_lines(head: bytes, skip: int) -> Block:
    lines = head.split(b"\n", skip + _MOST_LINES)[skip:-1]
    while len(lines) > 4 and sum(map(len, lines)) > _MOST_BYTES:
        lines.pop()
    return Block(b"\n".join([*lines, b""]), skip + 1)


def _filled_rows(sample: Block, separator: str) -> list[Row]:
    regular = Block(whole_rows(sample.data, separator)[0], sample.line)
    return [row for row in rows(regular, separator) if "".join(row.cells).strip()]


def _usual_width(table: Sequence[Row]) -> int:
    counts = Counter(len(row.cells) for row in table)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _matches(row: Row, wanted: Collection[str]) -> int:
    return len({key for key in map(name_key, row.cells) if key in wanted}) if wanted else 0


def _fit(
    table: Sequence[Row], separator: str, wanted: Collection[str], no_header: bool
) -> tuple[float, ...]:
    """Rank a separator by the names that it finds, and then by how evenly it cuts the rows."""
    width = _usual_width(table)
    even = [row.cells for row in table if len(row.cells) == width]
    cuts_numbers = all(
        left[-1:].isdigit() and right[:1].isdigit() for row in even for left, right in pairwise(row)
    )
    # Names and numbers often hold commas. Another mark is seldom in the header and every row too.
    yields_a_tie = separator == "," and (cuts_numbers or not no_header)
    found = max((_matches(row, wanted) for row in table), default=0)
    return found, width > 1, len(even), not yields_a_tie, width


def _is_prose(table: Sequence[Row]) -> bool:
    """Tell whether these are the lines of one column, cut at the commas of their sentences."""
    widths = [len(row.cells) for row in table]
    clauses = [cell for row in table for cell in row.cells[1:]]
    return (
        widths[:1] == [1]
        and len(set(dropwhile(lambda width: width == 1, widths))) > 1
        and all(cell.startswith(" ") for cell in clauses)
        and not any(_VALUE.fullmatch(cell.strip()) for cell in clauses)
    )


def _header_position(table: Sequence[Row], width: int, name: str) -> int:
    """Step over titles, export details and rows of group names."""
    filled = [{n for n, cell in enumerate(row.cells) if cell.strip()} for row in table]
    used = set().union(*(filled[n] for n, row in enumerate(table) if len(row.cells) == width))
    named = used - {0}  # an index column often has no name
    is_full = [
        own >= named and len(row.cells) <= width for own, row in zip(filled, table, strict=True)
    ]
    is_title = [
        not full or (n < _MOST_TITLE_ROWS and _is_remark(row, table[n + 2 :]))
        for n, (row, full) in enumerate(zip(table, is_full, strict=True))
    ]
    if (
        is_full[0]
        and is_title[0]
        and is_full[1:2] == [True]
        and _names_categories(table[1], table[2:])
    ):
        return 1
    if not is_title[0] and len(used) > 2:
        return 0
    # Export details may be as wide as a narrow table, and then an empty line ends them.
    for position in range(1, min(len(table), _MOST_TITLE_ROWS)):
        above, row = table[:position], table[position]
        is_set_off = row.line > _line_after(above[-1]) and any(
            _VALUE.fullmatch(cell.strip()) for title in above for cell in title.cells
        )
        may_follow = is_set_off or all(is_title[:position])
        if is_full[position] and may_follow and _is_plainly_header(row, table[position + 1 :]):
            return position
    for position, (own, following) in enumerate(zip(filled, table[1:], strict=False)):
        is_sparse = 2 * len(own) <= len(used) and not is_full[position]
        if not is_sparse or _is_data(following, table[position + 2 :]):
            return position
        cells = table[position].cells
        if len(cells) == width and max(used) in own and not any(map(_VALUE.fullmatch, cells)):
            raise DataError(
                f"Line {table[position].line} of {name} may be the header, with names left blank, "
                "or a title above it. Give the line of the column names with --header-row."
            )
    return 0


def _is_remark(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row is a comment, or has a number or date over a column of words."""
    return row.cells[0].startswith("# ") or any(
        _VALUE.fullmatch(top) and cells and not _are_values(cells)
        for top, cells in _columns_under(row, below[:10])
    )


def _columns_under(row: Row, below: Sequence[Row]) -> list[tuple[str, list[str]]]:
    """Pair each cell of a row with the filled cells under it."""
    alike = [other.cells[-200:] for other in below if len(other.cells) == len(row.cells)]
    return [
        (top.strip(), [cell for cell in map(str.strip, cells) if not _NO_VALUE.fullmatch(cell)])
        for top, *cells in zip(row.cells[-200:], *alike, strict=True)
    ]


def _are_values(cells: Sequence[str]) -> bool:
    return sum(bool(_VALUE.fullmatch(cell)) for cell in cells) > 0.7 * len(cells)


def _is_plainly_header(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row has words over all the numbers and dates, and none of its cells recurs."""
    columns = _columns_under(row, below)
    tops = [top for top, cells in columns if _are_values(cells)]
    if not tops or any(top in cells for top, cells in columns):
        return False
    return not any(_VALUE.fullmatch(top) or _NO_VALUE.fullmatch(top) for top in tops)


def _names_categories(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row stands over columns of a few repeated words, and is unlike them all."""
    return len(below) > 5 and all(
        0 < 2 * len(set(cells)) <= len(cells) and top not in cells and not _VALUE.fullmatch(top)
        for top, cells in _columns_under(row, below)
    )


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row is plainly like those under it. Names may be numbers, such as years."""
    if not below:
        return _are_values(row.cells)
    numbers, recurs = [], []
    for top, cells in _columns_under(row, below):
        if _NO_VALUE.fullmatch(top):
            continue
        if _are_values(cells):
            numbers.append(top)
        elif cells and 2 * len(set(cells)) <= len(cells):
            recurs.append(top in cells)
    if not all(map(_VALUE.fullmatch, numbers)):
        return False
    if not numbers:
        return sum(recurs) >= 2 and 2 * sum(recurs) > len(recurs)
    counts_up = len(numbers) > 1 and all(
        a.isdecimal() and b == str(int(a[:18]) + 1) for a, b in pairwise(numbers)
    )
    return any(recurs) or not (counts_up or (recurs and numbers == sorted(set(numbers))))


def _require_header(header: Row, body: Sequence[Row], name: str) -> None:
    if _is_data(header, body):
        raise DataError(
            f"Line {header.line} of {name} looks like data, not column names. Give --no-header, "
            f"or --header-row {header.line} if these are the names."
        )
    if len(body) > 3:
        tops = [top for top, cells in _columns_under(body[0], body[1:]) if _are_values(cells)]
        words = {top for top in tops if not _NO_VALUE.fullmatch(top)}
        if len(words) > 1 and not any(map(_VALUE.fullmatch, words)):
            raise DataError(
                f"Line {body[0].line} of {name} looks like units or a second header. Remove it, "
                "or give the line of the column names with --header-row."
            )
