"""This module keeps the flow's scene in step with the model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model.elements import Element
from bamstudio.ui.flow.canvas import Canvas
from bamstudio.ui.flow.marks import Ghosts, Layer, NodeMark
from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.scene import FlowScene
from bamstudio.ui.flow.scene_items import SceneItems
from bamstudio.ui.kit.background import Background
from bamstudio.ui.session import Session
from bamstudio.validation.problems import worst

_MAX_FOREGROUND_ELEMENTS = 600
_RETRY_MILLISECONDS = 20


class Drawing(Canvas):
    """A drawing shows the whole model, or the flow around the selection. A large one is laid out in the background."""

    redrawn = Signal()
    """This is emitted after each drawing, when `drawn` and `snapshot` are new. Layers of marks are set then."""

    def __init__(self, session: Session, shows_whole: bool) -> None:
        super().__init__(has_room=shows_whole)
        self.session, self.shows_whole = session, shows_whole
        self.flow_scene = FlowScene()
        self.snapshot: ProjectSnapshot | None = None
        """This is the project snapshot from which the current drawing was made."""
        self.centre = session.place
        """The flow is drawn around this place, unless the whole model is shown."""
        self._wanted: tuple[ProjectSnapshot, Element | None] | None = None
        self._ghosts = Ghosts()
        self._unfolded: frozenset[str] = frozenset()
        self._starts_afresh = self._refolds = self._is_on_its_way = False
        self._pictures: dict[Path, Picture] = {}
        """This has the last picture of each open model, from which the next one departs as little as it can."""
        self._background = Background(self)
        self.setScene(self.flow_scene)
        session.analysed.connect(self.draw)
        session.covered.connect(self._show_coverage)
        session.closing.connect(self._background.close)

    @property
    def drawn(self) -> FlowScene | None:
        """Return the scene, or None until the first picture is in it."""
        return self.flow_scene if self.snapshot else None

    @property
    def is_current(self) -> bool:
        return self.session.current is not None and self.snapshot is self.session.snapshot

    @property
    def is_large(self) -> bool:
        project = self.session.snapshot.project
        return project is not None and len(project.model.elements) > _MAX_FOREGROUND_ELEMENTS

    def must_stay(self) -> bool:
        """Return whether a picture that was made in the background has to wait before it replaces the present one."""
        return False

    def catch_up(self) -> bool:
        """Draw the model as it is now, so that a gesture acts on what it points at. Return whether there is one."""
        self.session.catch_up()
        if not self.is_current or self._is_on_its_way:
            self._wanted = None
            self.draw(at_once=True)
        return self.is_current

    def set_ghosts(self, ghosts: Ghosts) -> None:
        if ghosts != self._ghosts:
            self._ghosts = ghosts
            self.draw_again()

    def lay_out_afresh(self) -> None:
        """Let the next drawing ignore where the nodes are now."""
        self._starts_afresh, self._wanted = True, None

    def set_folded(self, chain: str, is_folded: bool) -> None:
        self._unfolded = self._unfolded - {chain} if is_folded else self._unfolded | {chain}
        self._refolds = is_folded
        self.draw_again()

    def draw(self, at_once: bool = False) -> None:
        snapshot = self.session.snapshot if self.session.current else None
        if not (self.isVisible() and snapshot and snapshot.project):
            return
        address = self.centre.address if self.centre.file == snapshot.path else ()
        centre = None if self.shows_whole else snapshot.project.model.nearest(address).owner
        if (snapshot, centre) == self._wanted:
            return
        self._wanted = snapshot, centre
        picture, prepare = self._picturing(snapshot, centre), self.flow_scene.preparing()
        if self.is_large and not at_once:
            self._is_on_its_way = True
            self._background.start(lambda: prepare(picture()), partial(self._show_when_free, self._wanted))
        else:
            self._background.cancel()
            self._show(snapshot, prepare(picture()))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.draw()

    def draw_again(self) -> None:
        self._wanted = None
        self.draw()

    def _picturing(self, snapshot: ProjectSnapshot, centre: Element | None) -> Callable[[], Picture]:
        """Return a function that makes the picture, and that any thread may call."""
        project, font = snapshot.project, QApplication.font()
        assert project
        if centre:
            return lambda: Picture(project, project.flow.showing(centre), font)
        return partial(
            Picture,
            project,
            None,
            font,
            arrangement=snapshot.arrangement,
            earlier=None if self._starts_afresh else self._pictures.get(snapshot.path),
            unfolded=self._unfolded,
            refold=self._refolds,
            ghosts=self._ghosts,
        )

    def _show_when_free(self, wanted: tuple[ProjectSnapshot, Element | None], items: SceneItems) -> None:
        if wanted is not self._wanted:
            return
        if not self.session.current or wanted[0] is not self.session.snapshot:
            self._wanted = None
        elif self.must_stay():
            QTimer.singleShot(_RETRY_MILLISECONDS, self, partial(self._show_when_free, wanted, items))
        else:
            self._show(wanted[0], items)

    def _show(self, snapshot: ProjectSnapshot, items: SceneItems) -> None:
        scene = self.flow_scene
        is_same_model = self.snapshot is not None and self.snapshot.path == snapshot.path
        keys = [node.key for node in scene.nodes.values()]
        scene.show_items(items, animate=is_same_model and self.shows_whole)
        still_open = {model.path for model in self.session.workspace.models}
        self._pictures = {path: kept for path, kept in self._pictures.items() if path in still_open}
        self.snapshot, self._pictures[snapshot.path] = snapshot, items.picture
        self.set_contents(scene.contents_rect)
        is_other_part = not self.shows_whole and keys != [node.key for node in scene.nodes.values()]
        if not (is_same_model and keys) or is_other_part or self._starts_afresh:
            self.fit_readably()
        self._starts_afresh = self._refolds = self._is_on_its_way = False
        owners = {problem.finding.element.owner for problem in snapshot.problems if problem.finding}
        severities = {owner: worst(snapshot.problems_of(owner)) for owner in owners}
        scene.set_severities({owner: severity for owner, severity in severities.items() if severity})
        self._show_coverage()
        self.redrawn.emit()

    def _show_coverage(self) -> None:
        counts, marks = self.session.coverage, {}
        for element in self.flow_scene.nodes if counts else ():
            seen, total = counts.get(element.path, (0, 0))
            if total:
                marks[element] = NodeMark(f"{seen}/{total}", "muted" if seen == total else "error")
        self.flow_scene.set_layer("coverage", Layer(marks))
