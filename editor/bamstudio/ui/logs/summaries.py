"""This module works out the periods and counts of the open projects' logs, in the background."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.ui.kit.background import Background
from bamstudio.ui.logs.project_feed import feed_of, reading_state
from bamstudio.ui.session import Session
from bamstudio.workspace.log_inspector import LogInspector, LogSummary


class LogSummaries(QObject):
    """This object reads one listed log after another, and keeps its summary until the log or its reading changes."""

    changed = Signal()

    def __init__(self, session: Session, is_on_show: Callable[[], bool]) -> None:
        """Read logs only while their summaries are on show, since a large log takes long and needs much memory."""
        super().__init__(session)
        self._session, self._is_on_show = session, is_on_show
        self._background = Background(self)
        self._known: dict[Hashable, LogSummary | InputError] = {}
        self._reading: Hashable = None
        session.analysed.connect(self.read_soon)
        session.closing.connect(self._background.close)

    def of(self, snapshot: ProjectSnapshot) -> dict[Path, LogSummary | InputError]:
        """Map those of a project's logs that have been read to their summaries, or to why they cannot be read."""
        return {path: self._known[key] for key, path in _keys(snapshot).items() if key in self._known}

    def read_soon(self) -> None:
        """Read the logs that have no summary, once a project that is being opened has chosen its mode."""
        QTimer.singleShot(0, self, self._read_next)

    def _read_next(self) -> None:
        snapshots = [model.snapshot for model in self._session.workspace.models]
        wanted = {key: (snapshot, path) for snapshot in snapshots for key, path in _keys(snapshot).items()}
        self._known = {key: found for key, found in self._known.items() if key in wanted}
        if self._reading in wanted:
            return
        self._background.cancel()
        self._reading = next((key for key in wanted if key not in self._known and self._is_on_show()), None)
        if self._reading:
            self._background.attempt(partial(_summary, *wanted[self._reading]), self._take, self._take)

    def _take(self, found: LogSummary | InputError) -> None:
        self._known[self._reading], self._reading = found, None
        self._read_next()
        self.changed.emit()


def _keys(snapshot: ProjectSnapshot) -> dict[Hashable, Path]:
    if not (snapshot.project and snapshot.log_stamps):
        return {}
    state = reading_state(snapshot)
    return {(state, path, stamp): path for path, stamp in snapshot.log_stamps.items() if any(stamp)}


def _summary(snapshot: ProjectSnapshot, path: Path) -> LogSummary:
    return LogInspector(snapshot, feed_of(snapshot.log_list).options).summary(path)
