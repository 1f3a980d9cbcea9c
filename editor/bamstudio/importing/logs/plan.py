"""This module defines the import plan, which says what is to be monitored in a log."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from enum import Enum
from functools import cached_property
from itertools import chain

from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.model.calendars import time_of_day, week_of, weekdays
from bamstudio.model.public_holidays import public_holidays
from bamstudio.sentences.durations import exact_duration, parse_typed_duration

START = ""
"""In place of an activity, this stands for the first event of the case, whichever that is."""
LATEST_ACTIVITY = ""
"""In place of a column, this stands for the activity that the case has last completed."""
MAX_LIMITS = 20
"""Each limit of a table is one more level of nesting in an expression, and one more parameter."""
_HOW_TO_WRITE_A_LIMIT = "Write the limit as in 4 h, 30 min, 2 d or 5 working days."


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
class Pause:
    """A pause stops a promise's clock while the latest value of a column is one of some values."""

    column: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class LimitTable:
    """A limit table gives a promise other limits for some values of a column."""

    column: str
    limits: tuple[tuple[str, timedelta], ...]


@dataclass(frozen=True)
class Promise:
    """A promise says that an activity is to follow within a time limit of the first occurrence of another."""

    activity: str
    after: str
    limit: timedelta
    in_working_time: bool = False
    when_missing: Missing = Missing.MISSED
    when_early: Early = Early.WAIT
    pause: Pause | None = None
    limit_table: LimitTable | None = None

    @property
    def columns(self) -> list[str]:
        """Return the columns that the pause and the limits read, other than that of the activity."""
        return [part.column for part in (self.limit_table, self.pause) if part and part.column != LATEST_ACTIVITY]

    @property
    def is_settled_by_early_activity(self) -> bool:
        return self.when_early is not Early.WAIT and self.after != START


@dataclass(frozen=True)
class WorkingWeek:
    """A working week gives the days and hours that count for promises in working time."""

    days: str = "Mon-Fri"
    opens: str = "09:00"
    closes: str = "17:00"
    zone: str = "UTC"
    country: str = ""
    """The public holidays of this country, and of its `region`, are closed."""
    region: str = ""

    @cached_property
    def calendar(self) -> Calendar:
        """Return a calendar with these hours, or raise `EvaluationError` if they are invalid."""
        if not self.days:
            raise EvaluationError("no day is a working day")
        shift = weekdays(self.days), time_of_day(self.opens), time_of_day(self.closes)
        holidays = public_holidays(self.country, self.region) if self.country else ()
        return Calendar(lexical.parse_zone(self.zone), week_of([shift]), holidays.__contains__)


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
    def columns(self) -> list[str]:
        """Return the columns that get a metric: those that promises read, and then the kept ones."""
        return list(dict.fromkeys(chain(*(promise.columns for promise in self.promises), self.kept_columns)))

    def calendar_of(self, promise: Promise) -> Calendar | None:
        return self.week.calendar if promise.in_working_time else None

    def wording(self, promise: Promise) -> str:
        limit = exact_duration(promise.limit, self.calendar_of(promise))
        return f"{activity_name(promise.activity)} within {limit} from {activity_name(promise.after)}"

    @property
    def promise_names(self) -> list[str]:
        """Return, for each promise, the shortest name that tells it from the others."""
        choices = [
            (b := activity_name(promise.activity), f"{b} after {activity_name(promise.after)}", self.wording(promise))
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


def parse_limit(text: str, calendar: Calendar | None) -> timedelta:
    """Parse a promise's limit, or raise `InputError`. With a calendar, "5 days" are five of its usual days."""
    try:
        if text.strip():
            return parse_typed_duration(text, calendar)
    except InputError as error:
        raise InputError(f"{error} {_HOW_TO_WRITE_A_LIMIT}") from error
    raise InputError(_HOW_TO_WRITE_A_LIMIT)
