"""This module defines the view of the flow, in which the user selects and searches."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QToolTip

from bamstudio.editing.edit import Place
from bamstudio.editing.flow.ports import ports_of
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import FieldKind
from bamstudio.sentences.elements import summary
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.drawing import Drawing
from bamstudio.ui.flow.gestures.controls import Controls
from bamstudio.ui.flow.items import Hit
from bamstudio.ui.flow.marks import Ends, Layer, NodeMark
from bamstudio.ui.flow.selection import Selection, selected_in, selection_at
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session


class FlowView(Drawing):
    """The flow view shows the session's selection on the drawing, and changes it. Its `controls` take the input."""

    opened = Signal()
    """This is emitted when the user asks for the selected element's form."""
    ghost_chosen = Signal(object, QPoint)
    """This gives the `Hit` and the screen position of a click on a node or an edge that is only a ghost."""

    def __init__(self, session: Session, shows_whole: bool = True) -> None:
        super().__init__(session, shows_whole)
        self.node_commands: list[Callable[[Element], list[Command]]] = []
        """Each of these gives further commands for a node's context menu. Their keys act on the selected node."""
        self.controls = Controls(self)
        self._search = ""
        self._must_frame = False
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.DefaultContextMenu)
        self.redrawn.connect(self._show_samples)
        self.redrawn.connect(self.show_selection)
        session.selected.connect(self._follow)

    @property
    def selected_nodes(self) -> list[Element]:
        """Return the elements of the selected nodes. The last one is the session's selected element."""
        found = (self.flow_scene.node_of(element) for element in self._selected()[0])
        return list(dict.fromkeys(node.element for node in found if node and not node.is_ghost))

    @property
    def selected_edge(self) -> Ends | None:
        return self._selected()[1]

    def select(self, nodes: Sequence[Element], band: Element | None = None) -> None:
        """Select nodes. With none, the selection becomes the band, or else the context that it was in."""
        snapshot, element = self.session.snapshot, self.session.element
        if nodes:
            place = Place.of(nodes[-1].owner)
        else:
            around = band or (element and element.context)
            place = Place.of(around) if around else Place(snapshot.path)
        self.session.select(selection_at(place, snapshot, nodes), self, is_indirect=not nodes)

    def select_edge(self, ends: Ends) -> None:
        """Select an edge. Other views show its target, which is where the link is written."""
        selection = selection_at(Place.of(ends[1].owner), self.session.snapshot, edge=ends)
        self.session.select(selection, self, is_indirect=True)

    def hit(self, position: QPoint) -> Hit:
        return self.flow_scene.hit(self.mapToScene(position))

    def corner_of(self, element: Element) -> QPoint:
        """Return the screen position below an element's node, at which a popup about it opens."""
        node = self.flow_scene.node_of(element)
        return self.on_screen(node.area.bottomLeft() if node else self.visible_area.center())

    def on_screen(self, point: QPointF) -> QPoint:
        return self.viewport().mapToGlobal(self.mapFromScene(point))

    def set_expanded(self, elements: Sequence[Element], is_expanded: bool) -> None:
        """Show or hide the fields of inbound events."""
        expanded = {element for element, node in self.flow_scene.nodes.items() if node.is_expanded}
        self.flow_scene.set_expanded(expanded.union(elements) if is_expanded else expanded.difference(elements))
        self.set_contents(self.flow_scene.contents_rect)
        self._show_samples()

    def search(self, text: str) -> None:
        """Fade the nodes whose name and id do not contain this text."""
        self._search = text.strip().casefold()
        self.show_selection()

    def go_to_next_match(self) -> None:
        project, selected = self.session.snapshot.project, self.session.element
        if project and (
            found := [element for element in project.flow.graph if element.kind.is_listed and self._matches(element)]
        ):
            self.session.select(Place.of(found[(found.index(selected) + 1) % len(found) if selected in found else 0]))

    def show_selection(self) -> None:
        """Mark the selection and the matches of the search, and scroll to a selection that was made elsewhere."""
        if not self.is_current:
            return
        scene, place = self.flow_scene, self.session.place
        scene.select(self.selected_nodes, self.selected_edge)
        matches = (
            element for element, node in scene.nodes.items() if any(map(self._matches, (element, *node.members)))
        )
        scene.fade_all_but(set(matches) if self._search else None)
        if self._must_frame:
            self._must_frame = False
            if isinstance(place, Selection) and place.corner is not None:
                self.scroll_to(place.corner)
            else:
                self.reveal_selection()

    def reveal_selection(self) -> None:
        if nodes := self.selected_nodes:
            self.reveal(self.flow_scene.nodes[nodes[-1]].area)

    def showEvent(self, event: QShowEvent) -> None:
        self.centre = self.session.place
        super().showEvent(event)
        self._follow(None)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        QToolTip.showText(event.globalPos(), widgets.tooltip(self._describe(self.hit(event.pos()))), self)
        return True

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self.controls.gesture:
            self.controls.gesture.paint(painter)

    def _selected(self) -> tuple[list[Element], Ends | None]:
        if not (self.snapshot and self.is_current):
            return [], None
        return selected_in(self.snapshot, self.session.place, self.session.is_indirect)

    def _follow(self, origin: object) -> None:
        """Go to the selection, unless it was made here, where nodes must not jump away from under the pointer."""
        if origin is not self:
            self.centre, self._must_frame = self.session.place, True
        if self.isVisible():
            self.draw()
            self.show_selection()

    def _show_samples(self) -> None:
        marks = {}
        for element, node in self.flow_scene.nodes.items():
            if self.snapshot and node.is_expanded and element.kind is kinds.INBOUND and not node.is_ghost:
                samples = {port.label: port.sample for port in ports_of(self.snapshot, element)}
                marks[element] = NodeMark(samples={port.path: samples.get(port.name, "") for port in node.ports})
        self.flow_scene.set_layer("samples", Layer(marks))

    def _describe(self, hit: Hit) -> str:
        if not (hit.node and self.snapshot and self.snapshot.project) or hit.node.is_ghost:
            return ""
        if hit.port:
            return f"{hit.port.name}: {hit.port.type}" if hit.port.type else hit.port.name
        if hit.node.members:
            return "\n".join(member.name for member in hit.node.members)
        owner = hit.node.element.owner
        written = [
            f"{field.label}: {' '.join(text.split())}"
            for part in owner.walk()
            for field, text in part.texts.items()
            if field.kind is FieldKind.EXPRESSION
        ]
        problems = (problem.message for problem in self.snapshot.problems_of(owner))
        badges = (badge.description for badge in hit.node.mark.badges if badge.description)
        return "\n".join([summary(owner, self.snapshot.project.causes), *written, *problems, *badges])

    def _matches(self, element: Element) -> bool:
        return self._search in f"{element.name} {element.id}".casefold()
