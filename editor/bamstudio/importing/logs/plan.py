"""This module defines the import plan, which says what is to be monitored in a log."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum
from itertools import chain

from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.model.calendars import time_of_day, week_of, weekdays
from bamstudio.sentences.durations import exact_duration

START = ""
"""In place of an activity, this stands for the first event of the case, whichever that is."""


class Missing(Enum):
    """This choice says how a promise counts a case in which the promised activity never happens."""

    MISSED = "Count as missed"
    LEFT_OUT = "Leave out"


class Early(Enum):
    """This choice says how a promise counts a case whose promised activity comes before the one it should follow."""

    WAIT = "Wait for another"
    MET = "Count as met"
    LEFT_OUT = "Leave out"


@dataclass(frozen=True)
class Promise:
    """A promise says that an activity is to follow within a time limit of the first occurrence of another."""

    activity: str
    after: str
    limit: timedelta
    in_working_time: bool = False
    when_missing: Missing = Missing.MISSED
    when_early: Early = Early.WAIT

    def deadline(self, start: datetime, calendar: Calendar | None) -> datetime:
        """Return when the activity is due. Raise `EvaluationError` or `OverflowError` if that is out of range."""
        return calendar.add(start, self.limit) if calendar and self.in_working_time else start + self.limit

    @property
    def wording(self) -> str:
        duration = exact_duration(self.limit) + (" of working time" if self.in_working_time else "")
        return f"{activity_name(self.activity)} within {duration} from {activity_name(self.after)}"


@dataclass(frozen=True)
class WorkingWeek:
    """A working week gives the days and hours that count for promises in working time."""

    days: str = "Mon-Fri"
    opens: str = "09:00"
    closes: str = "17:00"
    zone: str = "UTC"

    def calendar(self) -> Calendar:
        """Return a calendar with these hours and no holidays, or raise `EvaluationError` if they are invalid."""
        if not self.days:
            raise EvaluationError("no day is a working day")
        shift = weekdays(self.days), time_of_day(self.opens), time_of_day(self.closes)
        return Calendar(lexical.parse_zone(self.zone), week_of([shift]), lambda _day: False)


@dataclass
class ImportPlan:
    """An import plan holds the user's choices for a log: how cases end, what to measure, and the promises."""

    name: str
    ends: list[str] = field(default_factory=list)
    days_open: int = 0
    has_duration: bool = True
    counted: list[str] = field(default_factory=list)
    kept_columns: list[str] = field(default_factory=list)
    intervals: list[tuple[str, str]] = field(default_factory=list)
    promises: list[Promise] = field(default_factory=list)
    week: WorkingWeek = field(default_factory=WorkingWeek)
    worked: list[str] = field(default_factory=list)
    """The working time of these activities is measured, from each start to its completion."""

    @property
    def promise_names(self) -> list[str]:
        """Return, for each promise, the shortest name that tells it from the others."""
        choices = [
            (b := activity_name(promise.activity), f"{b} after {activity_name(promise.after)}", promise.wording)
            for promise in self.promises
        ]
        uses = Counter(chain.from_iterable(choices))
        return [
            next((name for name in names if uses[name] == 1), f"{names[-1]} ({number})")
            for number, names in enumerate(choices, 1)
        ]


def activity_name(activity: str) -> str:
    """Return an activity's name for use in a sentence. A bare code, as some logs have, becomes "activity 7"."""
    if activity == START:
        return "the start"
    return activity if any(map(str.isalpha, activity)) else f"activity {activity}"
