"""The evidence of a joint Gaussian, by the steps that `Quadratic` sets out."""

import numpy as np
from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.export.sql.cells import CellSteps
from ladybayes.export.sql.expressions import (
    as_double,
    call,
    case,
    clipped,
    double,
    is_finite,
    is_null,
    minus,
    over,
    times,
    total,
    whole,
)
from ladybayes.export.sql.query import Query
from ladybayes.scoring.quadratic import Quadratic

_NEGLIGIBLE = 1e-30  # beside a precision's diagonal, which is at least 1


def of_quadratic(form: Quadratic, cells: CellSteps, query: Query) -> list[Expr]:
    us = []  # NULL where a cell is not known
    for name, limits, on_log in zip(form.columns, form.limits, form.on_log, strict=True):
        x = clipped(cells.number(name), *limits)
        u = case([(is_finite(cells.number(name)), call("LN", x) if on_log else x)])
        us.append(query.shared("u", u))
    n_known = query.step("known", as_double(total([_either(u, whole(1), whole(0)) for u in us])))
    return [_of_class(form, label, us, n_known, query) for label in range(form.n_classes)]


def _of_class(form: Quadratic, label: int, us: list[Expr], n_known: Expr, query: Query) -> Expr:
    centres, scales, precisions = form.centres[label], form.scales[label], form.precisions[label]
    zs = [
        query.shared("z", _either(u, query.scaled(scale, minus(u, double(centre))), whole(0)))
        for u, centre, scale in zip(us, centres, scales, strict=True)
    ]
    distances, heights = [], [double(form.log_roots[label])]
    for at, (u, z, row) in enumerate(zip(us, zs, precisions, strict=True)):
        products = [times(double(row[j]), zs[j]) for j in np.flatnonzero(abs(row) > _NEGLIGIBLE)]
        slope = query.shared("slope", total(products))
        if_unknown = over(call("POWER", slope, whole(2)), double(-row[at]))
        distances.append(_either(u, times(z, slope), if_unknown))
        heights.append(_either(u, double(0), double(-np.log(row[at]) / 2)))
    log_scales = [_either(u, double(x), whole(0)) for u, x in zip(us, np.log(scales), strict=True)]

    def weighted(weight: float, height: list[Expr], distance: list[Expr]) -> Expr:
        exponent = total(distance)
        if (freedom := form.freedom) is not None:
            log = call("LN", total([whole(1), over(exponent, double(freedom))]))
            exponent = times(total([double(freedom), n_known]), log)
        return times(double(weight), minus(total(height), over(exponent, double(2))))

    is_apart = exp.LT(this=n_known, expression=whole(len(us) - 1))
    apart = weighted(form.weight_apart, log_scales, [times(z, z) for z in zs])
    evidence = case([(is_apart, apart)], weighted(form.weight, heights + log_scales, distances))
    return total([evidence, times(double(form.offsets[label] / len(us)), n_known)])


def _either(u: Expr, if_known: Expr, otherwise: Expr) -> Expr:
    return case([(is_null(u), otherwise)], if_known)
