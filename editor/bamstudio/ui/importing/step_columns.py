"""Asks which columns hold the times of steps, for a table that has one row for each case."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from bamstudio.errors import shortened
from bamstudio.events.readers.options import ReadOptions
from bamstudio.importing.logs.column_roles import guess_steps, possible_steps
from bamstudio.importing.logs.sample import Sample
from bamstudio.ui.kit import widgets

_QUESTION = "If each row is a whole case, tick the columns that hold the times of its steps. Each gives an activity."
_IN_A_LINE = 5


class StepColumns(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout()
        self._grid.setColumnStretch(_IN_A_LINE, 1)
        self._grid.setHorizontalSpacing(16)
        self.setLayout(widgets.column(widgets.label(_QUESTION, "help", wraps=True), self._grid, spacing=4))
        self.hide()

    @property
    def chosen(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked())

    def offer(self, sample: Sample, options: ReadOptions) -> None:
        """The user's ticks stay for as long as the columns with times are the same."""
        names = possible_steps(sample, options)
        if names == list(self.boxes):
            return
        for box in self.boxes.values():
            box.hide()
            box.deleteLater()
        self.boxes, guessed = {}, guess_steps(sample, options)
        for position, name in enumerate(names):
            box = self.boxes[name] = QCheckBox(widgets.without_mnemonic(shortened(name, 24)))
            box.setChecked(name in guessed)
            box.clicked.connect(self.changed)
            self._grid.addWidget(box, *divmod(position, _IN_A_LINE))
        self.setVisible(len(names) > 1)
