"""Opening, saving and closing, so that no work is lost: neither the user's nor another program's."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bamstudio.document.document import Document
from bamstudio.errors import InputError
from bamstudio.ui.banner import Banner
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity
from bamstudio.workspace.examples import Example
from bamstudio.workspace.open_folder import OpenFolder

_Button = QMessageBox.StandardButton


class Files:
    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        self._window = window
        self._session = session
        self._banner = banner

    def choose(self) -> None:
        start = str(self._session.current.folder.path) if self._session.current else ""
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open a model", start, "Monitor models (*.mm);;All files (*)"
        )
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        try:
            model = self._session.workspace.open(path)
        except InputError as error:
            self._banner.tell(str(error))
            return
        self._banner.hide()
        self._session.switch_to(model)

    def open_example(self, example: Example) -> None:
        try:
            self.open(example.own_copy())
        except InputError as error:
            self._banner.tell(str(error))

    def save(self) -> bool:
        """Saves every changed file of the current project."""
        return self._save(self._session.model.folder)

    def close_model(self) -> None:
        workspace, model = self._session.workspace, self._session.model
        shares_folder = any(other.folder is model.folder for other in workspace.models if other is not model)
        own = [each for each in model.folder.modified if each.path == model.path or not shares_folder]
        if self._may_drop(model.folder, own):
            workspace.close(model)
            self._session.switch_to(workspace.models[-1] if workspace.models else None)

    def may_quit(self) -> bool:
        return all(self._may_drop(folder, folder.modified) for folder in self._session.workspace.folders)

    def _save(self, folder: OpenFolder) -> bool:
        folder.history.end_run()
        try:
            for document in folder.modified:
                if document.changed_on_disk:
                    self._offer_choice(folder, document)
                    return False
                document.save()
        except InputError as error:
            self._banner.tell(f"{error} The file on disk is as it was, and your changes are still here.")
            return False
        finally:
            self._session.edited.emit()
        self._banner.hide()
        return True

    def _offer_choice(self, folder: OpenFolder, document: Document) -> None:
        choices = {
            "Load theirs": lambda: self._settle(folder, document, keeps_own=False),
            "Save mine": lambda: self._settle(folder, document, keeps_own=True),
        }
        message = f"Another program changed {document.path.name}, and it has unsaved changes here too."
        self._banner.tell(message, Severity.WARNING, choices)

    def _settle(self, folder: OpenFolder, document: Document, keeps_own: bool) -> None:
        try:
            if keeps_own:
                document.save()
                self._save(folder)
            else:
                folder.reload(document)
        except InputError as error:
            self._banner.tell(str(error))
        if self._session.current:
            self._session.refresh()

    def _may_drop(self, folder: OpenFolder, modified: list[Document]) -> bool:
        if not modified:
            return True
        names = ", ".join(document.path.name for document in modified)
        buttons = _Button.Save | _Button.Discard | _Button.Cancel
        question = QMessageBox(QMessageBox.Icon.Question, "BAM Studio", "", buttons, self._window)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText(f"Save the changes to {names}?")
        answer = question.exec()
        question.deleteLater()
        return answer == _Button.Discard or (answer == _Button.Save and self._save(folder))
