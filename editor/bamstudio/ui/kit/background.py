"""This module runs one job at a time on another thread, and hands its result to the window's thread."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from operator import call
from threading import Event
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QObject, QTimer

from bamstudio import garbage_collection
from bamstudio.cancellation import unless_cancelled
from bamstudio.errors import InputError

Result = TypeVar("Result")
_POLL_MILLISECONDS = 5
_SWITCH_SECONDS, _DEFAULT_SWITCH_SECONDS = 0.0002, sys.getswitchinterval()
_IDLE_MILLISECONDS = 2000


class Background(QObject):
    """This worker runs one cancellable job at a time on its own thread, with garbage collection paused."""

    _busy: ClassVar[set[int]] = set()
    """These are the ids of the busy workers. The interpreter's settings are restored only when there are none."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, "bamstudio-background")
        self._running: tuple[Future[Any], Callable[[Any], None]] | None = None
        self._cancelled = Event()
        self._poll_timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll_timer.timeout.connect(self._take_result)
        self._idle_timer = QTimer(self, singleShot=True, interval=_IDLE_MILLISECONDS)
        self._idle_timer.timeout.connect(self._resume_collecting)

    def start(self, work: Callable[[], Any], on_done: Callable[[Any], None]) -> None:
        """Cancel any running job and start `work`. Its result is passed to `on_done` on the window's thread."""
        self.cancel()
        if not self._busy:
            garbage_collection.collect_if_overdue()
        garbage_collection.pause()
        self._busy.add(id(self))
        # Painting enters Python many times, and would wait out the usual 5 ms for the interpreter each time.
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._cancelled = Event()
        self._running = self._executor.submit(unless_cancelled, work, self._cancelled), on_done
        self._poll_timer.start()

    def attempt(
        self, work: Callable[[], Result], on_done: Callable[[Result], object], on_error: Callable[[InputError], object]
    ) -> None:
        """Do as `start` does, but pass an `InputError` that the work raises to `on_error`."""

        def outcome() -> Callable[[], object]:
            try:
                return partial(on_done, work())
            except InputError as error:
                return partial(on_error, error)

        self.start(outcome, call)

    @property
    def is_busy(self) -> bool:
        return self._running is not None and not self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def close(self) -> None:
        self.cancel()
        self._executor.shutdown()
        self._finish()
        self._idle_timer.stop()
        self._resume_collecting()

    def _take_result(self) -> None:
        if self._running and self._running[0].done():
            future, on_done = self._running
            self._finish()
            if not self._cancelled.is_set():
                on_done(future.result())

    def _finish(self) -> None:
        self._running = None
        self._poll_timer.stop()
        self._busy.discard(id(self))
        if not self._busy:
            sys.setswitchinterval(_DEFAULT_SWITCH_SECONDS)
        self._idle_timer.start()  # Garbage collection is slow enough to notice, so it waits for a pause in typing.

    def _resume_collecting(self) -> None:
        if not self._busy:
            garbage_collection.resume()
