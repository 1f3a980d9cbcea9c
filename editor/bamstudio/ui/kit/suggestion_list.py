"""This module defines the list of suggestions that the command palette and content assist show."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from bamstudio.ui.kit.theme import theme

_MAX_TEXT_WIDTH = 430
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -8, Qt.Key.Key_PageDown: 8}


class SuggestionList(QTreeWidget):
    """This list never takes the focus. The user picks a row with a click, or with keys pressed in another widget."""

    picked = Signal(int)

    def __init__(self, name: str, parent: QWidget | None = None, visible_rows: int = 9) -> None:
        super().__init__(parent, columnCount=2)
        self._visible_rows = visible_rows
        self.setAccessibleName(name)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.itemClicked.connect(lambda item: self.picked.emit(self.indexOfTopLevelItem(item)))

    def set_entries(self, entries: Iterable[tuple[QIcon, str, str]]) -> None:
        """Replace the rows with these (icon, text, detail) entries, and select the first."""
        self.clear()
        for icon, text, detail in entries:
            item = QTreeWidgetItem(self, [f"{text}   ", detail])
            item.setIcon(0, icon)
            item.setForeground(1, theme.colour("muted"))
        self.setColumnWidth(0, min(self.sizeHintForColumn(0), _MAX_TEXT_WIDTH))
        rows = min(self.topLevelItemCount(), self._visible_rows)
        self.setFixedHeight(rows * self.sizeHintForRow(0) + 2 * self.frameWidth())
        self.setCurrentIndex(self.model().index(0, 0))

    def take_key(self, event: QKeyEvent) -> bool:
        """Handle a key that moves through the list or picks a row, and return whether it was such a key."""
        row, count, key = self.currentIndex().row(), self.topLevelItemCount(), Qt.Key(event.key())
        if count and key in _STEPS:
            self.setCurrentIndex(self.model().index(max(0, min(row + _STEPS[key], count - 1)), 0))
        elif count and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab):
            self.picked.emit(row)
        else:
            return False
        return True
