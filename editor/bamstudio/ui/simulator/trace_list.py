"""A list of the lines of a trace or of an answer."""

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


class _Wrapping(QStyledItemDelegate):
    """Under a style sheet, Qt measures wrapped text as if the icon took no room, and then cuts off its last line."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        self.initStyleOption(option, index)
        room = QRect(0, 0, cast(QListWidget, option.widget).viewport().width() - _ICON_AND_MARGINS, 0)
        needed = option.fontMetrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(room.width(), needed.height() + 6)


class TraceList(QListWidget):
    def __init__(self, name: str, has_links: bool) -> None:
        super().__init__()
        self._has_links = has_links
        self.remarks: Sequence[TraceLine] = ()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setItemDelegate(_Wrapping(self))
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

    def set_lines(self, remarks: Sequence[TraceLine], model: Outline) -> None:
        if remarks == self.remarks:
            return
        self.remarks = remarks
        self.clear()
        for remark in remarks:
            item = QListWidgetItem("\n".join(shortened(line, 300) for line in (remark.text, remark.detail) if line))
            if remark.address is not None:
                item.setIcon(icons.of_element(model.nearest(remark.address).owner))
            elif remark.moment is not None:
                item.setIcon(icons.icon("clock-outline"))
                item.setFont(bold_font())
            if self._is_link(remark):
                item.setToolTip(
                    widgets.tooltip("Click to go further back" if remark.question else "Click for its steps")
                )
            self.addItem(item)
        self._colour()

    def _is_link(self, remark: TraceLine) -> bool:
        return self._has_links and (remark.question is not None or remark.moment is not None)

    def _colour(self) -> None:
        for position, remark in enumerate(self.remarks):
            self.item(position).setForeground(theme.colour("accent" if self._is_link(remark) else "text"))
