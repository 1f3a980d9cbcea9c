"""The window's combo box."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy


class Picker(QComboBox):
    """A combo box that the wheel scrolls past, and whose longest entry does not widen the page."""

    opening = Signal()
    """The user is about to choose, with the list or with keys."""

    def __init__(self, name: str, characters: int = 12) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(20)
        self._offered: list[tuple[str, str]] = []

    def offer(
        self, wordings: dict[str, str], chosen: str | None = None, pictures: dict[str, QIcon] | None = None
    ) -> None:
        """Each entry's data is its key. With nothing `chosen`, the present entry stays, or else the first is taken."""
        wanted = self.currentData() if chosen is None else chosen
        if list(wordings.items()) != self._offered:
            self._offered = list(wordings.items())
            self.clear()
            for key, wording in self._offered:
                self.addItem((pictures or {}).get(key, QIcon()), wording, key)
        self.setCurrentIndex(max(self.findData(wanted), 0 if chosen is None else -1))

    def showPopup(self) -> None:
        self.opening.emit()
        super().showPopup()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.opening.emit()
        super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
