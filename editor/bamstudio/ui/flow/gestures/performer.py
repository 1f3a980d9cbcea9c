"""This module carries out the edits of the canvas's gestures."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QPoint, QPointF, Signal

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.arrangement import placed_at
from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.quick_fix import EditPlanner, QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.ui.flow.marks import Ends
from bamstudio.ui.flow.selection import selection_at
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.quick_fix_menu import show_choices


class Performer(QObject):
    """A performer makes each gesture one undo step, and shows its result before the model has been analysed."""

    said = Signal(str)
    """This carries a remark on why a gesture changed nothing."""

    def __init__(self, view: FlowView) -> None:
        super().__init__(view)
        self._view, self._session, self._scene = view, view.session, view.flow_scene
        self._after_drawing: Callable[[], object] | None = None
        view.redrawn.connect(self._go_on)

    def perform(self, plan: EditPlanner, keeps_selection: bool = False) -> bool:
        """Make an edit, and return whether that was possible. Undoing it restores the selection and the scrolling."""
        view, session = self._view, self._session
        view.hold_still()
        view.viewport().repaint()
        before, nodes, edge = session.place, view.selected_nodes, view.selected_edge
        place = before._replace(field=None)
        kept = selection_at(place, session.snapshot, nodes, edge)
        session.place = selection_at(place, session.snapshot, nodes, edge, view.mapToScene(0, 0))

        def planned(snapshot: ProjectSnapshot) -> Edit:
            edit = plan(snapshot)
            if keeps_selection or edit.leads_to is None:
                edit.leads_to = kept
            elif edit.added:
                self._after_drawing = partial(self._show_added, edit.added)
            elif not edit.changes:
                self.said.emit(edit.label)
            return edit

        is_done = session.perform(planned)
        if not is_done:
            session.place, self._after_drawing = before, None
        if not is_done or view.is_current:
            self._scene.clear_pending()
            self._scene.drag((), QPointF())
        return is_done

    def add(self, addition: Addition, source: Element | None = None, point: QPointF | None = None) -> bool:
        """Add an element, at a point of the scene if the user chose one."""
        self._scene.show_pending(addition.kind, addition.kind.label, point, source)
        return self.perform(lambda snapshot: self._placed(snapshot, addition.plan(snapshot), point))

    def _placed(self, snapshot: ProjectSnapshot, edit: Edit, point: QPointF | None) -> Edit:
        """Return the edit with its one new node at a point, if that lies in the band of the node's context."""
        band = self._scene.hit(point).band if point is not None else None
        if point is None or not (band and band.holder and edit.leads_to) or len(edit.added) > 1:
            return edit
        new = edit.added[0] if edit.added else edit.leads_to
        if new.address[:-1] != band.holder.address or new.file != band.holder.file:
            return edit
        return placed_at(snapshot, edit, self._scene.position_at(point, band.holder))

    def choose(self, choices: Sequence[QuickFix], on_screen: QPoint, ends: Ends | None = None) -> None:
        """Carry out the only choice, or ask which. `ends` are those of the edge that each choice makes."""

        def take(choice: QuickFix) -> None:
            if ends:
                self._scene.show_pending_edge(*ends)
            self.perform(choice.plan)

        if len(choices) == 1:
            take(choices[0])
        else:
            show_choices({choice.label: partial(take, choice) for choice in choices}, self._view, on_screen)

    def _go_on(self) -> None:
        after_drawing, self._after_drawing = self._after_drawing, None
        if after_drawing:
            after_drawing()

    def _show_added(self, added: list[Place]) -> None:
        """Select all the new nodes, and show the fields of the new events."""
        view, snapshot = self._view, self._session.snapshot
        elements = [element for element in map(snapshot.element, added) if element]
        nodes = [element for element in elements if element in self._scene.nodes]
        view.set_expanded([node for node in nodes if node.kind is kinds.INBOUND], True)
        if nodes[1:] and self._session.place.field is None:
            primary = self._session.element
            nodes.sort(key=lambda node: node is primary)
            self._session.place = selection_at(Place.of(nodes[-1]), snapshot, nodes)
            view.show_selection()
