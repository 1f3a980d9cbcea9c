"""This module carries out the edits of the canvas's gestures."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QPoint, QPointF, QRectF, QTimer, Signal

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.arrangement import placed_at
from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.quick_fix import EditPlanner, QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.arrangement import Position
from bamstudio.ui.flow.counterparts import planner
from bamstudio.ui.flow.gestures.aligning import aligned
from bamstudio.ui.flow.gestures.edit_queue import EditQueue, Step
from bamstudio.ui.flow.marks import Ends
from bamstudio.ui.flow.selection import Chosen, selection_of
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.quick_fix_menu import show_choices

_COLUMN_REACH = 60
_MAX_EXPANDED = 4
"""More new events than this would not fit on the screen with their fields."""


class Performer(QObject):
    """A performer makes each gesture one undo step, and shows its result before the model has been analysed.

    A large model is analysed in the background. Further gestures meanwhile act on the last drawing, and their edits
    are made in turn.
    """

    said = Signal(str)
    """This carries a remark on what a gesture had to guess, or on why it changed nothing."""
    began = Signal()
    led_to_blank = Signal()

    def __init__(self, view: FlowView) -> None:
        super().__init__(view)
        self._view, self._session, self._scene = view, view.session, view.flow_scene
        self._queue = EditQueue(view.session, self)
        self._queue.came_to_nothing.connect(view.draw_again)  # This takes back what the scene has shown in advance.

    def perform(self, plan: EditPlanner, then_chosen: Chosen | None = None) -> bool:
        """Make an edit, and return false if it was refused at once. An undo restores the selection and the scrolling.

        Afterwards `then_chosen` is selected, or else whatever the edit leads to, or else what was selected before.
        """
        view, drawn, chosen = self._view, self._view.drawn_snapshot, self._view.chosen
        around, corner = view.place_around(), view.mapToScene(0, 0)
        step = Step(plan, lambda later: selection_of(chosen.carried(drawn, later), around, corner), [])
        self._queue.add(step)
        view.hold_still()
        if then_chosen is None:
            view.select_when_drawn(partial(self._show_result, step.made, drawn, chosen))
        else:
            view.choose(then_chosen)
        view.viewport().repaint()
        if view.is_large:
            self.began.emit()
            self._queue.go_on()
        else:
            view.catch_up()
        return bool(step.made or self._session.expects_edit)

    def on(self, elements: Sequence[Element], plan: Callable[..., Edit], then_chosen: Chosen | None = None) -> bool:
        """Do as `perform` does, with a plan that takes a snapshot and these elements of the drawing."""
        return self.perform(planner(self._view.drawn_snapshot, plan, *elements), then_chosen)

    def add(self, addition: Addition, source: Element | None = None, point: QPointF | None = None) -> bool:
        """Add an element, at a point of the scene if the user chose one."""
        point = None if point is None else self._in_line(point)
        self._scene.show_pending(addition.kind, addition.kind.label, point, source)
        if point is None:
            return self.perform(addition.plan)
        # A band grows to take in a node that is put beside it. Within another band, the point is of no use.
        below = self._scene.hit(point).band
        holders = [band.holder for band in ([below] if below else self._scene.bands) if band.holder]
        positions = [self._scene.position_at(point, holder) for holder in holders]
        return self.on(holders, partial(_placing, addition.plan, positions))

    def choose(
        self, choices: Sequence[QuickFix], on_screen: QPoint, ends: Ends, instead_of: Ends | None = None
    ) -> None:
        """Carry out the only way to make an edge, or ask which."""

        def take(choice: QuickFix) -> None:
            self._scene.hide(edge=instead_of)
            self._scene.show_pending_edge(*ends)
            self.perform(choice.plan)

        if len(choices) == 1:
            take(choices[0])
        else:
            show_choices({choice.label: partial(take, choice) for choice in choices}, self._view, on_screen)

    def _in_line(self, middle: QPointF) -> QPointF:
        """Return the middle of a new node, moved into a column of other nodes if one is near."""
        others = [node.area for node in self._scene.nodes_in(self._view.visible_area)]
        area = QRectF(others[0]) if others else QRectF()
        area.moveCenter(middle)
        return middle + QPointF(aligned(area, others, _COLUMN_REACH).shift.x(), 0)

    def _show_result(self, made: list[Edit], drawn: ProjectSnapshot, chosen: Chosen) -> None:
        """Select what an edit leads to, or all that it has added, and show the fields of new events."""
        view, snapshot = self._view, self._session.snapshot
        if not (made and (place := made[0].leads_to)):
            view.choose(chosen.carried(drawn, snapshot))
            return
        nodes = [
            element for element in map(snapshot.element, made[0].added) if element and element in self._scene.nodes
        ]
        if events := [node for node in nodes if node.kind is kinds.INBOUND]:
            view.set_expanded(events if len(events) <= _MAX_EXPANDED else events[:1], True)
        if nodes[1:] and place.field is None:
            primary = snapshot.element(place)
            place = selection_of(Chosen(sorted(nodes, key=lambda node: node is primary)), place)
        self._session.select(place)
        if made[0].remark:  # It must come after the hint that a new drawing brings.
            QTimer.singleShot(0, self, partial(self.said.emit, made[0].remark))
        if made[0].changes and place.field:
            self.led_to_blank.emit()


def _placing(plan: EditPlanner, positions: list[Position], snapshot: ProjectSnapshot, *holders: Element) -> Edit:
    """Plan an addition, with its one new node at the position that is given for the holder that it goes into."""
    edit = plan(snapshot)
    new = edit.added[0] if edit.added else edit.leads_to
    by_holder = dict(zip(map(Place.of, holders), positions, strict=True))
    position = by_holder.get(Place(new.file, new.address[:-1])) if new and len(edit.added) <= 1 else None
    return placed_at(snapshot, edit, position) if position else edit
