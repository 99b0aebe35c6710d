"""Choosing each column's parser: from its cells, the other columns, and a model's spellings."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from ladybayes.data import cells as rules
from ladybayes.data.dates import DateOrder, date_order, likely_orders
from ladybayes.data.numerals import (
    are_plain_decimals,
    are_plain_integers,
    decimal_mark,
    may_be_choices,
    read_plain_numbers,
    unit_of,
)
from ladybayes.data.schema import Kind
from ladybayes.data.strings import holds_only, matches
from ladybayes.io.column_parser import FEW_CATEGORIES, ColumnParser
from ladybayes.io.options import ReadOptions
from ladybayes.io.separators import NO_SEPARATOR
from ladybayes.io.value_counts import ValueCounts

Spelling = Mapping[str, str]
"""How a model's training file wrote a column: separator, decimal, order, unit, named_by, binary."""

_EVERY_COLUMN = ""  # the name under which a model keeps the `missing` cells, one on each line
_TRUTH_WORDS = ("yes", "no", "true", "false", "y", "n")
_FEW_CLASSES = 50
_BARE = b"-.0123456789"


@dataclass(frozen=True)
class TypeInference:
    """All that is known of an input's columns, and the parsers that follow from it."""

    values: Mapping[str, ValueCounts]
    options: ReadOptions
    separator: str
    kinds: Mapping[str, Kind]  # those that are given, and not guessed
    spellings: Mapping[str, Spelling]
    target: str | None = None
    scanned: frozenset[str] = frozenset()  # columns whose values are from the whole input

    @cached_property
    def parsers(self) -> dict[str, ColumnParser]:
        parsers = _choose_parsers(self)
        return parsers | {name: replace(parsers[name], is_guess=False) for name in self.scanned}

    @cached_property
    def repetitive(self) -> frozenset[str]:
        """The columns with few distinct cells."""
        return frozenset(name for name, own in self.values.items() if own.is_repetitive)

    def with_all_strays(self, error: rules.BadCell) -> rules.BadCell:
        """Have the error list the stray words of the whole column, and not of one batch."""
        try:
            self.parsers[error.column].parse(self.values[error.column].cells, error.column, ())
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
    values, options, separator = known.values, known.options, known.separator
    alone = {name: _parser_from_own_cells(name, known) for name in values}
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
        cells, trained = values[name].cells, known.spellings.get(name, {})
        is_open = parser.is_guess and not parser.is_label
        if has_decimal_commas and is_open and may_be_choices(cells):
            if read_plain_numbers(cells, ",") is not None:
                parser = replace(parser, kind=Kind.NUMBER, decimal=",", tidy_categories=frozenset())
        elif parser.kind is Kind.NUMBER and parser.decimal is None:
            parser = replace(parser, decimal=_decimal(values[name], decimals, trained, separator))
        elif parser.kind is Kind.DATE and not options.date_order:
            usual = _trained_order(trained) if dates_as_trained else None
            parser = replace(parser, order=_order(values[name], orders, usual))
        parsers[name] = parser
    return parsers


def _spelling(parser: ColumnParser, separator: str) -> Spelling:
    spelling = {"order": parser.order, "unit": parser.unit}
    if parser.decimal and (parser.decimal, separator) != (".", ","):
        spelling |= {"decimal": parser.decimal, "separator": separator}
    return {key: value for key, value in spelling.items() if value}


def _decimal(
    values: ValueCounts, others: Collection[str], trained: Spelling, separator: str
) -> str | None:
    """The mark of a column whose own cells, such as 1.234, leave it open."""
    if len(others) == 1:
        return next(iter(others))
    if trained.get("decimal") and separator in (trained.get("separator"), NO_SEPARATOR):
        return trained["decimal"]
    # Between commas, a lone 1,234 has a thousands mark. Between semicolons, 1.234 may too.
    is_usual = separator == "," or (separator != ";" and not matches(values.cells, ",").any())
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
    values, options = known.values[name], known.options
    cells, counts = values
    kind, trained = known.kinds.get(name), known.spellings.get(name, {})
    parser = ColumnParser(
        kind,
        unit=trained.get("unit", ""),
        named_by=Kind(trained["named_by"]) if "named_by" in trained else None,
        is_binary="binary" in trained,
        is_label=name == known.target,
        is_guess=kind is None,
    )
    if kind in (None, Kind.NUMBER) and not (parser.is_label or options.decimal):
        # The commonest cases, found quickly.
        if are_plain_integers(cells) and not rules.are_codes(cells):
            return replace(parser, kind=Kind.NUMBER)
        if (not values.is_repetitive or holds_only(cells, _BARE)) and are_plain_decimals(cells):
            return replace(parser, kind=Kind.NUMBER, decimal=".")
    if kind is None and len(cells):
        are_names = (
            parser.is_label and len(cells) <= _FEW_CLASSES and rules.changed_as_labels(cells).any()
        )
        kind = Kind.CATEGORY if are_names else rules.guess_kind(cells, name, counts)
    if kind is Kind.NUMBER:
        decimal = options.decimal or decimal_mark(cells)
        return replace(parser, kind=kind, decimal=decimal, unit=parser.unit or unit_of(cells))
    if kind is Kind.DATE:
        order = options.date_order or date_order(cells, _trained_order(trained))
        return replace(parser, kind=kind, order=order)
    truth_words = (
        _truth_words(values, parser.is_label) if parser.is_guess or parser.is_label else {}
    )
    words = cells.to_pylist() if len(cells) <= FEW_CATEGORIES else []
    if parser.named_by:
        words = [word for word in words if word.isascii() and word.isdecimal()]
    tidy = frozenset(word for word in words if truth_words.get(word.lower(), word) == word)
    return replace(parser, kind=kind, truth_words=truth_words, tidy_categories=tidy)


def _truth_words(values: ValueCounts, is_label: bool) -> dict[str, str | None]:
    """Spell yes, no, true and false as the column mostly does. Beside them, ? is no label."""
    words = values.cells.to_pylist()
    no_labels = dict.fromkeys(rules.NO_LABEL if is_label else ())
    by_count = [words[at] for at in np.argsort(values.counts, kind="stable").tolist()]
    seen = [word for word in by_count if word.lower() in _TRUTH_WORDS]
    only_truth_words = len(seen) == sum(word.lower() not in no_labels for word in words)
    if not seen or (not only_truth_words and all(len(word) == 1 for word in seen)):
        return {}  # Among other letters, n and N may well differ.
    case = str.upper if seen[-1].isupper() else str.lower if seen[-1].islower() else str.title
    unseen = {word: case(word) for word in _TRUTH_WORDS if only_truth_words or len(word) > 1}
    return {**(no_labels if only_truth_words else {}), **unseen, **{w.lower(): w for w in seen}}
