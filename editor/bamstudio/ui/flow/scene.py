"""This module holds the scene, which draws a picture of the flow and says what lies at a point of it."""

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsScene

from bamstudio.flow.shapes import Box, around
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.project.formats.arrangement import Position
from bamstudio.ui.flow import hits
from bamstudio.ui.flow.bands import band_of
from bamstudio.ui.flow.contents import Pair
from bamstudio.ui.flow.items import BandItem, EdgeItem, GroupItem, Hit, NodeItem
from bamstudio.ui.flow.marks import Ends, Layer
from bamstudio.ui.flow.motion import Glide
from bamstudio.ui.flow.painting import MIN_ZOOM_FOR_EDGES, Painting
from bamstudio.ui.flow.pending import USUAL_NODE_HEIGHT, pending_edge, pending_node
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.scene_items import SceneItems
from bamstudio.ui.kit.theme import theme
from bamstudio.validation.problems import Severity

_MARGIN = 4
_NODE_REACH = 26
"""A node's handle, badges and note stay this close to its box."""
_TITLE_REACH = 130
"""The title of a band that is seen from afar may stand out from it by so many pixels."""
_NOTHING = Hit()


class FlowScene(QGraphicsScene):
    """A flow scene draws one picture after another, with the selection and with layers of marks.

    Its items are plain objects that it paints itself. Thousands of Qt's graphics items take too long to make for each
    edit, and to call one by one for each frame.
    """

    def __init__(self) -> None:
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
        self._items: SceneItems
        self._chosen: set[str] = set()
        self._chosen_edge: Pair | None = None
        self._unfaded: set[str] | None = None
        self._severities: Mapping[Element, Severity | None] = {}
        self._layers: dict[str, Layer] = {}
        self._hovered = _NOTHING
        self._pending_nodes: list[NodeItem] = []
        self._pending_edges: list[EdgeItem] = []
        self._glide = Glide(self)
        self._glide.valueChanged.connect(self._repaint)
        theme.changed.connect(self._repaint)

    def preparing(self) -> Callable[[Picture], SceneItems]:
        """Return a function that makes the items for the next picture, and that any thread may call."""
        shown = self._items if self.picture else None
        return lambda picture: SceneItems(picture, shown.expanded_in(picture) if shown else set())

    def show_items(self, items: SceneItems, animate: bool = False) -> None:
        """Show another picture. What is selected or expanded stays so, but layers and severities must be set again."""
        picture = items.picture
        is_same_model = self.picture is not None and self.picture.is_of_same_model(picture)
        if is_same_model and (expanded := self._items.expanded_in(picture)) != items.expanded:
            items = SceneItems(picture, expanded)
        self._chosen = {picture.renamed.get(key, key) for key in self._chosen if is_same_model}
        self._chosen_edge = self._chosen_edge if is_same_model else None
        self._layers, self._severities, self._unfaded = {}, {}, None
        self._adopt(items, animate and is_same_model)

    def finish_animation(self) -> None:
        self._glide.finish()
        self.update()

    def node_of(self, element: Element | None) -> NodeItem | None:
        """Return the node that shows an element, which may be a folded chain or a collapsed group."""
        return self._items.node_of(element) if self.picture else None

    def edge_between(self, source: Element, target: Element) -> EdgeItem | None:
        return self._items.edge_between(source, target) if self.picture else None

    def nodes_in(self, area: QRectF) -> list[NodeItem]:
        return self._items.nodes_near(area.normalized()) if self.picture else []

    def hit(self, point: QPointF) -> Hit:
        if not self.picture:
            return _NOTHING
        spot = QRectF(point, point)
        nodes = sorted(self._items.nodes_near(spot, _NODE_REACH), key=lambda node: not node.is_chosen)
        on_nodes = filter(None, (hits.node_hit(node, point, self._has_handle(node)) for node in nodes))
        found = (
            min(on_nodes, key=lambda hit: hit.is_handle, default=None)
            or hits.edge_hit(self._items.edges_near(spot), point)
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
        if (unfaded := None if kept is None else self._keys(kept)) != self._unfaded:
            self._unfaded = unfaded
            self._show_selection()

    def set_expanded(self, elements: Iterable[Element]) -> None:
        """Show the fields of just these inbound events. The nodes below them make room."""
        if self.picture and (keys := self._keys(elements)) != self._items.expanded:
            self._adopt(SceneItems(self.picture, keys), animate=True)

    def set_severities(self, severities: Mapping[Element, Severity | None]) -> None:
        self._severities = severities
        self._items.show_severities(severities)
        self.update()

    def set_layer(self, name: str, layer: Layer | None) -> None:
        """Replace or remove one layer of marks. Layers lie over one another in the order of their names."""
        layer = layer if layer and (layer.nodes or layer.edges) else None
        if self.picture and layer != self._layers.get(name):
            self._layers = {other: kept for other, kept in sorted({**self._layers, name: layer}.items()) if kept}
            self._items.show_marks(self._shown_layers())
            self.update()

    def _shown_layers(self) -> list[Layer]:
        """Leave out coverage while a run is shown, since its counts would pass for figures of the run."""
        return [layer for name, layer in self._layers.items() if name != "coverage" or "live" not in self._layers]

    def drag(self, elements: Iterable[Element], offset: QPointF) -> None:
        """Show the nodes of these elements away from their places, and all others where they belong."""
        self._glide.finish()
        self._items.drag([self._items.nodes[key] for key in self._keys(elements)], offset)
        self.update()

    def drop(self) -> None:
        """Leave the dragged nodes where they are shown, until the next picture."""
        self._items.drop()

    def dragged_positions(self) -> dict[Element, Position]:
        return self._items.dragged_positions()

    def position_at(self, point: QPointF, holder: Element) -> Position:
        """Return the position to keep for a new node in a context, so that its centre is at this point."""
        picture = self._items.picture
        left, top = self._items.geometry.origins.get(band_of(holder, picture.project).key, (0, 0))
        corner = point - QPointF(picture.lettering.node_width, USUAL_NODE_HEIGHT) / 2
        return round(corner.x() - left), round(corner.y() - top)

    def show_pending(
        self, kind: Kind | None, name: str, point: QPointF | None = None, source: Element | None = None
    ) -> None:
        """Show a node that an edit is about to add, at a point or else after its source, until the next picture."""
        start = self.node_of(source)
        self._pending_nodes.append(node := pending_node(self._items.geometry, kind, name, point, start))
        self._add_pending_edge(start, node)

    def show_pending_group(self, elements: Iterable[Element]) -> None:
        nodes = list(filter(None, map(self.node_of, elements)))
        self.groups.append(GroupItem("", nodes, self._items.geometry.frame(node.shown for node in nodes)))
        self.update()

    def show_pending_edge(self, source: Element, target: Element) -> None:
        self._add_pending_edge(self.node_of(source), self.node_of(target))

    def hide(self, elements: Iterable[Element] = (), edge: Ends | None = None) -> None:
        """Hide the nodes or the edge that an edit is about to delete, until the next picture."""
        for item in (*map(self.node_of, elements), self.edge_between(*edge) if edge else None):
            if item:
                item.is_hidden = True
        self.update()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        area = QRectF(rect)
        painter.fillRect(area, theme.colour("surface"))
        if self.picture is None:
            return
        zoom = 1 if self.keeps_detail else painter.worldTransform().m11()
        painting = Painting(painter, self.picture.lettering, self._hovered, self.shows_handles, zoom)
        sight = Box(area.x(), area.y(), area.width(), area.height())
        bands = [band for band in self.bands if band.shown.overlaps(sight, _TITLE_REACH / zoom)]
        nodes = self._items.nodes_near(area, _NODE_REACH)
        edges = self._items.edges_near(area) if zoom >= MIN_ZOOM_FOR_EDGES else []
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for band in bands:
            painting.band(band)
        for group in self.groups:
            painting.group(group)
        is_focused = self._hovered.node is not None and not self._items.dragging
        painting.edges(edges + self._pending_edges, is_focused)
        painting.nodes(nodes + self._pending_nodes)
        for band in bands:
            painting.distant_title(band)
        is_single = len(self._chosen) == 1
        with_handles = (node for node in nodes if node is self._hovered.node or (is_single and node.is_chosen))
        gripped = [edge for edge in edges if edge.is_chosen] if self.shows_handles and self._chosen_edge else []
        painting.controls(list(filter(self._has_handle, with_handles)), gripped)
        painter.restore()

    def _repaint(self) -> None:
        self.update()

    def _keys(self, elements: Iterable[Element]) -> set[str]:
        return {node.key for node in map(self.node_of, elements) if node}

    def _has_handle(self, node: NodeItem) -> bool:
        return self.shows_handles and not (node.is_ghost or node.members or self._items.dragging)

    def _adopt(self, items: SceneItems, animate: bool) -> None:
        if animate:
            items.glide_from(self._items, self._glide)
        else:
            self._glide.finish()
        self._items, self.picture, self.bands, self.groups = items, items.picture, items.bands, items.groups
        self.nodes, self.edges = {node.element: node for node in items.nodes.values()}, list(items.edges.values())
        self._hovered, self._pending_nodes, self._pending_edges = _NOTHING, [], []
        self.contents_rect = QRectF(*around([band.box for band in self.bands] or [Box(0, 0, 1, 1)]).grown(_MARGIN))
        items.show_severities(self._severities)
        items.show_marks(self._shown_layers())
        self._show_selection()

    def _add_pending_edge(self, source: NodeItem | None, target: NodeItem | None) -> None:
        if source and target:
            self._pending_edges.append(pending_edge(self._items.geometry, source, target))
        self.update()

    def _show_selection(self) -> None:
        if self.picture:
            node, only = self._hovered.node, next(iter(self._chosen)) if len(self._chosen) == 1 else None
            self._items.show_selection(self._chosen, self._chosen_edge, self._unfaded)
            self._items.highlight(node.key if node else only, self._hovered.edge)
            self.update()
