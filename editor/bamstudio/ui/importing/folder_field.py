"""This module holds the folder input that the import dialogs share."""

import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit

from bamstudio.editing.identifiers import free_name
from bamstudio.ui.kit.folders import documents_folder


class FolderField(QLineEdit):
    """A folder field is a text input for the folder in which a new project is created."""

    def __init__(self, start: Path) -> None:
        """Create the field. `start` is where browsing begins while the field is blank."""
        super().__init__()
        self._start = start
        self.setAccessibleName("Folder")

    @property
    def path(self) -> Path | None:
        text = self.text().strip()
        return Path(os.path.abspath(os.path.expanduser(text))) if text else None

    def suggest_beside(self, source: Path, name: str = "") -> None:
        """Fill in an unused folder name next to the source, based on `name` or else the source's name.

        If the source's folder is read-only, the name is in the user's documents.
        """
        parent = source.parent if _is_writable(source.parent) else documents_folder()
        taken = {entry.name.casefold() for entry in parent.glob("*")}
        self.setText(str(parent / free_name(f"{name or source.name.partition('.')[0]} monitor", taken)))

    def browse(self) -> None:
        start = self.path.parent if self.path else self._start
        if name := QFileDialog.getExistingDirectory(self, "Folder for the project", str(start)):
            self.setText(name)


def _is_writable(folder: Path) -> bool:
    """Return whether the user may write to a folder, and it is not marked read-only, which root could ignore."""
    return os.access(folder, os.W_OK) and bool(folder.stat().st_mode & 0o222)
