"""This module holds the last page of the log wizard."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit

from bamstudio.importing.logs.new_project import NewProject
from bamstudio.ui.importing.folder_field import FolderField
from bamstudio.ui.importing.page import WizardPage
from bamstudio.ui.kit import widgets

_WHAT_FOLLOWS = (
    "The project gets a model with KPIs and a cube, its event definitions, the mapping of the columns, and a first "
    "test. The log is then replayed on the dashboard. A later log with the same columns runs as it is."
)


class FolderPage(WizardPage):
    """The folder page asks for the project's name and folder, and whether to keep a copy of the log."""

    step = "Project"
    question = "Where should the project go?"
    explanation = "No file that is there already is written over."

    def __init__(self, log: Path) -> None:
        super().__init__()
        self.name, self.folder = QLineEdit(), FolderField(log.parent)
        self.folder.suggest_beside(log)
        self.name.setAccessibleName("Name")
        self.keeps_log = QCheckBox("Keep a copy of the log in the project, for Run to replay")
        self.keeps_log.setChecked(True)
        form = QFormLayout()
        form.addRow("Name", self.name)
        form.addRow("Folder", widgets.row(self.folder, widgets.button("Choose…", self.folder.browse)))
        form.addRow("", self.keeps_log)
        self.setLayout(widgets.column(form, widgets.label(_WHAT_FOLLOWS, "muted", wraps=True), None, spacing=16))
        self.name.textEdited.connect(self._choose)
        self.folder.textChanged.connect(self._choose)

    def enter(self, project: NewProject) -> None:
        self._project = project
        self.name.setText(project.plan.name)
        self._choose()

    def _choose(self) -> None:
        self._project.plan.name = self.name.text().strip()
        self.error = "" if self._project.plan.name and self.folder.path else "Give a name and a folder."
        self.changed.emit()
