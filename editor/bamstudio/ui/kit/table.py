"""This module defines a read-only table for rows that are replaced often. Only visible cells are computed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QTableView, QWidget

from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.theme import bold_font, theme

Row = TypeVar("Row")
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_MAX_CELL_LENGTH = 400


@dataclass(frozen=True)
class Column(Generic[Row]):
    """A column says how to get one cell's value, icon and emphasis from a row."""

    title: str
    value: Callable[[Row], Any]
    width: int = 120
    icon: Callable[[Row], QIcon | None] | None = None
    is_number: bool = False
    is_marked: Callable[[Row], bool] | None = None
    tip: Callable[[Row], str] | None = None
    """This gives the tooltip, if that is to be something else than the exact value."""


class _Rows(QAbstractTableModel):
    """This Qt table model presents a sequence of rows through a list of columns."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column[Any]] = ()
        self.rows: Sequence[Any] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _Role.TextAlignmentRole:
            return _alignment(self.columns[section].is_number)
        return self.columns[section].title if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        column, row = self.columns[index.column()], self.rows[index.row()]
        if role == _Role.DisplayRole:
            return " ".join(readable(column.value(row))[:_MAX_CELL_LENGTH].splitlines())
        if role == _Role.TextAlignmentRole:
            return _alignment(column.is_number or type(column.value(row)) in (int, Decimal))
        if role in (_Role.FontRole, _Role.ForegroundRole) and column.is_marked and column.is_marked(row):
            return bold_font() if role == _Role.FontRole else theme.colour("accent")
        if role == _Role.DecorationRole:
            return column.icon and column.icon(row)
        if role == _Role.ToolTipRole:
            return widgets.tooltip(column.tip(row) if column.tip else self.exact(index))
        return None

    def exact(self, index: Index) -> str:
        """Return a cell's full, unrounded value as text, for tooltips and the clipboard."""
        return lexical.to_output(self.columns[index.column()].value(self.rows[index.row()]))

    def replace_rows(self, rows: Sequence[Any]) -> None:
        """Replace the rows without resetting the model, so that the selection and the scroll position stay."""
        old, new = len(self.rows), len(rows)
        if new > old:
            self.beginInsertRows(_ROOT, old, new - 1)
        elif new < old:
            self.beginRemoveRows(_ROOT, new, old - 1)
        self.rows = rows
        if new != old:
            (self.endInsertRows if new > old else self.endRemoveRows)()
        if rows and self.columns:
            self.dataChanged.emit(self.index(0, 0), self.index(new - 1, len(self.columns) - 1))


class TableView(QTableView, Generic[Row]):
    """This read-only table shows one object in each row, and the text `when_empty` while it has no rows."""

    entered_by_key = Signal(QModelIndex)

    def __init__(self, name: str, when_empty: str, columns: Sequence[Column[Row]] = ()) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.when_empty = when_empty
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.set_columns(columns)

    @property
    def rows(self) -> Sequence[Row]:
        return self._rows.rows

    @property
    def chosen(self) -> list[Row]:
        """Return the selected rows, from the top down."""
        return [self.rows[position] for position in sorted({index.row() for index in self.selectedIndexes()})]

    def set_columns(self, columns: Sequence[Column[Row]]) -> None:
        self._rows.beginResetModel()
        self._rows.columns, self._rows.rows = columns, ()
        self._rows.endResetModel()
        for position, column in enumerate(columns):
            self.setColumnWidth(position, max(column.width, self.fontMetrics().horizontalAdvance(column.title) + 18))

    def set_rows(self, rows: Sequence[Row]) -> None:
        if rows != self.rows:
            self._rows.replace_rows(rows)

    def on_pick(self, callback: Callable[[Row], object]) -> None:
        """Call `callback` with a row whenever the user clicks it or presses Enter on it."""
        for signal in (self.clicked, self.entered_by_key):
            signal.connect(lambda index: callback(self.rows[index.row()]))

    def choose(self, is_wanted: Callable[[Row], bool]) -> None:
        """Select the first row that `is_wanted` accepts, or clear the selection if there is none."""
        position = next((at for at, row in enumerate(self.rows) if is_wanted(row)), None)
        if position is None:
            self.selectionModel().clear()
        elif [index.row() for index in self.selectionModel().selectedRows()] != [position]:
            self.setCurrentIndex(self._rows.index(position, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.entered_by_key.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        lines: dict[int, list[str]] = {}
        for index in sorted(self.selectedIndexes(), key=lambda index: (index.row(), index.column())):
            lines.setdefault(index.row(), []).append(self._rows.exact(index))
        QApplication.clipboard().setText("\n".join(map("\t".join, lines.values())))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            paint_hint(self.viewport(), self.when_empty)


def paint_hint(viewport: QWidget, text: str) -> None:
    """Paint a text in the middle of a view that has no rows."""
    with QPainter(viewport) as painter:
        painter.setPen(theme.colour("muted"))
        area = viewport.rect().adjusted(16, 0, -16, 0)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def _alignment(is_number: bool) -> Qt.AlignmentFlag:
    return (Qt.AlignmentFlag.AlignRight if is_number else Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter
