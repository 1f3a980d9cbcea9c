"""This module holds the table of all cases, which has only the pages in and around its view."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, overload

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QIcon, QResizeEvent
from PySide6.QtWidgets import QMenu

from bamstudio.errors import shortened
from bamstudio.explore import columns
from bamstudio.explore.case_list import PAGE_ROWS, CaseRow, Page, listed_columns, title_of
from bamstudio.explore.filters import HasValue
from bamstudio.expressions.display import readable
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model.elements import Element
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.table import Column, TableView

_PAGES_AHEAD = 2
_WIDEST, _PADDING, _ICON_WIDTH = 240, 26, 22


class PagedRows(Sequence[CaseRow | None]):
    """These are all rows of a listing. A row whose page has not come is None."""

    def __init__(self, pages: Mapping[int, Page]) -> None:
        self.pages = pages
        self._total = next((page.total for page in pages.values()), 0)

    def __len__(self) -> int:
        return self._total

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PagedRows) and self.pages == other.pages

    @overload
    def __getitem__(self, position: int) -> CaseRow | None: ...
    @overload
    def __getitem__(self, position: slice) -> list[CaseRow | None]: ...
    def __getitem__(self, position: int | slice) -> CaseRow | list[CaseRow | None] | None:
        if isinstance(at := range(self._total)[position], range):
            return [self[row] for row in at]
        page = self.pages.get(at // PAGE_ROWS)
        return page.rows[at % PAGE_ROWS] if page else None


class CaseTable(TableView[CaseRow | None]):
    """This table says which pages it wants and how they are to be sorted, and its owner fetches them."""

    wants_changed = Signal()
    condition_chosen = Signal(object)
    test_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__("Cases", "")
        self.context: Element | None = None
        self.listed: list[columns.Column] = []
        self.sorted_by, self.is_descending = columns.START, False
        self.opened: InstanceRef | None = None
        """This case's key is marked."""
        self.menu = QMenu(self)
        self._is_fitted = False
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setProperty("role", "sorted")
        header.sectionClicked.connect(self._sort_by_click)
        self.verticalScrollBar().valueChanged.connect(self.wants_changed)

    @property
    def wanted_pages(self) -> range:
        top = self.verticalScrollBar().value()
        bottom = top + self.viewport().height() // self.verticalHeader().defaultSectionSize()
        return range(max(top // PAGE_ROWS - _PAGES_AHEAD, 0), bottom // PAGE_ROWS + _PAGES_AHEAD + 1)

    def show_context(self, context: Element | None) -> None:
        """Have the columns of a context. An edit of the model that leaves them as they are keeps the rows on show."""
        earlier, self.listed = self.listed, listed_columns(context) if context else []
        is_same = self.context and context and self.context.id == context.id
        self.context = context
        if not is_same or [column[:3] for column in earlier] != [column[:3] for column in self.listed]:
            if self.sorted_by not in (column.name for column in self.listed):
                self.sorted_by, self.is_descending = columns.START, False
            self._is_fitted = False
            self.set_columns([self._column(position, column) for position, column in enumerate(self.listed)])
            self._show_order()

    def show_pages(self, pages: Mapping[int, Page]) -> None:
        self.set_rows(PagedRows(pages))
        if not self._is_fitted and (rows := [row for page in pages.values() for row in page.rows]):
            self._is_fitted = True
            self._fit(rows[:PAGE_ROWS])

    def reference_to(self, row: CaseRow) -> InstanceRef:
        assert self.context
        return InstanceRef(row.number, self.context.id, row.key, row.label)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.wants_changed.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        is_by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        cell = self.indexAt(event.pos()) if is_by_mouse else self.currentIndex()
        if not (cell.isValid() and self.context and (row := self.rows[cell.row()])):
            return
        column = self.listed[cell.column()]
        self.menu.clear()
        for is_negated in (False, True):
            condition = HasValue(column.name, (row.values.get(column.name),), is_negated)
            words = widgets.without_mnemonic(shortened(condition.in_words(self.context), 70))
            self.menu.addAction(f"Filter: {words}", partial(self.condition_chosen.emit, condition))
        self.menu.addSeparator()
        self.menu.addAction("Sort &Ascending", partial(self.sort_by, column.name, False))
        self.menu.addAction("Sort &Descending", partial(self.sort_by, column.name, True))
        self.menu.addAction("&Copy the Row", self.copy)
        self.menu.addSeparator()
        self.menu.addAction("Make a &Test of This Case", partial(self.test_wanted.emit, self.reference_to(row)))
        self.menu.popup(self.viewport().mapToGlobal(event.pos() if is_by_mouse else self.visualRect(cell).center()))

    def _column(self, position: int, column: columns.Column) -> Column[CaseRow | None]:
        return Column(
            title_of(column),
            partial(_value, column.name),
            icon=partial(_verdict_icon, column.name) if column.is_verdict else None,
            is_number=column.type in (*NUMBERS, Type.DURATION),
            is_marked=None if position else self._is_opened,
        )

    def _is_opened(self, row: CaseRow | None) -> bool:
        return bool(row and self.opened and self.reference_to(row)[:3] == self.opened[:3])

    def _fit(self, rows: Sequence[CaseRow]) -> None:
        width_of = self.fontMetrics().horizontalAdvance
        for position, column in enumerate(self.listed):
            texts = {readable(row.values.get(column.name))[:_WIDEST] for row in rows}
            if column.type is Type.DURATION or column.is_verdict:  # The first rows may lack the longer ones.
                texts.add("cancelled" if column.is_verdict else "00 min 00 s")
            widest = max(map(width_of, texts)) + _ICON_WIDTH * column.is_verdict
            self.setColumnWidth(position, min(max(widest, width_of(title_of(column))) + _PADDING, _WIDEST))

    def _sort_by_click(self, position: int) -> None:
        name = self.listed[position].name
        self.sort_by(name, name == self.sorted_by and not self.is_descending)

    def sort_by(self, name: str, is_descending: bool) -> None:
        self.sorted_by, self.is_descending = name, is_descending
        self._show_order()
        self.wants_changed.emit()

    def _show_order(self) -> None:
        position = next((at for at, column in enumerate(self.listed) if column.name == self.sorted_by), -1)
        order = Qt.SortOrder.DescendingOrder if self.is_descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(position, order)


def _value(name: str, row: CaseRow | None) -> Any:
    return row.values.get(name) if row else None


def _verdict_icon(name: str, row: CaseRow | None) -> QIcon | None:
    style = icons.VERDICTS.get(_value(name, row))
    return icons.icon(*style) if style else None
