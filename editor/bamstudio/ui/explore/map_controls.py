"""This module holds the small widgets around the process map: its sliders and its legend."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QWidget

from bamstudio.explore.process_map import legend
from bamstudio.explore.process_map.drawing import MapDrawing
from bamstudio.explore.process_map.shapes import Shape
from bamstudio.ui.explore.map_painting import paint_shapes
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel

_SLIDER_WIDTH = 130


class DetailSlider(QWidget):
    """This slider chooses how many things the map shows, and says how much of the log that is."""

    moved = Signal()

    def __init__(self, name: str, help_: str, limit: int) -> None:
        super().__init__()
        self.wanted: int | None = None
        """This is the user's choice, or None until there is one. At the right end, it is the limit."""
        self._limit = limit
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(3)
        self.slider.setAccessibleName(name)
        self.slider.setFixedWidth(_SLIDER_WIDTH)
        self.slider.valueChanged.connect(self._take_value)
        self.caption = ElidedLabel("muted")
        self.setToolTip(widgets.tooltip(help_))
        layout = widgets.row(widgets.label(name), self.slider, self.caption)
        layout.setStretchFactor(self.caption, 1)
        self.setLayout(layout)

    def show_state(self, least: int, value: int, most: int, caption: str) -> None:
        with QSignalBlocker(self.slider):
            if not self.slider.isSliderDown():
                self.slider.setRange(min(least, most - 1), most)  # With no choice, the handle is at "all".
                self.slider.setValue(value)
        self.slider.setEnabled(least < most)
        self.caption.setText(caption)

    def _take_value(self, value: int) -> None:
        self.wanted = self._limit if value == self.slider.maximum() else value
        self.moved.emit()


class MapLegend(QWidget):
    """This widget explains the marks of a drawing."""

    def __init__(self) -> None:
        super().__init__()
        self._shapes: list[Shape] = []
        self.explain(None)

    def explain(self, drawing: MapDrawing | None) -> None:
        self._shapes = legend.legend(drawing) if drawing else []
        self.setFixedSize(round(legend.width_of(self._shapes)) + 1, legend.HEIGHT)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_shapes(painter, self._shapes)
