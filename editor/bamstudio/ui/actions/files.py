"""This module creates, opens, saves and closes models without losing the user's work or another program's."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bamstudio.errors import InputError
from bamstudio.ui.actions.autosave import Autosave
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.time_input import machine_zone
from bamstudio.ui.session import Session
from bamstudio.workspace.examples import Example
from bamstudio.workspace.new_files import copy_project, create_model
from bamstudio.workspace.open_folder import OpenFolder
from bamstudio.workspace.settings import UserSettings

_Button = QMessageBox.StandardButton
_MODELS = "Monitor models (*.mm);;All files (*)"


class Files(QObject):
    """This class carries out the commands that create, open, save and close models."""

    created = Signal()
    """This is emitted when a new, empty model has become the current one."""

    def __init__(self, window: QWidget, session: Session, banner: Banner, settings: UserSettings) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._banner = banner
        self.settings = settings
        self.autosave = Autosave(session, banner)

    def new(self) -> None:
        start, option = str(self.usual_folder / "New model.mm"), QFileDialog.Option.DontConfirmOverwrite
        title = "New model: its folder is its project"
        name, _ = QFileDialog.getSaveFileName(self._window, title, start, _MODELS, options=option)
        if name and self._open(lambda: create_model(Path(name), machine_zone())):
            self.created.emit()

    def choose(self) -> None:
        """Ask for a model in a file dialog, and open it."""
        if name := QFileDialog.getOpenFileName(self._window, "Open a model", str(self.usual_folder), _MODELS)[0]:
            self.open(Path(name))

    def open(self, path: Path) -> bool:
        return self._open(lambda: path)

    def open_example(self, example: Example) -> None:
        self._open(example.own_copy)

    def open_recovered(self) -> None:
        """Open the models that had unsaved changes when an earlier run crashed."""
        for path in self.autosave.recovery.models():
            self.open(path)

    def save(self) -> bool:
        """Save every changed file of the current project, and return whether that succeeded."""
        self._session.edits_due.emit()
        return self._save(self._session.model.folder)

    def save_copy(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Folder for the copy", str(self.usual_folder)):
            model = self._session.model
            self._session.edits_due.emit()
            self._open(lambda: copy_project(model.current_snapshot(), model.folder, Path(name)))

    def close_model(self) -> None:
        workspace, model = self._session.workspace, self._session.model
        self._session.edits_due.emit()
        is_last = all(other.folder is not model.folder for other in workspace.models if other is not model)
        # The files of a folder are saved and undone together, so changes stay until its last model is closed.
        if not is_last or self._confirm_close(model.folder):
            workspace.close(model)
            self._banner.hide()
            self._session.switch_to(workspace.models[-1] if workspace.models else None)
            self.autosave.do_round()

    def may_quit(self) -> bool:
        """Ask whether to save each project that has changes. Return False if the user cancels or a save fails."""
        self._session.edits_due.emit()
        return all(self._confirm_close(folder) for folder in self._session.workspace.folders)

    @property
    def usual_folder(self) -> Path:
        """Return the folder in which file dialogs start."""
        current = self._session.current
        return current.folder.path if current else next((path.parent for path in self.settings.recent), Path.home())

    def _open(self, prepare: Callable[[], Path]) -> bool:
        if self._banner.property("role") == "error":
            self._banner.hide()
        try:
            model = self._session.workspace.open(prepare())
            self.autosave.recover(model)
        except InputError as error:
            self._banner.show_message(str(error))
            return False
        self.settings.note_opened(model.path)
        self._session.switch_to(model)
        self._session.opened.emit()
        return True

    def _save(self, folder: OpenFolder) -> bool:
        try:
            if conflict := next((document for document in folder.modified if document.changed_on_disk), None):
                self.autosave.ask_about_conflict(folder, conflict)
                return False
            folder.save()
        except InputError as error:
            message = f"{error} The file on disk is as it was, and your changes are still here."
            self._banner.show_message(message, choices={"Save a copy elsewhere…": self.save_copy})
            return False
        finally:
            self._session.edited.emit()
        folder.history.end_run()
        self._banner.hide()
        self.autosave.do_round()
        return True

    def _confirm_close(self, folder: OpenFolder) -> bool:
        if not folder.modified:
            return True
        names = ", ".join(document.path.name for document in folder.modified)
        buttons = _Button.Save | _Button.Discard | _Button.Cancel
        question = QMessageBox(QMessageBox.Icon.Question, "BAM Studio", "", buttons, self._window)
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText(f"Save the changes to {names}?")
        answer = question.exec()
        question.deleteLater()
        if answer == _Button.Discard:
            folder.discard_samples()
        return answer == _Button.Discard or (answer == _Button.Save and self._save(folder))
