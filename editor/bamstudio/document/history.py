"""All changes to documents go through this module, which gives a project a single undo history."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from bamstudio.document.document import Document
from bamstudio.document.text import Replacement, splice

Changes = Mapping[Document, Sequence[Replacement]]
Place = TypeVar("Place")


@dataclass
class UndoStep(Generic[Place]):
    """An undo step holds the replacements that undo or redo one edit, which may span several documents."""

    label: str
    changes: list[tuple[Document, Sequence[Replacement]]]
    place: Place
    """This records where the user was, so that undoing can lead back there."""


class UndoHistory(Generic[Place]):
    """An undo history applies changes to documents, and keeps the steps that undo and redo them."""

    def __init__(self) -> None:
        self._undoable: list[UndoStep[Place]] = []
        self._redoable: list[UndoStep[Place]] = []
        self._open_run: Hashable = None

    @property
    def undo_label(self) -> str | None:
        return self._undoable[-1].label if self._undoable else None

    @property
    def redo_label(self) -> str | None:
        return self._redoable[-1].label if self._redoable else None

    @property
    def last_step(self) -> UndoStep[Place] | None:
        return self._undoable[-1] if self._undoable else None

    def holds(self, step: UndoStep[Place]) -> bool:
        """Return whether a step is still in effect, and has never been undone."""
        return any(made is step for made in self._undoable)

    def join(self, step: UndoStep[Place]) -> bool:
        """Make the last step a part of `step` if it came right after it, and return whether it did."""
        follows = len(self._undoable) > 1 and self._undoable[-2] is step
        if follows:
            step.changes[:0] = self._undoable.pop().changes
            self.end_run()
        return follows

    def apply(self, label: str, changes: Changes, place: Place, run: Hashable = None) -> None:
        """Change documents as one step. Changes in a row with the same `run`, such as typing, share a step."""
        inverse = _perform(list(changes.items()))
        if self.continues(run):
            self._undoable[-1].changes[:0] = inverse
        else:
            self._undoable.append(UndoStep(label, inverse, place))
        self._open_run = run
        self._redoable.clear()

    def continues(self, run: Hashable) -> bool:
        """Return whether a change with this `run` would be merged into the last undo step."""
        return run is not None and run == self._open_run

    def end_run(self) -> None:
        """Make the next change start a new undo step."""
        self._open_run = None

    def undo(self) -> UndoStep[Place]:
        return self._move(self._undoable, self._redoable)

    def redo(self) -> UndoStep[Place]:
        return self._move(self._redoable, self._undoable)

    def _move(self, source: list[UndoStep[Place]], target: list[UndoStep[Place]]) -> UndoStep[Place]:
        self.end_run()
        step = source.pop()
        target.append(UndoStep(step.label, _perform(step.changes), step.place))
        return step


def _perform(changes: list[tuple[Document, Sequence[Replacement]]]) -> list[tuple[Document, Sequence[Replacement]]]:
    inverse: list[tuple[Document, Sequence[Replacement]]] = []
    for document, replacements in changes:
        document.text, undoing = splice(document.text, replacements)
        inverse.append((document, undoing))
    return inverse[::-1]
