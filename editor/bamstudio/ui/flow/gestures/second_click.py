"""This module completes a double click whose first half has opened the form under the pointer."""

from PySide6.QtCore import QEvent, QObject, QPoint, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget


class SecondClick(QObject):
    """This event filter keeps the second click from whatever has taken the canvas's place, such as a check box."""

    caught = Signal()

    def __init__(self, viewport: QWidget) -> None:
        super().__init__(viewport)
        self._viewport = viewport
        self._place, self._time = QPoint(), 0

    def expect(self, first: QMouseEvent) -> None:
        """Watch the window until it is clear whether another click follows this one."""
        self._place, self._time = first.globalPosition().toPoint(), first.timestamp()
        self._viewport.window().windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or event.type() == QEvent.Type.MouseMove:
            return False
        place = event.globalPosition().toPoint()
        is_second = (
            event.timestamp() - self._time < QApplication.doubleClickInterval()
            and (place - self._place).manhattanLength() < QApplication.startDragDistance()
            and not self._viewport.rect().contains(self._viewport.mapFromGlobal(place))
        )
        if not is_second or event.type() == QEvent.Type.MouseButtonRelease:
            watched.removeEventFilter(self)
        if is_second and event.type() == QEvent.Type.MouseButtonRelease:
            self.caught.emit()
        return is_second
