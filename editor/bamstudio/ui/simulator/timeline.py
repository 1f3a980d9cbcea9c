"""A slider over all that has happened, which shows the state as it was."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from bamstudio.ui.kit import widgets
from bamstudio.ui.simulator.controller import Controller


class TimelineBar(QWidget):
    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(0)
        self.slider.setAccessibleName("Timeline")
        self.slider.setToolTip("Drag to see the state as it was. Playing or sending goes on from there.")
        self.slider.valueChanged.connect(simulation.seek)
        self.where = widgets.label(role="muted")
        self.where.setMinimumWidth(250)
        self.setLayout(
            widgets.row(widgets.label("Timeline"), self.slider, self.where, spacing=10, margins=(12, 3, 8, 3))
        )
        simulation.updated.connect(self._show)

    def _show(self) -> None:
        snapshot = self._simulation.snapshot
        is_rewound = snapshot.position < snapshot.moment_count
        where = f"Rewound to {snapshot.position:,} of" if is_rewound else "At the latest of"
        waiting = f", {snapshot.waiting_count:,} to come" * bool(snapshot.waiting_count)
        self.where.setText(
            f"{where} {snapshot.moment_count:,}{waiting}" if snapshot.clock else "Nothing has happened yet"
        )
        widgets.set_role(self.where, "warning-text" if is_rewound else "muted")
        is_settled = self._simulation.is_idle or snapshot.is_busy or self._simulation.is_playing
        if is_settled and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(snapshot.moment_count)
                self.slider.setPageStep(max(1, snapshot.moment_count // 10))
                self.slider.setValue(snapshot.position)
