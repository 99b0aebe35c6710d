"""Reading a database's cells as Python reads them: as numbers, bins and categories."""

from collections.abc import Iterable

from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.names import SHORT_TRUTH_PAIRS, TRUTH_PAIRS
from ladybayes.data.schema import Kind
from ladybayes.export.calendar import calendar_part
from ladybayes.export.spellings import CategoryKeys, category_keys_in
from ladybayes.export.sql.categories import category_cell
from ladybayes.export.sql.expressions import (
    by_range,
    call,
    case,
    double,
    is_between,
    is_finite,
    is_null,
    over,
    times,
    total,
    whole,
)
from ladybayes.export.sql.query import Query
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.calendar import FARTHEST_DAY, CalendarPart
from ladybayes.scoring.forms import Form
from ladybayes.scoring.inputs import Inputs


class CellSteps:
    """The steps that read columns, each made once however many terms use it."""

    def __init__(self, query: Query, inputs: Inputs, forms: Iterable[Form] = ()) -> None:
        """The categories that these forms score as unseen are not named."""
        self._query, self._inputs = query, inputs
        self._spellings = category_keys_in(forms)
        self._numbers: dict[str, Expr] = {}
        self._texts: dict[str, Expr] = {}
        self._places: dict[Axis, Expr] = {}

    def number(self, column: str) -> Expr:
        """A number, or a date in days, with NULL where it is missing."""
        if column not in self._numbers:
            dialect, cell = self._query.dialect, self._query.source(column)
            if self._inputs.schema[column] is Kind.DATE:
                value = over(dialect.reading(dialect.seconds, cell), double(SECONDS_A_DAY))
            else:
                value = dialect.reading(dialect.number, cell)
            if column in self._inputs.binary:
                value = self._truth_or(value, cell)
            self._numbers[column] = self._query.step("number", value)
        return self._numbers[column]

    def place(self, axis: Axis) -> Expr:
        """A row's cell on an axis, counting from 0."""
        if axis not in self._places:
            place = self._bin(axis) if isinstance(axis, Bins) else self._category(axis)
            self._places[axis] = self._query.step("cell", place)
        return self._places[axis]

    def _truth_or(self, number: Expr, cell: Expr) -> Expr:
        """0 and 1 for the words for no and yes, NULL for empty text, and else the number."""
        query, dialect = self._query, self._query.dialect
        word = call("LOWER", call("TRIM", dialect.reading(dialect.shown, cell)))
        values = {
            each: whole(digit)
            for pair in (*TRUTH_PAIRS, *SHORT_TRUTH_PAIRS)
            for digit, each in enumerate(pair)
        } | {"": exp.Null()}
        if dialect.in_hex:  # or the Chinese words would make the query fail in LATIN1
            word = dialect.reading(dialect.in_hex, word)
            values = {each.encode().hex(): value for each, value in values.items()}
        truth = case([(query.text(each), value) for each, value in values.items()], number, of=word)
        if dialect.is_text is None:
            return truth
        return case([(dialect.reading(dialect.is_text, cell), truth)], number)

    def _bin(self, bins: Bins) -> Expr:
        value, places = self.number(bins.column), [*map(whole, range(bins.n_cells))]
        binned = value if bins.part is None else self._calendar_part(value, bins.part)
        own = by_range(binned, [*map(double, bins.edges)], places[:MISSING])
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
        query, column = self._query, levels.column
        if column not in self._texts:
            cleaned = query.dialect.reading(query.dialect.text, query.source(column))
            self._texts[column] = query.step("text", call("COALESCE", cleaned, query.text("")))
        spellings = self._spellings.get(levels) or CategoryKeys.of(levels)
        return category_cell(spellings, self._texts[column], query)
