"""This module has what the Variants and the Causes tab share: a table in which each row stands for some cases."""

from collections.abc import Callable, Sequence
from typing import Any, Generic

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from bamstudio.explore.filters import CaseFilter, Condition
from bamstudio.explore.queries import Query
from bamstudio.ui.explore.explorer import NO_CASES, Explorer
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.table import Column, Index, Row, TableView
from bamstudio.ui.kit.theme import theme

_BEHIND = "Out of date until the run has caught up."
CELL_PADDING = 6


class GroupsView(QWidget, Generic[Row]):
    """This view asks one query while it is on show, and lists the answer. Picking a row leads to its cases."""

    def __init__(self, explorer: Explorer, name: str, columns: Sequence[Column[Row]]) -> None:
        super().__init__()
        self.explorer = explorer
        self.summary = ElidedLabel("muted")
        self.table: TableView[Row] = TableView(name, "", columns)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.menu = QMenu(self)
        self.setFocusProxy(self.table)
        self._shown_for: CaseFilter | None = None
        self.table.on_pick(lambda row: self.show_cases(self.condition_of(row)))
        self.table.customContextMenuRequested.connect(self._open_menu)
        explorer.answered.connect(self.refresh)

    def query(self) -> Query[Any]:
        """Return the query whose answer is wanted now."""
        raise NotImplementedError

    def show_answer(self, answer: Any) -> None:
        """Fill in the summary and the table."""
        raise NotImplementedError

    def condition_of(self, row: Row) -> Condition:
        """Return the condition that leaves exactly the cases that a row counts."""
        raise NotImplementedError

    def show_cases(self, condition: Condition) -> None:
        self.explorer.show_cases(condition)

    def fill_menu(self, row: Row) -> None:
        self.menu.addAction("&Show These Cases", lambda: self.show_cases(self.condition_of(row)))
        self.menu.addAction("&Filter to These Cases", lambda: self.explorer.add(self.condition_of(row)))

    def refresh(self) -> None:
        if not self.isVisible():
            return
        explorer, simulation, query = self.explorer, self.explorer.simulation, self.query()
        explorer.ask(self, query)
        exploration, answer = explorer.exploration, explorer.answer(query)
        if not simulation.snapshot.clock:
            self.clear(NO_CASES)
        elif exploration and (error := exploration.filter_error or exploration.errors.get(query)):
            self.clear(error)
        elif exploration and not exploration.count:
            self.clear("No case meets all the filters." if exploration.total else NO_CASES)
        elif answer is not None:  # Until it comes, the old rows stay, which spares a flicker.
            if self._shown_for != explorer.filter:
                self._shown_for = explorer.filter
                self.table.selectionModel().clear()
                self.table.scrollToTop()
            self.show_answer(answer)
        elif not self.table.rows:
            self.clear("Working this out…")
        is_behind = bool(self.table.rows) and (simulation.is_out_of_date or simulation.snapshot.is_busy)
        widgets.set_role(self.summary, "warning-text" if is_behind else "muted")
        if is_behind:
            self.summary.setText(_BEHIND)
        self.table.viewport().update()

    def clear(self, reason: str) -> None:
        self.summary.setText("")
        self.table.when_empty = reason
        self.table.set_rows([])

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.explorer.ask(self)

    def _open_menu(self, position: QPoint) -> None:
        if (cell := self.table.currentIndex()).isValid():
            self.menu.clear()
            self.fill_menu(self.table.rows[cell.row()])
            self.menu.popup(self.table.viewport().mapToGlobal(position))


class DrawnCells(QStyledItemDelegate, Generic[Row]):
    """This delegate has a function draw a column's cells. Their text is still there for copying and screen readers."""

    def __init__(self, table: TableView[Row], draw: Callable[[QPainter, QRectF, Row], None]) -> None:
        super().__init__(table)
        self._table, self._draw = table, draw

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area = QRectF(self._table.visualRect(index))
        painter.save()
        if self._table.selectionModel().isSelected(index):
            painter.fillRect(area, theme.colour("selection"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area)
        self._draw(painter, area.adjusted(CELL_PADDING, 0, -CELL_PADDING, 0), self._table.rows[index.row()])
        painter.restore()


def draw_bar(painter: QPainter, track: QRectF, share: float, colour: QColor) -> None:
    """Draw a track, and fill a share of it from the left."""
    painter.setPen(Qt.PenStyle.NoPen)
    for width, fill in ((track.width(), theme.colour("hover")), (track.width() * share, colour)):
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(track.x(), track.y(), width, track.height()), 2, 2)
