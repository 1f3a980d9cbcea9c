"""Does one piece of work at a time on another thread, and hands its result to the window's thread."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any, ClassVar

from PySide6.QtCore import QObject, QTimer

from bamstudio import garbage_collection
from bamstudio.cancellation import unless_cancelled

_POLL_MILLISECONDS = 5
_SWITCH_SECONDS, _USUAL_SWITCH_SECONDS = 0.0002, sys.getswitchinterval()
_QUIET_MILLISECONDS = 2000


class Background(QObject):
    _busy: ClassVar[set[int]] = set()
    """The interpreter's settings are shared, so they go back only when none is at work."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, "bamstudio-background")
        self._running: tuple[Future[Any], Callable[[Any], None]] | None = None
        self._is_unwanted = Event()
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._take_result)
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._quiet.timeout.connect(self._resume_collecting)

    def start(self, work: Callable[[], Any], on_done: Callable[[Any], None]) -> None:
        """It takes the place of any work under way."""
        self.cancel()
        if not self._busy:
            garbage_collection.collect_if_overdue()
        garbage_collection.pause()
        self._busy.add(id(self))
        # Painting enters Python many times, and would wait out the usual 5 ms for the interpreter each time.
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._is_unwanted = Event()
        self._running = self._executor.submit(unless_cancelled, work, self._is_unwanted), on_done
        self._poll.start()

    def cancel(self) -> None:
        self._is_unwanted.set()

    def close(self) -> None:
        self.cancel()
        self._executor.shutdown()
        self._finish()
        self._quiet.stop()
        self._resume_collecting()

    def _take_result(self) -> None:
        if self._running and self._running[0].done():
            future, on_done = self._running
            self._finish()
            if not self._is_unwanted.is_set():
                on_done(future.result())

    def _finish(self) -> None:
        self._running = None
        self._poll.stop()
        self._busy.discard(id(self))
        if not self._busy:
            sys.setswitchinterval(_USUAL_SWITCH_SECONDS)
        self._quiet.start()  # Collecting takes long enough to be felt, so it waits for a pause in the typing.

    def _resume_collecting(self) -> None:
        if not self._busy:
            garbage_collection.resume()
