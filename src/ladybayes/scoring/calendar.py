"""The parts of a date that come round again, in UTC."""

from typing import Literal, get_args

import numpy as np

from ladybayes.compiling import helper
from ladybayes.data.dates import SECONDS_A_DAY

CalendarPart = Literal["weekday", "hour", "month"]
CALENDAR_PARTS: tuple[CalendarPart, ...] = get_args(CalendarPart)
PART_VALUES: dict[CalendarPart, range] = {
    "weekday": range(7),  # from Monday
    "hour": range(24),
    "month": range(1, 13),
}

FARTHEST_DAY = 1e7
"""A date further than this from 1970 is unknown."""


@helper
def calendar_part(days: float, part: int) -> float:
    """The part at this place in CALENDAR_PARTS, of a moment given in days since 1970."""
    if not abs(days) <= FARTHEST_DAY:
        return days * np.inf
    # To the nearest second, since days as floats put 13:00 a hair to either side of it.
    day, second = divmod(np.int64(np.floor(days * SECONDS_A_DAY + 0.5)), SECONDS_A_DAY)
    if part == 0:
        return float((day + 3) % 7)  # 1970 began on a Thursday
    if part == 1:
        return float(second // 3600)
    # The Gregorian calendar repeats every 146,097 days. Counted from 1 March of the year 0, a leap
    # day ends its year, and every five months take 153 days.
    in_era = (day + 719_468) % 146_097
    year = (in_era - in_era // 1460 + in_era // 36_524 - in_era // 146_096) // 365
    in_year = in_era - (365 * year + year // 4 - year // 100)
    return float(((5 * in_year + 2) // 153 + 2) % 12 + 1)
