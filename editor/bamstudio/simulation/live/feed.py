"""A file of events that is played in time order, one event at a time."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.formats import read_events
from bamstudio.events.readers.options import ReadOptions
from bamstudio.runtime.engine import Engine
from bamstudio.simulation.ordering import sorted_by_time


class FileFeed:
    def __init__(self, path: Path, engine: Engine, catalog: Catalog) -> None:
        self._total = self._taken = 0
        self._events = self._in_order(engine.timed(read_events(EventFile(path, path.name), ReadOptions(), catalog)))
        self.upcoming = next(self._events, None)

    @property
    def share(self) -> float:
        return self._taken / self._total if self.upcoming else 1.0

    def take(self) -> Event:
        assert self.upcoming
        event, self.upcoming = self.upcoming, next(self._events, None)
        self._taken += 1
        return event

    def _in_order(self, events: Iterable[Event]) -> Iterator[Event]:
        with tempfile.TemporaryFile() as scratch:
            yield from sorted_by_time([self._counted(events)], scratch)

    def _counted(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            self._total += 1
            yield event
