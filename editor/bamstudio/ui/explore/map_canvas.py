"""This module shows the drawing of a process map, and reads the mouse and the keyboard on it."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QGraphicsScene, QToolTip

from bamstudio.explore.process_map import wording
from bamstudio.explore.process_map.drawing import MapDrawing, Node
from bamstudio.explore.process_map.figures import Activity, Edge
from bamstudio.explore.process_map.hits import Hit, hit_at, neighbour
from bamstudio.explore.process_map.shapes import Shape
from bamstudio.flow.routing import point_on
from bamstudio.ui.explore.map_painting import paint_shapes, path_of
from bamstudio.ui.flow.canvas import Canvas
from bamstudio.ui.flow.paint_parts import tint
from bamstudio.ui.kit import widgets

Key = Qt.Key
_SELECTING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_DIRECTIONS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
_ZOOM_STEPS = {Key.Key_Plus: 1, Key.Key_Equal: 1, Key.Key_Minus: -1}
_REACH_PIXELS = 6
_FADED = 0.25
_ON_NODE = "Click for these cases. Right-click for rules. Ctrl+click selects two activities."
_ON_EDGE = "Click for these cases. Right-click for rules."
_ON_BADGE = "Click for these open cases."


class MapCanvas(Canvas):
    """This canvas paints a map. Pointing at a node or an edge fades the edges that are not its own."""

    chosen = Signal(object)
    """This is emitted with the `Hit` whose cases the user wants."""
    menu_wanted = Signal(object, QPoint)
    """This is emitted with a `Hit` or None, and the position on the screen."""
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__(has_room=False)
        self.drawing: MapDrawing | None = None
        self.selected: list[str] = []
        """These are the names of at most two activities, in the order in which they were picked."""
        self.current: Hit | None = None
        """This is what the pointer is on, or what the keyboard has moved to."""
        self._shapes: list[tuple[Activity | Edge | None, list[Shape]]] = []
        self._message = ""
        self._walked_to = ""
        self._pressed: tuple[QPoint, QPointF] | None = None
        self._is_panning = False
        self.setScene(QGraphicsScene(self))
        self.setAccessibleName("Process map")
        self.viewport().setMouseTracking(True)
        self.fit_all()

    def show_drawing(self, drawing: MapDrawing | None, message: str = "") -> None:
        """Show a drawing, or a message in its place. It is fitted unless the user has zoomed or scrolled."""
        self.drawing, self._message, self.current = drawing, message, None
        self._shapes = list(drawing.shapes()) if drawing else []
        self.select([name for name in self.selected if self.node_named(name)])
        self.set_contents(QRectF(*drawing.bounds) if drawing else QRectF(0, 0, 1, 1))
        self.refit()

    def node_named(self, name: str | None) -> Node | None:
        return next((node for node in self.drawing.nodes if node.activity.name == name), None) if self.drawing else None

    def select(self, names: list[str]) -> None:
        self.selected = names[-2:]
        self.viewport().update()
        self.selection_changed.emit()

    def toggle(self, activity: Activity) -> None:
        others = [name for name in self.selected if name != activity.name]
        self.select(others if activity.name in self.selected else [*others, activity.name])

    def position_of(self, hit: Hit) -> QPoint:
        """Return the middle of a node, a badge or an edge in the viewport."""
        assert self.drawing
        if isinstance(hit.item, Edge):
            _, route, box = self.drawing.connections[self.drawing.edges.index(hit.item)]
            point = (box.centre, box.middle) if box else point_on(route[0], 0.5)
        else:
            node = self.drawing.nodes[self.drawing.map.activities.index(hit.item)]
            box = node.badge if hit.is_badge and node.badge else node.box
            point = box.centre, box.middle
        return self.mapFromScene(*point)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, tint("surface"))
        if not self.drawing:
            painter.resetTransform()
            painter.setPen(tint("muted"))
            painter.drawText(
                self.viewport().rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._message
            )
            return
        current = self.current.item if self.current else None
        for edge, route, _ in self.drawing.connections:
            if edge == current:
                painter.strokePath(path_of(route), QPen(tint("accent", 0.25), 11))
        for item, shapes in self._shapes:
            painter.setOpacity(_FADED if current and isinstance(item, Edge) and not _touches(item, current) else 1)
            paint_shapes(painter, shapes)
            if isinstance(item, Activity) and (item == current or item.name in self.selected):
                self._paint_mark(painter, item)
                paint_shapes(painter, shapes[-2:] if item.open_cases else ())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            position = event.position().toPoint()
            self._pressed, self._is_panning = (position, self.mapToScene(position)), False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, since the first one may have put something else under the pointer."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if not self._pressed:
            self._point_at(hit := self._hit(position))
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if hit else Qt.CursorShape.ArrowCursor)
        elif self._is_panning or (position - self._pressed[0]).manhattanLength() >= QApplication.startDragDistance():
            self._is_panning = True
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.scroll_to(self._pressed[1] - QPointF(position) / self.zoom)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if self._is_panning:
            self.viewport().unsetCursor()
        elif pressed and event.button() == Qt.MouseButton.LeftButton:
            hit, selects = self._hit(pressed[0]), bool(event.modifiers() & _SELECTING)
            if hit and isinstance(hit.item, Activity) and (selects or len(self.selected) == 1):
                self.toggle(hit.item)
            elif not selects:
                self.select([])
                if hit:
                    self.chosen.emit(hit)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.menu_wanted.emit(self._hit(event.pos()), event.globalPos())
        else:
            position = self.position_of(self.current) if self.current else self.viewport().rect().center()
            self.menu_wanted.emit(self.current, self.viewport().mapToGlobal(position))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = Key(event.key()), self.current
        if key in _ZOOM_STEPS:
            self.zoom_by(_ZOOM_STEPS[key])
        elif key == Key.Key_0:
            self.fit_all()
        elif key in _DIRECTIONS or key == Key.Key_E:
            self._walk(_DIRECTIONS.get(key))
        elif key == Key.Key_Space and current and isinstance(current.item, Activity):
            self.toggle(current.item)
        elif key in (Key.Key_Return, Key.Key_Enter) and current:
            self.chosen.emit(current)
        elif key == Key.Key_Escape and (current or self.selected):
            self._point_at(None)
            self.select([])
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), widgets.tooltip(self._tooltip(self._hit(event.pos()))), self)
            return True
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return super().viewportEvent(event)

    def _hit(self, position: QPoint) -> Hit | None:
        point = self.mapToScene(position)
        return hit_at(self.drawing, (point.x(), point.y()), _REACH_PIXELS / self.zoom) if self.drawing else None

    def _point_at(self, hit: Hit | None) -> None:
        if hit != self.current:
            self.current = hit
            self.setAccessibleDescription(self._details(hit))
            self.viewport().update()

    def _walk(self, direction: tuple[int, int] | None) -> None:
        """Move to the next activity in a direction or, with None, to the next edge of the present one."""
        if not self.drawing:
            return
        item = self.current.item if self.current else None
        node = self.node_named(item.name if isinstance(item, Activity) else self._walked_to)
        if node is None:
            node = self.node_named(self.drawing.edges[0].target) or self.drawing.nodes[0]
        elif direction and item:
            node = neighbour(self.drawing, node, direction)
        self._walked_to = node.activity.name
        stops: list[Activity | Edge] = [node.activity]
        if direction is None:
            stops += (edge for edge in self.drawing.edges if _touches(edge, node.activity))
        hit = Hit(stops[(stops.index(item) + 1) % len(stops)] if item in stops else stops[0])
        self._point_at(hit)
        self.reveal(QRectF(*node.box))
        QToolTip.showText(self.viewport().mapToGlobal(self.position_of(hit)), widgets.tooltip(self._details(hit)), self)

    def _details(self, hit: Hit | None) -> str:
        return wording.details(hit.item, self.drawing.map.totals.cases) if hit and self.drawing else ""

    def _tooltip(self, hit: Hit | None) -> str:
        if hit is None:
            return ""
        hint = _ON_BADGE if hit.is_badge else _ON_NODE if isinstance(hit.item, Activity) else _ON_EDGE
        return f"{self._details(hit)}\n\n{hint}"

    def _paint_mark(self, painter: QPainter, activity: Activity) -> None:
        if node := self.node_named(activity.name):
            is_selected = activity.name in self.selected
            painter.setPen(QPen(tint("accent"), 3 if is_selected else 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(*node.box.grown(2 * is_selected)), 7, 7)


def _touches(edge: Edge, item: Activity | Edge) -> bool:
    return edge == item if isinstance(item, Edge) else item.name in (edge.source, edge.target)
