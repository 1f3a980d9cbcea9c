"""This module defines the gesture, and those gestures that change nothing in the model."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from bamstudio.ui.kit.theme import theme

if TYPE_CHECKING:
    from bamstudio.ui.flow.view import FlowView


class Gesture:
    """A gesture is one drag on the canvas. Its positions are points of the viewport."""

    cursor = Qt.CursorShape.ArrowCursor
    scrolls = True
    """If this is true, the canvas scrolls while the pointer is at its border."""
    lingers = False
    """If this is true, the gesture stays on show for as long as the search that it has opened."""

    def __init__(self, view: "FlowView") -> None:
        self.view = view
        self.scene = view.flow_scene

    def move(self, position: QPoint) -> None:
        """Follow the pointer."""

    def finish(self, position: QPoint) -> None:
        """Act on the release of the button."""

    def cancel(self) -> None:
        """Take back whatever the gesture shows."""
        self.view.show_selection()

    def paint(self, painter: QPainter) -> None:
        """Draw the gesture above the scene, in the scene's coordinates."""


class Pan(Gesture):
    """This gesture drags the whole picture."""

    cursor = Qt.CursorShape.ClosedHandCursor
    scrolls = False

    def __init__(self, view: "FlowView", start: QPoint) -> None:
        super().__init__(view)
        self._held = view.mapToScene(start)

    def move(self, position: QPoint) -> None:
        self.view.scroll_to(self._held - QPointF(position) / self.view.zoom)


class RubberBand(Gesture):
    """This gesture selects the nodes that a rectangle touches."""

    def __init__(self, view: "FlowView", start: QPoint, extends: bool) -> None:
        super().__init__(view)
        self._start = view.mapToScene(start)
        self._kept = view.selected_nodes if extends else []
        self._nodes = self._kept
        self._area = QRectF()

    def move(self, position: QPoint) -> None:
        self._area = QRectF(self._start, self.view.mapToScene(position)).normalized()
        touched = (node.element for node in self.scene.nodes_in(self._area) if not node.is_ghost)
        self._nodes = list(dict.fromkeys([*self._kept, *touched]))
        self.scene.select(self._nodes)

    def finish(self, position: QPoint) -> None:
        self.view.select(self._nodes)

    def paint(self, painter: QPainter) -> None:
        fill = theme.colour("accent")
        painter.setPen(QPen(fill, 0))
        fill.setAlpha(30)
        painter.setBrush(fill)
        painter.drawRect(self._area)
