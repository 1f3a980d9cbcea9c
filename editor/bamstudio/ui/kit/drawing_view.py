"""This module shows an SVG drawing, some of whose shapes can be clicked."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from bamstudio.project.formats.svg_drawing import Drawing, ShapeStyle
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.theme import colours_of, theme

_MARGIN = 4


def fitted(size: QSizeF, bounds: QRectF) -> QRectF:
    """Return the largest rectangle with the proportions of `size` that fits in `bounds`, centred there."""
    area = QRectF(QPointF(), size.scaled(bounds.size(), Qt.AspectRatioMode.KeepAspectRatio))
    area.moveCenter(bounds.center())
    return area


class DrawingView(QWidget):
    """This widget paints an SVG drawing scaled to fit, and emits the name of a shape that is clicked."""

    clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing")
        self.setMouseTracking(True)
        self._renderer = QSvgRenderer(self)
        self._shown: tuple[Drawing, Mapping[str, ShapeStyle]] | None = None
        self._follows_theme = False
        self._tooltips: Mapping[str, str] = {}
        self._marked: Collection[str] = ()
        theme.changed.connect(self._load)

    @property
    def shapes(self) -> Mapping[str, str]:
        return self._shown[0].shapes if self._shown else {}

    def show_drawing(self, drawing: Drawing, styles: Mapping[str, ShapeStyle]) -> None:
        if (drawing, styles) != self._shown:
            self._shown, self._follows_theme = (drawing, styles), drawing.follows_theme
            self._load()

    def offer(self, tooltips: Mapping[str, str], marked: Collection[str] = ()) -> None:
        """Make the shapes in `tooltips` clickable, and outline those in `marked`."""
        self._tooltips, self._marked = tooltips, marked
        self.update()

    def area_of(self, name: str) -> QRectF:
        """Return the named shape's rectangle in the widget, which is empty if the drawing has no such shape."""
        id_, box, area = self.shapes.get(name, ""), self._renderer.viewBoxF(), self._area
        if box.isEmpty() or not self._renderer.elementExists(id_):
            return QRectF()
        scale = area.width() / box.width()
        to_widget = QTransform(scale, 0, 0, scale, area.x() - box.x() * scale, area.y() - box.y() * scale)
        in_drawing = self._renderer.transformForElement(id_).mapRect(self._renderer.boundsOnElement(id_))
        return to_widget.mapRect(in_drawing).adjusted(-2, -2, 2, 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        name = self._shape_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if name else Qt.CursorShape.ArrowCursor)
        self.setToolTip(widgets.tooltip(self._tooltips.get(name, "")))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (name := self._shape_at(event.position())):
            self.clicked.emit(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._follows_theme:  # It was drawn for paper.
                painter.fillRect(self._area, QColor("white"))
            self._renderer.render(painter, self._area)
            painter.setPen(QPen(theme.colour("accent"), 2, Qt.PenStyle.DashLine))
            for name in self._marked:
                painter.drawRoundedRect(self.area_of(name), 3, 3)

    @property
    def _area(self) -> QRectF:
        return fitted(
            self._renderer.viewBoxF().size(), QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        )

    def _shape_at(self, position: QPointF) -> str:
        """Return the name of the smallest clickable shape at a position, since it may lie inside others."""
        hits = (
            (area.width() * area.height(), name)
            for name in self._tooltips
            if (area := self.area_of(name)).contains(position)
        )
        return min(hits, default=(0, ""))[1]

    def _load(self) -> None:
        if self._shown:
            drawing, styles = self._shown
            self._renderer.load(drawing.svg(styles, colours_of(theme.name if self._follows_theme else "light")["text"]))
            self.update()
