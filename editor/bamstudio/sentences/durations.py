"""This module reads and writes durations as people say them, such as `1 h 30 min` or `5 working days`."""

import re
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from bamstudio.errors import InputError, counted, quoted
from bamstudio.events.conversion import convert
from bamstudio.expressions import temporal
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.types import Type

_WORKING = re.compile(r"\b(?:of +)?(?:working|business|office)\b(?: +time)?|\bwork(?= ?days?\b)", re.IGNORECASE)
_PART = re.compile(
    r"(\d+(?:\.\d+)?) *(w(?:eeks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?:[ ,]|and)*",
    re.IGNORECASE,
)
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
_UNITS = {"w": 7 * _DAY, "d": _DAY, "h": _HOUR, "m": timedelta(minutes=1), "s": timedelta(seconds=1)}


def says_working_time(text: str) -> bool:
    return bool(_WORKING.search(text))


def parse_typed_duration(text: str, calendar: Calendar | None = None) -> timedelta:
    """Parse a duration such as `1 h 30 min` or `PT1H30M`, or raise `InputError`. Blank text means zero.

    With a calendar, a day in words is one of its usual days, and a week is the open time of one of its weeks.
    """
    if calendar is None and says_working_time(text):
        raise InputError(f"{quoted(text)} needs a calendar that says which time is working time.")
    plain, units = _WORKING.sub("", text).strip().removeprefix("+"), _UNITS
    if calendar:
        week = sum((closes - opens for hours in calendar.week for opens, closes in hours), ZERO)
        units = units | {"d": calendar.usual_day, "w": week}
    with suppress(EvaluationError, OverflowError):
        if not _PART.sub("", plain) and (plain or not text.strip()):
            parts = _PART.findall(plain)
            return sum((temporal.multiply(units[unit[0].lower()], Decimal(count)) for count, unit in parts), ZERO)
        if isinstance(duration := convert(Type.DURATION, plain.upper()), timedelta) and duration >= ZERO:
            return duration
    raise InputError(f"{quoted(text)} is not a duration.")


def exact_duration(duration: timedelta, calendar: Calendar | None = None) -> str:
    """Return a duration as a user would type it, with no part left out. With a calendar it is working time."""
    if duration < ZERO:
        return f"-{exact_duration(-duration, calendar)}"
    for unit, noun in ((calendar.usual_day, "working day"), (_HOUR, "working hour")) if calendar else ():
        if duration and not duration % unit:
            return counted(duration // unit, noun).replace(",", "")
    minutes, seconds = divmod(duration.seconds, 60)
    days, hours = (0, duration // _HOUR) if calendar else (duration.days, minutes // 60)
    exact_seconds = f"{seconds}.{duration.microseconds:06}".rstrip("0").rstrip(".")
    parts = {"d": str(days), "h": str(hours), "min": str(minutes % 60), "s": exact_seconds}
    text = " ".join(f"{count} {unit}" for unit, count in parts.items() if count != "0") or "0 s"
    return f"{text} of working time" if calendar else text
