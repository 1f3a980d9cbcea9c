"""The clock, and all that waits for it."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta, timezone
from heapq import heappop, heappush
from typing import Any

BEFORE_TIME = datetime.min.replace(tzinfo=timezone(timedelta(hours=1)))
"""Earlier than any time in UTC, even the zero time that some programs write for "never"."""
END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_START, TIMERS, RETRIES, RELEASES = range(4)
"""The phases of one instant, in order. Arriving events come after them all."""

Entry = tuple[datetime, int, int, int, Callable[[Any], None], Any]
"""Due time, phase, two numbers that order it within the phase, an action and the action's argument."""


class Agenda:
    def __init__(self, on_start: Callable[[datetime], None]) -> None:
        self.clock = self._heading = BEFORE_TIME
        # Being due before any time, this entry runs first, and later moves of the clock pay nothing for it.
        self.entries: list[Entry] = [(BEFORE_TIME, _START, 0, 0, self._start, on_start)]
        self.running: Entry | None = None
        self.on_entry: Callable[[Entry], None] | None = None
        """It is told of each before its turn."""
        self.arrivals = 0
        """How many entries `after` has made. Their numbers tell them apart."""

    def after(self, delay: timedelta, phase: int, action: Callable[[Any], None], subject: Any) -> None:
        due = self.clock + min(delay, END_OF_TIME - self.clock)
        self.arrivals += 1
        heappush(self.entries, (due, phase, self.arrivals, 0, action, subject))

    def resume(self, clock: datetime, entries: list[Entry]) -> None:
        """Go on from a stored state, with its retries and releases."""
        self.clock, self.entries[:] = clock, sorted(entries)
        self.arrivals = max((entry[2] for entry in entries), default=0)

    def advance(self, time: datetime) -> None:
        """Move the clock up to `time`, and do what falls due on the way."""
        entries, self._heading = self.entries, time
        while entries and entries[0][0] <= time:
            entry = self.running = heappop(entries)
            if self.on_entry:
                self.on_entry(entry)
            self.clock = entry[0]
            entry[4](entry[5])
        self.running = None
        if time > self.clock:
            self.clock = time

    def waiting(self, phase: int) -> list[Any]:
        """The subjects of one phase's entries, in order."""
        return [entry[5] for entry in sorted(entry for entry in self.entries if entry[1] == phase)]

    def withdraw(self, phase: int) -> Iterator[Any]:
        withdrawn = sorted(entry for entry in self.entries if entry[1] == phase)
        self.entries[:] = sorted(entry for entry in self.entries if entry[1] != phase)
        for entry in withdrawn:
            if self.on_entry:
                self.on_entry(entry)
            yield entry[5]

    def _start(self, on_start: Callable[[datetime], None]) -> None:
        self.clock = self._heading
        on_start(self.clock)
