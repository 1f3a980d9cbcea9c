"""This module assembles the Tests mode."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QWidget

from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import counted
from bamstudio.model.elements import Element
from bamstudio.project.formats.python_files import python_elements
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.scenarios.suites import run_suite, run_trusted_suite
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session
from bamstudio.ui.text.source_editor import SourceEditor
from bamstudio.ui.trust import TrustBanner
from bamstudio.validation.problems import Severity

_PAUSE_MILLISECONDS = 400
_NO_TESTS = "No tests yet. Try the model under Simulate, and press Save as a test."
_RESULTS: list[Column[ScenarioResult]] = [
    Column(
        "Test",
        lambda row: row.name,
        310,
        lambda row: icons.of_severity(Severity.ERROR) if row.failure else icons.icon("check", icons.GOOD),
    ),
    Column("File", lambda row: row.file.name),
]
_MISSED: list[Column[tuple[Element, str]]] = [
    Column("Element", lambda row: row[0].owner.name, 190, lambda row: icons.of_element(row[0].owner)),
    Column("No test has seen that", lambda row: row[1]),
]


class TestsMode(QWidget):
    """The Tests mode lists the model's tests on the left, and the chosen one's steps and differences on the right."""

    def __init__(self, session: Session, open_in_simulator: Callable[[ScenarioResult], None]) -> None:
        super().__init__()
        self._session = session
        self._tested: ProjectSnapshot | None = None
        self._background = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self.results = TableView("Tests", "", _RESULTS)
        self.missed = TableView("Outcomes not covered", "", _MISSED)
        self.summary = widgets.label(wraps=True)
        self.trust, self.difference = TrustBanner(session), Banner()
        self.source = SourceEditor(session)
        self.open_button = widgets.button("Open in the simulator", lambda: open_in_simulator(self.results.chosen[0]))
        head = widgets.row(
            widgets.button("Run all", self.run, "primary"),
            self.summary,
            self.open_button,
            spacing=10,
            margins=(8, 6, 8, 6),
        )
        head.setStretch(1, 1)
        left = Splitter("coverage", Qt.Orientation.Vertical, {self.results: 380, self.missed: 220}, 0)
        right = widgets.panel(widgets.column(self.difference, self.source, spacing=0))
        layout = widgets.column(
            self.trust,
            head,
            Splitter("tests", Qt.Orientation.Horizontal, {left: 480, right: 800}, 1),
            spacing=0,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.results.on_pick(self._go_to)
        self.results.selectionModel().selectionChanged.connect(self._show_chosen)
        self._pause.timeout.connect(self._follow_edits)
        session.analysed.connect(self._pause.start)
        session.trusted.connect(self._begin_once_trusted)
        session.closing.connect(self._pause.stop)
        session.closing.connect(self._background.close)
        self.source.hide()
        self._show_chosen()

    def run(self) -> None:
        """Run all tests in the background, on the texts as they are in the window, saved or not."""
        self._session.catch_up()
        snapshot = self._tested = self._session.snapshot
        if snapshot.can_run and not self._session.needs_trust:
            self.summary.setText("Running…")
            self._background.start(partial(_run_all, snapshot), partial(self._show_results, snapshot))
        else:
            self._background.cancel()
            self.summary.setText("" if snapshot.can_run else "The model has errors, so its tests cannot run.")
            self.results.set_rows([])

    def showEvent(self, event: QShowEvent) -> None:
        """Show the chosen test again, since the editor follows the selection, which another mode may have moved."""
        self._follow_edits()
        result = next(iter(self.results.chosen), None)
        if result and result.file in self._session.snapshot.texts and self._session.place.file != result.file:
            self._go_to(result)

    def _begin_once_trusted(self) -> None:
        self._tested = None
        self._follow_edits()

    def _follow_edits(self) -> None:
        if self.isVisible() and self._session.current and self._tested is not self._session.snapshot:
            self.run()

    def _show_results(self, snapshot: ProjectSnapshot, suite_result: tuple[list[ScenarioResult], Coverage]) -> None:
        results, coverage = suite_result
        failed, total = [result for result in results if result.failure], len(coverage.possible)
        covered = f"{total - len(coverage.missed):,} of {counted(total, 'outcome')} covered"
        self.summary.setText(f"{len(results) - len(failed):,} passed, {len(failed):,} failed. {covered}.")
        self.results.when_empty, self.missed.when_empty = _NO_TESTS, "No outcome is left uncovered."
        self.results.set_rows(results)
        self.missed.set_rows(coverage.missed)
        self._session.set_coverage(snapshot, coverage.by_owner() if results else {})
        self.source.setVisible(bool(results))
        if results and self.isVisible() and not self.source.hasFocus():
            first = (failed or results)[0]
            self.results.choose(lambda row: row is first)
            self._go_to(first)
        self._show_chosen()

    def _go_to(self, result: ScenarioResult) -> None:
        self._session.select(Place(result.file))
        line = (result.failure and result.failure.line) or (result.case.line if result.case else 1)
        self.source.setTextCursor(QTextCursor(self.source.document().findBlockByNumber(line - 1)))
        self.source.centerCursor()

    def _show_chosen(self) -> None:
        result = next(iter(self.results.chosen), None)
        self.open_button.setEnabled(bool(result and result.case))
        failure = result.failure if result else None
        self.difference.show_message(f"Line {failure.line or 1}: {failure.message}" if failure else "")


def _run_all(snapshot: ProjectSnapshot) -> tuple[list[ScenarioResult], Coverage]:
    assert snapshot.project
    scenarios = {file: snapshot.texts[file] for file in snapshot.scenario_files}
    if python_elements(snapshot.project) and scenarios:
        return run_trusted_suite(snapshot.project, snapshot.sources, scenarios)
    return run_suite(snapshot.project, scenarios)
