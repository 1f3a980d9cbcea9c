"""This module works out the watermark: the time before which no more events are expected from anywhere."""

import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bamstudio.expressions.display import readable
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.service.timing.machine_clock import MachineClock, uptime

_QUIET_SECONDS = 1
"""Senders are taken to have resent all that they had once no old event has come for this long."""


@dataclass
class _Progress:
    """The progress of a source says up to which time it has been read, and when it last answered."""

    reached: datetime | None = None
    heard: float = field(default_factory=uptime)
    is_drained: bool = False
    has_failed: bool = False
    has_answered: bool = False


class Watermark:
    """The watermark follows the machine's clock at a distance, and waits for sources and senders that are behind.

    The writer asks for it, and the threads that read sources report to it.
    """

    def __init__(self, settings: ServiceSettings) -> None:
        self.clock = MachineClock(settings.clock_step_wait)
        self.reason = ""
        """This sentence says what holds the watermark back further than usual, or is empty."""
        self._settings = settings
        self._sources: dict[str, _Progress] = {}
        self._limit: datetime | None = None
        self._asked = self._paused = self._resending_until = uptime()
        self._failed: list[str] = []
        self._is_first_start = True
        self._lock = threading.Lock()

    def expect(self, source: str) -> None:
        """Register a source or a queue, before the writer starts."""
        self._sources[source] = _Progress()

    def resume(self, model_clock: datetime | None) -> None:
        """Begin again after a pause. In a store that has run before, senders first get time to resend."""
        with self._lock:
            self._is_first_start = model_clock is None
            self._sources = {source: _Progress() for source in self._sources}
            self._wait_for_senders(not self._is_first_start)
        if model_clock:
            self.clock.compare_with(model_clock)

    @property
    def waits_for_a_failure(self) -> bool:
        return bool(self._failed)

    def note_drained(self, source: str, as_of: datetime) -> None:
        """Note that all that was in a source at this time is stored."""
        with self._lock:
            self._sources[source] = _Progress(as_of, is_drained=True, has_answered=True)

    def note_backlog(self, source: str) -> None:
        """Note that some events of a source are stored, and that it has more."""
        with self._lock:
            self._sources[source] = _Progress(self._sources[source].reached, has_answered=True)

    def note_failure(self, source: str) -> None:
        self._sources[source].has_failed = True

    def note_sent(self, earliest: datetime) -> None:
        """Note the earliest time among events that came by HTTP. While old ones keep coming, the wait goes on."""
        if (seconds := uptime()) < self._resending_until and self.clock.now() - earliest > self._settings.grace:
            longest = self._paused + self._settings.source_wait.total_seconds()
            self._resending_until = max(self._resending_until, min(seconds + _QUIET_SECONDS, longest))

    def limit(self, queue_seconds: float) -> datetime | None:
        """Return the time up to which the model's clock may move, or None if it must stay where it is.

        `queue_seconds` is how long events have to wait before the writer sees them. A backlog is read to its end
        first, since its last event may be its earliest.
        """
        now, seconds, settings = self.clock.now(), uptime(), self._settings
        with self._lock:
            if seconds - self._asked > settings.grace.total_seconds() + _QUIET_SECONDS and self._limit:
                self._wait_for_senders(True)  # The process was frozen, or the writer was busy.
            self._asked, patience = seconds, (settings.source_wait + settings.idle_sleep).total_seconds()
            awaited = {
                source: progress
                for source, progress in self._sources.items()
                if seconds - max(progress.heard, self._paused) < patience
                if not (self._is_first_start and progress.has_failed and not progress.has_answered)
            }
            reached = (progress.reached for progress in awaited.values())
            times = [now - timedelta(seconds=queue_seconds), *reached]
            is_resending = seconds < self._resending_until
            self._limit = None if is_resending or None in times else _before(min(filter(None, times)), settings.grace)
            self.reason = self._reason(awaited, is_resending)
            return self._limit

    def _wait_for_senders(self, is_wanted: bool) -> None:
        self._asked = self._paused = uptime()
        self._resending_until = self._paused + is_wanted * self._settings.resend_wait.total_seconds()
        self._limit = None

    def _reason(self, awaited: dict[str, _Progress], is_resending: bool) -> str:
        self._failed = failed = [source for source, progress in awaited.items() if progress.has_failed]
        if failed:
            wait = readable(self._settings.source_wait)
            return f"Events and deadlines wait up to {wait} for {', '.join(failed)}, which cannot be read."
        if behind := [source for source, progress in awaited.items() if not progress.is_drained]:
            return f"Events and deadlines wait while {', '.join(behind)} is read to its end."
        return "Events and deadlines wait for senders to resend what they could not deliver." if is_resending else ""


def _before(time: datetime, duration: timedelta) -> datetime:
    return time - min(duration, time - datetime.min.replace(tzinfo=time.tzinfo))
