"""This module draws the timeline above an instance's history."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bamstudio.expressions.display import readable
from bamstudio.model import kinds
from bamstudio.service.api import HistoryEntry
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.theme import theme

_MARGIN, _LINE, _HEIGHT = 18, 18, 52


def icon_style_of(step: HistoryEntry) -> icons.IconStyle:
    """Return the icon and colour that stand for a step of an instance's history."""
    if step.ended:
        return icons.IconStyle("flag-checkered")
    if step.emitted:
        return icons.ICON_STYLES[kinds.OUTBOUND]
    if step.created:
        return icons.IconStyle("plus-circle-outline", icons.ICON_STYLES[kinds.CONTEXT].colour)
    return icons.ICON_STYLES[kinds.TRIGGER if step.event is None else kinds.INBOUND]


class HistoryStrip(QWidget):
    """The history strip draws an instance's steps as dots on a time axis. A click picks the nearest one."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._steps: Sequence[HistoryEntry] = ()
        self._chosen = -1
        self.setFixedHeight(_HEIGHT)
        self.setAccessibleName("Timeline")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_steps(self, steps: Sequence[HistoryEntry]) -> None:
        self._steps = steps
        self.update()

    def mark(self, position: int) -> None:
        """Draw a ring around the step at this position, or around none for -1."""
        self._chosen = position
        self.update()

    def place_of(self, step: HistoryEntry) -> QPointF:
        first, last = self._steps[0].time, self._steps[-1].time
        share = (step.time - first) / (last - first) if last > first else 0
        return QPointF(_MARGIN + share * (self.width() - 2 * _MARGIN), _LINE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        distances = [abs(self.place_of(step).x() - event.position().x()) for step in self._steps]
        if distances and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(distances.index(min(distances)))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._steps:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("outline"), 2))
            painter.drawLine(_MARGIN, _LINE, self.width() - _MARGIN, _LINE)
            painter.setPen(theme.colour("surface"))
            for step in sorted(self._steps, key=_radius):  # The large dots come last, so small ones cannot hide them.
                painter.setBrush(QColor(icon_style_of(step).colour))
                painter.drawEllipse(self.place_of(step), _radius(step), _radius(step))
            if self._chosen in range(len(self._steps)):
                painter.setPen(QPen(theme.colour("accent"), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawEllipse(self.place_of(self._steps[self._chosen]), 9, 9)
            self._label(painter)

    def _label(self, painter: QPainter) -> None:
        first, last = self._steps[0].time, self._steps[-1].time
        area = QRectF(self.rect()).adjusted(_MARGIN - 6, _LINE + 11, 6 - _MARGIN, 0)
        painter.setPen(theme.colour("muted"))
        painter.drawText(area, Qt.AlignmentFlag.AlignLeft, readable(first))
        if last > first:
            painter.drawText(area, Qt.AlignmentFlag.AlignHCenter, readable(last - first))
            painter.drawText(area, Qt.AlignmentFlag.AlignRight, readable(last))


def _radius(step: HistoryEntry) -> float:
    return 6.5 if step.created or step.ended or step.emitted else 4
