"""One SELECT, built from named steps so that nothing is worked out twice."""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence

import sqlglot
from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.errors import DataError, SettingError
from ladybayes.export.sql.dialects import Dialect
from ladybayes.export.sql.expressions import call, case, double, nested, times, whole
from ladybayes.i18n import _

_SOURCE = "source"
_MOST_COLUMNS = 1_600  # in one subquery; PostgreSQL takes 1,664 and SQLite 2,000
_MOST_NESTED = 8  # subqueries; then they become a WITH clause, or SQLite's parser would overflow
_NEGLIGIBLE = 1e-100


class Query:
    """Each step is a column of the innermost subquery that has all that the step needs."""

    def __init__(self, dialect: Dialect, table: str | Sequence[str], width: int) -> None:
        """`width` is how many steps must be held at once, leaving aside those that are shared."""
        self.dialect = dialect
        self._table = table.split(".") if isinstance(table, str) else table
        if not (0 < len(self._table) <= 3 and all(self._table)):
            raise SettingError(
                _(
                    "{table!r} is not a table's name, such as patients or clinic.public.patients.",
                    table=table,
                )
            )
        self._room = _MOST_COLUMNS - width
        self._steps: dict[str, Expr] = {}
        self._made_in: dict[str, int] = {}  # the subquery that works a step out, from 0 innermost
        self._last_read_in: dict[str, int] = {}  # the outermost that reads it

    def require_room(self, n_columns: int) -> None:
        if n_columns > self.dialect.most_columns:
            raise SettingError(
                _(
                    "This model's query needs {needed:,} columns at once, and {dialect} takes "
                    "{most:,}. Fit it with fewer classes or columns, or use another export.",
                    needed=n_columns,
                    dialect=self.dialect.name,
                    most=self.dialect.most_columns,
                )
            )

    def source(self, column: str) -> Expr:
        """A column of the user's table, which only a step that needs no other can read."""
        # Qualified, or SQLite would take the name of an absent column for a string.
        return exp.Column(this=self.identifier(column), table=exp.to_identifier(_SOURCE))

    def step(self, label: str, value: Expr) -> Expr:
        """Work a value out once, and return the column that holds it."""
        name = f"{label}_{len(self._steps)}"
        self._steps[name] = value
        self._made_in[name] = self._last_read_in[name] = self._place([value])
        return exp.Column(this=exp.Identifier(this=name, quoted=False))

    def shared(self, label: str, value: Expr) -> Expr:
        """A step while there is room for one more column, and after that the value itself."""
        self._room -= 1
        return self.step(label, value) if self._room >= 0 else value

    def scaled(self, factor: float, value: Expr) -> Expr:
        """A product that can be squared or weighted with no risk of an underflow error."""
        product = times(double(factor), value)
        if not (self.dialect.refuses_underflow and factor):
            return product
        least = double(_NEGLIGIBLE / abs(float(factor)))
        return case([(exp.LTE(this=call("ABS", value), expression=least), whole(0))], product)

    def greatest(self, values: Sequence[Expr]) -> Expr:
        return nested(self.dialect.greatest, values)

    def text(self, value: str) -> Expr:
        _refuse_nul(value)
        pieces = re.split(r"(?<=\$)(?=\{)", value) if self.dialect.expands_variables else [value]
        literals = [exp.Literal.string(piece) for piece in pieces]
        return call("CONCAT", *literals) if literals[1:] else literals[0]

    def identifier(self, name: str) -> exp.Identifier:
        _refuse_nul(name)
        if self.dialect.expands_variables and "${" in name:
            raise DataError(_("Spark would read the name {name!r} as a variable.", name=name))
        return exp.Identifier(this=name, quoted=True)

    def select(self, outputs: Sequence[tuple[str, Expr]]) -> str:
        """The finished SQL, with these columns."""
        depth = self._place([value for _name, value in outputs])
        layers: dict[int, list[Expr]] = defaultdict(list)
        for name, value in self._steps.items():
            layers[self._made_in[name]].append(exp.Alias(this=value, alias=exp.to_identifier(name)))
            for layer in range(self._made_in[name] + 1, self._last_read_in[name]):
                layers[layer].append(exp.column(name))

        parts = map(self.identifier, reversed(self._table))
        inner: Expr = exp.Table(**dict(zip(("this", "db", "catalog"), parts, strict=False)))
        inner.set("alias", _alias(_SOURCE))
        fence = sqlglot.parse_one(f"SELECT 1 {self.dialect.fence}", dialect=self.dialect.name).args
        earlier: list[Expr] = []
        for layer in range(depth):
            self.require_room(len(layers[layer]))
            select = _select(layers[layer], inner)
            for clause in ("limit", "offset"):
                select.set(clause, fence.get(clause))
            is_last = layer == depth - 1
            if is_last and earlier:  # here, so that the query still begins with SELECT
                select.set("with_", exp.With(expressions=earlier))
            if is_last or (layer + 1) % _MOST_NESTED:
                inner = exp.Subquery(this=select, alias=_alias(f"step_{layer + 1}"))
            else:
                inner = exp.table_(f"ladybayes_step_{layer + 1}")
                earlier.append(exp.CTE(this=select, alias=_alias(inner.name)))
        named = [exp.Alias(this=value, alias=self.identifier(name)) for name, value in outputs]
        whole_query = _select(named, inner)
        return whole_query.sql(
            self.dialect.name, copy=False, pretty=True, max_text_width=sys.maxsize
        )

    def _place(self, values: Sequence[Expr]) -> int:
        """Find the first subquery that can work these values out, and carry their needs to it."""
        columns = (column for value in values for column in value.find_all(exp.Column))
        needs = {column.name for column in columns if not column.table}
        layer = max((self._made_in[name] + 1 for name in needs), default=0)
        for name in needs:
            self._last_read_in[name] = max(self._last_read_in[name], layer)
        return layer


def _select(columns: Sequence[Expr], source: Expr) -> exp.Select:
    return exp.Select(expressions=list(columns)).from_(source, copy=False)


def _alias(name: str) -> Expr:
    return exp.TableAlias(this=exp.to_identifier(name))


def _refuse_nul(text: str) -> None:
    if "\0" in text:
        raise DataError(
            _("{text!r} holds a NUL character, which would cut the SQL short.", text=text)
        )
