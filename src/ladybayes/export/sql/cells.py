"""Reading a database's cells as Python reads them: as numbers, bins and categories."""

import math
import re
from collections import Counter, defaultdict
from contextlib import suppress

from sqlglot.expressions import Expr

from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.names import category_name
from ladybayes.data.schema import Kind, Schema
from ladybayes.export.calendar import calendar_part
from ladybayes.export.sql.expressions import (
    as_double,
    call,
    case,
    double,
    is_between,
    is_finite,
    is_null,
    over,
    staircase,
    times,
    total,
    whole,
)
from ladybayes.export.sql.query import Query
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.calendar import FARTHEST_DAY, CalendarPart

# How databases spell the floats that Python names otherwise. The empty name is a missing cell's.
_FLOAT_SPELLINGS = {
    "": ["NaN", "nan", "-nan"],
    "0": ["-0"],
    "inf": ["Infinity", "Inf", "9.0e+999"],
    "-inf": ["-Infinity", "-Inf", "-9.0e+999"],
}
_STORED_BOOLEANS = {"true": ["1"], "false": ["0"]}
_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?")

_MOST_COMPARISONS = 64
_MOST_SPLITS = 3  # SQLite's parser takes only so much nesting
_CHARACTERS_TRIED = 40


class Cells:
    """The steps that read columns, each made once however many terms use it."""

    def __init__(self, query: Query, schema: Schema) -> None:
        self._query, self._schema = query, schema
        self._numbers: dict[str, Expr] = {}
        self._places: dict[Axis, Expr] = {}

    def number(self, column: str) -> Expr:
        """A number, or a date in days, with NULL where it is missing."""
        if column not in self._numbers:
            dialect, cell = self._query.dialect, self._query.source(column)
            if self._schema[column] is Kind.DATE:
                value = over(dialect.reading(dialect.seconds, cell), double(SECONDS_A_DAY))
            else:
                value = dialect.reading(dialect.number, cell)
            self._numbers[column] = self._query.step("number", value)
        return self._numbers[column]

    def place(self, axis: Axis) -> Expr:
        """A row's cell on an axis, counting from 0."""
        if axis not in self._places:
            place = self._bin(axis) if isinstance(axis, Bins) else self._category(axis)
            self._places[axis] = self._query.step("cell", place)
        return self._places[axis]

    def _bin(self, bins: Bins) -> Expr:
        value, places = self.number(bins.column), [*map(whole, range(bins.n_cells))]
        binned = value if bins.part is None else self._calendar_part(value, bins.part)
        own = staircase(binned, [*map(double, bins.edges)], places[:MISSING])
        is_known = is_finite(binned) if bins.known is None else is_between(binned, *bins.known)
        return case([(is_null(value), places[MISSING]), (is_known, own)], places[UNSEEN])

    def _calendar_part(self, days: Expr, part: CalendarPart) -> Expr:
        """NULL for a date that is missing or too far off."""

        def floor_divide(value: Expr, divisor: int) -> Expr:
            return self._query.step("calendar", call("FLOOR", over(value, double(divisor))))

        nearest = call("FLOOR", total([times(days, double(SECONDS_A_DAY)), double(0.5)]))
        seconds = case([(is_between(days, -FARTHEST_DAY, FARTHEST_DAY), nearest)])
        return self._query.step(part, calendar_part(seconds, part, floor_divide))

    def _category(self, levels: Levels) -> Expr:
        """Match the cell's text and, failing that, the other spellings of `category_name`."""
        query, dialect = self._query, self._query.dialect
        trimmed = dialect.reading(dialect.text, query.source(levels.column))
        text = query.step("text", call("COALESCE", trimmed, query.text("")))
        numbers = _numbered(levels)
        aliases = dict(_FLOAT_SPELLINGS) if numbers else {}
        if not dialect.has_booleans:
            aliases |= _STORED_BOOLEANS
        attempts = [self._by_text(text, _with_aliases(levels.places, aliases))]
        if levels.folded:
            attempts.append(self._by_text(call("LOWER", text), levels.folded))
        if finite := sorted(pair for pair in numbers.items() if math.isfinite(pair[0])):
            decimal = case([(dialect.reading(dialect.is_decimal, text), as_double(text))])
            attempts.append(_by_number(query.shared("decimal", decimal), finite))
        return call("COALESCE", *attempts, whole(levels.n_cells + UNSEEN))

    def _by_text(self, text: Expr, places: dict[str, int], splits: int = _MOST_SPLITS) -> Expr:
        """Find text among names, or else NULL.

        Many names are first told apart by single characters, as their order depends on collation.
        """
        spell = self._query.text
        if len(places) <= _MOST_COMPARISONS or not splits:
            return case([(spell(name), whole(at)) for name, at in places.items()], of=text)

        def evenness(position: int) -> int:
            sizes = Counter(name[position : position + 1] for name in places).values()
            return -sum(size * size for size in sizes)

        position = max(range(min(max(map(len, places)), _CHARACTERS_TRIED)), key=evenness)
        groups: dict[str, dict[str, int]] = defaultdict(dict)
        for name, at in places.items():
            groups[name[position : position + 1]][name] = at
        branches = [(spell(c), self._by_text(text, own, splits - 1)) for c, own in groups.items()]
        return case(branches, of=call("SUBSTR", text, whole(position + 1), whole(1)))


def _by_number(value: Expr, places: list[tuple[float, int]]) -> Expr:
    """Find a value among sorted numbers, or else NULL."""
    runs = [places[at : at + _MOST_COMPARISONS] for at in range(0, len(places), _MOST_COMPARISONS)]
    found = [case([(double(number), whole(at)) for number, at in run], of=value) for run in runs]
    return staircase(value, [double(run[-1][0]) for run in runs[:-1]], found)


def _numbered(levels: Levels) -> dict[float, int]:
    """The places of the categories that a float could name."""
    numbers = {}
    for at, name in enumerate(levels.names):
        with suppress(ValueError):
            if category_name(float(name)) == name:
                numbers[float(name)] = at
    return numbers


def _with_aliases(places: dict[str, int], aliases: dict[str, list[str]]) -> dict[str, int]:
    spellings = dict(places)
    for name, at in places.items():
        others = aliases.get(name, [])
        if date := _DATE.fullmatch(name):
            moment = name if date[1] else f"{name} 00:00:00"
            others = [moment, f"{moment}.000", f"{moment}.000000"]
        for alias in others:
            spellings.setdefault(alias, at)
    return spellings
