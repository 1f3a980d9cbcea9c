"""This module draws the dashboard's line and bar charts."""

import math

import pyqtgraph
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent, QWheelEvent

from bamstudio.dashboard.axis_ticks import bar_counts, bar_figures, bottom_ticks, extent_of, quantity_of
from bamstudio.dashboard.figures import Series
from bamstudio.expressions.display import as_float
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.plot import Plot
from bamstudio.ui.kit.theme import theme

_BAND_ALPHA = 34
_AXIS_WIDTH = 60
_ROOM_FOR_FIGURES = 0.16
_ROOM_FOR_CASES = 0.3
"""Under a trend, grey bars for the number of cases take this share of the values' height."""
_MOST_LARGE_DOTS = 60
_FEW_BARS = 5


class SeriesChart(Plot):
    """A series chart draws values as a line or as bars, with their target and ranges. A click picks one value."""

    picked = Signal(object)

    def __init__(self, as_bars: bool) -> None:
        super().__init__()
        self.series = Series([], [])
        self._as_bars = as_bars
        self._bands = pyqtgraph.BarGraphItem(x0=[0], x1=[0], y0=[0], y1=[0], pen=pyqtgraph.mkPen(None))
        self._bars = pyqtgraph.BarGraphItem(x=[0], height=[0], width=0.7, pen=pyqtgraph.mkPen(None))
        self._target = pyqtgraph.InfiniteLine(angle=0)
        self.cases = pyqtgraph.BarGraphItem(x=[0], height=[0], width=0.7, pen=pyqtgraph.mkPen(None))
        self._most_cases = pyqtgraph.TextItem(anchor=(0, 0.85))
        self.hollow = pyqtgraph.ScatterPlotItem(antialias=True)
        for item in (self._bands, self._bars, self.cases, self._most_cases, self._target):
            self.addItem(item)
        self.figures: list[pyqtgraph.TextItem] = []
        self._line = self.plot(antialias=True, connect="finite")
        self.addItem(self.hollow)
        self.cases.setOpacity(0.4)
        theme.changed.connect(self._draw)

    def show_series(self, series: Series) -> None:
        self.series = series
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "_line" in vars(self):  # pyqtgraph calls this from its constructor.
            self._label()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        series, at = self.series, self._position_at(event.position())
        self.setCursor(Qt.CursorShape.ArrowCursor if at is None else Qt.CursorShape.PointingHandCursor)
        self.setToolTip("" if at is None else widgets.tooltip(series.described(at)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (at := self._position_at(event.position())) is not None:
            self.picked.emit(self.series.steps[at])

    @property
    def _bar_width(self) -> float:
        """Return a width at which the one bar that a filter leaves does not fill the chart."""
        return 0.7 * min(1, len(self.series.positions) / _FEW_BARS)

    def _position_at(self, point: QPointF) -> int | None:
        position = round(self.getViewBox().mapSceneToView(self.mapToScene(point.toPoint())).x())
        return position if position in range(len(self.series.steps)) else None

    def _draw(self) -> None:
        series = self.series
        if not series.positions:
            return
        values, (low, high) = list(map(as_float, series.values)), extent_of(series)
        margin = 0.5 if series.labels else 0
        first, last = series.positions[0] - margin, series.positions[-1] + margin
        self.value_axis.quantity = quantity_of(series)
        self._bars.setVisible(self._as_bars)
        if self._as_bars:
            heights = [value if math.isfinite(value) else 0 for value in values]
            self._bars.setOpts(x=series.positions, height=heights, width=self._bar_width, brush=theme.series(0))
        else:
            size = 7 if series.grain and len(values) <= _MOST_LARGE_DOTS else 5
            dots = {"symbol": "o" if series.labels else None, "symbolSize": size, "symbolBrush": theme.series(0)}
            points = (series.positions, values) if any(map(math.isfinite, values)) else ([], [])
            self._line.setData(*points, pen=pyqtgraph.mkPen(theme.series(0), width=2), symbolPen=None, **dots)
            self._draw_caveats(values, size + 1)
        room = (high - low) * 0.05
        self._draw_scale(first, last)
        below = (high - low) * _ROOM_FOR_CASES if series.grain else 0
        self._draw_cases(first, low - room - below, below * 0.6)
        self.value_axis.lowest = low if series.grain else -math.inf
        above = (high - low) * _ROOM_FOR_FIGURES if self._as_bars else 2 * room
        self.setRange(xRange=(first, last), yRange=(low - room - below, high + above), padding=0)
        self._label()

    def _draw_caveats(self, values: list[float], size: int) -> None:
        biased = [at for at, caveat in enumerate(self.series.caveats) if caveat and math.isfinite(values[at])]
        pen, brush = pyqtgraph.mkPen(theme.series(0), width=1.5), theme.colour("surface")
        self.hollow.setData(biased, [values[at] for at in biased], size=size, pen=pen, brush=brush)

    def _draw_cases(self, left: float, floor: float, height: float) -> None:
        series = self.series
        for item in (self.cases, self._most_cases):
            item.setVisible(bool(series.grain))
        if series.grain:
            counts, tint = [count for count, _ in series.counts], theme.colour("muted")
            heights = [height * count / max(counts) for count in counts]
            self.cases.setOpts(x=series.positions, y0=floor, height=heights, width=self._bar_width, brush=tint)
            self._most_cases.setText(f"cases started, up to {max(counts):,}", tint)
            self._most_cases.setPos(left, floor + height)

    def _draw_scale(self, first: float, last: float) -> None:
        scale = self.series.scale
        self._target.setVisible(math.isfinite(target := as_float(scale.target)))
        if math.isfinite(target):
            self._target.setPen(pyqtgraph.mkPen(theme.colour("muted"), style=Qt.PenStyle.DashLine))
            self._target.setValue(target)
        bands = [band for band in scale.ranges if math.isfinite(as_float(band.start) + as_float(band.end))]
        self._bands.setVisible(bool(bands))
        if bands:
            tints = [QColor(f"#{_BAND_ALPHA:02x}{(band.colour or icons.NEUTRAL)[1:]}") for band in bands]
            starts, ends = [as_float(band.start) for band in bands], [as_float(band.end) for band in bands]
            self._bands.setOpts(x0=[first] * len(bands), x1=[last] * len(bands), y0=starts, y1=ends, brushes=tints)

    def _label(self) -> None:
        if self.series.positions:
            characters = (self.width() - _AXIS_WIDTH) / self.fontMetrics().horizontalAdvance("0")
            ticks, axis = bottom_ticks(self.series, characters), self.getAxis("bottom")
            if self._as_bars and [label for _, label in ticks] != list(self.series.labels):
                ticks = self._in_two_lines() or ticks
            if counts := bar_counts(self.series, characters):
                ticks = [(position, f"{label}\n{counts[int(position)]}") for position, label in ticks]
            lines = 1 + max((label.count("\n") for _, label in ticks), default=0)
            axis.setHeight(lines * self.fontMetrics().height() + 6 if lines > 1 else None)
            axis.setTicks([ticks])
            self._write_figures(bar_figures(self.series, characters) if self._as_bars else [])

    def _in_two_lines(self) -> list[tuple[float, str]]:
        """Return the whole labels, each broken at its last space, or nothing unless all of them fit that way."""
        labels = [label.rsplit(" ", 1) if " " in label else [label, " "] for label in self.series.labels]
        widest = max((self.fontMetrics().horizontalAdvance(line) for label in labels for line in label), default=0)
        fits = (widest + 1) * len(labels) <= self.width() - _AXIS_WIDTH + _AXIS_WIDTH // 4
        return [(position, "\n".join(label)) for position, label in enumerate(labels)] if fits else []

    def _write_figures(self, texts: list[str]) -> None:
        while self.figures:
            self.removeItem(self.figures.pop())
        for position, value, text in zip(self.series.positions, self.series.values, texts, strict=False):
            if text:
                self.figures.append(figure := pyqtgraph.TextItem(text, theme.colour("muted"), anchor=(0.5, 0.9)))
                figure.setPos(position, max(as_float(value), 0))
                self.addItem(figure, ignoreBounds=True)
