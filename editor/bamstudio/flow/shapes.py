"""These are the plain geometric values with which the flow is laid out and routed."""

from collections.abc import Iterable
from typing import NamedTuple

Size = tuple[float, float]
Point = tuple[float, float]


class Box(NamedTuple):
    """A box is a rectangle, given by its top left corner and its size."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> float:
        """Return the height of the box's centre."""
        return self.y + self.height / 2

    @property
    def centre(self) -> float:
        """Return how far across the box's centre is."""
        return self.x + self.width / 2

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: float, above: float = 0) -> "Box":
        """Return this box with a margin all around it, and further room above."""
        return Box(self.x - margin, self.y - margin - above, self.width + 2 * margin, self.height + 2 * margin + above)

    def overlaps(self, other: "Box", gap: float = 0) -> bool:
        """Return whether the boxes overlap, or come closer than the gap."""
        x, y, width, height = self
        left, top, its_width, its_height = other
        return (
            y < top + its_height + gap
            and top < y + height + gap
            and x < left + its_width + gap
            and left < x + width + gap
        )


def around(boxes: Iterable[Box]) -> Box:
    """Return the smallest box that holds all of these, of which there must be at least one."""
    lefts, tops, rights, bottoms = zip(*((x, y, x + width, y + height) for x, y, width, height in boxes), strict=True)
    left, top = min(lefts), min(tops)
    return Box(left, top, max(rights) - left, max(bottoms) - top)


def around_points(points: Iterable[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    left, top = min(xs), min(ys)
    return Box(left, top, max(xs) - left, max(ys) - top)
