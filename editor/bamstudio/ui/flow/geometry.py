"""This module works out where everything in a picture is drawn, from its homes and from what a person has chosen."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from bamstudio.flow.shapes import Box, Point, around, around_points
from bamstudio.flow.stacking import NODE_GAP
from bamstudio.ui.flow.bands import Band, Side
from bamstudio.ui.flow.contents import Pair
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.placing import make_room, packed, spread

BAND_TITLE = 22
GROUP_TITLE = 18
_BAND_MARGIN = 14
_GROUP_MARGIN = 8
_NESTING_MARGIN = 7
_BAND_GAP = 20
_SIDE_GAP = 100
_ROOM_FOR_DETOURS = 60
_EMPTY_CONTEXT = Box(0, 0, 640, 220)
_EMPTY_BAND = Box(0, 0, 234, 60)


class Geometry:
    """A geometry holds the boxes of a picture's nodes, groups and bands.

    It depends on nothing but its arguments, so nodes that have given way return when the reason is gone.
    """

    def __init__(self, picture: Picture, extra_heights: Mapping[str, float]) -> None:
        """Place everything. `extra_heights` has the room that nodes need to show their fields."""
        self.picture = picture
        self.local: dict[str, Box] = {}
        """This has the box of each node, measured from the origin of its band."""
        inner = {band.key: self._settle(band, extra_heights) for band in picture.bands}
        self.origins = self._origins(inner)
        nodes = picture.contents.nodes
        self.boxes = {key: box.moved(*self.origins[nodes[key].band]) for key, box in self.local.items()}
        self.groups = {
            name: self.frame(self.boxes[key] for key in keys) for name, keys in picture.contents.groups.items()
        }
        self.bands = {key: box.moved(*self.origins[key]).grown(_BAND_MARGIN, BAND_TITLE) for key, box in inner.items()}
        self._enclose_nested()

    def frame(self, members: Iterable[Box]) -> Box:
        """Return the box of a group whose nodes have these boxes."""
        return around(members).grown(_GROUP_MARGIN, GROUP_TITLE)

    def obstacles(self, start: Point, end: Point) -> list[Box]:
        """Return the boxes of all nodes in the bands that an edge between these points may cross."""
        reach = around_points((start, end)).grown(_ROOM_FOR_DETOURS)
        crossed = (key for key, box in self.bands.items() if box.overlaps(reach))
        return [self.boxes[node.key] for key in crossed for node in self.picture.nodes_by_band[key]]

    def _settle(self, band: Band, extra_heights: Mapping[str, float]) -> Box:
        """Place the nodes of a band, measured from its origin, and return the box around them."""
        picture, members = self.picture, self.picture.nodes_by_band[band.key]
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
        frames: list[Box] = []
        for keys in groups:
            if not positions.keys() & keys:
                boxes |= self._gathered(keys, boxes, frames)
            frames.append(self.frame(boxes[key] for key in keys))
        if frames:
            held = {key for keys in groups for key in keys} | positions.keys()
            boxes |= make_room({key: box for key, box in boxes.items() if key not in held}, frames + fixed)
        self.local |= boxes
        tracks = (track for pair, track in picture.tracks_by_band[band.key].items() if self.is_at_home(pair))
        heights = [y for track in tracks for _, y in track.points]
        inner = around([*boxes.values(), *frames])
        return around([inner, *(Box(inner.x, y, 0, 0) for y in (min(heights), max(heights)))]) if heights else inner

    def _gathered(self, members: list[str], boxes: Mapping[str, Box], frames: list[Box]) -> dict[str, Box]:
        """Return places below all else for a group's nodes, if that moves less than clearing their frame would."""
        own = {key: boxes[key] for key in members}
        reach, others = around(own.values()), [box for key, box in boxes.items() if key not in own]
        frame = self.frame([reach])
        if sum(map(reach.overlaps, others)) <= len(own) and not any(map(frame.overlaps, frames)):
            return {}
        above = (box for box in (*others, *frames) if box.x < frame.right and frame.x < box.right)
        return packed(own, top=max(box.bottom for box in above) + NODE_GAP + reach.y - frame.y)

    def is_at_home(self, pair: Pair) -> bool:
        """Return whether both ends of a link are where the layout put them when it gave the link its track."""
        track, source = self.picture.tracks[pair], self.local[pair[0]]
        return source[:2] == track.source[:2] and (track.target is None or self.local[pair[1]][:2] == track.target[:2])

    def _origins(self, inner: dict[str, Box]) -> dict[str, Point]:
        """Return the origin of each band, and make it the band's home if it has none yet."""
        homes, sides = (
            self.picture.origins,
            [list(bands) for _, bands in groupby(self.picture.bands, lambda band: band.side)],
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
        nodes = self.picture.contents.nodes
        linked = {nodes[key].band for pair in self.picture.links_by_band[band.key] for key in pair}
        return min((origins[key][1] for key in linked if key in origins), default=0)

    def _enclose_nested(self) -> None:
        """Enlarge each context's band so that it surrounds the bands of its nested contexts."""
        for band in reversed(self.picture.bands):
            outer = band.holder.parent.path if band.holder and band.holder.parent else None
            if outer in self.bands and outer != band.key:
                self.bands[outer] = around([self.bands[outer], self.bands[band.key].grown(_NESTING_MARGIN)])


def _filled(known: list[float | None], widths: list[Box]) -> list[float]:
    """Return where each side wants to be. A new one goes beside the others, which stay where they are."""
    first = next((index for index, left in enumerate(known) if left is not None), 0)
    anchor, gap = (known[first] or 0) if known else 0, _SIDE_GAP + 2 * _BAND_MARGIN
    return [
        anchor - sum(box.right + gap for box in widths[index:first]) if left is None else left
        for index, left in enumerate(known)
    ]
