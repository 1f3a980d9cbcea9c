"""This module holds the list widget of the inspector's Steps and Why tabs."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from bamstudio.errors import shortened
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Outline
from bamstudio.simulator.snapshot import TraceLine
from bamstudio.simulator.stories.episodes import Change
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.table import Index
from bamstudio.ui.kit.theme import bold_font, theme
from bamstudio.validation.problems import Severity

_ICON_AND_MARGINS, _TEXT_INDENT = 36, 25
_CHANGE_STYLES = {
    Change.OPENED: icons.ICON_STYLES[rule_kinds.FROM],
    Change.NOTED: icons.ICON_STYLES[rule_kinds.ON],
    Change.LIMITED: icons.ICON_STYLES[kinds.AT_DEADLINE],
    Change.PAUSED: icons.IconStyle("pause"),
    Change.RESUMED: icons.IconStyle("play"),
    Change.CLEARED: icons.ICON_STYLES[rule_kinds.UNTIL],
    Change.CANCELLED: icons.VERDICTS[rule_kinds.CANCELLED],
    **dict.fromkeys((Change.KEPT, Change.WITHDRAWN), icons.VERDICTS[rule_kinds.MET]),
    **dict.fromkeys((Change.VIOLATED, Change.ENDED_OPEN), icons.VERDICTS[rule_kinds.VIOLATED]),
}


class _LineDelegate(QStyledItemDelegate):
    """This delegate wraps a line's text, and draws its detail below it in a muted colour."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        self.initStyleOption(option, index)
        room = QRect(0, 0, cast(QListWidget, option.widget).viewport().width() - _ICON_AND_MARGINS, 0)
        needed = option.fontMetrics.boundingRect(room, Qt.TextFlag.TextWordWrap, index.data())
        return QSize(room.width(), needed.height() + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self.initStyleOption(option, index)
        option.text = ""
        option.widget.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, option.widget)
        room = option.rect.adjusted(_TEXT_INDENT, 3, 0, 0)
        room.setWidth(cast(QListWidget, option.widget).viewport().width() - _ICON_AND_MARGINS)
        text, _, detail = index.data().partition("\n")
        painter.save()
        painter.setFont(option.font)
        for part, colour in ((text, option.palette.text().color()), (detail, theme.colour("muted"))):
            painter.setPen(colour)
            painter.drawText(room, Qt.TextFlag.TextWordWrap, part)
            room.setTop(room.top() + option.fontMetrics.boundingRect(room, Qt.TextFlag.TextWordWrap, part).height())
        painter.restore()


class TraceList(QListWidget):
    """A trace list shows the lines of an event's trace, or of the answer to a "why" question."""

    def __init__(self, name: str, has_links: bool) -> None:
        super().__init__()
        self._has_links = has_links
        self.remarks: Sequence[TraceLine] = ()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setItemDelegate(_LineDelegate(self))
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
            if line.change is Change.WARNED:
                item.setIcon(icons.of_severity(Severity.WARNING))
            elif line.change:
                item.setIcon(icons.icon(*_CHANGE_STYLES[line.change]))
            elif line.address is not None:
                item.setIcon(icons.of_element(model.nearest(line.address).owner))
            elif line.moment is not None:
                item.setIcon(icons.icon("clock-outline"))
                item.setFont(bold_font())
            if self._is_link(line):
                leads_back = line.question or line.node
                item.setToolTip(
                    widgets.tooltip("Click to go further back" if leads_back else "Click to see this moment")
                )
            self.addItem(item)
        self._colour()

    def _is_link(self, line: TraceLine) -> bool:
        return self._has_links and (line.question, line.node, line.moment) != (None, None, None)

    def _colour(self) -> None:
        for position, line in enumerate(self.remarks):
            self.item(position).setForeground(theme.colour("accent" if self._is_link(line) else "text"))
