"""Does one piece of work at a time on another thread, and hands its result to the window's thread."""

import gc
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, QTimer

_POLL_MILLISECONDS = 10
_SWITCH_SECONDS = 0.0002


class Background(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, "bamstudio-background")
        self._running: tuple[Future[Any], Callable[[Any], None]] | None = None
        self._usual_switch = sys.getswitchinterval()
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._take_result)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def start(self, work: Callable[[], Any], on_done: Callable[[Any], None]) -> None:
        # A collection on the other thread could destroy a widget there, which Qt does not survive.
        gc.disable()
        # Painting enters Python many times, and would wait out the usual 5 ms for the interpreter each time.
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._running = self._executor.submit(work), on_done
        self._poll.start()

    def close(self) -> None:
        self._executor.shutdown()
        self._finish()

    def _take_result(self) -> None:
        if self._running and self._running[0].done():
            future, on_done = self._running
            self._finish()
            on_done(future.result())

    def _finish(self) -> None:
        self._running = None
        self._poll.stop()
        sys.setswitchinterval(self._usual_switch)
        gc.enable()
