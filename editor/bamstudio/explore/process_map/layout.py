"""This module gives the nodes of a map their boxes, from left to right, and routes its edges as plain geometry."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from bamstudio.explore.process_map.columns import Link, Stack
from bamstudio.explore.process_map.placing import LOOP_HEIGHT, best_placing
from bamstudio.flow.routing import controls
from bamstudio.flow.shapes import Box, Point, Size

Curve = tuple[Point, Point, Point, Point]
"""These are the four points of a Bézier curve."""

ARROW = 9
_COLUMN_GAP, _GAP_PER_EDGE, _MAX_GAP = 62, 2.5, 220
_LOOP_WIDTH = 18
_PORT_GAP = 13


class MapLayout(NamedTuple):
    """A layout has a box for each node, and curves for each link that run from its source to its arrow's base."""

    boxes: list[Box]
    routes: list[list[Curve]]


def lay_out(sizes: Sequence[Size], stacks: dict[Stack, int], links: Sequence[Link]) -> MapLayout:
    """Lay out nodes of these sizes. A link may also be a loop. No edge runs through a node."""
    return _Layout(sizes, stacks, links).result if sizes else MapLayout([], [])


def arrow_points(curve: Curve, half_width: float) -> list[Point]:
    """Return the corners of an arrowhead that continues a curve."""
    (before_x, before_y), (x, y) = curve[2:]
    angle = math.atan2(y - before_y, x - before_x)
    across, down = math.cos(angle), math.sin(angle)
    corners = [(x + side * down, y - side * across) for side in (half_width, -half_width)]
    return [*corners, (x + ARROW * across, y + ARROW * down)]


class _Layout:
    def __init__(self, sizes: Sequence[Size], stacks: dict[Stack, int], links: Sequence[Link]) -> None:
        placing = best_placing(sizes, stacks, links)
        self._links, self._levels = links, placing.levels
        self._stack_of = {node: stack for stack in stacks for node in stack}
        self._column_of = {node: stacks[stack] for node, stack in self._stack_of.items()}
        self._widths = [0.0] * (max(stacks.values()) + 1)
        for node, column in self._column_of.items():
            self._widths[column] = max(self._widths[column], sizes[node][0])
        self._lefts = [0, *accumulate(map(sum, zip(self._widths, self._gaps(), strict=True)))]
        self._boxes = []
        for node, (width, height) in enumerate(sizes):
            column = self._column_of[node]
            left = self._lefts[column] + (self._widths[column] - width) / 2
            self._boxes.append(Box(round(left), round(placing.middles[node] - height / 2), width, height))
        routes = self._routes_on_top() | self._routes_at_sides()
        self.result = MapLayout(self._boxes, [routes[index] for index in range(len(links))])

    def _gaps(self) -> list[float]:
        """Return the room after each column, which grows with the edges that cross it."""
        crossing = [0] * len(self._widths)
        for levels in self._levels:
            for column in list(levels)[:-1]:
                crossing[column] += 1
        return [min(_COLUMN_GAP + _GAP_PER_EDGE * count, _MAX_GAP) for count in crossing]

    def _is_on_top(self, link: Link) -> bool:
        """Return whether a link is a loop, or joins neighbours in a stack."""
        stack = self._stack_of[link.source]
        return link.target in stack and abs(stack.index(link.source) - stack.index(link.target)) < 2

    def _routes_on_top(self) -> dict[int, list[Curve]]:
        on_top: dict[int, list[int]] = defaultdict(list)
        for index, link in enumerate(self._links):
            if self._is_on_top(link):
                on_top[max(link[:2], key=lambda node: self._boxes[node].y)].append(index)
        routes = {}
        for node, indexes in on_top.items():
            indexes.sort(key=lambda index: self._links[index].source == self._links[index].target)
            for position, index in enumerate(indexes):
                source, target = (self._boxes[end] for end in self._links[index][:2])
                narrower = min(source, target, key=lambda box: box.width)
                x, top = narrower.x + narrower.width * (position + 0.5) / len(indexes), self._boxes[node].y
                if source is target:
                    left, right, peak = x - _LOOP_WIDTH / 2, x + _LOOP_WIDTH / 2, top - LOOP_HEIGHT * 0.8
                    routes[index] = [((left, top), (left - 4, peak), (right, peak), (right, top - ARROW))]
                else:
                    start, end = (source.bottom, top - ARROW) if source.y < top else (top, target.bottom + ARROW)
                    routes[index] = [((x, start), (x, (2 * start + end) / 3), (x, (start + 2 * end) / 3), (x, end))]
        return routes

    def _routes_at_sides(self) -> dict[int, list[Curve]]:
        indexes = [index for index, link in enumerate(self._links) if not self._is_on_top(link)]
        ports, routes = self._ports(indexes), {}
        for index in indexes:
            source, target, _ = self._links[index]
            start, (x, y) = ports[index, source], ports[index, target]
            first, last = self._column_of[source], self._column_of[target]
            if first == last:
                side = self._lefts[first] + self._widths[first]
                reach = side + min(30 + abs(y - start[1]) / 8, _COLUMN_GAP)
                routes[index] = [(start, (reach, start[1]), (reach, y), (x + ARROW, y))]
                continue
            way = 1 if first < last else -1
            levels = [(first, start[1]), *list(self._levels[index].items())[1:-1][::way], (last, y)]
            sides = [
                (self._lefts[column] + across, level)
                for column, level in levels
                for across in (0, self._widths[column])[::way]
            ]
            base = x - way * ARROW
            approach = way * min(way * base, way * sides[-2][0]), y
            points = list(dict.fromkeys([start, *sides[1:-2], approach, (base, y)]))
            routes[index] = list(controls(points))
        return routes

    def _ports(self, indexes: Sequence[int]) -> dict[tuple[int, int], Point]:
        """Return where each link meets each of its nodes. On one side, they are in the order in which they leave."""
        sides: dict[tuple[int, bool], list[tuple[float, int]]] = defaultdict(list)
        for index in indexes:
            (source, target, _), levels = self._links[index], self._levels[index]
            for node, other in ((source, target), (target, source)):
                is_right = self._column_of[node] <= self._column_of[other]
                towards = levels.get(self._column_of[node] + (1 if is_right else -1), self._boxes[other].middle)
                sides[node, is_right].append((towards, index))
        ports = {}
        for (node, is_right), ends in sides.items():
            box = self._boxes[node]
            gap = min(_PORT_GAP, (box.height - 8) / len(ends))
            for position, (_, index) in enumerate(sorted(ends)):
                ports[index, node] = (
                    box.right if is_right else box.x,
                    box.middle + gap * (position - len(ends) / 2 + 0.5),
                )
        return ports
