"""The threads that take turns at the sources. Each source belongs to one thread, so its events keep their order."""

import logging
import threading
import time
from typing import Any, Protocol

from bamstudio.errors import InputError
from bamstudio.events.event import Event, unreadable
from bamstudio.project.formats.service_settings import SOURCE_ADVICE, FileSource
from bamstudio.service.batches import Batch, Move
from bamstudio.service.collectors.files import FileCollector
from bamstudio.service.collectors.tables import TableCollector
from bamstudio.service.status import SourceStatus
from bamstudio.service.store.stored_events import NOT_STORABLE, is_storable
from bamstudio.service.writer import BusyError, UnavailableError, Writer

_SHORTEST_SLEEP = 0.01
_log = logging.getLogger(__package__)


class Collector(Protocol):
    def read(self, position: Any) -> tuple[list[Event], Any]:
        """The next batch, and the position after it."""


def collector_threads(writer: Writer) -> list[threading.Thread]:
    project, settings = writer.setup.project, writer.setup.settings
    collectors: list[tuple[str, Collector]] = [
        (
            name,
            FileCollector(source, project.catalog, settings.query_batch_size)
            if isinstance(source, FileSource)
            else TableCollector(source, project.catalog, settings.query_batch_size, project.model.path.parent),
        )
        for name, source in settings.sources.items()
    ]
    writer.status.sources = {name: SourceStatus() for name in settings.sources}
    count = min(settings.collectors, len(collectors))
    return [
        threading.Thread(target=_go_round, args=(writer, collectors[at::count]), daemon=True) for at in range(count)
    ]


def _go_round(writer: Writer, collectors: list[tuple[str, Collector]]) -> None:
    while not writer.stopping.is_set():
        moved = [_take_turn(writer, name, collector) for name, collector in collectors]
        if not any(moved):
            writer.stopping.wait(max(writer.setup.settings.idle_sleep.total_seconds(), _SHORTEST_SLEEP))


def _take_turn(writer: Writer, name: str, collector: Collector) -> bool:
    status = writer.status.sources[name]
    source = writer.setup.settings.sources[name]
    place = name if isinstance(source, FileSource) else f"{name}: {source.table}, {source.order_by}"
    try:
        old = writer.ask(lambda processor: processor.positions.get(place))
        events, new = collector.read(old)
        if new != old:
            events = [each if is_storable(each) else unreadable(NOT_STORABLE, each.file, each.line) for each in events]
            status.collected += writer.submit(Batch(events, Move(place, old, new))).accepted
    except (BusyError, UnavailableError):
        return False
    except Exception as error:
        problem = str(error.advised(SOURCE_ADVICE) if isinstance(error, InputError) else error)
        if status.problem != problem:
            _log.warning("The source %s waits: %s", name, problem, exc_info=not isinstance(error, InputError))
        status.problem = problem
        return False
    status.problem = ""
    if len(events) < writer.setup.settings.query_batch_size:
        status.caught_up = time.monotonic()
    return bool(new != old)
