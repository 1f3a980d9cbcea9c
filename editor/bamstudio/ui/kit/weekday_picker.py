"""This module defines the control for choosing days of the week."""

from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolButton, QWidget

from bamstudio.expressions.errors import EvaluationError
from bamstudio.model.calendars import WEEKDAYS, weekdays
from bamstudio.ui.kit import widgets


class WeekdayPicker(QWidget):
    """This row of seven toggle buttons shows and edits a space-separated list of weekdays."""

    changed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._buttons = [QToolButton(self) for _ in WEEKDAYS]
        for button, name in zip(self._buttons, WEEKDAYS, strict=True):
            button.setText(name[:2])
            button.setAccessibleName(name)
            button.setCheckable(True)
            button.setProperty("role", "toggle")
            button.clicked.connect(lambda: self.changed.emit(self.text))
        self.setLayout(widgets.row(*self._buttons, None, spacing=2))
        self.setFocusProxy(self._buttons[0])

    @property
    def text(self) -> str:
        return " ".join(name for name, button in zip(WEEKDAYS, self._buttons, strict=True) if button.isChecked())

    def show_days(self, text: str) -> None:
        chosen = []
        with suppress(EvaluationError):
            chosen = weekdays(text)
        for number, button in enumerate(self._buttons):
            button.setChecked(number in chosen)
