"""This module defines the combo box that all views use."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy


class Picker(QComboBox):
    """A picker is a combo box that ignores the mouse wheel, and whose longest entry does not widen the page."""

    opening = Signal()
    """This is emitted just before the user chooses, whether from the list or with keys."""

    def __init__(self, name: str, characters: int = 12) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(20)
        self._choices: list[tuple[str, str]] = []

    def offer(
        self, labels: dict[str, str], chosen: str | None = None, pictures: dict[str, QIcon] | None = None
    ) -> None:
        """Set the entries from a map of keys to labels, and select the key `chosen`.

        Each entry's data is its key. If `chosen` is None, the current entry stays selected, or else the first is
        selected.
        """
        wanted = self.currentData() if chosen is None else chosen
        if list(labels.items()) != self._choices:
            self._choices = list(labels.items())
            self.clear()
            for key, label in self._choices:
                self.addItem((pictures or {}).get(key, QIcon()), label, key)
        self.setCurrentIndex(max(self.findData(wanted), 0 if chosen is None else -1))

    def showPopup(self) -> None:
        self.opening.emit()
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.opening.emit()
        super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
