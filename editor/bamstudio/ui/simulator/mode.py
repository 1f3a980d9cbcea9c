"""The Simulate mode: events go in on the left, and what the model makes of them shows on the right."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QTabWidget, QWidget

from bamstudio.errors import counted
from bamstudio.events.display import readable_fields
from bamstudio.model import kinds
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.simulation.live.snapshot import EventRow, View
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.table import Column, Table
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.chart import Chart
from bamstudio.ui.simulator.clock_bar import ClockBar
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.instances import Instances
from bamstudio.ui.simulator.sending import FilePanel, SendForm
from bamstudio.validation.problems import Severity, errors_among


def _fate_icon(row: EventRow) -> QIcon:
    if row.fate is Fate.FAILED:
        return icons.of_severity(Severity.ERROR)
    return icons.icon("check", icons.GOOD) if row.fate is Fate.DELIVERED else icons.icon("minus")


_EVENT_COLUMNS: list[Column[EventRow]] = [
    Column("Time", lambda row: row.time and row.time.time().replace(microsecond=0), 78),
    Column("Event", lambda row: row.type, 140),
    Column("Fate", lambda row: "" if row.fate is None else row.fate.label, 112, _fate_icon),
    Column("Fields", lambda row: readable_fields(row.data), 420),
]
_ALERT_COLUMNS: list[Column[EventRow]] = [
    Column("Time", lambda row: row.time, 156),
    Column("Alert", lambda row: row.type, 210, lambda _row: icons.of_kind(kinds.OUTBOUND)),
    Column("Fields", lambda row: readable_fields(row.data)),
]
_FAILURE_COLUMNS: list[Column[Failure]] = [
    Column("Time", lambda row: row.time, 156),
    Column("Source", lambda row: row.source, 170),
    Column("Reason", lambda row: row.reason),
]


class SimulateMode(QWidget):
    def __init__(
        self, session: Session, simulation: Controller, commands: Commands, show_problems: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self._show_problems = show_problems
        self.clock_bar = ClockBar(simulation, commands)
        self.notice = Banner()
        self.send = SendForm(simulation)
        self.files = FilePanel(simulation)
        self.events = Table("Events", "Events that you send or play are listed here, newest first.", _EVENT_COLUMNS)
        self.instances = Instances(simulation)
        self.chart = Chart(simulation)
        self.alerts = Table("Alerts", "The model has emitted no event yet.", _ALERT_COLUMNS)
        self.failures = Table("Failed", "No event or timer has failed.", _FAILURE_COLUMNS)
        self.sources, self.results = QTabWidget(), QTabWidget()
        self.sources.addTab(self.send, "Send")
        self.sources.addTab(self.files, "File")
        for view in (self.chart, self.alerts, self.failures):
            self.results.addTab(view, "Chart")

        left = widgets.splitter("events", Qt.Orientation.Vertical, {self.sources: 210, self.events: 400}, 1)
        right = widgets.splitter("results", Qt.Orientation.Vertical, {self.instances: 210, self.results: 400}, 1)
        columns = widgets.splitter("simulator", Qt.Orientation.Horizontal, {left: 440, right: 800}, 1)
        layout = widgets.column(self.clock_bar, self.notice, columns, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.instances.changed.connect(self._watch)
        self.chart.changed.connect(self._watch)
        simulation.updated.connect(self._show)
        session.studied.connect(self._follow_model)

    def _follow_model(self) -> None:
        if self.isVisible() and self._session.current:
            self._simulation.update_model()

    def _watch(self) -> None:
        instances = self.instances
        self.chart.offer(instances.context)
        context, charted = instances.picker.currentData() or "", self.chart.picker.currentData() or ""
        chosen = tuple(row.number for row in instances.table.chosen)
        self._simulation.watch(View(context, instances.search.text().strip(), charted, chosen))

    def _show(self) -> None:
        snapshot = self._simulation.snapshot
        self.events.set_rows(snapshot.events)
        self.alerts.set_rows(snapshot.alerts)
        self.failures.set_rows(snapshot.failures)
        for view, count in ((self.alerts, snapshot.alert_count), (self.failures, snapshot.failure_count)):
            self.results.setTabText(self.results.indexOf(view), view.accessibleName() + f" ({count:,})" * bool(count))
        self._show_notice()

    def _show_notice(self) -> None:
        errors = errors_among(self._session.study.problems) if self._session.current else []
        if not errors:
            self.notice.tell(self._simulation.complaint)
            return
        outcome = "this run is of its last good state" if self._simulation.is_ready else "it cannot run yet"
        message = f"The model has {counted(len(errors), 'error')}, so {outcome}."
        if message != self.notice.text:
            self.notice.tell(message, Severity.WARNING, {"Show problems": self._show_problems})
