"""This module draws the groups of a chart one below the other, so that a page shows their names and counts in full."""

import math

from bamstudio.dashboard import svg
from bamstudio.dashboard.axis_ticks import extent_of
from bamstudio.dashboard.figures import Series
from bamstudio.errors import shortened
from bamstudio.expressions.display import as_float

_ROW, _BAR, _GAP = 19, 13, 8
_CHARACTER_WIDTH = 7.0
_MOST_FOR_LABELS = 0.35


def bar_list(series: Series, width: int) -> svg.Node:
    """Draw a row for each group: its label, a bar in the colour of its range, and its value with its counts."""
    scale, (low, high) = series.scale, extent_of(series)
    labels = [shortened(label, int(width * _MOST_FOR_LABELS / _CHARACTER_WIDTH)) for label in series.labels]
    counts = [f" ({words})" for _, words in series.counts] or [""] * len(labels)
    figures = [f"{scale.text(value) or 'no value'}{words}" for value, words in zip(series.values, counts, strict=True)]
    left = _CHARACTER_WIDTH * max(map(len, labels)) + _GAP
    right = max(width - _CHARACTER_WIDTH * max(map(len, figures)) - _GAP, left + _GAP)
    bottom, parts = _ROW * len(labels), []

    def x(value: float) -> float:
        return left + (right - left) * (value - low) / (high - low)

    for position, value in enumerate(series.values):
        top, within = _ROW * position, scale.range_of(value)
        row = svg.node("g")
        row.append(svg.node("title", series.described(position)))
        row.append(svg.text(labels[position], left - _GAP, top + _BAR, "end"))
        if math.isfinite(number := as_float(value)):
            start, end = sorted((x(0), x(number)))
            colour = (within.colour or svg.NEUTRAL) if within else svg.ACCENT
            row.append(svg.node("rect", x=start, y=top + 2, width=end - start, height=_BAR, fill=colour, rx=2))
        row.append(svg.text(figures[position], right + _GAP, top + _BAR, "start"))
        parts.append(row)
    if math.isfinite(target := as_float(scale.target)):
        parts.append(
            svg.node("path", d=f"M{x(target):.1f},0 V{bottom + 2}", stroke="currentColor", stroke_dasharray="4 4")
        )
        parts.append(svg.text(f"target {scale.text(scale.target)}", x(target), bottom + _BAR + 2, "middle"))
        bottom += _ROW
    return svg.picture(width, bottom, *parts)
