"""This module holds the pane that shows one case: its timeline, and beneath that its events in order."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.editing.edit import Place
from bamstudio.explore.case_list import CaseSteps, StepRow
from bamstudio.simulator.lanes.data import Lane, Mark, Topic
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.simulator.run_lanes import RunLanes

_STEP_COLUMNS: list[Column[StepRow]] = [
    Column("Time", lambda step: step.time, 156),
    Column("After", lambda step: step.since_previous, 100, is_number=True),
    Column("Activity", lambda step: step.name),
]


class CasePanel(QWidget):
    """This pane shows the case that the simulation follows. It never rewinds the run, on which all figures rest."""

    closed = Signal()
    simulation_wanted = Signal()
    """This is emitted when the case is to be shown in the Simulate mode."""
    form_wanted = Signal(Place)

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._explorer = explorer
        self._shown: CaseSteps | None = None
        self.lanes = RunLanes(explorer.simulation, "This case is not in the run.")
        self.lanes.view.choosing_words = "Find Its &Event"
        why = widgets.icon_button("play-circle-outline", "Ask why, in Simulate", self.simulation_wanted.emit)
        self.lanes.bar.addWidget(why)
        self.test = widgets.icon_button("flask-plus-outline", "Make a test of this case", self._make_test)
        self.lanes.bar.addWidget(self.test)
        self.lanes.bar.addWidget(widgets.icon_button("close", "Close the case (Esc)", self.dismiss))
        self.steps = TableView("Events of the case", "", _STEP_COLUMNS)
        self.note = widgets.label(role="muted")
        self.note.setContentsMargins(8, 2, 8, 2)
        below = widgets.panel(widgets.column(self.steps, self.note, spacing=0))
        self.setLayout(widgets.column(Splitter("case", Qt.Orientation.Vertical, {self.lanes: 390, below: 200}, 0)))
        self.setMinimumWidth(320)
        self.setFocusProxy(self.lanes)
        self.lanes.instance_chosen.connect(explorer.simulation.follow)
        self.lanes.form_wanted.connect(self.form_wanted)
        self.lanes.view.chosen.connect(self._find_step)
        explorer.answered.connect(self._show)

    def dismiss(self) -> None:
        self.hide()
        self._explorer.simulation.follow(None, is_of_all=True)
        self.closed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.ask(self)

    def _show(self) -> None:
        explorer = self._explorer
        if explorer.simulation.view.instance is None:  # The run has been reset, or another mode has let the case go.
            self.hide()
        if not self.isVisible() or explorer.simulation.snapshot.is_busy:
            return
        # The timeline knows the case's number in the present run, which a replay may have changed.
        timeline = explorer.simulation.snapshot.lanes
        query = CaseSteps(timeline.instance.number) if timeline else None
        explorer.ask(self, *[query] if query else [])
        if query and explorer.exploration is None and self._shown == query:
            return  # Only the filter has changed.
        self._shown = query
        steps, total = (explorer.answer(query) if query else None) or ([], 0)
        self.steps.set_rows(steps)
        self.note.setText(f"These are the latest {len(steps):,} of {total:,} events.")
        self.note.setVisible(len(steps) < total)

    def _make_test(self) -> None:
        if case := self._explorer.simulation.view.instance:
            self._explorer.simulation.write_tests(case)

    def _find_step(self, lane: Lane, mark: Mark) -> None:
        """Select the event of a mark or else, as for a limit that was passed, the last one before it."""
        earlier = [step for step in self.steps.rows if step.time <= mark.start]
        own = [step for step in earlier if lane.topic is Topic.EVENTS and step.activity == lane.name]
        self.steps.choose(lambda step: any(step is found for found in (own or earlier)[-1:]))
