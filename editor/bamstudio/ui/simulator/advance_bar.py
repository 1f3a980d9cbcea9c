"""This module holds the controls that advance the simulation's clock."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from bamstudio.errors import InputError
from bamstudio.expressions.display import readable
from bamstudio.replay.inputs import Advance
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.time_input import typed_move
from bamstudio.ui.simulator.controller import Controller

_STEPS = (timedelta(minutes=10), timedelta(hours=1), timedelta(days=1))
_HINT = "Advance by 35 min, or to 14:30"
_DURATION_OR_TIME = "Write a duration, such as 35 min or PT35M, or a time, such as 14:30 or 2026-03-29 14:30."


class AdvanceBar(QWidget):
    """The advance bar has buttons and a field that move the simulation's clock by a duration, or to a time."""

    def __init__(
        self, simulation: Controller, steps: Sequence[timedelta] = _STEPS, hint: str = _HINT, width: int = 230
    ) -> None:
        super().__init__()
        self._simulation = simulation
        buttons = [widgets.button(f"+{readable(step)}", partial(simulation.add, Advance(step))) for step in steps]
        self.line = QLineEdit(placeholderText=hint)
        self.line.setAccessibleName("Advance the clock")
        self.line.setToolTip(widgets.tooltip(_DURATION_OR_TIME))
        self.line.setMaximumWidth(width)
        self.line.returnPressed.connect(self._advance)
        self.setLayout(widgets.row(*buttons, self.line, spacing=4))
        self.setEnabled(simulation.is_ready)
        simulation.changed.connect(lambda: self.setEnabled(simulation.is_ready))

    def _advance(self) -> None:
        simulation, snapshot = self._simulation, self._simulation.snapshot
        try:
            simulation.add(
                typed_move(self.line.text(), snapshot.clock or simulation.model_run.options.start, simulation.zone)
            )
        except InputError as error:
            simulation.show_error(f"{error} {_DURATION_OR_TIME}")
        self.line.selectAll()
