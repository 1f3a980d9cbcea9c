"""This module paints the shapes of a process map with Qt."""

from collections.abc import Iterable, Sequence
from functools import cache

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from bamstudio.explore.process_map import wording
from bamstudio.explore.process_map.layout import Curve
from bamstudio.explore.process_map.shapes import Card, Colour, Line, Polygon, Shape, Text
from bamstudio.ui.flow.lettering import Typeface
from bamstudio.ui.flow.paint_parts import tint
from bamstudio.ui.flow.picture_files import as_png, start_without_screen


@cache
def typeface(size: int) -> Typeface:
    return Typeface(QApplication.font(), size)


def paint_shapes(painter: QPainter, shapes: Iterable[Shape]) -> None:
    for shape in shapes:
        match shape:
            case Card(box, radius, fill, outline):
                painter.setPen(QPen(_colour(outline), 1) if outline else QPen(Qt.PenStyle.NoPen))
                painter.setBrush(_colour(fill))
                painter.drawRoundedRect(QRectF(*box), radius, radius)
            case Text(box, text, size, colour):
                painter.setFont(typeface(size).font)
                painter.setPen(_colour(colour))
                painter.drawText(QRectF(*box), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
            case Line(curves, width, colour, dashes):
                pen = QPen(_colour(colour), width, c=Qt.PenCapStyle.FlatCap)
                if dashes:
                    pen.setDashPattern([length / width for length in dashes])
                painter.strokePath(path_of(curves), pen)
            case Polygon(points, fill):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(_colour(fill))
                painter.drawPolygon([QPointF(*point) for point in points])


def path_of(curves: Sequence[Curve]) -> QPainterPath:
    path = QPainterPath(QPointF(*curves[0][0]))
    for _, first, second, end in curves:
        path.cubicTo(*first, *second, *end)
    return path


def svg_to_png(svg: bytes) -> bytes:
    start_without_screen()
    renderer = QSvgRenderer(svg)

    def paint(image: QImage) -> None:
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            renderer.render(painter)

    return as_png(QSizeF(renderer.defaultSize()), paint, wording.TITLE)


def _colour(colour: Colour) -> QColor:
    return tint(*colour)
