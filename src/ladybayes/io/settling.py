"""Choosing how each column is read: from its cells, its neighbours, and what a model recalls."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from ladybayes.data import cells as rules
from ladybayes.data.dates import DateOrder, date_order, likely_orders
from ladybayes.data.numerals import (
    are_plain_decimals,
    decimal_mark,
    may_be_choices,
    read_plain_numbers,
    unit_of,
)
from ladybayes.data.schema import Kind
from ladybayes.data.strings import matches
from ladybayes.io.evidence import Evidence
from ladybayes.io.layout import NO_SEPARATOR
from ladybayes.io.options import ReadOptions
from ladybayes.io.readings import FEW_WORDS, Reading

Spelling = Mapping[str, str]
"""How a model's training file wrote a column: its separator, decimal, order, unit or named_by."""

_EVERY_COLUMN = ""  # the name under which a model keeps the `missing` cells, one on each line
_ANSWERS = ("yes", "no", "true", "false", "y", "n")
_FEW_CLASSES = 50


@dataclass(frozen=True)
class Findings:
    """All that is known of an input's columns, and the readings that follow from it."""

    evidence: Mapping[str, Evidence]
    options: ReadOptions
    separator: str
    kinds: Mapping[str, Kind]  # those that are given, and not guessed
    spellings: Mapping[str, Spelling]
    target: str | None = None
    surveyed: frozenset[str] = frozenset()  # columns whose evidence is from the whole input

    @cached_property
    def readings(self) -> dict[str, Reading]:
        readings = _settle(self)
        return readings | {name: replace(readings[name], is_guess=False) for name in self.surveyed}

    def to_remember(self, names: Collection[str]) -> dict[str, Spelling]:
        """How these columns are written, where a later file may be too short to show it."""
        found = {name: _spelling(self.readings[name], self.separator) for name in names}
        if self.options.missing:
            found[_EVERY_COLUMN] = {"missing": "\n".join(self.options.missing)}
        return {name: spelling for name, spelling in found.items() if spelling}


def with_remembered(options: ReadOptions, spellings: Mapping[str, Spelling]) -> ReadOptions:
    """Add the cells that were `missing` when a model was trained."""
    remembered = spellings.get(_EVERY_COLUMN, {}).get("missing", "").splitlines()
    return replace(options, missing=(*options.missing, *remembered))


def _settle(known: Findings) -> dict[str, Reading]:
    """Choose each column's reading. One that is ambiguous alone follows the other columns."""
    evidence, options, separator = known.evidence, known.options, known.separator
    alone = {name: _alone(name, known) for name in evidence}
    decimals = {reading.decimal for reading in alone.values() if reading.decimal}
    orders = {
        reading.order
        for name, reading in alone.items()
        if reading.order and reading.order != _trained_order(known.spellings.get(name, {}))
    }
    has_decimal_commas = (
        options.decimal == "," or decimals == {","} or (separator == ";" and not decimals)
    )
    dates_as_trained = all(
        known.spellings.get(name, {}).get("order") in (None, reading.order)
        for name, reading in alone.items()
        if reading.order
    )
    readings = {}
    for name, reading in alone.items():
        cells, trained = evidence[name].cells, known.spellings.get(name, {})
        is_open = reading.is_guess and not reading.is_label
        if has_decimal_commas and is_open and may_be_choices(cells):
            if read_plain_numbers(cells, ",") is not None:
                reading = replace(reading, kind=Kind.NUMBER, decimal=",", words=frozenset())
        elif reading.kind is Kind.NUMBER and reading.decimal is None:
            reading = replace(
                reading, decimal=_decimal(evidence[name], decimals, trained, separator)
            )
        elif reading.kind is Kind.DATE and not options.date_order:
            usual = _trained_order(trained) if dates_as_trained else None
            reading = replace(reading, order=_order(evidence[name], orders, usual))
        readings[name] = reading
    return readings


def _spelling(reading: Reading, separator: str) -> Spelling:
    spelling = {"order": reading.order, "unit": reading.unit}
    if reading.decimal and (reading.decimal, separator) != (".", ","):
        spelling |= {"decimal": reading.decimal, "separator": separator}
    return {key: value for key, value in spelling.items() if value}


def _decimal(
    evidence: Evidence, others: Collection[str], trained: Spelling, separator: str
) -> str | None:
    """The mark of a column whose own cells, such as 1.234, leave it open."""
    if len(others) == 1:
        return next(iter(others))
    if trained.get("decimal") and separator in (trained.get("separator"), NO_SEPARATOR):
        return trained["decimal"]
    # Between commas, a lone 1,234 has a thousands mark. Between semicolons, 1.234 may too.
    is_usual = separator == "," or (separator != ";" and not matches(evidence.cells, ",").any())
    return "." if is_usual and trained.get("decimal", ".") == "." else None


def _trained_order(trained: Spelling) -> DateOrder | None:
    return cast(DateOrder | None, trained.get("order"))


def _order(
    evidence: Evidence, others: Collection[DateOrder], usual: DateOrder | None
) -> DateOrder | None:
    likely = likely_orders(evidence.cells, usual)
    if len(likely) > 1 and len(others) == 1:
        likely = [order for order in likely if order in others]
    return likely[0] if len(likely) == 1 else None


def _alone(name: str, known: Findings) -> Reading:
    evidence, options = known.evidence[name], known.options
    cells, counts = evidence
    kind, trained = known.kinds.get(name), known.spellings.get(name, {})
    reading = Reading(
        kind,
        unit=trained.get("unit", ""),
        named_by=Kind(trained["named_by"]) if "named_by" in trained else None,
        is_label=name == known.target,
        is_guess=kind is None,
        is_repetitive=bool(8 * len(cells) <= counts.sum()),
    )
    is_measured = not (reading.is_repetitive or reading.is_label or options.decimal)
    if is_measured and kind in (None, Kind.NUMBER) and are_plain_decimals(cells):
        return replace(reading, kind=Kind.NUMBER, decimal=".")  # the commonest case, found quickly
    if kind is None and len(cells):
        are_names = (
            reading.is_label and len(cells) <= _FEW_CLASSES and rules.changed_as_labels(cells).any()
        )
        kind = Kind.CATEGORY if are_names else rules.guess_kind(cells, name, counts)
    if kind is Kind.NUMBER:
        decimal = options.decimal or decimal_mark(cells)
        return replace(reading, kind=kind, decimal=decimal, unit=reading.unit or unit_of(cells))
    if kind is Kind.DATE:
        order = options.date_order or date_order(cells, _trained_order(trained))
        return replace(reading, kind=kind, order=order)
    answers = _answers(evidence, reading.is_label) if reading.is_guess or reading.is_label else {}
    words = cells.to_pylist() if len(cells) <= FEW_WORDS else []
    if reading.named_by:
        words = [word for word in words if word.isascii() and word.isdecimal()]
    tidy = frozenset(word for word in words if answers.get(word.lower(), word) == word)
    return replace(reading, kind=kind, answers=answers, words=tidy)


def _answers(evidence: Evidence, is_label: bool) -> dict[str, str | None]:
    """Spell yes, no, true and false as the column mostly does. Beside them, ? is no label."""
    words = evidence.cells.to_pylist()
    no_answers = dict.fromkeys(rules.NO_LABEL if is_label else ())
    by_count = [words[at] for at in np.argsort(evidence.counts, kind="stable").tolist()]
    seen = [word for word in by_count if word.lower() in _ANSWERS]
    only_answers = len(seen) == sum(word.lower() not in no_answers for word in words)
    if not seen or (not only_answers and all(len(word) == 1 for word in seen)):
        return {}  # Among other letters, n and N may well differ.
    case = str.upper if seen[-1].isupper() else str.lower if seen[-1].islower() else str.title
    unseen = {word: case(word) for word in _ANSWERS if only_answers or len(word) > 1}
    return {**(no_answers if only_answers else {}), **unseen, **{w.lower(): w for w in seen}}
