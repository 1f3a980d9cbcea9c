"""What all views share: the open models, the one selection, and the way to change a document."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.connectivity.classifiers import xslt_worker
from bamstudio.editing.edit import Place
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model.elements import Element
from bamstudio.project.formats.python_files import python_elements
from bamstudio.ui.kit.background import Background
from bamstudio.validation.problems import Problem
from bamstudio.workspace.open_model import OpenModel
from bamstudio.workspace.settings import UserSettings
from bamstudio.workspace.workspace import Workspace

_PAUSE_MILLISECONDS = 15
_FREEING_MILLISECONDS = 100


class Session(QObject):
    switched = Signal()
    """Another model is the current one, or a model was opened or closed."""
    edited = Signal()
    """A text changed, or was saved. The study may lag behind it."""
    analysed = Signal()
    selected = Signal(object)
    """Carries the view that made the selection, which need not follow it."""
    revealed = Signal(Problem)
    refused = Signal(str)
    stepped = Signal()
    """An edit other than a keystroke in a form is being made, undone or redone."""
    event_type_wanted = Signal()
    trusted = Signal()
    covered = Signal()
    probed = Signal()
    closing = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = Workspace()
        self.current: OpenModel | None = None
        self.place = Place(Path())
        self.is_indirect = False
        """The place only holds what the user chose, such as a folder, and so is not itself to be deleted."""
        self.live_values: dict[str, str] = {}
        """What the selected element's expressions come to in the simulation."""
        self._coverage: tuple[dict[Path, str], dict[str, tuple[int, int]]] = {}, {}
        self._trusted: set[Path] = set()
        """Folders. The settings remember them, if they can be written."""
        self._background = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._analyse_in_background)

    @property
    def model(self) -> OpenModel:
        assert self.current, "only views of an open model ask"
        return self.current

    @property
    def snapshot(self) -> ProjectSnapshot:
        return self.model.snapshot

    @property
    def element(self) -> Element | None:
        """The selected one, or the nearest to where it was."""
        return self.snapshot.nearest(self.place) if self.current else None

    @property
    def coverage(self) -> dict[str, tuple[int, int]]:
        """By an element's path, the outcomes that the tests saw and all that it has. An edit makes it void."""
        sources, counts = self._coverage
        return counts if counts and self.current and sources == self.snapshot.sources else {}

    @property
    def has_python(self) -> bool:
        return bool(self.current and self.snapshot.project and python_elements(self.snapshot.project))

    @property
    def needs_trust(self) -> bool:
        """Whether the model has Python code that the user has not yet let run."""
        if not self.has_python or self.model.path.parent in self._trusted:
            return False
        if UserSettings().trusts(self.model.path):
            self._trusted.add(self.model.path.parent)
        return self.model.path.parent not in self._trusted

    def trust(self) -> None:
        self._trusted.add(self.model.path.parent)
        UserSettings().trust(self.model.path)
        self.trusted.emit()

    def set_coverage(self, snapshot: ProjectSnapshot, counts: dict[str, tuple[int, int]]) -> None:
        self._coverage = snapshot.sources, counts
        self.covered.emit()

    def set_live_values(self, values: dict[str, str]) -> None:
        if values != self.live_values:
            self.live_values = values
            self.probed.emit()

    def switch_to(self, model: OpenModel | None, place: Place | None = None) -> None:
        self.current, self.is_indirect = model, False
        if model:
            model.current_snapshot()
            self.place = place or _first_place(model)
        self.switched.emit()
        self.edited.emit()
        self.analysed.emit()
        self.selected.emit(None)

    def select(self, place: Place, origin: object = None, is_indirect: bool = False) -> None:
        self.is_indirect = is_indirect
        self.place = place if place.file in self.snapshot.texts else Place(self.model.path)
        self.selected.emit(origin)

    def reveal(self, problem: Problem) -> None:
        finding = problem.finding
        self.select(Place.of(finding.element, finding.field) if finding else Place(problem.file))
        self.revealed.emit(problem)

    def perform(self, plan: EditPlanner) -> bool:
        """Make an edit as one step, or say why it cannot be made."""
        try:
            edit = self.model.perform(plan, self.place)
        except InputError as error:
            self.refused.emit(str(error))
            self.refresh()  # A control may be showing the choice that was refused.
            return False
        self.stepped.emit()
        self.refresh(edit.leads_to)
        return True

    def type(self, plan: EditPlanner, place: Place, run: Hashable) -> None:
        """Make the edit of one keystroke. Raises `InputError` for the field to show."""
        self.model.perform(plan, place, run)
        self._typed()

    def type_text(self, file: Path, text: str, run: Hashable, label: str = "Typing") -> None:
        self.stepped.emit()
        self.model.folder.rewrite(label, {file: text}, self.place, run)
        self._typed()

    def undo(self) -> None:
        self.stepped.emit()
        self.refresh(self.model.folder.history.undo().place)

    def redo(self) -> None:
        self.stepped.emit()
        self.refresh(self.model.folder.history.redo().place)

    def refresh(self, place: Place | None = None) -> None:
        """Bring every view up to date at once."""
        snapshot = self.model.current_snapshot()
        moves = place is not None and place.file in snapshot.texts
        if place and moves:
            self.place, self.is_indirect = place, False
        elif self.place.file not in snapshot.texts:
            self.place, moves = Place(snapshot.path), True
        self.edited.emit()
        self.analysed.emit()
        if moves:
            self.selected.emit(None)

    def catch_up(self) -> None:
        if self.current and self.current.is_stale:
            self.refresh()

    def close(self) -> None:
        self._pause.stop()
        self._background.close()
        self.closing.emit()
        xslt_worker.release()

    def _typed(self) -> None:
        self._background.cancel()
        self.edited.emit()
        self._pause.start()

    def _analyse_in_background(self) -> None:
        if self.current and self.current.is_stale:
            self._background.start(self.current.analysing(), partial(self._take_snapshot, self.current))

    def _take_snapshot(self, model: OpenModel, snapshot: ProjectSnapshot) -> None:
        if model is not self.current or not model.is_current(snapshot):
            self._pause.start()
            return
        # Freeing a large study takes a while, and can wait until the new one has been painted.
        QTimer.singleShot(_FREEING_MILLISECONDS, self, partial(id, model.snapshot))
        model.adopt(snapshot)
        self.analysed.emit()


def _first_place(model: OpenModel) -> Place:
    project = model.snapshot.project
    contexts = (element for element in (project.model.elements if project else ()) if element.context)
    return next(map(Place.of, contexts), Place(model.path))
