"""A label for text that may not fit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

_SMALLEST_SHRUNK = 13


class ElidedLabel(QLabel):
    """One line that gives way when there is no room for it. Large type shrinks first."""

    def __init__(self, role: str = "", cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._cut = cut
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font, needed = self.font(), self.fontMetrics().horizontalAdvance(self.text())
            if needed > self.width() and font.pixelSize() > _SMALLEST_SHRUNK:
                font.setPixelSize(max(_SMALLEST_SHRUNK, font.pixelSize() * self.width() // needed - 1))
                painter.setFont(font)
            shown = painter.fontMetrics().elidedText(" ".join(self.text().split()), self._cut, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)
