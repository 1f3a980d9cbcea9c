"""This module shows the gadgets that hold a single value."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from bamstudio.dashboard import svg, tile_pictures
from bamstudio.dashboard.figures import Tile
from bamstudio.expressions import lexical
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.drawing_view import fitted
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.theme import theme


class _Picture(QWidget):
    """This widget paints a tile's gauge, sparkline or bar."""

    def __init__(self, is_gauge: bool) -> None:
        super().__init__()
        self.drawing: svg.Node | None = None
        self._is_gauge = is_gauge

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawing is None:
            return
        renderer, room = QSvgRenderer(svg.as_bytes(self.drawing, theme.colour("text").name())), QRectF(self.rect())
        with QPainter(self) as painter:
            renderer.render(painter, fitted(renderer.viewBoxF().size(), room) if self._is_gauge else room)


class TileView(QWidget):
    """A tile view shows one value with its range, its target and its trend."""

    clicked = Signal()

    def __init__(self, is_gauge: bool, has_instances: bool) -> None:
        super().__init__()
        self._is_gauge, self._has_instances = is_gauge, has_instances
        self.value, self.range, self._dot = (
            ElidedLabel("figure"),
            widgets.label(role="heading"),
            widgets.label(),
        )
        self.remarks, self.change = ElidedLabel("help"), ElidedLabel("help")
        self._picture = _Picture(is_gauge)
        if has_instances:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setAccessibleDescription("Enter lists its instances.")
        verdict = widgets.row(self._dot, self.range, None, spacing=4)
        self.setLayout(widgets.column(self.value, verdict, self.remarks, self._picture, self.change, None, spacing=2))

    def show_tile(self, tile: Tile) -> None:
        within = tile.scale.range_of(tile.value)
        self.value.setText(tile.scale.text(tile.value) or "No value")
        advice = "Click for its instances." if self._has_instances else ""
        self.value.setToolTip(widgets.tooltip(f"{lexical.to_output(tile.value)}\n{advice}".strip()))
        self._dot.setPixmap(icons.icon("circle", (within and within.colour) or icons.NEUTRAL).pixmap(12))
        self.range.setText(within.name[:20] if within else "")
        for part in (self._dot, self.range):
            part.setVisible(within is not None)
        self.remarks.setText(tile.remarks)
        self.remarks.setVisible(bool(tile.remarks) or within is None)
        self.change.setText(tile.change)
        self.change.setVisible(bool(tile.change))
        self._picture.drawing = tile_pictures.picture_of(tile, self._is_gauge)
        self._picture.setFixedHeight(50 if self._is_gauge or len(tile.trend) > 1 else 30)
        self._picture.setVisible(self._picture.drawing is not None)
        self._picture.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._has_instances and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)
