"""This module computes when a trigger's scheduled timers are due."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from bamstudio.errors import quoted
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_DAY = timedelta(days=1)
_ANY_DAY = date(2000, 1, 1)


@dataclass(frozen=True)
class Period:
    """This schedule repeats at a fixed interval, counted from the creation of the instance."""

    length: timedelta

    def next_after(self, moment: datetime, created: datetime) -> datetime | None:
        try:
            return moment + (self.length - (moment - created) % self.length)
        except OverflowError:
            return None


@dataclass(frozen=True)
class Once:
    """This schedule is due once, at a fixed time."""

    due: datetime

    def next_after(self, moment: datetime, created: datetime) -> datetime | None:
        return self.due if self.due > moment else None


@dataclass(frozen=True)
class Daily:
    """This schedule is due at the same time each day."""

    time_of_day: time

    def next_after(self, moment: datetime, created: datetime) -> datetime | None:
        return Period(_DAY).next_after(moment, datetime.combine(_ANY_DAY, temporal.zoned(self.time_of_day)))


Schedule = Period | Once | Daily


def schedule_of(element: Element) -> Schedule:
    """Read a timer's schedule. Raise `EvaluationError` or `OverflowError` if its values are invalid."""
    if element.kind is kinds.AT_MOMENT:
        return Once(temporal.in_utc(lexical.parse(Type.DATE_TIME, element.get(fields.MOMENT))))
    if element.kind is kinds.EACH_DAY:
        return Daily(lexical.parse(Type.TIME, element.get(fields.TIME_OF_DAY)))
    days, hours, minutes = (_count(element, unit) for unit in (fields.DAYS, fields.HOURS, fields.MINUTES))
    if not (days or hours or minutes):
        raise EvaluationError("a period must be a minute or more")
    return Period(timedelta(days=days, hours=hours, minutes=minutes))


def _count(element: Element, unit: Field) -> int:
    count: int = lexical.parse(Type.INTEGER, element.get(unit) or "0")
    if count < 0:
        raise EvaluationError(f"{quoted(count)} is not a number of {unit.label}")
    return count
