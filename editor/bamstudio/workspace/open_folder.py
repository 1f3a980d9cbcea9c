"""The open files of one project folder, which share one undo history."""

from collections.abc import Hashable, Mapping
from pathlib import Path

from bamstudio.document.document import Document
from bamstudio.document.history import UndoHistory
from bamstudio.document.text import difference
from bamstudio.editing.edit import Place


class OpenFolder:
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
        if path not in self.documents:
            self.documents[path] = Document(path)
        return self.documents[path]

    def rewrite(self, label: str, texts: Mapping[Path, str], place: Place, run: Hashable = None) -> None:
        """Give files new texts, as one step."""
        documents = {self.document(path): text for path, text in texts.items()}
        changes = {each: [difference(each.text, text)] for each, text in documents.items() if each.text != text}
        if changes:
            self.history.apply(label, changes, place, run)

    def reload(self, document: Document) -> None:
        """Take what is on disk. It is a step in the history, so edits that it replaces can be had back."""
        self.rewrite(f"Reload {document.path.name}", {document.path: document.read()}, Place(document.path))
