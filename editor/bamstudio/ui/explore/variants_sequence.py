"""This module draws a variant's activities as a few lines of boxes, with repeats and the middle of long ones folded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from bamstudio.explore.variants import folded
from bamstudio.ui.kit.theme import theme

_MOST_LINES = 3
_WIDEST_NAME, _PADDING, _GAP, _MARGIN = 210, 6, 14, 3
_TINT = 46
_TIMES, _NEXT = "\N{MULTIPLICATION SIGN}", "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"


class Box(NamedTuple):
    """A box shows one activity, or says how many are left out."""

    activity: str | None
    text: str
    steps: int
    """This is the number of steps that it stands for."""
    opening: str = ""
    closing: str = ""
    """These two stand outside the box, and mark a repeat."""


class SequenceDrawing:
    """This class lays out and draws sequences. An activity has the same colour in all of them."""

    def __init__(self, metrics: QFontMetrics) -> None:
        self._metrics = metrics
        self._line_height = metrics.height() + 2 * _MARGIN + 2
        self._widths: dict[str, int] = {}
        self._boxes: dict[tuple[str, ...], list[Box]] = {}
        self._texts: dict[str, str] = {}
        self._colours: dict[str, int] = {}

    def take_activities(self, activities: Sequence[str]) -> None:
        """Learn all the activities of a log, in the order in which they get their colours."""
        if list(self._colours) != activities:
            self._colours, self._boxes = {name: position for position, name in enumerate(activities)}, {}
            self._texts = {
                name: self._metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
                for name in activities
            }

    def lines(self, activities: tuple[str, ...], width: float) -> list[list[Box]]:
        """Return the boxes of each line. What does not fit is left out before the last activity."""
        if activities not in self._boxes:
            self._boxes[activities] = list(self._boxes_of(activities))
        lines, room = [list[Box]()], width
        for box in self._boxes[activities]:
            if lines[-1] and self._width(box) > room:
                if len(lines) == _MOST_LINES:
                    return self._with_ending(lines, activities, width)
                lines.append([])
                room = width
            lines[-1].append(box)
            room -= self._width(box)
        return lines

    def height(self, activities: tuple[str, ...], width: float) -> int:
        return len(self.lines(activities, width)) * self._line_height + 2 * _MARGIN

    def draw(self, painter: QPainter, area: QRectF, activities: tuple[str, ...]) -> None:
        lines = self.lines(activities, area.width())
        for number, line in enumerate(lines):
            place = QRectF(area.x(), area.y() + _MARGIN + number * self._line_height, 0, self._line_height)
            for box in line:
                self._write(painter, place, box.opening, self._text_width(box.opening), "text")
                self._draw_box(painter, place, box)
                self._write(painter, place, box.closing, self._text_width(box.closing), "text")
                self._write(painter, place, "" if box is lines[-1][-1] else _NEXT, _GAP, "muted")

    def _boxes_of(self, activities: tuple[str, ...]) -> Iterator[Box]:
        if not activities:
            yield Box(None, "no activity", 0)
        for loop, times in folded(activities):
            opening, closing = ("( ", f" ) {_TIMES}{times:,}") if len(loop) > 1 else ("", f" {_TIMES}{times:,}")
            for position, name in enumerate(loop, 1):
                is_last = times > 1 and position == len(loop)
                yield Box(name, self._texts[name], times, opening * (position == 1), closing * is_last)

    def _with_ending(self, lines: list[list[Box]], activities: tuple[str, ...], width: float) -> list[list[Box]]:
        """Make room at the end of the last line, but not within a loop, for a count of the rest and the last step."""
        last = Box(activities[-1], self._texts[activities[-1]], 1)
        while True:
            shown = [box for line in lines for box in line]
            left_out = len(activities) - sum(box.steps for box in shown) - 1
            ending = [Box(None, f"{left_out:,} more", left_out), last]
            is_in_loop = bool(shown) and shown[-1].steps > 1 and not shown[-1].closing
            if not is_in_loop and (not lines[-1] or sum(map(self._width, (*lines[-1], *ending))) <= width):
                return [*filter(None, lines[:-1]), [*lines[-1], *ending[not left_out :]]]
            next(line for line in reversed(lines) if line).pop()

    def _draw_box(self, painter: QPainter, place: QRectF, box: Box) -> None:
        width = self._text_width(box.text) + 2 * _PADDING
        if box.activity is not None:
            colour = theme.series(self._colours[box.activity])
            colour.setAlpha(_TINT)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(place.adjusted(0, 2, width, -2), 4, 4)
        self._write(painter, place, box.text, width, "muted" if box.activity is None else "text")

    def _write(self, painter: QPainter, place: QRectF, text: str, width: int, colour: str) -> None:
        """Write text at a place of no width, and move that past it."""
        if text:
            painter.setPen(theme.colour(colour))
            painter.drawText(place.adjusted(0, 0, width, 0), Qt.AlignmentFlag.AlignCenter, text)
        place.translate(width, 0)

    def _width(self, box: Box) -> int:
        return sum(map(self._text_width, (box.opening, box.text, box.closing))) + 2 * _PADDING + _GAP

    def _text_width(self, text: str) -> int:
        if text not in self._widths:
            self._widths[text] = self._metrics.horizontalAdvance(text)
        return self._widths[text]
