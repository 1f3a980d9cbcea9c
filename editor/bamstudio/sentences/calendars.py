"""This module words the days on which a calendar departs from its usual week."""

from bamstudio.errors import counted
from bamstudio.model import fields, kinds
from bamstudio.model.calendars import public_holidays_of
from bamstudio.model.elements import Element


def calendar_days_text(calendar: Element) -> str:
    """Return the holidays and the days with other hours of a valid calendar, as in "has …"."""
    parts = [
        f"the public holidays of {public_holidays_of(row).place}" for row in calendar.of_kind(kinds.PUBLIC_HOLIDAYS)
    ]
    if (own := calendar.of_kind(kinds.HOLIDAY)) or not parts:
        parts.append(counted(len(own), "holiday"))
    if days := {row.get(fields.SPECIAL_DAY) for row in calendar.of_kind(kinds.SPECIAL_HOURS)}:
        parts.append(f"{counted(len(days), 'day')} with other hours")
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last
