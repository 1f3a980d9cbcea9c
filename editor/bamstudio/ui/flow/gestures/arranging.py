"""This module holds the gestures that move and group nodes, which change the picture and not the model."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF

from bamstudio.editing.edits import arrangement
from bamstudio.model.elements import Element
from bamstudio.ui.flow.gestures.performer import Performer
from bamstudio.ui.flow.view import FlowView

_NUDGE = 20


class Arranging:
    """This class moves, groups and tidies up. The selection stays as it is."""

    def __init__(self, view: FlowView, performer: Performer) -> None:
        self._view, self._scene = view, view.flow_scene
        self._perform = partial(performer.perform, keeps_selection=True)

    def drop(self) -> None:
        """Keep the dragged nodes where they are now."""
        positions = self._scene.dragged_positions()
        self._perform(lambda snapshot: arrangement.move_nodes(snapshot, positions))

    def nudge(self, direction: tuple[int, int]) -> None:
        if nodes := self._view.selected_nodes:
            self._scene.drag(nodes, QPointF(*direction) * _NUDGE)
            self.drop()

    def tidy_up(self) -> None:
        self._view.lay_out_afresh()
        self._perform(arrangement.tidy_up)

    def group(self, members: Sequence[Element]) -> None:
        self._perform(lambda snapshot: arrangement.group_nodes(snapshot, members))

    def group_of(self, nodes: Sequence[Element]) -> str:
        """Return the name of the group that holds all of these nodes, or nothing."""
        if len(nodes) == 1 and (name := self._scene.nodes[nodes[0]].group):
            return name
        return next((group.name for group in self._scene.groups if nodes and set(nodes) <= set(group.members)), "")

    def ungroup(self, name: str) -> None:
        self._perform(lambda snapshot: arrangement.ungroup(snapshot, name))

    def rename_group(self, name: str, new_name: str) -> None:
        self._perform(lambda snapshot: arrangement.rename_group(snapshot, name, new_name))

    def collapse(self, name: str, is_collapsed: bool) -> None:
        self._perform(lambda snapshot: arrangement.collapse_group(snapshot, name, is_collapsed))
