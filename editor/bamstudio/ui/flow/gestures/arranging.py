"""This module holds the gestures that move and group nodes, which change the picture and not the model."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits import arrangement
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element
from bamstudio.ui.flow.gestures.performer import Performer
from bamstudio.ui.flow.selection import Chosen
from bamstudio.ui.flow.view import FlowView

_NUDGE = 20


class Arranging:
    """This class moves, groups and tidies up."""

    def __init__(self, view: FlowView, performer: Performer) -> None:
        self._view, self._scene, self._performer = view, view.flow_scene, performer

    def drop(self, nodes: Sequence[Element]) -> None:
        """Keep the dragged nodes where they are now, and select them."""
        positions = self._scene.dragged_positions()
        self._scene.drop()

        def plan(snapshot: ProjectSnapshot, *moved: Element) -> Edit:
            return arrangement.move_nodes(snapshot, dict(zip(moved, positions.values(), strict=True)))

        self._performer.on(list(positions), plan, Chosen(self._view.members_of(nodes)))

    def nudge(self, direction: tuple[int, int]) -> None:
        if nodes := self._view.selected_nodes:
            self._scene.drag(nodes, QPointF(*direction) * _NUDGE)
            self.drop(nodes)

    def tidy_up(self) -> None:
        self._view.lay_out_afresh()
        self._performer.perform(arrangement.tidy_up)

    def group(self, members: Sequence[Element]) -> None:
        self._scene.show_pending_group(members)
        self._performer.on(members, lambda snapshot, *now: arrangement.group_nodes(snapshot, now))

    def group_of(self, nodes: Sequence[Element]) -> str:
        """Return the name of the group that holds all of these nodes, or nothing."""
        members = set(self._view.members_of(nodes))
        if len(nodes) == 1 and (name := self._scene.nodes[nodes[0]].group):
            return name
        return next((group.name for group in self._scene.groups if members and members <= set(group.members)), "")

    def ungroup(self, name: str) -> None:
        self._performer.perform(lambda snapshot: arrangement.ungroup(snapshot, name))

    def rename_group(self, name: str, new_name: str) -> None:
        self._performer.perform(lambda snapshot: arrangement.rename_group(snapshot, name, new_name))

    def collapse(self, name: str, is_collapsed: bool) -> None:
        self._performer.perform(lambda snapshot: arrangement.collapse_group(snapshot, name, is_collapsed))
