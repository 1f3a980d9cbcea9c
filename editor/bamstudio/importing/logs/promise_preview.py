"""This module predicts what the promises of a plan will give on a log, fast enough to follow the user's typing."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from enum import Enum, auto

from bamstudio.expressions.temporal import ZERO
from bamstudio.importing.logs.plan import START, Early, ImportPlan, Missing, Promise
from bamstudio.importing.logs.survey import Case, Survey

_ORIGIN = datetime(2000, 1, 1, tzinfo=UTC)


class Outcome(Enum):
    """An outcome says how a case has kept a promise."""

    MET = auto()
    LATE = auto()
    MISSING = auto()
    PENDING = auto()
    LEFT_OUT = auto()


class PromisePreview:
    """A preview counts a log's cases by their outcome under one promise. It follows one case at a time."""

    def __init__(self, promise: Promise, plan: ImportPlan, survey: Survey) -> None:
        self.promise = promise
        self.outcomes = Counter[Outcome]()
        self.came_first = 0
        """This counts the cases in which the promised activity came before the starting one, whatever their outcome."""
        self._calendar = plan.calendar_of(promise)
        pause, table = promise.pause, promise.limit_table
        self._pausing, self._limits = set(pause.values if pause else ()), dict(table.limits if table else ())
        self._pause_cells, self._limit_cells = (part and survey.cells_of(part.column) for part in (pause, table))
        self._start_case()

    def _start_case(self) -> None:
        self._is_over = self._is_early = self._is_paused = self._is_violated = False
        self._limit, self._counted = self.promise.limit, ZERO
        self._since: timedelta | None = None
        """This is the reading of the promise's clock up to which time has been counted, once the round has opened."""

    @property
    def counted_cases(self) -> int:
        """Return the number of cases that the share in time is of."""
        missing = self.outcomes[Outcome.MISSING] if self.promise.when_missing is Missing.MISSED else 0
        return self.outcomes[Outcome.MET] + self.outcomes[Outcome.LATE] + missing

    def follow(self, number: int, case: Case, end: datetime) -> None:
        """Count a case that is not closed before the log ends, skipping the rows that cannot matter."""
        reads_cells, named = self._pause_cells or self._limit_cells, (self.promise.activity, self.promise.after)
        for row, (time, activity) in enumerate(case):
            if reads_cells or not row or activity in named:
                self.take(number, row, time, activity)
                if self._is_over:
                    break
        self.end_case(end, is_closed=False)

    def take(self, case: int, row: int, time: datetime, activity: str) -> None:
        """Follow one row of the present case."""
        if self._is_over:
            return
        is_paused, limit, promise = self._is_paused, self._limit, self.promise
        if self._pause_cells and (cell := self._pause_cells[case][row]):
            is_paused = cell in self._pausing
        if self._limit_cells and (cell := self._limit_cells[case][row]):
            limit = self._limits.get(cell, promise.limit)
        is_awaited = activity == promise.activity
        if self._since is None:
            self._is_paused, self._limit = is_paused, limit
            if promise.after not in (START, activity):
                self._is_early |= is_awaited
                return
            self._open(time)
        if is_awaited or is_paused != self._is_paused or limit != self._limit:
            self._count_up_to(time)
            self._is_paused, self._limit = is_paused, limit
            self._is_violated |= self._counted > limit
            if is_awaited:
                self._close(Outcome.LATE if self._is_violated else Outcome.MET)

    def is_due_after(self, time: datetime) -> bool:
        """Tell whether the promise's time is still running out at this time."""
        if self._is_over or self._since is None or self._is_paused:
            return False
        self._count_up_to(time)
        return not self._is_violated

    def end_case(self, time: datetime, is_closed: bool) -> None:
        """Count the present case as it stands at this time, and begin the next."""
        if not self._is_over and self._since is not None:
            self._count_up_to(time)
            self._close(Outcome.MISSING if is_closed or self._is_violated else Outcome.PENDING)
        self._start_case()

    def _open(self, time: datetime) -> None:
        self._since = self._reading(time)
        self.came_first += self._is_early
        if self._is_early and self.promise.is_settled_by_early_activity:
            self._close(Outcome.MET if self.promise.when_early is Early.MET else Outcome.LEFT_OUT)

    def _close(self, outcome: Outcome) -> None:
        self.outcomes[outcome] += 1
        self._is_over = True

    def _count_up_to(self, time: datetime) -> None:
        assert self._since is not None
        since, self._since = self._since, self._reading(time)
        self._counted += ZERO if self._is_paused else self._since - since
        self._is_violated |= self._counted > self._limit

    def _reading(self, time: datetime) -> timedelta:
        return self._calendar.position(time) if self._calendar else time - _ORIGIN


def previews(plan: ImportPlan, survey: Survey) -> list[PromisePreview]:
    """Return a preview of each of the plan's promises. Raise `EvaluationError` if a time is outside the calendar."""
    found = [PromisePreview(promise, plan, survey) for promise in plan.promises]
    if not found:
        return []
    ends, kept_open = set(plan.ends), timedelta(days=plan.days_open)
    may_close = [bool(ends) and survey.end - case[0][0] >= kept_open for case in survey.cases]
    harmless = {*survey.follow_ups(ends), ""} if any(may_close) else set()

    def is_closed(ended: datetime | None, time: datetime) -> bool:
        is_past = ended is not None and time - ended >= kept_open
        return is_past and not any(preview.is_due_after(time) for preview in found)

    for number, case in enumerate(survey.cases):
        if not may_close[number]:
            for preview in found:
                preview.follow(number, case, survey.end)
            continue
        ended = None
        for row, (time, activity) in enumerate(case):
            if ended and is_closed(ended, time):
                ended = None
                for preview in found:
                    preview.end_case(time, is_closed=True)
            for preview in found:
                preview.take(number, row, time, activity)
            if activity not in harmless:
                ended = time if activity in ends else None
        has_closed = is_closed(ended, survey.end)
        for preview in found:
            preview.end_case(survey.end, has_closed)
    return found
