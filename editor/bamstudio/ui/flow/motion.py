"""This module shows items away from their places: while they are dragged, and while they glide to new ones."""

from collections.abc import Collection, Iterable, Mapping

from PySide6.QtCore import QEasingCurve, QObject, QVariantAnimation

from bamstudio.flow.routing import Router, approach_length, is_backwards
from bamstudio.flow.shapes import Box, Point
from bamstudio.ui.flow.geometry import Geometry
from bamstudio.ui.flow.items import EdgeItem, Frame, NodeItem

_MILLISECONDS = 180
_MAX_GLIDING = 600
_MAX_REROUTED = 24


class Glide(QVariantAnimation):
    """A glide is the short animation in which items move from where they were to their places, and new ones appear."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, startValue=0.0, endValue=1.0, duration=_MILLISECONDS)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._starts: Mapping[NodeItem | Frame, Box] = {}
        self._appearing: Collection[NodeItem] = ()
        self._edges: list[EdgeItem] = []
        self.valueChanged.connect(self._show)

    def begin(
        self, starts: Mapping[NodeItem | Frame, Box], appearing: Collection[NodeItem], edges: Iterable[EdgeItem]
    ) -> None:
        """Start gliding, unless so much has changed that it would stutter."""
        if 0 < len(starts) + len(appearing) <= _MAX_GLIDING:
            self._starts, self._appearing = starts, appearing
            self._edges = [edge for edge in edges if edge.source in starts or edge.target in starts]
            self.start()
            self._show(0)

    def finish(self) -> None:
        self.stop()
        self._show(1)
        self._starts, self._appearing, self._edges = {}, (), []

    def _show(self, share: float) -> None:
        for item, start in self._starts.items():
            between = (old + (new - old) * share for old, new in zip(start, item.box, strict=True))
            item.shown = item.box if share == 1 else Box(*between)
            if isinstance(item, NodeItem):
                item.shown = item.box._replace(x=item.shown.x, y=item.shown.y)
        for node in self._appearing:
            node.opacity = 0.5 + share / 2
        for edge in self._edges:
            stretch(edge)


class Drag:
    """A drag shows nodes away from their places. Edges among them go along, and their other edges are led to them."""

    def __init__(self, nodes: set[NodeItem], edges: Iterable[EdgeItem], geometry: Geometry) -> None:
        self.nodes, self._geometry = nodes, geometry
        touched = [edge for edge in edges if edge.source in nodes or edge.target in nodes]
        self._carried = [edge for edge in touched if edge.source in nodes and edge.target in nodes]
        self._loose = [edge for edge in touched if (edge.source in nodes) != (edge.target in nodes)]
        self._left_behind = {node.box for node in nodes}

    def move(self, dx: float, dy: float) -> None:
        for node in self.nodes:
            node.shown = node.box.moved(dx, dy)
        for edge in self._carried:
            edge.shift(dx, dy)
        router = Router()
        for edge in self._loose:
            start, tip = _moved(edge.route[0], edge.source), _moved(edge.route[-1], edge.target)
            obstacles = [edge.source.shown, edge.target.shown]
            if len(self._loose) <= _MAX_REROUTED:
                obstacles += (box for box in self._geometry.obstacles(start, tip) if box not in self._left_behind)
            approach = approach_length(edge.drawn.label_width)
            edge.show_along(router.route(edge.source.key, start, tip, approach, obstacles))

    def cancel(self) -> None:
        for node in self.nodes:
            node.shown = node.box
        for edge in (*self._carried, *self._loose):
            edge.show_along(edge.route)

    def drop(self) -> None:
        """Make the places where the items are shown their own."""
        for node in self.nodes:
            node.box = node.shown
        for edge in (*self._carried, *self._loose):
            edge.route = edge.shown
            edge.show_along(edge.route)


def stretch(edge: EdgeItem) -> None:
    """Bend an edge's route so that it meets its nodes where they are shown."""
    (start_x, start_y), (end_x, end_y), last = _offset(edge.source), _offset(edge.target), len(edge.route) - 1
    shares = [0, 0, 1, 1, 1] if is_backwards(edge.route) else [0, *[0.5] * (last - 2), 1, 1]
    route = [
        (x + start_x + (end_x - start_x) * share, y + start_y + (end_y - start_y) * share)
        for (x, y), share in zip(edge.route, shares, strict=True)
    ]
    edge.show_along(route)


def _offset(node: NodeItem) -> Point:
    return round(node.shown.x - node.box.x, 3), round(node.shown.y - node.box.y, 3)


def _moved(point: Point, node: NodeItem) -> Point:
    dx, dy = _offset(node)
    return point[0] + dx, point[1] + dy
