"""This module puts the events of several files in time order. An event with no time stays behind the one before it."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from operator import itemgetter
from typing import IO

from bamstudio.events.event import Event
from bamstudio.replay.results.spool import Spool
from bamstudio.runtime.agenda import BEFORE_TIME

_SORTED_IN_MEMORY = 50_000
_time, _event = itemgetter(0), itemgetter(1)


class OutOfOrderError(Exception):
    """This error says that a file's events are not in time order, so they must be sorted and not just merged."""


def merged_by_time(files: list[Iterable[Event]]) -> Iterator[Event]:
    """Merge files that are each in order as they are read. Raises `OutOfOrderError` on finding that one is not."""
    if len(files) == 1:
        return _checked(files[0])
    return map(_event, heapq.merge(*(_with_sort_times(_checked(events)) for events in files), key=_time))


def sorted_by_time(files: list[Iterable[Event]], scratch: IO[bytes]) -> Iterator[Event]:
    """Sort the events of all files stably by time. More than one chunk of them is spilled to `scratch`."""
    timed = chain.from_iterable(map(_with_sort_times, files))
    runs: list[Iterable[tuple[datetime, Event]]] = []
    while len(chunk := sorted(islice(timed, _SORTED_IN_MEMORY), key=_time)) == _SORTED_IN_MEMORY:
        run: Spool[tuple[datetime, Event]] = Spool(scratch)
        run.extend(chunk)
        runs.append(run)
        chunk.clear()
    return map(_event, heapq.merge(*runs, chunk, key=_time))


def _checked(events: Iterable[Event]) -> Iterator[Event]:
    latest = BEFORE_TIME
    for event in events:
        if (time := event.time) is not None:
            if time < latest:
                raise OutOfOrderError
            latest = time
        yield event


def _with_sort_times(events: Iterable[Event]) -> Iterator[tuple[datetime, Event]]:
    latest = BEFORE_TIME
    for event in events:
        latest = event.time or latest
        yield latest, event
