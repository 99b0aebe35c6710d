"""The one place that decides what text cells are: numbers, dates or categories."""

import re
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import EXACT_IN_FLOAT, Array, Floats, Mask
from ladybayes.data.dates import (
    MICROSECONDS_A_DAY,
    DateOrder,
    has_order,
    likely_orders,
    read_dates,
)
from ladybayes.data.names import SHORT_TRUTH_PAIRS, TRUTH_PAIRS
from ladybayes.data.numerals import (
    BLANKS,
    CLOCK,
    are_mostly_digits,
    are_plain_decimals,
    decimal_mark,
    may_be_choices,
    read_numbers,
    read_plain_numbers,
    shared_unit,
)
from ladybayes.data.schema import Kind
from ladybayes.data.strings import as_mask, from_mask, matches, octets_of, plain_forms, without
from ladybayes.errors import DataError, listing
from ladybayes.i18n import _

Bare = Literal["integers", "decimals"]
"""Numbers as a program writes them, which a cast reads."""

FEW_VALUES = 20
"""So many distinct numbers could still be the names of categories."""

CODE = r"^\s*(0\d+|\d{16,})\s*$"

NO_LABEL = ("?", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n")
"""Missing, in any letter case, among labels that are numbers or yes and no."""

_PLAIN_LABEL = r"^[-+]?(0|[1-9]\d*)([.,](0+|\d*[1-9]))?(e[-+]?\d+)?$"
_FEW_BYTES = 1000
_MAY_START_CODE = np.isin(np.arange(256), list(b"0 \t\n\f\r"))  # by byte
_MAY_BE_VALUE = r"^\W{0,6}[\d０-９]|^\s*[A-Za-z]{3,9}[-., ](.*\d[-, a-z]+\d\d|\d{4})"
_OCTET = r"(1?\d?\d|2[0-4]\d|25[0-5])"
_IP_ADDRESS = rf"^{_OCTET}(\.{_OCTET}){{3}}$"
_SEASON = r"^\d{4}[-/]\d\d$"
_OPEN_ENDED = r"(?i)^[<>≤≥]=? ?[\d.]+$|^[\d.]+ ?(\+|(or )?more|plus|以上|以下)$"


class BadCell(DataError):
    """A cell that does not fit its column. `position` counts from 0 in the array that was read."""

    strays: Sequence[str] = ()  # all the distinct cells that are refused for the same reason

    def __init__(self, column: str, cell: str, position: int, problem: str, place: str = ""):
        super().__init__(column, cell, position, problem, place)
        self.column, self.cell, self.position = column, cell, position
        self.problem, self.place = problem, place

    def at(self, place: str) -> "BadCell":
        """Return the same error, saying where the cell is: 'row 7', or 'line 8 of a.csv'."""
        placed = BadCell(self.column, self.cell, self.position, self.problem, place)
        placed.strays = self.strays
        return placed

    def __str__(self) -> str:
        facts = {"name": self.column, "cell": _cut(self.cell), "problem": self.problem}
        if self.place:
            said = _(
                "Column {name!r} holds {cell!r} at {place}, {problem}", place=self.place, **facts
            )
        else:
            said = _("Column {name!r} holds {cell!r}, {problem}", **facts)
        if len(self.strays) > 1:
            said += " " + _("All such cells: {cells}.", cells=listing(map(_cut, self.strays), 30))
        return said


def _cut(cell: str) -> str:
    return cell if len(cell) <= 60 else cell[:60] + "…"


def guess_kind(cells: pa.Array, column: str, counts: Array | None = None) -> Kind:
    """Decide whether text cells are numbers, dates or categories.

    `counts` is how often each cell occurs. Numbers with a stray word are still numbers, so that
    parsing refuses the word, where they would otherwise pass for a thousand categories.
    """
    candidates = _count_candidates(cells)
    if not candidates or len(cells) - cells.null_count > 2 * candidates + FEW_VALUES:
        return Kind.CATEGORY
    cells = plain_forms(cells)
    if read_plain_numbers(cells, ".") is None:
        return _kind_of_mixture(cells, np.ones(len(cells)) if counts is None else counts)
    return Kind.CATEGORY if are_codes(cells) else Kind.NUMBER


def are_codes(cells: pa.Array) -> bool:
    """Tell whether reading these digits as numbers would lose leading zeros or final digits."""
    octets, starts = octets_of(cells)
    lengths = starts[1:] - starts[:-1]
    if lengths.max(initial=0) < 16 and not _MAY_START_CODE[octets[starts[:-1][lengths > 1]]].any():
        return False
    return bool(matches(cells, CODE).any() and not matches(cells, r"[.,]\d").any())


def bare_form(cells: pa.Array) -> Bare | None:
    """Tell whether all cells but blanks are bare numbers, in which any point is plainly decimal."""
    if not are_mostly_digits(cells):
        return None
    if read_bare(cells, "integers") is not None:
        return "integers"
    return "decimals" if are_plain_decimals(cells) else None


def read_bare(cells: pa.Array, form: Bare) -> Floats | None:
    """Read cells if they are all blank or of this form. An integer has no point, and is no code."""
    if form == "integers" and (b"." in octets_of(cells)[0].tobytes() or are_codes(cells)):
        return None
    return read_plain_numbers(cells, ".")


def truths_as_digits(cells: pa.Array) -> pa.Array:
    """
    >>> truths_as_digits(pa.array(["No", " TRUE", "是", "1", "none"])).to_pylist()
    ['0', '1', '1', '1', 'none']
    """
    for digit, *words in zip(*TRUTH_PAIRS, *SHORT_TRUTH_PAIRS, strict=True):
        cells = pc.replace_substring_regex(cells, rf"(?i)^\s*({'|'.join(words)})\s*$", digit)
    return cells


def changed_as_labels(cells: pa.Array) -> Mask:
    """Tell which labels, such as 01, 1.10, (2) or none, would not survive being read as numbers."""
    cells = without(pc.ascii_lower(plain_forms(cells)), NO_LABEL)
    return as_mask(pc.is_valid(cells)) & ~matches(cells, _PLAIN_LABEL)


def are_whole(numbers: Floats) -> bool:
    return all(not (part > np.floor(part)).any() for part in (numbers[:64], numbers))


def are_integers(numbers: Floats) -> bool:
    """Tell whether all are whole, and small enough for a float to have held them exactly."""
    return are_whole(numbers) and not (np.abs(numbers) >= EXACT_IN_FLOAT).any()


def blanks(cells: pa.Array) -> Mask:
    """Tell which cells would be missing in a column of numbers or dates."""
    return as_mask(pc.is_null(without(pc.ascii_lower(plain_forms(cells)), BLANKS)))


def parse_numbers(cells: pa.Array, column: str, decimal: str | None = None) -> Floats:
    """Read numbers, with NaN for a missing cell. Anything else raises BadCell."""
    if (numbers := read_plain_numbers(cells, decimal or ".")) is not None:
        return numbers
    numbers = read_numbers(cells, decimal or decimal_mark(cells) or ".")
    _refuse_unread(cells, column, numbers, _("a number"))
    return numbers


def parse_dates(cells: pa.Array, column: str, order: DateOrder | None = None) -> Floats:
    """Read dates as days since 1970, with NaN for a missing cell. Anything else raises BadCell."""
    return parse_moments(cells, column, order) / MICROSECONDS_A_DAY


def parse_moments(cells: pa.Array, column: str, order: DateOrder | None = None) -> Floats:
    """Read dates as `parse_dates` does, but in whole microseconds."""
    likeliest, *others = [order] if order else likely_orders(cells)
    moments = read_dates(cells, likeliest)
    _refuse_unread(cells, column, moments, _("a date"))
    if others and has_order(cells):
        differs = [np.abs(moments - read_dates(cells, other)) > 0 for other in others]
        problem = _(
            "in which the order of day, month and year is not plain. Give --date-order "
            "{orders} (in Python, date_order= to read_table).",
            orders=_(" or ").join([likeliest, *others]),
        )
        refuse_first(np.any(differs, axis=0), cells, column, problem)
    return moments


def refuse_first(bad: Mask, cells: pa.Array, column: str, problem: str) -> None:
    """Raise BadCell for the first bad cell, if there is one."""
    if bad.any():
        position = int(bad.argmax())
        raise BadCell(column, cells[position].as_py(), position, problem)


def _count_candidates(cells: pa.Array) -> int:
    if cells.get_total_buffer_size() > _FEW_BYTES:
        return int(matches(cells, _MAY_BE_VALUE).sum())
    # Arrow compiles the pattern at each call, which would be most of the work in a wide table.
    may_be_value = re.compile(_MAY_BE_VALUE, re.ASCII).search
    return sum(bool(cell and may_be_value(cell)) for cell in cells.to_pylist())


def _refuse_unread(cells: pa.Array, column: str, values: Floats, wanted: str) -> None:
    if (unread := np.isnan(values)).any() and (unread := unread & ~blanks(cells)).any():
        problem = _(
            "which is not {wanted} like the column's others. Correct the cell, name it with "
            "--missing if it means 'no value', or train with the column as categories "
            "(--categories). In Python, make the cell None, or fit with families={families}.",
            wanted=wanted,
            families={column: "categorical"},
        )
        position = int(unread.argmax())
        error = BadCell(column, cells[position].as_py(), position, problem)
        error.strays = cells.filter(from_mask(unread)).unique().to_pylist()
        raise error


def _kind_of_mixture(cells: pa.Array, counts: Array) -> Kind:
    rows = counts.astype(np.float64)
    filled = ~blanks(cells)
    numbers = read_numbers(cells, decimal_mark(cells) or ".")
    is_number = ~np.isnan(numbers)
    words = filled & ~is_number
    if may_be_choices(cells):
        return Kind.CATEGORY
    if words.sum() > is_number.sum():
        # Dates in two orders are still dates, so that parsing refuses those of the rarer one.
        orders: tuple[DateOrder, ...] = get_args(DateOrder) if has_order(cells) else ("dmy",)
        is_date = np.isfinite(np.fmax.reduce([read_dates(cells, order) for order in orders]))
        strays = filled & ~is_date
        if (strays & matches(cells, _SEASON)).any():
            return Kind.CATEGORY  # beside 2012-13, 2011-12 is no December
        return Kind.DATE if _are_strays(strays, is_date, rows) else Kind.CATEGORY

    distinct = np.unique(numbers[is_number])
    many = len(distinct) > FEW_VALUES
    measured = len(distinct) >= 3 and bool((distinct != np.rint(distinct)).any())
    if matches(cells, _IP_ADDRESS)[is_number].all() or are_codes(cells):
        return Kind.CATEGORY
    if not many and rows[matches(cells, CLOCK)].sum() >= 4 * len(distinct):
        return Kind.CATEGORY  # a few time slots
    if not (many or measured) and any(map(str.isalpha, shared_unit(cells))):
        return Kind.CATEGORY  # such as 10 days, 20 days
    if not words.any():
        return Kind.NUMBER
    if not many and not (words & ~matches(cells, _OPEN_ENDED)).any():
        return Kind.CATEGORY  # such as 0, 1, 2, 3+
    if many or measured:
        return Kind.NUMBER if _are_strays(words, is_number, rows) else Kind.CATEGORY
    # Among a few whole numbers, a word is a slip only if it is far too rare to be a category.
    rare = rows[words].sum() <= max(1, 0.002 * rows.sum())
    return Kind.NUMBER if rare and len(distinct) >= 5 else Kind.CATEGORY


def _are_strays(words: Mask, values: Mask, rows: Floats) -> bool:
    """Tell slips, or a word or two for 'no value', from codes of which some look like values."""
    few_words = words.sum() <= 2 and values.sum() >= 3 * words.sum()
    return bool(values.any() and (few_words or rows[words].sum() <= 0.05 * rows[values].sum()))
