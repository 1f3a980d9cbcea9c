"""This module gives each link of a picture its route: along its track if that is still free, or else around nodes."""

from collections import defaultdict

from bamstudio.flow.routing import Router, approach_length, approach_start, is_blocked
from bamstudio.flow.shapes import Box, Point
from bamstudio.ui.flow.contents import ARROW_GAP, Pair
from bamstudio.ui.flow.geometry import Geometry


class Wiring:
    """A wiring holds the routes of a picture's links. That of a quiet link is direct until it is first shown."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, self._picture, self._router = geometry, geometry.picture, Router()
        contents, boxes = self._picture.contents, geometry.boxes
        self._approaches: dict[tuple[str, float], float] = defaultdict(lambda: approach_length(0))
        """All edges to or through a column of a band run level before it, so that none crosses a label there."""
        for (_, target), link in contents.links.items():
            if link.label and not link.is_quiet:
                column = contents.nodes[target].band, boxes[target].x
                self._approaches[column] = max(self._approaches[column], approach_length(link.label_width))
        self._strays: dict[str, list[Box]] = defaultdict(list)
        for key, box in geometry.local.items():
            if self._picture.laid_out.get(key) != box:
                self._strays[contents.nodes[key].band].append(boxes[key])
        self.routes: dict[Pair, list[Point]] = {}
        unfinished = [pair for pair in contents.links if not self._begin(pair) and not contents.links[pair].is_quiet]
        for pair in unfinished:
            *_, last, end, _ = route = self.routes[pair]
            route[-2:-2] = self._router.track(pair[0], last, end, geometry.obstacles(last, end))
        self._part_arrows()

    def _begin(self, pair: Pair) -> bool:
        """Route a link as far as its track leads, and return whether that is all the way."""
        geometry, nodes = self._geometry, self._picture.contents.nodes
        source, target, track = nodes[pair[0]], nodes[pair[1]], self._picture.tracks.get(pair)
        first, last = geometry.boxes[source.key], geometry.boxes[target.key]
        route, tip = [(first.right, first.y + source.text.height / 2)], (last.x, last.y + target.text.height / 2)
        is_finished = False
        if track and geometry.is_at_home(pair):
            dx, dy = geometry.origins[source.band]
            for (left, y), (right, _) in zip(track.points[::2], track.points[1::2], strict=True):
                entry = approach_start(route[-1], (left + dx, y + dy), self._approaches[source.band, left + dx])
                route += entry, (right + dx, y + dy)
            ends = [approach_start(route[-1], tip, self._approaches[target.band, last.x])] if track.target else []
            if (strays := self._strays[source.band]) and is_blocked(route + ends, strays):
                del route[1:]
            else:
                self._router.reserve(source.key, route[1:])
                is_finished = track.target is not None
        self.routes[pair] = [*route, approach_start(route[-1], tip, self._approaches[target.band, last.x]), tip]
        return is_finished

    def _part_arrows(self) -> None:
        """Give each link its own point on its target, so that no two ever run together on their way into a node."""
        contents = self._picture.contents
        arriving: dict[tuple[str, bool], list[list[Point]]] = defaultdict(list)
        for pair, route in self.routes.items():
            arriving[pair[1], contents.links[pair].is_quiet].append(route)
        for (target, is_quiet), routes in arriving.items():
            count = len(routes)
            # Quiet links, which come and go, keep clear of the middle if that is where another link arrives.
            slots = count + (is_quiet and count % 2 == len(arriving.get((target, False), ())) % 2 == 1)
            if slots > 1:
                step = min(ARROW_GAP + 1, (contents.nodes[target].text.height - 10) / (slots - 1))
                for index, route in enumerate(sorted(routes, key=lambda route: route[-3][1])):
                    route[-2:] = [(x, y + step * (index - (slots - 1) / 2)) for x, y in route[-2:]]
