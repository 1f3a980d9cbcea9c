"""These graphics items paint the nodes, edges and bands of the flow."""

import math
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from bamstudio.errors import shortened
from bamstudio.flow.graph import FlowEdge, node_name
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.ui.flow.bands import Band
from bamstudio.ui.flow.layout import BAND_TITLE, Box, EdgePath, Size
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.theme import theme
from bamstudio.validation.problems import Severity

_ICON = 18
_PADDING = 8
_MAX_TEXT_WIDTH = 120
_ARROW = 8
_NOTE_HEIGHT = 15
_MIN_ZOOM_FOR_DETAIL = 0.25
_CENTRED = Qt.AlignmentFlag.AlignCenter
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


def node_text(element: Element) -> str:
    return shortened(node_name(element), 60)


def node_size(element: Element, metrics: QFontMetricsF) -> Size:
    text = metrics.boundingRect(QRectF(0, 0, _MAX_TEXT_WIDTH, 0), _WRAPPED, node_text(element))
    return math.ceil(text.width()) + _ICON + 3 * _PADDING, math.ceil(max(text.height(), _ICON)) + 12


def label_size(label: str, metrics: QFontMetricsF) -> Size | None:
    return (metrics.horizontalAdvance(label) + 8, metrics.height()) if label else None


def _shows_detail(painter: QPainter) -> bool:
    return painter.worldTransform().m11() > _MIN_ZOOM_FOR_DETAIL


class NodeItem(QGraphicsItem):
    """A node item paints one element as a box with its icon and name, and with any note or problem badge."""

    def __init__(self, element: Element, box: Box) -> None:
        super().__init__()
        self.element = element
        self.area = QRectF(*box)
        self.is_chosen = self.is_faded = False
        self.severity: Severity | None = None
        self.note = ""
        """This text is shown on the node's lower edge: a live value, or how much of the element the tests cover."""
        self.note_colour = "text"
        self.setZValue(3)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def boundingRect(self) -> QRectF:
        return self.area.adjusted(-2, -8, 8, _NOTE_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        style, area = icons.icon_style_of(self.element), self.area
        painter.setOpacity(0.25 if self.is_faded else 1)
        if not _shows_detail(painter):
            painter.fillRect(area, QColor(style.colour))
            return
        painter.setPen(QPen(theme.colour("accent"), 2.5) if self.is_chosen else QPen(QColor(style.colour), 1.2))
        painter.setBrush(theme.colour("selection" if self.is_chosen else "surface"))
        radius = 6 if self.element.kind in kinds.VALUES else min(area.height() / 2, 15)
        painter.drawRoundedRect(area, radius, radius)
        icon_area = QRectF(area.left() + _PADDING, area.center().y() - _ICON / 2, _ICON, _ICON)
        icons.icon(*style).paint(painter, icon_area.toRect())
        painter.setPen(theme.colour("text"))
        painter.drawText(area.adjusted(_ICON + 2 * _PADDING - 2, 0, -_PADDING, 0), _WRAPPED, node_text(self.element))
        if self.note:
            self._paint_note(painter)
        if self.severity:
            badge = QRectF(area.right() - 10, area.top() - 7, 16, 16)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("surface"))
            painter.drawEllipse(badge)
            icons.of_severity(self.severity).paint(painter, badge.toRect())

    def _paint_note(self, painter: QPainter) -> None:
        metrics = painter.fontMetrics()
        text = metrics.elidedText(self.note, Qt.TextElideMode.ElideRight, int(self.area.width()) - 8)
        width = metrics.horizontalAdvance(text) + 10
        tag = QRectF(self.area.right() - width, self.area.bottom() - 2, width, _NOTE_HEIGHT)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(self.note_colour))
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(theme.colour("surface"))
        painter.drawText(tag, _CENTRED, text)


class EdgeItem(QGraphicsItem):
    """An edge item paints one link as an arrow: solid if its source drives its target, dashed if it is only read."""

    def __init__(self, link: FlowEdge, route: EdgePath) -> None:
        super().__init__()
        self.link = link
        self._is_highlighted = False
        self.label_area = QRectF(*route.label) if route.label else QRectF()
        points = [QPointF(*point) for point in route.points]
        tip = points[-1]
        direction = 1 if tip.x() > points[0].x() else -1
        base = tip - QPointF(_ARROW * direction, 0)
        self._arrow = QPolygonF([tip, base + QPointF(0, 3.5), base - QPointF(0, 3.5)])
        points = [point for point in points if (base.x() - point.x()) * direction > 0] + [base]
        self.path = QPainterPath(points[0])
        for start, end in pairwise(points):
            middle = (start.x() + end.x()) / 2
            self.path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
        self._bounds = (self.path.boundingRect() | self.label_area).adjusted(-10, -6, 10, 6)
        self.setZValue(link.drives)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def set_highlighted(self, is_highlighted: bool) -> None:
        if is_highlighted != self._is_highlighted:
            self._is_highlighted = is_highlighted
            self.setZValue(2 if is_highlighted else self.link.drives)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        colour = theme.colour("accent" if self._is_highlighted else "muted" if self.link.drives else "disabled")
        style = Qt.PenStyle.SolidLine if self.link.drives else Qt.PenStyle.DashLine
        painter.strokePath(self.path, QPen(colour, 1.8 if self._is_highlighted else 1.1, style))
        if not _shows_detail(painter):
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(self._arrow)
        if self.link.label:
            painter.fillRect(self.label_area, theme.colour("raised"))
            painter.setPen(theme.colour("accent" if self._is_highlighted else "muted"))
            painter.drawText(self.label_area, _CENTRED, self.link.label)


class BandItem(QGraphicsItem):
    """A band item paints the background and the title of one band."""

    def __init__(self, band: Band, box: Box) -> None:
        super().__init__()
        self._title = band.title
        self._icon = icons.icon(*band.look)
        self._area = QRectF(*box)
        self.setZValue(-1)

    def boundingRect(self) -> QRectF:
        return self._area.adjusted(-1, -1, 1, 1)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        area = self._area
        painter.setPen(theme.colour("line"))
        painter.setBrush(theme.colour("raised"))
        painter.drawRoundedRect(area, 8, 8)
        self._icon.paint(painter, QRectF(area.left() + 10, area.top() + 7, 16, 16).toRect())
        painter.setPen(theme.colour("muted"))
        title = QRectF(area.left() + 32, area.top() + 2, area.width() - 40, BAND_TITLE)
        painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, self._title)
