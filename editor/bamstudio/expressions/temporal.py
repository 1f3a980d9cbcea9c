"""This module implements arithmetic on durations, dates and times."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from typing import TypeVar

from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.numeric import Number
from bamstudio.expressions.types import Date

ZERO = timedelta(0)
MICROSECOND = timedelta(microseconds=1)
_MINUTE = timedelta(minutes=1)
_DAY = timedelta(days=1)
_MAX_OFFSET = timedelta(hours=14)
_REFERENCE_DAY = date(1972, 12, 31)  # the day on which XPath places a time to compute with it
_MILLION = Decimal(1_000_000)

Moment = TypeVar("Moment", datetime, time)


def zoned(moment: Moment) -> Moment:
    """Return the time with UTC as its zone if it has none."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def in_utc(moment: datetime) -> datetime:
    return moment if moment.tzinfo is UTC else zoned(moment).astimezone(UTC)


def zone_at(offset: timedelta) -> timezone:
    if abs(offset) > _MAX_OFFSET or offset % _MINUTE:
        raise EvaluationError("a time zone must be whole minutes, and within 14 hours of UTC")
    return timezone(offset)


def seconds_in(duration: timedelta) -> Decimal:
    if duration.microseconds:
        return duration // MICROSECOND / _MILLION
    return Decimal(duration.days * 86400 + duration.seconds)


def from_seconds(seconds: Number) -> timedelta:
    return MICROSECOND * round(seconds * _MILLION)


def multiply(duration: timedelta, factor: Number) -> timedelta:
    return MICROSECOND * round(duration // MICROSECOND * factor)


def divide(duration: timedelta, divisor: Number) -> timedelta:
    return MICROSECOND * round(Decimal(duration // MICROSECOND) / divisor)


def ratio(left: timedelta, right: timedelta) -> Decimal:
    return Decimal(left // MICROSECOND) / (right // MICROSECOND)


def whole_units(duration: timedelta, unit: timedelta, below: int | None = None) -> int:
    """Return one component of a duration, such as its hours, with the duration's sign."""
    count = abs(duration) // unit
    if below:
        count %= below
    return -count if duration < ZERO else count


def seconds_component(duration: timedelta) -> Decimal:
    return seconds_in(duration) % 60


def seconds_of(moment: datetime | time) -> Decimal:
    """Return the seconds component of a time, with its fraction."""
    return moment.second + moment.microsecond / _MILLION


def date_of(moment: datetime) -> Date:
    return Date(moment.year, moment.month, moment.day, 0, 0, 0, 0, moment.tzinfo)


def start_of(day: Date) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=day.tzinfo)


def combine(day: Date, clock_time: time) -> datetime:
    if day.tzinfo and clock_time.tzinfo and day.tzinfo != clock_time.tzinfo:
        raise EvaluationError("the date and the time are in different time zones")
    return datetime.combine(day.date(), clock_time, day.tzinfo or clock_time.tzinfo)


def shift_date(day: Date, duration: timedelta) -> Date:
    return date_of(day + duration)


def shift_time(clock_time: time, duration: timedelta) -> time:
    return (datetime.combine(_REFERENCE_DAY, clock_time) + duration % _DAY).timetz()


def time_difference(left: time, right: time) -> timedelta:
    return datetime.combine(_REFERENCE_DAY, zoned(left)) - datetime.combine(_REFERENCE_DAY, zoned(right))


def adjust(moment: datetime, offset: timedelta | None = ZERO) -> datetime:
    """Convert a time to an offset from UTC, as XPath's `adjust-dateTime-to-timezone` does. None removes the zone."""
    if offset is None:
        return moment.replace(tzinfo=None)
    zone = zone_at(offset)
    present = moment.utcoffset()
    # Not astimezone: on its way through UTC it overflows on the first and last day of the calendar.
    return (moment if present is None else moment + (offset - present)).replace(tzinfo=zone)


def placed_in(moment: datetime, zone: tzinfo | None) -> datetime:
    """Give a time that states no zone the offset that `zone` has at that time."""
    offset = moment.replace(tzinfo=zone).utcoffset() if moment.tzinfo is None else None
    return moment if offset is None else moment.replace(tzinfo=timezone(offset))


def adjust_date(day: Date, offset: timedelta | None = ZERO) -> Date:
    return date_of(adjust(start_of(day), offset))


def adjust_time(clock_time: time, offset: timedelta | None = ZERO) -> time:
    return adjust(datetime.combine(_REFERENCE_DAY, clock_time), offset).timetz()
