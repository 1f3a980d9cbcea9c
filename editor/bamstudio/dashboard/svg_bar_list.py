"""This module draws the groups of a chart one below the other, so that a page shows their names and counts in full."""

import math
from collections.abc import Sequence

from bamstudio.dashboard import svg
from bamstudio.dashboard.axis_ticks import extent_of
from bamstudio.dashboard.figures import Series
from bamstudio.errors import shortened
from bamstudio.expressions.display import as_float

_ROW, _BAR, _GAP = 19, 13, 8
_CHARACTER_WIDTH = 7.0
_MOST_FOR_LABELS = 0.35
_NARROW, _ROW_FOR_FINGERS = 340, 42
"""In a list that is narrower than this, each bar lies under its texts."""


def bar_list(series: Series, width: int, links: Sequence[str] = ()) -> svg.Node:
    """Draw a row for each group: its label, a bar in the colour of its range, and its value with its counts."""
    scale, (low, high) = series.scale, extent_of(series)
    counts = [f" ({words})" for _, words in series.counts] or [""] * len(series.labels)
    figures = [f"{scale.text(value) or 'no value'}{words}" for value, words in zip(series.values, counts, strict=True)]
    before_figures, is_narrow = width - _CHARACTER_WIDTH * max(map(len, figures)) - _GAP, width < _NARROW
    room = max(before_figures, width * _MOST_FOR_LABELS) if is_narrow else width * _MOST_FOR_LABELS
    labels = [shortened(label, int(room / _CHARACTER_WIDTH)) for label in series.labels]
    left = 0 if is_narrow else _CHARACTER_WIDTH * max(map(len, labels)) + _GAP
    right, height = (width, _ROW_FOR_FINGERS) if is_narrow else (max(before_figures, left + _GAP), _ROW)
    bottom, parts = height * len(labels), []

    def x(value: float) -> float:
        return left + (right - left) * (value - low) / (high - low)

    for position, value in enumerate(series.values):
        top, within = height * position, scale.range_of(value)
        row = svg.node("g")
        label_at, figure_at = (0, width) if is_narrow else (left - _GAP, right + _GAP)
        row.append(svg.text(labels[position], label_at, top + _BAR, "start" if is_narrow else "end"))
        if math.isfinite(number := as_float(value)):
            start, end = sorted((x(0), x(number)))
            colour = (within.colour or svg.NEUTRAL) if within else svg.ACCENT
            y = top + (_ROW if is_narrow else 2)
            row.append(svg.node("rect", x=start, y=y, width=end - start, height=_BAR, fill=colour, rx=2))
        row.append(svg.text(figures[position], figure_at, top + _BAR, "end" if is_narrow else "start"))
        if position < len(links):
            row.append(svg.link(links[position], series.described(position), 0, top, width, height))
        else:
            row.insert(0, svg.node("title", series.described(position)))
        parts.append(row)
    if math.isfinite(target := as_float(scale.target)):
        beside_bars = (f"M{x(target):.1f},{top + _ROW - 3} v{_BAR + 7}" for top in range(0, bottom, height))
        line = " ".join(beside_bars) if is_narrow else f"M{x(target):.1f},0 V{bottom + 2}"
        parts.append(svg.node("path", d=line, stroke="currentColor", stroke_dasharray="4 4"))
        words = f"target {scale.text(scale.target)}"
        half = _CHARACTER_WIDTH * len(words) / 2
        parts.append(svg.text(words, min(max(x(target), half), width - half), bottom + _BAR + 2, "middle"))
        bottom += _ROW
    return svg.picture(width, bottom, *parts)
