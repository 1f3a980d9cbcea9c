"""This module works out where everything in a picture is drawn, from its homes and from what a person has chosen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

from bamstudio.ui.flow.bands import Band, Side
from bamstudio.ui.flow.contents import Pair
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.placing import make_room, spread
from bamstudio.ui.flow.routing import Router, controls, is_blocked, point_on
from bamstudio.ui.flow.shapes import Box, Point, around, around_points

BAND_TITLE = 22
GROUP_TITLE = 18
LABEL_HEIGHT = 14
_BAND_MARGIN = 14
_GROUP_MARGIN = 8
_NESTING_MARGIN = 7
_BAND_GAP = 20
_SIDE_GAP = 96
_EMPTY_CONTEXT = Box(0, 0, 640, 220)
_EMPTY_BAND = Box(0, 0, 234, 60)
_ARROW_GAP = 11
_LABEL_SHARES = (0.72, 0.6, 0.5, 0.4, 0.8, 0.3, 0.2)


class Geometry:
    """A geometry holds the boxes of a picture's nodes, groups, bands and labels, and the routes of its links.

    It depends on nothing but its arguments, so nodes that have given way return when the reason is gone.
    """

    def __init__(self, picture: Picture, extra_heights: Mapping[str, float]) -> None:
        """Place everything. `extra_heights` has the room that nodes need to show their fields."""
        self._picture = picture
        self._local: dict[str, Box] = {}
        inner = {band.key: self._settle(band, extra_heights) for band in picture.bands}
        self.origins = self._origins(inner)
        nodes = picture.contents.nodes
        self.boxes = {key: box.moved(*self.origins[nodes[key].band]) for key, box in self._local.items()}
        self.groups = {
            name: self.frame(self.boxes[key] for key in keys) for name, keys in picture.contents.groups.items()
        }
        self.bands = {key: box.moved(*self.origins[key]).grown(_BAND_MARGIN, BAND_TITLE) for key, box in inner.items()}
        self._enclose_nested()
        self.routes = self._routes()
        self.labels = self._labels()

    def frame(self, members: Iterable[Box]) -> Box:
        """Return the box of a group whose nodes have these boxes."""
        return around(members).grown(_GROUP_MARGIN, GROUP_TITLE)

    def obstacles(self, start: Point, end: Point) -> list[Box]:
        """Return the boxes of all nodes in the bands that an edge between these points may cross."""
        reach = around_points((start, end))
        crossed = (key for key, box in self.bands.items() if box.overlaps(reach))
        return [self.boxes[node.key] for key in crossed for node in self._picture.nodes_by_band[key]]

    def _settle(self, band: Band, extra_heights: Mapping[str, float]) -> Box:
        """Place the nodes of a band, measured from its origin, and return the box around them."""
        picture, members = self._picture, self._picture.nodes_by_band[band.key]
        if not members:
            return _EMPTY_CONTEXT if band.side is Side.CONTEXTS else _EMPTY_BAND
        positions, homes = picture.arrangement.positions, picture.homes
        boxes = {
            node.key: Box(*positions.get(node.key, homes[node.key][:2]), *picture.size_of(node)) for node in members
        }
        groups = [keys for keys in picture.contents.groups.values() if keys[0] in boxes]
        free = {key: box for key, box in boxes.items() if key not in positions}
        fixed = [box for key, box in boxes.items() if key in positions]
        boxes |= make_room(free, fixed, {key for key, box in free.items() if box.height > homes[key].height})
        if expanded := boxes.keys() & extra_heights.keys():
            boxes |= {key: boxes[key]._replace(height=boxes[key].height + extra_heights[key]) for key in expanded}
            boxes |= make_room(boxes, (), expanded)
        frames = [self.frame(boxes[key] for key in keys) for keys in groups]
        if frames:
            held = {key for keys in groups for key in keys} | positions.keys()
            boxes |= make_room({key: box for key, box in boxes.items() if key not in held}, frames + fixed)
        self._local |= boxes
        tracks = (track for pair, track in picture.tracks_by_band[band.key].items() if self._is_at_home(pair))
        heights = [y for track in tracks for _, y in track.points]
        inner = around([*boxes.values(), *frames])
        return around([inner, *(Box(inner.x, y, 0, 0) for y in (min(heights), max(heights)))]) if heights else inner

    def _is_at_home(self, pair: Pair) -> bool:
        track, source = self._picture.tracks[pair], self._local[pair[0]]
        return source[:2] == track.source[:2] and (track.target is None or self._local[pair[1]][:2] == track.target[:2])

    def _origins(self, inner: dict[str, Box]) -> dict[str, Point]:
        """Return the origin of each band, and make it the band's home if it has none yet."""
        homes, sides = (
            self._picture.origins,
            [list(bands) for _, bands in groupby(self._picture.bands, lambda band: band.side)],
        )
        widths = [around(inner[band.key] for band in bands) for bands in sides]
        known = [next((homes[band.key][0] for band in bands if band.key in homes), None) for bands in sides]
        lefts = spread(
            _filled(known, widths), [(min(box.x, 0), box.right) for box in widths], _SIDE_GAP + 2 * _BAND_MARGIN
        )
        origins: dict[str, Point] = {}
        for bands, left in sorted(
            zip(sides, lefts, strict=True), key=lambda side: side[0][0].side is not Side.CONTEXTS
        ):
            wanted = [homes[band.key][1] if band.key in homes else self._level_with(band, origins) for band in bands]
            extents = [(min(inner[band.key].y, 0), inner[band.key].bottom) for band in bands]
            tops = spread(wanted, extents, _BAND_GAP + 2 * _BAND_MARGIN + BAND_TITLE)
            origins |= {band.key: (left, top) for band, top in zip(bands, tops, strict=True)}
        for key, origin in origins.items():
            homes.setdefault(key, origin)
        return origins

    def _level_with(self, band: Band, origins: dict[str, Point]) -> float:
        """Return the height of the highest context that a band beside the contexts is linked to."""
        nodes = self._picture.contents.nodes
        linked = {nodes[key].band for pair in self._picture.links_by_band[band.key] for key in pair}
        return min((origins[key][1] for key in linked if key in origins), default=0)

    def _enclose_nested(self) -> None:
        """Enlarge each context's band so that it surrounds the bands of its nested contexts."""
        for band in reversed(self._picture.bands):
            outer = band.holder.parent.path if band.holder and band.holder.parent else None
            if outer in self.bands and outer != band.key:
                self.bands[outer] = around([self.bands[outer], self.bands[band.key].grown(_NESTING_MARGIN)])

    def _routes(self) -> dict[Pair, list[Point]]:
        picture, nodes, boxes = self._picture, self._picture.contents.nodes, self.boxes
        strays: dict[str, list[Box]] = defaultdict(list)
        for key, box in self._local.items():
            if picture.laid_out.get(key) != box:
                strays[nodes[key].band].append(boxes[key])
        router, routes, unfinished = Router(), dict[Pair, list[Point]](), []
        for pair in picture.contents.links:
            source, target = nodes[pair[0]], nodes[pair[1]]
            start, end = boxes[source.key], boxes[target.key]
            route = [(start.right, start.y + source.text.height / 2), (end.x, end.y + target.text.height / 2)]
            track, is_finished = picture.tracks.get(pair), False
            if track and self._is_at_home(pair):
                dx, dy = self.origins[source.band]
                points = [(x + dx, y + dy) for x, y in track.points]
                if not is_blocked([route[0], *points, *(route[1:] if track.target else ())], strays[source.band]):
                    router.reserve(source.key, points)
                    route[1:1], is_finished = points, track.target is not None
            routes[pair] = route
            if not is_finished:
                unfinished.append(pair)
        for pair in unfinished:
            if not picture.contents.links[pair].is_quiet:
                *_, last, tip = route = routes[pair]
                route[-1:-1] = router.track(pair[0], last, tip, self.obstacles(last, tip))
        self._part_arrows(routes)
        return routes

    def _part_arrows(self, routes: dict[Pair, list[Point]]) -> None:
        """Give each link its own point on its target, so that no two ever run together on their way into a node."""
        contents = self._picture.contents
        arriving: dict[str, list[list[Point]]] = defaultdict(list)
        for pair, route in routes.items():
            if not contents.links[pair].is_quiet:
                arriving[pair[1]].append(route)
        for target, its_routes in arriving.items():
            if len(its_routes) > 1:
                step = min(_ARROW_GAP, (contents.nodes[target].text.height - 10) / (len(its_routes) - 1))
                for index, route in enumerate(sorted(its_routes, key=lambda route: route[-2][1])):
                    route[-1] = route[-1][0], route[-1][1] + step * (index - (len(its_routes) - 1) / 2)

    def _labels(self) -> dict[Pair, Box]:
        """Put each label on the last curve of its link, where it covers no other label."""
        labels: dict[Pair, Box] = {}
        rows: dict[int, list[Box]] = defaultdict(list)
        for pair, link in self._picture.contents.links.items():
            if link.label:
                curves = list(controls(route := self.routes[pair]))
                is_backwards, width = route[0][0] == route[1][0], link.label_width
                curve, last_left = curves[1 if is_backwards else -1], route[-1][0] - width - 9
                for share in (*_LABEL_SHARES, _LABEL_SHARES[0]):
                    x, y = point_on(curve, share)
                    left = x - width / 2 if is_backwards else min(x - width / 2, last_left)
                    box, row = Box(left, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT), int(y // LABEL_HEIGHT)
                    if not any(box.overlaps(other, 1) for near in (row - 1, row, row + 1) for other in rows[near]):
                        break
                labels[pair] = box
                rows[row].append(box)
        return labels


def _filled(known: list[float | None], widths: list[Box]) -> list[float]:
    """Return where each side wants to be. A new one goes beside the others, which stay where they are."""
    first = next((index for index, left in enumerate(known) if left is not None), 0)
    anchor, gap = (known[first] or 0) if known else 0, _SIDE_GAP + 2 * _BAND_MARGIN
    return [
        anchor - sum(box.right + gap for box in widths[index:first]) if left is None else left
        for index, left in enumerate(known)
    ]
