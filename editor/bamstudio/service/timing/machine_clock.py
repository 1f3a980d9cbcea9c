"""This module reads the machine's clock, and follows a step of that clock only once the step has lasted."""

import logging
import threading
import time
from datetime import UTC, datetime, timedelta

from bamstudio.expressions.display import readable

_TOLERANCE_SECONDS = 2

_log = logging.getLogger(__package__)


def uptime() -> float:
    """Return seconds on a clock that nobody can set and that, on Linux, also counts while the machine is suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic()


class MachineClock:
    """A machine clock gives the time of day. Through a step that has not lasted yet, it counts on as before."""

    def __init__(self, step_wait: timedelta) -> None:
        self._step_wait = step_wait
        self._offset = time.time() - uptime()
        self._step, self._stepped_at = 0.0, 0.0
        self._lock = threading.Lock()

    @property
    def problem(self) -> str:
        """Return a sentence about a step that is not followed yet, or "" if there is none."""
        if not (step := self._step):
            return ""
        size, wait = readable(timedelta(seconds=round(abs(step)))), readable(self._step_wait)
        return f"The machine's clock has stepped {size} {'ahead' if step > 0 else 'back'}. It is followed after {wait}."

    def now(self) -> datetime:
        with self._lock:
            seconds = uptime()
            step = time.time() - seconds - self._offset
            if abs(step) > _TOLERANCE_SECONDS and abs(step - self._step) > _TOLERANCE_SECONDS:
                self._step, self._stepped_at = step, seconds
                _log.warning("%s", self.problem)
            if abs(step) <= _TOLERANCE_SECONDS or seconds - self._stepped_at >= self._step_wait.total_seconds():
                self._offset, self._step = self._offset + step, 0.0
            return datetime.fromtimestamp(self._offset + seconds, UTC)
