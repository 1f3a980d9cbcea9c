"""This module keeps the flow drawing in step with the model and the selection."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QPoint, QTimer, Signal
from PySide6.QtGui import QFont, QShowEvent
from PySide6.QtWidgets import QApplication

from bamstudio.editing.edit import Place
from bamstudio.editing.edits.flow_links import link_choices
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import FieldKind
from bamstudio.sentences.elements import summary
from bamstudio.ui.actions.commands import Command
from bamstudio.ui.flow.canvas import Canvas
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.scene import FlowScene
from bamstudio.ui.kit.background import Background
from bamstudio.ui.quick_fix_menu import show_offers
from bamstudio.ui.session import Session
from bamstudio.validation.problems import worst

_MAX_FOREGROUND_ELEMENTS = 600
_SLICE_SECONDS = 0.02


class FlowView(Canvas):
    """The flow view draws the flow around the selection, or its whole context, and links nodes on a drag.

    A large model is laid out in the background.
    """

    redrawn = Signal()
    """This is emitted after each drawing, when `drawn` and `snapshot` are new. Layers of marks are set then."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.node_commands: list[Callable[[Element], list[Command]]] = []
        """Each of these gives further commands for a node's context menu. Their keys act on the selected node."""
        self._session = session
        self._centre = session.place
        self._shows_whole = self._must_frame = False
        self._search = ""
        self._wanted: tuple[ProjectSnapshot, Element] | None = None
        self.drawn: FlowScene | None = None
        self.snapshot: ProjectSnapshot | None = None
        """This is the project snapshot from which the current drawing was made."""
        self._background = Background(self)
        self._slices = QTimer(self, singleShot=True, interval=0)
        self._slices.timeout.connect(self._fill_some)
        self._pending: tuple[ProjectSnapshot, FlowScene, Iterator[None]] | None = None
        self.clicked.connect(lambda element: session.select(Place.of(element.owner), self))
        self.link_begun.connect(self._show_targets)
        self.link_ended.connect(self._link)
        session.analysed.connect(self._draw)
        session.selected.connect(self._follow)
        session.covered.connect(self._mark)
        session.closing.connect(self._background.close)

    @property
    def centre(self) -> Element | None:
        """Return the element around which the flow is drawn, or None if there is no model to draw."""
        snapshot = self._session.snapshot if self._session.current else None
        outline = snapshot.outlines.get(snapshot.path) if snapshot else None
        return (
            outline.nearest(self._centre.address if self._centre.file == outline.path else ()).owner
            if outline
            else None
        )

    def corner_of(self, element: Element) -> QPoint:
        """Return the screen position below an element's node, at which a popup about it opens."""
        node = self.drawn.nodes.get(element) if self.drawn else None
        return self.viewport().mapToGlobal(self.mapFromScene(node.area.bottomLeft()) if node else QPoint())

    def show_whole(self, shows_whole: bool) -> None:
        """Switch between drawing the whole context and drawing only the flow around the selection."""
        self._shows_whole = shows_whole
        self._follow(None)

    def search(self, text: str) -> None:
        """Fade the nodes whose name and id do not contain this text."""
        self._search = text.strip().casefold()
        self._mark()

    def go_to_next_match(self) -> None:
        """Select the next element that matches the search, in the whole model and not only in the drawing."""
        project, selected = self._session.snapshot.project, self._session.element
        if project and (
            found := [element for element in project.flow.graph if element.kind.is_listed and self._matches(element)]
        ):
            self._session.select(Place.of(found[(found.index(selected) + 1) % len(found) if selected in found else 0]))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow(None)

    def describe(self, element: Element) -> str:
        assert self.snapshot is not None
        owner = element.owner
        written = [
            f"{field.label}: {' '.join(text.split())}"
            for part in owner.walk()
            for field, text in part.texts.items()
            if field.kind is FieldKind.EXPRESSION
        ]
        sentence = [summary(owner, self.snapshot.project.causes)] if self.snapshot.project else []
        return "\n".join([*sentence, *written, *(problem.message for problem in self.snapshot.problems_of(owner))])

    def _follow(self, origin: object) -> None:
        """Centre the drawing on the selection, unless it was made by a click in the drawing.

        That exception keeps nodes from jumping away from under the pointer.
        """
        if origin is not self:
            self._centre, self._must_frame = self._session.place, True
        self._draw()

    def _draw(self) -> None:
        if not (self.isVisible() and (centre := self.centre)):
            return
        snapshot = self._session.snapshot
        wanted = snapshot, centre.context or centre if self._shows_whole else centre
        if wanted == self._wanted:
            self._mark()
            return
        self._wanted, self._pending = wanted, None
        work = partial(_picture, *wanted, QApplication.font())
        if len(snapshot.outlines[snapshot.path].elements) > _MAX_FOREGROUND_ELEMENTS:
            self._background.start(work, partial(self._build_scene, snapshot, _SLICE_SECONDS))
        else:
            self._background.cancel()
            self._build_scene(snapshot, float("inf"), work())

    def _build_scene(self, snapshot: ProjectSnapshot, seconds: float, picture: Picture) -> None:
        scene = FlowScene(picture)
        self._pending = snapshot, scene, scene.add_items()
        self._fill_some(seconds)

    def _fill_some(self, seconds: float = _SLICE_SECONDS) -> None:
        """Add items to the pending scene for at most this many seconds, and show it once it is complete."""
        if self._pending is None:
            return
        snapshot, scene, steps = self._pending
        deadline = time.monotonic() + seconds
        if any(time.monotonic() > deadline for _ in steps):
            self._slices.start()
            return
        for element, node in scene.nodes.items():
            node.severity = worst(snapshot.problems_of(element))
        is_same = self.drawn and [element.address for element in self.drawn.nodes] == [
            element.address for element in scene.nodes
        ]
        self.setScene(scene)
        self._pending, self.drawn, self.snapshot = None, scene, snapshot
        if self._must_frame and not is_same:
            self.fit_readably()
            self.centerOn(0, 0)
        self._mark()
        self.redrawn.emit()

    def _mark(self) -> None:
        """Refresh the notes, highlights and fading of the current drawing."""
        scene, element = self.drawn, self._session.element
        if scene is None or self._wanted is None or self._wanted[0] is not self.snapshot:
            return
        self._annotate(scene)
        scene.fade_all_but(set(filter(self._matches, scene.nodes)) if self._search else None)
        if self._must_frame and element and (node := scene.nodes.get(element.owner)):
            self.ensureVisible(node, 120, 80)
            self._must_frame = False

    def _annotate(self, scene: FlowScene) -> None:
        selected = self._session.element
        for element, node in scene.nodes.items():
            seen, total = self._session.coverage.get(element.path, (0, 0))
            node.note = f"{seen}/{total}" if total else ""
            node.note_colour = "muted" if seen == total else "error"
        scene.choose(selected and selected.owner)

    def _matches(self, element: Element) -> bool:
        return self._search in f"{element.name} {element.id}".casefold()

    def _show_targets(self, source: Element) -> None:
        if self.drawn and (snapshot := self.snapshot):
            self.drawn.fade_all_but(
                {source, *(candidate for candidate in self.drawn.nodes if link_choices(snapshot, source, candidate))}
            )

    def _link(self, source: Element, target: Element | None, position: QPoint) -> None:
        self._mark()
        if target is None or target is source or self.snapshot is None:
            return
        choices = link_choices(self.snapshot, source, target)
        if len(choices) == 1:
            self._session.perform(choices[0].plan)
        elif choices:
            show_offers(self._session, choices, self, self.viewport().mapToGlobal(position))
        else:
            self._session.refused.emit(f"No further link can lead from {source.name} to {target.name}.")


def _picture(snapshot: ProjectSnapshot, centre: Element, font: QFont) -> Picture:
    assert snapshot.project
    return Picture(snapshot.project, snapshot.project.flow.showing(centre), font)
