"""Figures drawn as SVG. Lines and text are in `currentColor`, so that they suit any theme."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from lxml import etree

from bamstudio.document.value import xml_safe
from bamstudio.expressions.display import as_float
from bamstudio.reporting.figures import Series, Tile
from bamstudio.reporting.ticks import bottom_ticks, extent, extent_of, shows_lengths, tick_step, tick_text

ACCENT, NEUTRAL = "#3d82e0", "#77818d"
_HEIGHT, _TOP, _BOTTOM, _RIGHT = 220, 16, 24, 12
_CHARACTER = 6.6
_Node = etree._Element


def sparkline(values: Sequence[float], colour: str = "") -> _Node:
    width, height = 200, 44
    finite = list(filter(math.isfinite, values))
    least, most = min(finite, default=0), max(finite, default=0)
    heights = [
        height - 3 - (height - 6) * ((each - least) / (most - least) if most > least else 0.5 + 0 * each)
        for each in values
    ]
    points = [(2 + (width - 4) * position / max(len(values) - 1, 1), y) for position, y in enumerate(heights)]
    return _svg(width, height, *_lines(points, colour or ACCENT, floor=height))


def gauge(tile: Tile) -> _Node:
    """An arc of the ranges, with a needle at the value and a mark at the target."""
    ranges, value, target = tile.scale.ranges, as_float(tile.value), as_float(tile.scale.target)
    ends = [as_float(end) for each in ranges for end in (each.start, each.end)]
    least, most = (min(ends), max(ends)) if ends and min(ends) < max(ends) else extent([value, 1.25 * target])

    def at(number: float, radius: float) -> str:
        angle = math.pi * min(max((number - least) / (most - least), 0), 1)
        return f"{50 - radius * math.cos(angle):.2f},{51 - radius * math.sin(angle):.2f}"

    def arc(start: float, end: float, colour: str, opacity: float) -> _Node:
        return _node(
            "path",
            d=f"M{at(start, 41)} A41,41 0 0 1 {at(end, 41)}",
            fill="none",
            stroke=colour,
            stroke_width=10,
            opacity=opacity,
        )

    parts = [arc(least, most, NEUTRAL, 0.2)]
    parts += (arc(as_float(each.start), as_float(each.end), each.colour or NEUTRAL, 1) for each in ranges)
    if math.isfinite(target):
        parts.append(_node("path", d=f"M{at(target, 33)} L{at(target, 49)}", stroke="currentColor", stroke_width=1.5))
    if math.isfinite(value):
        parts.append(
            _node("path", d=f"M50,51 L{at(value, 34)}", stroke="currentColor", stroke_width=3, stroke_linecap="round")
        )
        parts.append(_node("circle", cx=50, cy=51, r=4, fill="currentColor"))
    return _svg(100, 56, *parts)


def as_bytes(drawing: _Node, ink: str) -> bytes:
    drawing.set("color", ink)
    return etree.tostring(drawing)


class Chart:
    def __init__(self, series: Series, width: int) -> None:
        self._series = series
        self._width = width
        self._least, self._most = extent_of(series)
        is_length = shows_lengths(series)
        step = tick_step(self._most - self._least, 5, is_length)
        numbers = range(math.ceil(self._least / step), math.floor(self._most / step) + 1)
        self._ticks = {step * each: tick_text(step * each, is_length, series.scale.is_percent) for each in numbers}
        self._left = 12 + 1.15 * _CHARACTER * max(map(len, self._ticks.values()))
        margin = 0.5 if series.labels else 0
        self._first, self._last = series.positions[0] - margin, series.positions[-1] + margin

    def drawn(self, as_bars: bool) -> _Node:
        series = self._series
        points = [
            (self._x(position), self._y(as_float(value)))
            for position, value in zip(series.positions, series.values, strict=True)
        ]
        marks = self._bars(points) if as_bars else _lines(points, ACCENT)
        return _svg(self._width, _HEIGHT, *self._backdrop(), *marks, *self._labels())

    def _x(self, position: float) -> float:
        return self._left + (self._width - self._left - _RIGHT) * (position - self._first) / (
            self._last - self._first or 1
        )

    def _y(self, value: float) -> float:
        return _HEIGHT - _BOTTOM - (_HEIGHT - _TOP - _BOTTOM) * (value - self._least) / (self._most - self._least)

    def _backdrop(self) -> Iterator[_Node]:
        left, right, scale = self._left, self._width - _RIGHT, self._series.scale
        for each in scale.ranges:
            top, bottom = (self._y(min(max(as_float(end), self._least), self._most)) for end in (each.end, each.start))
            yield _node(
                "rect",
                x=left,
                y=top,
                width=right - left,
                height=bottom - top,
                fill=each.colour or NEUTRAL,
                opacity=0.12,
            )
        for value, text in self._ticks.items():
            yield _node("path", d=f"M{left},{self._y(value):.1f} H{right}", stroke="currentColor", opacity=0.12)
            yield _text(text, left - 6, self._y(value) + 4, "end")
        if math.isfinite(target := as_float(scale.target)):
            yield _node(
                "path",
                d=f"M{left},{self._y(target):.1f} H{right}",
                stroke="currentColor",
                stroke_dasharray="4 4",
                opacity=0.6,
            )
            yield _text("target", right, self._y(target) - 4, "end")

    def _bars(self, points: list[tuple[float, float]]) -> Iterator[_Node]:
        series, room, floor = self._series, self._x(1) - self._x(0), self._y(0)
        width = min(0.7 * room, 70)
        for (x, y), label, value in zip(points, series.labels, series.values, strict=True):
            if math.isfinite(y):
                text = series.scale.text(value)
                bar = _node(
                    "rect", x=x - width / 2, y=min(y, floor), width=width, height=abs(floor - y), fill=ACCENT, rx=2
                )
                bar.append(_node("title", f"{label}: {text}"))
                yield bar
                if len(text) * _CHARACTER < room:
                    yield _text(text, x, min(y, floor) - 4, "middle")

    def _labels(self) -> Iterator[_Node]:
        for position, label in bottom_ticks(self._series, (self._width - self._left - _RIGHT) / _CHARACTER):
            yield _text(label, self._x(position), _HEIGHT - 6, "middle")


def _lines(points: list[tuple[float, float]], colour: str, floor: float | None = None) -> Iterator[_Node]:
    """An empty value breaks the line. With a `floor`, the area down to that is shaded."""
    for is_drawn, run in groupby(points, lambda point: math.isfinite(point[1])):
        if is_drawn:
            stretch = list(run)
            path = "M" + " L".join(f"{x:.1f},{y:.1f}" for x, y in stretch)
            if floor:
                yield _node("path", d=f"{path} V{floor} H{stretch[0][0]:.1f} Z", fill=colour, opacity=0.14)
            yield _node(
                "path",
                d=path,
                fill="none",
                stroke=colour,
                stroke_width=2,
                stroke_linejoin="round",
                vector_effect="non-scaling-stroke",
            )


def _text(text: str, x: float, y: float, anchor: str) -> _Node:
    return _node("text", text, x=x, y=y, text_anchor=anchor, font_size=12, fill="currentColor", opacity=0.75)


def _svg(width: int, height: int, *parts: _Node) -> _Node:
    root = _node("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    root.extend(parts)
    return root


def _node(tag: str, text: str = "", **attributes: object) -> _Node:
    texts = {
        name.replace("_", "-"): f"{value:.6g}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    node = etree.Element(tag, texts)
    node.text = xml_safe(text)
    return node
