"""What ends a spreadsheet and is no data: padding, totals and notes."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from ladybayes.data.numerals import BLANKS
from ladybayes.io.records import Row

_TOTAL = re.compile(
    r"(?i)(grand )?totals?:?|sum|summe|gesamt|average|mean|合计|总计|總計|合計|平均值?"
)
_NUMBER = re.compile(r" *[-+]?\.?\d")
_WORD = re.compile(r"[^\W\deE]")
_NARROW = 3  # in so few columns, a last row of empty cells is as likely data as padding
_MOST_ROWS = 5
_TAIL_BYTES = 1 << 16

LAST_LINES = 20  # enough to hold a footer and the rows above it


def without_padding(data: bytes, separator: str, width: int = _NARROW + 1) -> bytes:
    """Cut the empty rows off a file's end."""
    padding = (" \r\n" + separator * (width > _NARROW)).encode()
    tail = data[-_TAIL_BYTES:]  # which is mostly enough, and spares a copy of all the data
    cut = tail if tail.rstrip(padding) else data
    filled = len(data) - len(cut) + len(cut.rstrip(padding))
    kept = data[: data.find(b"\n", filled) + 1]  # a file's only row may be one of empty cells
    return kept if re.search(rb"[^ \r\n]", kept) else b""


def find_footer(last: Sequence[Row], recurs: Callable[[str], bool]) -> dict[int, str]:
    """Find totals and notes among a table's last rows, and return each one's line and title.

    `recurs` tells whether a cell is also found higher up, and so is a value and no title.
    """
    rows = [row for row in last if "".join(row.cells).strip()]
    if max((len(row.cells) for row in rows), default=0) < 2:
        return {}
    footer: dict[int, str] = {}
    for above, row in list(pairwise(rows[1:]))[::-1][:_MOST_ROWS]:
        title, *others = filter(None, map(str.strip, row.cells))
        is_totals = others and _TOTAL.fullmatch(title) and not any(map(_WORD.search, others))
        is_note = not others and row.cells[0].strip() and _WORD.search(title)
        if not (is_totals or is_note) or title in BLANKS or recurs(title):
            break
        footer = {row.line: title} | footer
        # A lone word may be a row with gaps, unless it stands under numbers.
        if is_totals or (_NUMBER.match(above.cells[0]) and not _NUMBER.match(title)):
            return footer
    return {}
