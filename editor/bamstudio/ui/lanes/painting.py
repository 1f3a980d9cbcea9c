"""This module paints the lanes of a timeline, its axis and its present moment."""

from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from bamstudio.dashboard.axis_ticks import time_ticks
from bamstudio.expressions.local_times import localized
from bamstudio.simulator.lanes.data import Lane, Mark, Style
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.icons import IconStyle
from bamstudio.ui.kit.theme import bold_font, theme
from bamstudio.ui.lanes import styles
from bamstudio.ui.lanes.scale import COLUMN_WIDTH, Scale

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_ICON, _GAP, _THINNEST, _SHORTEST_LABEL = 16, 4, 3, 40
_LATER_OPACITY, _LATER_TEXT_OPACITY = 0.45, 0.65
_COUNT_PIXELS, _HIGHEST_COUNT = 10, 99
_PIXELS_PER_CHARACTER = 7.5


class Present(NamedTuple):
    """The present is how far a run has got. Marks of later moments are drawn faintly."""

    time: datetime
    position: int
    """This is the number of moments that have happened."""
    is_rewound: bool


def area_of(mark: Mark, scale: Scale, row: QRectF) -> QRectF:
    """Return where a mark is in its lane's row."""
    start, end = scale.x(mark.start), scale.x(mark.end)
    if mark.style.is_bar:
        return QRectF(start, row.top() + 2, max(end - start, _THINNEST), row.height() - 4)
    return QRectF(start - COLUMN_WIDTH / 2, row.top() + 2, end - start + COLUMN_WIDTH, row.height() - 4)


class LanePainter:
    """This class paints the parts of a timeline under one scale."""

    def __init__(self, painter: QPainter, scale: Scale, zone: tzinfo, present: Present | None) -> None:
        self._painter, self._scale, self._zone, self._present = painter, scale, zone, present
        start, end = (time.timestamp() for time in scale.period)
        ticks = time_ticks(start, end, (scale.right - scale.left) / _PIXELS_PER_CHARACTER, zone)
        self._ticks = [(scale.x(datetime.fromtimestamp(seconds, UTC)), text) for seconds, text in ticks]

    def name(self, lane: Lane, icon: IconStyle, row: QRectF, indent: int) -> None:
        area = QRectF(_GAP + indent, row.top(), row.left() - 2 * _GAP - indent, row.height())
        self._icon(icon, area.left() + _ICON / 2, row)
        if verdict := icons.VERDICTS.get(lane.verdict):
            self._icon(verdict, area.right() - _ICON / 2, row)
            area.adjust(0, 0, -_ICON, 0)
        self._text(
            "limit" if indent else lane.name, area.adjusted(_ICON + _GAP, 0, 0, 0), "muted" if indent else "text"
        )

    def grid(self, area: QRectF) -> None:
        self._painter.setPen(theme.colour("hover"))
        for x, _ in self._ticks:
            self._painter.drawLine(QLineF(round(x) + 0.5, area.top(), round(x) + 0.5, area.bottom()))

    def marks(self, lane: Lane, row: QRectF) -> None:
        painter, placed = self._painter, [(mark, area_of(mark, self._scale, row)) for mark in lane.marks]
        seen = [(mark, area) for mark, area in placed if area.intersects(row)]
        bars, points = ([pair for pair in seen if pair[0].style.is_bar == is_bar] for is_bar in (True, False))
        closed = [(self._scale.x(start), self._scale.x(end)) for start, end in lane.closed]
        for start, end in closed:
            painter.fillRect(QRectF(start, row.top(), end - start, row.height()), _faint("muted", 22))
        for mark, area in bars:
            self._fade(mark)
            self._bar(mark, area, closed)
        solid = [(mark, area) for mark, area in bars if mark.style in styles.BARS]
        for mark, area in points:
            self._fade(mark)
            self._point(mark, area, row)
        self._labels(solid, points, row)
        painter.setOpacity(1)
        self._hints(placed, row)

    def axis(self, area: QRectF) -> None:
        """Paint the ticks, and beside them the day on which the period starts."""
        painter, scale = self._painter, self._scale
        painter.fillRect(area, theme.colour("window"))
        day = f"{localized(scale.period.start, self._zone):%a %d %b %Y}"
        self._text(day, QRectF(2 * _GAP, area.top(), scale.left - 2 * _GAP, area.height()), "muted")
        flag = self._flag(area)
        for x, text in self._ticks:
            painter.setPen(theme.colour("outline"))
            painter.drawLine(QLineF(round(x) + 0.5, area.bottom() - 5, round(x) + 0.5, area.bottom()))
            label = QRectF(x - (width := self._width(text)) / 2, area.top(), width, area.height() - 3)
            if label.left() >= scale.left - _GAP and label.right() <= area.right() and not label.intersects(flag):
                self._text(text, label, "muted")

    def present(self, area: QRectF) -> None:
        if self._present and area.left() <= (x := self._scale.x(self._present.time)) <= area.right():
            self._painter.setPen(QPen(theme.colour("accent"), 1.5))
            self._painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def ring(self, area: QRectF, token: str) -> None:
        self._painter.setPen(QPen(theme.colour(token), 2))
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        self._painter.drawRoundedRect(area.adjusted(-1, -1, 1, 1), 4, 4)

    def _flag(self, axis: QRectF) -> QRectF:
        """Paint the present's label, at the edge if the present is out of sight, and return where it is."""
        if self._present is None:
            return QRectF()
        scale, x = self._scale, self._scale.x(self._present.time)
        text = "rewound" if self._present.is_rewound else "now"
        text = f"← {text}" if x < scale.left else f"{text} →" if x > scale.right else text
        width = self._width(text) + 2 * _GAP
        left = min(max(x - width / 2, scale.left), axis.right() - width)
        flag = QRectF(left, axis.top() + 2, width, axis.height() - 3)
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(theme.colour("accent"))
        self._painter.drawRoundedRect(flag, 4, 4)
        self._text(text, flag.adjusted(_GAP + 1, 0, 0, 0), "on_accent")
        return flag

    def _fade(self, mark: Mark, opacity: float = _LATER_OPACITY) -> None:
        is_later = self._present and mark.moment is not None and mark.moment >= self._present.position
        self._painter.setOpacity(opacity if is_later else 1)

    def _bar(self, mark: Mark, area: QRectF, closed: list[tuple[float, float]]) -> None:
        painter, look = self._painter, styles.BARS.get(mark.style)
        if look is None:
            is_life = mark.style is Style.LIFE
            painter.setPen(QPen(theme.colour("outline"), 3 if is_life else 1.5))
            painter.drawLine(QLineF(area.left(), area.center().y(), area.right(), area.center().y()))
            painter.drawLine(QLineF(area.left(), area.top() + 5, area.left(), area.bottom() - 5))
        elif mark.levels:
            low, high = (area.bottom() - 2 - level * (area.height() - 2) for level in mark.levels)
            painter.fillRect(area.adjusted(0, high - area.top(), 0, 0), _faint("info", 56))
            painter.fillRect(QRectF(area.left(), high, area.width(), low - high), _faint("info", 90))
        else:
            painter.fillRect(area, theme.colour(look.ground))
            if look.counts_time:  # The stronger colour is that of the time which counts.
                edges = [
                    area.left(),
                    *(min(max(x, area.left()), area.right()) for pair in closed for x in pair),
                    area.right(),
                ]
                for start, end in zip(edges[::2], edges[1::2], strict=True):
                    painter.fillRect(QRectF(start, area.top(), end - start, area.height()), _faint(look.ink, 48))
            painter.setPen(QPen(theme.colour(look.ink), 1, look.outline))
            pattern = Qt.BrushStyle.VerPattern if mark.merged > 1 and mark.style is Style.VALUE else look.pattern
            painter.setBrush(QBrush(_faint(look.ink, 70), pattern))
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 2, 2)

    def _point(self, mark: Mark, area: QRectF, row: QRectF) -> None:
        painter, icon, x, y = self._painter, styles.POINTS[mark.style], self._scale.x(mark.start), row.center().y()
        if mark.delivered:
            delivered = self._scale.x(mark.delivered)
            painter.setPen(QPen(QColor(icon.colour), 1.5, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(x, area.bottom(), delivered, area.bottom()))
            painter.drawLine(QLineF(delivered, y, delivered, area.bottom()))
        is_dot = mark.style in (Style.EVENT, Style.NOTED)
        if not is_dot:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("surface"))
            painter.drawEllipse(QRectF(x - _ICON / 2, y - _ICON / 2, _ICON, _ICON))
        if mark.merged > 1:
            painter.fillRect(QRectF(x - 4, area.bottom() - 1, area.width() - 7, 2), QColor(icon.colour))
        if _shows_count(mark):
            self._count(mark.merged, QRectF(x - COLUMN_WIDTH / 2, y - COLUMN_WIDTH / 2, COLUMN_WIDTH, COLUMN_WIDTH))
        else:
            self._icon(icon, x, row, 12 if mark.style is Style.EVENT else _ICON)

    def _count(self, count: int, disc: QRectF) -> None:
        painter, font = self._painter, bold_font()
        font.setPixelSize(_COUNT_PIXELS)
        painter.save()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour("good"))
        painter.drawEllipse(disc)
        painter.setFont(font)
        painter.setPen(theme.colour("surface"))
        painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(count) if count <= _HIGHEST_COUNT else "+")
        painter.restore()

    def _labels(self, bars: list[tuple[Mark, QRectF]], points: list[tuple[Mark, QRectF]], row: QRectF) -> None:
        """Write each mark's words in its bar, or else after it, as far as nothing else is there."""
        taken = [area for _, area in points]
        for position, (mark, area) in enumerate(bars):
            if mark.levels and mark.merged > 1:
                continue
            left, right = max(area.left(), row.left()), area.right()
            is_outside = position == len(bars) - 1 and area.width() < self._width(mark.text) + 2 * _GAP
            if is_outside and not points and row.right() - right > area.width():
                left, right = right, row.right()
            self._label(mark, left, min(right, row.right()), taken, row)
        taken += (area for _, area in bars)
        for mark, area in points:
            # At the end of a crowded lane, the count of the last group would read as that of them all.
            is_crowded = mark.alike > 1 and any(
                other.left() < area.left() < other.right() + _ICON for _, other in points
            )
            if is_crowded or (_shows_count(mark) and mark.merged <= _HIGHEST_COUNT):
                continue
            if (
                mark.style is Style.LIMIT_AHEAD
                and (width := self._width(mark.text) + 2 * _GAP) > row.right() - area.right()
            ):
                self._label(mark, max(area.left() - width, row.left()), area.left(), taken, row)
            elif not any(other.left() < area.right() + _GAP < other.right() for other in taken):
                self._label(mark, area.right(), row.right(), taken, row)

    def _label(self, mark: Mark, left: float, right: float, taken: list[QRectF], row: QRectF) -> None:
        left = max([left, *(area.right() for area in taken if area.left() < left + _GAP < area.right())])
        right = min([right, *(area.left() for area in taken if area.left() >= left)])
        text, area = mark.text, QRectF(left + 3, row.top(), right - left - _GAP, row.height())
        if mark.alike > 1 and not mark.style.is_bar and self._width(text) > area.width():
            text = f"{mark.alike:,}\N{MULTIPLICATION SIGN}"
        width = self._width(text)
        is_number = any(map(str.isdigit, text[:1] + text[-1:]))  # Cut short, it would read as another number.
        if text and (width <= area.width() or (area.width() >= _SHORTEST_LABEL and not is_number)):
            self._fade(mark, _LATER_TEXT_OPACITY)
            if not mark.style.is_bar:
                ground = QRectF(area.left(), row.center().y() - 2, min(width, area.width()), 4)
                self._painter.fillRect(ground, theme.colour("surface"))  # This keeps a thin bar off the words.
            is_minor = mark.style in (Style.LIMIT_MOVED, Style.LIMIT_DROPPED, Style.PAUSED, Style.NOTED)
            self._text(text, area, "muted" if is_minor else "text")

    def _hints(self, placed: list[tuple[Mark, QRectF]], row: QRectF) -> None:
        """Point to the marks that are out of sight, and say when a limit among them is due."""
        if any(area.right() < row.left() for _, area in placed):
            self._icon(IconStyle("menu-left"), row.left() + 3, row)
        later = [mark for mark, area in placed if area.left() > row.right()]
        if ahead := next((mark for mark in later if mark.style is Style.LIMIT_AHEAD), None):
            width = self._width(ahead.text) + _GAP
            area = QRectF(row.right() - width - 10, row.top() + 2, width + 10, row.height() - 4)
            self._painter.fillRect(area, theme.colour("surface"))
            self._text(ahead.text, area.adjusted(_GAP, 0, 0, 0), "info")
        if later:
            self._icon(IconStyle("menu-right"), row.right() - 4, row)

    def _icon(self, icon: IconStyle, x: float, row: QRectF, size: int = _ICON) -> None:
        icons.icon(*icon).paint(self._painter, round(x - size / 2), round(row.center().y() - size / 2), size, size)

    def _text(self, text: str, area: QRectF, token: str) -> None:
        painter = self._painter
        painter.setPen(theme.colour(token))
        elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(area.width()))
        painter.drawText(area, _LEFT | Qt.TextFlag.TextSingleLine, elided)

    def _width(self, text: str) -> int:
        return self._painter.fontMetrics().horizontalAdvance(text) + 2


def _shows_count(mark: Mark) -> bool:
    return mark.style is Style.EVENT and mark.merged > 1


def _faint(token: str, alpha: int) -> QColor:
    colour = theme.colour(token)
    colour.setAlpha(alpha)
    return colour
