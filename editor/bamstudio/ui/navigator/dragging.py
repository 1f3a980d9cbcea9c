"""This module lets the mouse reorder the navigator's rows. A row can only move among its own siblings."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QTreeWidget, QTreeWidgetItem

from bamstudio.ui.kit import widgets


class RowDragFilter(QObject):
    """This event filter follows the drag of a tree's row, and draws a line where the row would land."""

    dropped = Signal(object, object)
    """This carries the dragged item, and the sibling whose position it takes."""
    dragged = Signal(object, QPoint, bool)
    """This carries the dragged item and its screen position for other views, and whether it was released there."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree
        self._start: QPoint | None = None
        self._has_left = False
        self._marker = widgets.panel(widgets.row(), "drop-marker")
        self._marker.setParent(tree.viewport())
        self._marker.hide()
        tree.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        position = event.position().toPoint()
        if event.type() == QEvent.Type.MouseButtonPress:
            self._start = position if event.button() == Qt.MouseButton.LeftButton else None
            return False
        if self._start is None or not (item := self._tree.currentItem()):
            return False
        is_far = (position - self._start).manhattanLength() >= QApplication.startDragDistance()
        target = self._sibling_at(item, position) if is_far else None
        is_moved = event.type() == QEvent.Type.MouseMove
        if is_far or self._has_left:
            self._has_left = is_moved
            self.dragged.emit(item, event.globalPosition().toPoint(), not is_moved)
        if is_moved:
            self._mark(item, target)
            return True
        self._start = None
        self._marker.hide()
        if target:
            self.dropped.emit(item, target)
        return False

    def _sibling_at(self, item: QTreeWidgetItem, position: QPoint) -> QTreeWidgetItem | None:
        target = self._tree.itemAt(position)
        while target and target.parent() is not item.parent():
            target = target.parent()
        return target if target is not item and item.parent() else None

    def _mark(self, item: QTreeWidgetItem, target: QTreeWidgetItem | None) -> None:
        self._marker.setVisible(target is not None)
        if target:
            area = self._tree.visualItemRect(target)
            is_below = area.top() > self._tree.visualItemRect(item).top()
            self._marker.setGeometry(area.left(), area.bottom() if is_below else area.top() - 1, area.width(), 2)
            beyond = self._tree.itemBelow(target) if is_below else self._tree.itemAbove(target)
            self._tree.scrollToItem(beyond or target)
