"""This module runs the current model's tests after each edit, and keeps the latest results for all views."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.project.formats.python_files import python_elements
from bamstudio.ui.kit.background import Background

if TYPE_CHECKING:
    from bamstudio.scenarios.coverage import Coverage
    from bamstudio.scenarios.runner import ScenarioResult
    from bamstudio.ui.session import Session

_PAUSE_MILLISECONDS = 400


class TestRun(QObject):
    """A test run has the latest results and coverage of the current model's tests. The session owns it."""

    changed = Signal()
    """This is emitted when there are new results, and when the results become outdated."""

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self.results: list[ScenarioResult] = []
        self.coverage: Coverage | None = None
        self.snapshot: ProjectSnapshot | None = None
        """The results and the coverage are of this snapshot."""
        self._background = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.run)
        session.analysed.connect(self._pause.start)
        session.trusted.connect(self.run)
        session.closing.connect(self._pause.stop)
        session.closing.connect(self._background.close)

    @property
    def is_current(self) -> bool:
        """Return whether the results are of the texts as they are now."""
        model = self._session.current
        return bool(model and self.snapshot and model.is_current(self.snapshot))

    def run(self) -> None:
        """Run all tests in the background, on the texts as they are in the window, saved or not."""
        if not self._session.current:
            return
        snapshot = self._session.snapshot
        if snapshot.can_run and not self._session.needs_trust:
            self._background.start(partial(_run_all, snapshot), partial(self._take, snapshot))
        else:
            self._background.cancel()
            self.results, self.coverage, self.snapshot = [], None, None
            self.changed.emit()

    def _take(self, snapshot: ProjectSnapshot, outcome: "tuple[list[ScenarioResult], Coverage]") -> None:
        self.snapshot, (self.results, self.coverage) = snapshot, outcome
        self._session.set_coverage(snapshot, self.coverage.by_owner() if self.results else {})
        self.changed.emit()


def _run_all(snapshot: ProjectSnapshot) -> "tuple[list[ScenarioResult], Coverage]":
    from bamstudio.scenarios.suites import run_suite, run_trusted_suite

    assert snapshot.project
    scenarios = {file: snapshot.texts[file] for file in snapshot.scenario_files}
    if python_elements(snapshot.project) and scenarios:
        return run_trusted_suite(snapshot.project, snapshot.sources, scenarios)
    return run_suite(snapshot.project, scenarios)
