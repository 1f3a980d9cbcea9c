"""This module holds the toolbar that the Simulate and Dashboard modes share."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QToolBar, QWidget

from bamstudio.expressions.local_times import time_with_zone
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.theme import code_font
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.playback import SPEEDS


class ClockBar(QToolBar):
    """The clock bar shows the simulation's time, with the controls that play it, step it and set its speed."""

    def __init__(self, simulation: Controller, commands: Commands, *tools: QWidget) -> None:
        super().__init__(iconSize=QSize(20, 20))
        self._simulation = simulation
        self._play = commands["Play or Pause"]
        self.clock = widgets.label(role="heading")
        self.clock.setFont(code_font())
        self.clock.setMinimumWidth(self.clock.fontMetrics().horizontalAdvance("0" * 25))
        self.clock.setIndent(6)
        self.speed = Picker("Speed", characters=11)
        self.speed.activated.connect(lambda: simulation.set_speed(SPEEDS[self.speed.currentData()]))
        self.addWidget(self.clock)
        self.addActions([self._play, *(commands[name] for name in ("Previous", "Next", "Next Timer", "Reset"))])
        self.addWidget(self.speed)
        self.addSeparator()
        for widget in tools:
            self.addWidget(widget)
        self.staleness = widgets.label(role="warning-text")
        self.staleness.setIndent(8)
        self.addWidget(self.staleness)
        simulation.updated.connect(self._show)
        simulation.changed.connect(self._show)

    def _show(self) -> None:
        simulation = self._simulation
        snapshot = simulation.snapshot
        before_start = "Reading the events…" if simulation.is_reading else "Not started"
        self.clock.setText(time_with_zone(snapshot.clock, snapshot.zone) if snapshot.clock else before_start)
        if not self.speed.view().isVisible():
            chosen = next(name for name, speed in SPEEDS.items() if speed == simulation.speed)
            self.speed.offer({name: name for name in SPEEDS}, chosen)
        is_moving = simulation.is_playing or snapshot.is_busy
        self._play.setIcon(icons.icon("pause" if is_moving else "play", icons.GOOD))
        self.staleness.setText("Out of date" if simulation.is_out_of_date and snapshot.clock else "")
        self.speed.setEnabled(simulation.is_ready)
