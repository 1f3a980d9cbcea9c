"""This module holds the last page of the log wizard."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit

from bamstudio.importing.logs.new_project import NewProject
from bamstudio.importing.logs.unknown_log import UnknownLog
from bamstudio.ui.importing.folder_field import FolderField
from bamstudio.ui.importing.page import WizardPage
from bamstudio.ui.kit import widgets

_WHAT_FOLLOWS = (
    "The project gets a model with KPIs and a cube, its event definitions, the mapping of the columns, and a first "
    "test. It lists its logs, and shows their figures whenever you open it. To add a later log, drop it on the window."
)


class FolderPage(WizardPage):
    """The folder page asks for the project's name and folder, and whether to keep a copy of the log."""

    step = "Project"
    question = "Where should the project go?"
    explanation = "No file that is there already is written over."

    def __init__(self, log: UnknownLog) -> None:
        super().__init__()
        self.name, self.folder = QLineEdit(), FolderField(log.paths[0].parent)
        self.folder.suggest_beside(log.paths[0], log.name)
        self._logs = log.paths
        self.name.setAccessibleName("Name")
        self.keeps_log = QCheckBox("Keep copies of the logs in the project")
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
        if (folder := self.folder.path) and any(map(folder.is_relative_to, self._logs)):
            self.error = "Choose a folder outside that of the logs, all of whose files are read as events."
        self.changed.emit()
