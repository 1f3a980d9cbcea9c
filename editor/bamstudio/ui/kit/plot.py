"""This module defines a pyqtgraph plot in the theme's colours, with an axis that can show durations."""

import math
from collections.abc import Mapping
from datetime import UTC, tzinfo

import pyqtgraph

from bamstudio.dashboard.axis_ticks import Quantity, tick_step, tick_text, time_ticks
from bamstudio.ui.kit.theme import theme

_PIXELS_PER_TICK = 44
_PIXELS_PER_CHARACTER = 8


class ValueAxis(pyqtgraph.AxisItem):  # type: ignore[misc]
    """This axis labels its ticks as numbers, durations or percentages."""

    quantity = Quantity.NUMBER
    lowest = -math.inf
    """There are no ticks below this value, since the room there is used for something else."""

    def tickValues(self, minimum: float, maximum: float, size: float) -> list[tuple[float, list[float]]]:
        levels = super().tickValues(minimum, maximum, size)
        return [(spacing, [value for value in values if value >= self.lowest]) for spacing, values in levels]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [tick_text(value, self.quantity) for value in values]

    def tickSpacing(self, minimum: float, maximum: float, size: float) -> list[tuple[float, float]]:
        return [(tick_step(maximum - max(minimum, self.lowest), max(size / _PIXELS_PER_TICK, 4), self.quantity), 0)]


class TimeAxis(pyqtgraph.AxisItem):  # type: ignore[misc]
    """This axis has its ticks at round times of a time zone."""

    zone: tzinfo = UTC
    _labels: Mapping[float, str] = {}

    def tickValues(self, minimum: float, maximum: float, size: float) -> list[tuple[float, list[float]]]:
        self._labels = dict(time_ticks(minimum, maximum, size / _PIXELS_PER_CHARACTER, self.zone))
        return [(1, list(self._labels))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._labels[value] for value in values]


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """This plot shows values over time in the theme's colours, and cannot be panned or zoomed."""

    def __init__(self) -> None:
        value_axis, time_axis = ValueAxis("left"), TimeAxis("bottom")
        super().__init__(axisItems={"bottom": time_axis, "left": value_axis})
        self.value_axis, self.time_axis = value_axis, time_axis
        self.setAccessibleName("Chart")
        self.setMenuEnabled(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.showGrid(y=True, alpha=0.15)
        self._colour()
        theme.changed.connect(self._colour)

    def _colour(self) -> None:
        self.setBackground(theme.colour("surface"))
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.colour("muted"))
            self.getAxis(side).setTextPen(theme.colour("muted"))
