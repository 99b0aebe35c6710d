"""Arithmetic as SQLGlot trees, kept shallow and narrow enough for every database."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from sqlglot import exp
from sqlglot.expressions import Expr

_MOST_OPERANDS = 50  # SQLite takes 127 arguments, and expressions 1,000 deep
_MOST_BRANCHES = 16
_NUMBERS_A_STRING = 32  # some databases scan a string from its start to find a place in it


def whole(value: int) -> Expr:
    return exp.Literal(this=str(value), is_string=False)


def double(value: float) -> Expr:
    """A literal with an exponent, without which it would be a decimal of limited range."""
    digits = repr(max(-sys.float_info.max, min(float(value), sys.float_info.max)))
    return exp.Literal(this=digits if "e" in digits else f"{digits}e0", is_string=False)


def as_double(value: Expr) -> Expr:
    return exp.Cast(this=value, to=exp.DataType(this=exp.DataType.Type.DOUBLE))


def call(function: str, *arguments: Expr) -> Expr:
    """A function, spelled just so."""
    return exp.Anonymous(this=function, expressions=list(arguments))


def minus(left: Expr, right: Expr) -> Expr:
    return exp.Sub(this=left, expression=_bracketed(right))


def times(left: Expr, right: Expr) -> Expr:
    return exp.Mul(this=_bracketed(left), expression=_bracketed(right))


def over(left: Expr, right: Expr) -> Expr:
    return exp.Div(this=_bracketed(left), expression=_bracketed(right), typed=True)


def total(addends: Sequence[Expr]) -> Expr:
    def add(run: Sequence[Expr]) -> Expr:
        return reduce(lambda left, right: exp.Add(this=left, expression=_bracketed(right)), run)

    return _in_groups(add, addends) if addends else double(0)


def nested(function: str, values: Sequence[Expr]) -> Expr:
    """An associative function of any number of values."""
    return _in_groups(lambda run: call(function, *run) if run[1:] else run[0], values)


def is_null(value: Expr) -> Expr:
    return exp.Is(this=value, expression=exp.Null())


def is_finite(value: Expr) -> Expr:
    return exp.LTE(this=call("ABS", value), expression=double(sys.float_info.max))


def is_between(value: Expr, low: float, high: float) -> Expr:
    return exp.Between(this=value, low=double(low), high=double(high))


def case(
    branches: Iterable[tuple[Expr, Expr]], otherwise: Expr | None = None, of: Expr | None = None
) -> Expr:
    """The result of the first branch whose test is true or, with `of`, equal to that."""
    ifs = [exp.If(this=test, true=result) for test, result in branches]
    return exp.Case(this=of, ifs=ifs, default=otherwise) if ifs else otherwise or exp.Null()


def clipped(value: Expr, low: float, high: float) -> Expr:
    """NULL stays NULL, which in GREATEST and LEAST it may not."""
    below = exp.LT(this=value, expression=double(low))
    above = exp.GT(this=value, expression=double(high))
    return case([(below, double(low)), (above, double(high))], value)


def by_range(value: Expr, edges: Sequence[Expr], results: Sequence[Expr]) -> Expr:
    """The result at the first edge that the value does not pass, or else the last, as a tree."""
    if len(results) == 1:
        return results[0]
    size = -(-len(results) // _MOST_BRANCHES)
    *earlier, last = (
        by_range(value, edges[start : start + size - 1], results[start : start + size])
        for start in range(0, len(results), size)
    )
    tests = (exp.LTE(this=value, expression=edge) for edge in edges[size - 1 :: size])
    return case(zip(tests, earlier, strict=True), last)


def element(place: Expr, values: Sequence[float]) -> Expr:
    """The value at a place, counting from 0.

    Not every database has arrays, and a branch for each of many values takes minutes to plan. So a
    long list is written as strings of numbers of one width.
    """
    if len(values) <= _MOST_BRANCHES:
        places = [*map(whole, range(len(values) - 1))]
        return as_double(by_range(place, places, [*map(double, values)]))
    spelled = [*map(repr, values)]
    width, size = max(map(len, spelled)), _NUMBERS_A_STRING
    strings = [
        exp.Literal.string("".join(number.zfill(width) for number in spelled[start : start + size]))
        for start in range(0, len(values), size)
    ]
    string = by_range(place, [*map(whole, range(size - 1, len(values) - 1, size))], strings)
    within = exp.Mod(this=_bracketed(place), expression=whole(size))
    start = total([times(within, whole(width)), whole(1)])
    return as_double(call("SUBSTR", string, start, whole(width)))


def _in_groups(combine: Callable[[Sequence[Expr]], Expr], operands: Sequence[Expr]) -> Expr:
    while len(operands) > _MOST_OPERANDS:
        starts = range(0, len(operands), _MOST_OPERANDS)
        operands = [combine(operands[start : start + _MOST_OPERANDS]) for start in starts]
    return combine(operands)


def _bracketed(operand: Expr) -> Expr:
    return exp.Paren(this=operand) if isinstance(operand, exp.Binary) else operand
