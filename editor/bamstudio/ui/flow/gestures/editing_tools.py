"""This module says what the mouse and the keys do on the canvas of the Model mode."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.flow import selections
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.gestures import walking
from bamstudio.ui.flow.gestures.adding import Adding
from bamstudio.ui.flow.gestures.arranging import Arranging
from bamstudio.ui.flow.gestures.dragging import Carry, Move
from bamstudio.ui.flow.gestures.gesture import Gesture, RubberBand
from bamstudio.ui.flow.gestures.linking import Linking
from bamstudio.ui.flow.gestures.name_box import NameBox
from bamstudio.ui.flow.gestures.performer import Performer
from bamstudio.ui.flow.gestures.search_box import SearchBox
from bamstudio.ui.flow.gestures.tools import Entries, Tools
from bamstudio.ui.flow.items import BandItem, Hit
from bamstudio.ui.flow.marks import Ends
from bamstudio.ui.flow.selection import Chosen
from bamstudio.ui.flow.view import FlowView, title_area


class EditingTools(Tools):
    """These tools add, link, move, rename, copy and delete. The commands of the menu bar use them too."""

    def __init__(self, view: FlowView) -> None:
        super().__init__(view)
        self._scene = view.flow_scene
        self.performer = Performer(view)
        self.search_box, self.name_box = SearchBox(view), NameBox(view)
        self.adding = Adding(view, self.performer, self.search_box)
        self.linking = Linking(view, self.performer, self.search_box, self.adding)
        self.arranging = Arranging(view, self.performer)
        self._edges_of: Place | None = None
        """This is the node whose edges the user is stepping through."""
        self._scene.shows_handles = True
        view.controls.tools = self
        self.search_box.closed.connect(view.controls.drop_question)
        for box in (self.search_box, self.name_box):
            view.redrawn.connect(box.dismiss)  # It was opened on a node of the last drawing.

    @property
    def elements(self) -> list[Element]:
        """Return the selected elements, with the members of folded nodes in place of those."""
        return self.view.members_of(self.view.selected_nodes)

    @property
    def is_asking(self) -> bool:
        return self.search_box.isVisible() or self.name_box.isVisible()

    @property
    def has_selection(self) -> bool:
        return bool(self.view.selected_nodes or self.view.selected_edge)

    def drag(self, hit: Hit, start: QPoint, extends: bool) -> Gesture:
        view, node, edge = self.view, hit.node, hit.edge
        if node and not node.is_ghost:
            if hit.port:
                return self.linking.wire_from_field(node, node.ports.index(hit.port))
            if hit.is_handle:
                return self.linking.wire_from(node)
            selected = view.selected_nodes
            nodes = selected if node.element in selected else [node.element]
            wiring = None if nodes[1:] or node.members else partial(self.linking.wire_from, node)
            return Move(view, nodes, start, self.arranging.drop, wiring)
        if edge and not edge.is_ghost and self._is_single((edge.link.source, edge.link.target)):
            point = view.mapToScene(start)
            to_source, to_target = ((edge.end_point(end) - point).manhattanLength() for end in ("source", "target"))
            return self.linking.wire_of(edge, moves_source=to_source < to_target)
        if hit.group:
            return Move(view, [node.element for node in hit.group.nodes], start, self.arranging.drop, None)
        return RubberBand(view, start, extends)

    def click(self, hit: Hit, extends: bool) -> None:
        node, edge = hit.node, hit.edge
        if node and not node.is_ghost and hit.is_handle:
            self.adding.append(node.element)
        elif node and not node.is_ghost and hit.port and not extends:
            self.adding.from_field(node.element, hit.port.name)
        else:
            super().click(hit, extends)
            if edge and hit.is_label and not edge.is_ghost:
                self._change_meaning((edge.link.source, edge.link.target))

    def double_click(self, hit: Hit, position: QPoint) -> None:
        if hit.is_handle or hit.is_toggle or hit.port:
            return
        if hit.node and hit.node.members:
            self.toggle(hit.node.element)
        elif hit.node or hit.group:
            self.rename()
        elif hit.edge:
            self._change_meaning((hit.edge.link.source, hit.edge.link.target))
        elif hit.is_label:
            self.rename()
        else:
            self.adding.search(position)

    def toggle(self, element: Element) -> None:
        if group := self._scene.nodes[element].group:
            self.arranging.collapse(group, False)
        elif self._selected_group:
            self.arranging.collapse(self._selected_group, True)
        else:
            super().toggle(element)

    def toggle_name(self, element: Element) -> str:
        if self._scene.nodes[element].group:
            return "Expand Group"
        return "Collapse Group" if self._selected_group else super().toggle_name(element)

    def commands(self, position: QPoint | None) -> Entries:
        nodes, edge = self.view.selected_nodes, self.view.selected_edge
        delete = Command("Delete", self.delete, "Del", "trash-can-outline")
        if edge:
            moving = partial(Command, is_possible=partial(self._is_single, edge))
            return [
                Command("Change Meaning…", partial(self._change_meaning, edge), "Return", "swap-horizontal"),
                moving("Change Target…", partial(self.linking.move_by_name, edge, False), "L"),
                moving("Change Source…", partial(self.linking.move_by_name, edge, True), "Shift+L"),
                delete,
            ]
        if not nodes:
            return [
                Command("Add…", partial(self.adding.search, position), "A", "plus"),
                Command("Paste", partial(self.paste, position), "Ctrl+V", "content-paste"),
                None,
                Command("Go to the Form", self.view.opened.emit, "Return"),
                Command("Rename the Context", self.rename, "F2", is_possible=lambda: self._band),
                Command("Delete the Context", self._delete_context, is_possible=lambda: self._band),
                None,
                Command("Tidy Up", self.arranging.tidy_up, "T", "auto-fix"),
                *super().commands(position),
            ]
        on_one = partial(Command, is_possible=lambda: len(self.elements) == 1)
        group = self.arranging.group_of(nodes)
        return [
            on_one("Append…", partial(self.adding.append, nodes[-1]), "A", "plus"),
            on_one("Link to…", partial(self.linking.link_by_name, nodes[-1]), "L", "ray-start-arrow"),
            None,
            *super().commands(position),
            None,
            Command("Rename", self.rename, "F2"),
            Command("Cut", self.cut, "Ctrl+X", "content-cut"),
            Command("Copy", self.copy, "Ctrl+C", "content-copy"),
            Command("Duplicate", self.duplicate, "Ctrl+D", "content-duplicate"),
            delete,
            None,
            Command("Group", self.group, "G", "group"),
            Command("Ungroup", partial(self.arranging.ungroup, group), "Shift+G", "ungroup", lambda: group),
        ]

    def keys(self) -> list[Command]:
        ways = {"Left": walking.LEFT, "Right": walking.RIGHT, "Up": walking.UP, "Down": walking.DOWN}
        return [
            *super().keys(),
            *(Command(key, partial(self.arranging.nudge, way), f"Ctrl+{key}") for key, way in ways.items()),
            Command("Add", self.adding.search, "A"),
            Command("Add", self.adding.search, "Shift+A"),
            Command("Next Edge", self._select_next_edge, "E"),
            Command("Tidy Up", self.arranging.tidy_up, "T"),
        ]

    def pick_up(self, icon: QIcon, name: str, on_drop: Callable[[QPoint], object]) -> None:
        """Begin to carry something from another widget. `on_drop` gets its position if it lands on the canvas."""
        if self.view.get_ready():
            self.view.controls.begin(Carry(self.view, icon, name, on_drop))

    def carry(self, on_screen: QPoint, is_released: bool) -> bool:
        """Follow the pointer with what was picked up, or drop it. Return false if nothing is being carried."""
        controls = self.view.controls
        is_carried = isinstance(controls.gesture, Carry)
        if is_carried:
            (controls.finish if is_released else controls.move)(self.view.viewport().mapFromGlobal(on_screen))
        return is_carried

    def rename(self) -> None:
        """Open the box for the name of the selected group or node, or else of the context."""
        nodes, group = self.view.selected_nodes, self._selected_group
        node = self._scene.nodes[nodes[-1]] if nodes else None
        if node and (name := group or node.group):
            area = next((item.area for item in self._scene.groups if item.name == name), node.area)
            self.name_box.open(name, area, partial(self.arranging.rename_group, name))
        elif node and not node.members and node.element.kind.identifier:
            self.view.reveal(node.area)
            self.name_box.open(node.element.name, node.area, partial(self._rename, node.element))
        elif not self.has_selection and (band := self._band) and band.holder:
            self.view.reveal(title_area(band))
            self.name_box.open(band.holder.name, title_area(band), partial(self._rename, band.holder))
        else:
            self.view.opened.emit()

    def group(self) -> None:
        if elements := self.elements:
            self.arranging.group(elements)

    def delete(self) -> None:
        if (edge := self.view.selected_edge) and self._is_single(edge, explains=True):
            self.linking.delete(edge)
        elif elements := self.elements:
            self._remove(elements, self.view.selected_nodes)

    def copy(self) -> None:
        if elements := self.elements:
            QApplication.clipboard().setText(selections.copied_nodes(elements))

    def cut(self) -> None:
        if self.elements:
            self.copy()
            self.delete()

    def paste(self, position: QPoint | None = None) -> None:
        self.adding.paste(QApplication.clipboard().text(), position)

    def duplicate(self) -> None:
        if elements := self.elements:
            self._scene.show_pending(elements[-1].kind, elements[-1].name, None, None)
            self.performer.on(elements, lambda snapshot, *now: selections.duplicate_nodes(snapshot, now))

    @property
    def _selected_group(self) -> str:
        """Return the name of the open group whose members are just the selected nodes, or nothing."""
        nodes = set(self.elements)
        return next((group.name for group in self._scene.groups if set(group.members) == nodes), "")

    @property
    def _band(self) -> BandItem | None:
        """Return the band of the context that the selection is in."""
        around = self.view.place_around()
        return next((band for band in self._scene.bands if band.holder and Place.of(band.holder) == around), None)

    def _delete_context(self) -> None:
        if (band := self._band) and (context := band.holder):
            self._remove([context], [node for node in self._scene.nodes if node.is_within(context)])

    def _remove(self, elements: list[Element], nodes: list[Element]) -> None:
        self._scene.hide(nodes)
        self.performer.on(elements, lambda snapshot, *now: selections.delete_nodes(snapshot, now), Chosen())

    def _rename(self, node: Element, name: str) -> None:
        def plan(snapshot: ProjectSnapshot, element: Element) -> Edit:
            field = fields.NAME if fields.NAME in element.kind.fields else element.kind.identifier
            assert field
            return change_field(snapshot, element, field, name)

        if item := self._scene.nodes.get(node):
            self._scene.show_pending(node.kind, name, item.area.center())
        self.performer.on([node], plan, self.view.chosen)

    def _change_meaning(self, ends: Ends) -> None:
        if self._is_single(ends, explains=True):
            self.linking.change_meaning(ends)

    def _select_next_edge(self) -> None:
        nodes, edge = self.view.selected_nodes, self.view.selected_edge
        if nodes:
            self._edges_of = Place.of(nodes[-1])
            self.linking.select_next(nodes[-1])
        elif edge:
            self.linking.select_next(edge[Place.of(edge[0]) != self._edges_of])

    def _is_single(self, ends: Ends, explains: bool = False) -> bool:
        """Return whether an edge is one link of the model, and not several that end at a folded node."""
        is_single = all(node and not node.members for node in map(self._scene.node_of, ends))
        if explains and not is_single:
            self.performer.said.emit("This link ends at a node that stands for several. Open that with F first.")
        return is_single
