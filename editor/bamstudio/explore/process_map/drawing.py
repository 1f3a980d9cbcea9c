"""This module turns a map into shapes, which the window paints and a file holds as SVG."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bamstudio.explore.process_map import labels, wording
from bamstudio.explore.process_map.columns import Link, stacks_in_columns
from bamstudio.explore.process_map.figures import Activity, Edge, ProcessMap
from bamstudio.explore.process_map.layout import Curve, arrow_points, lay_out
from bamstudio.explore.process_map.paths import Paths
from bamstudio.explore.process_map.shapes import Card, Colour, Line, Polygon, Shape, Text
from bamstudio.explore.process_map.wording import Measure
from bamstudio.flow.line_breaks import TextMeasure, broken
from bamstudio.flow.shapes import Box, Size, around, around_points

NAME_SIZE, FIGURE_SIZE = 13, 12
_LINE_HEIGHT, _PADDING = 15, 6
_MIN_WIDTH, _WRAP_WIDTH, _WORD_WIDTH, _MAX_LINES = 72, 126, 150, 4
_TERMINAL = 46, 26
_BADGE_HEIGHT = 16
_THINNEST, _THICKEST = 1.1, 5
DASHES, DOTS = (7.0, 4.0), (1.5, 3.5)


class Node(NamedTuple):
    """A node is an activity as it is drawn."""

    activity: Activity
    box: Box
    lines: tuple[str, ...]
    badge: Box | None
    """This holds the number of open cases, if there are any."""


class Connection(NamedTuple):
    """A connection is an edge as it is drawn."""

    edge: Edge
    route: list[Curve]
    label: Box | None


class MapDrawing:
    """A drawing lays out a map with some of its edges. The places of its nodes do not depend on the measure."""

    def __init__(
        self,
        process_map: ProcessMap,
        font: Callable[[int], TextMeasure],
        measure: Measure = Measure.FREQUENCY,
        optional_paths: int | None = None,
    ) -> None:
        """Draw a map. `font` gives the measure of text of a size in pixels."""
        self.map, self.measure, self.font = process_map, measure, font
        self.paths = Paths(process_map)
        self.edges = self.paths.shown(optional_paths)
        activities = process_map.activities
        names = [self._lines(activity.name) for activity in activities]
        terminals = [wording.START, wording.END][: bool(activities) + any(edge.target is None for edge in self.edges)]
        sizes = [*map(self._size_of, activities, names), *[_TERMINAL] * len(terminals)]
        # The columns depend only on the usual edges, so that nodes stay in theirs while paths are added.
        ordering = [link for link in self._links(self.paths.shown()) if link.source != link.target]
        stacks, links = stacks_in_columns(len(sizes), ordering), self._links(self.edges)
        layout = lay_out(sizes, stacks, links)
        ranks = {node: (column, stack.index(node)) for stack, column in stacks.items() for node in stack}
        backwards = (
            edge for edge, link in zip(self.edges, links, strict=True) if ranks[link.target] <= ranks[link.source]
        )
        self.rework = {edge for edge in backwards if 2 * edge.repeats > edge.occurrences}
        """These edges lead back, and mostly to an activity that the case has already been through."""
        self.nodes = list(map(self._node, activities, layout.boxes, names))
        self.terminals = dict(zip(terminals, layout.boxes[len(activities) :], strict=True))
        solid = [*layout.boxes, *(node.badge for node in self.nodes if node.badge)]
        texts = (wording.edge_label(edge, measure) for edge in self.edges)
        widths = [font(FIGURE_SIZE).width(text) + 5 if text else 0 for text in texts]
        places = labels.label_boxes(layout._replace(boxes=solid), widths)
        self.connections = list(map(Connection, self.edges, layout.routes, places))
        curves = (around_points(labels.points_along(route)) for route in layout.routes)
        self.bounds = around([*solid, *curves, *filter(None, places)] or [Box(0, 0, 0, 0)]).grown(8)
        self._most = max((edge.occurrences for edge in self.edges), default=0)
        timed = [edge for edge in self.edges if edge.joins_activities]
        self._weighed = {edge for edge in timed if not edge.is_rare} or set(timed)
        """These edges are drawn stronger for a longer time. One odd case must not outshine the others."""
        self._times = sorted({time for edge in self._weighed if (time := measure.time_of(edge)) is not None})

    def shapes(self) -> Iterator[tuple[Activity | Edge | None, list[Shape]]]:
        """Yield each thing on the map with its shapes, from the back to the front. An edge's label comes apart."""
        by_frequency = sorted(self.connections, key=lambda connection: connection.edge.occurrences)
        for edge, route, _ in by_frequency:
            yield edge, self._edge_shapes(edge, route)
        for edge, _, box in by_frequency:
            if box:
                colour = "muted" if edge.is_indirect else "text"
                text = wording.edge_label(edge, self.measure)
                yield edge, [Card(box, 4, Colour("surface")), Text(box, text, FIGURE_SIZE, Colour(colour))]
        for name, box in self.terminals.items():
            colour = "good" if name == wording.START else "muted"
            card = Card(box, box.height / 2, Colour(colour, 0.12), Colour(colour))
            yield None, [card, Text(box, name, FIGURE_SIZE, Colour("text"))]
        for node in self.nodes:
            yield node.activity, list(self._node_shapes(node))

    def _links(self, edges: Sequence[Edge]) -> list[Link]:
        numbers: dict[str | None, int] = {activity.name: number for number, activity in enumerate(self.map.activities)}
        start, end = len(numbers), len(numbers) + 1
        return [
            Link(numbers.get(edge.source, start), numbers.get(edge.target, end), edge.occurrences) for edge in edges
        ]

    def _lines(self, name: str) -> tuple[str, ...]:
        return broken(self.font(NAME_SIZE), name, _WRAP_WIDTH if " " in name else _WORD_WIDTH, _MAX_LINES)

    def _size_of(self, activity: Activity, lines: Sequence[str]) -> Size:
        captions = (wording.activity_caption(activity, measure) for measure in Measure)
        widths = (*map(self.font(NAME_SIZE).width, lines), *map(self.font(FIGURE_SIZE).width, captions))
        return math.ceil(max(_MIN_WIDTH, *widths)) + 2 * _PADDING, _LINE_HEIGHT * (len(lines) + 1) + 2 * _PADDING

    def _node(self, activity: Activity, box: Box, lines: tuple[str, ...]) -> Node:
        width = self.font(FIGURE_SIZE).width(wording.badge(activity)) + 10
        badge = Box(box.right - width + 6, box.bottom - 5, width, _BADGE_HEIGHT)
        return Node(activity, box, lines, badge if activity.open_cases else None)

    def _node_shapes(self, node: Node) -> Iterator[Shape]:
        activity, box, lines, badge = node
        if self.measure is Measure.FREQUENCY:
            fill = Colour("accent", 0.05 + 0.3 * activity.occurrences / self.map.activities[0].occurrences)
        elif self.measure is Measure.WAITING and activity.working:
            longest = max(other.working for other in self.map.activities if other.working)
            fill = Colour("error", 0.05 + 0.25 * activity.working / longest)
        else:
            fill = Colour("muted", 0.08)
        yield Card(box, 6, fill, Colour("muted", 0.8))
        rows = [*((line, NAME_SIZE) for line in lines), (wording.activity_caption(activity, self.measure), FIGURE_SIZE)]
        for row, (text, size) in enumerate(rows):
            place = Box(box.x, box.y + _PADDING + row * _LINE_HEIGHT, box.width, _LINE_HEIGHT)
            yield Text(place, text, size, Colour("text", 1 if size == NAME_SIZE else 0.8))
        if badge:
            yield Card(badge, _BADGE_HEIGHT / 2, Colour("good"))
            yield Text(badge, wording.badge(activity), FIGURE_SIZE, Colour("surface"))

    def _edge_shapes(self, edge: Edge, route: list[Curve]) -> list[Shape]:
        if self.measure is Measure.FREQUENCY:
            strength = (edge.occurrences / self._most) ** 0.7
            colour = Colour("number" if edge in self.rework else "accent", 0.6 + 0.4 * strength)
        elif edge in self._weighed and (time := self.measure.time_of(edge)):
            # Times range from seconds to months, so most of the strength comes from the rank.
            strength = (bisect_left(self._times, time) + 1) / len(self._times) * (time / self._times[-1]) ** 0.15
            colour = Colour("error", 0.5 + 0.5 * strength) if strength > 0.3 else Colour("muted", 0.8)
        else:
            strength, colour = 0, Colour("muted", 0.8)
        if edge.is_indirect or not edge.joins_activities:
            colour = Colour("muted", 0.75)
        width = _THINNEST + (_THICKEST - _THINNEST) * strength * (1 if edge.joins_activities else 0.6)
        is_loop = edge.source == edge.target  # Its form marks it, and it is too small for a thick or a dashed line.
        width = min(width, _THICKEST / 2) if is_loop else width
        dashes = DOTS if edge.is_indirect else DASHES if edge in self.rework and not is_loop else ()
        return [
            Line(route, max(width, 1.6) if edge.is_indirect else width, colour, dashes),
            Polygon(arrow_points(route[-1], 3 + width * 0.7), colour),
        ]
