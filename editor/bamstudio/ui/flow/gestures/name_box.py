"""This module defines the text box in which a node or a group is renamed in place."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QGraphicsView, QLineEdit

_MIN_WIDTH = 180


class NameBox(QLineEdit):
    """This box lies over a name. Enter or a click elsewhere keeps what was typed, and Escape drops it."""

    def __init__(self, canvas: QGraphicsView) -> None:
        super().__init__(canvas.viewport())
        self._canvas = canvas
        self._rename: Callable[[str], object] | None = None
        self.setAccessibleName("New name")
        self.hide()

    def open(self, name: str, area: QRectF, rename: Callable[[str], object]) -> None:
        """Show the box at the top of an area of the scene."""
        place = self._canvas.mapFromScene(area).boundingRect()
        self._rename = rename
        self.setText(name)
        self.setGeometry(place.left(), place.top(), max(place.width(), _MIN_WIDTH), self.sizeHint().height())
        self.show()
        self.selectAll()
        self.setFocus()

    def dismiss(self) -> None:
        self._rename = None
        if self.hasFocus():
            self._canvas.setFocus()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._keep()
        else:
            super().keyPressEvent(event)
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._keep()

    def _keep(self) -> None:
        rename, name = self._rename, self.text().strip()
        self.dismiss()
        if rename and name and self.isModified():
            rename(name)
