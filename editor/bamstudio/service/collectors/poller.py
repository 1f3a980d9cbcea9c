"""This module makes the threads that poll sources. Each source belongs to one thread, so its events stay in order."""

import logging
import threading
import time
from typing import Any, Protocol

from bamstudio.errors import InputError
from bamstudio.events.event import Event, unreadable
from bamstudio.project.formats.service_settings import SOURCE_ADVICE, FileSource
from bamstudio.service.batches import Batch, PositionChange
from bamstudio.service.collectors.files import FileCollector
from bamstudio.service.collectors.tables import TableCollector
from bamstudio.service.status import SourceStatus, State
from bamstudio.service.store.stored_events import NOT_STORABLE, is_storable
from bamstudio.service.writer import BusyError, UnavailableError, Writer

_MIN_SLEEP_SECONDS = 0.01
_log = logging.getLogger(__package__)


class Collector(Protocol):
    """A collector reads the new events of one source, starting from a stored position."""

    def read(self, position: Any) -> tuple[list[Event], Any]:
        """Return the next batch of events, and the position after it."""


def collector_threads(writer: Writer) -> list[threading.Thread]:
    """Return the polling threads, not yet started, with the sources divided among them."""
    project, settings = writer.options.project, writer.options.settings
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
    for name in settings.sources:
        writer.watermark.expect(name)
    count = min(settings.collectors, len(collectors))
    return [
        threading.Thread(target=_poll_until_stopped, args=(writer, collectors[at::count]), daemon=True)
        for at in range(count)
    ]


def _poll_until_stopped(writer: Writer, collectors: list[tuple[str, Collector]]) -> None:
    while not writer.stopping.is_set():
        if writer.status.state is not State.READY:  # The model's clock waits for the first read after this.
            writer.stopping.wait(5 * _MIN_SLEEP_SECONDS)
            continue
        moved = [_poll_source(writer, name, collector) for name, collector in collectors]
        if not any(moved):
            writer.stopping.wait(max(writer.options.settings.idle_sleep.total_seconds(), _MIN_SLEEP_SECONDS))


def _poll_source(writer: Writer, name: str, collector: Collector) -> bool:
    """Read and store one batch from a source, and return whether its position moved."""
    status = writer.status.sources[name]
    source = writer.options.settings.sources[name]
    position_key = name if isinstance(source, FileSource) else f"{name}: {source.table}, {source.order_by}"
    watermark, settings = writer.watermark, writer.options.settings
    if writer.status.statistics.get("held_events", 0) > settings.queue_threshold and watermark.may_rest(name):
        return False
    try:
        old = writer.call(lambda processor: processor.positions.get(position_key))
        as_of = watermark.clock.now()
        events, new = collector.read(old)
        if new != old:
            events = [
                event if is_storable(event) else unreadable(NOT_STORABLE, event.file, event.line) for event in events
            ]
            status.collected += writer.submit(Batch(events, PositionChange(position_key, old, new))).accepted
    except (BusyError, UnavailableError):
        return False
    except Exception as error:
        problem = str(error.advised(SOURCE_ADVICE) if isinstance(error, InputError) else error)
        if status.problem != problem:
            _log.warning("The source %s waits: %s", name, problem, exc_info=not isinstance(error, InputError))
        status.problem = problem
        watermark.note_failure(name)
        return False
    status.problem = ""
    if len(events) < settings.query_batch_size:
        status.caught_up = time.monotonic()
        watermark.note_drained(name, as_of)
    else:
        watermark.note_backlog(name, events)
    return bool(new != old)
