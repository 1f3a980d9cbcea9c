"""This module finds what lies at a point of a map, and which activity lies next to another."""

import math
from itertools import pairwise
from typing import NamedTuple

from bamstudio.explore.process_map.drawing import MapDrawing, Node
from bamstudio.explore.process_map.figures import Activity, Edge
from bamstudio.explore.process_map.labels import points_along
from bamstudio.flow.shapes import Box, Point, around_points

_SIDEWAYS_COST = 2


class Hit(NamedTuple):
    """A hit is an activity, the badge of its open cases, or an edge."""

    item: Activity | Edge
    is_badge: bool = False


def hit_at(drawing: MapDrawing, point: Point, reach: float) -> Hit | None:
    """Return the node or the label at a point, or else the nearest edge within reach."""
    spot = Box(*point, 0, 0)
    for node in drawing.nodes:
        if node.badge and node.badge.overlaps(spot):
            return Hit(node.activity, is_badge=True)
        if node.box.overlaps(spot):
            return Hit(node.activity)
    nearest = None
    for edge, route, label in drawing.connections:
        if label and label.overlaps(spot):
            return Hit(edge)
        near = [curve for curve in route if around_points(curve).overlaps(spot, reach)]
        for curve in near:
            if (distance := min(_distance(point, *ends) for ends in pairwise(points_along([curve])))) < reach:
                nearest, reach = Hit(edge), distance
    return nearest


def neighbour(drawing: MapDrawing, node: Node, direction: Point) -> Node:
    """Return the nearest node in a direction, or the same one if there is none."""
    (across, down), costs = direction, {}
    for other in drawing.nodes:
        dx, dy = other.box.centre - node.box.centre, other.box.middle - node.box.middle
        if (ahead := dx * across + dy * down) > 1:
            costs[other] = ahead + _SIDEWAYS_COST * abs(dx * down + dy * across)
    return min(costs, key=costs.__getitem__, default=node)


def _distance(point: Point, start: Point, end: Point) -> float:
    (x, y), (left, top), (dx, dy) = point, start, (end[0] - start[0], end[1] - start[1])
    share = min(max(((x - left) * dx + (y - top) * dy) / (dx * dx + dy * dy or 1), 0), 1)
    return math.dist(point, (left + share * dx, top + share * dy))
