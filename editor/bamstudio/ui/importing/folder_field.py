"""This module holds the folder input that the import dialogs share."""

import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit

from bamstudio.editing.identifiers import free_name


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
        """Fill in an unused folder name next to the source, based on `name` or else the source's name."""
        taken = {entry.name.casefold() for entry in source.parent.glob("*")}
        self.setText(str(source.parent / free_name(f"{name or source.name.partition('.')[0]} monitor", taken)))

    def browse(self) -> None:
        start = self.path.parent if self.path else self._start
        if name := QFileDialog.getExistingDirectory(self, "Folder for the project", str(start)):
            self.setText(name)
