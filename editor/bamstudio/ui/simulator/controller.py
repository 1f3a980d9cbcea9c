"""The window's side of a simulation: it passes inputs to the engine's process, and holds the latest snapshot."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.editing.study import Study
from bamstudio.project.folders import sample_event_files
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.simulation.live.inputs import Feed, Input, MoveBy, MoveTo, MoveToNext
from bamstudio.simulation.live.simulation import Simulation
from bamstudio.simulation.live.snapshot import Snapshot, View
from bamstudio.simulation.live.worker import Worker, WorkerLostError
from bamstudio.ui.session import Session

_POLL_MILLISECONDS = 40
_LONGEST_STRIDE_SECONDS = 0.5
_LOST = "The simulation's process has ended, and the run with it. The model is untouched."


class Controller(QObject):
    changed = Signal()
    """What can be done has changed: another model is loaded, or the clock plays or pauses."""
    updated = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.worker: Worker | None = None
        self.study: Study | None = None
        """The state of the model that runs."""
        self.snapshot = Snapshot()
        self.complaint = ""
        self.speed: timedelta | None = timedelta(minutes=10)
        """Of the clock in one second. None plays the rest of a file as fast as it can."""
        self.is_playing = False
        self._view = View()
        self._played_at = 0.0
        self._plays_feed = self._has_input = False
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._exchange)
        session.switched.connect(self._leave_other_model)

    @property
    def is_ready(self) -> bool:
        return self.study is not None

    @property
    def is_out_of_date(self) -> bool:
        return bool(self.study and self._session.current and self.study.sources != self._session.study.sources)

    @property
    def is_idle(self) -> bool:
        return self.worker is None or self.worker.is_idle

    def update_model(self) -> None:
        """Replay the inputs so far on the model as it is now, if that can run."""
        self._session.catch_up()
        study = self._session.study
        if study.can_run and (self.study is None or self.is_out_of_date):
            self.study = study
            self._call(Simulation.load, study.path, study.sources)
        self.changed.emit()
        self.updated.emit()

    def run(self) -> None:
        """Play the project's sample events, unless the user has begun a run."""
        if self.study and not self._has_input and (samples := sample_event_files(self.study.path)):
            self.feed(samples[0])
        elif self._plays_feed:
            self._set_playing(True)

    def feed(self, file: Path) -> None:
        self.add(Feed(file))
        self._plays_feed = True
        self._set_playing(True)

    def add(self, given: Input) -> None:
        self._has_input, self.complaint = True, ""
        self._call(Simulation.add, given)

    def play_or_pause(self) -> None:
        self._set_playing(not (self.is_playing or self.snapshot.is_busy))

    def set_speed(self, speed: timedelta | None) -> None:
        self.speed = speed
        self._call(Simulation.stop)

    def move_to_next(self) -> None:
        self.add(MoveToNext())

    def reset(self) -> None:
        self._set_playing(False)
        self._plays_feed = self._has_input = False
        self.complaint = ""
        self._call(Simulation.reset)

    def watch(self, view: View) -> None:
        self._view = view
        self._poll.start()

    def close(self) -> None:
        self._poll.stop()
        if self.worker:
            self.worker.close()
        self.worker, self.study, self.snapshot = None, None, Snapshot()
        self.is_playing = self._plays_feed = self._has_input = False

    def _set_playing(self, is_playing: bool) -> None:
        self.is_playing, self._played_at = is_playing, time.monotonic()
        if not is_playing:
            self._call(Simulation.stop)
        self._poll.start()
        self.changed.emit()

    def _call(self, method: Callable[..., None], *arguments: Any) -> None:
        self.worker = self.worker or Worker(datetime.now(UTC).replace(second=0, microsecond=0))
        self.worker.call(method, *arguments)
        self._poll.start()

    def _exchange(self) -> None:
        worker = self.worker
        if worker:
            worker.watch(self._view)
        if worker is None or (worker.is_idle and not self.is_playing):
            self._poll.stop()
            return
        try:
            if snapshot := worker.exchange():
                self._take(snapshot)
            if self.is_playing and worker.is_idle:
                self._stride()
                worker.exchange()
        except WorkerLostError:
            self.close()
            self.complaint = _LOST
            self.update_model()

    def _take(self, snapshot: Snapshot) -> None:
        old, self.snapshot = self.snapshot, snapshot
        self.complaint = snapshot.complaint or self.complaint
        if self._plays_feed and self.is_idle and snapshot.feed_share in (None, 1):
            self._plays_feed = False
            self._set_playing(False)
        if (old.has_next, old.is_busy) != (snapshot.has_next, snapshot.is_busy):
            self.changed.emit()
        self.updated.emit()

    def _stride(self) -> None:
        before, self._played_at = self._played_at, time.monotonic()
        if self.speed is None and self._plays_feed:
            self.add(MoveTo(END_OF_TIME, stops_with_feed=True))
        else:
            length = (self.speed or timedelta(days=30)) * min(self._played_at - before, _LONGEST_STRIDE_SECONDS)
            self.add(MoveBy(length, self._plays_feed))

    def _leave_other_model(self) -> None:
        current = self._session.current
        if self.study and (current is None or current.path != self.study.path):
            self.close()
            self.changed.emit()
            self.updated.emit()
