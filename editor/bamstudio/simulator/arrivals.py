"""This module queues the events that wait for the clock: those of a file, of random traffic or of a rewind."""

import heapq
import tempfile
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from datetime import datetime
from operator import itemgetter

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.notices import Notices
from bamstudio.events.readers.event_file import EventFile
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.replay.inputs import End, Feed
from bamstudio.replay.logs.expectations import expectations_of
from bamstudio.replay.logs.log_set import LogSet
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


def read_arrivals(feed: Feed, engine: Engine, by_time: bool, into: list[Arrival]) -> Generator[None, None, Notices]:
    """Append the events of a feed to `into`, yield between small pieces of work, and return the notices of reading.

    An event with no time stays behind the one before it.
    """
    names = Counter(file.name for file in feed.files)
    files = [EventFile(file, file.name if names[file.name] == 1 else None) for file in feed.files]
    logs = LogSet(files, for_model(feed.options, engine.project.model), expectations_of(engine), by_time)
    place = files[0].name if len(files) == 1 else None
    for _ in logs.planning():
        if logs.surveyed_events > limits.SIMULATION_MOMENTS:
            raise InputError(f"This is over the simulator's limit of {limits.SIMULATION_MOMENTS:,} events.", place)
        yield
    time = BEFORE_TIME
    with tempfile.TemporaryFile() as scratch:
        for event in logs.planned(scratch):
            into.append((time := event.time or time, event))
            if len(into) % 500 == 0:
                yield
    if not into:
        raise InputError(f"{'This file holds' if place else 'These files hold'} no events.", place)
    return logs.notices
