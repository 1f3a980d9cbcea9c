"""This module makes the items that show an edit's result at once, before the edited model has been analysed."""

from PySide6.QtCore import QPointF

from bamstudio.flow.graph import FlowEdge
from bamstudio.flow.routing import Router, approach_length
from bamstudio.flow.shapes import Box
from bamstudio.model.metamodel import Kind
from bamstudio.ui.flow.contents import Link, Node
from bamstudio.ui.flow.geometry import Geometry
from bamstudio.ui.flow.items import EdgeItem, NodeItem
from bamstudio.ui.flow.placing import place_for
from bamstudio.ui.kit.icons import ICON_STYLES, IconStyle

USUAL_NODE_HEIGHT = 38


def pending_node(
    geometry: Geometry, kind: Kind | None, name: str, centre: QPointF | None, source: NodeItem | None
) -> NodeItem:
    """Return a node at a point, or else after its source."""
    picture = geometry.picture
    text, width = picture.lettering.node_text(name, [kind.noun] if kind else []), picture.lettering.node_width
    if centre is not None:
        box = Box(centre.x() - width / 2, centre.y() - USUAL_NODE_HEIGHT / 2, width, text.height)
    else:
        box = place_for((width, text.height), [source.box] if source else [], [], geometry.boxes.values(), 0)
    look = (kind and ICON_STYLES.get(kind)) or IconStyle("plus")
    node = NodeItem(Node("", picture.project.model.root, "", name, "", text, look), box, 0)
    node.is_pending = True
    return node


def pending_edge(geometry: Geometry, source: NodeItem, target: NodeItem) -> EdgeItem:
    start, tip = (source.box.right, source.handle_point.y()), (target.box.x, target.handle_point.y())
    link = Link((FlowEdge(source.element, target.element, True, ""),), True, True, False, "", 0, False)
    route = Router().route(source.key, start, tip, approach_length(0), geometry.obstacles(start, tip))
    return EdgeItem(link, source, target, route)
