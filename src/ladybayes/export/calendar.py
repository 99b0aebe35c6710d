"""The parts of a date by arithmetic alone, for runtimes that have no calendar in common."""

from collections.abc import Callable
from typing import Any

from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.scoring.calendar import CalendarPart


def calendar_part(seconds: Any, part: CalendarPart, floor_divide: Callable[[Any, int], Any]) -> Any:
    """From whole seconds since 1970, of any type that has +, - and *.

    >>> from operator import floordiv
    >>> [calendar_part(951_829_200, part, floordiv) for part in ("weekday", "hour", "month")]
    [1, 13, 2]
    """

    def modulo(value: Any, divisor: int) -> Any:
        return value - floor_divide(value, divisor) * divisor

    if part == "hour":
        return modulo(floor_divide(seconds, 3600), 24)
    day = floor_divide(seconds, SECONDS_A_DAY)
    if part == "weekday":
        return modulo(day + 3, 7)  # 1970 began on a Thursday
    # Counted from 1 March of the year 0, four centuries take 146,097 days, four years 1,461, and
    # five months 153.
    in_century = floor_divide(modulo(day * 4 + (719_468 * 4 + 3), 146_097), 4)
    in_year = floor_divide(modulo(in_century * 4 + 3, 1461), 4)
    return modulo(floor_divide(in_year * 5 + 2, 153) + 2, 12) + 1
