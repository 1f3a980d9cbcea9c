"""This module holds the part of the Columns page for logs that have one row for each case."""

from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from bamstudio.errors import shortened
from bamstudio.importing.logs.step_guess import StepGuess
from bamstudio.ui.advice import WIZARD_ADVICE
from bamstudio.ui.kit import widgets

_QUESTION = "If each row is a whole case, tick the columns that hold the times of its steps. Each gives an activity."
_BOXES_PER_ROW = 5


class StepColumns(QWidget):
    """This widget has a checkbox for each column of times, for the user to tick those that are steps of a case."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout()
        self._grid.setColumnStretch(_BOXES_PER_ROW, 1)
        self._grid.setHorizontalSpacing(16)
        self.doubt = widgets.label(role="warning-text", wraps=True)
        self.setLayout(widgets.column(widgets.label(_QUESTION, "help", wraps=True), self._grid, self.doubt, spacing=4))
        self.hide()

    @property
    def chosen(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked())

    def show_columns(self, names: list[str], chosen: Collection[str], guess: StepGuess) -> None:
        """List the columns of times, tick the chosen ones, and ask about those that the guess leaves open."""
        self.doubt.setText(str(guess.error().advised(WIZARD_ADVICE)) if guess.doubtful else "")
        self.doubt.setVisible(bool(guess.doubtful))
        if names != list(self.boxes):
            widgets.clear(self._grid)
            self.boxes = {name: QCheckBox(widgets.without_mnemonic(shortened(name, 24))) for name in names}
            for position, box in enumerate(self.boxes.values()):
                box.clicked.connect(self.changed)
                self._grid.addWidget(box, *divmod(position, _BOXES_PER_ROW))
        for name, box in self.boxes.items():
            box.setChecked(name in chosen)
        self.setVisible(len(names) > 1)
