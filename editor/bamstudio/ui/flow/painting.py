"""This module paints the items of the flow scene, with less detail the further the drawing is zoomed out."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from bamstudio.flow.routing import ARROW
from bamstudio.model import kinds
from bamstudio.ui.flow.bands import Side
from bamstudio.ui.flow.geometry import BAND_TITLE
from bamstudio.ui.flow.items import HANDLE_RADIUS, BandItem, EdgeItem, GroupItem, Hit, NodeItem
from bamstudio.ui.flow.lettering import PADDING, TILE, Lettering
from bamstudio.ui.flow.paint_parts import PartPainter, tint
from bamstudio.ui.kit import icons

MIN_ZOOM_FOR_CAPTIONS = 0.62
MIN_ZOOM_FOR_NAMES = 0.3
MIN_ZOOM_FOR_EDGES = 0.05
_RADIUS = 7
_FADED = 0.22
_NOTE_HEIGHT, _NOTE_OVERHANG = 15, 10
_MIN_ZOOM_FOR_NOTES, _DISTANT_NOTE_SCALE = 0.42, 1.4
_CENTRED = Qt.AlignmentFlag.AlignCenter
_NO_PEN, _NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush
_SOLID, _DASHED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine
_INVITATIONS = {
    Side.CONTEXTS: "Paste a sample event or drop a log here,\nor double-click to add a node.",
    Side.RESULTS: "Double-click to add a KPI.",
}


class Painting:
    """A painting is one pass over the items that are in sight."""

    def __init__(self, painter: QPainter, lettering: Lettering, hovered: Hit, is_editable: bool, zoom: float) -> None:
        self._painter, self._lettering, self._hovered, self._is_editable = painter, lettering, hovered, is_editable
        self._zoom, self._parts = zoom, PartPainter(painter, lettering)
        self._has_captions, self._has_names = zoom >= MIN_ZOOM_FOR_CAPTIONS, zoom >= MIN_ZOOM_FOR_NAMES

    def band(self, item: BandItem) -> None:
        painter, area = self._painter, QRectF(*item.shown)
        # A large antialiased shape is slow to fill, so only its outline is smooth.
        painter.fillRect(area.adjusted(2, 2, -2, -2), tint("canvas_band"))
        painter.setPen(QPen(tint("canvas_band"), 3))
        painter.setBrush(_NO_BRUSH)
        painter.drawRoundedRect(area.adjusted(1.5, 1.5, -1.5, -1.5), 8, 8)
        painter.setPen(QPen(tint("line"), 1, _DASHED if item.is_empty else _SOLID))
        painter.drawRoundedRect(area, 9, 9)
        if not self._has_names:
            return
        self._parts.icon(icons.icon(*item.band.look), area.left() + 21, area.top() + 17, 16)
        face = self._lettering.heading if self._has_captions else self._lettering.distant
        top = area.top() + 17 - face.line_height / 2
        self._parts.text([face.elided(item.band.title, area.width() - 44)], face, "text", area.left() + 35, top)
        if item.is_empty and self._is_editable and item.holder:
            painter.setFont(self._lettering.title.font)
            painter.setPen(tint("muted"))
            painter.drawText(area.adjusted(0, BAND_TITLE / 2, 0, 0), _CENTRED, _INVITATIONS[item.band.side])

    def group(self, item: GroupItem) -> None:
        painter, area, look = self._painter, QRectF(*item.shown), icons.GROUP.colour
        is_chosen = all(node.is_chosen for node in item.nodes) or self._hovered.group is item
        painter.setPen(QPen(tint("accent") if is_chosen else tint(look, 0.5), 1))
        painter.setBrush(tint(look, 0.09, "canvas_band"))
        painter.drawRoundedRect(area, 9, 9)
        if self._has_names:
            face = self._lettering.title
            self._parts.text(
                [face.elided(item.name, area.width() - 36)], face, "muted", area.left() + 10, area.top() + 5
            )
            self._parts.chevron(item.toggle_point, True, self._hovered.group is item and self._hovered.is_toggle)

    def edges(self, items: Sequence[EdgeItem], is_focused: bool) -> None:
        """Paint edges, with the lit ones on top. While the pointer is on a node, those of other nodes recede."""
        lit = [item for item in items if item.is_highlighted or item.is_chosen or item.mark.is_lit or item.mark.colour]
        plain = list(filterfalse(set(lit).__contains__, items))
        if not self._has_names:
            self._distant_edges(plain, tint("muted", 0.45))
            self._distant_edges(lit, tint("accent"))
            return
        styled = [
            (item, self._edge_pen(item, is_focused))
            for item in (*sorted(plain, key=lambda item: item.drawn.drives), *lit)
        ]
        painter = self._painter
        for item, pen in styled:
            painter.strokePath(item.path, pen)
        painter.setPen(_NO_PEN)
        for item, pen in styled:
            x, y = item.shown[-1]
            painter.setBrush(pen.color())
            painter.drawPolygon(
                QPolygonF([QPointF(x, y), QPointF(x - ARROW - 0.5, y - 3.4), QPointF(x - ARROW - 0.5, y + 3.4)])
            )
        for item, pen in styled if self._has_captions else ():
            self._edge_words(item, pen.color(), is_focused)

    def nodes(self, items: Sequence[NodeItem]) -> None:
        if self._has_names:
            for item in sorted(
                items, key=lambda item: (item.shown != item.box, item.is_chosen, bool(item.mark.note), -item.shown.y)
            ):
                self._node(item)
            self._painter.setOpacity(1)
            return
        blocks: dict[tuple[str, bool], list[QRectF]] = defaultdict(list)
        for item in items:
            colour = "accent" if item.is_chosen else self._lighting(item) or item.node.look.colour
            blocks[colour, item.is_faded or item.is_ghost].append(QRectF(*item.shown))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._painter.setPen(_NO_PEN)
        for (colour, is_faded), areas in blocks.items():
            self._painter.setBrush(tint(colour, _FADED if is_faded else 0.85))
            self._painter.drawRects(areas)

    def distant_title(self, item: BandItem) -> None:
        """Write a band's title over its nodes at a size that can be read, when their names no longer can."""
        painter, face = self._painter, self._lettering.heading
        area = painter.worldTransform().mapRect(QRectF(*item.shown))
        if not self._has_names and area.height() > face.line_height:
            painter.save()
            painter.scale(1 / self._zoom, 1 / self._zoom)
            title = face.elided(item.band.title, max(area.width(), 120))
            tag = QRectF(
                item.shown.x * self._zoom, item.shown.y * self._zoom - 6, face.width(title) + 10, face.line_height + 2
            )
            self._parts.tag(tag, title, face, tint("text"), tint("canvas_band"))
            painter.restore()

    def controls(self, nodes: Sequence[NodeItem], edges: Sequence[EdgeItem]) -> None:
        """Paint the append handles of these nodes, and the grips at the ends of these edges."""
        painter = self._painter
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node in nodes:
            is_hovered, centre = self._hovered.is_handle and self._hovered.node is node, node.handle_point
            painter.setPen(QPen(tint("accent"), 1.3))
            painter.setBrush(tint("accent" if is_hovered else "surface"))
            painter.drawEllipse(centre, HANDLE_RADIUS, HANDLE_RADIUS)
            painter.setPen(QPen(tint("on_accent" if is_hovered else "accent"), 1.6))
            for arm in (QPointF(4, 0), QPointF(0, 4)):
                painter.drawLine(centre - arm, centre + arm)
        painter.setPen(QPen(tint("accent"), 1.6))
        painter.setBrush(tint("surface"))
        for edge in edges:
            painter.drawEllipse(edge.end_point("source"), 4, 4)
            painter.drawEllipse(edge.end_point("target"), 4, 4)

    def _edge_pen(self, item: EdgeItem, is_focused: bool) -> QPen:
        mark, drives = item.mark, item.drawn.drives
        if item.is_chosen or item.is_highlighted:
            colour, width = tint("accent"), 2.6 if item.is_chosen else 1.7
        elif mark.is_lit or mark.colour:
            colour, width = tint(mark.colour or "accent", 0.35 if is_focused else 1), 2 if mark.is_lit else 1.4
        else:
            recedes = is_focused or item.source.is_faded or item.target.is_faded
            # A line of at most one pixel is drawn several times as fast as a wider one.
            colour, width = tint("muted", 0.2 if recedes else 0.85 if drives else 0.5, "canvas_band"), 1
        return QPen(colour, width, Qt.PenStyle.DotLine if item.is_ghost else _SOLID if drives else _DASHED)

    def _edge_words(self, item: EdgeItem, colour: QColor, is_focused: bool) -> None:
        face, is_lit = self._lettering.detail, item.is_highlighted or item.is_chosen
        if item.drawn.label:
            ink = colour if is_lit or is_focused or item.mark.colour else tint("muted")
            self._parts.tag(item.label_area, item.drawn.label, face, ink, tint("canvas_band"))
        if item.mark.count is not None:
            text, label = f"{item.mark.count:,}", item.label_area
            area = label.adjusted(-max(face.width(text) + 8, label.height()), 0, -label.width(), 0)
            self._parts.filled_tag(area, text, item.mark.colour or ("accent" if item.mark.is_lit else ""))

    def _distant_edges(self, items: Sequence[EdgeItem], colour: QColor) -> None:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._painter.setPen(QPen(colour, 0))
        self._painter.drawLines([line for item in items for line in item.lines])

    def _lighting(self, item: NodeItem) -> str:
        """Return the colour in which a node is lit. From afar, that also stands in for its badges and their note."""
        if item.mark.is_lit:
            return item.mark.colour or "accent"
        return item.mark.colour if item.mark.badges and not self._has_captions else ""

    def _node(self, item: NodeItem) -> None:
        painter, node, mark, area = self._painter, item.node, item.mark, QRectF(*item.shown)
        painter.setOpacity(item.opacity * (_FADED if item.is_faded else 0.7 if item.is_ghost or item.is_pending else 1))
        look, style = node.look.colour, _DASHED if item.is_ghost else _SOLID
        lit = self._lighting(item)
        if item.is_chosen or lit:
            outline = QPen(tint("accent" if item.is_chosen else lit), 2, style)
        else:
            outline = QPen(tint("accent") if self._hovered.node is item else tint(look, 0.6), 1, style)
        ground = tint("selection") if item.is_chosen else tint(lit, 0.1, "canvas_node") if lit else tint("canvas_node")
        if not self._has_captions:
            painter.setPen(outline)
            painter.setBrush(ground if item.is_chosen or lit else tint(look, 0.16, "canvas_node"))
            painter.drawRoundedRect(area, _RADIUS, _RADIUS)
            face = self._lettering.distant
            lines = face.lines(node.title, area.width() - 2 * PADDING, max(1, int(area.height() // face.line_height)))
            self._parts.text(
                lines, face, "text", area.left() + PADDING, area.center().y() - len(lines) * face.line_height / 2
            )
            if mark.note and self._zoom >= _MIN_ZOOM_FOR_NOTES:
                self._note(item, area, _DISTANT_NOTE_SCALE)
            self._badges(item, area)
            return
        painter.setBrush(ground)
        if node.members:
            painter.setPen(QPen(tint(look, 0.6), 1))
            painter.drawRoundedRect(area.adjusted(4, 4, -4, 4), _RADIUS, _RADIUS)
        painter.setPen(outline)
        painter.drawRoundedRect(area, _RADIUS, _RADIUS)
        tile = QRectF(area.left() + 3, area.top() + 3, TILE - 3, node.text.height - 6)
        painter.setPen(_NO_PEN)
        painter.setBrush(tint(look, 0.16, "canvas_node"))
        painter.drawRoundedRect(tile, _RADIUS - 2, _RADIUS - 2)
        self._parts.icon(icons.icon(*node.look), tile.center().x(), tile.center().y(), 18)
        self._words(item, area)
        if node.has_toggle:
            self._parts.chevron(
                item.toggle_point, item.is_expanded, self._hovered.node is item and self._hovered.is_toggle
            )
        if item.ports:
            self._ports(item, area)
        if mark.note:
            self._note(item, area)
        self._badges(item, area)

    def _note(self, item: NodeItem, area: QRectF, scale: float = 1) -> None:
        """Paint a node's note across its lower edge. A larger one reaches no further below that edge."""
        painter, face = self._painter, self._lettering.detail
        note = face.elided(item.mark.note, (area.width() - 12) / scale - 12)
        width = face.width(note) + 12
        painter.save()
        painter.translate(area.right() - 6, area.bottom() + _NOTE_OVERHANG)
        painter.scale(scale, scale)
        self._parts.filled_tag(QRectF(-width, -_NOTE_HEIGHT, width, _NOTE_HEIGHT), note, item.mark.colour)
        painter.restore()

    def _words(self, item: NodeItem, area: QRectF) -> None:
        text, title, detail = item.node.text, self._lettering.title, self._lettering.detail
        title_height = len(text.title) * title.line_height
        top = area.top() + (text.height - title_height - len(text.detail) * detail.line_height) / 2
        left = area.left() + TILE + PADDING
        self._parts.text(text.title, title, "muted" if item.element.kind in kinds.TIMERS else "text", left, top)
        self._parts.text(text.detail, detail, "muted", left, top + title_height)

    def _ports(self, item: NodeItem, area: QRectF) -> None:
        painter, face, line = self._painter, self._lettering.detail, area.top() + item.node.text.height
        painter.setPen(QPen(tint("line"), 1))
        painter.drawLine(QLineF(area.left() + 1, line, area.right() - 1, line))
        for index, port in enumerate(item.ports):
            row, is_hovered = item.port_area(index), self._hovered.port == port
            if is_hovered:
                painter.fillRect(row.adjusted(2, 0, -2, 0), tint("accent", 0.14, "canvas_node"))
            sample, top = item.mark.samples.get(port.path), row.center().y() - face.line_height / 2
            name = face.elided(port.name, row.width() * 0.6)
            value = face.elided(sample or str(port.type), row.width() - face.width(name) - 34)
            self._parts.text([name], face, "text", row.left() + 10, top)
            self._parts.text([value], face, "string" if sample else "muted", row.right() - 12 - face.width(value), top)
            painter.setPen(QPen(tint("accent" if is_hovered else item.node.look.colour), 1.3))
            painter.setBrush(tint("accent" if is_hovered else "canvas_node"))
            painter.drawEllipse(QPointF(row.right(), row.center().y()), 3.8, 3.8)

    def _badges(self, item: NodeItem, area: QRectF) -> None:
        shown = [icons.of_severity(item.severity)] if item.severity else []
        shown += (icons.icon(badge.icon, tint(badge.colour).name()) for badge in item.mark.badges)
        for index, icon in enumerate(shown):
            centre = QPointF(area.left() + 10 + 16 * index, area.top() - 2)
            self._painter.setPen(_NO_PEN)
            self._painter.setBrush(tint("surface"))
            self._painter.drawEllipse(centre, 8, 8)
            self._parts.icon(icon, centre.x(), centre.y(), 16)
