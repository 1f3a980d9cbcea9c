"""This module defines the popup in which the user types to narrow a list, and picks one of its entries."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from bamstudio.ui.kit.suggestion_list import SuggestionList


class SearchPopup(QFrame):
    """A search popup passes the keys of its line on to its list, and closes on Escape or when it loses the focus."""

    def __init__(self, parent: QWidget, name: str, choices: SuggestionList) -> None:
        super().__init__(parent)
        self.line, self.list = QLineEdit(), choices
        self.line.setAccessibleName(name)
        self.line.installEventFilter(self)
        self.setProperty("role", "popup")

    def dismiss(self) -> None:
        """Close the popup. A subclass first hands the focus back."""
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.hide()
        if not (event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)):
            return False
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
            return True
        return self.list.take_key(event)
