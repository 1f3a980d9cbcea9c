"""Where a new project goes."""

import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit

from bamstudio.editing.identifiers import free_name


class FolderField(QLineEdit):
    def __init__(self, start: Path) -> None:
        """`start` is where browsing begins while the field is blank."""
        super().__init__()
        self._start = start
        self.setAccessibleName("Folder")

    @property
    def path(self) -> Path | None:
        text = self.text().strip()
        return Path(os.path.abspath(os.path.expanduser(text))) if text else None

    def suggest_beside(self, source: Path) -> None:
        taken = {each.name.casefold() for each in source.parent.glob("*")}
        self.setText(str(source.parent / free_name(f"{source.name.partition('.')[0]} monitor", taken)))

    def browse(self) -> None:
        start = self.path.parent if self.path else self._start
        if name := QFileDialog.getExistingDirectory(self, "Folder for the project", str(start)):
            self.setText(name)
