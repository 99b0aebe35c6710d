"""Weekdays, hours and months, in words."""

from ladybayes.i18n import _
from ladybayes.scoring.calendar import PART_VALUES, CalendarPart


def part_names(part: CalendarPart) -> dict[int, str]:
    """Each value that a part of a date can take, with its name."""
    if part == "hour":
        return {hour: f"{hour}:00" for hour in PART_VALUES[part]}
    if part == "weekday":
        names = _("Mon Tue Wed Thu Fri Sat Sun")
    else:
        names = _("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")
    return dict(zip(PART_VALUES[part], names.split(), strict=True))
