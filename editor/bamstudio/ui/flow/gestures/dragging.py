"""This module defines the drags that change the model or its arrangement."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPainterPath, QPen

from bamstudio.model.elements import Element
from bamstudio.ui.flow.gestures.aligning import aligned
from bamstudio.ui.flow.gestures.gesture import Gesture
from bamstudio.ui.flow.items import NodeItem
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.kit.theme import theme

_MAX_TARGETS_TRIED = 150
_MAX_ALIGNED, _SNAP_PIXELS = 150, 6
_MIN_BEND = 40
_CARRIED_ICON, _PADDING = 18, 8


class Wire(Gesture):
    """This gesture pulls a wire from a fixed point. Nodes on which it cannot end are faded."""

    cursor = Qt.CursorShape.CrossCursor
    lingers = True

    def __init__(
        self,
        view: FlowView,
        anchor: QPointF,
        source: Element,
        fits: Callable[[Element], object],
        on_node: Callable[[Element, QPoint], object],
        on_space: Callable[[QPoint], object] | None = None,
        is_backwards: bool = False,
    ) -> None:
        super().__init__(view)
        self._anchor = self._end = anchor
        self._source, self._fits, self._on_node, self._on_space = source, fits, on_node, on_space
        self._is_backwards = is_backwards
        self._fitting: dict[Element, bool] = {}
        self._target: NodeItem | None = None
        in_sight = self.scene.nodes_in(view.visible_area)
        if len(in_sight) <= _MAX_TARGETS_TRIED:
            unfit = {node.element for node in in_sight if node.element is not source and not self._takes(node)}
            self.scene.fade_all_but(self.scene.nodes.keys() - unfit)

    def move(self, position: QPoint) -> None:
        self._end = self.view.mapToScene(position)
        node = self.view.hit(position).node
        self._target = node if node and node.element is not self._source and not node.is_ghost else None

    def finish(self, position: QPoint) -> None:
        self.cancel()
        if self._target:
            self._on_node(self._target.element, position)
        elif self._on_space and not self.view.hit(position).node and self.view.viewport().rect().contains(position):
            self._on_space(position)

    def paint(self, painter: QPainter) -> None:
        target, end = self._target, self._end
        is_refused = target is not None and not self._takes(target)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        pen = QPen(theme.colour("error" if is_refused else "accent"), 2)
        pen.setStyle(Qt.PenStyle.DotLine if is_refused else Qt.PenStyle.SolidLine)
        painter.setPen(pen)
        if target and not is_refused:
            painter.drawRoundedRect(target.area.adjusted(-3, -3, 3, 3), 8, 8)
            end = QPointF(target.area.right() if self._is_backwards else target.area.left(), target.area.center().y())
        start, end = (end, self._anchor) if self._is_backwards else (self._anchor, end)
        bend = QPointF(max(abs(end.x() - start.x()) / 2, _MIN_BEND), 0)
        path = QPainterPath(start)
        path.cubicTo(start + bend, end - bend, end)
        painter.drawPath(path)

    def _takes(self, node: NodeItem) -> bool:
        if node.element not in self._fitting:
            self._fitting[node.element] = not (node.is_ghost or node.members) and bool(self._fits(node.element))
        return self._fitting[node.element]


class Move(Gesture):
    """This gesture moves nodes. While a single node is held over another, it stays in place and pulls a wire."""

    cursor = Qt.CursorShape.SizeAllCursor

    def __init__(
        self,
        view: FlowView,
        nodes: Sequence[Element],
        start: QPoint,
        on_moved: Callable[[Sequence[Element]], object],
        wiring: Callable[[], Wire] | None,
    ) -> None:
        super().__init__(view)
        self._nodes, self._start, self._on_moved, self._wiring = (
            dict.fromkeys(nodes),
            view.mapToScene(start),
            on_moved,
            wiring,
        )
        self._wire: Wire | None = None
        self._guides: list[QLineF] = []
        held = view.hit(start).node
        self._held = (held or self.scene.nodes[nodes[0]]).area

    def move(self, position: QPoint) -> None:
        point = self.view.mapToScene(position)
        below = self.scene.nodes_in(QRectF(point.x(), point.y(), 1, 1))
        if self._wiring and any(node.element not in self._nodes for node in below):
            self.scene.drag((), QPointF())
            self._wire = self._wire or self._wiring()
            self._wire.move(position)
            return
        if self._wire:
            self._wire.cancel()
            self._wire = None
        offset, in_sight = point - self._start, self.scene.nodes_in(self.view.visible_area)
        others = [node.area for node in in_sight[:_MAX_ALIGNED] if node.element not in self._nodes]
        shift, self._guides = aligned(self._held.translated(offset), others, _SNAP_PIXELS / self.view.zoom)
        self.scene.drag(self._nodes, offset + shift)

    def finish(self, position: QPoint) -> None:
        if self._wire:
            self._wire.finish(position)
        elif self.view.viewport().rect().contains(position):
            self._on_moved(list(self._nodes))
        else:
            self.cancel()

    def cancel(self) -> None:
        self.scene.drag((), QPointF())
        super().cancel()

    def paint(self, painter: QPainter) -> None:
        if self._wire:
            self._wire.paint(painter)
        else:
            painter.setPen(QPen(theme.colour("accent"), 0, Qt.PenStyle.DashLine))
            painter.drawLines(self._guides)


class Carry(Gesture):
    """This gesture brings something from the palette or the navigator onto the canvas."""

    scrolls = False

    def __init__(self, view: FlowView, icon: QIcon, name: str, on_drop: Callable[[QPoint], object]) -> None:
        super().__init__(view)
        self._icon, self._name, self._on_drop = icon, name, on_drop
        self._point = QPointF()

    def move(self, position: QPoint) -> None:
        self._point = self.view.mapToScene(position)
        self.scene.hover(self.view.hit(position))

    def finish(self, position: QPoint) -> None:
        if self.view.viewport().rect().contains(position):
            self.view.setFocus()
            self._on_drop(position)

    def paint(self, painter: QPainter) -> None:
        width = painter.fontMetrics().horizontalAdvance(self._name) + _CARRIED_ICON + 3 * _PADDING
        area = QRectF(0, 0, width, _CARRIED_ICON + 2 * _PADDING)
        area.moveCenter(self._point)
        painter.setPen(QPen(theme.colour("accent"), 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(theme.colour("surface"))
        painter.drawRoundedRect(area, 6, 6)
        inner = area.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        self._icon.paint(painter, inner.toRect(), Qt.AlignmentFlag.AlignLeft)
        painter.setPen(theme.colour("text"))
        painter.drawText(inner, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self._name)
