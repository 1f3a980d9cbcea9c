"""This module defines the lists of links that lead from a form to other elements."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from bamstudio.editing.edit import Place
from bamstudio.errors import shortened
from bamstudio.model.elements import Element
from bamstudio.ui.kit import icons
from bamstudio.ui.session import Session

_MAX_LINKS = 60


class ElementLinks(QListWidget):
    """This list shows elements as links that wrap like words, and grows to as many lines as they need."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self._entries: list[tuple[str, icons.IconStyle, Place]] = []
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setWrapping(True)
        self.setIconSize(QSize(16, 16))
        self.setProperty("role", "links")
        self.setAccessibleName(name)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(self._go)
        self.itemActivated.connect(self._go)
        self.hide()

    def show_elements(self, elements: Sequence[Element]) -> None:
        entries = [(element.name, icons.icon_style_of(element), Place.of(element)) for element in elements[:_MAX_LINKS]]
        if entries == self._entries:
            return
        self._entries = entries
        self.clear()
        for name, style, _ in entries:
            item = QListWidgetItem(icons.icon(*style), shortened(" ".join(name.split()), 50), self)
            item.setSizeHint(QSize(self.fontMetrics().horizontalAdvance(item.text()) + 44, self._line_height))
        if len(elements) > _MAX_LINKS:
            QListWidgetItem(f"and {len(elements) - _MAX_LINKS:,} more", self).setFlags(Qt.ItemFlag.NoItemFlags)
        self.setVisible(bool(entries))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + 10

    def _fit(self) -> None:
        if self.count():
            self.doItemsLayout()
            self.setFixedHeight(self.visualItemRect(self.item(self.count() - 1)).top() + self._line_height)

    def _go(self, item: QListWidgetItem) -> None:
        if self.row(item) < len(self._entries):
            self._session.select(self._entries[self.row(item)][2])
