"""These are the shapes that a drawing of a map consists of."""

from collections.abc import Sequence
from typing import NamedTuple

from bamstudio.explore.process_map.layout import Curve
from bamstudio.flow.shapes import Box, Point


class Colour(NamedTuple):
    """A colour is a share of one of the theme's colours, over the theme's surface."""

    token: str
    share: float = 1


class Card(NamedTuple):
    """A card is a filled rectangle with round corners."""

    box: Box
    radius: float
    fill: Colour
    outline: Colour | None = None


class Text(NamedTuple):
    """A text is one line, centred in a box."""

    box: Box
    text: str
    size: int
    colour: Colour


class Line(NamedTuple):
    """A line is a run of curves."""

    curves: Sequence[Curve]
    width: float
    colour: Colour
    dashes: tuple[float, ...] = ()
    """These are the lengths of a dash and of the gap after it."""


class Polygon(NamedTuple):
    """A polygon is filled, and has no outline."""

    points: Sequence[Point]
    fill: Colour


Shape = Card | Text | Line | Polygon
