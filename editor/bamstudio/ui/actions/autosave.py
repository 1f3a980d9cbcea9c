"""This module notices when other programs change open files, and keeps drafts of unsaved work in case of a crash."""

import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from bamstudio.document.document import Document
from bamstudio.document.files import make_folder
from bamstudio.editing.edit import Place
from bamstudio.errors import InputError
from bamstudio.model.elements import Element
from bamstudio.project.folders import SCENARIO_SUFFIX, models_in
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity
from bamstudio.workspace.open_folder import OpenFolder
from bamstudio.workspace.open_model import OpenModel
from bamstudio.workspace.recovery import Recovery
from bamstudio.workspace.user_folders import data_folder

_POLL_MILLISECONDS = 1000


class Autosave(QObject):
    """This object writes recovery drafts and checks the open files for outside changes, once a second."""

    def __init__(self, session: Session, banner: Banner) -> None:
        super().__init__(session)
        self._session = session
        self._banner = banner
        folder, owner = data_folder() / "recovery", secrets.token_hex(8)
        with suppress(InputError):  # The first draft that cannot be written says so.
            make_folder(folder)
        self.lock = _lock(folder, owner)
        self.lock.tryLock(0)
        self.recovery = Recovery(folder, owner, lambda other: not _lock(folder, other).tryLock(0))
        # Polling also works on network drives, and survives the renames by which editors save.
        self._poll_timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll_timer.timeout.connect(self.do_round)
        self._poll_timer.start()

    def recover(self, model: OpenModel) -> None:
        """Restore the unsaved changes that a crash left for a model's files, as one undo step."""
        scenarios = (file for file in self.recovery.files_of(model.path) if file.name.endswith(SCENARIO_SUFFIX))
        files = dict.fromkeys([*model.snapshot.texts, *models_in(model.path.parent), *scenarios])
        drafts = {file: draft for file in files if (draft := self.recovery.take(file))}
        texts = {file: draft.text for file, draft in drafts.items() if draft.text != model.folder.document(file).text}
        for file in texts:
            model.folder.document(file).saved_digest = drafts[file].saved_digest  # Saving asks if it has changed since.
        if texts:
            model.folder.rewrite("Recover", texts, Place(model.path))
            names = ", ".join(file.name for file in texts)
            self._banner.show_message(
                f"Unsaved changes to {names} were recovered. Undo in {model.path.name} drops them.", Severity.NOTICE
            )

    def do_round(self) -> None:
        """Write the recovery drafts, and then react to any files that changed on disk."""
        try:
            self.keep_drafts()
        except InputError as error:
            self._warn(f"Unsaved changes would not outlive a crash. {error}")
        workspace, selected = self._session.workspace, self._session.element
        try:
            touched = [
                (folder, document)
                for folder in workspace.folders
                for document in folder.documents.values()
                if document.was_touched()
            ]
            for folder, document in touched:
                self._handle_disk_change(folder, document)
            others = [model.notice_other_files() for model in workspace.models]
        except InputError as error:
            self._warn(str(error))
            return
        if self._session.current and (touched or any(others)):
            self._refresh(selected)
        self._session.tests.notice_changed_logs()

    def keep_drafts(self) -> None:
        models = self._session.workspace.models
        self.recovery.keep({document: model.path for model in models for document in model.folder.modified})

    def stop(self) -> None:
        """Stop polling and delete the drafts. Call this once the user has saved or discarded all changes."""
        self._poll_timer.stop()
        self.recovery.keep({})
        self.lock.unlock()

    def ask_about_conflict(self, folder: OpenFolder, document: Document) -> None:
        """Ask which version to keep of a file that has changed both here and on disk."""
        choices = {
            "Load theirs": lambda: self._resolve_conflict(folder, document, keeps_own=False),
            "Save mine": lambda: self._resolve_conflict(folder, document, keeps_own=True),
        }
        message = f"Another program changed {document.path.name}, and it has unsaved changes here too."
        self._banner.show_message(message, Severity.WARNING, choices)

    def _warn(self, message: str) -> None:
        """Show a warning that comes again each round, unless it would take away a choice such as saving elsewhere."""
        if not self._banner.awaits_choice:
            self._banner.show_message(message, Severity.WARNING)

    def _handle_disk_change(self, folder: OpenFolder, document: Document) -> None:
        if not document.path.exists():
            if document.is_optional and not document.is_modified:
                folder.reload(document)
            elif any(model.path == document.path for model in self._session.workspace.models):
                document.count_as_unsaved()
                self._banner.show_message(
                    f"{document.path.name} is gone from its folder. Saving puts it back.", Severity.WARNING
                )
        elif not document.changed_on_disk:
            document.read()
        elif document.is_modified:
            self.ask_about_conflict(folder, document)
        else:
            folder.reload(document)
            self._banner.show_message(
                f"Another program changed {document.path.name}, so it was reloaded.", Severity.NOTICE
            )

    def _resolve_conflict(self, folder: OpenFolder, document: Document, keeps_own: bool) -> None:
        try:
            if keeps_own:
                document.save()
            else:
                folder.reload(document)
        except InputError as error:
            self._banner.show_message(str(error))
        if self._session.current:
            self._refresh(self._session.element)

    def _refresh(self, selected: Element | None) -> None:
        """Refresh the views and find the selected element again, so that the next keystroke cannot edit another."""
        outline = self._session.model.current_snapshot().outlines.get(selected.file) if selected else None
        place = None
        if outline and selected:
            same = (element for element in outline.of_kind(selected.owner.kind) if element.path == selected.path)
            place = Place.of(next(same, outline.root))
        self._session.refresh(None if place and selected and place == Place.of(selected.owner) else place)


def _lock(folder: Path, owner: str) -> QLockFile:
    lock = QLockFile(str(folder / f"{owner}.lock"))
    lock.setStaleLockTime(0)  # It is stale when its process has gone, and never by age.
    return lock
