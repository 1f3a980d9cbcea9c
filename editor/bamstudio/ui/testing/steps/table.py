"""This module draws the steps of a test, with the actual values beside the expected ones."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QDrag, QDropEvent, QIcon, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from bamstudio.editing.scenarios.rows import Line, StepRow, lines, sentence
from bamstudio.editing.scenarios.vocabulary import Vocabulary
from bamstudio.model import kinds
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.scenarios.step_results import StepResult, StepStatus
from bamstudio.scenarios.steps import Receive
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.table import Index, paint_hint
from bamstudio.ui.kit.theme import bold_font, theme
from bamstudio.validation.problems import Severity

_MAX_LINES = 8
_PADDING = 4
_STEP_WIDTH = 175
_GLYPHS = {
    Send: icons.ICON_STYLES[kinds.INBOUND].glyph,
    Advance: "clock-fast",
    Feed: icons.LOG.glyph,
    Receive: "email-arrow-left-outline",
    End: "flag-checkered",
}


class _Text(NamedTuple):
    """This is one line of a cell, with the name of its colour in the theme."""

    text: str
    colour: str = "text"


class StepTable(QTreeWidget):
    """The step table has a row for each step. It changes nothing itself, and only says where a row was dropped."""

    dropped = Signal(int, int)
    """This carries the position of the dragged row, and that of the row before which it is to stand."""

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAllColumnsShowFocus(True)
        self.rows: list[StepRow] = []
        self.cells: list[list[list[_Text]]] = []
        self.when_empty = ""
        self.setAccessibleName("Steps")
        self.setHeaderLabels(["Step", "Expected", "Actual"])
        self.header().setSectionsMovable(False)
        self.setDragDropMode(QTreeWidget.DragDropMode.InternalMove)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_CellPainter(self))

    @property
    def position(self) -> int:
        """Return the position of the current row, or -1."""
        return self.currentIndex().row()

    def go_to(self, position: int) -> None:
        if item := self.topLevelItem(min(position, len(self.rows) - 1)):
            self.setCurrentItem(item)
            self.scrollToItem(item)

    def show_rows(self, rows: list[StepRow], words: Vocabulary, results: tuple[StepResult, ...]) -> None:
        """Show rows in place of the present ones, so that the selection and the scroll position stay."""
        paired = list(zip(rows, results or [None] * len(rows), strict=True))
        self.rows, self.cells = rows, [_cells(row, words, result) for row, result in paired]
        while self.topLevelItemCount() > len(rows):
            self.takeTopLevelItem(self.topLevelItemCount() - 1)
        for position, (row, result) in enumerate(paired):
            item = self.topLevelItem(position) or QTreeWidgetItem(self)
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsDropEnabled)
            item.setIcon(0, _icon(row, result))
            item.setFirstColumnSpanned(not self.cells[position][1])
            for column, cell in enumerate(self.cells[position]):
                text = "\n".join(line.text for line in cell)
                item.setData(column, Qt.ItemDataRole.AccessibleTextRole, text)
                item.setToolTip(
                    column, widgets.tooltip(result.message if column and result and result.message else text)
                )
        self.doItemsLayout()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # When a step can move no further, its key arrives here, and must not move the selection instead.
        if not event.modifiers() & Qt.KeyboardModifier.AltModifier:
            super().keyPressEvent(event)

    def startDrag(self, actions: Qt.DropAction) -> None:
        """Drag without Qt's picture of the row, which would hide the line that shows where it will go."""
        drag = QDrag(self)
        drag.setMimeData(self.mimeData(self.selectedItems()))
        drag.exec(Qt.DropAction.MoveAction)

    def dropEvent(self, event: QDropEvent) -> None:
        point = event.position().toPoint()
        target = self.indexAt(point)
        before = (
            target.row() + (point.y() > self.visualRect(target).center().y()) if target.isValid() else len(self.rows)
        )
        event.accept()
        self.setState(QTreeWidget.State.NoState)
        self.stopAutoScroll()
        self.viewport().update()
        self.dropped.emit(self.position, before)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        first = max(_STEP_WIDTH, self.viewport().width() // 4)
        self.setColumnWidth(0, first)
        self.setColumnWidth(1, (self.viewport().width() - first) * 3 // 5)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            paint_hint(self.viewport(), self.when_empty)


class _CellPainter(QStyledItemDelegate):
    """This delegate paints each line of a cell in its own colour, and the lines that differ in bold."""

    def __init__(self, table: StepTable) -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        count = max((len(cell) for row in self._table.cells[index.row() : index.row() + 1] for cell in row), default=1)
        return QSize(0, count * self._line_height + 2 * _PADDING)

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.icon = icons.NONE  # It is painted beside the first line, and not in the middle of a tall row.

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        area, height = option.rect.adjusted(6, _PADDING, -4, 0), self._line_height
        if icon := index.data(Qt.ItemDataRole.DecorationRole):
            icon.paint(painter, QRect(area.left(), area.top() + (height - 16) // 2, 16, 16))
            area.setLeft(area.left() + 22)
        painter.save()
        for number, line in enumerate(self._table.cells[index.row()][index.column()]):
            painter.setFont(bold_font() if line.colour == "error" and index.column() else option.font)
            painter.setPen(theme.colour(line.colour))
            text = painter.fontMetrics().elidedText(line.text, Qt.TextElideMode.ElideRight, area.width())
            place = QRect(area.left(), area.top() + number * height, area.width(), height)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        painter.restore()

    @property
    def _line_height(self) -> int:
        return self._table.fontMetrics().height() + 2


def _cells(row: StepRow, words: Vocabulary, result: StepResult | None) -> list[list[_Text]]:
    is_skipped = result is not None and result.status is StepStatus.NOT_RUN
    colour = "muted" if is_skipped or row.place.is_setup else "text"
    step = [_Text(sentence(row, words), colour)]
    listed = _shortened(lines(row, words, None if is_skipped else result))
    expected = [_Text(line.expected, colour) for line in listed]
    actual = [_Text(line.actual, "error" if line.differs else colour) for line in listed]
    if is_skipped and listed:
        actual[0] = _Text("not run", "muted")
    if problem := row.error or (result.message if result and not result.differences else ""):
        (expected if listed else step).append(_Text(problem, "error"))
    return [step, expected, actual]


def _shortened(listed: list[Line]) -> list[Line]:
    if len(listed) <= _MAX_LINES:
        return listed
    ordered = sorted(listed, key=lambda line: not line.differs)
    rest = ordered[_MAX_LINES - 1 :]
    differing = sum(line.differs for line in rest)
    summary = Line(f"and {len(rest):,} more", f"{differing:,} different" if differing else "", bool(differing))
    return [*ordered[: _MAX_LINES - 1], summary]


def _icon(row: StepRow, result: StepResult | None) -> QIcon:
    if row.action is None or (result and result.status is StepStatus.FAILED):
        return icons.of_severity(Severity.ERROR)
    if glyph := _GLYPHS.get(type(row.action)):
        return icons.icon(glyph)
    has_passed = result and result.status is StepStatus.PASSED
    return icons.icon("check", icons.GOOD) if has_passed else icons.icon("circle-outline")
