"""This module lines a node up with those around it."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF


class Alignment(NamedTuple):
    """An alignment is the small shift that puts a node in line with others, and the guides that show with which."""

    shift: QPointF
    guides: list[QLineF]


def aligned(area: QRectF, others: Sequence[QRectF], reach: float) -> Alignment:
    """Line up the left side and the top of an area with those of others that are within reach."""
    nearest_first = sorted(others, key=lambda other: (other.center() - area.center()).manhattanLength())
    column = next((other for other in nearest_first if abs(other.left() - area.left()) <= reach), None)
    row = next((other for other in nearest_first if abs(other.top() - area.top()) <= reach), None)
    corner = QPointF((column or area).left(), (row or area).top())
    guides = [QLineF(corner, other.topLeft()) for other in (column, row) if other]
    return Alignment(corner - area.topLeft(), guides)
