"""This module defines the box in which the user searches for what to add, or for a node to link to."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from bamstudio.ui.frame.palette import PaletteEntry
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.search_popup import SearchPopup
from bamstudio.ui.kit.suggestion_list import SuggestionList

_WIDTH, _MARGIN = 560, 6
_MAX_ENTRIES = 100


class SearchBox(SearchPopup):
    """This box opens at a point of the canvas, and narrows its list as the user types."""

    closed = Signal()

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas, "Search", SuggestionList("Choices", visible_rows=10))
        self._canvas = canvas
        self._find: Callable[[str], list[PaletteEntry]] = _nothing
        self._corner = QPoint()
        self.shown: list[PaletteEntry] = []
        self.list.setTextElideMode(Qt.TextElideMode.ElideRight)
        self._no_entries = widgets.label("Nothing fits these words.", "muted")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setLayout(widgets.column(self.line, self.list, self._no_entries, margins=(_MARGIN,) * 4))
        self.hide()
        self.line.textEdited.connect(self._filter)
        self.list.picked.connect(self._take)

    def open(self, prompt: str, find: Callable[[str], list[PaletteEntry]], on_screen: QPoint) -> None:
        """Show the box with its top left at a screen position. `find` returns the entries that fit a query."""
        window = self._canvas.window()
        self.hide()
        if self.parent() is not window:
            self.setParent(window)  # It may then reach beyond a narrow canvas.
        self._find, self._corner = find, window.mapFromGlobal(on_screen)
        self.line.setPlaceholderText(prompt)
        self.line.clear()
        self._filter()
        self._corner = self.pos()  # The line must not move as the list gets shorter.
        self.show()
        self.raise_()
        self.line.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._find, self.shown = _nothing, []  # They would keep a whole snapshot in memory.
        self.closed.emit()

    def dismiss(self) -> None:
        if self.isVisible():
            self._canvas.setFocus()
            self.hide()

    def _filter(self) -> None:
        self.shown = self._find(self.line.text())[:_MAX_ENTRIES]
        self.list.set_entries(entry[:3] for entry in self.shown)
        self.list.setVisible(bool(self.shown))
        self._no_entries.setVisible(not self.shown)
        below = self.list.height() if self.shown else self._no_entries.sizeHint().height()
        height, room = self.line.sizeHint().height() + below + 3 * _MARGIN + 2, self.window().size()
        left = max(0, min(self._corner.x(), room.width() - _WIDTH - _MARGIN))
        top = max(0, min(self._corner.y(), room.height() - height - _MARGIN))
        self.setGeometry(left, top, _WIDTH, height)

    def _take(self, row: int) -> None:
        entry = self.shown[row]
        self.dismiss()
        entry.callback()


def _nothing(_query: str) -> list[PaletteEntry]:
    return []
