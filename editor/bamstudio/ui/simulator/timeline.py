"""This module holds the simulator's timeline."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from bamstudio.ui.kit import widgets
from bamstudio.ui.simulator.controller import Controller


class TimelineBar(QWidget):
    """The timeline bar has a slider over all that has happened in the run, which rewinds it to an earlier state."""

    def __init__(self, simulation: Controller, save_test: Callable[[], None]) -> None:
        super().__init__()
        self._simulation = simulation
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(0)
        self.slider.setAccessibleName("Timeline")
        self.slider.setToolTip("Drag to see the state as it was. Playing or sending goes on from there.")
        self.slider.valueChanged.connect(simulation.seek)
        self.where = widgets.label(role="muted")
        self.where.setMinimumWidth(250)
        self._save = widgets.button("Save as a test…", save_test)
        parts = widgets.label("Timeline"), self.slider, self.where, self._save
        self.setLayout(widgets.row(*parts, spacing=10, margins=(12, 2, 8, 2)))
        simulation.updated.connect(self._show)

    def _show(self) -> None:
        snapshot = self._simulation.snapshot
        is_rewound = snapshot.position < snapshot.moment_count
        where = f"Rewound to {snapshot.position:,} of" if is_rewound else "At the latest of"
        waiting = f", {snapshot.waiting_count:,} to come" if snapshot.waiting_count else ""
        self.where.setText(
            f"{where} {snapshot.moment_count:,}{waiting}" if snapshot.clock else "Nothing has happened yet"
        )
        widgets.set_role(self.where, "warning-text" if is_rewound else "muted")
        self._save.setEnabled(snapshot.position > 0)
        is_settled = self._simulation.is_idle or snapshot.is_busy or self._simulation.is_playing
        if is_settled and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(snapshot.moment_count)
                self.slider.setPageStep(max(1, snapshot.moment_count // 10))
                self.slider.setValue(snapshot.position)
