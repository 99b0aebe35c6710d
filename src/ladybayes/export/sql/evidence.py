"""The forms of term, as SQL. Each function gives the evidence for every class."""

import math

import numpy as np
from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.arrays import Floats
from ladybayes.export.sql.cells import CellSteps
from ladybayes.export.sql.expressions import (
    call,
    case,
    clipped,
    double,
    element,
    is_finite,
    is_null,
    minus,
    times,
    total,
    whole,
)
from ladybayes.export.sql.quadratic import of_quadratic
from ladybayes.export.sql.query import Query
from ladybayes.scoring.count_cells import LARGEST_COUNT
from ladybayes.scoring.forms import (
    CENTRE,
    CONSTANT,
    IF_MISSING,
    LINEAR,
    LOG_LINEAR,
    OFFSET,
    SHARPNESS,
    Curve,
    Dot,
    Form,
    Lookup,
)
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.support import REAL


def evidence_of(form: Form, cells: CellSteps, query: Query) -> list[Expr]:
    """An empty list for a term that says nothing."""
    if isinstance(form, Curve):
        return _of_curve(form, cells, query) if form.tells_classes_apart.any() else []
    if isinstance(form, Quadratic):
        return of_quadratic(form, cells, query)
    if isinstance(form, Lookup):
        return _of_lookup(form, cells, query) if form.table.any() else []
    return _of_dot(form, cells, query)


def _of_curve(curve: Curve, cells: CellSteps, query: Query) -> list[Expr]:
    """For a curve of one column."""
    cell, (by_class,) = cells.number(curve.columns[0]), curve.coefficients
    tells_missing = by_class[:, IF_MISSING].any()
    # Unless the cell is needed again, x takes its column.
    x = (query.shared if tells_missing else query.step)("x", _clipped(curve, cell))
    formulas = [_formula(own, x, curve.on_log, query) for own in by_class]
    if curve.floors[0] < math.inf:
        lowest = query.shared("floor", minus(query.greatest(formulas), double(curve.floors[0])))
        formulas = [query.greatest([formula, lowest]) for formula in formulas]

    evidence = []
    for formula, own in zip(formulas, by_class, strict=True):
        missing = [(is_null(cell), double(own[IF_MISSING]))] if tells_missing else []
        value = total([formula, double(own[OFFSET])]) if own[OFFSET] else formula
        evidence.append(case([*missing, (is_null(x), whole(0))], value))
    return evidence


def _of_lookup(lookup: Lookup, cells: CellSteps, query: Query) -> list[Expr]:
    place = cells.place(lookup.axes[0])
    for axis in lookup.axes[1:]:
        place = total([times(place, whole(axis.n_cells)), cells.place(axis)])
    if len(lookup.axes) > 1:
        place = query.shared("place", place)
    by_class = lookup.table.reshape(-1, lookup.table.shape[-1]).T
    return [element(place, values) for values in by_class.tolist()]


def _of_dot(dot: Dot, cells: CellSteps, query: Query) -> list[Expr]:
    """For a group of columns. A negative count, which Python refuses, makes the evidence NULL."""
    absent = np.zeros_like(dot.table) if dot.absent is None else dot.absent
    addends: list[list[Expr]] = [[] for _ in dot.table.T]
    for column, if_present, if_known in zip(dot.columns, dot.table, absent, strict=True):
        cell = cells.number(column)
        feature = _feature(cell, dot.threshold)
        feature = (query.step if dot.absent is None else query.shared)("count", feature)
        for own, present, known in zip(addends, if_present, if_known, strict=True):
            own.append(query.scaled(present, feature))
            if known:
                own.append(case([(is_finite(cell), double(known))], whole(0)))
    if dot.offset is not None:
        finite = [
            case([(is_finite(cells.number(name)), whole(1))], whole(0)) for name in dot.columns
        ]
        any_known = query.shared("known", query.greatest(finite))
        for own, offset in zip(addends, dot.offset, strict=True):
            own.append(times(double(offset), any_known))
    return [total(own) for own in addends]


def _clipped(curve: Curve, cell: Expr) -> Expr:
    """The cell within the curve's limits, or NULL if it is missing or outside the support."""
    inside = [is_finite(cell)]
    if curve.support.least > REAL.least:
        inside.append(exp.GTE(this=cell, expression=double(curve.support.least)))
    if curve.support.whole:
        # Spark's FLOOR overflows on a huge double, which is whole anyway.
        is_huge = exp.GT(this=call("ABS", cell), expression=double(2**53))
        inside.append(exp.EQ(this=cell, expression=case([(is_huge, cell)], call("FLOOR", cell))))
    return case([(exp.and_(*inside), clipped(cell, *curve.limits[0]))])


def _formula(own: Floats, x: Expr, on_log: bool, query: Query) -> Expr:
    log = call("LN", x)
    value = double(own[CONSTANT])
    if own[SHARPNESS]:
        distance = query.scaled(own[SHARPNESS], minus(log if on_log else x, double(own[CENTRE])))
        value = minus(value, call("POWER", distance, whole(2)))
    slopes = [(own[LINEAR], x), (own[LOG_LINEAR], log)]
    return total([value, *(query.scaled(slope, of) for slope, of in slopes if slope)])


def _feature(cell: Expr, threshold: float) -> Expr:
    if math.isnan(threshold):
        most = double(LARGEST_COUNT)
        counted = [
            (exp.GT(this=cell, expression=most), most),
            (exp.GTE(this=cell, expression=whole(0)), cell),
        ]
        value = case(counted)
    else:
        value = case([(exp.GT(this=cell, expression=double(threshold)), whole(1))], whole(0))
    return case([(is_finite(cell), value)], whole(0))
