"""This module holds the slider that rewinds a run, and the Simulate mode's bar around it."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from bamstudio.simulator.snapshot import RunSnapshot
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.theme import theme
from bamstudio.ui.simulator.controller import Controller

_HELP = (
    "Drag to see the state as it was. Playing or sending goes on from there. "
    "Marks above the line are alerts, and marks below it are failures."
)
_MARK_WIDTH, _MARK_HEIGHT = 2, 5


class TimelineSlider(QSlider):
    """This slider spans all that has happened in the run, with marks for alerts and failures."""

    def __init__(self, simulation: Controller) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(0)
        self._simulation = simulation
        self.setAccessibleName("Timeline")
        self.setToolTip(widgets.tooltip(_HELP))
        self.setMinimumHeight(24)
        self.valueChanged.connect(simulation.seek)
        simulation.updated.connect(self._show)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot, handle = (
            self._simulation.snapshot,
            self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, self),
        )
        rows = (snapshot.alert_marks, "warning", 0), (snapshot.failure_marks, "error", self.height() - _MARK_HEIGHT)
        with QPainter(self) as painter:
            for moments, colour, top in rows:
                for moment in moments:
                    left = QStyle.sliderPositionFromValue(0, self.maximum(), moment + 1, self.width() - handle)
                    painter.fillRect(
                        left + (handle - _MARK_WIDTH) // 2, top, _MARK_WIDTH, _MARK_HEIGHT, theme.colour(colour)
                    )
        super().paintEvent(event)

    def _show(self) -> None:
        simulation, snapshot = self._simulation, self._simulation.snapshot
        is_settled = simulation.model_run.is_idle or snapshot.is_busy or simulation.is_playing
        if is_settled and not self.isSliderDown():
            with QSignalBlocker(self):
                self.setMaximum(snapshot.moment_count)
                self.setPageStep(max(1, snapshot.moment_count // 10))
                self.setValue(snapshot.position)
        self.update()


class TimelineBar(QWidget):
    """The timeline bar has the slider, says where on it the run is, and offers to save the run as a test."""

    def __init__(self, simulation: Controller, save_test: Callable[[], None]) -> None:
        super().__init__()
        self._simulation = simulation
        self.slider = TimelineSlider(simulation)
        self.where = widgets.label(role="muted")
        self.where.setMinimumWidth(250)
        self._save = widgets.button("Save as a test…", save_test)
        parts = widgets.label("Timeline"), self.slider, self.where, self._save
        self.setLayout(widgets.row(*parts, spacing=10, margins=(12, 2, 8, 2)))
        simulation.updated.connect(self._show)

    def _show(self) -> None:
        snapshot = self._simulation.snapshot
        self.where.setText(position_text(snapshot))
        widgets.set_role(self.where, "warning-text" if snapshot.position < snapshot.moment_count else "muted")
        self._save.setEnabled(snapshot.position > 0)


def position_text(snapshot: RunSnapshot) -> str:
    where = f"Rewound to {snapshot.position:,} of" if snapshot.position < snapshot.moment_count else "At the latest of"
    waiting = f", {snapshot.waiting_count:,} to come" if snapshot.waiting_count else ""
    return f"{where} {snapshot.moment_count:,}{waiting}" if snapshot.clock else "Nothing has happened yet"
