"""This module reads the machine's clock, and follows a step of that clock only once the step has lasted."""

import logging
import threading
import time
from datetime import UTC, datetime, timedelta

from bamstudio.expressions.display import readable

_TOLERANCE_SECONDS = 2
_LONG_PAUSE = timedelta(days=30)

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
        self._expected, self._doubted_until = 0.0, 0.0
        self.corrections = 0
        """This counts the steps that were followed at once, since the clock had been wrong before them."""
        self._lock = threading.Lock()

    @property
    def is_trusted(self) -> bool:
        """Tell whether data may be deleted by this clock. What looks like a very long pause may be a bad clock."""
        return uptime() >= self._doubted_until

    def compare_with(self, model_clock: datetime) -> None:
        """Doubt the clock for a while if it is far from the stored one, as it may be just after the machine starts."""
        if abs(self.now() - model_clock) > _LONG_PAUSE:
            self._expected, self._doubted_until = model_clock.timestamp(), uptime() + self._step_wait.total_seconds()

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
            error = self._offset + seconds - self._expected
            if abs(step) > _TOLERANCE_SECONDS and not self.is_trusted and abs(error + step) < abs(error):
                _log.warning("The machine's clock was wrong at the start, and has been corrected.")
                self._offset, step, self.corrections = self._offset + step, 0.0, self.corrections + 1
            if abs(step) > _TOLERANCE_SECONDS and abs(step - self._step) > _TOLERANCE_SECONDS:
                self._step, self._stepped_at = step, seconds
                _log.warning("%s", self.problem)
            if abs(step) <= _TOLERANCE_SECONDS or seconds - self._stepped_at >= self._step_wait.total_seconds():
                self._offset, self._step = self._offset + step, 0.0
            return datetime.fromtimestamp(self._offset + seconds, UTC)
