"""These items are the nodes, edges, groups and bands of the flow scene, with their places and their state."""

from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from bamstudio.flow.ports import Port
from bamstudio.flow.routing import ARROW, controls, point_on
from bamstudio.flow.shapes import Box, Point, around_points
from bamstudio.model.elements import Element
from bamstudio.ui.flow.bands import Band
from bamstudio.ui.flow.contents import Link, Node
from bamstudio.ui.flow.lettering import TOGGLE
from bamstudio.ui.flow.marks import EdgeMark, NodeMark
from bamstudio.validation.problems import Severity

End = Literal["source", "target"]
LABEL_HEIGHT = 13
HANDLE_RADIUS = 8
NO_NODE_MARK, NO_EDGE_MARK = NodeMark(), EdgeMark()
_EDGE_REACH = 64
"""An edge's label, count and loops stay this close to its route."""


class NodeItem:
    """A node item is the box of one element, or of a folded chain or a collapsed group."""

    def __init__(self, node: Node, box: Box, port_height: float) -> None:
        self.node, self.key, self.element, self.members = node, node.key, node.element, node.members
        self.title, self.detail, self.group, self.is_ghost = node.title, node.detail, node.group, node.is_ghost
        self.box = self.shown = box
        """The item is shown away from its box while it is dragged or is on its way there."""
        self.port_height = port_height
        self.ports: list[Port] = []
        self.is_chosen = self.is_faded = self.is_hidden = self.is_pending = False
        self.opacity = 1.0
        self.severity: Severity | None = None
        self.mark = NO_NODE_MARK

    @property
    def area(self) -> QRectF:
        return QRectF(*self.box)

    @property
    def is_expanded(self) -> bool:
        return bool(self.ports)

    @property
    def handle_point(self) -> QPointF:
        return QPointF(self.shown.right + HANDLE_RADIUS + 3, self.shown.y + self.node.text.height / 2)

    @property
    def toggle_point(self) -> QPointF:
        return QPointF(self.shown.right - TOGGLE / 2 - 4, self.shown.y + 13)

    def port_area(self, index: int) -> QRectF:
        top = self.shown.y + self.node.text.height + 2 + index * self.port_height
        return QRectF(self.shown.x, top, self.shown.width, self.port_height)

    def port_point(self, port: Port) -> QPointF:
        area = self.port_area([own.name for own in self.ports].index(port.name))
        return QPointF(area.right(), area.center().y())


class EdgeItem:
    """An edge item is one arrow: solid if its source drives its target, and dashed if it is only read."""

    def __init__(self, drawn: Link, source: NodeItem, target: NodeItem, route: list[Point]) -> None:
        self.drawn, self.source, self.target = drawn, source, target
        self.link, self.links, self.is_ghost = drawn.edges[0], drawn.edges, drawn.is_ghost
        self.route = route
        self.is_chosen = self.is_highlighted = self.is_hidden = False
        self.is_routed = not drawn.is_quiet
        self.mark = NO_EDGE_MARK
        self.show_along(route)

    def show_along(self, route: list[Point]) -> None:
        """Show the edge along a route, which differs from its own while one of its ends is on the move."""
        self._along, self._own_bounds = route, around_points(route).grown(_EDGE_REACH)
        self.shift(0, 0)

    def shift(self, dx: float, dy: float) -> None:
        """Show the edge in the same shape but in another place. That is cheap for one that is out of sight."""
        self._offset, self.bounds = (dx, dy), self._own_bounds.moved(dx, dy) if dx or dy else self._own_bounds
        for cached in ("shown", "path", "lines"):
            self.__dict__.pop(cached, None)

    @cached_property
    def shown(self) -> list[Point]:
        dx, dy = self._offset
        return [(x + dx, y + dy) for x, y in self._along]

    @property
    def is_visible(self) -> bool:
        if self.is_hidden or self.source.is_hidden or self.target.is_hidden:
            return False
        return not self.drawn.is_quiet or self.is_highlighted or self.is_chosen or bool(self.mark.colour)

    @cached_property
    def path(self) -> QPainterPath:
        *points, (x, y) = self.shown
        path = QPainterPath(QPointF(*points[0]))
        for _, first, second, end in controls([*points, (x - ARROW, y)]):
            path.cubicTo(*first, *second, *end)
        return path

    @cached_property
    def lines(self) -> list[QLineF]:
        """Return the route as straight lines, for a drawing that is zoomed far out."""
        return [QLineF(*start, *end) for start, end in pairwise(self.shown)]

    @property
    def middle(self) -> QPointF:
        """Return a point on the edge's last curve, which no other edge shares."""
        return QPointF(*point_on(list(controls(self.shown))[-2], 0.5))

    @property
    def label_area(self) -> QRectF:
        """Return the area of the label, just before the arrowhead. Without a label it has no width."""
        (x, y), width = self.shown[-1], self.drawn.label_width
        return QRectF(x - ARROW - 3 - width, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT)

    def end_point(self, end: End) -> QPointF:
        """Return the point by which an end is dragged. It lies clear of the node and of its handle."""
        if end == "target":
            return QPointF(self.shown[-1][0] - ARROW, self.shown[-1][1])
        return self.path.pointAtPercent(self.path.percentAtLength(min(30, self.path.length() / 3)))


class Frame:
    """A frame is a titled area behind nodes."""

    def __init__(self, box: Box) -> None:
        self.box = self.shown = box

    @property
    def area(self) -> QRectF:
        return QRectF(*self.box)


class BandItem(Frame):
    """A band item is the area of a context, or of other elements that belong together."""

    def __init__(self, band: Band, box: Box, is_empty: bool) -> None:
        super().__init__(box)
        self.band, self.holder, self.is_empty = band, band.holder, is_empty


class GroupItem(Frame):
    """A group item is the frame around the nodes of a group that is not collapsed."""

    def __init__(self, name: str, nodes: list[NodeItem], box: Box) -> None:
        super().__init__(box)
        self.name, self.nodes = name, nodes
        self.members: tuple[Element, ...] = tuple(member for node in nodes for member in node.members or [node.element])

    @property
    def toggle_point(self) -> QPointF:
        return QPointF(self.shown.right - TOGGLE / 2 - 4, self.shown.y + 13)


class Hit(NamedTuple):
    """A hit says what lies at a point of the scene."""

    node: NodeItem | None = None
    """This is also set if the point is on one of the node's ports, on its handle or on its toggle."""
    port: Port | None = None
    is_handle: bool = False
    is_toggle: bool = False
    """This says that the point is on the chevron of the node or the group."""
    edge: EdgeItem | None = None
    end: End | None = None
    is_label: bool = False
    group: GroupItem | None = None
    """This is set only on a group's title and border."""
    band: BandItem | None = None
    """This is the innermost band around the point, whatever else is there."""

    @property
    def is_ghost(self) -> bool:
        return bool((item := self.node or self.edge) and item.is_ghost)
