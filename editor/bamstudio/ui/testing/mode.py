"""This module assembles the Tests mode."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QTabWidget, QWidget

from bamstudio.editing.edit import Place
from bamstudio.errors import counted
from bamstudio.model.elements import Element
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session
from bamstudio.ui.testing.steps.panel import StepPanel
from bamstudio.ui.text.source_editor import SourceEditor
from bamstudio.ui.trust import TrustBanner
from bamstudio.validation.problems import Severity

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
    """The Tests mode lists the tests on the left, edits the chosen one on the right, and shows their gaps below."""

    test_chosen = Signal()
    """This is emitted when another test is chosen, and when the chosen one has a new result."""

    def __init__(self, session: Session, open_in_simulator: Callable[[ScenarioResult], None]) -> None:
        super().__init__()
        self._session, self._tests = session, session.tests
        self.results = TableView("Tests", "", _RESULTS)
        self.summary = widgets.label(wraps=True)
        self.trust, self.difference = TrustBanner(session), Banner()
        self.open_button = widgets.button("Open in the simulator", lambda: open_in_simulator(self.results.chosen[0]))
        head = widgets.row(
            widgets.button("Run all", self._tests.run, "primary"),
            self.summary,
            self.open_button,
            spacing=10,
            margins=(8, 6, 8, 6),
        )
        head.setStretch(1, 1)

        self.editors = QTabWidget()
        self.steps = StepPanel(session, self.results)
        self.steps.yaml_wanted.connect(self._show_in_yaml)
        self.test_chosen.connect(self.steps.follow_list)
        self.editors.addTab(self.steps, "Steps")

        self.source = SourceEditor(session)
        self.editors.addTab(self.source, "YAML")

        self.below = QTabWidget()
        self.missed = TableView("Outcomes not covered", "No outcome is left uncovered.", _MISSED)
        self.below.addTab(self.missed, "Untested")

        self.mistakes = QWidget()
        self.below.addTab(self.mistakes, "Unnoticed mistakes")

        self.possible_failures = QWidget()
        self.below.addTab(self.possible_failures, "Possible failures")

        right = widgets.panel(widgets.column(self.editors, self.difference, spacing=0))
        above = Splitter("tests", Qt.Orientation.Horizontal, {self.results: 380, right: 900}, 1)
        panes = Splitter("gaps of tests", Qt.Orientation.Vertical, {above: 410, self.below: 200}, 0)
        layout = widgets.column(self.trust, head, panes, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.results.on_pick(self._go_to)
        self.results.selectionModel().selectionChanged.connect(self._show_chosen)
        self._tests.changed.connect(self._show_results)

    @property
    def chosen(self) -> ScenarioResult | None:
        """Return the latest result of the test that is chosen in the list."""
        return next(iter(self.results.chosen), None)

    def showEvent(self, event: QShowEvent) -> None:
        """Show the chosen test again, since the editor follows the selection, which another mode may have moved."""
        self._show_results()
        result = self.chosen
        if result and result.file in self._session.snapshot.texts and self._session.place.file != result.file:
            self._go_to(result)

    def _show_results(self) -> None:
        if not self.isVisible():
            return
        results, coverage = self._tests.results, self._tests.coverage
        failed = [result for result in results if result.failure]
        if coverage:
            total = len(coverage.possible)
            covered = f"{total - len(coverage.missed):,} of {counted(total, 'outcome')} covered"
            self.summary.setText(f"{len(results) - len(failed):,} passed, {len(failed):,} failed. {covered}.")
        self.results.when_empty = _NO_TESTS
        self.results.set_rows(results)
        self.missed.set_rows(coverage.missed if coverage else [])
        if results and not self.chosen:
            first = (failed or results)[0]
            self.results.choose(lambda row: row is first)
            self._go_to(first)
        self._show_chosen()

    def _go_to(self, result: ScenarioResult) -> None:
        self._session.select(Place(result.file))
        line = (result.failure and result.failure.line) or (result.case.line if result.case else 1)
        self.source.setTextCursor(QTextCursor(self.source.document().findBlockByNumber(line - 1)))
        self.source.centerCursor()

    def _show_in_yaml(self, file: Path, line: int) -> None:
        self._session.select(Place(file))
        self.editors.setCurrentWidget(self.source)
        self.source.setTextCursor(QTextCursor(self.source.document().findBlockByNumber(line - 1)))
        self.source.centerCursor()
        self.source.setFocus()

    def _show_chosen(self) -> None:
        result = self.chosen
        self.open_button.setEnabled(bool(result and result.case))
        failure = result.failure if result else None
        self.difference.show_message(f"Line {failure.line or 1}: {failure.message}" if failure else "")
        self.test_chosen.emit()
