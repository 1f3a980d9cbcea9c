"""The simulation's clock, and the controls that move it."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QToolBar, QWidget

from bamstudio.errors import InputError
from bamstudio.expressions.display import readable
from bamstudio.simulation.live.inputs import MoveBy
from bamstudio.simulation.live.typed_times import typed_move
from bamstudio.ui.actions.commands import Commands
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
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
_STEPS = (timedelta(minutes=10), timedelta(hours=1), timedelta(days=1))
_LENGTH_OR_TIME = "Write a length, such as 35 min or PT35M, or a time, such as 14:30 or 2026-03-29 14:30."


class ClockBar(QToolBar):
    def __init__(self, simulation: Controller, commands: Commands, tools: Sequence[QWidget] = ()) -> None:
        """Other `tools` take the place of those for advancing the clock and saving a test."""
        super().__init__(iconSize=QSize(20, 20))
        self._simulation = simulation
        self._play = commands["Play or Pause"]
        self.clock = widgets.label(role="heading")
        self.clock.setFont(code_font())
        self.clock.setMinimumWidth(self.clock.fontMetrics().horizontalAdvance("0" * 25))
        self.clock.setIndent(6)
        self.speed = Picker("Speed", characters=13)
        self.speed.activated.connect(lambda: simulation.set_speed(_SPEEDS[self.speed.currentData()]))
        self.steps = [widgets.button(f"+{readable(step)}", partial(simulation.add, MoveBy(step))) for step in _STEPS]
        self.advance = QLineEdit(placeholderText="Advance by 35 min, or to 14:30")
        self.advance.setAccessibleName("Advance the clock")
        self.advance.setToolTip(widgets.tooltip(_LENGTH_OR_TIME))
        self.advance.setMaximumWidth(230)
        self.advance.returnPressed.connect(self._advance)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

        self.addWidget(self.clock)
        self.addActions([self._play, commands["Next"], commands["Next Timer"], commands["Reset"]])
        self.addWidget(self.speed)
        self.addSeparator()
        self.save_button = widgets.button("Save as a test…", commands["Save as a Test"].trigger)
        for widget in (*tools[:1], gap, *tools[1:]) if tools else (*self.steps, self.advance, gap, self.save_button):
            self.addWidget(widget)
        simulation.updated.connect(self._show)
        simulation.changed.connect(self._show)

    def _advance(self) -> None:
        simulation = self._simulation
        try:
            simulation.add(typed_move(self.advance.text(), simulation.snapshot.clock or simulation.setup.start))
        except InputError as error:
            simulation.complaint = f"{error} {_LENGTH_OR_TIME}"
            simulation.updated.emit()
        self.advance.selectAll()

    def _show(self) -> None:
        simulation = self._simulation
        snapshot = simulation.snapshot
        self.clock.setText(f"{readable(snapshot.clock)} UTC" if snapshot.clock else "Not started")
        if not self.speed.view().isVisible():
            chosen = next(name for name, speed in _SPEEDS.items() if speed == simulation.speed)
            self.speed.offer({name: name for name in _SPEEDS}, chosen)
        is_moving = simulation.is_playing or snapshot.is_busy
        self._play.setIcon(icons.icon("pause" if is_moving else "play", icons.GOOD))
        self.save_button.setEnabled(snapshot.position > 0)
        for control in (*self.steps, self.speed, self.advance):
            control.setEnabled(simulation.is_ready)
