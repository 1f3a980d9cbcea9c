"""This module assembles the Variants tab."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from bamstudio.dashboard.shares import PERCENT
from bamstudio.errors import counted
from bamstudio.explore.filters import FollowsVariant
from bamstudio.explore.variants import Variant, VariantOrder, Variants, VariantsQuery
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.explore.groups_view import CELL_PADDING, DrawnCells, GroupsView, draw_bar
from bamstudio.ui.explore.variants_sequence import SequenceDrawing
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.table import Column
from bamstudio.ui.kit.theme import theme

_FIRST_ROWS = 100
_SHARE_TEXT_WIDTH = 48
_ORDERS = {
    Column[Variant]("Cases", lambda variant: variant.cases, 76, is_number=True): VariantOrder.CASES,
    Column[Variant]("Share", lambda variant: PERCENT.text(variant.share), 120, is_number=True): VariantOrder.CASES,
    Column[Variant](
        "Still open", lambda variant: variant.open_cases or None, 86, is_number=True
    ): VariantOrder.OPEN_CASES,
    Column[Variant](
        "Median duration",
        lambda variant: variant.median,
        130,
        is_number=True,
        tip=lambda variant: f"Of {counted(variant.cases - variant.open_cases, 'closed case')}",
    ): VariantOrder.MEDIAN,
    Column[Variant]("Steps", lambda variant: len(variant.activities), 70, is_number=True): VariantOrder.LENGTH,
    Column[Variant]("Activities", Variant.in_words): VariantOrder.LENGTH,
}
_SHARE, _ACTIVITIES = 1, len(_ORDERS) - 1


class VariantsView(GroupsView[Variant]):
    """This tab lists the variants of the cases that the filter leaves. It asks for more of them as it is scrolled."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "Variants", list(_ORDERS))
        self._query = VariantsQuery(limit=_FIRST_ROWS)
        self._sorted_column = 0
        self._most_cases = 1
        self.drawing = SequenceDrawing(self.table.fontMetrics())
        self.table.setAlternatingRowColors(True)
        self.table.setItemDelegateForColumn(_SHARE, DrawnCells(self.table, self._draw_share))
        self.table.setItemDelegateForColumn(_ACTIVITIES, DrawnCells(self.table, self._draw_activities))
        self.setLayout(widgets.column(widgets.row(self.summary, margins=(8, 8, 8, 8)), self.table, spacing=0))
        header = self.table.horizontalHeader()
        header.setProperty("role", "sorted")
        header.setSortIndicatorShown(True)
        header.setSortIndicator(self._sorted_column, Qt.SortOrder.DescendingOrder)
        header.sectionClicked.connect(self._sort_by)
        header.sectionResized.connect(self._fit_rows)
        self.table.verticalScrollBar().valueChanged.connect(self._ask_for_more)
        explorer.filter_changed.connect(self._start_at_the_top)

    def query(self) -> VariantsQuery:
        return self._query

    def show_answer(self, answer: Variants) -> None:
        self.summary.setText(
            f"{counted(answer.total, 'variant')} in {counted(answer.cases, 'case')}. Click one to see its cases."
        )
        self._most_cases = answer.most_cases
        self.drawing.take_activities(answer.activities)
        if answer.rows != self.table.rows:
            self.table.set_rows(answer.rows)
            self._fit_rows()

    def condition_of(self, row: Variant) -> FollowsVariant:
        return FollowsVariant(row.activities)

    def fill_menu(self, row: Variant) -> None:
        super().fill_menu(row)
        self.menu.addAction("&Leave Out These Cases", lambda: self.explorer.add(FollowsVariant(row.activities, True)))

    def _sort_by(self, column: int) -> None:
        is_descending = column != self._sorted_column or not self._query.is_descending
        self._sorted_column, self._query = column, VariantsQuery(list(_ORDERS.values())[column], is_descending)
        order = Qt.SortOrder.DescendingOrder if is_descending else Qt.SortOrder.AscendingOrder
        self.table.horizontalHeader().setSortIndicator(column, order)
        self._start_at_the_top()

    def _start_at_the_top(self) -> None:
        self.table.selectionModel().clear()
        self.table.scrollToTop()
        self._query = replace(self._query, limit=_FIRST_ROWS)
        self.refresh()

    def _ask_for_more(self, top: int) -> None:
        if (listed := len(self.table.rows)) == self._query.limit and top > listed // 2:
            self._query = replace(self._query, limit=2 * listed)
            self.refresh()

    def _fit_rows(self) -> None:
        width = self.table.columnWidth(_ACTIVITIES) - 2 * CELL_PADDING
        for position, variant in enumerate(self.table.rows):
            self.table.setRowHeight(position, self.drawing.height(variant.activities, width))

    def _draw_share(self, painter: QPainter, area: QRectF, variant: Variant) -> None:
        painter.setPen(theme.colour("text"))
        painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, PERCENT.text(variant.share))
        track = QRectF(area.x(), area.center().y() - 4, area.width() - _SHARE_TEXT_WIDTH, 8)
        draw_bar(painter, track, variant.cases / self._most_cases, theme.colour("accent"))

    def _draw_activities(self, painter: QPainter, area: QRectF, variant: Variant) -> None:
        self.drawing.draw(painter, area, variant.activities)
