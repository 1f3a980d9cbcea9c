"""This module queues the events that wait for the clock: those of a file, of random traffic or of a rewind."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime
from operator import itemgetter

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.read import read_events
from bamstudio.project.formats.column_mappings import with_saved_readings
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import End, Feed
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.engine import Engine

Arrival = tuple[datetime, Event | End]
"""An arrival is an event or a manual end, with the time at which it is to happen."""


class Arrivals:
    """This queue holds the arrivals that the clock has not reached yet. `upcoming` is the next one."""

    def __init__(self) -> None:
        self._first: deque[Arrival] = deque()
        self._later: Iterator[Arrival] = iter(())
        self.upcoming: Arrival | None = None
        self.count = 0

    def add(self, arrivals: Iterable[Arrival], count: int) -> None:
        """Merge `count` more arrivals into the queue by time. They are read only as they are needed."""
        waiting = [*([self.upcoming] if self.upcoming else []), *self._first]
        self._first.clear()
        self._later = heapq.merge(waiting, self._later, arrivals, key=itemgetter(0)) if waiting else iter(arrivals)
        self.upcoming, self.count = next(self._later, None), self.count + count

    def put_back(self, arrivals: list[Arrival]) -> None:
        """Put arrivals that a rewind has undone at the front of the queue."""
        if arrivals:
            self._first.extendleft(reversed([*arrivals[1:], *([self.upcoming] if self.upcoming else [])]))
            self.upcoming, self.count = arrivals[0], self.count + len(arrivals)

    def take(self) -> Event | End:
        assert self.upcoming
        action = self.upcoming[1]
        self.upcoming = self._first.popleft() if self._first else next(self._later, None)
        self.count = self.count - 1 if self.upcoming else 0
        return action


def read_arrivals(feed: Feed, project: Project, engine: Engine, into: list[Arrival]) -> Iterator[None]:
    """Append a file's events to `into` in the file's order, and yield between small pieces of work.

    An event with no time stays behind the one before it.
    """
    options, time = with_saved_readings(feed.options, project.model.path), BEFORE_TIME
    for event in engine.timed(read_events(EventFile(feed.file, feed.file.name), options, project.catalog)):
        into.append((time := event.time or time, event))
        if len(into) > limits.SIMULATION_MOMENTS:
            raise InputError(
                f"This is over the simulator's limit of {limits.SIMULATION_MOMENTS:,} events.", feed.file.name
            )
        if len(into) % 500 == 0:
            yield
    if not into:
        raise InputError("This file holds no events.", feed.file.name)
