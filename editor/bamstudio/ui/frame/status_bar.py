"""The status bar shows the number of problems, says which data the window is showing, and accounts for their rows."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from bamstudio.errors import counted
from bamstudio.simulator.snapshot import RunSnapshot
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.logs.account_button import AccountButton
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.validation.problems import tally, worst

_SAVED_MILLISECONDS = 15_000


class StatusBar(QStatusBar):
    def __init__(
        self,
        session: Session,
        simulation: Controller,
        logs: LogActions,
        show_problems: Callable[[], None],
        show_tests: Callable[[], object],
    ) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._simulation = simulation
        self._live_data = ""
        self.problems = widgets.link("", icons.icon("check"), show_problems)
        self.problems.setProperty("role", "")
        self.data = widgets.label(role="muted")
        self.addWidget(self.problems)
        self.tests = widgets.link("", icons.NONE, show_tests)
        self.tests.setProperty("role", "")
        self.addWidget(self.tests)
        self.saved = ElidedLabel()
        self._saved_timer = QTimer(self, singleShot=True, interval=_SAVED_MILLISECONDS)
        self._saved_timer.timeout.connect(lambda: self.saved.setText(""))
        self.addWidget(self.saved, 1)
        self.addPermanentWidget(self.data)
        self.account = AccountButton(logs.accept_far_times)
        self.addPermanentWidget(self.account)
        self.setContentsMargins(4, 0, 8, 0)
        session.analysed.connect(self._show)
        session.tests.changed.connect(self._show_tests)
        simulation.updated.connect(self._show_data)
        simulation.saving.connect(lambda path: self._show_saved(f"Saving {path.name}…"))
        simulation.saved.connect(self._show_saved)

    def describe_live_data(self, text: str) -> None:
        """Show a description of live data in place of the simulation's. A blank text brings the simulation's back."""
        self._live_data = text
        self._show_data()

    def _show_saved(self, text: str) -> None:
        self.saved.setText(text)
        self._saved_timer.start()

    def _show(self) -> None:
        problems = self._session.snapshot.problems if self._session.current else []
        severity = worst(problems)
        self.problems.setIcon(icons.of_severity(severity) if severity else icons.icon("check-circle", icons.GOOD))
        self._show_tests()
        self._show_data()

    def _show_tests(self) -> None:
        tests = self._session.tests
        problems = self._session.snapshot.problems if self._session.current else []
        # Failed tests are listed among the problems, but are counted beside them.
        self.problems.setText("The model is valid" if tests.sites and not problems else tally(problems))
        self.tests.setText(tests.summary)
        self.tests.setVisible(bool(tests.summary))
        verdict = icons.FAILED_TEST if tests.sites else ("flask-outline", icons.GOOD)
        self.tests.setIcon(icons.icon(*verdict) if tests.is_current else icons.icon("flask-empty-outline"))

    def _show_data(self) -> None:
        snapshot = self._simulation.snapshot
        if self._simulation.model_run.error_message:  # The file may not have been saved.
            self.saved.setText("")
        text = f"Simulation: {counted(snapshot.event_count, 'event')}, {counted(snapshot.alert_count, 'alert')}"
        if self._simulation.is_out_of_date:
            text += " (out of date)"
        if not snapshot.clock:
            text = "Reading the events…" if self._simulation.is_reading else ""
        self.data.setText(self._live_data or text)
        has_rows = self._simulation.model_run.feeds and not self._live_data  # Events that are sent by hand are no rows.
        self.account.show_run(snapshot if has_rows else RunSnapshot())
