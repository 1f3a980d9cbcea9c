"""This module places the nodes of a map from left to right, and routes its edges. The result is plain geometry."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bamstudio.explore.process_map.columns import Link, Stack
from bamstudio.flow import stacking
from bamstudio.flow.routing import controls
from bamstudio.flow.shapes import Box, Point, Size
from bamstudio.flow.stacking import LayerCell

Curve = tuple[Point, Point, Point, Point]
"""These are the four points of a Bézier curve."""

ARROW = 9
_COLUMN_GAP, _GAP_PER_EDGE, _MAX_GAP = 62, 2.5, 220
_STACK_GAP = 44
_MARGIN = 12
_TRACK = 16
_LOOP_HEIGHT, _LOOP_WIDTH = 30, 18
_PORT_GAP = 13
_MAX_PULL = 4
_UPWARDS = 0.6
"""A stack is read from the bottom up only if that shortens the climb to it to this share."""


class MapLayout(NamedTuple):
    """A layout has a box for each node, and curves for each link that run from its source to its arrow's base."""

    boxes: list[Box]
    routes: list[list[Curve]]


def lay_out(sizes: Sequence[Size], stacks: dict[Stack, int], links: Sequence[Link]) -> MapLayout:
    """Lay out nodes of these sizes. A link may also be a loop. No edge runs through a node."""
    return _Layout(sizes, stacks, links).result if sizes else MapLayout([], [])


class _Layout:
    def __init__(self, sizes: Sequence[Size], stacks: dict[Stack, int], links: Sequence[Link]) -> None:
        self._sizes, self._links = sizes, links
        self._most = max(link.weight for link in links)
        self._looping = {link.source for link in links if link.source == link.target}
        self._cells = {stack: LayerCell(column, *self._size_of(stack)) for stack, column in stacks.items()}
        self._stack_of = {node: stack for stack in stacks for node in stack}
        self._columns: list[list[LayerCell]] = [[] for _ in range(max(stacks.values()) + 1)]
        for cell in self._cells.values():
            self._columns[cell.column].append(cell)
        self._passed = [self._pass_columns(link) for link in links]
        stacking.order(self._columns)
        stacking.level(self._columns)
        self._widths = [max(cell.width for cell in column) for column in self._columns]
        self._lefts = [0, *accumulate(map(sum, zip(self._widths, self._gaps(), strict=True)))]
        self._boxes: dict[int, Box] = {}
        for stack in sorted(stacks, key=stacks.__getitem__):
            downwards, upwards = self._placed(stack), self._placed(stack[::-1])
            self._boxes |= upwards if self._climb_to(upwards) < _UPWARDS * self._climb_to(downwards) else downwards
        routes = self._routes_on_top() | self._routes_at_sides()
        self.result = MapLayout(
            [self._boxes[node] for node in range(len(sizes))], [routes[index] for index in range(len(links))]
        )

    def _column_of(self, node: int) -> int:
        return self._cells[self._stack_of[node]].column

    def _size_of(self, stack: Stack) -> Size:
        height = sum(self._sizes[node][1] for node in stack) + _STACK_GAP * (len(stack) - 1) + 2 * _MARGIN
        has_loop = not self._looping.isdisjoint((stack[0], stack[-1]))
        return max(self._sizes[node][0] for node in stack), height + _LOOP_HEIGHT * has_loop

    def _pass_columns(self, link: Link) -> list[LayerCell]:
        """Give a link a cell in each column between its ends, and return those from left to right."""
        first, last = sorted((self._cells[self._stack_of[node]] for node in link[:2]), key=lambda cell: cell.column)
        between = [LayerCell(column, height=_TRACK) for column in range(first.column + 1, last.column)]
        for cell in between:
            self._columns[cell.column].append(cell)
        # Frequent links count several times, so that they are the last to be bent or crossed.
        pull = 1 + _MAX_PULL * link.weight // self._most
        for left, right in pairwise([first, *between, last]) if first.column < last.column else ():
            left.rights += [right] * pull
            right.lefts += [left] * pull
        return between

    def _gaps(self) -> list[float]:
        """Return the room after each column, which grows with the edges that cross it."""
        crossing = [0] * len(self._columns)
        for link in self._links:
            for column in range(*sorted(map(self._column_of, link[:2]))):
                crossing[column] += 1
        return [min(_COLUMN_GAP + _GAP_PER_EDGE * count, _MAX_GAP) for count in crossing]

    def _placed(self, from_top: Stack) -> dict[int, Box]:
        cell, boxes = self._cells[self._stack_of[from_top[0]]], {}
        top = cell.y - cell.height / 2 + _MARGIN + _LOOP_HEIGHT * (from_top[0] in self._looping)
        for node in from_top:
            width, height = self._sizes[node]
            left = self._lefts[cell.column] + (self._widths[cell.column] - width) / 2
            boxes[node] = Box(round(left), round(top), width, height)
            top += height + _STACK_GAP
        return boxes

    def _climb_to(self, boxes: dict[int, Box]) -> float:
        """Return how far the cases that arrive from earlier columns go up or down to reach these boxes."""
        return sum(
            weight * abs(boxes[target].middle - (passed[-1].y if passed else self._boxes[source].middle))
            for (source, target, weight), passed in zip(self._links, self._passed, strict=True)
            if target in boxes and self._column_of(source) < self._column_of(target)
        )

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
                    left, right, peak = x - _LOOP_WIDTH / 2, x + _LOOP_WIDTH / 2, top - _LOOP_HEIGHT * 0.8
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
            first, last = self._column_of(source), self._column_of(target)
            if first == last:
                side = self._lefts[first] + self._widths[first]
                reach = side + min(30 + abs(y - start[1]) / 8, _COLUMN_GAP)
                routes[index] = [(start, (reach, start[1]), (reach, y), (x + ARROW, y))]
                continue
            way = 1 if first < last else -1
            levels = [(first, start[1]), *((cell.column, cell.y) for cell in self._passed[index][::way]), (last, y)]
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
            (source, target, _), passed = self._links[index], self._passed[index]
            for node, other in ((source, target), (target, source)):
                is_right = self._column_of(node) <= self._column_of(other)
                towards = passed[0 if is_right else -1].y if passed else self._boxes[other].middle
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
