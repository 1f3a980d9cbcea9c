"""This module places popups."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget


def show_popup(popup: QWidget, corner: QPoint, anchor_height: int = 0) -> None:
    """Show a popup below a screen position or, if it would not fit the screen there, above what it belongs to."""
    screen = (popup.parentWidget() or popup).screen().availableGeometry()
    fits_below = corner.y() + popup.height() <= screen.bottom()
    top = corner.y() if fits_below else corner.y() - anchor_height - popup.height()
    popup.move(max(screen.left(), min(corner.x(), screen.right() - popup.width())), max(screen.top(), top))
    popup.show()
