"""How one column of a file is read: settled from evidence, then applied to each batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Floats
from ladybayes.tables import cells as rules
from ladybayes.tables.dates import DateOrder, date_order, likely_orders
from ladybayes.tables.files.options import ReadOptions
from ladybayes.tables.numerals import (
    are_plain_decimals,
    decimal_mark,
    may_be_choices,
    read_numbers,
    read_plain_numbers,
)
from ladybayes.tables.schema import Kind
from ladybayes.tables.strings import (
    arrow_strings,
    as_floats,
    as_mask,
    from_floats,
    from_mask,
    matches,
    tidy_words,
    without,
)

MOST_EVIDENCE = 50_000
_FEW_WORDS = 200
_ANSWERS = ("yes", "no", "true", "false", "y", "n")
_IS_ANSWER = f"(?i)^({'|'.join(_ANSWERS)})$"


class Evidence(NamedTuple):
    """Distinct cells of a column, and how often each occurs."""

    cells: pa.Array
    counts: Floats

    @classmethod
    def of(cls, column: pa.Array, missing: Sequence[str]) -> "Evidence":
        return cls._summed(without(tidy_words(as_text(column)), missing), None)

    def joined(self, other: "Evidence") -> "Evidence":
        """Add more evidence, thinning it once it outgrows its bound."""
        cells, counts = self._summed(
            pa.concat_arrays([self.cells, other.cells]), np.concatenate([self.counts, other.counts])
        )
        if len(cells) <= MOST_EVIDENCE:
            return Evidence(cells, counts)
        # One odd cell can change a reading, so only the plainest numbers are thinned at first.
        plain = matches(cells, r"^-?(0|[1-9]\d{0,14})(\.\d+)?$")
        keep = np.zeros(len(cells), np.bool_)
        for group in (plain, ~plain):
            positions = np.flatnonzero(group)
            step = 1 + 4 * len(positions) // MOST_EVIDENCE
            keep[positions[::step]] = True
            counts[positions] *= step
        return Evidence(cells.filter(from_mask(keep)), counts[keep])

    @classmethod
    def _summed(cls, cells: pa.Array, counts: Floats | None) -> "Evidence":
        coded = pc.dictionary_encode(cells.drop_null())
        codes = np.from_dlpack(coded.indices) if len(coded) else np.empty(0, np.intp)
        return cls(coded.dictionary, np.bincount(codes, counts).astype(np.float64))


@dataclass(frozen=True)
class Reading:
    """A column's kind and spelling. None stands for what no cell has yet shown."""

    kind: Kind | None
    decimal: str | None = None
    order: DateOrder | None = None
    answers: Mapping[str, str] = field(default_factory=dict)  # the one spelling of yes, of no, ...
    is_guess: bool = False  # later cells may still show that the kind is wrong
    is_repetitive: bool = False
    words: frozenset[str] = frozenset()  # a few categories that are known to need no tidying

    def agrees_with(self, earlier: "Reading") -> bool:
        """Tell whether rows that were read the earlier way can stand."""
        return (
            self.kind is earlier.kind
            and earlier.decimal in (None, self.decimal)
            and earlier.order in (None, self.order)
        )

    def apply(self, column: pa.Array, name: str, missing: Sequence[str]) -> pa.Array:
        """Give text cells their type. A cell that does not fit raises BadCell with its row."""
        if not is_text(column):
            return _without_numbers(column, missing)
        if column.type in (pa.null(), pa.string_view()):
            column = as_text(column)
        if not pa.types.is_dictionary(column.type):
            return self._typed(column, name, missing)
        distinct = column.dictionary
        if 0 < len(distinct) <= len(self.words) and self.words.issuperset(distinct.to_pylist()):
            return column
        try:
            values = self._typed(as_text(distinct), name, missing)
        except rules.BadCell as error:
            error.position = int(np.argmax(as_floats(column.indices) == error.position))
            raise
        if self.kind in (Kind.NUMBER, Kind.DATE):
            return values.take(column.indices)
        if values.equals(distinct):
            return column
        coded = pc.dictionary_encode(values)
        return pa.DictionaryArray.from_arrays(coded.indices.take(column.indices), coded.dictionary)

    def _typed(self, cells: pa.Array, name: str, missing: Sequence[str]) -> pa.Array:
        if self.kind is Kind.NUMBER:
            return _without_numbers(from_floats(self._numbers(cells, name, missing)), missing)
        cells = without(tidy_words(cells), missing)
        if self.kind is Kind.DATE:
            moments = from_floats(rules.parse_moments(cells, name, self.order))
            return moments.cast(pa.int64(), safe=False).cast(pa.timestamp("us"))
        if self.kind is None:
            filled = as_mask(pc.is_valid(cells))
            rules.refuse_first(filled, cells, name, "after rows in which it is empty.")
        elif self.is_guess and rules.guess_kind(cells[-_FEW_WORDS:], name) is not Kind.CATEGORY:
            rules.refuse_first(matches(cells, r"\d"), cells, name, "after rows of categories.")
        return self._with_answers_respelt(cells) if self.answers else cells

    def _numbers(self, cells: pa.Array, name: str, missing: Sequence[str]) -> Floats:
        if missing:
            cells = without(pc.utf8_trim_whitespace(cells), missing)
        if self.decimal is None:
            problem = "where the mark may be a decimal or a thousands mark. Give --decimal . or ,"
            rules.refuse_first(matches(cells, r"\d[.,]\d"), cells, name, problem)
        numbers = rules.parse_numbers(cells, name, self.decimal)
        if self.is_guess and rules.are_whole(numbers) and rules.are_codes(cells):
            rules.refuse_first(matches(cells, rules.CODE), cells, name, "which is a code.")
        return numbers

    def _with_answers_respelt(self, cells: pa.Array) -> pa.Array:
        which = pc.index_in(
            pc.ascii_lower(cells), value_set=arrow_strings(list(self.answers)).cast(cells.type)
        )
        return pc.coalesce(
            arrow_strings(list(self.answers.values())).cast(cells.type).take(which), cells
        )


def settle(
    evidence: Mapping[str, Evidence],
    known: Mapping[str, Kind],
    options: ReadOptions,
    separator: str,
) -> dict[str, Reading]:
    """Choose each column's reading. One that is ambiguous alone follows the other columns."""
    alone = {
        name: _reading(found, name, known.get(name), options) for name, found in evidence.items()
    }
    decimals = {reading.decimal for reading in alone.values()} - {None}
    orders = {reading.order for reading in alone.values()} - {None}
    has_decimal_commas = (
        decimals == {","} or options.decimal == "," or (separator == ";" and not decimals)
    )
    readings = {}
    for name, reading in alone.items():
        cells = evidence[name].cells
        if (
            has_decimal_commas
            and name not in known
            and may_be_choices(cells)
            and read_plain_numbers(cells, ",") is not None
        ):
            reading = Reading(Kind.NUMBER, ",", is_guess=True)
        if reading.kind is Kind.NUMBER and reading.decimal is None:
            # Between commas, a lone 1,234 has a thousands mark. Between semicolons, 1.234 may too.
            is_usual = separator == "," or (separator != ";" and not matches(cells, ",").any())
            decimal = next(iter(decimals)) if len(decimals) == 1 else "." if is_usual else None
            reading = replace(reading, decimal=decimal)
        if reading.kind is Kind.DATE and reading.order is None and len(orders) == 1:
            reading = replace(reading, order=next(iter(orders & {*likely_orders(cells)}), None))
        readings[name] = reading
    return readings


def is_text(column: pa.Array) -> bool:
    stored = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return stored in (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def as_text(column: pa.Array) -> pa.Array:
    return pc.cast(column, pa.string())


def stored_kind(column: pa.Array) -> Kind:
    """The kind of a column that comes with a type of its own, as in Parquet."""
    if pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        return Kind.DATE
    is_category = pa.types.is_boolean(column.type) or pa.types.is_dictionary(column.type)
    return Kind.CATEGORY if is_category else Kind.NUMBER


def _without_numbers(column: pa.Array, missing: Sequence[str]) -> pa.Array:
    """Make null the numbers that stand for no value, so that -999 also covers -999.0."""
    if not missing or not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return column
    values = as_floats(column.cast(pa.float64(), safe=False))
    absent = np.isin(values, read_numbers(arrow_strings(missing), "."))
    return pc.if_else(from_mask(absent), pa.nulls(1, column.type)[0], column)


def _reading(evidence: Evidence, name: str, known: Kind | None, options: ReadOptions) -> Reading:
    cells, counts = evidence
    is_repetitive = 8 * len(cells) <= counts.sum()
    if known in (None, Kind.NUMBER) and not options.decimal and are_plain_decimals(cells):
        return Reading(Kind.NUMBER, ".", is_guess=known is None, is_repetitive=is_repetitive)
    kind = known or (rules.guess_kind(cells, name, counts) if len(cells) else None)
    reading = Reading(kind, is_guess=known is None, is_repetitive=is_repetitive)
    if kind is Kind.NUMBER:
        return replace(reading, decimal=options.decimal or decimal_mark(cells))
    if kind is Kind.DATE:
        return replace(reading, order=options.date_order or date_order(cells))
    answers = _answers(evidence) if known is None else {}
    words = cells.to_pylist() if len(cells) <= _FEW_WORDS else []
    tidy = frozenset(word for word in words if answers.get(word.lower(), word) == word)
    return replace(reading, answers=answers, words=tidy)


def _answers(evidence: Evidence) -> dict[str, str]:
    """Spell yes, no, true and false as the column mostly does."""
    positions = np.flatnonzero(matches(evidence.cells, _IS_ANSWER))
    by_count = positions[np.argsort(evidence.counts[positions], kind="stable")]
    seen = [evidence.cells[position].as_py() for position in by_count]
    only_answers = len(seen) == len(evidence.cells)
    if not seen or (not only_answers and all(len(word) == 1 for word in seen)):
        return {}  # Among other letters, n and N may well differ.
    case = str.upper if seen[-1].isupper() else str.lower if seen[-1].islower() else str.title
    unseen = {word: case(word) for word in _ANSWERS if only_answers or len(word) > 1}
    return unseen | {word.lower(): word for word in seen}
