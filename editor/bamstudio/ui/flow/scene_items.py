"""This module makes the items for a picture, finds those in an area, and puts states and marks on them."""

from collections.abc import Collection, Iterable, Mapping

from PySide6.QtCore import QPointF, QRectF

from bamstudio.flow.ports import ports_of
from bamstudio.flow.routing import Router, approach_length
from bamstudio.flow.shapes import Box
from bamstudio.model.elements import Element
from bamstudio.project.formats.arrangement import Position
from bamstudio.ui.flow import motion
from bamstudio.ui.flow.contents import Pair
from bamstudio.ui.flow.geometry import Geometry
from bamstudio.ui.flow.items import NO_EDGE_MARK, NO_NODE_MARK, BandItem, EdgeItem, Frame, GroupItem, NodeItem
from bamstudio.ui.flow.marks import Layer, merged_edge_mark, merged_node_mark
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.wiring import Wiring
from bamstudio.validation.problems import Severity


class SceneItems:
    """These are the items that show one picture."""

    def __init__(self, picture: Picture, expanded: set[str]) -> None:
        """Make the items. The inbound events with the `expanded` keys show their fields."""
        self.picture, contents, row = picture, picture.contents, picture.lettering.port_height
        self.expanded = expanded
        events = (contents.nodes[key] for key in contents.nodes.keys() & expanded)
        ports = {node.key: ports_of(node.element, picture.project.analysis) for node in events if not node.members}
        geometry = self.geometry = Geometry(picture, {key: len(rows) * row + 6 for key, rows in ports.items() if rows})
        nodes = self.nodes = {key: NodeItem(node, geometry.boxes[key], row) for key, node in contents.nodes.items()}
        for key, rows in ports.items():
            nodes[key].ports = rows
        routes = Wiring(geometry).routes
        self.edges = {
            pair: EdgeItem(link, nodes[pair[0]], nodes[pair[1]], routes[pair]) for pair, link in contents.links.items()
        }
        self.bands = [
            BandItem(band, geometry.bands[band.key], not picture.nodes_by_band[band.key]) for band in picture.bands
        ]
        self.groups = [
            GroupItem(name, [nodes[key] for key in keys], geometry.groups[name])
            for name, keys in contents.groups.items()
        ]
        self.dragging: motion.Drag | None = None

    def expanded_in(self, picture: Picture) -> set[str]:
        """Return the keys that the expanded nodes have in the next picture."""
        return {picture.renamed.get(key, key) for key in self.expanded if self.picture.is_of_same_model(picture)}

    def node_of(self, element: Element | None) -> NodeItem | None:
        key = self.picture.contents.key_of.get(element) if element else None
        return self.nodes[key] if key else None

    def edge_between(self, source: Element, target: Element) -> EdgeItem | None:
        key_of = self.picture.contents.key_of
        return self.edges.get((key_of.get(source, ""), key_of.get(target, "")))

    def nodes_near(self, area: QRectF, reach: float = 0) -> list[NodeItem]:
        sight = Box(area.x(), area.y(), area.width(), area.height())
        return [node for node in self.nodes.values() if sight.overlaps(node.shown, reach) and not node.is_hidden]

    def edges_near(self, area: QRectF) -> list[EdgeItem]:
        sight = Box(area.x(), area.y(), area.width(), area.height())
        return [edge for edge in self.edges.values() if sight.overlaps(edge.bounds) and edge.is_visible]

    def glide_from(self, earlier: "SceneItems", glide: motion.Glide) -> None:
        """Let the items glide to their places from where their forerunners were shown."""
        renamed = self.picture.renamed if earlier.picture is not self.picture else {}
        were = {(kind, renamed.get(key, key)): item.shown for (kind, key), item in earlier._by_name().items()}
        glide.finish()
        starts = {item: were[name] for name, item in self._by_name().items() if were.get(name, item.box) != item.box}
        glide.begin(
            starts, [node for key, node in self.nodes.items() if ("node", key) not in were], self.edges.values()
        )

    def drag(self, dragged: list[NodeItem], offset: QPointF) -> None:
        """Show these nodes away from their places, and all others where they belong."""
        if self.dragging and set(dragged) != self.dragging.nodes:
            self.dragging.cancel()
            self.dragging = None
        if dragged:
            self.dragging = self.dragging or motion.Drag(set(dragged), self.edges.values(), self.geometry)
            self.dragging.move(offset.x(), offset.y())
        for group in self.groups:
            group.shown = self.geometry.frame(node.shown for node in group.nodes)

    def drop(self) -> None:
        if self.dragging:
            self.dragging.drop()
            self.dragging = None

    def dragged_positions(self) -> dict[Element, Position]:
        """Return the positions to keep for the dragged nodes. A collapsed group takes all its members along."""
        picture, positions = self.picture, dict[Element, Position]()
        dragged = self.dragging.nodes if self.dragging else ()
        for node in (node for node in self.nodes.values() if node in dragged and not node.is_ghost):
            left, top = self.geometry.origins[node.node.band]
            for member in node.members if node.group else ():
                key = picture.keys[member]
                if place := picture.arrangement.positions.get(key) or picture.homes.get(key):
                    positions[member] = place[0] + node.shown.x - node.box.x, place[1] + node.shown.y - node.box.y
            positions[node.element] = node.shown.x - left, node.shown.y - top
        return {element: (round(x), round(y)) for element, (x, y) in positions.items()}

    def show_selection(self, chosen: Collection[str], edge: Pair | None, unfaded: Collection[str] | None) -> None:
        for key, node in self.nodes.items():
            node.is_chosen, node.is_faded = key in chosen, unfaded is not None and key not in unfaded
        for pair, item in self.edges.items():
            item.is_chosen = pair == edge

    def highlight(self, key: str | None, edge: EdgeItem | None) -> None:
        """Light this edge and those of this node, and no others."""
        for pair, item in self.edges.items():
            item.is_highlighted = key in pair or item is edge
            if item.is_highlighted or item.is_chosen:
                self._route(item)

    def show_severities(self, severities: Mapping[Element, Severity | None]) -> None:
        for node in self.nodes.values():
            node.severity = None
        for severity in reversed(Severity):
            for node in filter(None, (self.node_of(element) for element, its in severities.items() if its is severity)):
                node.severity = severity

    def show_marks(self, layers: Iterable[Layer]) -> None:
        for node in self.nodes.values():
            node.mark = NO_NODE_MARK
        for edge in self.edges.values():
            edge.mark = NO_EDGE_MARK
        for layer in layers:
            for element, mark in layer.nodes.items():
                if item := self.node_of(element):
                    # A note on a folded node would pass for the value of the whole.
                    item.mark = merged_node_mark([item.mark, mark._replace(note="") if item.members else mark])
            for ends, edge_mark in layer.edges.items():
                if link := self.edge_between(*ends):
                    link.mark = merged_edge_mark([link.mark, edge_mark])
                    if link.is_visible:
                        self._route(link)

    def _route(self, edge: EdgeItem) -> None:
        """Route an edge that is seldom shown, when it first is."""
        if not edge.is_routed:
            start, tip, approach = edge.route[0], edge.route[-1], approach_length(edge.drawn.label_width)
            edge.route = Router().route(edge.source.key, start, tip, approach, self.geometry.obstacles(start, tip))
            edge.is_routed = True
            motion.stretch(edge)

    def _by_name(self) -> dict[tuple[str, str], NodeItem | Frame]:
        return {
            **{("node", key): node for key, node in self.nodes.items()},
            **{("band", band.band.key): band for band in self.bands},
            **{("group", group.name): group for group in self.groups},
        }
