"""This module defines a pyqtgraph plot in the theme's colours, with an axis that can show durations."""

import pyqtgraph

from bamstudio.dashboard.axis_ticks import tick_step, tick_text
from bamstudio.ui.kit.theme import theme

_PIXELS_PER_TICK = 44


class ValueAxis(pyqtgraph.AxisItem):  # type: ignore[misc]
    """This axis labels its ticks as numbers, durations or percentages."""

    shows_durations = shows_percent = False

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [tick_text(value, self.shows_durations, self.shows_percent) for value in values]

    def tickSpacing(self, minimum: float, maximum: float, size: float) -> list[tuple[float, float]]:
        return [(tick_step(maximum - minimum, max(size / _PIXELS_PER_TICK, 4), self.shows_durations), 0)]


class Plot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    """This plot shows values over time in the theme's colours, and cannot be panned or zoomed."""

    def __init__(self) -> None:
        axis = ValueAxis("left")
        super().__init__(axisItems={"bottom": pyqtgraph.DateAxisItem(utcOffset=0), "left": axis})
        self.value_axis = axis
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
