"""This module holds the commands that add event types to the project."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from bamstudio.editing.edits.event_definitions import define, define_new, import_file
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.ui.importing.sample_dialog import SampleDialog
from bamstudio.ui.kit.file_dialogs import name_filter
from bamstudio.ui.session import Session

DEFINITION_SUFFIXES = (".cbe", ".xsd", ".wsdl", ".json")


class Definitions:
    """This class adds event definitions to the project: empty ones, or those from a sample or a file."""

    def __init__(self, window: QWidget, session: Session, show_form: Callable[[], None]) -> None:
        self._window = window
        self._session = session
        self._show_form = show_form

    def is_possible(self) -> bool:
        """Return whether a readable model is open, to which definitions can be added."""
        return bool(self._session.current and self._session.snapshot.project)

    def add(self) -> None:
        self._define(partial(define_new, near=self._session.place))

    def add_from_sample(self) -> None:
        project = self._session.snapshot.project
        dialog = SampleDialog(self._window, set(project.catalog.definitions if project else ()))
        if dialog.exec():
            self._define(partial(define, definitions=dialog.definitions, near=self._session.place.file))
        dialog.deleteLater()

    def choose_import(self) -> None:
        files = name_filter("Schemas, WSO2 streams and event definitions", DEFINITION_SUFFIXES)
        start = str(self._session.model.folder.path)
        for name in QFileDialog.getOpenFileNames(self._window, "Import event definitions", start, files)[0]:
            self.import_from(Path(name))

    def import_from(self, file: Path) -> None:
        self._define(partial(import_file, file=file))

    def _define(self, plan: EditPlanner) -> None:
        self._show_form()
        self._session.perform(plan)
