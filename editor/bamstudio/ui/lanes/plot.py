"""This module holds the widget that lays out and paints a timeline, and keeps the period on show."""

from datetime import datetime

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from bamstudio.model.elements import Outline
from bamstudio.simulator.lanes.data import InstanceLanes, Lane, Mark, Period, Topic, Viewport
from bamstudio.ui.kit.icons import IconStyle
from bamstudio.ui.kit.theme import theme
from bamstudio.ui.lanes import styles
from bamstudio.ui.lanes.painting import LanePainter, Present, area_of
from bamstudio.ui.lanes.scale import COLUMN_WIDTH, Scale

_NAME_MARGINS, _NARROWEST_NAMES, _WIDEST_NAMES, _INDENT = 50, 124, 260, 10
_REACH = 3
"""A click may miss a mark by this many pixels."""


class LanesPlot(QAbstractScrollArea):
    """This widget shows lanes under a time axis. Its owner gives it new lanes for each viewport that it asks for."""

    viewport_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.timeline: InstanceLanes | None = None
        self.present: Present | None = None
        self.when_empty = ""
        self.current_lane = 0
        self.current_mark: Mark | None = None
        self._period: Period | None = None
        self._icons: list[IconStyle] = []
        self._names_width = 0
        theme.changed.connect(self.viewport().update)

    @property
    def lanes(self) -> list[Lane]:
        return self.timeline.lanes if self.timeline else []

    @property
    def wanted(self) -> Viewport:
        width = self.viewport().width() - self._left
        return Viewport(self._period, max(width // COLUMN_WIDTH, 1))

    @property
    def scale(self) -> Scale:
        assert self.timeline
        return Scale(self._period or self.timeline.fitted, self._left, self.viewport().width())

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 6

    def show_lanes(self, timeline: InstanceLanes | None, model: Outline | None) -> None:
        """Show a timeline. Another instance's begins fitted, and the same one's keeps its period and its place."""
        earlier, self.timeline = self.timeline, timeline
        if not (earlier and timeline and earlier.instance[1:] == timeline.instance[1:]):
            self._period, self.current_lane, self.current_mark = None, 0, None
            self.verticalScrollBar().setValue(0)
        elif earlier.lanes:
            names = [(lane.topic, lane.name) for lane in timeline.lanes]
            name = earlier.lanes[self.current_lane].topic, earlier.lanes[self.current_lane].name
            if names[self.current_lane : self.current_lane + 1] != [name]:
                self.current_lane = names.index(name) if name in names else 0
            if (mark := self.current_mark) and name in names:
                self.current_mark = nearest(timeline.lanes[self.current_lane], mark.start, mark)
            else:
                self.current_mark = None
        self._icons = [styles.icon_of(lane, model) for lane in self.lanes] if model else []
        widths = (self.fontMetrics().horizontalAdvance(lane.name) for lane in self.lanes)
        self._names_width = max(widths, default=0) + _NAME_MARGINS
        self._lay_out()

    def show_present(self, present: Present | None) -> None:
        self.present = present
        self.viewport().update()

    def show_period(self, period: Period | None) -> None:
        """Show a period of the timeline, or with None the one that fits the instance's life."""
        self._period = period
        self._lay_out()

    def row_of(self, position: int) -> QRectF:
        """Return where the marks of the lane at a position are."""
        top = (position + 1) * self.row_height - self.verticalScrollBar().value()
        return QRectF(self._left, top, self.viewport().width() - self._left, self.row_height)

    def area_of(self, position: int, mark: Mark) -> QRectF:
        """Return where the visible part of a mark of the lane at a position is."""
        return area_of(mark, self.scale, row := self.row_of(position)).intersected(row)

    def lane_at(self, point: QPointF) -> int | None:
        position = int(point.y() + self.verticalScrollBar().value()) // self.row_height - 1
        return position if point.y() >= self.row_height and position < len(self.lanes) else None

    def mark_at(self, point: QPointF) -> Mark | None:
        """Return the mark at a point. A point wins over the bar that it lies on."""
        if (position := self.lane_at(point)) is None or point.x() < self._left:
            return None
        x, placed = point.x(), ((mark, self.area_of(position, mark)) for mark in self.lanes[position].marks)
        near = [
            (mark, area)
            for mark, area in placed
            if area.isValid() and area.left() - _REACH <= x <= area.right() + _REACH
        ]

        def rank(pair: tuple[Mark, QRectF]) -> tuple[bool, bool, float]:
            mark, area = pair
            return not area.left() <= x <= area.right(), mark.style.is_bar, abs(area.center().x() - x)

        return min(near, key=rank)[0] if near else None

    def scroll_to_lane(self, position: int) -> None:
        bar, height = self.verticalScrollBar(), self.row_height
        bar.setValue(min(max(bar.value(), (position + 2) * height - self.viewport().height()), position * height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        whole = QRectF(self.viewport().rect())
        with QPainter(self.viewport()) as painter:
            painter.fillRect(whole, theme.colour("surface"))
            if self.timeline is None:
                painter.setPen(theme.colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(whole.adjusted(16, 0, -16, 0), flags, self.when_empty)
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            parts = LanePainter(painter, self.scale, self.timeline.zone, self.present)
            plot = whole.adjusted(self._left, 0, 0, 0)
            rows = [(at, row) for at in range(len(self.lanes)) if (row := self.row_of(at)).intersects(whole)]
            parts.grid(plot)
            for position, row in rows:
                self._paint_name(painter, parts, position, row)
            painter.setClipRect(plot)
            parts.present(plot)
            for position, row in rows:
                parts.marks(self.lanes[position], row)
            if self.current_mark and (area := self.area_of(self.current_lane, self.current_mark)).isValid():
                parts.ring(area, "accent" if self.hasFocus() else "muted")
            painter.setClipping(False)
            parts.axis(QRectF(0, 0, whole.width(), self.row_height))

    def _paint_name(self, painter: QPainter, parts: LanePainter, position: int, row: QRectF) -> None:
        lane, above = self.lanes[position], self.lanes[max(position - 1, 0)]
        if position == self.current_lane and self.hasFocus():
            painter.fillRect(QRectF(0, row.top(), row.left(), row.height()), theme.colour("selection"))
        is_of_rule = lane.topic is Topic.LIMIT and above.topic is Topic.RULE and above.element == lane.element
        parts.name(lane, self._icons[position], row, _INDENT * is_of_rule)
        if not is_of_rule and (lane.topic is not above.topic or lane.topic is Topic.RULE):
            painter.setPen(theme.colour("line"))
            painter.drawLine(QLineF(0, row.top() + 0.5, row.right(), row.top() + 0.5))

    @property
    def _left(self) -> int:
        # The scroll bar is left out of this, or its coming and going would move the names.
        return max(min(self._names_width, _WIDEST_NAMES, self.width() * 3 // 10), _NARROWEST_NAMES)

    def _lay_out(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max((len(self.lanes) + 1) * self.row_height - height, 0))
        bar.setPageStep(height - self.row_height)
        bar.setSingleStep(self.row_height)
        self.viewport().update()
        self.viewport_changed.emit()


def nearest(lane: Lane, time: datetime, like: Mark | None = None) -> Mark | None:
    """Return the mark of a lane that is at a time or nearest to it. Of several, one that is like another is chosen."""
    if like in lane.marks:
        return like

    def rank(mark: Mark) -> tuple[object, ...]:
        is_unlike = like is not None and like.style.is_bar != mark.style.is_bar
        return is_unlike, max(mark.start - time, time - mark.end, time - time), abs(mark.start - time)

    return min(lane.marks, key=rank, default=None)
