"""This module applies edits to an open model, and keeps its snapshot up to date."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.text import splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.arrangement import with_arrangement_kept
from bamstudio.editing.edits.event_definitions import NoDefinitionsFileError
from bamstudio.editing.edits.model_zone import with_zone_kept
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model.metamodel import FieldKind
from bamstudio.project.folders import SCENARIO_SUFFIX, listing, located_file, new_scenario_file
from bamstudio.project.formats.log_list import LogList, log_stamp
from bamstudio.project.formats.yaml_nodes import yaml_text
from bamstudio.workspace.kept_samples import texts_with_samples
from bamstudio.workspace.new_files import create_definitions_file
from bamstudio.workspace.open_folder import OpenFolder


class _Typing(NamedTuple):
    """This records a run of keystrokes in one field, with the snapshot from before the first of them."""

    run: Hashable
    base: ProjectSnapshot
    files: set[Path]
    """These are the files that the run has changed."""


class OpenModel:
    """An open model is a model that is being edited, together with its latest snapshot."""

    def __init__(self, folder: OpenFolder, path: Path) -> None:
        self.folder = folder
        self.path = path
        self._typing: _Typing | None = None
        folder.document(path)
        self._listing = listing(path)
        self.adopt(ProjectSnapshot(path, folder.texts))

    @property
    def is_stale(self) -> bool:
        return not self.is_current(self.snapshot)

    def is_current(self, snapshot: ProjectSnapshot) -> bool:
        """Return whether the snapshot was built from the texts that the open documents have now."""
        documents = self.folder.documents
        # Other models of the folder count too, since renaming an event type rewrites them.
        texts = {**snapshot.open_texts, **snapshot.texts}
        added = (documents[path] for path in documents.keys() - texts.keys() if path.name.endswith(SCENARIO_SUFFIX))
        if any(document.is_modified for document in added):
            return False
        return all(path not in documents or documents[path].text == text for path, text in texts.items())

    def analysing(self) -> Callable[[], ProjectSnapshot]:
        """Return a function that builds a snapshot of the present texts, and that any thread may call."""
        return partial(ProjectSnapshot, self.path, self.folder.texts, self.snapshot)

    def adopt(self, snapshot: ProjectSnapshot) -> None:
        """Make this the latest snapshot, and open the documents that it has read."""
        self.snapshot: ProjectSnapshot = snapshot
        elements = snapshot.project.model.elements if snapshot.project else []
        named = (
            located_file(element, field)
            for element in elements
            for field, text in element.texts.items()
            if field.kind is FieldKind.FILE and text.strip()
        )
        self._stamps = {file: self._stamp(file) for file in (*named, *snapshot.data_stamps)}
        for path in snapshot.texts:
            with suppress(InputError):  # It has just gone; the next snapshot will do without it.
                self.folder.document(path)

    def current_snapshot(self) -> ProjectSnapshot:
        """Return a snapshot of the present texts, building it now if the latest one is stale."""
        if self.is_stale:
            self.adopt(self.analysing()())
        return self.snapshot

    def notice_other_files(self) -> bool:
        """Build a new snapshot if files have come or gone or data have changed, and return whether it did."""
        old, self._listing = self._listing, listing(self.path)
        has_changed = old != self._listing or not all(map(Path.exists, self.snapshot.definition_files))
        has_changed |= any(self._stamp(file) != stamp for file, stamp in self._stamps.items())
        has_changed |= any(log_stamp(log) != stamp for log, stamp in self.snapshot.log_stamps.items())
        if has_changed:
            self.folder.history.end_run()
            self.adopt(self.analysing()())
        return has_changed

    def list_logs(self, label: str, listed: LogList, place: Place) -> None:
        """Change the list of logs as one undo step, and save it at once, since `bamstudio run` reads it too."""
        if not listed.file.exists():
            LogList(listed.file).save()
        document = self.folder.document(listed.file)
        if document.changed_on_disk:
            raise InputError("Another program has just changed this file. Try again.", listed.file)
        self.folder.rewrite(label, {listed.file: yaml_text(listed.content())}, place)
        self.adopt(self.analysing()())
        document.save()

    def add_tests(self, name: str, text: str, place: Place) -> Path:
        """Add a scenario as one undo step, in a new file that is called after `name`, and return that file.

        Like any other edit, it reaches the disk when the project is saved.
        """
        taken = [file for file, document in self.folder.documents.items() if document.text or document.is_modified]
        file = new_scenario_file(self.path, name, taken)
        self.folder.rewrite(f"Add {file.name}", {file: text}, place)
        return file

    def _stamp(self, file: Path) -> tuple[int, ...] | None:
        """Return a value that changes with the file, or None if the file is missing.

        For a file that is edited here, only its existence counts, since its document notices other changes.
        """
        try:
            status = file.stat()
        except (OSError, ValueError):
            return None
        return () if file in self.snapshot.code_files else (status.st_mtime_ns, status.st_size)

    def perform(self, plan: EditPlanner, place: Place, run: Hashable = None) -> Edit:
        """Plan an edit and apply it. Raises `InputError`, and changes nothing, when it cannot be made.

        Each keystroke of a `run` is planned against the snapshot from before its first. So typing never waits for an
        analysis, and typing the old value again restores the old bytes.
        """
        typing = self._typing
        if typing is None or run is None or typing.run != run or not self.folder.history.continues(run):
            typing = _Typing(run, self.current_snapshot(), set())
        base = typing.base
        if place.file in base.broken:
            raise InputError(f"Fix the XML of {place.file.name} first.")
        try:
            edit = plan(base)
        except NoDefinitionsFileError:
            if base.broken:
                raise
            create_definitions_file(self.folder.path)
            self.notice_other_files()
            edit = plan(base := self.snapshot)
        edit = with_arrangement_kept(base, edit)
        if broken := next((file for file in edit.changes if file in base.broken), None):
            raise InputError(f"This would also change {broken.name}. Fix that file first.")
        files = {*typing.files, *edit.changes}
        texts = {file: splice(base.text_of(file), edit.changes.get(file, []))[0] for file in files}
        if base.project and self.path in texts:
            texts[self.path] = with_zone_kept(base.project.model, texts[self.path])
        if edit.samples:
            texts |= texts_with_samples(self.folder, edit)
        self.folder.rewrite(edit.label, texts, place, run)
        if edit.samples:
            self._listing = listing(self.path)
        self._typing = _Typing(run, base, files)
        return edit
