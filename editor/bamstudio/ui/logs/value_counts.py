"""This module counts, in the background, the activities and texts that the lists of a rule's form offer."""

from collections.abc import Hashable

from PySide6.QtCore import QObject, Signal

from bamstudio.editing.rules.log_values import LogValues, activity_fields
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.ui.kit.background import Background
from bamstudio.ui.logs.project_feed import feed_of, logs_state
from bamstudio.ui.session import Session
from bamstudio.workspace.log_inspector import LogInspector


class ValueCounts(QObject):
    """This object reads the project's logs, or else its sample, when it is first asked and after they have changed."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._background = Background(self)
        self._state: Hashable = None
        self._values = LogValues()
        session.closing.connect(self._background.close)

    @property
    def is_reading(self) -> bool:
        return self._background.is_busy

    def of(self, snapshot: ProjectSnapshot) -> LogValues:
        """Return the counts, which are empty until the logs have been read and stay so if they cannot be."""
        feed = feed_of(snapshot.log_list)
        files = feed.files or tuple(snapshot.sample_files[:1])
        if (state := (logs_state(snapshot), files)) != self._state:
            self._state, self._values = state, LogValues(activity_fields(snapshot.path))
            self._background.cancel()
            if files and snapshot.project:
                self._background.attempt(
                    lambda: LogInspector(snapshot, feed.options).values(files),
                    self._take,
                    lambda _error: self.changed.emit(),  # The navigator and the run say what is wrong with a log.
                )
        return self._values

    def _take(self, values: LogValues) -> None:
        self._values = values
        self.changed.emit()
