"""This module assembles the Simulate mode."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.rule_results import RuleCase
from bamstudio.simulator.snapshot import Question, WhyAlert
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.table import TableView
from bamstudio.ui.logs.actions import LogActions
from bamstudio.ui.session import Session
from bamstudio.ui.simulator import columns
from bamstudio.ui.simulator.advance_bar import AdvanceBar
from bamstudio.ui.simulator.breakpoints import Breakpoints
from bamstudio.ui.simulator.chart import ValueChart
from bamstudio.ui.simulator.clock_bar import ClockBar
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.file_panel import FilePanel
from bamstudio.ui.simulator.inspector import Inspector
from bamstudio.ui.simulator.instance_timeline import InstanceTimeline
from bamstudio.ui.simulator.instances import Instances
from bamstudio.ui.simulator.live_flow import LiveFlow
from bamstudio.ui.simulator.messages import MessagePanel
from bamstudio.ui.simulator.notice import RunNotice
from bamstudio.ui.simulator.save_test_dialog import SaveTestDialog
from bamstudio.ui.simulator.send_form import SendForm
from bamstudio.ui.simulator.test_replay import replay_test
from bamstudio.ui.simulator.timeline import TimelineBar
from bamstudio.ui.simulator.traffic import TrafficPanel

_NO_EVENTS = "Events that you send or play are listed here, newest first. Click one to see its steps."
_NO_EDIT = "Edit the model, and what then comes out differently is listed here."


class SimulateMode(QWidget):
    """The Simulate mode has inputs on the left, the model's results in the middle and the inspector on the right."""

    def __init__(
        self,
        session: Session,
        simulation: Controller,
        commands: Commands,
        logs: LogActions,
        show_problems: Callable[[], None],
    ) -> None:
        super().__init__()
        self._session = session
        self._simulation = simulation
        self.advancing = AdvanceBar(simulation)
        self.clock_bar = ClockBar(simulation, commands, self.advancing)
        self.timeline = TimelineBar(simulation, self.save_test)
        self.notice = RunNotice(session, simulation, logs, show_problems)
        self.send = SendForm(simulation)
        self.files = FilePanel(session, simulation, logs)
        self.traffic = TrafficPanel(simulation)
        self.messages = MessagePanel(session, simulation)
        self.events = TableView("Events", _NO_EVENTS, columns.EVENTS)
        self.instances = Instances(simulation)
        self.chart = ValueChart(simulation)
        self.flow = LiveFlow(session, simulation)
        self.alerts = TableView("Alerts", "The model has emitted no event yet.", columns.ALERTS)
        self.failures = TableView("Failed", "No event or timer has failed.", columns.FAILURES)
        self.deadlines = TableView("Due", "No deadline is pending.", columns.DEADLINES)
        self.held = TableView("Held", "No event waits to be reordered or tried again.", columns.HELD)
        self.differences = TableView("Changes", _NO_EDIT, columns.DIFFERENCES)
        self.breakpoints = Breakpoints(simulation)
        self.inspector = Inspector(simulation)
        self.lanes = InstanceTimeline(simulation, self.inspector)
        self.sources, self.results = QTabWidget(), QTabWidget()
        self._left_width = 0
        """This is the width that the left pane had before the timeline took its room."""
        self._lay_out()
        self._connect()

    def step_through(self) -> None:
        self.inspector.step_through()

    def show_changes(self) -> None:
        self.results.setCurrentWidget(self.differences)

    def show_timeline(self) -> None:
        """Show the timeline of the instance that is followed."""
        self.results.setCurrentWidget(self.lanes)
        self.lanes.setFocus()

    def show_case(self, case: RuleCase, value: str) -> None:
        """Show a rule's case with its timeline, and ask how it came by one of its values."""
        self.instances.show_case(case, value)
        self.results.setCurrentWidget(self.lanes)

    def save_test(self) -> None:
        snapshot = self._simulation.loaded
        if snapshot and snapshot.project:
            scenarios = self._session.snapshot.scenario_files
            dialog = SaveTestDialog(self, snapshot.project.model, self._simulation.snapshot, scenarios)
            if dialog.exec():
                self._simulation.save_test(dialog.options, dialog.file)
            dialog.deleteLater()

    def open_test(self, result: ScenarioResult) -> None:
        """Replay a test in the simulator, up to the step that fails or else to its end."""
        if project := self._session.snapshot.project:
            replay_test(self._simulation, project, result)
            self._simulation.show_notice(f"{result.name}: {result.failure.message}" if result.failure else "")

    def showEvent(self, event: QShowEvent) -> None:
        """Drop a selection that the canvas has replaced by another instance."""
        self._follow(self._simulation.view.instance, self._simulation.view.is_of_all)

    def hideEvent(self, event: QHideEvent) -> None:
        """Let the other modes go on with the instance of the event or the answer that was on show."""
        focus, view = self._simulation.snapshot.focus, self._simulation.view
        if focus and not event.spontaneous() and not view.instance and (view.moment is not None or view.question):
            self._simulation.follow(focus.reference)
            self._simulation.watch(moment=None)

    def _lay_out(self) -> None:
        for source, title in ((self.send, "Send"), (self.files, "File"), (self.traffic, "Random")):
            self.sources.addTab(source, title)
        self.sources.setTabVisible(self.sources.addTab(self.messages, "Message"), False)
        self.results.addTab(self.lanes, "Timeline")
        self.results.addTab(self.chart, "Chart")
        for view in (
            self.flow,
            self.alerts,
            self.deadlines,
            self.failures,
            self.held,
            self.differences,
            self.breakpoints,
        ):
            self.results.addTab(view, view.accessibleName())
        left = self._left = Splitter("events", Qt.Orientation.Vertical, {self.sources: 280, self.events: 310}, 1)
        middle = Splitter("results", Qt.Orientation.Vertical, {self.instances: 210, self.results: 380}, 1)
        panes = self._panes = Splitter(
            "simulator", Qt.Orientation.Horizontal, {left: 400, middle: 560, self.inspector: 340}, 1
        )
        for position in range(panes.count()):  # Otherwise only the middle pane shrinks when the manual opens.
            panes.setStretchFactor(position, 1)
        layout = widgets.column(self.clock_bar, self.timeline, self.notice, panes, spacing=0)
        layout.setStretch(3, 1)
        self.setLayout(layout)

    def _connect(self) -> None:
        simulation, inspector = self._simulation, self.inspector
        self.instances.changed.connect(self._watch)
        self.instances.table.selectionModel().selectionChanged.connect(self._follow_selection)
        self.instances.asked.connect(inspector.ask)
        inspector.timeline_wanted.connect(self.show_timeline)
        self.chart.changed.connect(self._watch)
        self.lanes.instance_chosen.connect(self._follow)
        self.lanes.enlarged.connect(self._enlarge)
        self.results.currentChanged.connect(lambda: self.lanes.enlarge.setChecked(False))
        self.events.on_pick(lambda row: self._show_moment(row.number))
        self.failures.on_pick(lambda row: self._show_moment(row[0]))
        self.alerts.on_pick(lambda row: self._explain(WhyAlert(row.number)))
        self.deadlines.on_pick(lambda row: self._explain(row.question))
        simulation.stopped.connect(lambda: self._show_moment(simulation.snapshot.position - 1))
        simulation.updated.connect(self._show)
        self.messages.availability_changed.connect(
            partial(self.sources.setTabVisible, self.sources.indexOf(self.messages))
        )
        self.sources.currentChanged.connect(self._share_height)
        self._session.analysed.connect(self._follow_model)

    def _share_height(self) -> None:
        """Give the Message and Random tabs more height than the others, unless the user has moved the splitter."""
        if not self._left.was_moved:
            whole, default_height = self._left.height(), self._left.usual_sizes[0]
            height = whole * 2 // 3 if self.sources.currentWidget() in (self.messages, self.traffic) else default_height
            self._left.setSizes([height, whole - height])

    def _show_moment(self, number: int) -> None:
        self.instances.table.clearSelection()  # The inspector then shows the instance that the event reached.
        self._simulation.follow(None)
        self.inspector.show_moment(number)
        self.flow.follow_moment()

    def _enlarge(self, is_enlarged: bool) -> None:
        left, middle, right = self._panes.sizes()
        for pane in (self._left, self.instances):
            pane.setVisible(not is_enlarged)
        usual_left, _, usual_right = self._panes.usual_sizes
        self._left_width = left or self._left_width or usual_left
        new_left, new_right = 0 if is_enlarged else self._left_width, right or usual_right
        self._panes.setSizes([new_left, left + middle + right - new_left - new_right, new_right])

    def _follow(self, instance: InstanceRef | None, is_of_all: bool = False) -> None:
        """Follow an instance, and drop a selection that is of another."""
        table = self.instances.table
        if [row.number for row in table.chosen[:1]] != [instance and instance.number]:
            table.clearSelection()
        self._simulation.follow(instance, is_of_all)

    def _follow_selection(self) -> None:
        snapshot, followed = self._simulation.snapshot, self._simulation.view.instance
        # A rewind to before an instance began takes its row away, and its timeline must stay.
        is_gone = followed and all(row.number != followed.number for row in snapshot.instances)
        is_rewound_away = is_gone and snapshot.position < snapshot.moment_count and not self.instances.table.chosen
        if self.isVisible() and not is_rewound_away:
            self._simulation.follow(next((row.reference for row in self.instances.table.chosen), None))

    def _explain(self, question: Question) -> None:
        """Ask a question, and let the inspector show the values of the instance that it is about."""
        self.instances.table.clearSelection()
        self._simulation.follow(None)
        self._simulation.watch(moment=None)
        self.inspector.ask(question)

    def _follow_model(self) -> None:
        if self.isVisible() and self._session.current:
            self._simulation.update_model()

    def _watch(self) -> None:
        instances = self.instances
        self.chart.set_context(instances.context)
        self._simulation.watch(
            context=instances.picker.currentData() or "",
            search=instances.search.text().strip(),
            charted=self.chart.picker.currentData() or "",
            chosen=tuple(row.number for row in instances.table.chosen),
        )

    def _show(self) -> None:
        snapshot, differences = self._simulation.snapshot, self._simulation.snapshot.differences
        if differences and differences != self.differences.rows:
            self.show_changes()
        self.differences.when_empty = _NO_EDIT if differences is None else "The last edit changed no result."
        self.events.set_rows(snapshot.events)
        self.events.choose(lambda row: row.number == self._simulation.view.moment)
        self.alerts.set_rows(snapshot.alerts)
        self.failures.set_rows(snapshot.failures)
        self.held.set_rows(snapshot.held)
        self.differences.set_rows(differences or [])
        if not snapshot.is_busy:
            self.deadlines.set_rows(snapshot.deadlines)
            self.results.setTabVisible(self.results.indexOf(self.deadlines), snapshot.deadline_count is not None)
        counts = {
            self.alerts: snapshot.alert_count,
            self.failures: snapshot.failure_count,
            self.deadlines: snapshot.deadline_count or 0,
        }
        for view in (self.alerts, self.deadlines, self.failures, self.held, self.differences):
            count = counts.get(view, len(view.rows))
            self.results.setTabText(self.results.indexOf(view), widgets.tab_title(view.accessibleName(), count))
