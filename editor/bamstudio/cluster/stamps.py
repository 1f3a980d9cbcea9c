"""Gives each result of a partition a stamp, which sorts as one engine with all the events would have ordered it.

That engine takes events by time and position, and what waits in its agenda by time, phase, and the order in which
the instances or the waiting entries came to be. So a stamp is those same things as bytes, with the stamp of an instance
or of an entry in place of its number. A step may set off one that sorts before it, such as a deadline in the past. That
one follows at once, and so it goes under the highest step so far.
"""

from datetime import datetime
from typing import Any

from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME, RELEASES, RETRIES, TIMERS
from bamstudio.runtime.engine import Engine

ARRIVALS = RELEASES + 1
_Step = tuple[Any, ...]
"""It begins as an entry of the agenda does. An event has its place and its position for the two numbers."""


def time_stamp(time: datetime) -> bytes:
    return ((time - BEFORE_TIME) // MICROSECOND).to_bytes(8)


class Stamps:
    def __init__(self, engine: Engine) -> None:
        engine.agenda.on_entry = self.begin
        self.of_instances = [b""]
        """By number, which starts at 1."""
        self.outbound: list[tuple[bytes, Any]] = []
        self.failures: list[tuple[bytes, Any]] = []
        self._engine, self._population, self._agenda = engine, engine.population, engine.agenda
        self._of_entries: dict[int, bytes] = {}
        self._highest: _Step = BEFORE_TIME, 0, 0, 0
        self._highest_stamp: bytes | None = b""
        self._ending = b""
        self._made = self._serial = self._arrivals = 0

    def begin(self, step: _Step) -> None:
        """All that the engine has made since the last call belongs to the steps before."""
        engine = self._engine
        if engine.outbound or engine.failures or self._population.admitted + self._agenda.arrivals != self._made:
            self.collect()
        if step[1] in (TIMERS, ARRIVALS):
            if (rank := step[:4]) > self._highest:
                self._highest, self._highest_stamp = rank, None
        elif step[1] in (RETRIES, RELEASES):
            origin = self._of_entries.pop(step[2])
            if step[:4] > self._highest:
                self._highest, self._highest_stamp = step[:4], time_stamp(step[0]) + bytes([step[1]]) + origin

    def begin_ending(self, round_: int) -> None:
        """A replay ends in rounds, each with an order of its own."""
        self.collect()
        self._ending, self._highest = time_stamp(END_OF_TIME) + bytes([ARRIVALS + 1, round_]), (BEFORE_TIME, 0, 0, 0)

    def collect(self) -> None:
        engine = self._engine
        while len(self.of_instances) <= self._population.admitted:
            self.of_instances.append(self._next())
        while self._arrivals < self._agenda.arrivals:
            self._arrivals += 1
            self._of_entries[self._arrivals] = self._next()
        for made, stamped in ((engine.outbound, self.outbound), (engine.failures, self.failures)):
            stamped += [(self._next(), each) for each in made]
            made.clear()
        self._made = self._population.admitted + self._arrivals

    def _next(self) -> bytes:
        if self._highest_stamp is None:
            time, phase, first, second = self._highest
            rank = self.of_instances[first] if phase == TIMERS else time_stamp(first)
            self._highest_stamp = time_stamp(time) + bytes([phase]) + rank + second.to_bytes(8)
        self._serial += 1
        return self._ending + self._highest_stamp + self._serial.to_bytes(6)
