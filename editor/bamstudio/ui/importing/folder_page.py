"""Asks what the project is called, and where it goes."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QLineEdit

from bamstudio.editing.identifiers import free_name
from bamstudio.importing.logs.new_project import NewProject
from bamstudio.ui.importing.page import WizardPage
from bamstudio.ui.kit import widgets

_WHAT_FOLLOWS = (
    "The project gets a model with KPIs and a cube, its event definitions, the mapping of the columns, and a first "
    "test. The log is then replayed on the dashboard. A later log with the same columns runs as it is."
)


class FolderPage(WizardPage):
    step = "Project"
    question = "Where should the project go?"
    explanation = "No file that is there already is written over."

    def __init__(self, log: Path) -> None:
        super().__init__()
        taken = {each.name.casefold() for each in log.parent.glob("*")}
        stem = log.name.partition(".")[0]
        self.name, self.folder = QLineEdit(), QLineEdit(str(log.parent / free_name(f"{stem} monitor", taken)))
        self.name.setAccessibleName("Name")
        self.folder.setAccessibleName("Folder")
        self.keeps_log = QCheckBox("Keep a copy of the log in the project, for Run to replay")
        self.keeps_log.setChecked(True)
        form = QFormLayout()
        form.addRow("Name", self.name)
        form.addRow("Folder", widgets.row(self.folder, widgets.button("Choose…", self._browse)))
        form.addRow("", self.keeps_log)
        self.setLayout(widgets.column(form, widgets.label(_WHAT_FOLLOWS, "muted", wraps=True), None, spacing=16))
        self.name.textEdited.connect(self._choose)
        self.folder.textChanged.connect(self._choose)

    def enter(self, project: NewProject) -> None:
        self._project = project
        self.name.setText(project.plan.name)
        self._choose()

    def _browse(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self, "Folder for the project", str(Path(self.folder.text()).parent)
        ):
            self.folder.setText(name)

    def _choose(self) -> None:
        self._project.plan.name = self.name.text().strip()
        self.obstacle = "Give a name and a folder." * (not (self.name.text().strip() and self.folder.text().strip()))
        self.changed.emit()
