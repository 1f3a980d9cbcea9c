"""This module holds the simulator's Chart tab."""

import math
from typing import Any

import pyqtgraph
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.dashboard.axis_ticks import Quantity, extent
from bamstudio.expressions.display import readable
from bamstudio.model import kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.simulator.snapshot import MOST_LINES, EventRow, RunSnapshot
from bamstudio.simulator.trace_text import alert_details
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.plot import Plot
from bamstudio.ui.kit.theme import theme
from bamstudio.ui.simulator.controller import Controller

_MIN_SECONDS_SHOWN = 60
_MIN_LEGEND_WIDTH = 220
_KEY_ELISION = Qt.TextElideMode.ElideMiddle  # Keys often differ only at their ends.


class ValueChart(QWidget):
    """The value chart plots one value of several instances over time, and marks the alerts."""

    changed = Signal()

    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self.picker = Picker("Charted value", characters=18)
        self.picker.setMinimumWidth(95)
        self.picker.setPlaceholderText("No number to chart")
        self.picker.activated.connect(self.changed)
        self._plot = Plot()
        self._plot.getPlotItem().layout.setContentsMargins(8, 6, 14, 4)
        self.curves = [self._plot.plot(antialias=True, connect="finite") for _ in range(MOST_LINES)]
        colour = icons.ICON_STYLES[kinds.OUTBOUND].colour
        self.markers = pyqtgraph.ScatterPlotItem(symbol="t", size=11, pen=None, brush=colour, hoverable=True, tip=_tip)
        self._plot.addItem(self.markers)
        self._keys = [(widgets.label("\N{BLACK CIRCLE}"), ElidedLabel(cut=_KEY_ELISION)) for _ in self.curves]
        keys = widgets.row(*(part for key in self._keys for part in key), spacing=4)
        for _, name in self._keys:
            keys.setStretchFactor(name, 1)
        keys.addStretch(0)
        legend = widgets.panel(keys)
        legend.setMinimumWidth(_MIN_LEGEND_WIDTH)
        self.latest = widgets.label()
        self.latest.setMinimumWidth(1)
        self._alert_icon = widgets.label()
        self._alert_icon.setPixmap(icons.of_kind(kinds.OUTBOUND).pixmap(16))
        head = widgets.row(self.picker, legend, spacing=12, margins=(8, 6, 8, 0))
        foot = widgets.row(self._alert_icon, self.latest, margins=(12, 0, 8, 6))
        head.setStretch(1, 1)
        foot.setStretch(1, 1)
        self.setLayout(widgets.column(widgets.panel(widgets.column(head, self._plot, foot, spacing=2), "page")))
        self._colour()
        theme.changed.connect(self._colour)
        simulation.updated.connect(self._show)

    def set_context(self, context: Element | None) -> None:
        """List the context's numbers and durations in the picker of the charted value."""
        quantities = {
            member.id: member
            for member in (context.values if context else ())
            if member.is_quantity and (isinstance(member, RuleValue) or not member.is_hidden)
        }
        pictures = {name: icons.of_element(member) for name, member in quantities.items()}
        self.picker.offer({name: member.name for name, member in quantities.items()}, None, pictures)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        snapshot = self._simulation.snapshot
        self._plot.time_axis.zone = snapshot.zone
        self._plot.value_axis.quantity = snapshot.lines[0].quantity if snapshot.lines else Quantity.NUMBER
        for position, (curve, (dot, name)) in enumerate(zip(self.curves, self._keys, strict=True)):
            line = snapshot.lines[position] if position < len(snapshot.lines) else None
            # A line of nothing but gaps, as of a case with no duration yet, would make the library print warnings.
            curve.setData(*((line.times, line.values) if line and any(map(math.isfinite, line.values)) else ([], [])))
            curve.setSymbol("o" if line and len(set(line.times)) == 1 else None)  # One instant makes no line.
            name.setText(line.name if line else "")
            name.setToolTip(widgets.tooltip(name.text()))
            name.setMaximumWidth(name.fontMetrics().horizontalAdvance(f"{name.text()}   "))
            name.setVisible(line is not None)
            dot.setVisible(line is not None)
        self._frame(snapshot)
        self._alert_icon.setVisible(bool(snapshot.alerts))
        hint = "" if snapshot.lines else "The chosen value of the instances above is drawn here as the clock moves."
        self.latest.setText(_alert_text(snapshot.alerts[0]) if snapshot.alerts else hint)

    def _frame(self, snapshot: RunSnapshot) -> None:
        """Fit the axes to the lines, and place the alert markers along the top."""
        values = [value for line in snapshot.lines for value in line.values if math.isfinite(value)]
        for side in ("left", "bottom"):
            self._plot.showAxis(side, bool(values))
        alerts = [alert for alert in snapshot.alerts if alert.time and values]
        low, high = extent(values)
        top = high + (high - low) * 0.08
        times = [alert.time.timestamp() for alert in alerts if alert.time]
        self.markers.setData(x=times, y=[top] * len(alerts), data=list(map(_alert_text, alerts)))
        if values and snapshot.clock:
            start = min(line.times[0] for line in snapshot.lines if line.times)
            end = max(snapshot.clock.timestamp(), start + _MIN_SECONDS_SHOWN)
            self._plot.setRange(xRange=(start, end), yRange=(low, top), padding=0.03)

    def _colour(self) -> None:
        for position, (curve, (dot, _)) in enumerate(zip(self.curves, self._keys, strict=True)):
            curve.setPen(theme.series(position), width=2)
            curve.setSymbolBrush(theme.series(position))
            curve.setSymbolPen(None)
            dot.setStyleSheet(f"color: {theme.series(position).name()}")


def _alert_text(alert: EventRow) -> str:
    details = alert_details(alert.type, alert.data)
    return " ".join(f"{readable(alert.time)} \N{MIDDLE DOT} {alert.type} \N{MIDDLE DOT} {details}".split())


def _tip(x: float, y: float, data: Any) -> str:
    return widgets.tooltip(data)
