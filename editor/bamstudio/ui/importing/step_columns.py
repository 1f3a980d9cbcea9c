"""This module holds the part of the Columns page for logs that have one row for each case."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from bamstudio.errors import shortened
from bamstudio.importing.logs.column_roles import guess_steps, possible_steps
from bamstudio.importing.logs.sample import Sample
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
        self.setLayout(widgets.column(widgets.label(_QUESTION, "help", wraps=True), self._grid, spacing=4))
        self.hide()

    @property
    def chosen(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked())

    def show_sample(self, sample: Sample) -> None:
        """List the sample's columns of times. The user's ticks stay for as long as those columns are the same."""
        names = possible_steps(sample)
        if names == list(self.boxes):
            return
        for box in self.boxes.values():
            box.hide()
            box.deleteLater()
        self.boxes, guessed = {}, guess_steps(sample)
        for position, name in enumerate(names):
            box = self.boxes[name] = QCheckBox(widgets.without_mnemonic(shortened(name, 24)))
            box.setChecked(name in guessed)
            box.clicked.connect(self.changed)
            self._grid.addWidget(box, *divmod(position, _BOXES_PER_ROW))
        self.setVisible(len(names) > 1)
