"""This module holds the scene, which draws a picture of the flow and says what lies at a point of it."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsScene

from bamstudio.flow.graph import FlowEdge
from bamstudio.flow.ports import ports_of
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.project.formats.arrangement import Position
from bamstudio.ui.flow import hits, motion
from bamstudio.ui.flow.bands import band_of
from bamstudio.ui.flow.contents import Link, Node, Pair
from bamstudio.ui.flow.geometry import Geometry
from bamstudio.ui.flow.items import NO_EDGE_MARK, NO_NODE_MARK, BandItem, EdgeItem, Frame, GroupItem, Hit, NodeItem
from bamstudio.ui.flow.marks import Ends, Layer, merged_edge_mark, merged_node_mark
from bamstudio.ui.flow.painting import Painting
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.placing import place_for
from bamstudio.ui.flow.routing import Router
from bamstudio.ui.flow.shapes import Box, around
from bamstudio.ui.kit.icons import ICON_STYLES, IconStyle
from bamstudio.ui.kit.theme import theme
from bamstudio.validation.problems import Severity

_MARGIN = 8
_ROOM = 1200
_NODE_REACH = 26
"""A node's handle, badges and note stay this close to its box."""
_USUAL_HEIGHT = 38
_NOTHING = Hit()


class FlowScene(QGraphicsScene):
    """A flow scene draws one picture after another, with the selection and with layers of marks.

    Its items are plain objects that it paints itself. Thousands of Qt's graphics items take too long to make for each
    edit, and to call one by one for each frame.
    """

    def __init__(self, room: float = _ROOM) -> None:
        """Create an empty scene, which will have so much room around its picture to draw in."""
        super().__init__()
        self.picture: Picture | None = None
        self.nodes: dict[Element, NodeItem] = {}
        self.edges: list[EdgeItem] = []
        self.bands: list[BandItem] = []
        self.groups: list[GroupItem] = []
        self.contents_rect = QRectF(0, 0, 1, 1)
        self.shows_handles = False
        self.keeps_detail = False
        """This makes the scene draw everything at any zoom, as an exported picture must."""
        self._room = room
        self._by_key: dict[str, NodeItem] = {}
        self._by_pair: dict[Pair, EdgeItem] = {}
        self._chosen: set[str] = set()
        self._chosen_edge: Pair | None = None
        self._expanded: set[str] = set()
        self._unfaded: set[str] | None = None
        self._severities: Mapping[Element, Severity | None] = {}
        self._layers: dict[str, Layer] = {}
        self._hovered = _NOTHING
        self._dragged: list[NodeItem] = []
        self._pending_nodes: list[NodeItem] = []
        self._pending_edges: list[EdgeItem] = []
        self._glide = motion.Glide(self)
        self._glide.valueChanged.connect(self._repaint)
        theme.changed.connect(self._repaint)

    def show_picture(self, picture: Picture, animate: bool = True) -> None:
        """Show another picture. What is selected or expanded stays so, but layers and severities must be set again."""
        is_same_model = self.picture and self.picture.project.model.path == picture.project.model.path
        renamed = picture.renamed
        self._chosen, self._expanded = (
            {renamed.get(key, key) for key in keys if is_same_model} for keys in (self._chosen, self._expanded)
        )
        self.picture, self._layers, self._severities, self._unfaded = picture, {}, {}, None
        if not is_same_model:
            self._chosen_edge = None
            self.setSceneRect(QRectF(0, 0, 1, 1))
        self._build(renamed, animate and bool(is_same_model))

    def finish_animation(self) -> None:
        self._glide.finish()
        self.update()

    def node_of(self, element: Element | None) -> NodeItem | None:
        """Return the node that shows an element, which may be a folded chain or a collapsed group."""
        key = self.picture.contents.key_of.get(element) if self.picture and element else None
        return self._by_key[key] if key else None

    def edge_between(self, source: Element, target: Element) -> EdgeItem | None:
        start, end = self.node_of(source), self.node_of(target)
        return self._by_pair.get((start.key, end.key)) if start and end else None

    def nodes_in(self, area: QRectF) -> list[NodeItem]:
        return self._nodes_near(area.normalized(), 0)

    def hit(self, point: QPointF) -> Hit:
        spot = QRectF(point, point)
        nodes = sorted(self._nodes_near(spot, _NODE_REACH), key=lambda node: not node.is_chosen)
        on_nodes = filter(None, (hits.node_hit(node, point, self._has_handle(node)) for node in nodes))
        found = (
            min(on_nodes, key=lambda hit: hit.is_handle, default=None)
            or hits.edge_hit(self._edges_near(spot), point)
            or hits.group_hit(self.groups, point)
            or _NOTHING
        )
        return found._replace(band=next((band for band in reversed(self.bands) if band.area.contains(point)), None))

    def select(self, elements: Iterable[Element] = (), edge: Ends | None = None) -> None:
        chosen = self.edge_between(*edge) if edge else None
        self._chosen = self._keys(elements)
        self._chosen_edge = (chosen.source.key, chosen.target.key) if chosen else None
        self._show_selection()

    def hover(self, hit: Hit | None) -> None:
        """Light what is under the pointer. For a node, that is its own edges and no others."""
        if (hovered := (hit or _NOTHING)._replace(band=None)) != self._hovered:
            self._hovered = hovered
            self._show_selection()

    def fade_all_but(self, kept: Iterable[Element] | None) -> None:
        """Fade every node except those of the kept elements. With None, no node is faded."""
        self._unfaded = None if kept is None else self._keys(kept)
        self._show_selection()

    def set_expanded(self, elements: Iterable[Element]) -> None:
        """Show the fields of just these inbound events. The nodes below them make room."""
        if (keys := self._keys(elements)) != self._expanded:
            self._expanded = keys
            self._build({}, animate=True)

    def set_severities(self, severities: Mapping[Element, Severity | None]) -> None:
        self._severities = severities
        self._show_severities()

    def set_layer(self, name: str, layer: Layer | None) -> None:
        """Replace or remove one layer of marks. Layers lie over one another in the order of their names."""
        if layer != self._layers.get(name):
            self._layers = {other: kept for other, kept in {**self._layers, name: layer}.items() if kept}
            self._show_marks()

    def drag(self, elements: Iterable[Element], offset: QPointF) -> None:
        """Show the nodes of these elements away from their places, and all others where they belong."""
        self._glide.finish()
        dragged = [self._by_key[key] for key in self._keys(elements)]
        for node in self._dragged:
            node.shown = node.box
        for node in dragged:
            node.shown = node.box.moved(offset.x(), offset.y())
        touched, self._dragged = {*dragged, *self._dragged}, dragged
        if touched:
            motion.follow(
                [edge for edge in self.edges if edge.source in touched or edge.target in touched],
                dragged,
                self._geometry,
            )
        for group in self.groups:
            group.shown = self._geometry.frame(node.shown for node in group.nodes)
        self.update()

    def drop(self) -> None:
        """Leave the dragged nodes where they are shown, until the next picture."""
        dropped, self._dragged = set(self._dragged), []
        for node in dropped:
            node.box = node.shown
        for edge in (edge for edge in self.edges if edge.source in dropped or edge.target in dropped):
            edge.route, edge.label_box = edge.shown, edge.shown_label

    def dragged_positions(self) -> dict[Element, Position]:
        """Return the positions to keep for the dragged nodes. A collapsed group takes all its members along."""
        positions: dict[Element, Position] = {}
        for node in (node for node in self._dragged if not node.is_ghost):
            picture, (left, top) = self._shown_picture, self._geometry.origins[node.node.band]
            for member in node.members if node.group else ():
                key = picture.keys[member]
                if place := picture.arrangement.positions.get(key) or picture.homes.get(key):
                    positions[member] = place[0] + node.shown.x - node.box.x, place[1] + node.shown.y - node.box.y
            positions[node.element] = node.shown.x - left, node.shown.y - top
        return {element: (round(x), round(y)) for element, (x, y) in positions.items()}

    def position_at(self, point: QPointF, holder: Element) -> Position:
        """Return the position to keep for a new node in a context, so that its centre is at this point."""
        picture = self._shown_picture
        left, top = self._geometry.origins.get(band_of(holder, picture.project).key, (0, 0))
        return round(point.x() - left - picture.lettering.node_width / 2), round(point.y() - top - _USUAL_HEIGHT / 2)

    def show_pending(
        self, kind: Kind | None, name: str, point: QPointF | None = None, source: Element | None = None
    ) -> None:
        """Show a node that an edit is about to add, at a point or else after its source, until the next picture."""
        picture, start = self._shown_picture, self.node_of(source)
        text, width = (
            picture.lettering.node_text(name, [kind.noun] if kind else []),
            picture.lettering.node_width,
        )
        if point is not None:
            box = Box(point.x() - width / 2, point.y() - _USUAL_HEIGHT / 2, width, text.height)
        else:
            box = place_for((width, text.height), [start.box] if start else [], [], self._geometry.boxes.values(), 0)
        look = (kind and ICON_STYLES.get(kind)) or IconStyle("plus")
        node = NodeItem(Node("", picture.project.model.root, "", name, "", text, look), box, 0)
        node.is_pending = True
        self._pending_nodes.append(node)
        self._add_pending_edge(start, node)

    def show_pending_edge(self, source: Element, target: Element) -> None:
        self._add_pending_edge(self.node_of(source), self.node_of(target))

    def hide(self, elements: Iterable[Element] = (), edge: Ends | None = None) -> None:
        """Hide the nodes or the edge that an edit is about to delete, until the next picture."""
        for key in self._keys(elements):
            self._by_key[key].is_hidden = True
        if edge and (item := self.edge_between(*edge)):
            item.is_hidden = True
        self.update()

    def clear_pending(self) -> None:
        self._pending_nodes, self._pending_edges = [], []
        for node in self.nodes.values():
            node.is_hidden = False
        for edge in self.edges:
            edge.is_hidden = False
        self.update()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        area = QRectF(rect)
        painter.fillRect(area, theme.colour("surface"))
        if self.picture is None:
            return
        zoom = 1 if self.keeps_detail else painter.worldTransform().m11()
        painting = Painting(painter, self.picture.lettering, self._hovered, self.shows_handles, zoom)
        sight = Box(area.x(), area.y(), area.width(), area.height())
        bands = [band for band in self.bands if band.shown.overlaps(sight, 130 / zoom)]
        nodes, edges = self._nodes_near(area, _NODE_REACH), self._edges_near(area)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for band in bands:
            painting.band(band)
        for group in self.groups:
            painting.group(group)
        painting.edges(edges + self._pending_edges, is_focused=self._hovered.node is not None and not self._dragged)
        painting.nodes(nodes + self._pending_nodes)
        for band in bands:
            painting.distant_title(band)
        with_handles = (
            node for node in nodes if node is self._hovered.node or (node.is_chosen and len(self._chosen) == 1)
        )
        gripped = [edge for edge in edges if edge.is_chosen and self.shows_handles]
        painting.controls(list(filter(self._has_handle, with_handles)), gripped)
        painter.restore()

    @property
    def _shown_picture(self) -> Picture:
        assert self.picture, "only a scene that shows a picture is asked"
        return self.picture

    def _repaint(self) -> None:
        self.update()

    def _keys(self, elements: Iterable[Element]) -> set[str]:
        return {node.key for node in map(self.node_of, elements) if node}

    def _has_handle(self, node: NodeItem) -> bool:
        return self.shows_handles and not (node.is_ghost or node.members or self._dragged)

    def _nodes_near(self, area: QRectF, reach: float) -> list[NodeItem]:
        sight = Box(area.x(), area.y(), area.width(), area.height())
        return [node for node in self._by_key.values() if sight.overlaps(node.shown, reach) and not node.is_hidden]

    def _edges_near(self, area: QRectF) -> list[EdgeItem]:
        sight = Box(area.x(), area.y(), area.width(), area.height())
        return [edge for edge in self.edges if sight.overlaps(edge.bounds) and edge.is_visible]

    def _build(self, renamed: Mapping[str, str], animate: bool) -> None:
        """Make the items for the picture, and let them glide from where their forerunners were shown."""
        picture, contents = self._shown_picture, self._shown_picture.contents
        were = {renamed.get(key, key): node.shown for key, node in self._by_key.items()}
        were |= {f"band {renamed.get(band.band.key, band.band.key)}": band.shown for band in self.bands}
        were |= {f"group {group.name}": group.shown for group in self.groups}
        self._glide.finish()
        expanded = (contents.nodes[key] for key in self._expanded & contents.nodes.keys())
        ports = {node.key: ports_of(node.element, picture.project.analysis) for node in expanded if not node.members}
        row = picture.lettering.port_height
        geometry = self._geometry = Geometry(picture, {key: len(rows) * row + 6 for key, rows in ports.items() if rows})
        by_key = self._by_key = {key: NodeItem(node, geometry.boxes[key], row) for key, node in contents.nodes.items()}
        for key, rows in ports.items():
            by_key[key].ports = rows
        self.nodes = {node.element: node for node in by_key.values()}
        self._by_pair = {
            pair: EdgeItem(link, by_key[pair[0]], by_key[pair[1]], geometry.routes[pair], geometry.labels.get(pair))
            for pair, link in contents.links.items()
        }
        self.edges = list(self._by_pair.values())
        self.bands = [
            BandItem(band, geometry.bands[band.key], not picture.nodes_by_band[band.key]) for band in picture.bands
        ]
        self.groups = [
            GroupItem(name, [by_key[key] for key in keys], geometry.groups[name])
            for name, keys in contents.groups.items()
        ]
        self._hovered, self._dragged, self._pending_nodes, self._pending_edges = _NOTHING, [], [], []
        self._fit_scene_rect()
        self._show_selection()
        self._show_severities()
        self._show_marks()
        if animate:
            items: dict[str, NodeItem | Frame] = {f"band {band.band.key}": band for band in self.bands}
            items |= {f"group {group.name}": group for group in self.groups} | by_key
            starts = {item: were[key] for key, item in items.items() if were.get(key, item.box) != item.box}
            self._glide.begin(starts, [node for key, node in by_key.items() if key not in were], self.edges)

    def _fit_scene_rect(self) -> None:
        whole = around([band.box for band in self.bands] or [Box(0, 0, 1, 1)])
        self.contents_rect = QRectF(*whole.grown(_MARGIN))
        wanted = QRectF(*whole.grown(_MARGIN + self._room))
        # A scene that shrank would make its views scroll, and so move everything.
        self.setSceneRect(wanted | self.sceneRect() if self._room else wanted)

    def _add_pending_edge(self, source: NodeItem | None, target: NodeItem | None) -> None:
        if source and target:
            start, end = (source.box.right, source.handle_point.y()), (target.box.x, target.handle_point.y())
            link = Link((FlowEdge(source.element, target.element, True, ""),), True, True, False, "", 0, False)
            route = [start, *Router().track(source.key, start, end, self._geometry.obstacles(start, end)), end]
            self._pending_edges.append(EdgeItem(link, source, target, route, None))
        self.update()

    def _show_selection(self) -> None:
        hovered, unfaded = self._hovered, self._unfaded
        for key, node in self._by_key.items():
            node.is_chosen, node.is_faded = key in self._chosen, unfaded is not None and key not in unfaded
        lit = {hovered.node.key} if hovered.node else self._chosen if len(self._chosen) == 1 else set()
        for pair, edge in self._by_pair.items():
            edge.is_chosen = pair == self._chosen_edge
            edge.is_highlighted = pair[0] in lit or pair[1] in lit or edge is hovered.edge
            if edge.drawn.is_quiet and not edge.is_routed and (edge.is_highlighted or edge.is_chosen):
                self._route_quiet(edge)
        self.update()

    def _route_quiet(self, edge: EdgeItem) -> None:
        """Route an edge that is seldom shown, when it first is."""
        start, end = edge.route[0], edge.route[-1]
        edge.route = [start, *Router().track(edge.source.key, start, end, self._geometry.obstacles(start, end)), end]
        edge.is_routed = True
        motion.stretch(edge)

    def _show_severities(self) -> None:
        for node in self._by_key.values():
            found = {self._severities.get(member) for member in node.members or [node.element]}
            node.severity = next((severity for severity in Severity if severity in found), None) if any(found) else None
        self.update()

    def _show_marks(self) -> None:
        for node in self._by_key.values():
            node.mark = NO_NODE_MARK
        for edge in self.edges:
            edge.mark = NO_EDGE_MARK
        for _, layer in sorted(self._layers.items()):
            for element, mark in layer.nodes.items():
                if item := self.node_of(element):
                    # A note on a folded node would pass for the value of the whole.
                    item.mark = merged_node_mark([item.mark, mark._replace(note="") if item.members else mark])
            for ends, edge_mark in layer.edges.items():
                if link := self.edge_between(*ends):
                    link.mark = merged_edge_mark([link.mark, edge_mark])
        self.update()
