"""The simulation's clock, and the controls that move it."""

from datetime import timedelta
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QToolBar

from bamstudio.expressions.display import readable
from bamstudio.simulation.live.inputs import MoveBy
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.theme import code_font
from bamstudio.ui.simulator.controller import Controller

_SPEEDS = {
    "Real time": timedelta(seconds=1),
    "1 min a second": timedelta(minutes=1),
    "10 min a second": timedelta(minutes=10),
    "1 h a second": timedelta(hours=1),
    "1 day a second": timedelta(days=1),
    "Full speed": None,
}
_STEPS = (timedelta(minutes=1), timedelta(minutes=10), timedelta(hours=1), timedelta(days=1))
_PROGRESS_STEPS = 1000


class ClockBar(QToolBar):
    def __init__(self, simulation: Controller, commands: Commands) -> None:
        super().__init__(iconSize=QSize(20, 20))
        self._simulation = simulation
        self._play = commands["Play or Pause"]
        self.clock = widgets.label(role="heading")
        self.clock.setFont(code_font())
        self.clock.setMinimumWidth(self.clock.fontMetrics().horizontalAdvance("0" * 25))
        self.clock.setIndent(6)
        self.speed = widgets.Picker("Speed", characters=13)
        usual = next(name for name, speed in _SPEEDS.items() if speed == simulation.speed)
        self.speed.offer({name: name for name in _SPEEDS}, usual)
        self.speed.activated.connect(lambda: simulation.set_speed(_SPEEDS[self.speed.currentData()]))
        self.steps = [widgets.button(f"+{readable(step)}", partial(self._step, step)) for step in _STEPS]
        self._progress = QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False)
        self._progress.setAccessibleName("How much of the file has been played")
        ending = widgets.panel(widgets.row(self._progress, margins=(12, 0, 12, 0)))
        ending.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

        self.addWidget(self.clock)
        self.addActions([self._play, commands["Next"], commands["Reset"]])
        self.addWidget(self.speed)
        self.addSeparator()
        for widget in (*self.steps, ending):
            self.addWidget(widget)
        simulation.updated.connect(self._show)
        simulation.changed.connect(self._show)

    def _step(self, length: timedelta) -> None:
        self._simulation.add(MoveBy(length))

    def _show(self) -> None:
        simulation = self._simulation
        snapshot = simulation.snapshot
        self.clock.setText(f"{readable(snapshot.clock)} UTC" if snapshot.clock else "Not started")
        is_moving = simulation.is_playing or snapshot.is_busy
        self._play.setIcon(icons.icon("pause" if is_moving else "play", icons.GOOD))
        self._progress.setVisible(snapshot.feed_share is not None)
        self._progress.setValue(round((snapshot.feed_share or 0) * _PROGRESS_STEPS))
        for control in (*self.steps, self.speed):
            control.setEnabled(simulation.is_ready)
