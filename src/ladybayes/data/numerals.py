"""Numbers as people write them: 1,234.5 and 1 234,5 and (12) and 12% and $12 and 12 kg and 8:15."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Floats, Mask
from ladybayes.data.dates import SECONDS_A_DAY, hours_of_day
from ladybayes.data.strings import (
    as_floats,
    matches,
    octets_of,
    only_matching,
    plain_forms,
    without,
)

_BLANK_WORDS = "NA N/A n.a. <NA> NaN -NaN NaT null (null) none nil missing \\N ? ?? ??? - -- --- ."
_SPREADSHEET_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC!"
_CHINESE_BLANKS = "无 暂无 未知 不详 缺失 無 暫無 不詳"
BLANKS = tuple(
    case(word)
    for word in f"{_BLANK_WORDS} {_SPREADSHEET_ERRORS} {_CHINESE_BLANKS}".split()
    for case in (str, str.lower, str.upper, str.title)
)
"""Missing among numbers or dates. Among words, each of these is a category like any other."""

CLOCK = (
    r"(?i)^(?P<hours>[01]?\d|2[0-4]):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?$"
)

MULTIPLIERS = {"万亿": 12, "亿": 8, "億": 8, "千万": 7, "百万": 6, "万": 4, "萬": 4}
"""Chinese words for powers of ten."""

_MANY = 2000
_CURRENCY = "[$€£¥₹₩₽]"
_UNIT = r"(?: [A-Za-z°μ][A-Za-z/0-9]{0,9}|[kmc]?[gm]|m?[ls]|h|°[CF]?| ?\p{Han}{1,2})"
_MARKED = rf"^[-+(]?(?P<before>{_CURRENCY})|\d(?P<after> ?{_CURRENCY}|{_UNIT})$"
_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"


def read_plain_numbers(cells: pa.Array, decimal: str) -> Floats | None:
    """Read quickly, if every cell is a bare number or a blank."""
    if decimal == ",":
        if pc.match_substring(cells, ".").true_count:
            return None
        cells = pc.replace_substring(cells, ",", ".")
    if (numbers := _cast(cells)) is None:
        numbers = _cast(without(pc.ascii_trim_whitespace(cells), BLANKS))
    return numbers


def _cast(cells: pa.Array) -> Floats | None:
    with suppress(pa.ArrowInvalid):
        if len(cells) > _MANY:
            as_floats(cells[:64])  # a cast is slow to fail on many cells
        return as_floats(cells)
    return None


def read_numbers(cells: pa.Array, decimal: str) -> Floats:
    """Read each cell with this decimal mark, giving NaN where it is not a number."""
    cells = _with_exponents(plain_forms(cells))
    is_clock = matches(cells, CLOCK)
    times = _shares_of_a_day(cells) if is_clock.any() else ()
    if unit := shared_unit(cells):
        escaped = re.escape(unit.strip())
        cells = pc.replace_substring_regex(cells, rf"^([-+(]?){escaped} ?| ?{escaped}$", r"\1")
    percent = matches(cells, r"\d ?%$")
    if percent.any():
        cells = pc.replace_substring_regex(cells, " ?%$", "")
    cells = pc.replace_substring_regex(cells, r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2")

    # A thousands mark counts only between whole groups: 1,234,567, or 12,34,567 as in India.
    mark = "[,' ’]" if decimal == "." else "[.' ’]"
    grouped = rf"^[-+]?[1-9](\d{{0,2}}({mark}\d{{3}})+|\d?(,\d\d)+,\d{{3}})(\{decimal}\d*)?(e\d+)?$"
    ungrouped = pc.replace_substring_regex(cells, mark, "")
    cells = pc.if_else(pc.match_substring_regex(cells, grouped), ungrouped, cells)
    if decimal == ",":
        cells = pc.replace_substring(only_matching(cells, r"^[^.]*$"), ",", ".")
    numbers = as_floats(only_matching(cells, _PLAIN))
    numbers = np.where(percent, numbers / 100, numbers)
    numbers[is_clock] = times
    return _on_one_scale(_on_one_scale(numbers, percent), is_clock)


def _with_exponents(cells: pa.Array) -> pa.Array:
    """Respell 5.7万 as 5.7e4, which is read exactly."""
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        for word, power in MULTIPLIERS.items():
            cells = pc.replace_substring_regex(cells, rf"(\d) ?{word}", rf"\1e{power}")
    return cells


def _shares_of_a_day(cells: pa.Array) -> Floats:
    """Read the cells that are clock times, and leave out the others."""
    *fields, half = pc.extract_regex(cells, CLOCK).drop_null().flatten()
    hours, minutes, seconds = (np.nan_to_num(as_floats(without(each, ()))) for each in fields)
    return (3600 * hours_of_day(hours, half) + 60 * minutes + seconds) / SECONDS_A_DAY


def _on_one_scale(numbers: Floats, is_marked: Mask) -> Floats:
    """Beside 12%, a bare 15 may be 15% or 1500%. So cells in the rarer form are not numbers."""
    telling = np.abs(numbers) > 0
    mostly_marked = 2 * (is_marked & telling).sum() >= telling.sum()
    return np.where(telling & (is_marked != mostly_marked), np.nan, numbers)


def shared_unit(cells: pa.Array) -> str:
    """Return the unit or currency sign that most of the numerals carry, or else ''."""
    if not matches(cells, r"[^-+.,\deE]").any():
        return ""
    marked = pc.extract_regex(cells, _MARKED).drop_null()
    numerals = matches(cells, r"\d").sum()
    for side in marked.flatten():
        for found in pc.value_counts(side).to_pylist():
            if found["values"] and 2 * found["counts"] > numerals:
                return str(found["values"])
    return ""


def unit_of(cells: pa.Array) -> str:
    """Return `shared_unit`, or % for percentages."""
    cells = _with_exponents(plain_forms(cells))
    return "%" if matches(cells, r"\d ?%$").any() else shared_unit(cells).strip()


def are_mostly_digits(cells: pa.Array) -> bool:
    """Tell, from the first bytes alone, whether these cells are worth trying as bare numbers."""
    start = octets_of(cells)[0][:256].tobytes()
    return 3 * len(start.translate(None, b"0123456789")) < 2 * len(start)


def are_plain_decimals(cells: pa.Array) -> bool:
    """Tell whether all cells are bare numbers, and some point is plainly no thousands mark."""
    numbers = read_plain_numbers(cells, ".")
    if numbers is None:
        return False
    if any(cell and "." in cell[-3:-1] and cell[-1].isdigit() for cell in cells[:4].to_pylist()):
        return True  # with one or two decimals
    fractions = np.abs(numbers[numbers > np.floor(numbers)])
    could_be_thousands = (fractions > 1) & (fractions < 1000) & (fractions == fractions.round(3))
    return not could_be_thousands.all()


def decimal_mark(cells: pa.Array) -> str | None:
    """Return the decimal mark under which more cells are numbers, or None if it is a tie."""
    if not matches(cells, "[.,，．]").any():
        return None
    if are_plain_decimals(cells):
        return "."
    point, comma = (np.isnan(read_numbers(cells, mark)).sum() for mark in ".,")
    return None if point == comma else "." if point < comma else ","


def may_be_choices(cells: pa.Array) -> bool:
    """Tell whether cells such as 1,3 and 2 and 2,4,5 could all list the boxes that were ticked."""
    if not pc.match_substring(cells, ",").true_count:
        return False
    rising = "".join(f"(?:{digit},?)?" for digit in range(1, 10))
    is_list = matches(cells, r"^\d(,\d)*$") & matches(cells, f"^{rising}$")
    return bool(is_list[matches(cells, r"\d")].all())
