"""This module keeps the engine's clock and the queue of timers, retries and releases that wait for it."""

from collections.abc import Callable, Container, Iterator
from datetime import UTC, datetime, timedelta, timezone
from heapq import heappop, heappush
from typing import Any, NamedTuple

BEFORE_TIME = datetime.min.replace(tzinfo=timezone(timedelta(hours=1)))
"""This instant is earlier than any time in UTC, even the zero time that some programs write for "never"."""
END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_START, TIMERS, RETRIES, RELEASES = range(4)
"""These are the phases of one instant, in the order in which they run. Arriving events come after them all."""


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
    """The agenda holds the clock and a heap of entries, and runs each entry when the clock reaches its time."""

    def __init__(self, on_start: Callable[[datetime], None]) -> None:
        self.clock = self._target = BEFORE_TIME
        # Being due before any time, this entry runs first, and later moves of the clock pay nothing for it.
        self.entries: list[AgendaEntry] = [AgendaEntry(BEFORE_TIME, _START, 0, 0, self._start, on_start)]
        self.running: AgendaEntry | None = None
        self.on_entry: Callable[[AgendaEntry], None] | None = None
        """This callback gets each entry just before it is run or withdrawn."""
        self.arrivals = 0
        """This counts the entries that `after` has made, and gives each its number."""

    def after(self, delay: timedelta, phase: int, action: Callable[[Any], None], subject: Any) -> None:
        """Schedule a call of `action` on `subject` for `delay` from now."""
        due = self.clock + min(delay, END_OF_TIME - self.clock)
        self.arrivals += 1
        heappush(self.entries, AgendaEntry(due, phase, self.arrivals, 0, action, subject))

    def resume(self, clock: datetime, entries: list[AgendaEntry]) -> None:
        """Restore the clock and the pending retries and releases from a stored state."""
        self.clock, self.entries[:] = clock, sorted(entries)
        self.arrivals = max((entry.number for entry in entries), default=0)

    def advance(self, time: datetime) -> None:
        """Move the clock up to `time`, and do what falls due on the way."""
        entries, self._target = self.entries, time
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
        """Return the subjects of one phase's entries, in the order in which they fall due."""
        return [entry.subject for entry in sorted(entry for entry in self.entries if entry.phase == phase)]

    def drop_timers_of(self, instances: Container[Any]) -> None:
        """Remove the timers of instances that are leaving memory."""
        self.entries[:] = sorted(entry for entry in self.entries if not (entry.is_timer and entry.subject in instances))

    def withdraw(self, phase: int) -> Iterator[Any]:
        """Remove the entries of one phase without running them, and yield their subjects in order."""
        withdrawn = sorted(entry for entry in self.entries if entry.phase == phase)
        self.entries[:] = sorted(entry for entry in self.entries if entry.phase != phase)
        for entry in withdrawn:
            if self.on_entry:
                self.on_entry(entry)
            yield entry.subject

    def _start(self, on_start: Callable[[datetime], None]) -> None:
        self.clock = self._target
        on_start(self.clock)
