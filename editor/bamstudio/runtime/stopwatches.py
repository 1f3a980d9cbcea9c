"""This module implements stopwatches.

A stopwatch takes two slots of an instance's values: the total of its finished runs, and then its open runs.
"""

from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.temporal import MICROSECOND, ZERO

ORIGIN = datetime(2000, 1, 1, tzinfo=UTC)


class Stopwatch:
    """A plain stopwatch has at most one open run, which it stores as the time when the run started."""

    def __init__(self, slot: int) -> None:
        self.total = slot
        self.open = slot + 1
        self.started: int | None = None
        """If a figure must tell a true zero from none, this slot says whether the stopwatch has ever started."""
        self.unfinished: int | None = None
        """If a figure must tell it from one that was stopped, this slot says that it ran until its instance ended."""

    def read(self, values: list[Any], at: datetime) -> timedelta:
        total: timedelta = values[self.total]
        started: datetime | None = values[self.open]
        return total if started is None or at <= started else total + (at - started)

    def clock(self, at: datetime) -> timedelta:
        """Return the reference clock: what the stopwatch would show if it had run since a fixed origin."""
        return at - ORIGIN

    def offset(self, values: list[Any], at: datetime) -> timedelta | None:
        """Return how much more than `clock` the stopwatch shows from `at` on, or None if that is not constant."""
        started: datetime | None = values[self.open]
        return None if started is None or at < started else values[self.total] - (started - ORIGIN)

    def reaches(self, values: list[Any], duration: timedelta, now: datetime) -> datetime | None:
        """Return when the stopwatch will show a duration that is more than it shows now, or None if it is stopped."""
        started: datetime | None = values[self.open]
        return started and started + (duration - values[self.total])

    def starts(self, values: list[Any], now: datetime) -> list[datetime]:
        """Return the start times of the open runs. Starting the stopwatch at each of them recreates those runs."""
        return [values[self.open]] if values[self.open] else []

    def start(self, values: list[Any], at: datetime) -> None:
        if values[self.open] is None:
            values[self.open] = at
            if self.started is not None:
                values[self.started] = True

    def stop(self, values: list[Any], at: datetime) -> None:
        self.halt(values, at)

    def reset(self, values: list[Any], at: datetime) -> None:
        values[self.total] = ZERO
        if values[self.open] is not None:
            values[self.open] = at

    def end(self, values: list[Any], at: datetime) -> None:
        """Close every open run, because the instance has ended."""
        if self.unfinished is not None and values[self.open] is not None:
            values[self.unfinished] = True
        self.halt(values, at)

    def halt(self, values: list[Any], at: datetime) -> None:
        """Close every open run."""
        values[self.total] = self.read(values, at)
        values[self.open] = None


class _OpenRuns(NamedTuple):
    """These are the open runs of an accumulating stopwatch, which began at `starts[first:end]`.

    A rollback puts an earlier tuple back. Tuples share one list, of which each sees its own part, so a start or a stop
    costs the same however many runs are open.
    """

    starts: list[datetime]
    first: int
    end: int
    latest: datetime
    at_latest: timedelta
    """This is the total of the open runs at the time of the latest start."""


class AccumulatingStopwatch(Stopwatch):
    """An accumulating stopwatch adds up overlapping runs. Each start opens a run, and each stop closes the oldest."""

    def read(self, values: list[Any], at: datetime) -> timedelta:
        total: timedelta = values[self.total]
        runs: _OpenRuns | None = values[self.open]
        if runs is None:
            return total
        if at >= runs.latest:
            return total + runs.at_latest + (at - runs.latest) * (runs.end - runs.first)
        return sum((max(at - start, ZERO) for start in runs.starts[runs.first : runs.end]), total)

    def offset(self, values: list[Any], at: datetime) -> timedelta | None:
        return None

    def reaches(self, values: list[Any], duration: timedelta, now: datetime) -> datetime | None:
        if (runs := values[self.open]) is None:
            return None
        now = max(now, runs.latest)
        microseconds: int = -((self.read(values, now) - duration) // MICROSECOND // (runs.end - runs.first))
        return now + microseconds * MICROSECOND

    def starts(self, values: list[Any], now: datetime) -> list[datetime]:
        runs: _OpenRuns | None = values[self.open]
        return runs.starts[runs.first : runs.end] if runs else []

    def start(self, values: list[Any], at: datetime) -> None:
        starts, first, end, latest, at_latest = values[self.open] or _OpenRuns([], 0, 0, at, ZERO)
        starts[end:] = [at]
        if self.started is not None:
            values[self.started] = True
        at_latest += (at - latest) * (end - first) if at > latest else latest - at
        values[self.open] = _OpenRuns(starts, first, end + 1, max(at, latest), at_latest)

    def stop(self, values: list[Any], at: datetime) -> None:
        if values[self.open] is None:
            return
        starts, first, end, latest, at_latest = values[self.open]
        oldest, first = starts[first], first + 1
        values[self.total] += max(at - oldest, ZERO)
        if first > end // 2:
            starts, first, end = starts[first:end], 0, end - first
        values[self.open] = _OpenRuns(starts, first, end, latest, at_latest - (latest - oldest)) if end else None

    def reset(self, values: list[Any], at: datetime) -> None:
        values[self.total] = ZERO
        if runs := values[self.open]:
            count = runs.end - runs.first
            values[self.open] = _OpenRuns([at] * count, 0, count, at, ZERO)

    def detach(self, values: list[Any]) -> None:
        """Give the values a list of starts that nothing else will write to."""
        if runs := values[self.open]:
            values[self.open] = runs._replace(starts=runs.starts[: runs.end])


class WorkingStopwatch(Stopwatch):
    """A working-time stopwatch runs another stopwatch on a clock that stands still while the calendar is closed."""

    def __init__(self, inner: Stopwatch, calendar: Calendar) -> None:
        super().__init__(inner.total)
        self._inner = inner
        self._calendar = calendar
        self._span = ORIGIN, ORIGIN, False, ORIGIN
        """This is the last answer of `span_around`, with the working time at its start. Most events fall into it."""

    def read(self, values: list[Any], at: datetime) -> timedelta:
        return self._inner.read(values, at if values[self.open] is None else self.working_time(at))

    def clock(self, at: datetime) -> timedelta:
        return self._calendar.position(at)

    def offset(self, values: list[Any], at: datetime) -> timedelta | None:
        return None if values[self.open] is None else self._inner.offset(values, self.working_time(at))

    def reaches(self, values: list[Any], duration: timedelta, now: datetime) -> datetime | None:
        working = self._inner.reaches(values, duration, self.working_time(now))
        return working and self._calendar.instant(working - ORIGIN, now.year)

    def starts(self, values: list[Any], now: datetime) -> list[datetime]:
        """Return the start times as real instants, which keep their meaning when the calendar gains a holiday."""
        instant = self._calendar.instant
        positions = (start - ORIGIN for start in self._inner.starts(values, now))
        return [
            instant(position, now.year + 1, is_earliest=False) or instant(position, now.year) or now
            for position in positions
        ]

    def start(self, values: list[Any], at: datetime) -> None:
        self._inner.start(values, self.working_time(at))

    def stop(self, values: list[Any], at: datetime) -> None:
        self._inner.stop(values, self.working_time(at))

    def reset(self, values: list[Any], at: datetime) -> None:
        self._inner.reset(values, self.working_time(at))

    def working_time(self, at: datetime) -> datetime:
        """Return the time on the clock that stands still while the calendar is closed. Starts are stored so."""
        start, end, is_open, at_start = self._span
        if not start <= at < end:
            start, end, is_open = self._calendar.span_around(at)
            self._span = start, end, is_open, (at_start := ORIGIN + self._calendar.position(start))
        return at_start + (at - start) if is_open else at_start
