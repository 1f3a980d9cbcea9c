"""This module defines a row of widgets that wraps like words."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from bamstudio.ui.kit import widgets

_GAP = 6


class WrappingRow(QWidget):
    """This row puts its widgets on as many lines as they need. A label stays with the widget after it."""

    def __init__(self, line_height: int = 0) -> None:
        """Make an empty row. Without a `line_height`, each line is as high as the highest widget."""
        super().__init__()
        self.line_height = line_height
        self.items: Sequence[QWidget] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_items(self, items: Sequence[QWidget]) -> None:
        """Show these widgets in this order. The caller discards those that it no longer wants."""
        self.items = items
        for item in items:
            if item.parent() is not self:
                item.setParent(self)
                item.show()
        self._arrange()

    def replace_items(self, items: Sequence[QWidget]) -> None:
        """Show new widgets, and discard the old."""
        for old in self.items:
            if old.hasFocus():  # Qt would pass the focus to the next field, where a stray key changes the text.
                self.setFocus()
            widgets.discard(old)
        self.set_items(items)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # A child's size hint has changed.
            self._arrange()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        sizes = [item.sizeHint() for item in self.items]
        height = self.line_height or max((size.height() for size in sizes), default=0)
        left = top = 0
        for position, item in enumerate(self.items):
            width = min(sizes[position].width(), self.width())
            labelled = sizes[position + 1 : position + 2] if isinstance(item, QLabel) else []
            if left and left + width + sum(_GAP + size.width() for size in labelled) > self.width():
                left, top = 0, top + height + _GAP
            item.setGeometry(left, top, width, height)
            left += width + _GAP
        self.setFixedHeight(top + height)
