"""This module makes the canvas's edits in turn, each on the analysis of the one before it."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.ui.kit.background import Background
from bamstudio.ui.session import Session


class Step(NamedTuple):
    """A step is the edit of one gesture."""

    plan: EditPlanner
    before: Callable[[ProjectSnapshot], Place]
    """This returns the place that an undo restores."""
    made: list[Edit]
    """This gets the edit once it has been made."""


class EditQueue(QObject):
    """This queue plans and analyses in the background, until the session needs all of its edits at once."""

    came_to_nothing = Signal()
    """This is emitted when a step was refused, or changed no text."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._steps: deque[Step] = deque()
        self._background = Background(self)
        session.edits_due.connect(self._take_all)
        session.analysed.connect(self.go_on)
        session.ready_for_edit.connect(self.go_on)
        session.closing.connect(self._background.close)

    def add(self, step: Step) -> None:
        self._steps.append(step)
        self._session.expects_edit = True
        self._session.edited.emit()  # There is now something to undo and to save.

    def go_on(self) -> None:
        """Begin to plan the next step, if the model is ready for it."""
        if self._steps and not (self._background.is_busy or self._session.model.is_stale):
            snapshot = self._session.snapshot
            planning = partial(self._steps[0].plan, snapshot)
            # A refused plan is tried again by the model, which can mend some causes and reports the rest.
            self._background.attempt(planning, partial(self._take_planned, snapshot), partial(self._take_planned, None))

    def _take_planned(self, planned_on: ProjectSnapshot | None, outcome: Edit | InputError) -> None:
        plan = self._steps[0].plan
        self._take(lambda snapshot: outcome if snapshot is planned_on and isinstance(outcome, Edit) else plan(snapshot))
        self.go_on()

    def _take_all(self) -> None:
        self._background.cancel()
        while self._steps:
            self._take(self._steps[0].plan)

    def _take(self, plan: EditPlanner) -> None:
        session, step = self._session, self._steps.popleft()
        session.expects_edit = bool(self._steps)
        try:
            step.made.append(session.begin(plan, step.before(session.model.current_snapshot())))
        except InputError as error:
            session.refused.emit(str(error))
        if not (session.model.is_stale or self._steps):
            session.refresh()
            self.came_to_nothing.emit()
