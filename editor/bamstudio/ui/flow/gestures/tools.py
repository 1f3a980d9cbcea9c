"""This module says what the mouse and the keys do in a view in which the user only looks around and selects."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint

from bamstudio.editing.edit import Place
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.gestures import walking
from bamstudio.ui.flow.gestures.gesture import Gesture, Pan, RubberBand
from bamstudio.ui.flow.items import Hit

if TYPE_CHECKING:
    from bamstudio.ui.flow.view import FlowView

Entries = list[Command | None]
"""These are the commands of a context menu, with None for a separator."""


class Tools:
    """Tools say what a drag, a click and a key mean. These only look around; `EditingTools` also change the model."""

    def __init__(self, view: "FlowView") -> None:
        self.view = view

    @property
    def is_asking(self) -> bool:
        """Return whether a box is open in which the user finishes a gesture."""
        return False

    def drag(self, hit: Hit, start: QPoint, extends: bool) -> Gesture:
        """Return the gesture for a drag that begins on `hit`."""
        return RubberBand(self.view, start, extends) if extends else Pan(self.view, start)

    def click(self, hit: Hit, extends: bool) -> None:
        view, selected = self.view, self.view.selected_nodes
        if hit.node and hit.node.is_ghost:
            return
        if hit.node and hit.is_toggle:
            self.toggle(hit.node.element)
        elif hit.node and extends:
            others = [element for element in selected if element is not hit.node.element]
            view.select(others if hit.node.element in selected else [*others, hit.node.element])
        elif hit.node:
            view.select([hit.node.element])
        elif hit.edge and not hit.edge.is_ghost:
            view.select_edge((hit.edge.link.source, hit.edge.link.target))
        elif hit.group:
            view.select([node.element for node in hit.group.nodes])
        elif not extends:
            holder = hit.band.holder if hit.band else None
            view.select([], holder)
            if holder and hit.is_label:
                view.session.select(Place.of(holder), view)

    def double_click(self, hit: Hit, position: QPoint) -> None:
        if hit.node and not hit.is_toggle:
            self.view.opened.emit()

    def toggle(self, element: Element) -> None:
        """Show or hide what is inside a node: the fields of an event, or the members of a chain."""
        view, node = self.view, self.view.flow_scene.nodes[element]
        picture = view.flow_scene.picture
        if node.members and not node.group:
            view.set_folded(node.key, False)
        elif element.kind is kinds.INBOUND and not node.group:
            view.set_expanded([element], not node.is_expanded)
        elif picture and (chain := picture.chain_of(element)) is not None:
            view.set_folded(chain, True)

    def toggle_name(self, element: Element) -> str:
        """Return the name of the command that `toggle` carries out, or nothing if the node has no inside."""
        node, picture = self.view.flow_scene.nodes[element], self.view.flow_scene.picture
        if node.group:
            return ""
        if node.members:
            return "Unfold"
        if element.kind is kinds.INBOUND:
            return "Hide Fields" if node.is_expanded else "Show Fields"
        return "Fold" if picture and picture.chain_of(element) is not None else ""

    def commands(self, position: QPoint | None) -> Entries:
        """Return the context menu for the selection. `position` is where it is asked for, unless by a key."""
        view, nodes = self.view, self.view.selected_nodes
        if not nodes:
            return [Command("Select All", self.select_all, "Ctrl+A"), Command("Fit", view.fit_all, "0")]
        toggle = self.toggle_name(nodes[-1])
        return [
            *(command for extension in view.node_commands for command in extension(nodes[-1]) if not nodes[1:]),
            None,
            Command("Go to the Form", view.opened.emit, "Return"),
            *([Command(toggle, partial(self.toggle, nodes[-1]), "F")] if toggle else []),
            Command("Select Upstream", partial(walking.select_stream, view, False), "Shift+Left"),
            Command("Select Downstream", partial(walking.select_stream, view, True), "Shift+Right"),
        ]

    def keys(self) -> list[Command]:
        """Return the commands that have a key and are in no menu."""
        view = self.view
        ways = {"Left": walking.LEFT, "Right": walking.RIGHT, "Up": walking.UP, "Down": walking.DOWN}
        return [
            *(Command(key, partial(walking.step, view, way), key) for key, way in ways.items()),
            *(Command(key, partial(walking.step, view, ways[key], True), f"Shift+{key}") for key in ("Up", "Down")),
            Command("Select All", self.select_all, "Ctrl+A"),
            Command("Select Nothing", partial(view.select, []), "Esc"),
            Command("Fit", view.fit_all, "0"),
            Command("Zoom In", partial(view.zoom_by, 1), "+"),
            Command("Zoom Out", partial(view.zoom_by, -1), "-"),
        ]

    def select_all(self) -> None:
        self.view.select([element for element, node in self.view.flow_scene.nodes.items() if not node.is_ghost])
