"""This module lets the mouse and the keyboard walk, zoom and pan a timeline, and choose its marks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QHelpEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from bamstudio.errors import shortened
from bamstudio.simulator.lanes.data import Lane, Mark
from bamstudio.ui.kit import widgets
from bamstudio.ui.lanes import styles
from bamstudio.ui.lanes.plot import LanesPlot, nearest
from bamstudio.ui.lanes.scale import Scale, period_around

_ZOOM_PER_STEP, _ZOOM_PER_NOTCH = 2, 1.4
_NOTCH = 120
_Modifier = Qt.KeyboardModifier


class LanesView(LanesPlot):
    """This is a timeline that people can use. It only says what they choose, and its owner acts on that."""

    chosen = Signal(object, object)
    """This carries a lane and one of its marks."""
    moment_chosen = Signal(int)
    """This carries the last moment before a time that was clicked where there is no mark."""
    opened = Signal(object)
    """This carries a lane whose element or child instance is to be shown."""
    moved = Signal()
    """This is emitted when another mark has become the current one."""

    def __init__(self) -> None:
        super().__init__()
        self.viewport().setMouseTracking(True)
        self.menu = QMenu(self)
        self.choosing_words = "&Rewind and Explain"
        """This is what the menu calls the choice of a mark."""
        self._pressed: tuple[QPointF, Scale] | None = None
        self._is_panning = False
        keys: dict[str, Callable[[], object]] = {
            "Left": partial(self._step, -1),
            "Right": partial(self._step, 1),
            "Up": partial(self._change_lane, -1),
            "Down": partial(self._change_lane, 1),
            "PgUp": partial(self._change_lane, -10),
            "PgDown": partial(self._change_lane, 10),
            "Home": partial(self._go_to_end, 0),
            "End": partial(self._go_to_end, -1),
            "Shift+Left": partial(self._pan, -0.25),
            "Shift+Right": partial(self._pan, 0.25),
            **dict.fromkeys(("Return", "Enter"), self._activate),
            "Space": self._separate,
            **dict.fromkeys(("Ctrl+Return", "Ctrl+Enter"), self._open),
            **dict.fromkeys(("+", "Shift++", "=", "Shift+="), self.zoom_in),
            "-": self.zoom_out,
            **dict.fromkeys(("0", "Shift+0"), self.fit),
        }
        self._keys = {QKeySequence(name)[0].toCombined(): action for name, action in keys.items()}  # type: ignore[index]

    def zoom_in(self) -> None:
        self._zoom(1 / _ZOOM_PER_STEP)

    def zoom_out(self) -> None:
        self._zoom(_ZOOM_PER_STEP)

    def fit(self) -> None:
        self.show_period(None)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._action_of(event):
            event.accept()  # The window's own shortcuts must leave these keys alone.
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if action := self._action_of(event):
            action()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        x, (sideways, down) = event.position().x(), (event.angleDelta().x(), event.angleDelta().y())
        if self.timeline is None:
            return
        if event.modifiers() & _Modifier.ShiftModifier or abs(sideways) > abs(down):
            self._pan(-(sideways or down) / _NOTCH / 10)
        elif event.modifiers() & _Modifier.ControlModifier or event.position().y() < self.row_height:
            factor = _ZOOM_PER_NOTCH ** (-down / _NOTCH)
            self.show_period(self.scale.zoomed(factor, self.scale.time(x), self.timeline.extent))
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.timeline and event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._is_panning = (event.position(), self.scale), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._pressed and self.timeline:
            origin, scale = self._pressed
            self._is_panning |= abs(point.x() - origin.x()) >= QApplication.startDragDistance()
            if self._is_panning:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.show_period(scale.panned(origin.x() - point.x(), self.timeline.extent))
        else:
            is_on_mark = self.mark_at(point) is not None
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_on_mark else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_click, self._pressed = self._pressed and not self._is_panning, None
        self.viewport().unsetCursor()
        if not (was_click and self.timeline):
            return
        point = event.position()
        if (position := self.lane_at(point)) is not None:
            self._make_current(position, self.mark_at(point))
        if position is not None and self.current_mark:
            self._activate()
        elif point.x() >= self.scale.left:
            before = (mark for lane in self.lanes for mark in lane.marks if self._is_before(mark, point.x()))
            moments = [mark.moment for mark in before if mark.moment is not None]
            if moments:
                self.moment_chosen.emit(max(moments))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.lane_at(event.position()) is None:
            return
        if self.current_mark:  # The first click has chosen it, and may have moved it by opening the explanation.
            self._separate()
        elif event.position().x() < self.scale.left:
            self._open()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        point = QPointF(event.pos())
        if event.reason() == QContextMenuEvent.Reason.Mouse and (position := self.lane_at(point)) is not None:
            self._make_current(position, self.mark_at(point))
        if not self.lanes:
            return
        lane, mark = self.lanes[self.current_lane], self.current_mark
        self.menu.clear()
        if mark:
            self.menu.addAction(self.choosing_words, self._activate)
            if mark.merged > 1:
                # Separating may show this menu again, so it waits until the menu has closed.
                self.menu.addAction("&Separate", lambda: QTimer.singleShot(0, self, self._separate))
            self.menu.addAction("&Copy", lambda: QApplication.clipboard().setText(styles.description(lane, mark)))
        if lane.address is not None:
            self.menu.addAction("&Open Its Timeline" if lane.child else "&Open Its Form", self._open)
        self.menu.addAction("&Fit", self.fit)
        self.menu.popup(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), widgets.tooltip(self._tip_at(QPointF(event.pos()))), self.viewport())
            return True
        return super().viewportEvent(event)

    def _tip_at(self, point: QPointF) -> str:
        if self.timeline is None:
            return ""
        if (position := self.lane_at(point)) is None:
            return f"Times are in {self.timeline.zone}." if point.y() < self.row_height else ""
        lane = self.lanes[position]
        if mark := self.mark_at(point):
            return styles.description(lane, mark)
        if point.x() >= self.scale.left:
            time = self.scale.time(point.x())
            return "Outside working hours" if any(start <= time < end for start, end in lane.closed) else ""
        opening = f"\nDouble-click to open its {'timeline' if lane.child else 'form'}." * (lane.address is not None)
        return f"{lane.name}{lane.verdict and f' ({lane.verdict})'}{opening}"

    def _is_before(self, mark: Mark, x: float) -> bool:
        """Tell whether the run had got to a mark by the time at a position."""
        time = mark.delivered or (mark.start if mark.style.is_bar and mark.merged == 1 else mark.end)
        return self.scale.x(time) <= x

    def _action_of(self, event: QKeyEvent) -> Callable[[], object] | None:
        combined = event.keyCombination().toCombined() & ~_Modifier.KeypadModifier.value
        return self._keys.get(combined) if self.lanes else None

    def _make_current(self, position: int, mark: Mark | None) -> None:
        self.current_lane, self.current_mark = position, mark
        self.scroll_to_lane(position)
        if mark and self.timeline and self.area_of(position, mark).width() < 1:
            self.show_period(self.scale.centred(mark.start, self.timeline.extent))
        self.viewport().update()
        self.moved.emit()

    def _step(self, direction: int) -> None:
        marks = self.lanes[self.current_lane].marks
        if self.current_mark in marks:
            position = min(max(marks.index(self.current_mark) + direction, 0), len(marks) - 1)
            self._make_current(self.current_lane, marks[position])
        else:
            self._change_lane(0)

    def _change_lane(self, direction: int) -> None:
        position, (start, end) = min(max(self.current_lane + direction, 0), len(self.lanes) - 1), self.scale.period
        time = min(max(self.current_mark.start, start), end) if self.current_mark else start
        self._make_current(position, nearest(self.lanes[position], time))

    def _go_to_end(self, which: int) -> None:
        lane = self.lanes[self.current_lane]
        if lane.ends:
            self._make_current(self.current_lane, lane.ends[which])
            if self.timeline and self.wanted == self.timeline.viewport:  # No new lanes will come.
                self._make_current(self.current_lane, nearest(lane, lane.ends[which].start, lane.ends[which]))

    def _pan(self, share: float) -> None:
        if self.timeline:
            scale = self.scale
            self.show_period(scale.panned(share * (scale.right - scale.left), self.timeline.extent))

    def _zoom(self, factor: float) -> None:
        """Zoom around the current mark if that is in sight, and otherwise around the middle."""
        if self.timeline:
            scale, mark = self.scale, self.current_mark
            is_in_sight = mark and scale.period.start <= mark.start <= scale.period.end
            around = mark.start if mark and is_in_sight else scale.period.start + scale.length / 2
            self.show_period(scale.zoomed(factor, around, self.timeline.extent))

    def _activate(self) -> None:
        if self.current_mark:
            self.chosen.emit(self.lanes[self.current_lane], self.current_mark)
        else:
            self._change_lane(0)

    def _separate(self) -> None:
        """Zoom to the current mark or, if no zoom would separate what is merged in it, offer its parts."""
        if (mark := self.current_mark) and mark.parts:
            self._offer_parts(self.lanes[self.current_lane], mark)
        elif mark and self.timeline and mark.end > mark.start:
            self.show_period(period_around(mark.start, mark.end, self.timeline.extent))

    def _offer_parts(self, lane: Lane, mark: Mark) -> None:
        self.menu.clear()
        for position, part in enumerate(mark.parts):
            if position == len(mark.parts) // 2 and mark.merged > len(mark.parts):
                self.menu.addAction(f"{mark.merged - len(mark.parts):,} more at this time").setEnabled(False)
            words = " ".join(f"{part.text} {part.detail}".split())
            self.menu.addAction(widgets.without_mnemonic(shortened(words, 90)), partial(self.chosen.emit, lane, part))
        area = self.area_of(self.current_lane, mark)
        self.menu.popup(self.viewport().mapToGlobal(QPoint(round(area.left()), round(area.bottom()))))
        self.menu.setActiveAction(self.menu.actions()[0])

    def _open(self) -> None:
        if (lane := self.lanes[self.current_lane]).address is not None:
            self.opened.emit(lane)
