"""This module queues the events that wait for the clock: those of a file, of random traffic or of a rewind."""

import heapq
import tempfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from datetime import datetime
from operator import itemgetter

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.replay.inputs import End, Feed
from bamstudio.replay.logs.expectations import expectations_of
from bamstudio.replay.logs.log_set import LogSet
from bamstudio.replay.logs.named_files import named_files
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


def read_arrivals(feed: Feed, engine: Engine, by_time: bool, into: list[Arrival]) -> Generator[None, None, LogSet]:
    """Append the events of a feed to `into`, yield between small pieces of work, and return the logs that were read.

    An event with no time stays behind the one before it.
    """
    files = named_files(feed.files)
    logs = LogSet(files, for_model(feed.options, engine.project.model), expectations_of(engine), by_time)
    yield from planning_within_limit(logs)
    time = BEFORE_TIME
    with tempfile.TemporaryFile() as scratch:
        for event in logs.planned(scratch):
            into.append((time := event.time or time, event))
            if len(into) % 500 == 0:
                yield
    if not into:
        raise InputError(f"{'This file holds' if _place(logs) else 'These files hold'} no events.", _place(logs))
    return logs


def planning_within_limit(logs: LogSet) -> Iterator[None]:
    """Plan the reading of logs, and raise `InputError` as soon as they prove too large for the simulator."""
    for _ in logs.planning():
        if logs.surveyed_events > limits.SIMULATION_MOMENTS:
            message = f"This is over the simulator's limit of {limits.SIMULATION_MOMENTS:,} events."
            raise InputError(message, _place(logs))
        yield


def _place(logs: LogSet) -> str | None:
    return logs.logs[0].file.name if len(logs.logs) == 1 else None
