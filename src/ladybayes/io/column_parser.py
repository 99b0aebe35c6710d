"""How one column of a file is read, batch after batch."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Floats, positions_of
from ladybayes.data import cells as rules
from ladybayes.data.columns import Numbers
from ladybayes.data.dates import (
    MICROSECONDS_A_DAY,
    DateOrder,
    has_order,
    likely_orders,
    read_dates,
)
from ladybayes.data.numerals import MULTIPLIERS, decimal_mark, read_numbers, unit_of
from ladybayes.data.schema import Kind
from ladybayes.data.strings import (
    arrow_strings,
    as_floats,
    as_mask,
    as_text,
    from_floats,
    from_mask,
    from_microseconds,
    is_text,
    matches,
    tidy_words,
    without,
)
from ladybayes.i18n import _
from ladybayes.io.python_values import spelled_column
from ladybayes.threads import BLOCK_CELLS

FEW_CATEGORIES = 200


class ColumnParser(NamedTuple):
    """A column's kind and spelling. None stands for what no cell has yet shown."""

    kind: Kind | None
    decimal: str | None = None
    order: DateOrder | None = None
    unit: str = ""  # such as kg, $ or %
    truth_words: Mapping[str, str | None] = {}  # by lower case
    named_by: Kind | None = None  # a model has these categories as plain numbers, or as dates
    is_binary: bool = False  # a model has these numbers as 0 and 1, which no and yes stand for
    is_label: bool = False
    is_guess: bool = False  # later cells may still show that the kind is wrong
    tidy_categories: frozenset[str] = frozenset()  # a few that are known to need no tidying
    is_repetitive: bool = False  # so few cells are distinct that only those are worth parsing
    bare: rules.Bare | None = None  # what the cells so far all are, blanks aside

    def agrees_with(self, earlier: "ColumnParser") -> bool:
        """Tell whether rows that were read the earlier way can stand."""
        return (
            self.kind is earlier.kind
            and earlier.decimal in (None, self.decimal)
            and earlier.order in (None, self.order)
            and earlier.unit in ("", self.unit)
        )

    def parse(
        self,
        column: pa.Array,
        name: str,
        missing: Sequence[str],
        stored: Sequence[object] | None = None,
    ) -> pa.Array:
        """Give text cells their type. A cell that does not fit raises BadCell with its row.

        With `stored`, a category is named as its cell was stored, and a stored number has that
        value, however its spelling could be read.
        """
        if stored and self.kind is Kind.CATEGORY and not is_text(column):
            column = spelled_column(stored)
        if not is_text(column):
            return _without_numbers(column, missing)
        if stored and self.kind is Kind.NUMBER:
            floats = [cell if type(cell) is float else None for cell in stored]
            numbers = from_floats(np.array(floats, float))
            texts = pc.if_else(pc.is_null(numbers), column, pa.nulls(1, column.type)[0])
            return pc.coalesce(_without_numbers(numbers, missing), self.parse(texts, name, missing))
        if column.type in (pa.null(), pa.string_view()):
            column = as_text(column)
        if self.is_repetitive and not pa.types.is_dictionary(column.type):
            column = column.dictionary_encode()
        if not pa.types.is_dictionary(column.type):
            return self._typed(column, name, missing)
        distinct = column.dictionary
        tidy = self.tidy_categories
        if 0 < len(distinct) <= len(tidy) and tidy.issuperset(distinct.to_pylist()):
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
            return from_microseconds(rules.parse_moments(cells, name, self.order))
        if self.kind is None:
            filled = as_mask(pc.is_valid(cells))
            rules.refuse_first(filled, cells, name, _("after rows in which it is empty."))
        elif (
            self.is_guess
            and not self.is_label
            and rules.guess_kind(cells[-FEW_CATEGORIES:], name) is not Kind.CATEGORY
        ):
            rules.refuse_first(matches(cells, r"\d"), cells, name, _("after rows of categories."))
        if self.named_by:
            return _as_plain_names(cells, self.named_by)
        return self._with_truth_words_respelled(cells) if self.truth_words else cells

    def _numbers(self, cells: pa.Array, name: str, missing: Sequence[str]) -> Floats:
        if missing:
            cells = without(pc.utf8_trim_whitespace(cells), missing)
        if self.is_binary:
            cells = rules.truths_as_digits(cells)
        if self.decimal is None:
            problem = _(
                "where the mark may be a decimal or a thousands mark. Give --decimal . or ,"
            )
            rules.refuse_first(matches(cells, r"\d[.,]\d"), cells, name, problem)
        if self.is_label and self.is_guess:
            rules.refuse_first(rules.changed_as_labels(cells), cells, name, _("which is a name."))
        numbers = rules.parse_numbers(cells, name, self.decimal)
        for word in filter(self.unit.startswith, MULTIPLIERS):  # format 1 learned 5.7万 as 5.7
            return np.where(matches(cells, word), numbers / 10 ** MULTIPLIERS[word], numbers)
        if self.unit:
            _refuse_other_units(cells, numbers, name, self.unit)
        if self.is_guess and rules.are_whole(numbers) and rules.are_codes(cells):
            rules.refuse_first(matches(cells, rules.CODE), cells, name, _("which is a code."))
        return numbers

    def _with_truth_words_respelled(self, cells: pa.Array) -> pa.Array:
        which = pc.index_in(
            pc.ascii_lower(cells), value_set=arrow_strings(list(self.truth_words)).cast(cells.type)
        )
        respelled = arrow_strings(list(self.truth_words.values())).cast(cells.type).take(which)
        return pc.if_else(pc.is_valid(which), respelled, cells)


def with_bare_numbers_read(
    columns: Sequence[pa.Array], parsers: Iterable[ColumnParser]
) -> list[pa.Array]:
    """Read columns of bare numbers end to end, as many at a time as stay in a core's cache.

    A group in which some cell is no such number is left to its columns' own parsers.
    """
    read = list(columns)
    forms = (
        (parser.bare, cells.type.id, position * len(cells) // BLOCK_CELLS)
        for position, (parser, cells) in enumerate(zip(parsers, columns, strict=False))
    )
    for (bare, stored, _group), positions in positions_of(forms).items():
        if bare and stored in (pa.string().id, pa.large_string().id):
            cells = pa.concat_arrays([columns[position] for position in positions])
            if (found := rules.read_bare(cells, bare)) is not None:
                for at, numbers in enumerate(found.reshape(len(positions), -1)):
                    read[positions[at]] = from_floats(numbers)
    return read


def _without_numbers(column: pa.Array, missing: Sequence[str]) -> pa.Array:
    """Make null the numbers that stand for no value, so that -999 also covers -999.0."""
    if not missing or not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return column
    values = as_floats(column.cast(pa.float64(), safe=False))
    absent = np.isin(values, read_numbers(arrow_strings(missing), "."))
    return pc.if_else(from_mask(absent), pa.nulls(1, column.type)[0], column)


def _refuse_other_units(cells: pa.Array, numbers: Floats, name: str, unit: str) -> None:
    """Bare numbers pass, but a bare 15 among percentages could be 15% or 1500%."""
    if (found := unit_of(cells)) == unit or not (found or unit == "%"):
        return
    odd = matches(cells, re.escape(found)) if found else np.abs(numbers) > 1
    rules.refuse_first(
        odd, cells, name, _("where the column is in {unit}. Write it in {unit} too.", unit=unit)
    )


def _as_plain_names(cells: pa.Array, kind: Kind) -> pa.Array:
    """Name 5% as 0.05, or 2024/1/5 as 2024-01-05, as a model did that was given their values."""
    if not matches(cells, r"\D").any():
        return cells
    if kind is Kind.DATE:
        order, *others = likely_orders(cells)
        if others and has_order(cells):
            return cells
        values = read_dates(cells, order) / MICROSECONDS_A_DAY
    else:
        values = read_numbers(cells, decimal_mark(cells) or ".")
    is_name = matches(cells, rf"{rules.CODE}|^\d+\.\d+$")  # 3.10 may be no 3.1
    values = np.where(is_name, np.nan, values)
    return pc.coalesce(Numbers(values, kind).strings().cast(cells.type), cells)
