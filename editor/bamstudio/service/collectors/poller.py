"""This module makes the threads that poll sources. Each source has its own, so that none waits for another."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from bamstudio.errors import InputError
from bamstudio.events.event import unreadable
from bamstudio.expressions.local_times import time_with_zone
from bamstudio.project.formats.service_settings import SOURCE_ADVICE, FileSource
from bamstudio.service.batches import Batch, PositionChange
from bamstudio.service.collectors.collected import Collected
from bamstudio.service.collectors.files import FileCollector
from bamstudio.service.collectors.reading import Collector, Reading
from bamstudio.service.collectors.tables import TableCollector
from bamstudio.service.status import SourceStatus, State
from bamstudio.service.store.stored_events import NOT_STORABLE, is_storable
from bamstudio.service.writer import BusyError, UnavailableError, Writer

_MIN_SLEEP_SECONDS = 0.01
_RETRY_SECONDS = 0.1
_ANSWER_SECONDS = 5
_NO_ANSWER = f"It has not answered for more than {_ANSWER_SECONDS} seconds."
_GAPS_KEPT = 10
_log = logging.getLogger(__package__)


def collector_threads(writer: Writer) -> list[threading.Thread]:
    """Return the polling threads, not yet started."""
    settings = writer.options.settings
    writer.status.sources = {name: SourceStatus() for name in settings.sources}
    turns = threading.Semaphore(settings.collectors)
    return [threading.Thread(target=Poller(writer, name, turns).run, daemon=True) for name in settings.sources]


class Poller:
    """A poller stores what one collector reads, and reports its progress to the status and the watermark.

    It keeps the source's latest gaps in the store, beside the collector's position.
    """

    def __init__(self, writer: Writer, name: str, turns: threading.Semaphore) -> None:
        self._writer, self._name, self._turns = writer, name, turns
        self._status, self._watermark = writer.status.sources[name], writer.watermark
        project, settings = writer.options.project, writer.options.settings
        source, size, collected = settings.sources[name], settings.query_batch_size, Collected(writer)
        self._collector: Collector
        if isinstance(source, FileSource):
            logs = {other.path for other in settings.sources.values() if isinstance(other, FileSource)}
            self._key, self._collector = name, FileCollector(source, project.catalog, size, collected, logs)
        else:
            self._key = f"{name}: {source.table}, {source.order_by}"
            self._collector = TableCollector(source, self._key, project, size, collected)
        self._idle_seconds = max(settings.idle_sleep.total_seconds(), _MIN_SLEEP_SECONDS)
        self._watermark.expect(name)

    def run(self) -> None:
        while not self._writer.stopping.is_set():
            self._writer.stopping.wait(self._poll())

    def _poll(self) -> float:
        """Read and store one batch, and return how many seconds to wait before the next."""
        writer, soon = self._writer, min(_RETRY_SECONDS, self._idle_seconds)
        if writer.status.state is not State.READY:
            return soon
        try:
            old = writer.read(lambda processor: processor.positions.get(self._key))
            with self._turn():
                as_of = self._watermark.clock.now()
                reading = self._read(old)
            has_moved = self._store(old, reading, as_of)
        except (BusyError, UnavailableError):
            return soon
        except InputError as error:
            self._fail(str(error.advised(SOURCE_ADVICE)))
            return self._idle_seconds
        except Exception as error:
            self._fail(str(error), error)
            return self._idle_seconds
        self._note_problem(reading.problem)
        if reading.is_drained:
            self._status.caught_up = time.monotonic()
            self._watermark.note_drained(self._name, as_of)
            return self._idle_seconds
        if has_moved:
            self._watermark.note_backlog(self._name)
        return 0 if has_moved else soon

    def _read(self, stored: Any) -> Reading:
        if stored is None:
            return self._collector.read(None)
        if not _has_gaps(stored):
            return self._collector.upgraded(stored)
        self._status.gaps = stored["gaps"]
        return self._collector.read(stored["position"])

    def _store(self, old: Any, reading: Reading, now: datetime) -> bool:
        """Store the events, the position and the gaps of a reading in one transaction, if anything is new."""
        found = time_with_zone(now.replace(microsecond=0), self._writer.options.project.model.zone)
        gaps = [*(old["gaps"] if _has_gaps(old) else ()), *(f"{found}: {gap}" for gap in reading.gaps)][-_GAPS_KEPT:]
        new = {"position": reading.position, "gaps": gaps}
        if new == old and not reading.events:
            return False
        events = [
            event if is_storable(event) else unreadable(NOT_STORABLE, event.file, event.line)
            for event in reading.events
        ]
        batch = Batch(events, PositionChange(self._key, old, new, reading.identities))
        self._status.collected += self._writer.submit(batch).accepted
        self._status.gaps = gaps
        for gap in reading.gaps:
            _log.warning("The source %s has a gap: %s", self._name, gap)
        return True

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Wait until few enough sources are being read. One that fails or does not answer takes nobody's turn."""
        held = [self._turns.acquire()] if not self._status.problem else []

        def give_way() -> None:
            self._fail(_NO_ANSWER)
            if held and held.pop():
                self._turns.release()

        timer = threading.Timer(_ANSWER_SECONDS, give_way)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            if held:
                self._turns.release()

    def _fail(self, problem: str, internal_error: Exception | None = None) -> None:
        self._note_problem(problem, internal_error)
        self._watermark.note_failure(self._name)

    def _note_problem(self, problem: str, internal_error: Exception | None = None) -> None:
        if problem and problem != self._status.problem:
            _log.warning("The source %s waits: %s", self._name, problem, exc_info=internal_error)
        self._status.problem = problem


def _has_gaps(stored: Any) -> bool:
    """Tell whether a stored position has a list of gaps, which those of store version 2 lack."""
    return isinstance(stored, dict) and "gaps" in stored
