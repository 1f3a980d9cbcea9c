"""This module shows the planted mistakes that no test notices, and writes the tests that would."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from bamstudio.editing.edit import Place
from bamstudio.errors import counted
from bamstudio.model.elements import Element
from bamstudio.scenarios.mutation.noticing import noticing_test
from bamstudio.scenarios.mutation.trials import FailedTests, Trial, trials_of
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session
from bamstudio.ui.testing.job import Job

_PLANT = "Plant mistakes"
_WRITE = "Write the test that notices it"
_INVITATION = (
    "Would your tests notice a wrong limit? Plant mistakes tries them on one small mistake after another, "
    "in a copy of the model."
)
_NOT_FOUND = "No test was found. The change may make no difference, but that is no proof."


class MistakesView(QWidget):
    """This view plants mistakes in another process, and lists the unnoticed ones as they are found."""

    form_wanted = Signal(object)
    """This asks for the form at a place."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._trials: list[Trial] = []
        self._scenarios: dict[Path, str] = {}
        """These are the texts of the tests that were tried."""
        self._problem = ""
        self._written: dict[str, Path | str] = {}
        """This maps a mistake's id to the file of the test that was written for it, or to why there is none."""
        self._wanted = ""
        """This is the id of the latest mistake for which a test was asked."""
        self.planting, self.writing = Job(session, self), Job(session, self)
        self.plant_button = widgets.button(_PLANT, self._plant_or_stop)
        self.summary = widgets.label(wraps=True)
        self.form_button = widgets.button("Show the element", self._show_element)
        self.write_button = widgets.button(_WRITE, self._write_or_stop)
        self.table: TableView[Trial] = TableView(
            "Unnoticed mistakes",
            _INVITATION,
            [
                Column("Mistake that no test notices", lambda trial: trial.sentence, 620, self._icon),
                Column("Its test", self._state),
            ],
        )
        parts = self.plant_button, self.summary, self.form_button, self.write_button
        head = widgets.row(*parts, spacing=10, margins=(8, 6, 8, 6))
        head.setStretch(1, 1)
        self.setLayout(widgets.column(head, self.table, spacing=0))
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._show)
        self.table.doubleClicked.connect(self._show_element)
        self.table.entered_by_key.connect(self._show_element)
        self.planting.reported.connect(self._take_trial)
        self.planting.ended.connect(self._end_planting)
        self.writing.reported.connect(self._add_test)
        self.writing.ended.connect(self._end_writing)
        session.analysed.connect(self._show)
        self._show()

    def _plant_or_stop(self) -> None:
        if self.planting.is_running:
            self.planting.stop()
            return
        self._session.catch_up()
        scenarios = self._scenarios = self._present_scenarios()
        self._trials, self._problem = [], ""
        self._written.clear()
        self.planting.follow(lambda source: trials_of(source, scenarios))
        self._show()

    def _present_scenarios(self) -> dict[Path, str]:
        snapshot = self._session.snapshot
        return {file: snapshot.texts[file] for file in snapshot.scenario_files}

    def _take_trial(self, report: Trial | FailedTests) -> None:
        if isinstance(report, FailedTests):
            self._problem = f"Mistakes are planted only while all tests pass, and “{report.results[0].name}” fails."
        else:
            self._trials.append(report)
        self._show()

    def _end_planting(self, problem: str) -> None:
        self._problem = problem or self._problem
        self._show()

    def _write_or_stop(self) -> None:
        if self.writing.is_running:
            self.writing.stop()
        else:
            self._wanted = self.table.chosen[0].id
            self._written.pop(self._wanted, None)
            self.writing.start(noticing_test, self._wanted)
            self._show()

    def _add_test(self, text: str) -> None:
        self._session.catch_up()
        if self.writing.is_outdated:
            self._written[self._wanted] = "The model was changed during the search. Try again."
        else:
            self._written[self._wanted] = self._session.add_tests(self._wanted, text)

    def _end_writing(self, problem: str) -> None:
        if not self.writing.was_stopped:
            self._written.setdefault(self._wanted, problem or _NOT_FOUND)
        self._show()

    def _show_element(self) -> None:
        if element := self._chosen_element():
            self.form_wanted.emit(Place.of(element.owner))

    def _chosen_element(self) -> Element | None:
        return next(map(self._element, self.table.chosen), None)

    def _element(self, trial: Trial) -> Element | None:
        """Return the element that has a mistake. An edit may have moved it, or deleted it."""
        project = self._session.snapshot.project
        if project is None:
            return None
        element = project.model.nearest(trial.address)
        if element.path == trial.path:
            return element
        return next((other for other in project.model.elements if other.path == trial.path), None)

    def _icon(self, trial: Trial) -> QIcon | None:
        element = self._element(trial)
        return icons.of_element(element.owner) if element else None

    def _has_test(self, trial: Trial) -> bool:
        return self._written.get(trial.id) in self._session.snapshot.scenario_files

    def _state(self, trial: Trial) -> str:
        if self.writing.is_running and trial.id == self._wanted:
            return "Searching…"
        written = self._written.get(trial.id, "")
        if isinstance(written, Path):
            return f"Written to {written.name}" if self._has_test(trial) else ""
        return written

    def _show(self) -> None:
        is_shown = self.planting.is_of_current_model
        self.table.set_rows([trial for trial in self._trials if is_shown and trial.noticed_by is None])
        is_complete = not (self.planting.is_running or self.planting.was_stopped or self._problem)
        if is_shown and self._trials:
            self.table.when_empty = "The tests noticed every planted mistake." if is_complete else ""
        else:
            self.table.when_empty = "" if self.planting.is_running else _INVITATION
        self.table.viewport().update()
        self.summary.setText(self._summary() if is_shown else "")
        self.plant_button.setText("Stop" if self.planting.is_running else _PLANT)
        self.write_button.setText("Stop searching" if self.writing.is_running else _WRITE)
        element = self._chosen_element()
        self.form_button.setEnabled(element is not None)
        can_write = element is not None and not self._has_test(self.table.chosen[0])
        self.write_button.setEnabled(self.writing.is_running or can_write)

    def _summary(self) -> str:
        trials = self._trials
        changed = "model has" if self.planting.is_outdated else ""
        changed = changed or ("tests have" if self._present_scenarios() != self._scenarios else "")
        if self._problem:
            return "" if changed else self._problem
        if self.planting.is_running and not trials:
            return "Running the tests on the unchanged model…"
        noticed = sum(trial.noticed_by is not None for trial in trials)
        figures = f"{noticed:,} of {counted(len(trials), 'planted mistake')} noticed"
        share = (trials[-1].position + 1) / trials[-1].candidates if trials else 0
        if self.planting.is_running or self.planting.was_stopped:
            figures = f"{'Stopped at' if self.planting.was_stopped else 'Planting,'} {share:.0%}: {figures} so far"
        return f"Out of date, since the {changed} changed. {figures}." if changed else f"{figures}."
