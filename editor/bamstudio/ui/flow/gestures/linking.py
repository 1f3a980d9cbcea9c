"""This module holds the gestures that make, change and delete edges."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QPoint

from bamstudio.editing.flow import edges
from bamstudio.editing.flow.links import link_choices
from bamstudio.editing.flow.ports import field_uses, ports_of
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.ui.flow.counterparts import offers
from bamstudio.ui.flow.gestures.adding import Adding
from bamstudio.ui.flow.gestures.dragging import Wire
from bamstudio.ui.flow.gestures.performer import Performer
from bamstudio.ui.flow.gestures.search_box import SearchBox
from bamstudio.ui.flow.items import EdgeItem, NodeItem
from bamstudio.ui.flow.marks import Ends
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.frame.palette import PaletteEntry
from bamstudio.ui.kit import icons
from bamstudio.ui.quick_fix_menu import show_choices

Choices = Callable[[Element], list[QuickFix]]
"""This returns the ways in which a wire can end on a node."""
_MAX_NODES_TRIED = 150


class Linking:
    """This class makes wires for the mouse, and lists the nodes on which they could end for the keyboard."""

    def __init__(self, view: FlowView, performer: Performer, box: SearchBox, adding: Adding) -> None:
        self._view, self._scene = view, view.flow_scene
        self._performer, self._box, self._adding = performer, box, adding

    def wire_from(self, node: NodeItem) -> Wire:
        source = node.element
        choices = self._choices(link_choices, source)
        end = partial(self._end, choices, source)
        return Wire(self._view, node.handle_point, source, choices, end, partial(self._adding.append, source))

    def wire_from_field(self, node: NodeItem, position: int) -> Wire:
        event, port = node.element, node.ports[position]
        choices = self._choices(lambda snapshot, own, target: field_uses(snapshot, own, port.name, target), event)
        end, on_space = partial(self._end, choices, event), partial(self._adding.from_field, event, port.name)
        return Wire(self._view, node.port_point(port), event, choices, end, on_space)

    def wire_of(self, edge: EdgeItem, moves_source: bool) -> Wire:
        """Return a wire that moves one end of an edge."""
        ends = edge.link.source, edge.link.target
        choices = self._moves(ends, moves_source)

        def end(node: Element, position: QPoint) -> None:
            if node is not ends[not moves_source]:
                self._end(choices, ends[moves_source], node, position, ends)

        anchor = edge.end_point("target" if moves_source else "source")
        return Wire(self._view, anchor, ends[moves_source], choices, end, is_backwards=moves_source)

    def link_by_name(self, source: Element) -> None:
        self._search(f"Link {source.name} to…", self._choices(_links_and_uses, source), source)

    def move_by_name(self, ends: Ends, moves_source: bool) -> None:
        fixed = ends[moves_source]
        prompt = f"Lead to {fixed.name} from…" if moves_source else f"Lead from {fixed.name} to…"
        self._search(prompt, self._moves(ends, moves_source), fixed, ends)

    def change_meaning(self, ends: Ends) -> None:
        def take(choice: QuickFix) -> None:
            self._scene.hide(edge=ends)
            self._scene.show_pending_edge(*ends)
            self._performer.perform(choice.plan, self._view.chosen)

        choices, edge = offers(self._view.drawn_snapshot, edges.meaning_choices, *ends), self._scene.edge_between(*ends)
        if choices and edge:
            menu = {choice.label: partial(take, choice) for choice in choices}
            show_choices(menu, self._view, self._view.on_screen(edge.middle))
        else:
            self._performer.said.emit(f"The link from {ends[0].name} to {ends[1].name} can mean nothing else.")

    def delete(self, ends: Ends) -> None:
        self._scene.hide(edge=ends)
        self._performer.on(ends, edges.delete_edge)

    def select_next(self, node: Element) -> None:
        """Select the first edge of a node, or the one after the selected edge."""
        own = [
            (edge.link.source, edge.link.target)
            for edge in self._scene.edges
            if node in edge.link[:2] and not edge.is_ghost
        ]
        own.sort(key=lambda ends: ends[0] is node)
        if own:
            selected = self._view.selected_edge
            self._view.select_edge(own[(own.index(selected) + 1) % len(own) if selected in own else 0])

    def _choices(
        self, listing: Callable[[ProjectSnapshot, Element, Element], list[QuickFix]], source: Element
    ) -> Choices:
        return partial(offers, self._view.drawn_snapshot, listing, source)

    def _moves(self, ends: Ends, moves_source: bool) -> Choices:
        source, target = ends
        moves = partial(offers, self._view.drawn_snapshot, edges.move_choices, source, target)
        return lambda node: moves(node, target) if moves_source else moves(source, node)

    def _end(
        self, choices: Choices, fixed: Element, node: Element, position: QPoint | None, moved: Ends | None = None
    ) -> None:
        """End a wire on a node. `moved` is the edge that the wire replaces, if any."""
        view = self._view
        source, target = (node, fixed) if moved and fixed is moved[1] else (fixed, node)
        if self._scene.nodes[node].members:
            self._performer.said.emit("This node stands for several. Open it with F, and link to one of them.")
        elif found := choices(node):
            on_screen = view.corner_of(node) if position is None else view.viewport().mapToGlobal(position)
            self._performer.choose(found, on_screen, (source, target), moved)
        else:
            self._performer.said.emit(f"No further link can lead from {source.name} to {target.name}.")

    def _search(self, prompt: str, choices: Choices, fixed: Element, moved: Ends | None = None) -> None:
        nodes = [element for element, node in self._scene.nodes.items() if not (node.is_ghost or node.members)]
        context = fixed.context
        nodes.sort(key=lambda node: node.context is not context)
        fits = cache(lambda node: node is not fixed and bool(choices(node)))

        def find(query: str) -> list[PaletteEntry]:
            words = query.casefold().split()
            named = [node for node in nodes if all(word in node.name.casefold() for word in words)][:_MAX_NODES_TRIED]
            named.sort(key=lambda node: not node.name.casefold().startswith(query.casefold()))
            return [
                PaletteEntry(
                    icons.of_element(node),
                    node.name,
                    node.kind.label,
                    partial(self._end, choices, fixed, node, None, moved),
                )
                for node in filter(fits, named)
            ]

        if len(nodes) > _MAX_NODES_TRIED or any(map(fits, nodes)):
            self._box.open(prompt, find, self._view.corner_of(fixed))
        else:
            self._performer.said.emit(f"No other node can be linked with {fixed.name} in this way.")


def _links_and_uses(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[QuickFix]:
    """Return the ways to link two nodes, with those that the mouse reaches by dragging a field."""
    ports = ports_of(snapshot, source) if source.kind is kinds.INBOUND else []
    uses = (use for port in ports for use in field_uses(snapshot, source, port.label, target))
    return list({choice.label: choice for choice in (*link_choices(snapshot, source, target), *uses)}.values())
