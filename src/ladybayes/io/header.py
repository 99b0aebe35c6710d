"""Finding the header, and the first row of data, among the first rows of a file or sheet."""

import logging
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse, pairwise, starmap, takewhile
from typing import NamedTuple

from ladybayes.data.numerals import BLANKS
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import name_key, refuse_width, tidy_name
from ladybayes.io.options import ReadOptions
from ladybayes.io.records import Row

FIRST_LINES = 60

_MOST_TITLE_ROWS, _MOST_SUBHEADERS = 30, 3
_SHORT_TEXT, _LONGEST_NAME = 12, 40  # characters
_MOSTLY = 0.7
_UNLIKELY = 0.005  # the chance under which a row is not taken for data unasked
_VALUE = re.compile(r"[-+−($€£¥]*[.,]?\d[-+\d.,:/'%) eET\xa0]*[万亿萬億]?")
_VALUES = re.compile(f"(?m)^{_VALUE.pattern}$")
_NO_VALUE = frozenset(["", "..", "...", *map(str.lower, BLANKS)])


class Header(NamedTuple):
    names: list[str]
    first_line: int  # of the data, from 1

    @property
    def may_recur(self) -> bool:
        """Whether a row of the same cells is a copy. Under 0,1 or x,y it is more likely data."""
        has_words = re.search(r"[^\W\d]{3}|[^\x00-\x7f]", ",".join(self.names))
        return len(self.names) > 1 and bool(has_words)


def find_header(
    table: Sequence[Row], name: str, options: ReadOptions, wanted: Collection[str]
) -> Header:
    """`table` is the filled rows from `options.first_line` on; `wanted`, a model's column keys."""
    if not table:
        raise DataError(_("{file} is empty.", file=name))
    width = usual_width(table)
    refuse_width(width, name)
    if options.no_header:
        return Header([f"column_{n + 1}" for n in range(width)], table[0].line)

    matches = [count_wanted(row, wanted) for row in table]
    if options.header_row:
        start = 0
    elif any(matches):
        start = matches.index(max(matches))
    else:
        start = _header_position(table, width, name)
        _refuse_data_as_header(table[start], table[start + 1 :], name)
    header, body = table[start], table[start + 1 :]
    if options.data_row is None:
        _refuse_subheaders(_with_plain_blanks(body, options.missing), name, is_scored=bool(wanted))
    elif options.data_row <= header.line:
        raise DataError(
            _(
                "--data-row must be below the header, which is line {line} of {file}.",
                line=header.line,
                file=name,
            )
        )
    if start:
        logging.getLogger("ladybayes").warning(
            _("Took line {line} of {file} as the header.", line=header.line, file=name)
        )
    names = [tidy_name(cell) for cell in header.cells]
    # A separator may end the header alone, or every row but the header.
    if body and width == len(names) + 1 and not any(row.cells[-1].strip() for row in body):
        names.append("")
    elif len(names) > width and not any(names[width:]):
        del names[width:]
    return Header(names, options.data_row or header.next_line)


def is_value(cell: str) -> bool:
    """Tell whether a cell looks like a number or a date."""
    return bool(_VALUE.fullmatch(cell))


def _is_blank(cell: str) -> bool:
    return cell.lower() in _NO_VALUE


def are_words(cells: Sequence[str]) -> bool:
    """Tell whether a column's first cells look like the names of categories."""
    first = next((cell for cell in cells if not _is_blank(cell)), "0")
    return not is_value(first) and max(map(len, cells)) <= _LONGEST_NAME


def usual_width(table: Sequence[Row]) -> int:
    counts = Counter(len(row.cells) for row in table)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def count_wanted(row: Row, wanted: Collection[str]) -> int:
    return len({key for key in map(name_key, row.cells) if key in wanted}) if wanted else 0


def _header_position(table: Sequence[Row], width: int, name: str) -> int:
    """Step over titles, export details and rows of group names."""
    filled = [{n for n, cell in enumerate(row.cells) if cell.strip()} for row in table]
    used = set().union(*(filled[n] for n, row in enumerate(table) if len(row.cells) == width))
    named = used - {0}  # an index column often has no name
    is_full = [
        own >= named and len(row.cells) <= width for own, row in zip(filled, table, strict=True)
    ]
    if is_full[0] and len(used) > 2 and not _is_remark(table[0], table[2:]):
        return 0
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
    # Export details may be as wide as a narrow table, and then an empty line ends them.
    for position in range(1, min(len(table), _MOST_TITLE_ROWS)):
        above, row = table[:position], table[position]
        is_set_off = row.line > above[-1].next_line and any(
            is_value(cell.strip()) for title in above for cell in title.cells
        )
        may_follow = is_set_off or all(is_title[:position])
        if is_full[position] and may_follow and _is_plainly_header(row, table[position + 1 :]):
            return [each.cells for each in table].index(row.cells)  # it may be a later copy
    for position, (own, following) in enumerate(zip(filled, table[1:], strict=False)):
        is_sparse = 2 * len(own) <= len(used) and not is_full[position]
        if not is_sparse or _is_data(following, table[position + 2 :]):
            return position
        cells = table[position].cells
        if len(cells) == width and max(used) in own and not any(map(is_value, cells)):
            raise DataError(
                _(
                    "Line {line} of {file} may be the header, with names left blank, "
                    "or a title above it. Give the line of the column names with --header-row.",
                    line=table[position].line,
                    file=name,
                )
            )
    return 0


def _is_remark(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row is a comment, or has a number or date over a column of words."""
    return row.cells[0].startswith("# ") or any(
        is_value(top) and cells and not _are_values(cells)
        for top, cells in _columns_under(row, below[:10])
    )


def _columns_under(row: Row, below: Sequence[Row]) -> Iterator[tuple[str, list[str]]]:
    """Pair each cell of a row with the filled cells under it."""
    alike = [other.cells[-200:] for other in below if len(other.cells) == len(row.cells)]
    for top, *cells in zip(row.cells[-200:], *alike, strict=True):
        yield top.strip(), list(filterfalse(_is_blank, map(str.strip, cells)))


def _count_values(cells: Sequence[str]) -> int:
    return len(_VALUES.findall("\n".join(cell for cell in cells if "\n" not in cell)))


def _are_values(cells: Sequence[str]) -> bool:
    return _count_values(cells) > _MOSTLY * len(cells)


def _is_plainly_header(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row has words over all the numbers and dates, and none of its cells recurs."""
    columns = list(_columns_under(row, below))
    tops = [top for top, cells in columns if _are_values(cells)]
    if not tops or any(top in cells for top, cells in columns):
        return False
    return not any(is_value(top) or _is_blank(top) for top in tops)


def _names_categories(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row stands over columns of a few repeated words, and is unlike them all."""
    return len(below) > 5 and all(
        0 < 2 * len(set(cells)) <= len(cells) and top not in cells and not is_value(top)
        for top, cells in _columns_under(row, below)
    )


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row is plainly like those under it. Names may be numbers, such as years."""
    if not below:
        return _are_values(row.cells)
    numbers, recurs = [], []
    for top, cells in _columns_under(row, below):
        if _is_blank(top):
            continue
        if _are_values(cells):
            if not is_value(top):
                return False
            numbers.append(top)
        elif cells and 2 * len(set(cells)) <= len(cells):
            recurs.append(top in cells)
    if not numbers:
        return sum(recurs) >= 2 and 2 * sum(recurs) > len(recurs)
    counts_up = len(numbers) > 1 and all(
        a.isdecimal() and b == str(int(a[:18]) + 1) for a, b in pairwise(numbers)
    )
    return any(recurs) or not (counts_up or (recurs and numbers == sorted(set(numbers))))


def _starts_labelled_texts(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row has a label that recurs below, beside a text that is no column's name."""
    columns = list(_columns_under(row, below))
    has_name = any(_are_values(cells) and not is_value(top) for top, cells in columns)
    has_label = any(top in cells for top, cells in columns)
    return has_label and not has_name and any(starmap(_is_one_of_the_texts, columns))


def _is_one_of_the_texts(top: str, cells: Sequence[str]) -> bool:
    """A name over texts is one word, and shorter than nine in ten of them."""
    lengths = sorted(map(len, cells))
    are_texts = 2 * len(set(cells)) > len(cells) > 1 and sum(lengths) > _SHORT_TEXT * len(cells)
    return are_texts and not (top.isidentifier() and len(top) < lengths[len(cells) // 10])


def _refuse_data_as_header(header: Row, body: Sequence[Row], name: str) -> None:
    if _is_data(header, body) or (len(header.cells) == 2 and _starts_labelled_texts(header, body)):
        raise DataError(
            _(
                "Line {line} of {file} looks like data, not column names. Give --no-header, "
                "or --header-row {line} if these are the names.",
                line=header.line,
                file=name,
            )
        )


def _with_plain_blanks(table: Sequence[Row], missing: Sequence[str]) -> list[Row]:
    """Respell as ? the user's words for 'no value', so that a row of them is no second header."""
    return [
        row._replace(cells=["?" if c.strip() in missing else c for c in row.cells]) for row in table
    ]


def _refuse_subheaders(body: Sequence[Row], name: str, is_scored: bool) -> None:
    """Refuse rows of units, questions or column types between the header and the data."""
    below = body[min(_MOST_SUBHEADERS, max(len(body) - 4, 1)) :]
    top = body[: len(body) - len(below)] if len(below) > 2 else []
    if top and _is_subheader(top[0], below, is_scored):
        odd = [top[0], *takewhile(lambda row: not _resembles(row, below), top[1:])]
        raise DataError(
            _(
                "Line {line} of {file} looks like units or a second header. Give --data-row {data} "
                "to start the data below, --header-row {line} if it holds the column names, or "
                "--data-row {line} if it is data.",
                line=odd[0].line,
                file=name,
                data=odd[-1].next_line,
            )
        )


def _is_subheader(row: Row, below: Sequence[Row], is_scored: bool) -> bool:
    """Tell whether a row's cells are too unlike their columns for it to be data.

    The chance of a cell unlike all the n others is Good and Turing's (1 + singletons) / (1 + n).
    """
    chances, over_values, n_unlike, n_like = [], set(), 0, 0
    for top, cells in _columns_under(row, below):
        n_values = _count_values(cells)
        are_values = n_values > _MOSTLY * len(cells)
        counts = [n_values, len(cells) - n_values] if are_values else list(Counter(cells).values())
        chance = (1 + counts.count(1)) / (1 + len(cells))
        if _is_blank(top):
            chances.append((1 + len(below) - len(cells)) / (1 + len(below)) if not top else 1)
        elif is_value(top) if are_values else top in cells:
            n_like += 1
        elif are_values or chance < 0.5:
            chances.append(chance)
            n_unlike += 1
            over_values |= {top} if are_values else set()
    if n_unlike <= 2 * n_like:
        return len(over_values) > max(n_like, 1)
    # When scoring, a row of new categories is to be expected now and then.
    is_telling = bool(over_values) or not is_scored
    return len(over_values) > 1 or (is_telling and math.prod(chances) < _UNLIKELY)


def _resembles(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether any of a row's cells could stand in its column."""
    return any(is_value(top) or top in cells for top, cells in _columns_under(row, below))
