"""Reading a database's cells as Python reads them: as numbers, bins and categories."""

import math
import re
from contextlib import suppress

from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.core.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.tables.columns import SECONDS_A_DAY
from ladybayes.tables.names import category_name
from ladybayes.tables.schema import Kind, Schema
from ladybayes.views.sql.expressions import (
    call,
    case,
    double,
    is_finite,
    is_null,
    over,
    staircase,
    whole,
)
from ladybayes.views.sql.query import Query

# How databases spell the floats that Python names otherwise. The empty name is a missing cell's.
_FLOAT_SPELLINGS = {
    "": ["NaN", "nan", "-nan"],
    "0": ["-0"],
    "inf": ["Infinity", "Inf", "9.0e+999"],
    "-inf": ["-Infinity", "-Inf", "-9.0e+999"],
}
_STORED_BOOLEANS = {"true": ["1"], "false": ["0"]}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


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
        own = staircase(value, [*map(double, bins.edges)], places[:MISSING])
        return case([(is_null(value), places[MISSING]), (is_finite(value), own)], places[UNSEEN])

    def _category(self, levels: Levels) -> Expr:
        """Match the cell's text and, failing that, the other spellings of `category_name`."""
        query, dialect = self._query, self._query.dialect
        trimmed = dialect.reading(dialect.text, query.source(levels.column))
        text = query.step("text", call("COALESCE", trimmed, query.text("")))
        place = whole(levels.n_cells + UNSEEN)

        numbers = _numbered(levels)
        if numbers:
            as_double = exp.Cast(this=text, to=exp.DataType.build("DOUBLE"))
            decimal = case([(dialect.reading(dialect.is_decimal, text), as_double)])
            finite = [(double(n), whole(at)) for n, at in numbers.items() if math.isfinite(n)]
            place = case(finite, place, of=query.shared("decimal", decimal))

        def matching(value: Expr, places: dict[str, int], otherwise: Expr) -> Expr:
            return case([(query.text(s), whole(at)) for s, at in places.items()], otherwise, value)

        any_case = {
            name: at
            for name, at in levels.places.items()
            if name != name.upper() and category_name(name.upper()) == name and name.isalpha()
        }
        place = matching(call("LOWER", text), any_case, place)
        aliases = (_FLOAT_SPELLINGS if numbers else {}) | (
            {} if dialect.has_booleans else _STORED_BOOLEANS
        )
        return matching(text, _with_aliases(levels.places, aliases), place)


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
        for alias in [f"{name} 00:00:00"] if _DATE.fullmatch(name) else aliases.get(name, []):
            spellings.setdefault(alias, at)
    return spellings
