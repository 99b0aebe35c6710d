"""What ends a spreadsheet and is no data: padding, totals and notes."""

import re

from ladybayes.data.numerals import BLANKS

_TOTAL = re.compile(
    r"(?i)(grand )?totals?:?|sum|summe|gesamt|average|mean|合计|总计|總計|合計|平均值?"
)
_NUMBER = re.compile(rb'[ "]*[-+]?\.?\d')
_WORD = re.compile(r"[^\W\deE]")
_NARROW = 3  # in so few columns, a last row of empty cells is as likely data as padding
_MOST_ROWS = 5


def without_padding(data: bytes, separator: str, width: int) -> bytes:
    """Cut the empty rows off a file's end."""
    filled = len(data.rstrip((" \r\n" + separator * (width > _NARROW)).encode()))
    kept = data[: data.find(b"\n", filled) + 1]  # a file's only row may be one of empty cells
    return kept if kept.strip(b" \r\n") else b""


def without_footer(data: bytes, separator: str, width: int) -> tuple[bytes, list[str]]:
    """Cut totals and notes off a file's last rows. Also return the titles of those that went."""
    titles: list[str] = []
    rest = data
    for _ in range(_MOST_ROWS):
        start = rest.rfind(b"\n", 0, -1) + 1
        above, last = without_padding(rest[:start], separator, _NARROW + 1), rest[start:].decode()
        if width < 2 or last.count('"') % 2 or above.count(b"\n") < 2:
            break
        cells = [cell.strip('"\r\n ') for cell in last.split(separator)]
        title, *others = [cell for cell in cells if cell] or [""]
        is_totals = others and _TOTAL.fullmatch(title) and not any(map(_WORD.search, others))
        is_note = title == cells[0] and not others and _WORD.search(title) and title not in BLANKS
        if not (is_totals or is_note) or title.encode() in above:
            break
        titles.append(title)
        rest = above
        # A lone word may be a row with gaps, unless it stands under numbers.
        if is_totals or (
            _NUMBER.match(above, above.rfind(b"\n", 0, -1) + 1)
            and not _NUMBER.match(title.encode())
        ):
            return rest, titles[::-1]
    return data, []
