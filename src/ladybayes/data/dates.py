"""Dates as people write them: 2024-01-31, 31/1/24, 31 Jan 2024, 2024年1月31日, and their times."""

from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Floats
from ladybayes.data.strings import as_floats, codes_of, from_mask, matches, plain_forms, without

DateOrder = Literal["dmy", "mdy", "ymd"]
SECONDS_A_DAY = 86_400
MICROSECONDS_A_DAY = SECONDS_A_DAY * 10**6

_MANY = 1000
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NAME = f"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?\\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_UNMISTAKABLE = [
    rf"(?P<year>\d{{4}})[-/.年]{_MONTH}[-/.月]{_DAY}日?",
    rf"{_WEEKDAY}{_DAY}(?:st|nd|rd|th|\.)?[- /]?{_MONTH_NAME},?[- /]?{_YEAR}",
    rf"{_WEEKDAY}{_MONTH_NAME}[- ]{_DAY}(?:st|nd|rd|th)?,?[- ]{_YEAR}",
    rf"(?P<year>\d\d)年{_MONTH}月{_DAY}日",
    # A month stands for its first day.
    rf"(?P<year>\d{{4}})[-/年]{_MONTH}月?(?P<day>)",
    rf"{_MONTH}/(?P<year>\d{{4}})(?P<day>)",
    rf"{_MONTH_NAME}[- ](?P<year>\d{{4}})(?P<day>)",
]
_BY_ORDER: dict[DateOrder, list[str]] = {
    # With points, only 1.2.2024 and 01.02.24 are dates: 1.2.24 is as likely a version.
    "dmy": [
        rf"{_DAY}[-/]{_MONTH}[-/]{_YEAR}",
        rf"{_DAY}\. ?{_MONTH}\. ?(?P<year>\d{{4}})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    ],
    "mdy": [rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}", rf"{_MONTH}\.{_DAY}\.(?P<year>\d{{4}})"],
    "ymd": [
        rf"(?P<year>\d\d)[-/]{_MONTH}[-/]{_DAY}",
        r"(?P<year>\d\d)\.(?P<month>\d\d)\.(?P<day>\d\d)",
    ],
}


def read_dates(cells: pa.Array, order: DateOrder) -> Floats:
    """Read each cell as microseconds since 1970 in UTC, giving NaN where it is not a date."""
    for zone in (None, "UTC"):  # ISO 8601 is read many times faster by a cast
        with suppress(pa.ArrowInvalid):
            iso = pa.timestamp("us", zone)
            cells[:64].cast(iso)
            return as_floats(cells.cast(iso).cast(pa.int64()).cast(pa.float64(), safe=False))
    cells = pc.ascii_lower(plain_forms(cells))
    if len(cells) > _MANY and (timed := matches(cells, r"^[-/.\d]+ \d\d?:")).sum() > _MANY:
        moments = np.empty(len(cells))
        moments[timed] = _days_plus_times(cells.filter(from_mask(timed)), order)
        moments[~timed] = read_dates(cells.filter(from_mask(~timed)), order)
        return moments
    return _read_each(cells, order)


def _days_plus_times(cells: pa.Array, order: DateOrder) -> Floats:
    """Moments seldom repeat, but their days and their times do, and each is read only once."""
    halves = pc.split_pattern(cells, " ", max_splits=1)
    days, times = (pc.dictionary_encode(pc.list_slice(halves, n, n + 1).flatten()) for n in (0, 1))
    on_day_zero = pc.utf8_replace_slice(times.dictionary, 0, 0, "1970-01-01 ")
    return (
        _read_each(days.dictionary, order)[codes_of(days)]
        + _read_each(on_day_zero, order)[codes_of(times)]
    )


def _read_each(cells: pa.Array, order: DateOrder) -> Floats:
    moments = np.full(len(cells), np.nan)
    unread = matches(cells, r"\d[-/., 年a-z].*\d|^[a-z]{3}.*\d{4}")
    for spelling in [*_UNMISTAKABLE, *_BY_ORDER[order]]:
        if not unread.any():
            break
        pattern = f"^{spelling}{_TIME}$"
        found = matches(cells, pattern)
        if found.any():
            moments[found] = _microseconds(pc.extract_regex(cells, pattern).drop_null())
            unread = unread & ~found
    return moments


def has_order(cells: pa.Array) -> bool:
    """Tell whether any cell is spelled so that the order of day, month and year matters."""
    return bool(matches(cells, r"^\s*[\d０-９]{1,2}[-/.／] ?[\d０-９]{1,2}[-/.／]").any())


def likely_orders(cells: pa.Array, usual: DateOrder | None = None) -> list[DateOrder]:
    """Return the orders that suit the cells best, or the `usual` one alone if it is among them."""
    if not has_order(cells):
        return [usual] if usual else list(_BY_ORDER)
    read = {order: read_dates(cells, order) for order in _BY_ORDER}
    unread = {order: np.isnan(moments).sum() for order, moments in read.items()}
    orders = [order for order in read if unread[order] == min(unread.values())]
    if usual and usual in orders:
        return [usual]
    if "ymd" in orders[1:] and unread["ymd"] < len(cells):
        others = orders[:-1]
        # The 15th of every month, over many years, would pass for the days of 2015.
        years = pc.utf8_slice_codeunits(plain_forms(cells), 0, 2).filter(
            from_mask(~np.isnan(read["ymd"]))
        )
        if len(years.unique()) > 1 and all(
            _has_days_for_years(read[order], read["ymd"]) for order in others
        ):
            return ["ymd"]
        if any(_has_days_for_years(read["ymd"], read[order]) for order in others):
            orders = others
    # Wherever dates are written with points, the day is likeliest to come first.
    has_points = matches(plain_forms(cells), r"^\d\d?\.\d").any()
    return ["dmy"] if has_points and "dmy" in orders else orders


def date_order(cells: pa.Array, usual: DateOrder | None = None) -> DateOrder | None:
    """Return the order of day, month and year, or None if the cells do not tell."""
    order, *others = likely_orders(cells, usual)
    return None if others else order


def _has_days_for_years(moments: Floats, rival: Floats) -> bool:
    """Read from the wrong end, 24-01-15 and 24-02-20 are scattered over many years."""
    days, rival_days = (each[each == each] // MICROSECONDS_A_DAY for each in (moments, rival))
    dates = days.astype(np.int64).view("datetime64[D]")
    day = np.timedelta64(1, "D")
    # Monthly and yearly figures do span many years, on the first or last day of a month.
    at_edge = (dates - day).astype("datetime64[M]") != (dates + day).astype("datetime64[M]")
    return bool(np.ptp(days) > 3 * max(np.ptp(rival_days), 365) and not at_edge.all())


def hours_of_day(hours: Floats, half: pa.Array) -> Floats:
    """Count from midnight the hours whose `half` is am or pm."""
    return np.where(matches(half, "[mM]"), hours % 12 + 12 * matches(half, "[pP]"), hours)


def _microseconds(parts: pa.StructArray) -> Floats:
    def part(name: str) -> Floats:
        return np.nan_to_num(as_floats(without(parts.field(name), _MONTHS)))

    year, month, day, hour = part("year"), part("month"), part("day"), part("hour")
    day = day + matches(parts.field("day"), "^$")
    if not month.any():
        names = pc.dictionary_encode(parts.field("month"))
        numbers = [
            _MONTHS.index(n) + 1 if n in _MONTHS else 0 for n in names.dictionary.to_pylist()
        ]
        month = np.array(numbers, np.float64)[codes_of(names)]
    short_year = matches(parts.field("year"), r"^\d\d$")
    year = year + short_year * np.where(year < 69, 2000, 1900)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).view("datetime64[M]")
    first, next_first = (
        (months + np.timedelta64(ahead, "M")).astype("datetime64[D]").view(np.int64)
        for ahead in (0, 1)
    )
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= next_first - first) & (hour <= 24)

    hour = hours_of_day(hour, parts.field("half"))
    zone = 60 * np.abs(part("zone")) + part("zone_minute")
    minutes = 60 * hour + part("minute") - np.where(matches(parts.field("zone"), "-"), -zone, zone)
    moments = (first + day - 1) * MICROSECONDS_A_DAY + np.rint(minutes * 6e7 + part("second") * 1e6)
    return np.where(real, moments, np.nan)
