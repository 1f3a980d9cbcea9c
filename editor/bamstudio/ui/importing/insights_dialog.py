"""Asks for the files of a Decision Server Insights solution and for a folder, and shows what was left out."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QListWidget, QWidget

from bamstudio.editing.identifiers import free_name
from bamstudio.errors import InputError, counted
from bamstudio.importing.insights.ledger import Omission
from bamstudio.importing.insights.new_project import OMISSIONS_FILE, Imported, import_solution
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.table import Column, Table

_FILES = "Business models and agent descriptors (*.bmd *.adsc)"
_EXPLANATION = (
    "Add the business model (.bmd) and the agent descriptors (.adsc), or a folder that holds them. Entities become "
    "contexts, and subscriptions inbound events. Rules and Java code are not imported."
)
_MARGINS = (20, 16, 20, 12)


class InsightsDialog(QDialog):
    def __init__(self, parent: QWidget, start: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("New project from Decision Server Insights")
        self.imported: Imported | None = None
        self._start = start
        self._background = Background(self)
        self.sources, self.folder = QListWidget(), QLineEdit()
        self.sources.setAccessibleName("Files to import")
        self.folder.setAccessibleName("Folder")
        self.obstacle = widgets.label(role="error-text", wraps=True)
        self._remove = widgets.button("Remove", self._remove_chosen)
        self._import = widgets.button("Import", self._begin, "primary")
        self._import.setDefault(True)
        adding = widgets.button("Add files…", self._add_files), widgets.button("Add a folder…", self._add_folder)
        body = widgets.column(
            widgets.label("Which solution should be imported?", "title"),
            widgets.label(_EXPLANATION, "muted", wraps=True),
            widgets.label("Files to import", "heading"),
            widgets.row(self.sources, widgets.column(*adding, self._remove, None)),
            widgets.row(widgets.label("Project's folder"), self.folder, widgets.button("Choose…", self._browse)),
            self.obstacle,
            spacing=12,
            margins=_MARGINS,
        )
        buttons = widgets.row(None, widgets.button("Cancel", self.reject), self._import, margins=(20, 10, 20, 10))
        self.setLayout(widgets.column(widgets.panel(body, "page"), buttons, spacing=0))
        self.resize(760, 420)
        self.folder.textChanged.connect(self._show)
        self.sources.currentRowChanged.connect(self._show)
        self.finished.connect(self._background.close)
        self._show()

    @property
    def _paths(self) -> list[Path]:
        return [Path(self.sources.item(row).text()) for row in range(self.sources.count())]

    def _add_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Files to import", str(self._start), _FILES)
        self._add(list(map(Path, names)))

    def _add_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Folder of the solution", str(self._start)):
            self._add([Path(name)])

    def _add(self, paths: list[Path]) -> None:
        self.sources.addItems([str(path) for path in paths if path not in self._paths])
        if paths:
            self._start = paths[0].parent
            taken = {each.name.casefold() for each in self._start.glob("*")}
            self.folder.setText(self.folder.text() or str(self._start / free_name(f"{paths[0].stem} monitor", taken)))
        self._show()

    def _remove_chosen(self) -> None:
        self.sources.takeItem(self.sources.currentRow())
        self._show()

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Folder for the project", str(self._start)):
            self.folder.setText(name)

    def _show(self) -> None:
        self.obstacle.hide()
        self._remove.setEnabled(self.sources.currentRow() >= 0)
        self._import.setEnabled(bool(self.sources.count() and self.folder.text().strip()))

    def _begin(self) -> None:
        folder = Path(os.path.abspath(os.path.expanduser(self.folder.text().strip())))
        self.setEnabled(False)
        self._background.start(partial(_outcome, self._paths, folder), self._end)

    def _end(self, outcome: Imported | InputError) -> None:
        self.setEnabled(True)
        if isinstance(outcome, InputError):
            self.obstacle.setText(str(outcome))
            self.obstacle.show()
        else:
            self.imported = outcome
            self.accept()


class OmissionsDialog(QDialog):
    """Not modal, so that the list can be worked through beside the model."""

    def __init__(self, parent: QWidget, omissions: list[Omission]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Not carried over")
        columns: list[Column[Omission]] = [
            Column("File", lambda each: str(Path(*each.place.file.parts[-2:])), 230),
            Column("Line", lambda each: str(each.place.line), 50, is_number=True),
            Column("What and why", lambda each: each.reason),
        ]
        self.table = Table("Not carried over", "Everything was carried over.", columns)
        self.table.set_rows(omissions)
        summary = f"{counted(len(omissions), 'thing')} could not be carried over unchanged"
        body = widgets.column(
            widgets.label(summary, "title"),
            widgets.label(f"The project keeps this list in {OMISSIONS_FILE}.", "muted"),
            self.table,
            margins=_MARGINS,
        )
        buttons = widgets.row(None, widgets.button("Close", self.accept, "primary"), margins=(20, 10, 20, 10))
        self.setLayout(widgets.column(widgets.panel(body, "page"), buttons, spacing=0))
        self.resize(1040, 440)
        self.finished.connect(self.deleteLater)


def _outcome(paths: list[Path], folder: Path) -> Imported | InputError:
    try:
        return import_solution(paths, folder)
    except InputError as error:
        return error
