"""This module holds the dialog that imports a Decision Server Insights solution."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFileDialog, QListWidget, QWidget

from bamstudio.errors import InputError
from bamstudio.importing.insights.new_project import Imported, import_solution
from bamstudio.ui.importing.folder_field import FolderField
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.error_label import ErrorLabel

_FILES = "Business models and agent descriptors (*.bmd *.adsc)"
_EXPLANATION = (
    "Add the business model (.bmd) and the agent descriptors (.adsc), or a folder that holds them. Entities become "
    "contexts, and subscriptions inbound events. Rules and Java code are not imported."
)


class InsightsDialog(QDialog):
    """This dialog asks for a solution's files and a project folder, and runs the import in the background."""

    def __init__(self, parent: QWidget, start: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("New project from Decision Server Insights")
        self.imported: Imported | None = None
        self._start = start
        self._background = Background(self)
        self.sources, self.folder = QListWidget(), FolderField(start)
        self.sources.setAccessibleName("Files to import")
        self.obstacle = ErrorLabel()
        self._remove = widgets.button("Remove", self._remove_chosen)
        self._import = widgets.button("Import", self._begin, "primary")
        self._import.setDefault(True)
        adding = widgets.button("Add files…", self._add_files), widgets.button("Add a folder…", self._add_folder)
        body = widgets.column(
            widgets.label("Which solution should be imported?", "title"),
            widgets.label(_EXPLANATION, "muted", wraps=True),
            widgets.label("Files to import", "heading"),
            widgets.row(self.sources, widgets.column(*adding, self._remove, None)),
            widgets.row(widgets.label("Project's folder"), self.folder, widgets.button("Choose…", self.folder.browse)),
            self.obstacle,
            spacing=12,
            margins=(20, 16, 20, 12),
        )
        buttons = widgets.row(None, widgets.button("Cancel", self.reject), self._import, margins=(20, 10, 20, 10))
        self.setLayout(widgets.column(widgets.panel(body, "page"), buttons, spacing=0))
        self.resize(760, 420)
        self.folder.textChanged.connect(self._show)
        self.sources.currentRowChanged.connect(self._show)
        self.finished.connect(self._background.close)
        self._show()

    def add(self, paths: Sequence[Path]) -> None:
        self.sources.addItems([str(path) for path in paths if path not in self._paths])
        if paths:
            self._start = paths[0].parent
            if not self.folder.path:
                self.folder.suggest_beside(paths[0])
        self._show()

    @property
    def _paths(self) -> list[Path]:
        return [Path(self.sources.item(row).text()) for row in range(self.sources.count())]

    def _add_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Files to import", str(self._start), _FILES)
        self.add(list(map(Path, names)))

    def _add_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Folder of the solution", str(self._start)):
            self.add([Path(name)])

    def _remove_chosen(self) -> None:
        self.sources.takeItem(self.sources.currentRow())
        self._show()

    def _show(self) -> None:
        self.obstacle.hide()
        self._remove.setEnabled(self.sources.currentRow() >= 0)
        self._import.setEnabled(bool(self.sources.count() and self.folder.path))

    def _begin(self) -> None:
        assert self.folder.path
        self.setEnabled(False)
        self._background.start(partial(_try_import, self._paths, self.folder.path), self._end)

    def _end(self, result: Imported | InputError) -> None:
        self.setEnabled(True)
        if isinstance(result, InputError):
            self.obstacle.show_message(str(result))
        else:
            self.imported = result
            self.accept()


def _try_import(paths: list[Path], folder: Path) -> Imported | InputError:
    try:
        return import_solution(paths, folder)
    except InputError as error:
        return error
