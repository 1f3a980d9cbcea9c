"""This module draws the times between two activities, with a limit that can be dragged across them."""

from bisect import bisect_left
from datetime import timedelta
from itertools import accumulate, pairwise

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from bamstudio.errors import counted
from bamstudio.explore.rule_drafts import Times
from bamstudio.explore.time_scale import bar_widths
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.temporal import ZERO
from bamstudio.sentences.durations import exact_duration
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.theme import theme

_TOP, _AXIS, _LEFT, _NEVER_WIDTH, _LABEL_GAP = 22, 22, 4, 84, 10
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


class Histogram(QWidget):
    """The histogram has a bar up to each round limit and one for longer times. A bar's area shows its count."""

    dragged = Signal(timedelta)

    def __init__(self, activity: str) -> None:
        super().__init__()
        self.limits: list[timedelta] = []
        self._activity, self._times = activity, Times([], [], 0, 0)
        self._limit: timedelta | None = None
        self._calendar: Calendar | None = None
        self.setFixedHeight(190)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setAccessibleName("Histogram of the times")

    def show_times(self, times: Times, limits: list[timedelta], calendar: Calendar | None) -> None:
        self._times, self.limits, self._calendar = times, limits, calendar
        self.update()

    def show_limit(self, limit: timedelta | None) -> None:
        self._limit = limit
        self.update()

    def x_of(self, limit: timedelta) -> float:
        """Return where a limit stands. Within a bar, the scale is even."""
        bar = bisect_left(self.limits, limit)
        (left, right), low = self._edges[bar : bar + 2], self.limits[bar - 1] if bar else ZERO
        if bar == len(self.limits):
            return (left + right) / 2 if self._times.count_between(limit, None) else right
        return left + (right - left) * ((limit - low) / (self.limits[bar] - low))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.limits and event.buttons() & Qt.MouseButton.LeftButton:
            distances = (abs(edge - event.position().x()) for edge in self._edges[1:-1])
            self.dragged.emit(min(zip(distances, self.limits, strict=True))[1])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.limits:
            QToolTip.showText(event.globalPos(), widgets.tooltip(self._described(event.pos().x())), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.limits:
            return
        times, limit, edges, widths = self._times, self._limit, self._edges, bar_widths(self.limits)
        counts = [times.count_between(*bounds) for bounds in self._bounds]
        tallest = max(1, *(count / width for count, width in zip(counts, widths, strict=True)))
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            for bar, ((low, high), count) in enumerate(zip(self._bounds, counts, strict=True)):
                kept = 0 if limit is None else times.count_between(low, limit if high is None else min(high, limit))
                parts = {"muted": count} if limit is None else {"good": kept, "error": count - kept}
                self._stack(painter, edges[bar] + 1, edges[bar + 1] - edges[bar] - 2, parts, tallest * widths[bar])
            if self._never:
                self._draw_never(painter, tallest)
            self._draw_axis(painter)
            if limit is not None:
                self._draw_limit(painter, limit)

    @property
    def _bounds(self) -> list[tuple[timedelta | None, timedelta | None]]:
        return list(pairwise([None, *self.limits, None]))

    @property
    def _never(self) -> int:
        return len(self._times.waited) + self._times.ended

    @property
    def _edges(self) -> list[float]:
        """Return where each bar begins, and where the last one ends."""
        widths, room = bar_widths(self.limits), self.width() - 2 * _LEFT - _NEVER_WIDTH * bool(self._never)
        return [_LEFT + room * edge / sum(widths) for edge in accumulate(widths, initial=0.0)]

    @property
    def _floor(self) -> int:
        return self.height() - _AXIS

    def _stack(self, painter: QPainter, left: float, width: float, parts: dict[str, int], tallest: float) -> float:
        """Draw counts on top of each other in the colours that they are listed under, and return the top."""
        top = float(self._floor)
        for colour, count in parts.items():
            if count:  # Even a single case shows.
                height = max(2, (self._floor - _TOP) * count / tallest)
                top -= height
                painter.fillRect(QRectF(left, top, width, height), _softened(colour))
        return top

    def _draw_never(self, painter: QPainter, tallest: float) -> None:
        """Draw the cases that lack the activity. They may be most, so their bar is cut to fit and has its number."""
        pending = self._never if self._limit is None else self._times.at(self._limit).pending
        left, parts = self.width() - _NEVER_WIDTH + 8, {"error": self._never - pending, "muted": pending}
        top = self._stack(painter, left + 26, 24, parts, max(tallest, self._never))
        painter.setPen(theme.colour("muted"))
        painter.drawText(QRectF(left, top - 16, 76, 16), _CENTRED, f"{self._never:,}")
        painter.drawText(QRectF(left, self._floor + 4, 76, 16), _CENTRED, "not yet come" if pending else "never came")

    def _draw_axis(self, painter: QPainter) -> None:
        painter.setPen(theme.colour("outline"))
        painter.drawLine(_LEFT, self._floor, self.width() - _LEFT, self._floor)
        painter.setPen(theme.colour("muted"))
        free_from, end = 0.0, self._edges[-1] + _LEFT
        for label, x in zip(map(self._label, self.limits), self._edges[1:-1], strict=True):
            half = painter.fontMetrics().horizontalAdvance(label) / 2
            if free_from <= x - half and x + half <= end:
                free_from = x + half + _LABEL_GAP
                painter.drawLine(QPointF(x, self._floor), QPointF(x, self._floor + 3))
                painter.drawText(QRectF(x, self._floor + 4, 0, 16), _CENTRED, label)

    def _draw_limit(self, painter: QPainter, limit: timedelta) -> None:
        x, label = self.x_of(limit), f"‹ {self._label(limit)} ›"  # noqa: RUF001
        width = painter.fontMetrics().horizontalAdvance(label) + 14
        handle = QRectF(max(0, min(x - width / 2, self.width() - width)), 1, width, 18)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colour("accent"), 2))
        painter.drawLine(QPointF(x, handle.bottom()), QPointF(x, self._floor))
        painter.setBrush(theme.colour("accent"))
        painter.drawRoundedRect(handle, 9, 9)
        painter.setPen(theme.colour("on_accent"))
        painter.drawText(handle, _CENTRED, label)

    def _label(self, limit: timedelta) -> str:
        """Return a limit in short. In working time, a day is a working day."""
        if self._calendar and limit >= self._calendar.usual_day:
            days, rest = divmod(limit, self._calendar.usual_day)
            return f"{days} d {exact_duration(rest)}" if rest else f"{days} d"
        return exact_duration(limit)

    def _described(self, x: int) -> str:
        bar = max(0, bisect_left(self._edges, x) - 1)
        if bar > len(self.limits):
            return f"{counted(self._never, 'case')} without {self._activity}"
        low, high = self._bounds[bar]
        words = [f"{word} {self._label(bound)}" for word, bound in (("over", low), ("up to", high)) if bound]
        return f"{counted(self._times.count_between(low, high), 'case')} took {' and '.join(words)}"


def _softened(token: str) -> QColor:
    colour = theme.colour(token)
    colour.setAlpha(190)
    return colour
