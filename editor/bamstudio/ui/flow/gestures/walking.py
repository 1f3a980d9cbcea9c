"""This module moves the selection along the graph."""

from typing import TYPE_CHECKING

from bamstudio.model.elements import Element
from bamstudio.ui.flow.items import NodeItem

if TYPE_CHECKING:
    from bamstudio.ui.flow.view import FlowView

LEFT, RIGHT, UP, DOWN = (-1, 0), (1, 0), (0, -1), (0, 1)
_SIDEWAYS_COST = 3


def step(view: "FlowView", direction: tuple[int, int], extends: bool = False) -> None:
    """Select the next node: along an edge to the left or right if there is one, and else the nearest that way."""
    scene, selected = view.flow_scene, view.selected_nodes
    nodes = [node for node in scene.nodes.values() if not node.is_ghost]
    if edge := view.selected_edge:
        found = scene.node_of(edge[direction in (RIGHT, DOWN)])
    elif selected:
        here = scene.nodes[selected[-1]]
        linked = _neighbours(view, direction == RIGHT).get(here.element, []) if direction in (LEFT, RIGHT) else []
        found = min(
            (scene.nodes[element] for element in linked),
            key=lambda node: (node.area.center() - here.area.center()).manhattanLength(),
            default=_nearest(here, nodes, direction),
        )
    else:
        corner = view.visible_area.topLeft()
        found = min(nodes, key=lambda node: (node.area.topLeft() - corner).manhattanLength(), default=None)
    if found:
        kept = [element for element in selected if extends and element is not found.element]
        view.select([*kept, found.element])
        view.reveal_selection()


def select_stream(view: "FlowView", is_downstream: bool) -> None:
    """Add everything downstream of the selected nodes to the selection, or everything upstream."""
    neighbours, selected = _neighbours(view, is_downstream), view.selected_nodes
    reached, pending = dict.fromkeys(reversed(selected)), list(selected)
    while pending:
        fresh = [element for element in neighbours.get(pending.pop(), []) if element not in reached]
        reached |= dict.fromkeys(fresh)
        pending += fresh
    view.select(list(reversed(reached)))


def _neighbours(view: "FlowView", is_downstream: bool) -> dict[Element, list[Element]]:
    scene = view.flow_scene
    neighbours: dict[Element, list[Element]] = {}
    for edge in scene.edges:
        source, target = scene.node_of(edge.link.source), scene.node_of(edge.link.target)
        if source and target and source is not target and not edge.is_ghost:
            start, end = (source, target) if is_downstream else (target, source)
            neighbours.setdefault(start.element, []).append(end.element)
    return neighbours


def _nearest(here: NodeItem, nodes: list[NodeItem], direction: tuple[int, int]) -> NodeItem | None:
    across, down = direction
    costs = {}
    for node in nodes:
        offset = node.area.center() - here.area.center()
        ahead, aside = offset.x() * across + offset.y() * down, abs(offset.x() * down + offset.y() * across)
        if ahead > (here.area.width() if across else here.area.height()) / 2:
            costs[node] = ahead + _SIDEWAYS_COST * aside
    return min(costs, key=costs.__getitem__, default=None)
