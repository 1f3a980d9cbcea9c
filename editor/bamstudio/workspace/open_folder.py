"""This module keeps the open files of one project folder."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from pathlib import Path

from bamstudio.document.document import Document
from bamstudio.document.history import UndoHistory
from bamstudio.document.text import difference
from bamstudio.editing.edit import Place
from bamstudio.errors import InputError
from bamstudio.project.folders import KEPT_SAMPLES, SCENARIO_SUFFIX
from bamstudio.project.formats import column_mappings
from bamstudio.project.formats.arrangement import ARRANGEMENT_SUFFIX

SAMPLE_FILES = (KEPT_SAMPLES, column_mappings.FILE_NAME)
"""Pasting events changes these files. Runs read them from disk, so a step that changes the samples is saved at once."""


class OpenFolder:
    """An open folder holds the documents of one project folder, which share one undo history."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.documents: dict[Path, Document] = {}
        self.history: UndoHistory[Place] = UndoHistory()
        self._before_pasting: dict[Path, str] = {}
        """This has the text that each file of samples had when the project was last saved, if it has changed since."""

    @property
    def texts(self) -> dict[Path, str]:
        return {path: document.text for path, document in self.documents.items()}

    @property
    def modified(self) -> list[Document]:
        return [document for document in self.documents.values() if document.is_modified]

    def document(self, path: Path) -> Document:
        """Return the document for a file, and open it if it is not open yet."""
        if path not in self.documents:
            is_optional = path.name.endswith((ARRANGEMENT_SUFFIX, SCENARIO_SUFFIX)) or path.name in SAMPLE_FILES
            self.documents[path] = Document(path, is_optional)
        return self.documents[path]

    def rewrite(self, label: str, texts: Mapping[Path, str], place: Place, run: Hashable = None) -> None:
        """Give files new texts, as one undo step."""
        documents = {self.document(path): text for path, text in texts.items()}
        changes = {
            document: [difference(document.text, text)] for document, text in documents.items() if document.text != text
        }
        if changes:
            self.history.apply(label, changes, place, run)
            self._save_samples(list(changes))

    def undo(self, is_redo: bool = False) -> Place:
        """Undo or redo a step, and return its place."""
        step = self.history.redo() if is_redo else self.history.undo()
        self._save_samples([document for document, _ in step.changes])
        return step.place

    def save(self) -> None:
        for document in self.modified:
            document.save()
        self._before_pasting.clear()

    def discard_samples(self) -> None:
        """Take back what was pasted since the project was last saved, because its other changes are being discarded."""
        self.rewrite("Discard pasted events", dict(self._before_pasting), Place(self.path / KEPT_SAMPLES))

    def _save_samples(self, changed: list[Document]) -> None:
        """Save the files of samples that a step has changed. If that fails, they stay unsaved like any other file."""
        if not any(document.path.name == KEPT_SAMPLES for document in changed):
            return
        for document in changed:
            with suppress(InputError):
                if document.path.name in SAMPLE_FILES and document.is_modified and not document.changed_on_disk:
                    self._before_pasting.setdefault(document.path, document.saved_text or "")
                    document.save()

    def reload(self, document: Document) -> None:
        """Replace a document's text with what is on disk.

        This is an undo step, so the replaced edits can be restored.
        """
        self._before_pasting.pop(document.path, None)  # Discarding must not take back another program's change.
        self.rewrite(f"Reload {document.path.name}", {document.path: document.read()}, Place(document.path))
