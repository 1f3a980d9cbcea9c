"""This module finds a place on each edge for its label, where that covers as little as possible."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bamstudio.explore.process_map.layout import Curve, MapLayout, arrow_points
from bamstudio.flow.routing import point_on
from bamstudio.flow.shapes import Box, Point, around_points

HEIGHT = 14
_SHARES = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.16, 0.84)
_SAMPLES = 16
_CELL = 48
_MOST_CURVES_TRIED = 6


def points_along(route: Sequence[Curve]) -> list[Point]:
    return [point_on(curve, step / _SAMPLES) for curve in route for step in range(_SAMPLES + 1)]


def label_boxes(layout: MapLayout, widths: Sequence[float]) -> list[Box | None]:
    """Return a box for each route's label, or None if it has no room or no width. Earlier routes choose first."""
    taken: dict[tuple[int, int], list[Box]] = defaultdict(list)
    passing: dict[tuple[int, int], list[tuple[float, float, int]]] = defaultdict(list)
    for index, route in enumerate(layout.routes):
        for x, y in points_along(route):
            passing[int(x // _CELL), int(y // _CELL)].append((x, y, index))

    def take(box: Box) -> None:
        for cell in _cells(box.grown(1)):
            taken[cell].append(box)

    def edges_under(box: Box, own: int) -> int:
        left, top, right, bottom = box.x - 2, box.y - 2, box.right + 2, box.bottom + 2
        points = (point for cell in _cells(box) for point in passing[cell])
        return len({index for x, y, index in points if left < x < right and top < y < bottom} - {own})

    arrows = (around_points(arrow_points(route[-1], 3)).grown(-1) for route in layout.routes)
    for box in (*layout.boxes, *arrows):
        take(box)
    boxes: list[Box | None] = []
    for index, (route, width) in enumerate(zip(layout.routes, widths, strict=True)):
        best, fewest = None, len(widths)
        for box in _candidates(route, width) if width else ():
            is_free = not any(box.overlaps(other, 1) for cell in _cells(box) for other in taken[cell])
            if is_free and (covered := edges_under(box, index)) < fewest:
                best, fewest = box, covered
                if not covered:
                    break
        if best:
            take(best)
        boxes.append(best)
    return boxes


def _candidates(route: Sequence[Curve], width: float) -> Iterator[Box]:
    """Yield boxes on the route, from the middle of its curves outwards, and then beside it."""
    (_, start_y), (_, high_y), *_ = first = route[0]
    if len(route) == 1 and high_y == first[2][1] < min(start_y, first[3][1]):  # A loop's label would hide it.
        x, y = point_on(first, 0.5)
        yield Box(x - width / 2, y - HEIGHT - 2, width, HEIGHT)
    # A long level stretch is where it is clearest whose label it is.
    curves = sorted(route, key=lambda curve: curve[0][1] != curve[3][1] or abs(curve[3][0] - curve[0][0]) < width)
    beside, above = width / 2 - 2, HEIGHT / 2 - 1
    for across, down in ((0, 0), (0, -above), (0, above), (beside, 0), (-beside, 0)):
        for share in _SHARES[: 3 if across or down else None]:
            for curve in curves[:_MOST_CURVES_TRIED]:
                x, y = point_on(curve, share)
                yield Box(x + across - width / 2, y + down - HEIGHT / 2, width, HEIGHT)


def _cells(box: Box) -> Iterator[tuple[int, int]]:
    for across in range(int(box.x // _CELL), int(box.right // _CELL) + 1):
        for down in range(int(box.y // _CELL), int(box.bottom // _CELL) + 1):
            yield across, down
