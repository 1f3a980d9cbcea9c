"""This module defines the view of the flow, in which the user selects and searches."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QToolTip

from bamstudio.editing.edit import Place
from bamstudio.editing.flow.ports import ports_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.sentences.elements import summary
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.drawing import Drawing
from bamstudio.ui.flow.gestures.controls import Controls
from bamstudio.ui.flow.items import BandItem, Hit
from bamstudio.ui.flow.marks import Ends, Layer, NodeMark
from bamstudio.ui.flow.painting import MIN_ZOOM_FOR_CAPTIONS
from bamstudio.ui.flow.selection import Chosen, Selection, chosen_in, selection_of
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session

_TITLE_WIDTH, _TITLE_HEIGHT = 240, 32


class FlowView(Drawing):
    """The flow view shows the session's selection on the drawing, and changes it. Its `controls` take the input."""

    opened = Signal()
    """This is emitted when the user asks for the selected element's form."""
    fields_toggled = Signal()
    ghost_chosen = Signal(object, QPoint)
    """This gives the `Hit` and the screen position of a click on a node or an edge that is only a ghost."""

    def __init__(self, session: Session, shows_whole: bool = True) -> None:
        super().__init__(session, shows_whole)
        self.node_commands: list[Callable[[Element], list[Command]]] = []
        """Each of these gives further commands for a node's context menu. Their keys act on the selected node."""
        self.controls = Controls(self)
        self._search = ""
        self._must_frame = False
        self._chosen: Chosen | None = Chosen()
        """This is the selection on the present drawing, or None if it is something that only a later one shows."""
        self._select_when_drawn: Callable[[], object] | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.DefaultContextMenu)
        self.redrawn.connect(self._show_samples)
        self.redrawn.connect(self._take_drawing)
        session.selected.connect(self._follow)

    @property
    def drawn_snapshot(self) -> ProjectSnapshot:
        assert self.snapshot, "a gesture begins only on a drawing"
        return self.snapshot

    @property
    def is_behind(self) -> bool:
        """Return whether the model has changed since it was drawn, or is about to."""
        return not self.is_current or self.session.model.is_stale or self.session.expects_edit

    @property
    def is_empty(self) -> bool:
        """Return whether the model has no node, or only the key that a new model begins with."""
        nodes = self.flow_scene.nodes
        return len(nodes) < 2 and all(node.kind is kinds.METRIC and node.flag(fields.IS_KEY) for node in nodes)

    @property
    def is_selection_drawn(self) -> bool:
        return self._chosen is not None

    @property
    def chosen(self) -> Chosen:
        return self._chosen or Chosen()

    @property
    def selected_nodes(self) -> list[Element]:
        """Return the elements of the selected nodes. The last one is the session's selected element."""
        found = map(self.flow_scene.node_of, self.chosen.nodes)
        return list(dict.fromkeys(node.element for node in found if node and not node.is_ghost))

    @property
    def selected_edge(self) -> Ends | None:
        edge = self.chosen.edge
        return edge if edge and self.flow_scene.edge_between(*edge) else None

    def get_ready(self, needs_selection: bool = False) -> bool:
        """Prepare for a gesture, and return whether there is a drawing for it to act on.

        A large model takes long to analyse, so its last drawing serves, unless that lacks a selection that is needed.
        """
        is_same_model = self.snapshot and self.session.current and self.snapshot.path == self.session.model.path
        if is_same_model and self.is_large and (self.is_selection_drawn or not needs_selection):
            return True
        return self.catch_up()

    def members_of(self, nodes: Iterable[Element]) -> list[Element]:
        """Return the elements of nodes, with the members of folded nodes in place of those."""
        items = (self.flow_scene.nodes[element] for element in nodes)
        return [member for item in items for member in item.members or (item.element,)]

    def select(self, nodes: Sequence[Element], band: Element | None = None) -> None:
        self.choose(Chosen(self.members_of(nodes)), band)

    def select_edge(self, ends: Ends) -> None:
        self.choose(Chosen(edge=ends))

    def choose(self, chosen: Chosen, band: Element | None = None) -> None:
        """Select elements of the drawing. With none, the selection becomes the band, or the context that it was in."""
        around, self._chosen, self._select_when_drawn = self.place_around(), chosen, None
        self.show_selection()
        if self.is_behind and (chosen.nodes or chosen.edge):
            drawn = self.drawn_snapshot
            self._select_when_drawn = lambda: self.choose(chosen.carried(drawn, self.drawn_snapshot))
            return
        self.viewport().repaint()  # The form takes longer to follow.
        place = Place.of(band) if band else around
        self.session.select(selection_of(chosen, place), self, is_indirect=not chosen.nodes)

    def select_when_drawn(self, select: Callable[[], object]) -> None:
        """Call a function that selects, once the model is drawn as it then is. Any other selection cancels that."""
        self._chosen, self._select_when_drawn = None, select

    def place_around(self) -> Place:
        """Return the place of the context that the selection is in, or else of the model."""
        element = self.chosen.nodes[-1] if self.chosen.nodes else self.session.element
        return Place.of(element.context) if element and element.context else Place(self.session.model.path)

    def must_stay(self) -> bool:
        return self.controls.is_busy or self.session.expects_edit or self.session.model.is_stale

    def hit(self, position: QPoint) -> Hit:
        """Return what lies at a position. The title of a band counts as its label."""
        point = self.mapToScene(position)
        hit = self.flow_scene.hit(point)
        if hit.node and self.zoom < MIN_ZOOM_FOR_CAPTIONS:  # Its fields and its arrow are not drawn.
            return hit._replace(port=None, is_toggle=False)
        is_bare = hit.band and hit.band.holder and not (hit.node or hit.edge or hit.group)
        return hit._replace(is_label=True) if is_bare and hit.band and title_area(hit.band).contains(point) else hit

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
        self.fields_toggled.emit()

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
        scene, place = self.flow_scene, self.session.place
        scene.select(self.selected_nodes, self.selected_edge)
        matches = (
            element for element, node in scene.nodes.items() if any(map(self._matches, (element, *node.members)))
        )
        scene.fade_all_but(set(matches) if self._search else None)
        if self._must_frame and self.is_current:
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
        if self.is_empty and not self.is_current:  # The model was begun in other views.
            self.lay_out_afresh()
        super().showEvent(event)
        self._follow(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # The selection must not move on while the user is typing in the form.
        if self._select_when_drawn and not self.controls.is_busy:
            QTimer.singleShot(0, self, self.catch_up)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        QToolTip.showText(event.globalPos(), widgets.tooltip(self._describe(self.hit(event.pos()))), self)
        return True

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        self.controls.paint(painter)

    def _follow(self, origin: object) -> None:
        """Go to the selection, unless it was made here, where nodes must not jump away from under the pointer."""
        if origin is not self:
            self.centre, self._must_frame = self.session.place, True
            self._chosen = self._select_when_drawn = None
            if self.isVisible():
                self.draw()
                self._read_selection()

    def _take_drawing(self) -> None:
        select, self._select_when_drawn, self._chosen = self._select_when_drawn, None, None
        if select:
            select()
        else:
            self._read_selection()

    def _read_selection(self) -> None:
        if self.is_current:
            self._chosen = chosen_in(self.drawn_snapshot, self.session.place, self.session.is_indirect)
            self.show_selection()

    def _show_samples(self) -> None:
        marks = {}
        for element, node in self.flow_scene.nodes.items():
            if self.snapshot and node.is_expanded and element.kind is kinds.INBOUND and not node.is_ghost:
                samples = {port.label: port.sample for port in ports_of(self.snapshot, element)}
                marks[element] = NodeMark(samples={port.path: samples.get(port.name, "") for port in node.ports})
        self.flow_scene.set_layer("field samples", Layer(marks))  # By its name, it lies under the run's values.

    def _describe(self, hit: Hit) -> str:
        if not (hit.node and self.snapshot and self.snapshot.project) or hit.node.is_ghost:
            return ""
        if hit.port:
            return f"{hit.port.name}: {hit.port.type}" if hit.port.type else hit.port.name
        if hit.node.members:
            return "\n".join(member.name for member in hit.node.members)
        owner = hit.node.element.owner
        cut_short = [] if hit.node.node.has_whole_caption else [hit.node.detail]
        problems = (problem.message for problem in self.snapshot.problems_of(owner))
        badges = (badge.description for badge in hit.node.mark.badges if badge.description)
        return "\n".join([summary(owner, self.snapshot.project.causes), *cut_short, *problems, *badges])

    def _matches(self, element: Element) -> bool:
        return self._search in f"{element.name} {element.id}".casefold()


def title_area(band: BandItem) -> QRectF:
    return QRectF(band.area.left(), band.area.top(), _TITLE_WIDTH, _TITLE_HEIGHT)
