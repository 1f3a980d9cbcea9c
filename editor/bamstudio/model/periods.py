"""This module computes the period that a KPI covers at a given time of the clock."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil.relativedelta import relativedelta

from bamstudio.expressions import lexical
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.written_values import FieldValueError

Bounds = tuple[datetime, datetime]
"""Bounds are the start and the end of a period, in UTC. The start is inside the period, and the end is not."""
EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
_MONTHS = {"months": 1, "years": 12, "monthly": 1, "quarterly": 3, "yearly": 12}
_MINUTES = {"hours": 60, "days": 1440}
_MAX_UNITS = 9_999_999


@dataclass(frozen=True)
class Rolling:
    """A rolling period has a fixed duration and ends at the clock."""

    duration: timedelta | relativedelta
    zone: tzinfo = UTC

    def bounds(self, clock: datetime) -> Bounds:
        end = min(clock, LATEST - MICROSECOND) + MICROSECOND
        try:
            # Months are counted on the local calendar, and all other units in elapsed time.
            local = clock.astimezone(self.zone) if isinstance(self.duration, relativedelta) else clock
            return (local - self.duration).astimezone(UTC) + MICROSECOND, end
        except (OverflowError, ValueError):
            return EARLIEST, end


@dataclass(frozen=True)
class Repeating:
    """A repeating period is the present or the previous day, month, quarter or year in a time zone."""

    months: int
    """This is the number of months in the period, or 0 for a day."""
    is_previous: bool
    zone: tzinfo

    def bounds(self, clock: datetime) -> Bounds:
        step = relativedelta(months=self.months) if self.months else timedelta(days=1)
        try:
            start = clock.astimezone(self.zone).replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
            if self.months:
                start = start.replace(month=start.month - (start.month - 1) % self.months, day=1)
            start, end = (start - step, start) if self.is_previous else (start, start + step)
            return start.astimezone(UTC), end.astimezone(UTC)
        except (OverflowError, ValueError):  # It would reach past the year 1 or 9999.
            return clock, clock


@dataclass(frozen=True)
class Fixed:
    """A fixed period has a start and an end that do not move with the clock."""

    start: datetime
    end: datetime
    zone: tzinfo

    def bounds(self, clock: datetime) -> Bounds:
        return self.start, self.end


KpiPeriod = Rolling | Repeating | Fixed


def period_of(element: Element) -> KpiPeriod:
    """Read the period that an element declares. Raise `FieldValueError` if its values are invalid."""
    zone = written_values.zone(element, fields.PERIOD_ZONE)
    if element.kind is kinds.REPEATING_PERIOD:
        is_previous = element.choice(fields.PERIOD_BASIS) == "previousPeriod"
        return Repeating(_MONTHS.get(element.choice(fields.CALENDAR_UNIT), 0), is_previous, zone)
    if element.kind is kinds.ROLLING_PERIOD:
        return _rolling(element, zone)
    start, end = (written_values.parsed(element, field, _moment) for field in (fields.PERIOD_START, fields.PERIOD_END))
    period = Fixed(instant_of(start, zone) if start else EARLIEST, instant_of(end, zone) if end else LATEST, zone)
    if period.end <= period.start:
        raise FieldValueError("the period must end after its start", element, fields.PERIOD_END)
    return period


def instant_of(moment: datetime, zone: tzinfo) -> datetime:
    """Convert a time to UTC, taking it to be in `zone` if it states no zone of its own."""
    try:
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except OverflowError:
        return EARLIEST if moment.year == 1 else LATEST


def _rolling(element: Element, zone: tzinfo) -> Rolling:
    count = written_values.number(element, fields.PERIOD_COUNT, 1, _MAX_UNITS) or 1
    unit = element.get(fields.PERIOD_UNIT)
    if unit in _MONTHS:
        return Rolling(relativedelta(months=count * _MONTHS[unit]), zone)
    return Rolling(timedelta(minutes=count * _MINUTES.get(unit, 1)), zone)


def _moment(text: str) -> object:
    return lexical.parse(Type.DATE_TIME if "T" in text else Type.DATE, text)
