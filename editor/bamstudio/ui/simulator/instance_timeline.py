"""This module connects the timeline of one instance to the run: a chosen mark rewinds the run and is explained."""

from PySide6.QtCore import Signal

from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.lanes.data import Lane, Mark, Topic
from bamstudio.simulator.snapshot import Question, WhyAlert, WhyNotFired, WhyRule, WhyValue
from bamstudio.ui.kit import widgets
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.inspector import Inspector
from bamstudio.ui.simulator.run_lanes import RunLanes

_NO_INSTANCE = "Send or play events, and the life of the chosen instance is drawn here."


class InstanceTimeline(RunLanes):
    """This is the Timeline tab of the Simulate mode."""

    enlarged = Signal(bool)
    """This says whether the tab wants the room of the panes around it."""

    def __init__(self, simulation: Controller, inspector: Inspector) -> None:
        super().__init__(simulation, _NO_INSTANCE)
        self._inspector = inspector
        self.to_end = widgets.icon_button("page-last", "Go forward to the end of the run", self._go_to_end)
        self.enlarge = widgets.icon_button("arrow-expand", "Enlarge the timeline", self.view.setFocus)
        self.enlarge.setCheckable(True)
        self.enlarge.toggled.connect(self.enlarged)
        self.bar.insertWidget(0, self.to_end)
        self.bar.addWidget(self.enlarge)
        self.view.chosen.connect(self._explain)
        self.view.moment_chosen.connect(self._show_moment)
        self.form_wanted.connect(inspector.opened)

    def _show(self) -> None:
        super()._show()
        self.to_end.setEnabled(self._simulation.snapshot.position < self._simulation.snapshot.moment_count)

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
