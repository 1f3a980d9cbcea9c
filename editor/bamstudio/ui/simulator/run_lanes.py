"""This module connects a timeline to the run, so that it shows the instance that is followed."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent

from bamstudio.editing.edit import Place
from bamstudio.simulator.lanes.data import Lane
from bamstudio.ui.lanes.painting import Present
from bamstudio.ui.lanes.panel import LanesPanel
from bamstudio.ui.simulator.controller import Controller

_BEHIND = "Out of date until the run has caught up."
_RUNNING = "The timeline is drawn when the run has caught up."


class RunLanes(LanesPanel):
    """This panel asks the run for lanes, and only while it is on show."""

    form_wanted = Signal(Place)

    def __init__(self, simulation: Controller, when_empty: str) -> None:
        super().__init__()
        self._simulation, self._when_empty = simulation, when_empty
        self._model_run = simulation.model_run
        self.view.viewport_changed.connect(self._ask_for_lanes)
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
        self.view.when_empty = _RUNNING if snapshot.is_busy and snapshot.clock else self._when_empty
        self.view.show_present(Present(snapshot.clock, snapshot.position, is_rewound) if snapshot.clock else None)
        if not snapshot.is_busy and snapshot.lanes != self.view.timeline:
            self.show_lanes(snapshot.lanes, loaded.outlines[loaded.path] if loaded else None)
        self.show_summary(_BEHIND if snapshot.is_busy else "")

    def _open(self, lane: Lane) -> None:
        if lane.child:
            self.instance_chosen.emit(lane.child)
        elif (loaded := self._simulation.loaded) and lane.address is not None:
            self.form_wanted.emit(Place.of(loaded.outlines[loaded.path].nearest(lane.address)))
