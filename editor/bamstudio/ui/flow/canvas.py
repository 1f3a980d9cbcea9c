"""This module handles zooming, panning, clicking and dragging in the flow drawing."""

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsView, QToolTip

from bamstudio.model.elements import Element
from bamstudio.ui.flow.items import NodeItem
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.theme import theme

_MIN_ZOOM, _MAX_ZOOM = 0.01, 3.0
_MIN_READABLE_ZOOM = 0.62
_ZOOM_STEP = 1.25


class Canvas(QGraphicsView):
    """A canvas is a graphics view that zooms and pans, and signals clicks on nodes and drags between them."""

    clicked = Signal(object)
    double_clicked = Signal(object)
    link_begun = Signal(object)
    link_ended = Signal(object, object, QPoint)

    def __init__(self) -> None:
        super().__init__(dragMode=QGraphicsView.DragMode.ScrollHandDrag)
        self._min_fit_zoom: float | None = _MIN_READABLE_ZOOM
        """This is the smallest zoom that automatic fitting may choose.

        It is None once the user has chosen a zoom, which a new size or drawing then leaves alone.
        """
        self._pressed_at = QPoint()
        self._pressed: NodeItem | None = None
        self._dragged_to: QPoint | None = None
        self.setAccessibleName("Monitoring flow")
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def zoom_by(self, steps: float) -> None:
        self._min_fit_zoom = None
        self._zoom_to(self.zoom * _ZOOM_STEP**steps)

    def fit_all(self) -> None:
        self._min_fit_zoom = _MIN_ZOOM
        self._fit()

    def fit_readably(self) -> None:
        """Zoom to fit the whole drawing, but not so far out that its text becomes unreadable."""
        self._min_fit_zoom = _MIN_READABLE_ZOOM
        self._fit()

    def node_at(self, position: QPoint) -> NodeItem | None:
        return next((item for item in self.items(position) if isinstance(item, NodeItem)), None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)
            self.zoom_by(event.angleDelta().y() / 120)
            self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "=", "-"):
            self.zoom_by(-1 if event.text() == "-" else 1)
        else:
            super().keyPressEvent(event)

    def describe(self, element: Element) -> str:
        """Return the tooltip text for an element's node."""
        raise NotImplementedError

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        node = self.node_at(event.pos())
        QToolTip.showText(event.globalPos(), widgets.tooltip(self.describe(node.element) if node else ""), self)
        return True

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self._pressed and self._dragged_to:
            painter.setPen(QPen(theme.colour("accent"), 2, Qt.PenStyle.DotLine))
            painter.drawLine(self._pressed.area.center(), self.mapToScene(self._dragged_to))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Note which node was pressed. A drag from a node makes a link, and one from anywhere else pans."""
        self._pressed_at = event.position().toPoint()
        self._pressed = self.node_at(self._pressed_at) if event.button() == Qt.MouseButton.LeftButton else None
        if self._pressed is None:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if self._pressed is None:
            super().mouseMoveEvent(event)
        elif self._dragged_to or (position - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            if self._dragged_to is None:
                self.link_begun.emit(self._pressed.element)
            self._dragged_to = position
            self.ensureVisible(QRectF(self.mapToScene(position), QSizeF(1, 1)), 20, 20)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        source, was_dragged, position = self._pressed, self._dragged_to is not None, event.position().toPoint()
        self._pressed = self._dragged_to = None
        if source is None:
            super().mouseReleaseEvent(event)
        elif was_dragged:
            target = self.node_at(position)
            self.link_ended.emit(source.element, target.element if target else None, position)
        else:
            self.clicked.emit(source.element)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if node := self.node_at(event.position().toPoint()):
            self.double_clicked.emit(node.element)

    def _fit(self) -> None:
        whole, room = self.sceneRect(), self.maximumViewportSize()
        if self._min_fit_zoom and not whole.isEmpty():
            fitting = min((room.width() - 4) / whole.width(), (room.height() - 4) / whole.height(), 1)
            self._zoom_to(max(fitting, self._min_fit_zoom))

    def _zoom_to(self, zoom: float) -> None:
        factor = max(_MIN_ZOOM, min(zoom, _MAX_ZOOM)) / self.zoom
        self.scale(factor, factor)
