"""This module draws icons from the Material Design font, so that they are sharp at any size.

The font comes with QtAwesome. Importing that package would add half a second to the start, so only its files are used.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QIcon,
    QIconEngine,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPixmap,
)

_SCALE = 0.96
_DISABLED_ALPHA = 96


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Load the icon font, and return its family and the hexadecimal code point of each glyph."""
    package = find_spec("qtawesome")
    folder = Path(str(package and package.origin)).with_name("fonts")
    font, codes = (next(folder.glob(f"materialdesignicons6-*.{suffix}")) for suffix in ("ttf", "json"))
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))[0], json.loads(
        codes.read_bytes()
    )


class Glyph(QIconEngine):
    """This icon engine paints one character of the icon font in one colour."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name = name
        self._colour = colour
        self._character = chr(int(_font()[1][name], 16))

    def clone(self) -> "Glyph":
        return Glyph(self._name, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font, colour = QFont(_font()[0]), QColor(self._colour)
        font.setPixelSize(max(1, round(min(rect.width(), rect.height()) * _SCALE)))
        if mode == QIcon.Mode.Disabled:
            colour.setAlpha(_DISABLED_ALPHA)
        painter.save()
        if painter.paintEngine().type() == QPaintEngine.Type.SVG:  # Whoever opens the file lacks the font.
            outline = QPainterPath()
            outline.addText(0, 0, font, self._character)
            painter.fillPath(outline.translated(QRectF(rect).center() - outline.boundingRect().center()), colour)
        else:
            painter.setFont(font)
            painter.setPen(colour)
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
