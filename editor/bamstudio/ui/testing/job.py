"""This module lets the window run long work on a model in another process, with progress and Stop."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.cancellation import unless_cancelled
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, system_failure
from bamstudio.scenarios.processes import ProjectSource, Work, reports_of
from bamstudio.ui.session import Session

Reports = Callable[[ProjectSource], Generator[Any, None, None]]
_POLL_MILLISECONDS = 50


class Job(QObject):
    """A job runs one piece of work at a time on the current model, as it is in the window, saved or not.

    It stops when another model is chosen. An edit does not stop it, but makes it outdated.
    """

    reported = Signal(object)
    """This carries each report of the work, and at last its result, unless that is None."""
    ended = Signal(str)
    """This is emitted when the work is done, was stopped, or could not start. It carries what went wrong, if any."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.snapshot: ProjectSnapshot | None = None
        """The latest work was started on this snapshot."""
        self.was_stopped = False
        self._thread: Thread | None = None
        self._cancelled = Event()
        self._reports: SimpleQueue[Any] = SimpleQueue()
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._pass_on)
        session.switched.connect(self._stop_if_of_another_model)
        session.closing.connect(self.stop)

    @property
    def is_running(self) -> bool:
        return self._thread is not None

    @property
    def is_of_current_model(self) -> bool:
        return bool(self.snapshot and self._session.current and self._session.current.path == self.snapshot.path)

    @property
    def is_outdated(self) -> bool:
        """Return whether the model has changed since the latest work started. Its tests may have changed anyway."""
        return bool(self.snapshot and self._session.current and self.snapshot.sources != self._session.snapshot.sources)

    def start(self, work: Work, *arguments: object) -> None:
        """Stop what is running, and call `work(project, report, *arguments)` in a new process."""
        self.follow(lambda source: reports_of(work, source, *arguments))

    def follow(self, reports: Reports) -> None:
        """Do as `start` does, with a generator that starts its processes itself."""
        self._end_thread()
        session = self._session
        session.catch_up()
        self.snapshot, self.was_stopped = session.snapshot, False
        if not self.snapshot.can_run:
            self.ended.emit("The model cannot run until its errors are fixed.")
        elif session.needs_trust:
            self.ended.emit("The model has Python code, which runs only once you trust it.")
        else:
            source = ProjectSource(self.snapshot.path, self.snapshot.sources, trusts_code=session.has_python)
            self._cancelled, self._reports = Event(), SimpleQueue()
            collect = partial(_collect, reports(source), self._reports)
            self._thread = Thread(target=unless_cancelled, args=(collect, self._cancelled), daemon=True)
            self._thread.start()
            self._timer.start()

    def stop(self) -> None:
        if self.is_running:
            self._end_thread()
            self.was_stopped = True
            self.ended.emit("")

    def _stop_if_of_another_model(self) -> None:
        if not self.is_of_current_model:
            self.stop()

    def _end_thread(self) -> None:
        self._timer.stop()
        self._cancelled.set()
        if self._thread:
            self._thread.join()
        self._thread = None

    def _pass_on(self) -> None:
        thread, reports = self._thread, self._reports
        is_done, problem = thread is not None and not thread.is_alive(), ""
        # A receiver may stop this work, or start the next.
        while self._thread is thread and not reports.empty():
            if isinstance(report := reports.get(), InputError):
                problem, is_done = report.message, True
            else:
                self.reported.emit(report)
        if is_done and self._thread is thread:
            self._end_thread()
            self.ended.emit(problem)


def _collect(reports: Generator[Any, None, None], queue: SimpleQueue[Any]) -> None:
    try:
        with closing(reports):
            for report in reports:
                queue.put(report)
    except InputError as error:
        queue.put(error)
    except OSError as error:
        queue.put(system_failure(error))
