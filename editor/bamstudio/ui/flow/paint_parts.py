"""This module mixes the flow's colours, and paints the small parts that its items share: text, tags and icons."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen

from bamstudio.ui.flow.lettering import Lettering, Typeface
from bamstudio.ui.kit.theme import colours_of, theme


@cache
def _blend(theme_name: str, colour: str, share: float, ground: str) -> QColor:
    """Return a share of one colour over another. Each is a token of the theme or a colour's own name."""
    tokens = colours_of(theme_name)
    over, under = (QColor(tokens.get(name, name)).getRgbF()[:3] for name in (colour, ground))  # type: ignore[index]
    return QColor.fromRgbF(*(top * share + bottom * (1 - share) for top, bottom in zip(over, under, strict=True)))


def tint(colour: str, share: float = 1, ground: str = "surface") -> QColor:
    return _blend(theme.name, colour, share, ground)


class PartPainter:
    """A part painter paints text, tags and icons with a painter whose pen, brush and font it may change."""

    def __init__(self, painter: QPainter, lettering: Lettering) -> None:
        self._painter, self._lettering = painter, lettering

    def chevron(self, centre: QPointF, is_open: bool, is_hovered: bool) -> None:
        rise = -2 if is_open else 2
        path = QPainterPath(centre + QPointF(-4, -rise))
        path.lineTo(centre + QPointF(0, rise))
        path.lineTo(centre + QPointF(4, -rise))
        self._painter.strokePath(path, QPen(tint("accent" if is_hovered else "muted"), 2 if is_hovered else 1.3))

    def icon(self, icon: QIcon, x: float, y: float, size: int) -> None:
        icon.paint(self._painter, QRect(round(x - size / 2), round(y - size / 2), size, size))

    def text(self, lines: Sequence[str], face: Typeface, colour: str, left: float, top: float) -> None:
        self._painter.setFont(face.font)
        self._painter.setPen(tint(colour))
        for index, line in enumerate(lines):
            self._painter.drawText(QPointF(left, top + index * face.line_height + face.baseline), line)

    def filled_tag(self, area: QRectF, text: str, colour: str) -> None:
        """Paint a note or a count. One without a colour of its own, or a stale one, is kept plain."""
        face = self._lettering.detail
        if colour in ("", "muted", "disabled"):
            ink = tint("muted" if colour else "text")
            self.tag(area, text, face, ink, tint("surface"), outline=tint("muted", 0.6))
        else:
            self.tag(area, text, face, tint("surface"), tint(colour))

    def tag(
        self, area: QRectF, text: str, face: Typeface, ink: QColor, ground: QColor, outline: QColor | None = None
    ) -> None:
        painter = self._painter
        painter.setPen(QPen(outline, 1) if outline else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(ground)
        painter.drawRoundedRect(area, 6, 6)
        painter.setFont(face.font)
        painter.setPen(ink)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
