"""This module reads the logs that tests feed, and can keep their events for a test that runs many times."""

import tempfile
from collections.abc import Callable, Iterator
from copy import copy
from itertools import islice
from pathlib import Path

from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.replay.inputs import Feed
from bamstudio.replay.logs.expectations import expectations_of
from bamstudio.replay.logs.log_set import LogSet
from bamstudio.runtime.engine import Engine

LogReader = Callable[[Feed, Engine, bool], Iterator[Event]]
_MOST_KEPT_EVENTS = 500_000


def fed_events(feed: Feed, engine: Engine, by_time: bool) -> Iterator[Event]:
    """Yield the events of a feed, in order of time or else as they are written."""
    options = for_model(feed.options, engine.project.model)
    with tempfile.TemporaryFile() as scratch:
        yield from LogSet(list(map(EventFile, feed.files)), options, expectations_of(engine), by_time).planned(scratch)


class KeptLogs:
    """This reader reads each log once for all variants of one model, since that takes longer than to replay it."""

    def __init__(self) -> None:
        self._kept: dict[tuple[tuple[Path, ...], bool], list[Event] | None] = {}
        """A log that did not fit has None."""
        self._room = _MOST_KEPT_EVENTS

    def __call__(self, feed: Feed, engine: Engine, by_time: bool) -> Iterator[Event]:
        if engine.program.has_time_paths:  # The model then decides the order of the events.
            return fed_events(feed, engine, by_time)
        key = feed.files, by_time
        if key not in self._kept:
            events = list(islice(fed_events(feed, engine, by_time), self._room + 1))
            self._kept[key] = events if len(events) <= self._room else None
            self._room -= len(self._kept[key] or ())
        if (kept := self._kept[key]) is None:
            return fed_events(feed, engine, by_time)
        return (event if event.time else copy(event) for event in kept)  # The engine gives a time to one that has none.
