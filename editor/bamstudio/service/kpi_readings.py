"""This module reads the KPIs for those who ask unattended: for scrapes, and for the history at its fixed interval."""

import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from bamstudio.dashboard.round_times import first_round_time
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.service import queries
from bamstudio.service.kpi_history import Sample, add_sample, delete_samples_before
from bamstudio.service.processor import Processor
from bamstudio.service.writer import UnavailableError, Writer

_PATIENCE_SECONDS, _MAX_AGE_SECONDS = 1, 60
_CHEAP_SECONDS, _PAUSE_PER_SECOND = 0.05, 50
_POLL_SECONDS = 1.0
_MAX_DELAY = timedelta(minutes=1)
_log = logging.getLogger(__package__)


class ScrapedKpis:
    """This gives scrapes the KPIs, without letting them wait for a busy writer or take much of its time."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._thread = ThreadPoolExecutor(1, "scraping")
        self._lock = threading.Lock()
        self._reading: Future[None] | None = None
        self._values: dict[str, Any] = {}
        self._next_reading = self._expiry = 0.0

    def values(self) -> dict[str, Any]:
        """Return the present values or else recent ones, and none while the store is not open, as on a standby."""
        with self._lock:
            if not self._reading or (self._reading.done() and time.monotonic() >= self._next_reading):
                self._reading = self._thread.submit(self._writer.read, self._read)
            reading = self._reading
        try:
            self._writer.require_open()
            with suppress(TimeoutError):
                reading.result(_PATIENCE_SECONDS)
        except UnavailableError:
            return {}
        return self._values if time.monotonic() < self._expiry else {}

    def _read(self, processor: Processor) -> None:
        start = time.thread_time()
        self._values = queries.kpis(processor)
        cost = time.thread_time() - start
        self._next_reading = time.monotonic() + (cost * _PAUSE_PER_SECOND if cost > _CHEAP_SECONDS else 0)
        self._expiry = self._next_reading + _MAX_AGE_SECONDS


def keep_history(writer: Writer) -> None:
    """Take a sample at each round time at which the service is ready, until the writer stops."""
    interval, zone = writer.options.settings.history_interval, writer.options.project.model.zone
    clock, due = writer.watermark.clock, END_OF_TIME
    while interval and not writer.stopping.is_set():
        # Working this out anew after each short wait follows a machine's clock that is set back.
        now = clock.now()
        due = min(due, first_round_time(now + timedelta.resolution, interval, zone))
        if now < due:
            writer.stopping.wait(min((due - now).total_seconds(), _POLL_SECONDS))
            continue
        try:
            _take_sample(writer, due, min(interval, _MAX_DELAY))
        except UnavailableError:
            pass
        except Exception:
            _log.exception("An internal error left a gap in the history of the KPIs.")
        due = END_OF_TIME


def _take_sample(writer: Writer, due: datetime, max_delay: timedelta) -> None:
    writer.require_open(is_for_events=True)
    sample, clock = writer.read(partial(_sample, due)), writer.watermark.clock
    if clock.now() - due < max_delay:  # What is read much later, as after a freeze, is not the value of that time.
        writer.call(partial(_store, sample, clock.is_trusted))


def _sample(due: datetime, processor: Processor) -> Sample:
    engine = processor.engine
    return Sample(due, engine.clock, queries.kpis(processor), engine.verdicts.read_all(engine.now))


def _store(sample: Sample, may_delete: bool, processor: Processor) -> None:
    add_sample(processor.connection, sample)
    if may_delete:
        delete_samples_before(processor.connection, sample.time - processor.options.settings.history_retention)
    processor.connection.commit()
