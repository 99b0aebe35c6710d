"""Choosing each column's parser: from its cells, the other columns, and a model's spellings."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np
import pyarrow as pa

from ladybayes.data import cells as rules
from ladybayes.data.dates import DateOrder, date_order, likely_orders
from ladybayes.data.names import SHORT_TRUTH_PAIRS, TRUTH_PAIRS
from ladybayes.data.numerals import decimal_mark, may_be_choices, read_plain_numbers, unit_of
from ladybayes.data.schema import Kind
from ladybayes.data.strings import CODED, as_text, matches
from ladybayes.io.column_parser import FEW_CATEGORIES, ColumnParser
from ladybayes.io.options import ReadOptions
from ladybayes.io.separators import NO_SEPARATOR
from ladybayes.io.value_counts import ValueCounts

Spelling = Mapping[str, str]
"""How a model's training file wrote a column: separator, decimal, order, unit, named_by, binary."""

_EVERY_COLUMN = ""  # the name under which a model keeps the `missing` cells, one on each line
_TRUTH_WORDS = {word for pair in TRUTH_PAIRS + SHORT_TRUTH_PAIRS for word in pair if word.isalpha()}
_FEW_CLASSES = 50


@dataclass(frozen=True)
class TypeInference:
    """All that is known of an input's columns, and the parsers that follow from it."""

    first_rows: Mapping[str, pa.Array]
    options: ReadOptions
    separator: str
    kinds: Mapping[str, Kind]  # those that are given, and not guessed
    spellings: Mapping[str, Spelling]
    target: str | None = None
    has_all_rows: bool = False  # whether the first rows are all that there are
    scanned: Mapping[str, ValueCounts] = field(default_factory=dict)  # from the whole input

    @cached_property
    def parsers(self) -> dict[str, ColumnParser]:
        return {
            name: parser._replace(is_guess=False) if self.is_final(name) else parser
            for name, parser in _choose_parsers(self).items()
        }

    def is_final(self, name: str) -> bool:
        """Tell whether a column's parser was chosen from the whole input."""
        return self.has_all_rows or name in self.scanned

    def cells(self, name: str) -> pa.Array:
        """The cells to go by. Unlike `values`, they may be untidy and repeat, and cost nothing."""
        if name in self.scanned or self.options.missing:
            return self.values(name).cells
        return as_text(self.first_rows[name])

    def values(self, name: str) -> ValueCounts:
        return self.scanned.get(name) or ValueCounts.of(self.first_rows[name], self.options.missing)

    def with_all_strays(self, error: rules.BadCell) -> rules.BadCell:
        """Have the error list the stray words of the whole column, and not of one batch."""
        try:
            self.parsers[error.column].parse(self.values(error.column).cells, error.column, ())
        except rules.BadCell as overall:
            if overall.strays and error.strays:
                error.strays = overall.strays
        return error

    def to_remember(self, names: Collection[str]) -> dict[str, Spelling]:
        """How these columns are written, where a later file may be too short to show it."""
        found = {name: _spelling(self.parsers[name], self.separator) for name in names}
        if self.options.missing:
            found[_EVERY_COLUMN] = {"missing": "\n".join(self.options.missing)}
        return {name: spelling for name, spelling in found.items() if spelling}


def with_remembered(options: ReadOptions, spellings: Mapping[str, Spelling]) -> ReadOptions:
    """Add the cells that were `missing` when a model was trained."""
    remembered = spellings.get(_EVERY_COLUMN, {}).get("missing", "").splitlines()
    return replace(options, missing=(*options.missing, *remembered))


def _choose_parsers(known: TypeInference) -> dict[str, ColumnParser]:
    """Choose each column's parser. One that is ambiguous alone follows the other columns."""
    options, separator = known.options, known.separator
    alone = {name: _parser_from_own_cells(name, known) for name in known.first_rows}
    decimals = {parser.decimal for parser in alone.values() if parser.decimal}
    orders = {
        parser.order
        for name, parser in alone.items()
        if parser.order and parser.order != _trained_order(known.spellings.get(name, {}))
    }
    has_decimal_commas = (
        options.decimal == "," or decimals == {","} or (separator == ";" and not decimals)
    )
    dates_as_trained = all(
        known.spellings.get(name, {}).get("order") in (None, parser.order)
        for name, parser in alone.items()
        if parser.order
    )
    parsers = {}
    for name, parser in alone.items():
        trained = known.spellings.get(name, {})
        is_open = parser.is_guess and not parser.is_label and not parser.bare
        if has_decimal_commas and is_open and may_be_choices(cells := known.values(name).cells):
            if read_plain_numbers(cells, ",") is not None:
                parser = parser._replace(kind=Kind.NUMBER, decimal=",", tidy_categories=frozenset())
        elif parser.kind is Kind.NUMBER and parser.decimal is None:
            decimal = _decimal(known.cells(name), decimals, trained, separator)
            parser = parser._replace(decimal=decimal)
        elif parser.kind is Kind.DATE and not options.date_order:
            usual = _trained_order(trained) if dates_as_trained else None
            parser = parser._replace(order=_order(known.values(name), orders, usual))
        parsers[name] = parser
    return parsers


def _spelling(parser: ColumnParser, separator: str) -> Spelling:
    spelling = {"order": parser.order, "unit": parser.unit}
    if parser.decimal and (parser.decimal, separator) != (".", ","):
        spelling |= {"decimal": parser.decimal, "separator": separator}
    return {key: value for key, value in spelling.items() if value}


def _decimal(
    cells: pa.Array, others: Collection[str], trained: Spelling, separator: str
) -> str | None:
    """The mark of a column whose own cells, such as 1.234, leave it open."""
    if len(others) == 1:
        return next(iter(others))
    if trained.get("decimal") and separator in (trained.get("separator"), NO_SEPARATOR):
        return trained["decimal"]
    # Between commas, a lone 1,234 has a thousands mark. Between semicolons, 1.234 may too.
    is_usual = separator == "," or (separator != ";" and not matches(cells, ",").any())
    return "." if is_usual and trained.get("decimal", ".") == "." else None


def _trained_order(trained: Spelling) -> DateOrder | None:
    return cast(DateOrder | None, trained.get("order"))


def _order(
    values: ValueCounts, others: Collection[DateOrder], usual: DateOrder | None
) -> DateOrder | None:
    likely = likely_orders(values.cells, usual)
    if len(likely) > 1 and len(others) == 1:
        likely = [order for order in likely if order in others]
    return likely[0] if len(likely) == 1 else None


def _parser_from_own_cells(name: str, known: TypeInference) -> ColumnParser:
    options, kind, trained = known.options, known.kinds.get(name), known.spellings.get(name, {})
    parser = ColumnParser(
        kind,
        unit=trained.get("unit", ""),
        named_by=Kind(trained["named_by"]) if "named_by" in trained else None,
        is_binary="binary" in trained,
        is_label=name == known.target,
        is_guess=kind is None,
    )
    if kind is Kind.NUMBER and not len(known.cells(name)):
        return parser._replace(decimal=options.decimal)  # as where numbers are stored as such
    has_spelling = parser.is_label or parser.unit or options.decimal
    may_be_bare = kind in (None, Kind.NUMBER) and known.first_rows[name].type != CODED
    if may_be_bare and not has_spelling and (bare := rules.bare_form(known.cells(name))):
        decimal = "." if bare == "decimals" else None
        return parser._replace(kind=Kind.NUMBER, decimal=decimal, bare=bare)
    cells, counts = values = known.values(name)
    parser = parser._replace(is_repetitive=values.is_repetitive)
    if kind is None and len(cells):
        are_names = (
            parser.is_label and len(cells) <= _FEW_CLASSES and rules.changed_as_labels(cells).any()
        )
        kind = Kind.CATEGORY if are_names else rules.guess_kind(cells, name, counts)
    if kind is Kind.NUMBER:
        decimal = options.decimal or decimal_mark(cells)
        return parser._replace(kind=kind, decimal=decimal, unit=parser.unit or unit_of(cells))
    if kind is Kind.DATE:
        order = options.date_order or date_order(cells, _trained_order(trained))
        return parser._replace(kind=kind, order=order)
    may_respell = parser.is_guess or parser.is_label
    truth_words = _truth_words(values, parser.is_label) if may_respell else {}
    words = cells.to_pylist() if len(cells) <= FEW_CATEGORIES else []
    if parser.named_by:
        words = [word for word in words if word.isascii() and word.isdecimal()]
    tidy = frozenset(word for word in words if truth_words.get(word.lower(), word) == word)
    return parser._replace(kind=kind, truth_words=truth_words, tidy_categories=tidy)


def _truth_words(values: ValueCounts, is_label: bool) -> dict[str, str | None]:
    """Spell yes, no, true and false as the column mostly does. Beside them, ? is no label."""
    words = values.cells.to_pylist()
    if _TRUTH_WORDS.isdisjoint(map(str.lower, words)):
        return {}
    no_labels = dict.fromkeys(rules.NO_LABEL if is_label else ())
    by_count = [words[at] for at in np.argsort(values.counts, kind="stable").tolist()]
    seen = [word for word in by_count if word.lower() in _TRUTH_WORDS]
    only_truth_words = len(seen) == sum(word.lower() not in no_labels for word in words)
    if not only_truth_words and all(len(word) == 1 for word in seen):
        return {}  # Among other letters, n and N may well differ.
    case = str.upper if seen[-1].isupper() else str.lower if seen[-1].islower() else str.title
    unseen = {word: case(word) for word in _TRUTH_WORDS if only_truth_words or len(word) > 1}
    return {**(no_labels if only_truth_words else {}), **unseen, **{w.lower(): w for w in seen}}
