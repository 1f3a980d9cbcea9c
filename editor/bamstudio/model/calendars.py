"""This module reads a calendar's opening hours, holidays, days with other hours and time zone from a model."""

import re
from collections import defaultdict
from datetime import date, timedelta
from functools import partial

from bamstudio.errors import quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar, Hours
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.public_holidays import PublicHolidays, country_code, region_code
from bamstudio.model.written_values import FieldValueError

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_DAY = timedelta(days=1)
_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?|(24):(00)(?::00)?")
_EVERY_YEAR = re.compile(r"(?:--)?(\d\d-\d\d)")
_LEAP_YEAR = 2000
_Day = date | tuple[int, int]
"""A day is a date, or a month and a day of the month that stand for every year."""


def calendar_of(element: Element) -> Calendar | None:
    """Build an element's calendar, or return None while a required field is blank.

    Raise `FieldValueError` if invalid.
    """
    if any(
        not child.get(field).strip() for child in element.children for field in child.kind.fields if field.is_required
    ):
        return None
    shifts = [
        (
            written_values.parsed(hours, fields.OPEN_DAYS, weekdays),
            *(written_values.parsed(hours, end, time_of_day) for end in (fields.OPENS, fields.CLOSES)),
        )
        for hours in element.of_kind(kinds.OPENING_HOURS)
    ]
    holidays = {written_values.parsed(holiday, fields.HOLIDAY, _day) for holiday in element.of_kind(kinds.HOLIDAY)}
    if not any(week := week_of(shifts)):
        raise FieldValueError("this calendar is never open. Add opening hours", element, None)
    public = list(map(public_holidays_of, element.of_kind(kinds.PUBLIC_HOLIDAYS)))
    special = _special_hours(element)

    def is_own_holiday(day: date) -> bool:
        return day in holidays or (day.month, day.day) in holidays

    def other_hours(day: date) -> list[Hours] | None:
        # Closing early on every 24 December must not open the office when that is a Sunday.
        is_usually_open = week[day.weekday()] and not is_own_holiday(day)
        return special.get(day) or (special.get((day.month, day.day)) if is_usually_open else None)

    zone = written_values.zone(element, fields.CALENDAR_ZONE)
    return Calendar(zone, week, lambda day: is_own_holiday(day) or any(day in days for days in public), other_hours)


def public_holidays_of(element: Element) -> PublicHolidays:
    """Return the public holidays that a row of a calendar names. Raise `FieldValueError` if the place is unknown."""
    country = written_values.parsed(element, fields.COUNTRY, country_code)
    return PublicHolidays(country, written_values.parsed(element, fields.REGION, partial(region_code, country)) or "")


def _special_hours(calendar: Element) -> dict[_Day, list[Hours]]:
    by_day = defaultdict(list)
    for row in calendar.of_kind(kinds.SPECIAL_HOURS):
        opens, closes = (written_values.parsed(row, end, time_of_day) for end in (fields.OPENS, fields.SPECIAL_CLOSES))
        if closes <= opens:
            raise FieldValueError("these hours must end after they start, by 24:00", row, fields.SPECIAL_CLOSES)
        by_day[written_values.parsed(row, fields.SPECIAL_DAY, _day)].append((opens, closes))
    return {day: _merged(hours) for day, hours in by_day.items()}


def week_of(shifts: list[tuple[list[int], timedelta, timedelta]]) -> list[list[Hours]]:
    """Return each weekday's merged opening hours. Hours that do not end after their start go on into the next day."""
    days: list[list[Hours]] = [[] for _ in WEEKDAYS]
    for numbers, opens, closes in shifts:
        for day in numbers:
            days[day].append((opens, closes if closes > opens else _DAY))
            if closes <= opens:
                days[(day + 1) % len(days)].append((ZERO, closes))
    return list(map(_merged, days))


def weekdays(text: str) -> list[int]:
    """Parse days such as `Mon-Fri` or `Mon Wed` into their numbers, where Monday is 0."""
    numbers = {name.casefold(): number for number, name in enumerate(WEEKDAYS)}
    found: list[int] = []
    for part in text.replace(",", " ").split():
        first, _, last = part.casefold().partition("-")
        if not {first, last or first} <= numbers.keys():
            raise EvaluationError(f"{quoted(part)} is not a day such as Mon, nor days such as Mon-Fri")
        count = (numbers[last or first] - numbers[first]) % len(numbers) + 1
        found += ((numbers[first] + offset) % len(numbers) for offset in range(count))
    return found


def time_of_day(text: str) -> timedelta:
    """Parse a time such as 09:00 or 24:00 into the duration since midnight."""
    if found := _TIME_OF_DAY.fullmatch(text):
        return timedelta(hours=int(found[1] or found[3]), minutes=int(found[2] or found[4]))
    raise EvaluationError(f"{quoted(text)} is not a time of day such as 09:00 or 24:00")


def _day(text: str) -> _Day:
    yearly = _EVERY_YEAR.fullmatch(text)
    try:
        day: date = lexical.parse(Type.DATE, f"{_LEAP_YEAR}-{yearly[1]}" if yearly else text).date()
    except EvaluationError as error:
        raise EvaluationError(f"{quoted(text)} is not a date such as 2026-04-03, or 12-25 for every year") from error
    return (day.month, day.day) if yearly else day


def _merged(hours: list[Hours]) -> list[Hours]:
    merged: list[Hours] = []
    for opens, closes in sorted(hours):
        if merged and opens <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], closes)
        elif closes > opens:
            merged.append((opens, closes))
    return merged
