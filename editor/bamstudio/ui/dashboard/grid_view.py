"""This module shows the gadgets whose content is a table."""

from operator import itemgetter
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent

from bamstudio.dashboard.figures import Grid
from bamstudio.expressions.display import readable
from bamstudio.ui.kit.table import Column, TableView

_ROWS_MEASURED = 20
_MAX_COLUMN_WIDTH = 320


class GridView(TableView[list[Any]]):
    """A grid view shows a pivot table, or a list of instances or alerts. A row may lead somewhere."""

    picked = Signal(int)
    """This is emitted with the position of the row."""

    def __init__(self, name: str, opens_cases: bool) -> None:
        super().__init__(name, "")
        self._opens_cases = opens_cases
        self.grid = Grid([], [])
        self._column_widths: list[int] = []
        """These are the widths that the columns need. They only grow, so that a live table keeps still."""
        self.horizontalHeader().setStretchLastSection(False)
        self.clicked.connect(self._pick)
        self.entered_by_key.connect(self._pick)

    def show_grid(self, grid: Grid) -> None:
        old, self.grid = self.grid, grid
        if grid.header != old.header:
            self.set_columns([self._column(position) for position in range(len(grid.header))])
            self._column_widths = [self.fontMetrics().horizontalAdvance(title) + 18 for title in grid.header]
        self.set_rows(grid.rows)
        self._column_widths = [max(self._width(position), width) for position, width in enumerate(self._column_widths)]
        self._fit()
        leads_on = grid.steps or (grid.cases and self._opens_cases)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if leads_on else Qt.CursorShape.ArrowCursor)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        spare = max(0, self.viewport().width() - sum(self._column_widths))
        for position, width in enumerate(self._column_widths):
            self.setColumnWidth(position, width + spare // len(self._column_widths))

    def _column(self, position: int) -> Column[list[Any]]:
        is_number = self.grid.is_numeric(position)
        return Column(self.grid.header[position], itemgetter(position), 60, None, is_number, self._is_total)

    def _is_total(self, row: list[Any]) -> bool:
        return self.grid.has_total and row is self.rows[-1]

    def _width(self, position: int) -> int:
        rows = self.grid.rows[:_ROWS_MEASURED] + self.grid.rows[-1:]
        longest = max((readable(row[position]) for row in rows), key=len)
        return min(self.fontMetrics().horizontalAdvance(longest) + 22, _MAX_COLUMN_WIDTH)

    def _pick(self, cell: QModelIndex) -> None:
        self.picked.emit(cell.row())
