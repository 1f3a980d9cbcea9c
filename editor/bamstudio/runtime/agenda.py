"""The clock, and all that waits for it."""

from collections.abc import Callable, Container, Iterator
from datetime import UTC, datetime, timedelta, timezone
from heapq import heappop, heappush
from typing import Any, NamedTuple

BEFORE_TIME = datetime.min.replace(tzinfo=timezone(timedelta(hours=1)))
"""Earlier than any time in UTC, even the zero time that some programs write for "never"."""
END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_START, TIMERS, RETRIES, RELEASES = range(4)
"""The phases of one instant, in order. Arriving events come after them all."""


class AgendaEntry(NamedTuple):
    """An agenda entry is a call of `action` on `subject` that waits for its time. Entries sort by their fields."""

    due: datetime
    phase: int
    number: int
    """For a timer this is its instance's number. Retries and releases are numbered as they are added."""
    order: int
    """This orders the timers of one instance, and is 0 in the other phases."""
    action: Callable[[Any], None]
    subject: Any
    """This is the instance of a timer, the attempt of a retry, or the held event of a release."""

    @property
    def is_timer(self) -> bool:
        return self.phase == TIMERS

    @property
    def holds_event(self) -> bool:
        """Tell whether this is a retry or a release."""
        return self.phase > TIMERS


class Agenda:
    def __init__(self, on_start: Callable[[datetime], None]) -> None:
        self.clock = self._heading = BEFORE_TIME
        # Being due before any time, this entry runs first, and later moves of the clock pay nothing for it.
        self.entries: list[AgendaEntry] = [AgendaEntry(BEFORE_TIME, _START, 0, 0, self._start, on_start)]
        self.running: AgendaEntry | None = None
        self.on_entry: Callable[[AgendaEntry], None] | None = None
        """It is told of each before its turn."""
        self.arrivals = 0
        """How many entries `after` has made. Their numbers tell them apart."""

    def after(self, delay: timedelta, phase: int, action: Callable[[Any], None], subject: Any) -> None:
        due = self.clock + min(delay, END_OF_TIME - self.clock)
        self.arrivals += 1
        heappush(self.entries, AgendaEntry(due, phase, self.arrivals, 0, action, subject))

    def resume(self, clock: datetime, entries: list[AgendaEntry]) -> None:
        """Go on from a stored state, with its retries and releases."""
        self.clock, self.entries[:] = clock, sorted(entries)
        self.arrivals = max((entry.number for entry in entries), default=0)

    def advance(self, time: datetime) -> None:
        """Move the clock up to `time`, and do what falls due on the way."""
        entries, self._heading = self.entries, time
        while entries and entries[0].due <= time:
            entry = self.running = heappop(entries)
            if self.on_entry:
                self.on_entry(entry)
            self.clock = entry.due
            entry.action(entry.subject)
        self.running = None
        if time > self.clock:
            self.clock = time

    def waiting(self, phase: int) -> list[Any]:
        """The subjects of one phase's entries, in order."""
        return [entry.subject for entry in sorted(entry for entry in self.entries if entry.phase == phase)]

    def drop_timers_of(self, instances: Container[Any]) -> None:
        """Remove the timers of instances that are leaving memory."""
        self.entries[:] = sorted(entry for entry in self.entries if not (entry.is_timer and entry.subject in instances))

    def withdraw(self, phase: int) -> Iterator[Any]:
        withdrawn = sorted(entry for entry in self.entries if entry.phase == phase)
        self.entries[:] = sorted(entry for entry in self.entries if entry.phase != phase)
        for entry in withdrawn:
            if self.on_entry:
                self.on_entry(entry)
            yield entry.subject

    def _start(self, on_start: Callable[[datetime], None]) -> None:
        self.clock = self._heading
        on_start(self.clock)
