"""This module assembles the Tests mode."""

from collections.abc import Callable
from operator import attrgetter
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent, QIcon, QShowEvent, QTextCursor
from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from bamstudio.editing.edit import Place
from bamstudio.errors import counted
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.scenarios.failure_sites import FailureSite
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session
from bamstudio.ui.testing.mistakes import MistakesView
from bamstudio.ui.testing.search_failures import PossibleFailures
from bamstudio.ui.testing.search_pane import SearchPane
from bamstudio.ui.testing.steps.panel import StepPanel
from bamstudio.ui.testing.untested import Untested
from bamstudio.ui.text.source_editor import SourceEditor
from bamstudio.ui.trust import TrustBanner
from bamstudio.validation.problems import Severity

_NO_TESTS = "No tests yet. Press New test, or try the model under Simulate and press Save as a test."
_FILE: Column[ScenarioResult] = Column("File", lambda row: row.file.name.removesuffix(SCENARIO_SUFFIX), 60)


class TestsMode(QWidget):
    """The Tests mode lists the tests on the left, edits the chosen one on the right, and shows their gaps below."""

    test_chosen = Signal()
    """This is emitted when another test is chosen, and when the chosen one has a new result."""

    def __init__(
        self, session: Session, search: SearchPane, open_in_simulator: Callable[[ScenarioResult], None]
    ) -> None:
        super().__init__()
        self._session, self._tests = session, session.tests
        self._awaited: Path | None = None
        """The first test of this new file is to be chosen as soon as it is listed."""
        self.results = TableView("Tests", "", [Column("Test", attrgetter("name"), 270, self._icon), _FILE])
        self.summary = widgets.label(wraps=True)
        self.trust, self.difference = TrustBanner(session), Banner()
        self.open_button = widgets.button("Open in the simulator", lambda: open_in_simulator(self.results.chosen[0]))
        self.run_button = widgets.button("Run all", self._run_or_stop, "primary")
        self.run_button.setMinimumWidth(self.run_button.sizeHint().width())
        self.canvas_button = widgets.button("Show on the canvas", lambda: session.failure_wanted.emit(self._site))
        self.everywhere = QCheckBox("Run in every mode")
        self.everywhere.setChecked(self._tests.runs_in_all_modes)
        self.everywhere.setToolTip(widgets.tooltip("Run the tests after each edit, also while another mode is on show"))
        self.everywhere.toggled.connect(self._tests.run_in_all_modes)
        head = widgets.row(
            self.run_button,
            self.summary,
            self.everywhere,
            self.canvas_button,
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
        self.untested = Untested(session, search.search)
        self.below.addTab(self.untested, "Untested")

        self.mistakes = MistakesView(session)
        self.below.addTab(self.mistakes, "Unnoticed mistakes")

        self.possible_failures = PossibleFailures(session, search.show_example)
        self.below.addTab(self.possible_failures, "Possible failures")

        right = widgets.panel(widgets.column(self.editors, self.difference, spacing=0))
        above = Splitter("tests", Qt.Orientation.Horizontal, {self.results: 380, right: 900}, 1)
        panes = Splitter("gaps of tests", Qt.Orientation.Vertical, {above: 410, self.below: 200}, 0)
        layout = widgets.column(self.trust, head, panes, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.results.on_pick(self._go_to)
        self.results.selectionModel().selectionChanged.connect(self._follow_keys)
        self.results.selectionModel().selectionChanged.connect(self._show_chosen)
        self.editors.currentChanged.connect(self._follow_in_yaml)
        self._tests.changed.connect(self._show_results)
        session.analysed.connect(self._show_results)
        session.tests_added.connect(self._await_tests)

    @property
    def chosen(self) -> ScenarioResult | None:
        """Return the latest result of the test that is chosen in the list."""
        return next(iter(self.results.chosen), None)

    def show_test(self, result: ScenarioResult) -> None:
        self.results.choose(result.is_of_same_test)
        self._go_to(result)

    def show_steps(self, result: ScenarioResult) -> None:
        self.show_test(result)
        self.editors.setCurrentWidget(self.steps)
        self.steps.setFocus()

    def show_in_yaml(self, result: ScenarioResult) -> None:
        self.show_test(result)
        self._show_in_yaml(result.file, _line_of(result))

    def hideEvent(self, event: QHideEvent) -> None:
        self._tests.set_on_show(False)

    def showEvent(self, event: QShowEvent) -> None:
        """Show the chosen test again, since the editor follows the selection, which another mode may have moved."""
        self._tests.set_on_show(True)
        self._show_results()
        if self._session.place.file != (self.chosen and self.chosen.file):
            self._go_to_chosen()

    @property
    def _site(self) -> FailureSite | None:
        return next((site for site in self._tests.sites if site.result is self.chosen and site.places), None)

    def _icon(self, result: ScenarioResult) -> QIcon:
        if not self._tests.has_run(result):
            return icons.icon("history")
        return icons.icon(*icons.FAILED_TEST) if result.failure else icons.icon("check", icons.GOOD)

    def _run_or_stop(self) -> None:
        if self._tests.is_running:
            self._tests.stop()
        else:
            self._tests.run(is_afresh=True)

    def _mark_coverage(self) -> None:
        """Mark coverage in the other views while this mode is on show, and keep the marks true while they last."""
        tests = self._tests
        if tests.coverage and tests.is_current and (self.isVisible() or self._session.coverage):
            self._session.set_coverage(self._session.snapshot, tests.coverage.by_owner() if tests.results else {})

    def _show_results(self) -> None:
        self._mark_coverage()
        if not (self.isVisible() and self._session.current):
            return
        has_text = bool(self._session.snapshot.scenario_files) or self.source.hasFocus()  # It may just have been cut.
        self.editors.setTabEnabled(self.editors.indexOf(self.source), has_text)
        results, coverage = self._tests.results, self._tests.coverage
        failed = [result for result in results if result.failure]
        self.run_button.setText("Stop" if self._tests.is_running else "Run all")
        is_outdated = bool(results) and not (self._tests.is_running or self._tests.is_current)
        self.summary.setText(self._tests.summary + ". The results shown are out of date." * is_outdated)
        if coverage and self._tests.is_current:
            total = len(coverage.possible)
            covered = f"{total - len(coverage.missed):,} of {counted(total, 'outcome')} covered"
            self.summary.setText(f"{len(results) - len(failed):,} passed, {len(failed):,} failed. {covered}.")
        self.results.when_empty = "" if self._tests.summary else _NO_TESTS
        self._list(self._tests.listed)
        self._show_chosen()

    def _list(self, rows: list[ScenarioResult]) -> None:
        """Show the rows. Results come at any time, and must not take a form or the cursor from under the user."""
        before, is_editing = self.chosen, self.steps.editor.draft is not None
        with QSignalBlocker(self.results.selectionModel()):
            self.results.set_rows(rows)
            if before and any(map(before.is_of_same_test, rows)):  # Rows above it may have come or gone.
                self.results.choose(before.is_of_same_test)
            elif before and before.file not in self._session.snapshot.scenario_files:
                self.results.selectionModel().clear()
        self.results.viewport().update()
        if self.source.isVisible() and not self._session.place.file.name.endswith(SCENARIO_SUFFIX):
            self._go_to_chosen()  # Undo, or another model, has moved the selection, which the text follows.
        if added := next((row for row in rows if row.file == self._awaited), None):
            self._awaited = None
            if not is_editing:
                self.show_test(added)
        elif self.source.hasFocus():
            self._choose_at_cursor()
        elif rows and not (self.chosen or is_editing or (self._tests.is_running and not self._tests.results)):
            self.show_test(next((row for row in rows if row.failure), rows[0]))

    def _await_tests(self, file: Path) -> None:
        self._awaited = file
        self._tests.run()
        self._show_results()

    def _go_to(self, result: ScenarioResult) -> None:
        if self.source.isVisible():  # Only the text needs the selection. Otherwise the Model mode keeps its place.
            self._session.select(Place(result.file))
            self._go_to_line(_line_of(result))

    def _go_to_line(self, line: int) -> None:
        if (block := self.source.document().findBlockByNumber(line - 1)).isValid():
            self.source.setTextCursor(QTextCursor(block))
            self.source.centerCursor()

    def _choose_at_cursor(self) -> None:
        line = self.source.textCursor().blockNumber() + 1
        of_file = [result for result in self.results.rows if result.file == self._session.place.file]
        above = [result for result in of_file if result.case and result.case.line <= line]
        if found := above[-1:] or of_file[:1]:
            self.results.choose(found[0].is_of_same_test)

    def _follow_keys(self) -> None:
        if self.results.hasFocus():
            self._go_to_chosen()

    def _follow_in_yaml(self) -> None:
        """Go to the chosen test when the YAML comes to show, since it follows nothing while it is hidden."""
        if self.source.isVisible():
            self._go_to_chosen()

    def _go_to_chosen(self) -> None:
        files, result = self._session.snapshot.scenario_files, self.chosen
        if result and result.file in files:
            self._go_to(result)
        elif files and self.source.isVisible() and self._session.place.file not in files:
            self._session.select(Place(files[0]))

    def _show_in_yaml(self, file: Path, line: int) -> None:
        self._session.select(Place(file))
        self.editors.setCurrentWidget(self.source)
        self._go_to_line(line)
        self.source.setFocus()

    def _show_chosen(self) -> None:
        if not self._session.current:
            return
        result = self.chosen
        self.open_button.setEnabled(bool(result and result.case and self._tests.is_current))
        self.canvas_button.setEnabled(self._site is not None)
        failure = result.failure if result and self._tests.is_current else None
        if failure:
            self.difference.show_message(f"Line {failure.line or 1}: {failure.message}")
        else:
            names = ", ".join(file.name for file in self._session.snapshot.emptied_files)
            self.difference.show_message(names and f"Saving removes what is now empty: {names}.", Severity.NOTICE)
        self.test_chosen.emit()


def _line_of(result: ScenarioResult) -> int:
    return (result.failure and result.failure.line) or (result.case.line if result.case else 1)
