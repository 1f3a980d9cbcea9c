"""What is to be monitored in a log."""

from dataclasses import dataclass, field
from datetime import timedelta
from enum import Enum

from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.model.calendars import time_of_day, week_of, weekdays

START = ""
"""In place of an activity: the first event of the case, whichever that is."""


class Missing(Enum):
    MISSED = "Count as missed"
    LEFT_OUT = "Leave out"


class Early(Enum):
    WAIT = "Wait for another"
    MET = "Count as met"
    LEFT_OUT = "Leave out"


@dataclass(frozen=True)
class Promise:
    """An activity is to follow within a limit of the first time that another occurs."""

    activity: str
    after: str
    limit: timedelta
    in_working_time: bool = False
    when_missing: Missing = Missing.MISSED
    when_early: Early = Early.WAIT


@dataclass(frozen=True)
class WorkingWeek:
    days: str = "Mon-Fri"
    opens: str = "09:00"
    closes: str = "17:00"
    zone: str = "UTC"

    def calendar(self) -> Calendar:
        """Raises `EvaluationError`."""
        if not self.days:
            raise EvaluationError("no day is a working day")
        shift = weekdays(self.days), time_of_day(self.opens), time_of_day(self.closes)
        return Calendar(lexical.parse_zone(self.zone), week_of([shift]), lambda _day: False)


@dataclass
class Plan:
    name: str
    ends: list[str] = field(default_factory=list)
    days_open: int = 0
    has_duration: bool = True
    counted: list[str] = field(default_factory=list)
    kept_columns: list[str] = field(default_factory=list)
    intervals: list[tuple[str, str]] = field(default_factory=list)
    promises: list[Promise] = field(default_factory=list)
    week: WorkingWeek = field(default_factory=WorkingWeek)


def activity_name(activity: str) -> str:
    """As part of a sentence. Some logs have only codes."""
    if activity == START:
        return "the start"
    return activity if any(map(str.isalpha, activity)) else f"activity {activity}"
