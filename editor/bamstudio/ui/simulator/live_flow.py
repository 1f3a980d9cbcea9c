"""This module holds the simulator's Flow tab."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.expressions.display import readable
from bamstudio.ui.flow.live.layer import LiveLayer
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.instance_picker import InstancePicker


class LiveFlow(QWidget):
    """The live flow is the canvas without its editing tools. It shows the state just after the chosen event."""

    def __init__(self, session: Session, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self.setAccessibleName("Flow")
        self.view = FlowView(session, shows_whole=True)
        self.live = LiveLayer(self.view, session, simulation)
        self.picker, self.when = InstancePicker(simulation), ElidedLabel("muted")
        fit = widgets.icon_button("fit-to-screen-outline", "Fit", self.view.fit_all)
        bar = widgets.row(self.picker, self.when, fit, margins=(8, 2, 8, 2))
        bar.setStretch(1, 1)
        self.setLayout(widgets.column(bar, self.view, spacing=0))
        simulation.updated.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self.follow_moment()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._simulation.watch(live=None)

    def follow_moment(self) -> None:
        """Ask for the figures as of the event that is chosen in the list."""
        if self.isVisible():
            self._simulation.watch_live(moment=self._simulation.view.moment)

    def _show(self) -> None:
        snapshot = self._simulation.snapshot
        self.follow_moment()
        moment = snapshot.view.live.moment if snapshot.view.live else None
        past = next((row for row in snapshot.events[1:] if row.number == moment), None)
        self.when.setText(f"As of {past.name} at {readable(past.time)}" if past else "")
