"""The session holds what all views share: the open models, the one selection, and the way to change a document."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from bamstudio.connectivity.classifiers import xslt_worker
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model.elements import Element
from bamstudio.project.formats.python_files import python_elements
from bamstudio.ui.kit.background import Background
from bamstudio.ui.testing.test_run import TestRun
from bamstudio.validation.problems import FailedTest, Problem
from bamstudio.workspace.open_model import OpenModel
from bamstudio.workspace.settings import UserSettings
from bamstudio.workspace.workspace import Workspace

_ANALYSIS_DELAY_MILLISECONDS = 15
_FREEING_MILLISECONDS = 100


class Session(QObject):
    """A session holds the open models and the selection, applies edits, and signals each change to the views."""

    switched = Signal()
    """This is emitted when another model becomes the current one, or a model is opened or closed."""
    opened = Signal()
    """This is emitted when the user has opened a model, after it has become the current one."""
    edited = Signal()
    """This is emitted when a text changes or is saved. The snapshot may lag behind the text."""
    analysed = Signal()
    """This is emitted when an up-to-date snapshot is ready for the views to show."""
    selected = Signal(object)
    """This is emitted when the selection changes. It carries the view that changed it, which need not follow it."""
    revealed = Signal(Problem)
    """This asks the views to show where a problem is."""
    refused = Signal(str)
    """This carries the error message of an edit or command that could not be carried out."""
    stepped = Signal()
    """This is emitted when an edit other than a keystroke in a form is made, undone or redone."""
    edits_due = Signal()
    """This asks the canvas to make now the edits that wait for an analysis, since what follows must come after them."""
    ready_for_edit = Signal()
    """This is emitted in place of `analysed` while `expects_edit` is true."""
    event_type_wanted = Signal()
    case_wanted = Signal(object, str)
    """This asks the simulator to show a rule's case, and to explain the value with this id."""
    tests_added = Signal(Path, str)
    """This is emitted with a new scenario file whose tests the program has written, and a notice about it."""
    example_wanted = Signal(Element)
    """This asks for a search for events that make a trigger, an outbound event or a rule happen."""
    failure_wanted = Signal(object)
    """This asks for the `FailureSite` of a test to be shown."""
    trusted = Signal()
    covered = Signal()
    """This is emitted when new test coverage is available."""
    probed = Signal()
    """This is emitted when `live_values` changes."""
    closing = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = Workspace()
        self.current: OpenModel | None = None
        self.place = Place(Path())
        self.is_indirect = False
        """This is true if the place only contains what the user chose, such as a folder, and must not be deleted."""
        self.expects_edit = False
        """This is true while the canvas has edits waiting, so that the views can skip the states in between."""
        self.live_values: dict[str, str] = {}
        """This maps each expression of the selected element to its value in the simulation."""
        self._coverage: tuple[dict[Path, str], dict[str, tuple[int, int]]] = {}, {}
        self._trusted: set[Path] = set()
        """These are the folders whose Python code may run. The settings remember them too, if they can be written."""
        self._background = Background(self)
        self._analysis_timer = QTimer(self, singleShot=True, interval=_ANALYSIS_DELAY_MILLISECONDS)
        self._analysis_timer.timeout.connect(self._analyse_in_background)
        self.tests = TestRun(self)

    @property
    def model(self) -> OpenModel:
        assert self.current, "only views of an open model ask"
        return self.current

    @property
    def snapshot(self) -> ProjectSnapshot:
        return self.model.snapshot

    @property
    def element(self) -> Element | None:
        """Return the selected element or, if it is gone, the one nearest to where it was."""
        return self.snapshot.nearest(self.place) if self.current else None

    @property
    def coverage(self) -> dict[str, tuple[int, int]]:
        """Map each element's path to how many outcomes the tests saw and how many it has. An edit empties the map."""
        sources, counts = self._coverage
        return counts if counts and self.current and sources == self.snapshot.sources else {}

    @property
    def problems(self) -> list[Problem]:
        """Return the current model's failed tests, which warnings must not push out of sight, and its problems."""
        return [*self.tests.problems, *self.snapshot.problems] if self.current else []

    @property
    def has_python(self) -> bool:
        return bool(self.current and self.snapshot.project and python_elements(self.snapshot.project))

    @property
    def needs_trust(self) -> bool:
        """Return whether the model has Python code that the user has not yet allowed to run."""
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
        self.edits_due.emit()
        self.current, self.is_indirect = model, False
        if model:
            model.current_snapshot()
            self.place = place or _first_place(model)
        self.switched.emit()
        self.edited.emit()
        self.analysed.emit()
        self.selected.emit(None)

    def select(self, place: Place, origin: object = None, is_indirect: bool = False) -> None:
        """Move the selection to a place. `origin` is the view that asks for it."""
        self.is_indirect = is_indirect
        self.place = place if place.file in self.snapshot.texts else Place(self.model.path)
        self.selected.emit(origin)

    def reveal(self, problem: Problem) -> None:
        """Select the element or file that has the problem, and ask the views to show it."""
        if isinstance(problem, FailedTest):
            self.failure_wanted.emit(self.tests.problems[problem])
            return
        finding = problem.finding
        self.select(Place.of(finding.element, finding.field) if finding else Place(problem.file))
        self.revealed.emit(problem)

    def perform(self, plan: EditPlanner) -> bool:
        """Make an edit as one undo step and return True, or emit `refused` with the reason and return False."""
        self.edits_due.emit()
        try:
            edit = self.model.perform(plan, self.place)
        except InputError as error:
            self.refused.emit(str(error))
            self.refresh()  # A control may be showing the choice that was refused.
            return False
        self.stepped.emit()
        self.refresh(edit.leads_to)
        return True

    def add_tests(self, name: str, text: str, summary: str = "") -> Path:
        """Add a scenario's text to the project as one undo step, in a new file called after `name`, and return that.

        The user is told `summary`, and the name of the file.
        """
        self.edits_due.emit()
        file = self.model.add_tests(name, text, self.place)
        self.stepped.emit()
        self.refresh(Place(file))
        self.tests_added.emit(file, f"{summary} {file.name} is added to the project, and is saved with it.".strip())
        return file

    def begin(self, plan: EditPlanner, place: Place) -> Edit:
        """Make an edit as one undo step, and analyse it in the background. Raises `InputError` if it is refused."""
        edit = self.model.perform(plan, place)
        self.stepped.emit()
        self._typed()
        return edit

    def type(self, plan: EditPlanner, place: Place, run: Hashable) -> None:
        """Make the edit of one keystroke, or raise `InputError` for the field to show.

        Consecutive keystrokes with the same `run` form one undo step.
        """
        self.model.perform(plan, place, run)
        self._typed()

    def type_text(self, file: Path, text: str, run: Hashable, label: str = "Typing") -> None:
        """Replace the whole text of a file after a keystroke, and analyse it in the background."""
        self.stepped.emit()
        self.model.folder.rewrite(label, {file: text}, self.place, run)
        self._typed()

    def undo(self) -> None:
        self.refresh(self.begin_undo())

    def redo(self) -> None:
        self.refresh(self.begin_undo(is_redo=True))

    def begin_undo(self, is_redo: bool = False) -> Place | None:
        """Undo or redo a step, if there is one, and return its place. The result is analysed in the background."""
        self.edits_due.emit()
        history = self.model.folder.history
        if (history.redo_label if is_redo else history.undo_label) is None:
            return None
        self.stepped.emit()
        place = self.model.folder.undo(is_redo)
        self._typed()
        return place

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
        """Analyse the current model now if its snapshot lags behind the text."""
        self.edits_due.emit()
        if self.current and self.current.is_stale:
            self.refresh()

    def close(self) -> None:
        self._analysis_timer.stop()
        self._background.close()
        self.closing.emit()
        xslt_worker.release()

    def _typed(self) -> None:
        self._background.cancel()
        self.edited.emit()
        self._analysis_timer.start()

    def _analyse_in_background(self) -> None:
        if self.current and self.current.is_stale:
            self._background.start(self.current.analysing(), partial(self._take_snapshot, self.current))

    def _take_snapshot(self, model: OpenModel, snapshot: ProjectSnapshot) -> None:
        if model is not self.current or not model.is_current(snapshot):
            self._analysis_timer.start()
            return
        # Freeing a large snapshot takes a while, and can wait until the new one has been painted.
        QTimer.singleShot(_FREEING_MILLISECONDS, self, partial(id, model.snapshot))
        model.adopt(snapshot)
        (self.ready_for_edit if self.expects_edit else self.analysed).emit()


def _first_place(model: OpenModel) -> Place:
    project = model.snapshot.project
    contexts = (element for element in (project.model.elements if project else ()) if element.context)
    return next(map(Place.of, contexts), Place(model.path))
