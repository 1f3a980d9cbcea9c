"""This module holds the gestures that add nodes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, QPointF, QRectF

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.event_definitions import NoDefinitionsFileError, define
from bamstudio.editing.flow import selections, subscriptions
from bamstudio.editing.flow.addition import Addition, matching
from bamstudio.editing.flow.additions import additions_after, additions_in
from bamstudio.editing.flow.ports import additions_from_field, ports_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.ui.flow.counterparts import offers, planner
from bamstudio.ui.flow.gestures.performer import Performer
from bamstudio.ui.flow.gestures.search_box import SearchBox
from bamstudio.ui.flow.view import FlowView
from bamstudio.ui.frame.palette import PaletteEntry
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.background import Background

_BESIDE_HANDLE, _BESIDE_WIRE = QPointF(14, -16), QPointF(0, -18)


class Adding:
    """This class offers what can be added, and adds it. A position is in the viewport, and None leaves the choice."""

    def __init__(self, view: FlowView, performer: Performer, box: SearchBox) -> None:
        self._view, self._performer, self._box = view, performer, box
        self._reading = Background(view)
        view.session.closing.connect(self._reading.close)

    def search(self, position: QPoint | None = None) -> None:
        """Offer everything that can be added."""
        self._offer("Add…", self._listed(additions_in, self._near(position)), None, position)

    def append(self, source: Element, position: QPoint | None = None) -> None:
        """Offer what can follow a node."""
        self._offer(f"After {source.name}…", self._listed(_after, source), source, position)

    def from_field(self, event: Element, label: str, position: QPoint | None = None) -> None:
        self._offer(f"From {label}…", self._listed(partial(additions_from_field, label=label), event), event, position)

    def of_kind(self, kind: Kind, position: QPoint | None = None) -> bool:
        """Add an element of a kind, and offer to link it to the node at the position, or else to the selected one.

        Return false if the canvas has no such addition.
        """
        view = self._view
        if position is None:
            node = view.flow_scene.nodes[view.selected_nodes[0]] if len(view.selected_nodes) == 1 else None
        else:
            node = view.hit(position).node
        source = node.element if node and not (node.is_ghost or node.members) else None
        linked = self._listed(_after, source) if source else []
        found = [entry for entry in (*linked, *self._listed(additions_in, self._near(position))) if entry.kind is kind]
        position = None if node else position
        if len(found) == 1:
            self._performer.add(found[0], None, self._point(position))
        elif found:
            self._offer(f"Add {kind.noun}…", found, source, position)
        return bool(found)

    def event_type(self, name: str, position: QPoint | None = None) -> None:
        self._bring(kinds.INBOUND, name, partial(subscriptions.subscribe_to_types, types=[name]), position)

    def log(self, path: Path, position: QPoint | None, on_added: Callable[[], object]) -> None:
        """Add inbound events for the events of a log, which is read in the background."""
        view, session, drawn = self._view, self._view.session, self._view.drawn_snapshot
        plan = planner(drawn, partial(_subscribe_to_log, path), self._near(position))

        def is_open() -> bool:
            return bool(session.current and session.model.path == drawn.path)

        def read(snapshot: ProjectSnapshot) -> None:
            self._performer.said.emit(f"Reading {path.name}…")
            self._reading.attempt(partial(plan, snapshot), partial(add, snapshot), refuse)

        def add(planned_on: ProjectSnapshot, edit: Edit) -> None:
            def planned(snapshot: ProjectSnapshot, *_near: Element) -> Edit:
                return snapshot.unless_changed(planned_on, edit)

            if not is_open():
                return
            session.catch_up()
            if session.snapshot.texts != planned_on.texts:
                read(session.snapshot)
                return
            is_drawn = view.isVisible() and view.catch_up()
            if self._bring(kinds.INBOUND, path.name, planned, position) if is_drawn else session.perform(planned):
                on_added()

        def refuse(error: InputError) -> None:
            self._performer.said.emit("")
            if not isinstance(error, NoDefinitionsFileError):
                session.refused.emit(str(error))
            elif is_open() and session.perform(_needing_definitions_file):
                read(session.snapshot)

        read(drawn)

    def paste(self, text: str, position: QPoint | None = None) -> None:
        """Add copied nodes, or else inbound events for the sample events in a text."""
        if not text.strip():
            self._performer.said.emit("There is nothing to paste. Copy nodes or sample events first.")
        elif selections.holds_nodes(text):
            self._bring(kinds.METRIC, "Pasting…", partial(selections.paste_nodes, text=text), position)
        else:
            self._bring(kinds.INBOUND, "Pasting…", partial(subscriptions.subscribe_to_samples, text=text), position)

    def _near(self, position: QPoint | None) -> Element:
        """Return the context nearest to a position, or else the one that the selection is in, or else the root."""
        drawn, point = self._view.drawn_snapshot, self._point(position)
        assert drawn.project
        if point is not None:
            bands = reversed(self._view.flow_scene.bands)  # An inner band comes after the one around it.
            distances = {band.holder: _distance(band.area, point) for band in bands if band.holder}
            if distances:
                return min(distances, key=distances.__getitem__)
        around = self._view.place_around()
        return drawn.project.model.nearest(around.address if around.file == drawn.path else ())

    def _listed(self, listing: Callable[[ProjectSnapshot, Element], list[Addition]], node: Element) -> list[Addition]:
        return offers(self._view.drawn_snapshot, listing, node)

    def _bring(
        self, kind: Kind, name: str, plan: Callable[[ProjectSnapshot, Element], Edit], position: QPoint | None
    ) -> bool:
        if self._view.is_empty:  # There is no picture yet that should hold still.
            self._view.lay_out_afresh()
            position = None
        addition = Addition(name, planner(self._view.drawn_snapshot, plan, self._near(position)), kind)
        return self._performer.add(addition, None, self._point(position))

    def _offer(
        self, prompt: str, additions: Sequence[Addition], source: Element | None, position: QPoint | None
    ) -> None:
        view, point = self._view, self._point(position)
        if not additions:
            self._performer.said.emit(f"Nothing can follow {source.name}." if source else "Nothing can be added here.")
            return
        # A node that ends a wire begins where the wire was dropped. Any other has its middle at the point.
        middle = (
            point + QPointF(view.flow_scene.nodes[source].area.width() / 2, 0)
            if source and point is not None
            else point
        )

        def find(query: str) -> list[PaletteEntry]:
            return [
                PaletteEntry(
                    icons.of_kind(addition.kind),
                    addition.label,
                    _detail(addition),
                    partial(self._performer.add, addition, source, middle),
                )
                for addition in matching(list(additions), query)
            ]

        if point is not None:
            corner = point + _BESIDE_WIRE
        elif source and (node := view.flow_scene.node_of(source)):
            view.reveal(node.area)
            corner = node.handle_point + _BESIDE_HANDLE
        else:
            corner = view.mapToScene(view.viewport().width() // 4, view.viewport().height() // 5)
        self._box.open(prompt, find, view.on_screen(corner))

    def _point(self, position: QPoint | None) -> QPointF | None:
        return None if position is None else self._view.mapToScene(position)


def _subscribe_to_log(log: Path, snapshot: ProjectSnapshot, near: Element) -> Edit:
    from bamstudio.importing.logs.subscription import subscribe_to_log  # It loads Polars, which takes a while.

    return subscribe_to_log(snapshot, near, log)


def _needing_definitions_file(snapshot: ProjectSnapshot) -> Edit:
    """Plan an edit that changes no text, but has the model create its file of event types if it lacks one."""
    return Edit(define(snapshot, []).label)


def _after(snapshot: ProjectSnapshot, source: Element) -> list[Addition]:
    """Return what can follow a node, with all that the mouse reaches by dragging a field."""
    additions = {addition.label: addition for addition in additions_after(snapshot, source)}
    for port in ports_of(snapshot, source) if source.kind is kinds.INBOUND else ():
        for addition in additions_from_field(snapshot, source, port.label):
            additions.setdefault(addition.label, addition)
    return list(additions.values())


def _detail(addition: Addition) -> str:
    """Return what the search shows beside an entry: what a bare kind is for, or else the kind if that is not plain."""
    kind = addition.kind
    return kind.help if addition.label == kind.label else "" if addition.label.startswith(kind.label) else kind.label


def _distance(area: QRectF, point: QPointF) -> float:
    across = max(area.left() - point.x(), 0, point.x() - area.right())
    return across + max(area.top() - point.y(), 0, point.y() - area.bottom())
