"""This module defines the editor of a field that names a file of the project."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from bamstudio.editing.edit import Place
from bamstudio.model.elements import Element
from bamstudio.project.folders import located_file, location_of
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.text_editors import TextEditor
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem
from bamstudio.workspace.code_files import has_starter, start_code_file


class FileEditor(TextEditor):
    """This editor is a text field with buttons that choose, open or create the file."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        super().__init__(session, accessor)
        self._file: Path | None = None
        self.open_button = widgets.button("Open", self._open)
        self.new_button = widgets.button("New", self._create)
        # Three buttons leave no room for the help beside them.
        self.line.removeWidget(self.help)
        self.lines.insertWidget(1, self.help)
        for button in (widgets.button("Choose…", self._browse), self.open_button, self.new_button):
            self.line.addWidget(button)
        self.line.addStretch()

    def refresh(self, element: Element | None, problems: Sequence[Problem]) -> None:
        """Show the value and the field's problems, followed by the problems inside the named file."""
        snapshot, field = self.session.snapshot, self.slot.field
        self._file = located_file(element, field) if element and element.get(field).strip() else None
        inside = (
            problem
            for problem in snapshot.problems
            if problem.file == self._file and problem.file in snapshot.code_files
        )
        super().refresh(
            element,
            [*problems, *(replace(problem, message=f"Line {problem.line}: {problem.message}") for problem in inside)],
        )
        can_open = self._file in snapshot.code_files
        self.open_button.setVisible(can_open)
        self.new_button.setVisible(has_starter(field) and not can_open)

    def go_to_definition(self) -> None:
        self._open()

    def _browse(self) -> None:
        folder, field = self.slot.place.file.parent, self.slot.field
        patterns = " ".join(f"*{suffix}" for suffix in field.suffixes)
        name, _ = QFileDialog.getOpenFileName(self, "Choose a file", str(folder), f"{patterns} ({patterns})")
        if name:
            self.choose(location_of(Path(name), folder))

    def _open(self) -> None:
        self.session.catch_up()
        if problem := next((found for found in self.session.snapshot.problems if found.file == self._file), None):
            self.session.reveal(problem)
        elif self._file and self._file in self.session.snapshot.code_files:
            self.session.select(Place(self._file))

    def _create(self) -> None:
        session = self.session
        if session.perform(partial(start_code_file, session.model, self.slot.place, self.slot.field)):
            # Where the model named the file already, no text has changed.
            file = session.place.file if session.place.file != self.slot.place.file else self._file
            session.model.notice_other_files()
            session.refresh(Place(file) if file else None)
