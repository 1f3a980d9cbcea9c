"""This module handles zooming and scrolling in the flow drawing."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView

_MIN_ZOOM, _MAX_ZOOM = 0.01, 3.0
_MIN_READABLE_ZOOM = 0.7
_ZOOM_STEP = 1.25
_MARGIN = 6
_REVEALED_BESIDE, _REVEALED_ABOVE = 40, 24
_WHEEL_NOTCH = 120


class Canvas(QGraphicsView):
    """A canvas is a graphics view that zooms and scrolls. It fits its drawing until the user begins to work on it."""

    def __init__(self, has_room: bool) -> None:
        """Create the canvas. With `has_room`, it can be scrolled beyond its drawing, where nodes can then be put."""
        super().__init__()
        self._has_room = has_room
        self._contents = QRectF()
        self._min_fit_zoom: float | None = _MIN_READABLE_ZOOM
        """This is the smallest zoom that automatic fitting may choose, or None while the picture is to hold still."""
        self.setAccessibleName("Monitoring flow")
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        if has_room:
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def visible_area(self) -> QRectF:
        return self.mapToScene(self.viewport().rect()).boundingRect()

    def set_contents(self, contents: QRectF) -> None:
        """Note the area that the drawing covers."""
        self._contents = contents
        self._make_room(self.visible_area)

    def hold_still(self) -> None:
        """Stop fitting the drawing, so that nothing moves when the canvas changes its size."""
        self._min_fit_zoom = None

    def zoom_by(self, steps: float, about: QPoint | None = None) -> None:
        """Zoom in or out, keeping a point of the viewport in place. That is its centre unless another is given."""
        about = self.viewport().rect().center() if about is None else about
        fixed = self.mapToScene(about)
        self.hold_still()
        self._zoom_to(self.zoom * _ZOOM_STEP**steps)
        self.scroll_to(fixed - QPointF(about) / self.zoom)
        if steps > 0 and not self.visible_area.intersects(self._contents):
            self.centerOn(_nearest_within(self._contents, fixed))

    def fit_all(self) -> None:
        self._min_fit_zoom = _MIN_ZOOM
        self.refit()

    def fit_readably(self) -> None:
        """Zoom to fit the whole drawing, but not so far out that its text becomes unreadable."""
        self._min_fit_zoom = _MIN_READABLE_ZOOM
        self.refit()

    def scroll_to(self, corner: QPointF) -> None:
        """Scroll so that this point of the scene is at the top left."""
        self._make_room(QRectF(corner, self.visible_area.size()))
        self.horizontalScrollBar().setValue(round(corner.x() * self.zoom))
        self.verticalScrollBar().setValue(round(corner.y() * self.zoom))

    def scroll_by(self, pixels: QPoint) -> None:
        self.scroll_to(self.visible_area.topLeft() + QPointF(pixels) / self.zoom)

    def reveal(self, area: QRectF) -> None:
        """Scroll to an area of the scene, unless it is in sight already. Of a tall one, the top is shown."""
        if not self.visible_area.contains(area):
            room = (self.viewport().height() - 2 * _REVEALED_ABOVE) / self.zoom
            area = QRectF(area.left(), area.top(), area.width(), min(area.height(), room))
            self.ensureVisible(area, _REVEALED_BESIDE, _REVEALED_ABOVE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        corner = self.mapToScene(0, 0)
        super().resizeEvent(event)
        if self._min_fit_zoom:
            self.refit()
        else:
            self.scroll_to(corner)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.hold_still()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(event.angleDelta().y() / _WHEEL_NOTCH, event.position().toPoint())
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not event.angleDelta().x():
            self.scroll_by(QPoint(-event.angleDelta().y(), 0))
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom_by(event.value() / (_ZOOM_STEP - 1), event.position().toPoint())
            return True
        return super().viewportEvent(event)

    def _make_room(self, in_sight: QRectF) -> None:
        across, down = (in_sight.width() / 2, in_sight.height() / 2) if self._has_room else (0, 0)
        whole = self._contents.adjusted(-across, -down, across, down)
        self.setSceneRect(whole | in_sight.adjusted(-2, -2, 2, 2) if self._has_room else whole)

    def refit(self) -> None:
        """Fit the drawing as before, unless it is to hold still."""
        whole, room = self._contents, self.maximumViewportSize()
        if not self._min_fit_zoom or whole.isEmpty():
            return
        width, height = room.width() - 2 * _MARGIN, room.height() - 2 * _MARGIN
        across, down = min(width / whole.width(), 1), height / whole.height()
        # A drawing that must be scrolled down anyway may as well use the full width.
        is_too_tall = self._has_room and down < self._min_fit_zoom
        self._zoom_to(max(across if is_too_tall else min(across, down), self._min_fit_zoom))
        # One that can be worked on keeps to the left, where the form beside it does not cover it.
        indent = (width - whole.width() * self.zoom) / 2 if self.zoom < _MIN_READABLE_ZOOM else 0
        self.scroll_to(whole.topLeft() - QPointF(_MARGIN + max(indent, 0), _MARGIN) / self.zoom)

    def _zoom_to(self, zoom: float) -> None:
        factor = max(_MIN_ZOOM, min(zoom, _MAX_ZOOM)) / self.zoom
        self.scale(factor, factor)


def _nearest_within(area: QRectF, point: QPointF) -> QPointF:
    return QPointF(min(max(point.x(), area.left()), area.right()), min(max(point.y(), area.top()), area.bottom()))
