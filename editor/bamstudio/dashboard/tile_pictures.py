"""This module draws the sparklines, gauges and bars of tiles, as SVG."""

import math
from collections.abc import Sequence

from bamstudio.dashboard import svg
from bamstudio.dashboard.axis_ticks import extent
from bamstudio.dashboard.figures import Tile
from bamstudio.expressions.display import as_float


def picture_of(tile: Tile, as_gauge: bool) -> svg.Node | None:
    """Draw what suits a tile, if anything does. Only a gauge has to keep its proportions."""
    if as_gauge:
        return _gauge(tile)
    if len(tile.trend) > 1:
        return _sparkline(tile.trend)
    return _share_bar(tile) if tile.fraction and tile.value is not None else None


def _share_bar(tile: Tile) -> svg.Node:
    """Draw a bar that a share fills in the colour of its range, with a mark at the target."""
    width, within = 200, tile.scale.range_of(tile.value)
    colour = (within.colour or svg.NEUTRAL) if within else svg.ACCENT
    parts = [
        svg.node("rect", y=8, width=width, height=14, fill=svg.NEUTRAL, opacity=0.2),
        svg.node("rect", y=8, width=width * as_float(tile.value), height=14, fill=colour),
    ]
    if 0 <= (target := as_float(tile.scale.target)) <= 1:
        parts.append(svg.node("rect", x=(width - 1.5) * target, y=2, width=1.5, height=26, fill="currentColor"))
    return svg.picture(width, 30, *parts)


def _sparkline(values: Sequence[float]) -> svg.Node:
    width, height = 200, 44
    finite = list(filter(math.isfinite, values))
    low, high = min(finite, default=0), max(finite, default=0)
    if high == low:  # A flat line runs through the middle.
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    heights = [height - 3 - (height - 6) * (value - low) / (high - low) for value in values]
    points = [(2 + (width - 4) * position / max(len(values) - 1, 1), y) for position, y in enumerate(heights)]
    return svg.picture(width, height, *svg.lines(points, svg.ACCENT, floor=height))


def _gauge(tile: Tile) -> svg.Node:
    """Draw an arc of the tile's ranges, with a needle at the value and a mark at the target."""
    ranges, value, target = tile.scale.ranges, as_float(tile.value), as_float(tile.scale.target)
    ends = [as_float(end) for scale_range in ranges for end in (scale_range.start, scale_range.end)]
    low, high = (min(ends), max(ends)) if ends and min(ends) < max(ends) else extent([value, 1.25 * target])

    def at(number: float, radius: float) -> str:
        angle = math.pi * min(max((number - low) / (high - low), 0), 1)
        return f"{50 - radius * math.cos(angle):.2f},{51 - radius * math.sin(angle):.2f}"

    def arc(start: float, end: float, colour: str, opacity: float) -> svg.Node:
        return svg.node(
            "path",
            d=f"M{at(start, 41)} A41,41 0 0 1 {at(end, 41)}",
            fill="none",
            stroke=colour,
            stroke_width=10,
            opacity=opacity,
        )

    parts = [arc(low, high, svg.NEUTRAL, 0.2)]
    parts += (
        arc(as_float(scale_range.start), as_float(scale_range.end), scale_range.colour or svg.NEUTRAL, 1)
        for scale_range in ranges
    )
    if math.isfinite(target):
        parts.append(
            svg.node("path", d=f"M{at(target, 33)} L{at(target, 49)}", stroke="currentColor", stroke_width=1.5)
        )
    if math.isfinite(value):
        parts.append(
            svg.node(
                "path", d=f"M50,51 L{at(value, 34)}", stroke="currentColor", stroke_width=3, stroke_linecap="round"
            )
        )
        parts.append(svg.node("circle", cx=50, cy=51, r=4, fill="currentColor"))
    return svg.picture(100, 56, *parts)
