"""This module paints the items of the flow scene, with less detail the further the drawing is zoomed out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPolygonF

from bamstudio.model import kinds
from bamstudio.ui.flow.bands import Side
from bamstudio.ui.flow.geometry import BAND_TITLE
from bamstudio.ui.flow.items import HANDLE_RADIUS, BandItem, EdgeItem, GroupItem, Hit, NodeItem
from bamstudio.ui.flow.lettering import PADDING, TILE, Lettering, Typeface
from bamstudio.ui.flow.routing import ARROW
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.theme import colours_of, theme

MIN_ZOOM_FOR_CAPTIONS = 0.62
MIN_ZOOM_FOR_NAMES = 0.3
_RADIUS = 7
_FADED = 0.22
_NOTE_HEIGHT = 15
_CENTRED = Qt.AlignmentFlag.AlignCenter
_NO_PEN, _NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush
_SOLID, _DASHED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine
_INVITATIONS = {
    Side.CONTEXTS: "Paste a sample event or drop a log here,\nor double-click to add a node.",
    Side.RESULTS: "Double-click to add a KPI.",
}


@cache
def _blend(theme_name: str, colour: str, share: float, ground: str) -> QColor:
    """Return a share of one colour over another. Each is a token of the theme or a colour's own name."""
    tokens = colours_of(theme_name)
    over, under = (QColor(tokens.get(name, name)).getRgbF()[:3] for name in (colour, ground))  # type: ignore[index]
    return QColor.fromRgbF(*(top * share + bottom * (1 - share) for top, bottom in zip(over, under, strict=True)))


def _colour(colour: str, share: float = 1, ground: str = "surface") -> QColor:
    return _blend(theme.name, colour, share, ground)


class Painting:
    """A painting is one pass over the items that are in sight."""

    def __init__(self, painter: QPainter, lettering: Lettering, hovered: Hit, is_editable: bool, zoom: float) -> None:
        self._painter, self._lettering, self._hovered, self._is_editable = painter, lettering, hovered, is_editable
        self._zoom = zoom
        self._has_captions, self._has_names = zoom >= MIN_ZOOM_FOR_CAPTIONS, zoom >= MIN_ZOOM_FOR_NAMES

    def band(self, item: BandItem) -> None:
        painter, area = self._painter, QRectF(*item.shown)
        # A large antialiased shape is slow to fill, so only its outline is smooth.
        painter.fillRect(area.adjusted(2, 2, -2, -2), _colour("canvas_band"))
        painter.setPen(QPen(_colour("canvas_band"), 3))
        painter.setBrush(_NO_BRUSH)
        painter.drawRoundedRect(area.adjusted(1.5, 1.5, -1.5, -1.5), 8, 8)
        painter.setPen(QPen(_colour("line"), 1, _DASHED if item.is_empty else _SOLID))
        painter.drawRoundedRect(area, 9, 9)
        if not self._has_names:
            return
        self._icon(icons.icon(*item.band.look), area.left() + 21, area.top() + 17, 16)
        face = self._lettering.heading if self._has_captions else self._lettering.distant
        top = area.top() + 17 - face.line_height / 2
        self._text([face.elided(item.band.title, area.width() - 44)], face, "text", area.left() + 35, top)
        if item.is_empty and self._is_editable and item.holder:
            painter.setFont(self._lettering.title.font)
            painter.setPen(_colour("muted"))
            painter.drawText(area.adjusted(0, BAND_TITLE / 2, 0, 0), _CENTRED, _INVITATIONS[item.band.side])

    def group(self, item: GroupItem) -> None:
        painter, area, look = self._painter, QRectF(*item.shown), icons.GROUP.colour
        is_chosen = all(node.is_chosen for node in item.nodes) or self._hovered.group is item
        painter.setPen(QPen(_colour("accent") if is_chosen else _colour(look, 0.5), 1))
        painter.setBrush(_colour(look, 0.09, "canvas_band"))
        painter.drawRoundedRect(area, 9, 9)
        if self._has_names:
            face = self._lettering.title
            self._text([face.elided(item.name, area.width() - 36)], face, "muted", area.left() + 10, area.top() + 5)
            self._chevron(item.toggle_point, True, self._hovered.group is item and self._hovered.is_toggle)

    def edges(self, items: Sequence[EdgeItem], is_focused: bool) -> None:
        """Paint edges, with the lit ones on top. While the pointer is on a node, those of other nodes recede."""
        lit = [item for item in items if item.is_highlighted or item.is_chosen or item.mark.is_lit or item.mark.colour]
        plain = list(filterfalse(set(lit).__contains__, items))
        if not self._has_names:
            self._distant_edges(plain, _colour("muted", 0.45))
            self._distant_edges(lit, _colour("accent"))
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
            colour = "accent" if item.is_chosen else (item.mark.is_lit and item.mark.colour) or item.node.look.colour
            blocks[colour, item.is_faded or item.is_ghost].append(QRectF(*item.shown))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._painter.setPen(_NO_PEN)
        for (colour, is_faded), areas in blocks.items():
            self._painter.setBrush(_colour(colour, _FADED if is_faded else 0.85))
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
            self._tag(tag, title, face, _colour("text"), _colour("canvas_band"))
            painter.restore()

    def controls(self, nodes: Sequence[NodeItem], edges: Sequence[EdgeItem]) -> None:
        """Paint the append handles of these nodes, and the grips at the ends of these edges."""
        painter = self._painter
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node in nodes:
            is_hovered, centre = self._hovered.is_handle and self._hovered.node is node, node.handle_point
            painter.setPen(QPen(_colour("accent"), 1.3))
            painter.setBrush(_colour("accent" if is_hovered else "surface"))
            painter.drawEllipse(centre, HANDLE_RADIUS, HANDLE_RADIUS)
            painter.setPen(QPen(_colour("on_accent" if is_hovered else "accent"), 1.6))
            for arm in (QPointF(4, 0), QPointF(0, 4)):
                painter.drawLine(centre - arm, centre + arm)
        painter.setPen(QPen(_colour("accent"), 1.6))
        painter.setBrush(_colour("surface"))
        for edge in edges:
            painter.drawEllipse(edge.end_point("source"), 4, 4)
            painter.drawEllipse(edge.end_point("target"), 4, 4)

    def _edge_pen(self, item: EdgeItem, is_focused: bool) -> QPen:
        mark, drives = item.mark, item.drawn.drives
        if item.is_chosen or item.is_highlighted:
            colour, width = _colour("accent"), 2.6 if item.is_chosen else 1.7
        elif mark.is_lit or mark.colour:
            colour, width = _colour(mark.colour or "accent", 0.35 if is_focused else 1), 2 if mark.is_lit else 1.4
        else:
            recedes = is_focused or item.source.is_faded or item.target.is_faded
            # A line of at most one pixel is drawn several times as fast as a wider one.
            colour, width = _colour("muted", 0.2 if recedes else 0.85 if drives else 0.5, "canvas_band"), 1
        return QPen(colour, width, Qt.PenStyle.DotLine if item.is_ghost else _SOLID if drives else _DASHED)

    def _edge_words(self, item: EdgeItem, colour: QColor, is_focused: bool) -> None:
        face, is_lit = self._lettering.detail, item.is_highlighted or item.is_chosen
        if item.drawn.label:
            ink = colour if is_lit or is_focused or item.mark.colour else _colour("muted")
            self._tag(item.label_area, item.drawn.label, face, ink, _colour("canvas_band"))
        if item.mark.count is not None:
            text, label = f"{item.mark.count:,}", item.label_area
            area = label.adjusted(-max(face.width(text) + 8, label.height()), 0, -label.width(), 0)
            self._filled_tag(area, text, item.mark.colour or ("accent" if item.mark.is_lit else ""))

    def _distant_edges(self, items: Sequence[EdgeItem], colour: QColor) -> None:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self._painter.setPen(QPen(colour, 0))
        self._painter.drawLines([line for item in items for line in item.lines])

    def _node(self, item: NodeItem) -> None:
        painter, node, mark, area = self._painter, item.node, item.mark, QRectF(*item.shown)
        painter.setOpacity(item.opacity * (_FADED if item.is_faded else 0.7 if item.is_ghost or item.is_pending else 1))
        look, style = node.look.colour, _DASHED if item.is_ghost else _SOLID
        lit = (mark.colour or "accent") if mark.is_lit else ""
        if item.is_chosen or lit:
            outline = QPen(_colour("accent" if item.is_chosen else lit), 2, style)
        else:
            outline = QPen(_colour("accent") if self._hovered.node is item else _colour(look, 0.6), 1, style)
        ground = (
            _colour("selection")
            if item.is_chosen
            else _colour(lit, 0.1, "canvas_node")
            if lit
            else _colour("canvas_node")
        )
        if not self._has_captions:
            painter.setPen(outline)
            painter.setBrush(ground if item.is_chosen or lit else _colour(look, 0.16, "canvas_node"))
            painter.drawRoundedRect(area, _RADIUS, _RADIUS)
            face = self._lettering.distant
            lines = face.lines(node.title, area.width() - 2 * PADDING, max(1, int(area.height() // face.line_height)))
            self._text(
                lines, face, "text", area.left() + PADDING, area.center().y() - len(lines) * face.line_height / 2
            )
            self._badges(item, area)
            return
        painter.setBrush(ground)
        if node.members:
            painter.setPen(QPen(_colour(look, 0.6), 1))
            painter.drawRoundedRect(area.adjusted(4, 4, -4, 4), _RADIUS, _RADIUS)
        painter.setPen(outline)
        painter.drawRoundedRect(area, _RADIUS, _RADIUS)
        tile = QRectF(area.left() + 3, area.top() + 3, TILE - 3, node.text.height - 6)
        painter.setPen(_NO_PEN)
        painter.setBrush(_colour(look, 0.16, "canvas_node"))
        painter.drawRoundedRect(tile, _RADIUS - 2, _RADIUS - 2)
        self._icon(icons.icon(*node.look), tile.center().x(), tile.center().y(), 18)
        self._words(item, area)
        if node.has_toggle:
            self._chevron(item.toggle_point, item.is_expanded, self._hovered.node is item and self._hovered.is_toggle)
        if item.ports:
            self._ports(item, area)
        if mark.note:
            face = self._lettering.detail
            note = face.elided(mark.note, area.width() - TILE - 24)
            width = face.width(note) + 12
            tag = QRectF(area.right() - width - 6, area.bottom() - 5, width, _NOTE_HEIGHT)
            self._filled_tag(tag, note, mark.colour)
        self._badges(item, area)

    def _words(self, item: NodeItem, area: QRectF) -> None:
        text, title, detail = item.node.text, self._lettering.title, self._lettering.detail
        title_height = len(text.title) * title.line_height
        top = area.top() + (text.height - title_height - len(text.detail) * detail.line_height) / 2
        left = area.left() + TILE + PADDING
        self._text(text.title, title, "muted" if item.element.kind in kinds.TIMERS else "text", left, top)
        self._text(text.detail, detail, "muted", left, top + title_height)

    def _ports(self, item: NodeItem, area: QRectF) -> None:
        painter, face, line = self._painter, self._lettering.detail, area.top() + item.node.text.height
        painter.setPen(QPen(_colour("line"), 1))
        painter.drawLine(QLineF(area.left() + 1, line, area.right() - 1, line))
        for index, port in enumerate(item.ports):
            row, is_hovered = item.port_area(index), self._hovered.port == port
            if is_hovered:
                painter.fillRect(row.adjusted(2, 0, -2, 0), _colour("accent", 0.14, "canvas_node"))
            sample, top = item.mark.samples.get(port.path), row.center().y() - face.line_height / 2
            name = face.elided(port.name, row.width() * 0.6)
            value = face.elided(sample or str(port.type), row.width() - face.width(name) - 34)
            self._text([name], face, "text", row.left() + 10, top)
            self._text([value], face, "string" if sample else "muted", row.right() - 12 - face.width(value), top)
            painter.setPen(QPen(_colour("accent" if is_hovered else item.node.look.colour), 1.3))
            painter.setBrush(_colour("accent" if is_hovered else "canvas_node"))
            painter.drawEllipse(QPointF(row.right(), row.center().y()), 3.8, 3.8)

    def _badges(self, item: NodeItem, area: QRectF) -> None:
        shown = [icons.of_severity(item.severity)] if item.severity else []
        shown += (icons.icon(badge.icon, _colour(badge.colour).name()) for badge in item.mark.badges)
        for index, icon in enumerate(shown):
            centre = QPointF(area.left() + 10 + 16 * index, area.top() - 2)
            self._painter.setPen(_NO_PEN)
            self._painter.setBrush(_colour("surface"))
            self._painter.drawEllipse(centre, 8, 8)
            self._icon(icon, centre.x(), centre.y(), 16)

    def _chevron(self, centre: QPointF, is_open: bool, is_hovered: bool) -> None:
        rise = -2 if is_open else 2
        path = QPainterPath(centre + QPointF(-4, -rise))
        path.lineTo(centre + QPointF(0, rise))
        path.lineTo(centre + QPointF(4, -rise))
        self._painter.strokePath(path, QPen(_colour("accent" if is_hovered else "muted"), 2 if is_hovered else 1.3))

    def _icon(self, icon: QIcon, x: float, y: float, size: int) -> None:
        icon.paint(self._painter, QRect(round(x - size / 2), round(y - size / 2), size, size))

    def _text(self, lines: Sequence[str], face: Typeface, colour: str, left: float, top: float) -> None:
        self._painter.setFont(face.font)
        self._painter.setPen(_colour(colour))
        for index, line in enumerate(lines):
            self._painter.drawText(QPointF(left, top + index * face.line_height + face.baseline), line)

    def _filled_tag(self, area: QRectF, text: str, colour: str) -> None:
        """Paint a note or a count. One without a colour of its own, or a stale one, is kept plain."""
        face = self._lettering.detail
        if colour in ("", "muted", "disabled"):
            ink = _colour("muted" if colour else "text")
            self._tag(area, text, face, ink, _colour("surface"), outline=_colour("muted", 0.6))
        else:
            self._tag(area, text, face, _colour("surface"), _colour(colour))

    def _tag(
        self, area: QRectF, text: str, face: Typeface, ink: QColor, ground: QColor, outline: QColor | None = None
    ) -> None:
        painter = self._painter
        painter.setPen(QPen(outline, 1) if outline else QPen(_NO_PEN))
        painter.setBrush(ground)
        painter.drawRoundedRect(area, 6, 6)
        painter.setFont(face.font)
        painter.setPen(ink)
        painter.drawText(area, _CENTRED | Qt.TextFlag.TextDontClip, text)
