"""This module routes the edges that the layout has no track for, such as those of a node that was moved.

A route is a list of points. The curve between two of them is horizontal at both ends. Its last stretch, the
approach, is level and holds the edge's label and count, so that it is clear whose they are.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from bamstudio.flow.shapes import Box, Point

_CLEARANCE = 5
_TRACK_GAP = 5
_MIN_RUN = 24
"""An edge needs this much room between two nodes to change its height there."""
_TURN = 14
ARROW = 7
_MIN_APPROACH = 22


def approach_length(label_width: float) -> float:
    return max(_MIN_APPROACH, label_width + ARROW + 7)


def approach_start(start: Point, tip: Point, length: float) -> Point:
    """Return where an edge's approach begins. It is shorter than wanted if the edge's ends are too close for it."""
    room = tip[0] - start[0] - _MIN_RUN
    return tip[0] - (min(length, room) if room > ARROW else length if room < -_MIN_RUN else ARROW + 1), tip[1]


def is_backwards(route: Sequence[Point]) -> bool:
    return len(route) == 5 and route[0][0] == route[1][0]


class Router:
    """A router leads edges around nodes, and keeps edges from different sources on separate tracks."""

    def __init__(self) -> None:
        self._tracks: dict[int, list[tuple[float, float, float, str]]] = defaultdict(list)

    def reserve(self, source: str, track: Sequence[Point]) -> None:
        """Note that an edge from this source runs level between the first two points, the next two, and so on."""
        for (left, y), (right, _) in zip(track[::2], track[1::2], strict=True):
            self._tracks[int(y // _TRACK_GAP)].append((left, right, y, source))

    def route(self, source: str, start: Point, tip: Point, approach: float, obstacles: Iterable[Box]) -> list[Point]:
        """Return a whole route, with an approach of about the given length."""
        end = approach_start(start, tip, approach)
        return [start, *self.track(source, start, end, obstacles), end, tip]

    def track(self, source: str, start: Point, end: Point, obstacles: Iterable[Box]) -> list[Point]:
        """Return the points between an edge's start, on the right of a node, and its end, on the left of one."""
        if end[0] - start[0] < _CLEARANCE:
            return self._backwards(source, start, end, obstacles)
        between = [box for box in obstacles if box.right > start[0] + _CLEARANCE and box.x < end[0] - _CLEARANCE]
        if not is_blocked([start, end], between):
            return []
        track, y = list[Point](), start[1]
        for left, right, column in _columns(between):
            left, right = max(left, start[0] + _MIN_RUN / 2), min(right, end[0] - _MIN_RUN / 2)
            if left < right:
                last = track[-1][0] if track else start[0]
                share = (left - last) / max(end[0] - last - (right - left), 1)
                y = self._free_height(source, left, right, y + (end[1] - y) * share, column)
                track += (left, y), (right, y)
        self.reserve(source, track)
        return track

    def _backwards(self, source: str, start: Point, end: Point, obstacles: Iterable[Box]) -> list[Point]:
        left, right = min(end[0], start[0]), max(start[0], end[0])
        column = [box for box in obstacles if box.right > left and box.x < right]
        y = self._free_height(source, left, right, (start[1] + end[1]) / 2 + 1, column)
        self.reserve(source, [(left, y), (right, y)])
        return [(start[0], y), (end[0] - _TURN / 2, y)]

    def _free_height(self, source: str, left: float, right: float, wanted: float, column: list[Box]) -> float:
        """Return the height nearest to the wanted one at which an edge can run level through a column of nodes."""
        spans = [(box.y - _CLEARANCE, box.bottom + _CLEARANCE) for box in column]
        heights = [wanted, *(top for top, _ in spans), *(bottom for _, bottom in spans)]
        heights += (
            height + side * _TRACK_GAP * step for height in heights[:] for side in (1, -1) for step in (1, 2, 3)
        )
        heights.sort(key=lambda height: abs(height - wanted))
        clear = (height for height in heights if not any(top < height < bottom for top, bottom in spans))
        nearest = next(clear)
        if self._is_free(source, left, right, nearest):
            return nearest
        return next((height for height in clear if self._is_free(source, left, right, height)), nearest)

    def _is_free(self, source: str, left: float, right: float, height: float) -> bool:
        row = int(height // _TRACK_GAP)
        return not any(
            owner != source and start < right and left < stop and abs(y - height) < _TRACK_GAP - 1
            for near in (row - 1, row, row + 1)
            for start, stop, y, owner in self._tracks.get(near, ())
        )


def _columns(boxes: list[Box]) -> Iterator[tuple[float, float, list[Box]]]:
    """Yield from left to right the runs of boxes that leave an edge no room to change its height between them."""
    column: list[Box] = []
    right = 0.0
    for box in sorted(boxes):
        if column and box.x >= right + _MIN_RUN:
            yield column[0].x, right, column
            column = []
        right = max(right, box.right) if column else box.right
        column.append(box)
    if column:
        yield column[0].x, right, column


def controls(route: Sequence[Point]) -> Iterator[tuple[Point, Point, Point, Point]]:
    """Yield the four points of each Bézier curve of a route. Where it runs backwards, it turns in a half loop."""
    turns = (0, 2) if is_backwards(route) else ()
    for index, (start, end) in enumerate(pairwise(route)):
        if index in turns:
            reach = min(_TURN + abs(end[1] - start[1]) / 4, 3 * _TURN) * (-1 if index else 1)
            yield start, (start[0] + reach, start[1]), (end[0] + reach, end[1]), end
        else:
            middle = (start[0] + end[0]) / 2
            yield start, (middle, start[1]), (middle, end[1]), end


def point_on(curve: tuple[Point, Point, Point, Point], share: float) -> Point:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = curve
    rest = 1 - share
    first, second, third, last = rest**3, 3 * rest * rest * share, 3 * rest * share * share, share**3
    return first * x0 + second * x1 + third * x2 + last * x3, first * y0 + second * y1 + third * y2 + last * y3


def is_blocked(route: Sequence[Point], obstacles: Sequence[Box]) -> bool:
    """Return whether a route from left to right runs through one of the boxes."""
    for (left, start_y), (right, end_y) in pairwise(route):
        top, bottom = (start_y, end_y) if start_y < end_y else (end_y, start_y)
        for x, y, width, height in obstacles:
            if y - 2 < bottom and top < y + height + 2 and x < right - 1 and left + 1 < x + width:
                # The curve only ever rises or falls, so its heights at the box's sides bound it there.
                heights = [
                    start_y + (end_y - start_y) * _eased((side - left) / (right - left or 1)) for side in (x, x + width)
                ]
                if min(heights) < y + height + 2 and max(heights) > y - 2:
                    return True
    return False


def _eased(across: float) -> float:
    """Return how much of its climb a curve has made when it is this share of the way across."""
    low, high = 0.0, 1.0
    for _ in range(8):
        share = (low + high) / 2
        low, high = (share, high) if 1.5 * share * (1 - share) + share**3 < across else (low, share)
    return low * low * (3 - 2 * low)
