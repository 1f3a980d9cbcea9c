"""This module defines a label for text that may not fit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

_MIN_FONT_PIXELS = 13


class ElidedLabel(QLabel):
    """This one-line label shortens its text with an ellipsis when it does not fit. A large font shrinks first."""

    def __init__(self, role: str = "", cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._elide_mode = cut
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font, needed = self.font(), self.fontMetrics().horizontalAdvance(self.text())
            if needed > self.width() and font.pixelSize() > _MIN_FONT_PIXELS:
                font.setPixelSize(max(_MIN_FONT_PIXELS, font.pixelSize() * self.width() // needed - 1))
                painter.setFont(font)
            shown = painter.fontMetrics().elidedText(" ".join(self.text().split()), self._elide_mode, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)
