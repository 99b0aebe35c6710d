"""Weekdays, hours and months, in words."""

from ladybayes.i18n import _
from ladybayes.scoring.calendar import CalendarPart


def part_names(part: CalendarPart) -> dict[int, str]:
    """Each value that a part of a date can take, with its name."""
    if part == "hour":
        return {hour: f"{hour}:00" for hour in range(24)}
    if part == "weekday":
        return dict(enumerate(_("Mon Tue Wed Thu Fri Sat Sun").split()))
    return dict(enumerate(_("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split(), 1))
