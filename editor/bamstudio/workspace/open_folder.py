"""This module keeps the open files of one project folder."""

from collections.abc import Hashable, Mapping
from pathlib import Path

from bamstudio.document.document import Document
from bamstudio.document.history import UndoHistory
from bamstudio.document.text import difference
from bamstudio.editing.edit import Place
from bamstudio.project.formats.arrangement import ARRANGEMENT_SUFFIX


class OpenFolder:
    """An open folder holds the documents of one project folder, which share one undo history."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.documents: dict[Path, Document] = {}
        self.history: UndoHistory[Place] = UndoHistory()

    @property
    def texts(self) -> dict[Path, str]:
        return {path: document.text for path, document in self.documents.items()}

    @property
    def modified(self) -> list[Document]:
        return [document for document in self.documents.values() if document.is_modified]

    def document(self, path: Path) -> Document:
        """Return the document for a file, and open it if it is not open yet."""
        if path not in self.documents:
            self.documents[path] = Document(path, is_optional=path.name.endswith(ARRANGEMENT_SUFFIX))
        return self.documents[path]

    def rewrite(self, label: str, texts: Mapping[Path, str], place: Place, run: Hashable = None) -> None:
        """Give files new texts, as one undo step."""
        documents = {self.document(path): text for path, text in texts.items()}
        changes = {
            document: [difference(document.text, text)] for document, text in documents.items() if document.text != text
        }
        if changes:
            self.history.apply(label, changes, place, run)

    def reload(self, document: Document) -> None:
        """Replace a document's text with what is on disk.

        This is an undo step, so the replaced edits can be restored.
        """
        self.rewrite(f"Reload {document.path.name}", {document.path: document.read()}, Place(document.path))
