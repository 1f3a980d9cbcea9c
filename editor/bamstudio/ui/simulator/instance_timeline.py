"""This module connects the timeline of one instance to the run: a chosen mark rewinds the run and is explained."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from bamstudio.editing.edit import Place
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.lanes.data import Lane, Mark, Topic
from bamstudio.simulator.snapshot import Question, WhyAlert, WhyNotFired, WhyRule, WhyValue
from bamstudio.ui.kit import widgets
from bamstudio.ui.lanes.painting import Present
from bamstudio.ui.lanes.panel import LanesPanel
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.inspector import Inspector

_NO_INSTANCE = "Send or play events, and the life of the chosen instance is drawn here."
_BEHIND = "Out of date until the run has caught up."
_RUNNING = "The timeline is drawn when the run has caught up."


class InstanceTimeline(LanesPanel):
    """This is the Timeline tab. It asks for lanes only while it is on show."""

    enlarged = Signal(bool)
    """This says whether the tab wants the room of the panes around it."""

    def __init__(self, simulation: Controller, inspector: Inspector) -> None:
        super().__init__()
        self._simulation, self._inspector = simulation, inspector
        self._model_run = simulation.model_run
        self.to_end = widgets.icon_button("page-last", "Go forward to the end of the run", self._go_to_end)
        self.enlarge = widgets.icon_button("arrow-expand", "Enlarge the timeline", self.view.setFocus)
        self.enlarge.setCheckable(True)
        self.enlarge.toggled.connect(self.enlarged)
        self.bar.insertWidget(0, self.to_end)
        self.bar.addWidget(self.enlarge)
        self.view.viewport_changed.connect(self._ask_for_lanes)
        self.view.chosen.connect(self._explain)
        self.view.moment_chosen.connect(self._show_moment)
        self.view.opened.connect(self._open)
        simulation.updated.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask_for_lanes()
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._simulation.watch(lanes=None)

    def _ask_for_lanes(self) -> None:
        if self.isVisible() and self._simulation.view.lanes != self.view.wanted:
            self._simulation.watch(lanes=self.view.wanted)

    def _show(self) -> None:
        snapshot, loaded = self._simulation.snapshot, self._simulation.loaded
        if self._model_run is not self._simulation.model_run:
            self._model_run = self._simulation.model_run
            self.show_lanes(None, None)
        if not self.isVisible() or (snapshot.clock and snapshot.view.lanes is None):
            return
        is_rewound = snapshot.position < snapshot.moment_count
        self.view.when_empty = _RUNNING if snapshot.is_busy and snapshot.clock else _NO_INSTANCE
        self.view.show_present(Present(snapshot.clock, snapshot.position, is_rewound) if snapshot.clock else None)
        self.to_end.setEnabled(is_rewound)
        if not snapshot.is_busy and snapshot.lanes != self.view.timeline:
            self.show_lanes(snapshot.lanes, loaded.outlines[loaded.path] if loaded else None)
        self.show_summary(_BEHIND if snapshot.is_busy else "")

    def _explain(self, lane: Lane, mark: Mark) -> None:
        question = _question(self._instance.number, lane, mark)
        if question is None and mark.moment is not None:
            self._show_moment(mark.moment)
        else:
            self._rewind(mark.moment)
            self._simulation.watch(moment=mark.moment)
            self._inspector.ask(question)

    def _show_moment(self, moment: int) -> None:
        self._rewind(moment)
        self._inspector.show_moment(moment)

    def _rewind(self, moment: int | None) -> None:
        """Go to just after a moment or, for what has yet to come, to the end."""
        simulation = self._simulation
        self.instance_chosen.emit(self._instance)  # Otherwise the views would turn to whichever the moment reached.
        simulation.seek(simulation.snapshot.moment_count if moment is None else moment + 1)

    def _go_to_end(self) -> None:
        self._simulation.seek(self._simulation.snapshot.moment_count)

    def _open(self, lane: Lane) -> None:
        if lane.child:
            self.instance_chosen.emit(lane.child)
        elif (loaded := self._simulation.loaded) and lane.address is not None:
            self._inspector.opened.emit(Place.of(loaded.outlines[loaded.path].nearest(lane.address)))

    @property
    def _instance(self) -> InstanceRef:
        assert self.view.timeline
        return self.view.timeline.instance


def _question(instance: int, lane: Lane, mark: Mark) -> Question | None:
    """Return the question that explains a mark, or None if the steps of its moment do."""
    if mark.alert is not None:
        return WhyAlert(mark.alert)
    if lane.topic is Topic.RULE or mark.episode is not None:
        return WhyRule(instance, lane.element, mark.episode, mark.moment)
    if lane.topic is Topic.LIMIT:
        return WhyNotFired(instance, lane.element)
    return WhyValue(instance, lane.element) if lane.topic in (Topic.VALUE, Topic.STOPWATCH) else None
