"""A view of the flow that zooms, pans and tells of clicks on nodes."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView

from bamstudio.ui.flow.items import NodeItem

_SMALLEST, _LARGEST = 0.05, 3.0
_SMALLEST_READABLE = 0.62
ZOOM_STEP = 1.25


class Canvas(QGraphicsView):
    clicked = Signal(object)
    double_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__(dragMode=QGraphicsView.DragMode.ScrollHandDrag)
        self._least_fit: float | None = _SMALLEST_READABLE
        """None once the user has chosen a zoom, which a new size or drawing then leaves alone."""
        self._pressed_at = QPoint()
        self.setAccessibleName("Monitoring flow")
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def zoom_by(self, factor: float) -> None:
        self._least_fit = None
        self._zoom_to(self.zoom * factor)

    def fit_all(self) -> None:
        self._least_fit = _SMALLEST
        self._fit()

    def fit_readably(self) -> None:
        self._least_fit = _SMALLEST_READABLE
        self._fit()

    def node_at(self, position: QPoint) -> NodeItem | None:
        return next((item for item in self.items(position) if isinstance(item, NodeItem)), None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120))
            self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        position = event.position().toPoint()
        if (position - self._pressed_at).manhattanLength() < 5 and (node := self.node_at(position)):
            self.clicked.emit(node.element)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if node := self.node_at(event.position().toPoint()):
            self.double_clicked.emit(node.element)

    def _fit(self) -> None:
        whole, room = self.sceneRect(), self.maximumViewportSize()
        if self._least_fit and not whole.isEmpty():
            fitting = min((room.width() - 4) / whole.width(), (room.height() - 4) / whole.height(), 1)
            self._zoom_to(max(fitting, self._least_fit))

    def _zoom_to(self, zoom: float) -> None:
        factor = max(_SMALLEST, min(zoom, _LARGEST)) / self.zoom
        self.scale(factor, factor)
