"""Finding what parts the cells of delimited text, from its first lines."""

import re
from collections.abc import Collection, Sequence
from itertools import dropwhile, islice, pairwise
from typing import NamedTuple

import numpy as np

from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.header import FIRST_LINES, count_wanted, is_value, usual_width
from ladybayes.io.options import ReadOptions
from ladybayes.io.records import Block, Row, rows, whole_rows
from ladybayes.io.text import TextFile

NO_SEPARATOR = "\x1f"  # for a file of one column, in which a comma is part of the cell

_SEPARATORS = ",;\t|"
_MOST_BYTES = 200_000
_SPACE, _TAB, _QUOTE, _RETURN, _NEWLINE = b' \t"\r\n'


class Split(NamedTuple):
    """One way to cut lines into cells, and the filled rows that it makes of the first lines."""

    separator: str
    rows: list[Row]
    gap: int = 0  # if not 0, so many spaces or more are first turned into the separator, a tab
    is_given: bool = False


def find_split(text: TextFile, options: ReadOptions, wanted: Collection[str]) -> Split:
    """`wanted` holds the keys of columns that the file should have."""
    sample = _first_lines(text, options.first_line)
    declared = re.match(rb'"?sep=([ -~\t])"?\r?\n', sample.data)
    if declared:
        sample = Block(sample.data[declared.end() :], sample.line + 1)
    given = options.separator or (declared and declared[1].decode())

    def fit(split: Split) -> tuple[float, ...]:
        return _fit(split, wanted, options.no_header)

    present = [mark for mark in _SEPARATORS if mark.encode() in sample.data]
    best = max((_split(sample, mark) for mark in given or present or ","), key=fit)
    if best.separator == "," and not given and _is_prose(best.rows):
        best = _split(sample, NO_SEPARATOR)
    is_clean_cut = best.rows and all(
        len(row.cells) == len(best.rows[0].cells) > 1 for row in best.rows
    )
    if given == " " or not (given or is_clean_cut):
        spaced = [_split(sample, "\t", gap=1), _split(sample, "\t", gap=2), _split(sample, " ")]
        choices = spaced if given else [best, *filter(_is_table, spaced)]
        best = max(choices, key=lambda split: fit(split)[:3])  # the first of equals
    if not best.rows and b'"' in sample.data:
        raise DataError(_("{file} opens a quote and never closes it.", file=text.name))
    return best._replace(is_given=bool(given))


def with_tabs(lines: bytes, gap: int) -> bytes:
    """Trim whole lines, and put one tab for each tab or run of `gap` spaces outside quotes."""
    octets = np.frombuffer(b"\n" + lines, np.uint8).copy()
    is_break = (octets == _NEWLINE) | (octets == _RETURN)
    is_space = (octets == _SPACE) | (octets == _TAB)
    if b'"' in lines:
        quotes = np.cumsum(octets == _QUOTE, dtype=np.int32)
        is_space &= (quotes - np.maximum.accumulate(quotes * is_break)) % 2 == 0  # within its line
    starts, ends = (np.flatnonzero(np.diff(is_space)) + 1).reshape(-1, 2).T
    is_outer = is_break[starts - 1] | is_break[ends]
    is_gap = (ends - starts >= gap) | (octets[starts] == _TAB)
    octets[starts[is_gap]] = _TAB
    is_space[starts[~is_outer]] = False
    return bytes(octets[~is_space][1:])


def _first_lines(text: TextFile, first: int) -> Block:
    data = b""
    for count, line in enumerate(islice(text.lines(first), FIRST_LINES)):
        if count >= 4 and len(data) + len(line) > _MOST_BYTES:
            break
        data += line
    return Block(data, first)


def _split(sample: Block, separator: str, gap: int = 0) -> Split:
    data = with_tabs(sample.data, gap) if gap else sample.data
    found = rows(Block(whole_rows(data, separator)[0], sample.line), separator)
    return Split(separator, [row for row in found if "".join(row.cells).strip()], gap)


def _fit(split: Split, wanted: Collection[str], no_header: bool) -> tuple[float, ...]:
    """Rank a separator by the names that it finds, and then by how evenly it cuts the rows."""
    width = usual_width(split.rows)
    even = [row.cells for row in split.rows if len(row.cells) == width]
    cuts_numbers = all(
        left[-1:].isdigit() and right[:1].isdigit() for row in even for left, right in pairwise(row)
    )
    # Names and numbers often hold commas. Another mark is seldom in the header and every row too.
    yields_a_tie = split.separator == "," and (cuts_numbers or not no_header)
    found = max((count_wanted(row, wanted) for row in split.rows), default=0)
    return found, width > 1, len(even), not yields_a_tie, width


def _is_table(split: Split) -> bool:
    """Tell whether spaces part columns here, and not the words of names or sentences."""
    lines = [row.cells for row in split.rows if not row.cells[0].startswith("#")]
    width = usual_width(split.rows)
    even = [cells for cells in lines if len(cells) == width]
    if not lines or len(even) < 0.9 * len(lines) or re.search("[,;|]", "".join(lines[0])):
        return False
    return len(lines[0]) == width and (width > 2 or any(map(is_value, even[-1])))


def _is_prose(table: Sequence[Row]) -> bool:
    """Tell whether these are the lines of one column, cut at the commas of their sentences."""
    widths = [len(row.cells) for row in table]
    clauses = [cell for row in table for cell in row.cells[1:]]
    return (
        widths[:1] == [1]
        and len(set(dropwhile(lambda width: width == 1, widths))) > 1
        and all(cell.startswith(" ") for cell in clauses)
        and not any(is_value(cell.strip()) for cell in clauses)
    )
