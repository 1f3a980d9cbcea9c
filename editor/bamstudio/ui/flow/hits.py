"""This module finds out which part of a node, an edge or a group lies at a point of the flow scene."""

from collections.abc import Iterable

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPathStroker

from bamstudio.ui.flow.geometry import GROUP_TITLE
from bamstudio.ui.flow.items import HANDLE_RADIUS, EdgeItem, End, GroupItem, Hit, NodeItem
from bamstudio.ui.flow.lettering import TOGGLE

_PORT_REACH = 7
_GRIP_REACH = 8
_EDGE_REACHES = (1, 3, 6)
_BORDER = 6
_ENDS: tuple[End, ...] = ("target", "source")


def node_hit(node: NodeItem, point: QPointF, has_handle: bool) -> Hit | None:
    for index, port in enumerate(node.ports):
        if node.port_area(index).adjusted(0, 0, _PORT_REACH, 0).contains(point):
            return Hit(node, port)
    if QRectF(*node.shown).contains(point):
        return Hit(node, is_toggle=node.node.has_toggle and _distance(point, node.toggle_point) <= TOGGLE * 0.7)
    # The handle's reach includes the gap to its node, which the pointer must cross without losing it.
    return (
        Hit(node, is_handle=True) if has_handle and _distance(point, node.handle_point) <= HANDLE_RADIUS + 4 else None
    )


def edge_hit(edges: list[EdgeItem], point: QPointF) -> Hit | None:
    """Return the hit on the nearest of these edges. Where several run together, a selected one comes first."""
    edges = sorted(edges, key=lambda edge: (not edge.is_chosen, not edge.drawn.drives))
    for edge in edges:
        if edge.is_chosen and (end := _end_at(edge, point)) and not edge.label_area.contains(point):
            return Hit(edge=edge, end=end)
    if labelled := next((edge for edge in edges if edge.drawn.label and edge.label_area.contains(point)), None):
        return Hit(edge=labelled, is_label=True)
    nearest = None
    for reach in reversed(_EDGE_REACHES):
        stroker = QPainterPathStroker()
        stroker.setWidth(2 * reach)
        edges = [edge for edge in edges if stroker.createStroke(edge.path).contains(point)]
        nearest = edges[0] if edges else nearest
    return Hit(edge=nearest, end=_end_at(nearest, point)) if nearest else None


def group_hit(groups: Iterable[GroupItem], point: QPointF) -> Hit | None:
    for group in groups:
        inside = group.area.adjusted(_BORDER, _BORDER + GROUP_TITLE, -_BORDER, -_BORDER)
        if group.area.contains(point) and not inside.contains(point):
            return Hit(group=group, is_toggle=_distance(point, group.toggle_point) <= TOGGLE * 0.7)
    return None


def _end_at(edge: EdgeItem, point: QPointF) -> End | None:
    return next((end for end in _ENDS if _distance(point, edge.end_point(end)) <= _GRIP_REACH), None)


def _distance(first: QPointF, second: QPointF) -> float:
    return QLineF(first, second).length()
