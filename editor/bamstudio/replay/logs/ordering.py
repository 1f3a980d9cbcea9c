"""This module puts events in time order. An event with no time stays behind the one before it."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from operator import itemgetter
from typing import IO

from bamstudio.events.event import Event
from bamstudio.replay.results.spool import Spool
from bamstudio.runtime.agenda import BEFORE_TIME

Ranked = tuple[int, Event]
"""A ranked event comes with the number that orders it among the events of its file that have the same time."""
_Placed = tuple[datetime, int, Event]
_SORTED_IN_MEMORY = 50_000
_time, _time_and_rank, _event = itemgetter(0), itemgetter(0, 1), itemgetter(2)


def merged_by_time(files: list[Iterator[Event]]) -> Iterator[Event]:
    """Merge files that are each in order. Among events of equal time, those of an earlier file come first."""
    if len(files) == 1:
        return files[0]
    return map(_event, heapq.merge(*(_placed(enumerate(events)) for events in files), key=_time))


def sorted_by_time(events: Iterable[Ranked], scratch: IO[bytes]) -> Iterator[Event]:
    """Sort a file's events by time and rank. More than one chunk of them is spilled to `scratch`."""
    placed = _placed(events)
    runs: list[Iterable[_Placed]] = []
    while len(chunk := sorted(islice(placed, _SORTED_IN_MEMORY), key=_time_and_rank)) == _SORTED_IN_MEMORY:
        run: Spool[_Placed] = Spool(scratch)
        run.extend(chunk)
        runs.append(run)
        chunk.clear()
    yield from map(_event, heapq.merge(*runs, chunk, key=_time_and_rank))


def spooled(events: Iterable[Event], scratch: IO[bytes]) -> Iterator[Event]:
    """Return the events from a copy in `scratch`, so that their file is closed and their memory is free."""
    copy: Spool[Event] = Spool(scratch)
    copy.extend(events)
    return iter(copy)


def _placed(events: Iterable[Ranked]) -> Iterator[_Placed]:
    latest = BEFORE_TIME
    for rank, event in events:
        latest = event.time or latest
        yield latest, rank, event
