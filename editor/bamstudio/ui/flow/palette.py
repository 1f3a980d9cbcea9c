"""This module defines the palette at the left of the canvas."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QToolBar

from bamstudio.model import kinds, rule_kinds
from bamstudio.model.metamodel import Kind
from bamstudio.ui.flow.gestures.editing_tools import EditingTools
from bamstudio.ui.kit import icons, widgets

_SECTIONS = (
    (kinds.INBOUND, kinds.METRIC, kinds.COUNTER, kinds.STOPWATCH, kinds.TRIGGER, kinds.OUTBOUND),
    rule_kinds.RULES,
    (kinds.KPI, kinds.CUBE),
)


class NodePalette(QToolBar):
    """The palette has a button for each usual kind of node. A click adds one, and a drag puts it in a chosen place."""

    pointed_at = Signal(str)
    """This carries the description of the button under the pointer, or nothing once the pointer has left it."""

    def __init__(self, tools: EditingTools) -> None:
        super().__init__("Palette", orientation=Qt.Orientation.Vertical, iconSize=QSize(20, 20))
        self._tools = tools
        self._kinds: dict[QObject, Kind] = {}
        self._pressed_at: QPoint | None = None
        self.setStyleSheet("QToolBar { padding: 2px 4px; spacing: 1px; border: none; }")
        self.addAction(icons.icon("plus"), "Add by search (A)", self._search)
        for section in _SECTIONS:
            self.addSeparator()
            for kind in section:
                action = self.addAction(icons.of_kind(kind), kind.label, partial(self._add, kind))
                action.setToolTip(widgets.tooltip(f"{kind.label}\n{kind.help}"))
                button = self.widgetForAction(action)
                self._kinds[button] = kind
                button.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave) and (kind := self._kinds.get(watched)):
            self.pointed_at.emit(f"{kind.label}: {kind.help}" if event.type() == QEvent.Type.Enter else "")
        if not (isinstance(event, QMouseEvent) and isinstance(watched, QAbstractButton) and watched in self._kinds):
            return False
        kind, on_screen = self._kinds[watched], event.globalPosition().toPoint()
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed_at = on_screen if event.button() == Qt.MouseButton.LeftButton else None
            return False
        start = self._pressed_at
        if start is not None and (on_screen - start).manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at = None
            self._tools.pick_up(icons.of_kind(kind), kind.label, partial(self._tools.adding.of_kind, kind))
        is_released = event.type() == QEvent.Type.MouseButtonRelease
        if is_released:
            self._pressed_at = None
        if is_carried := self._tools.carry(on_screen, is_released):
            watched.setDown(False)
        return is_carried

    def _search(self) -> None:
        if self._tools.view.get_ready(needs_selection=True):
            self._tools.adding.search()

    def _add(self, kind: Kind) -> None:
        if self._tools.view.get_ready(needs_selection=True):
            self._tools.view.setFocus()
            self._tools.adding.of_kind(kind)
