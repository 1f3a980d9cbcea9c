"""This module holds the list widget of the inspector's Steps and Why tabs."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from bamstudio.errors import shortened
from bamstudio.model.elements import Outline
from bamstudio.simulator.snapshot import TraceLine
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.table import Index
from bamstudio.ui.kit.theme import bold_font, theme

_ICON_AND_MARGINS = 36


class _WrappingDelegate(QStyledItemDelegate):
    """This delegate measures the height of wrapped text, allowing for the icon.

    Under a style sheet, Qt measures the text as if the icon took no room, and then cuts off its last line.
    """

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        self.initStyleOption(option, index)
        room = QRect(0, 0, cast(QListWidget, option.widget).viewport().width() - _ICON_AND_MARGINS, 0)
        needed = option.fontMetrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(room.width(), needed.height() + 6)


class TraceList(QListWidget):
    """A trace list shows the lines of an event's trace, or of the answer to a "why" question."""

    def __init__(self, name: str, has_links: bool) -> None:
        super().__init__()
        self._has_links = has_links
        self.remarks: Sequence[TraceLine] = ()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setItemDelegate(_WrappingDelegate(self))
        self.setSpacing(2)
        self.setIconSize(QSize(16, 16))
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        theme.changed.connect(self._colour)

    @property
    def current(self) -> TraceLine | None:
        return self.remarks[self.currentRow()] if 0 <= self.currentRow() < len(self.remarks) else None

    def set_lines(self, lines: Sequence[TraceLine], model: Outline) -> None:
        if lines == self.remarks:
            return
        self.remarks = lines
        self.clear()
        for line in lines:
            item = QListWidgetItem("\n".join(shortened(text, 300) for text in (line.text, line.detail) if text))
            if line.is_heading:
                item.setFont(bold_font())
            if line.severity:
                item.setIcon(icons.of_severity(line.severity))
            elif line.address is not None:
                item.setIcon(icons.of_element(model.nearest(line.address).owner))
            elif line.moment is not None:
                item.setIcon(icons.icon("clock-outline"))
                item.setFont(bold_font())
            if self._is_link(line):
                item.setToolTip(widgets.tooltip("Click to go further back" if line.question else "Click for its steps"))
            self.addItem(item)
        self._colour()

    def _is_link(self, line: TraceLine) -> bool:
        return self._has_links and (line.question is not None or line.moment is not None)

    def _colour(self) -> None:
        for position, line in enumerate(self.remarks):
            self.item(position).setForeground(theme.colour("accent" if self._is_link(line) else "text"))
