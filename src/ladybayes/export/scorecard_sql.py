"""A scorecard as SQL that a reviewer can read: the sum, then a CASE of points for each column."""

import math
from collections.abc import Sequence

from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.errors import SettingError
from ladybayes.export.refusals import kept_columns
from ladybayes.export.scorecard import Characteristic, Interval, Scale, base_points, characteristics
from ladybayes.export.sql.cells import CellSteps
from ladybayes.export.sql.dialects import dialect_named
from ladybayes.export.sql.expressions import call, case, double, is_between, is_null, total, whole
from ladybayes.export.sql.query import Query
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.scoring.axes import Axis, Bins


def scorecard_sql(
    model: Model, scale: Scale, dialect: str, table: str | Sequence[str], keep: str | Sequence[str]
) -> str:
    """One SELECT of the `keep` columns, `score`, and `points_<column>` for each that has any."""
    scored = [c for c in characteristics(model, scale) if any(each.points for each in c.bins)]
    if not scored:
        raise SettingError(
            _("No column of this model has any points, so there is nothing to query.")
        )
    of_points = [f"points_{each.axis.column}" for each in scored]
    kept = kept_columns(keep, ["score", *of_points])
    query = Query(dialect_named(dialect), table, 2 * (len(kept) + 1 + len(of_points)))
    cells = CellSteps(query, model.inputs)

    def column(name: str) -> Expr:
        return exp.Column(this=query.identifier(name))

    def listed(outputs: Sequence[Expr]) -> str:
        select = exp.Select(expressions=list(outputs))
        return select.sql(query.dialect.name, pretty=True, max_text_width=60)

    def named(value: Expr, name: str) -> Expr:
        return exp.Alias(this=value, alias=query.identifier(name))

    read = {each.axis.column: _cell(each.axis, cells, query) for each in scored}
    points = []
    for name in kept:
        carried = name
        while carried in read:  # it is scored too, and must be kept as the table has it
            carried += "_"
        read[carried] = query.step("kept", query.source(name))
        points.append(named(column(carried), name))
    for each, name in zip(scored, of_points, strict=True):
        points.append(named(_points(each, column(each.axis.column), query), name))
    score = total([whole(base_points(model, scale)), *map(column, of_points)])
    summed = listed([*map(column, kept), named(score, "score"), *map(column, of_points)])
    # Joined as text, since indenting the inner query would change a name that has a line break.
    reading = query.select(list(read.items()))
    return f"{summed}\nFROM (\n{listed(points)}\nFROM (\n{reading}\n) AS cells\n) AS points"


def _cell(axis: Axis, cells: CellSteps, query: Query) -> Expr:
    """A number with NULL for a blank, or a category as the model spells it, with ''."""
    if isinstance(axis, Bins):
        return cells.number(axis.column)
    names = [(whole(cell), query.text(name)) for cell, name in enumerate((*axis.names, ""))]
    name = query.step("name", case(names, of=cells.place(axis)))
    return query.dialect.reading(query.dialect.text, name)  # which makes comparisons exact


def _points(characteristic: Characteristic, cell: Expr, query: Query) -> Expr:
    exact, ranges = [], []  # a code is tested before the range that surrounds it
    for members, _counts, _evidence, points in characteristic.bins:
        test: Expr
        if isinstance(members, Interval):
            is_last = not math.isfinite(members.up_to)
            edge = _number(members.up_to)
            test = exp.not_(is_null(cell)) if is_last else exp.LTE(this=cell, expression=edge)
            ranges.append((test, whole(points)))
            continue
        if isinstance(members, float):
            test = exp.EQ(this=cell, expression=_number(members))
        elif members is None and isinstance(characteristic.axis, Bins):
            test = is_null(cell)
        else:
            test = exp.In(this=cell, expressions=[*map(query.text, members or ("",))])
        exact.append((test, whole(points)))
    if isinstance(axis := characteristic.axis, Bins):
        too_large = exp.GT(this=call("ABS", cell), expression=double(math.inf))
        unknown = exp.not_(is_between(cell, *axis.known)) if axis.known else too_large
        exact.append((unknown, whole(0)))
    return case([*exact, *ranges], whole(0))


def _number(value: float) -> Expr:
    return exp.Literal(this=repr(value).removesuffix(".0"), is_string=False)
