"""This module gives each result of a partition a key that sorts it where one engine with all events would put it.

Such an engine takes events by time and position. It takes agenda entries by time, by phase, and then in the order in
which their instances or the entries were created. A sort key holds those same things as bytes, with the sort key of an
instance or an entry in place of its number. A step can cause one that sorts before it, such as a deadline in the past.
That one runs at once, so its results are keyed under the highest step so far.
"""

from datetime import datetime
from typing import Any

from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME, RELEASES, TIMERS, AgendaEntry
from bamstudio.runtime.engine import Engine

_ARRIVALS = RELEASES + 1
_Rank = tuple[datetime, int, Any, int]
"""A rank orders steps: by time, by phase, and by an entry's number and order or an event's place and position."""
_LOWEST: _Rank = BEFORE_TIME, 0, 0, 0


def time_key(time: datetime) -> bytes:
    """Return the bytes with which the sort keys of this time begin."""
    return ((time - BEFORE_TIME) // MICROSECOND).to_bytes(8)


class SortKeys:
    """This class follows one engine, and gives a sort key to each instance, outbound event and failure it makes."""

    def __init__(self, engine: Engine) -> None:
        engine.agenda.on_entry = self._begin_entry
        self.of_instances = [b""]
        """This list holds the key of each instance under its number, which starts at 1."""
        self.outbound: list[tuple[bytes, Any]] = []
        self.failures: list[tuple[bytes, Any]] = []
        self._engine, self._population, self._agenda = engine, engine.population, engine.agenda
        self._of_entries: dict[int, bytes] = {}
        self._highest = _LOWEST
        self._highest_key: bytes | None = b""
        self._ending = b""
        self._made = self._serial = self._arrivals = 0

    def begin_event(self, place: datetime, position: int) -> None:
        """Note that the engine is about to take the event that has this place in time and position in the log."""
        self._collect_if_new()
        if (rank := (self._agenda.clock, _ARRIVALS, place, position)) > self._highest:
            self._highest, self._highest_key = rank, None

    def begin_ending(self, stage: int) -> None:
        """Note that a stage of `Engine.finishing` begins. Each stage has an order of its own."""
        self.collect()
        self._ending, self._highest = time_key(END_OF_TIME) + bytes([_ARRIVALS + 1, stage]), _LOWEST

    def collect(self) -> None:
        """Give keys to all that the engine has made since the last call."""
        engine = self._engine
        while len(self.of_instances) <= self._population.admitted:
            self.of_instances.append(self._next())
        while self._arrivals < self._agenda.arrivals:
            self._arrivals += 1
            self._of_entries[self._arrivals] = self._next()
        for made, keyed in ((engine.outbound, self.outbound), (engine.failures, self.failures)):
            keyed += [(self._next(), result) for result in made]
            made.clear()
        self._made = self._population.admitted + self._arrivals

    def _begin_entry(self, entry: AgendaEntry) -> None:
        self._collect_if_new()
        rank = entry.due, entry.phase, entry.number, entry.order
        if entry.holds_event:
            origin = self._of_entries.pop(entry.number)
            if rank > self._highest:
                self._highest, self._highest_key = rank, time_key(entry.due) + bytes([entry.phase]) + origin
        elif entry.is_timer and rank > self._highest:
            self._highest, self._highest_key = rank, None

    def _collect_if_new(self) -> None:
        engine = self._engine
        if engine.outbound or engine.failures or self._population.admitted + self._agenda.arrivals != self._made:
            self.collect()

    def _next(self) -> bytes:
        if self._highest_key is None:
            time, phase, first, second = self._highest
            rank = self.of_instances[first] if phase == TIMERS else time_key(first)
            self._highest_key = time_key(time) + bytes([phase]) + rank + second.to_bytes(14)
        self._serial += 1
        return self._ending + self._highest_key + self._serial.to_bytes(6)
