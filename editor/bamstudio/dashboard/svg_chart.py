"""This module draws the charts of HTML pages."""

import math
from collections.abc import Iterator, Sequence

from bamstudio.dashboard import svg
from bamstudio.dashboard.axis_ticks import bar_counts, bottom_ticks, extent_of, quantity_of, tick_step, tick_text
from bamstudio.dashboard.figures import Series
from bamstudio.expressions.display import as_float

_HEIGHT, _TOP, _BOTTOM, _RIGHT = 220, 16, 24, 12
_CHARACTER_WIDTH, _LINE = 6.6, 14
_ROOM_FOR_CASES = 52
"""Under a trend, grey bars for the number of cases take this height."""


class SvgChart:
    """This class draws a series as an SVG chart of lines or bars, with its axes, ranges and target."""

    def __init__(self, series: Series, width: int) -> None:
        self._series = series
        self._width = width
        self._low, self._high = extent_of(series)
        quantity = quantity_of(series)
        step = tick_step(self._high - self._low, 5, quantity)
        numbers = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        self._ticks = {step * number: tick_text(step * number, quantity) for number in numbers}
        self._left = 12 + 1.15 * _CHARACTER_WIDTH * max(map(len, self._ticks.values()))
        self._characters = (width - self._left - _RIGHT) / _CHARACTER_WIDTH
        self._counts = bar_counts(series, self._characters)
        self._floor = _HEIGHT - _BOTTOM - _ROOM_FOR_CASES * bool(series.grain)
        margin = 0.5 if series.labels else 0
        self._first, self._last = series.positions[0] - margin, series.positions[-1] + margin

    def drawn(self, as_bars: bool, links: Sequence[str] = ()) -> svg.Node:
        series = self._series
        points = [
            (self._x(position), self._y(as_float(value)))
            for position, value in zip(series.positions, series.values, strict=True)
        ]
        marks = self._bars(points) if as_bars else (*svg.lines(points, svg.ACCENT), *self._dots(points), *self._cases())
        height, room = _HEIGHT + _LINE * bool(self._counts), self._x(1) - self._x(0)
        columns = (
            svg.link(address, series.described(position), self._x(position) - room / 2, 0, room, height)
            for position, address in enumerate(links)
        )
        return svg.picture(self._width, height, *self._background(), *marks, *self._labels(), *columns)

    def _x(self, position: float) -> float:
        share = (position - self._first) / (self._last - self._first or 1)
        return self._left + (self._width - self._left - _RIGHT) * share

    def _y(self, value: float) -> float:
        return self._floor - (self._floor - _TOP) * (value - self._low) / (self._high - self._low)

    def _background(self) -> Iterator[svg.Node]:
        left, right, scale = self._left, self._width - _RIGHT, self._series.scale
        for scale_range in scale.ranges:
            top, bottom = (
                self._y(min(max(as_float(end), self._low), self._high)) for end in (scale_range.end, scale_range.start)
            )
            yield svg.node(
                "rect",
                x=left,
                y=top,
                width=right - left,
                height=bottom - top,
                fill=scale_range.colour or svg.NEUTRAL,
                opacity=0.12,
            )
        for value, text in self._ticks.items():
            yield svg.node("path", d=f"M{left},{self._y(value):.1f} H{right}", stroke="currentColor", opacity=0.12)
            yield svg.text(text, left - 6, self._y(value) + 4, "end")
        if math.isfinite(target := as_float(scale.target)):
            yield svg.node(
                "path",
                d=f"M{left},{self._y(target):.1f} H{right}",
                stroke="currentColor",
                stroke_dasharray="4 4",
                opacity=0.6,
            )
            yield svg.text(f"dashed: target {scale.text(scale.target)}", right, _TOP - 5, "end")

    def _bars(self, points: list[tuple[float, float]]) -> Iterator[svg.Node]:
        series, room, floor = self._series, self._x(1) - self._x(0), self._y(0)
        width = min(0.7 * room, 70)
        for position, ((x, y), value) in enumerate(zip(points, series.values, strict=True)):
            if math.isfinite(y):
                text = series.scale.text(value)
                bar = svg.node(
                    "rect", x=x - width / 2, y=min(y, floor), width=width, height=abs(floor - y), fill=svg.ACCENT, rx=2
                )
                bar.append(svg.node("title", series.described(position)))
                yield bar
                if len(text) * _CHARACTER_WIDTH < room:
                    yield svg.text(text, x, min(y, floor) - 4, "middle")

    def _dots(self, points: list[tuple[float, float]]) -> Iterator[svg.Node]:
        """Yield a dot for each labelled point, which is hollow if the point is biased."""
        series, radius = self._series, min(3.5, max((self._x(1) - self._x(0)) / 3, 1.5))
        for position, (x, y) in enumerate(points if series.labels else ()):
            if math.isfinite(y):
                dot = svg.node("circle", cx=x, cy=y, r=radius, stroke=svg.ACCENT, stroke_width=1.5, fill=svg.ACCENT)
                if series.caveats and series.caveats[position]:
                    dot.set("class", "hollow")
                dot.append(svg.node("title", series.described(position)))
                yield dot

    def _cases(self) -> Iterator[svg.Node]:
        """Yield the bars that show how many cases started in each period of a trend."""
        series, base, width = self._series, _HEIGHT - _BOTTOM, min(0.7 * (self._x(1) - self._x(0)), 70)
        if not series.grain:
            return
        most = max(count for count, _ in series.counts)
        yield svg.text(f"cases started, up to {most:,}", self._left, self._floor + _LINE + 6, "start")
        for position, (count, _) in enumerate(series.counts):
            height, left = (_ROOM_FOR_CASES - _LINE - 10) * count / most, self._x(position) - width / 2
            bar = svg.node("rect", x=left, y=base - height, width=width, height=height, fill=svg.NEUTRAL, opacity=0.4)
            bar.append(svg.node("title", series.described(position)))
            yield bar

    def _labels(self) -> Iterator[svg.Node]:
        for position, label in bottom_ticks(self._series, self._characters):
            middle = min(self._x(position), self._width - 0.6 * _CHARACTER_WIDTH * len(label))
            yield svg.text(label, middle, _HEIGHT - 6, "middle")
        for position, counts in enumerate(self._counts):
            yield svg.text(counts, self._x(position), _HEIGHT - 6 + _LINE, "middle")
