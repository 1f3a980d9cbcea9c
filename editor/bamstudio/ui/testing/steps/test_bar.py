"""This module holds the bar above the step table, in which tests are made, named, duplicated and deleted."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMessageBox, QWidget

from bamstudio.editing.edit import Place
from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.editing.scenarios import changes
from bamstudio.editing.scenarios.changes import TestPlace
from bamstudio.errors import InputError
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.undo_keys import UndoPassesOn
from bamstudio.ui.session import Session
from bamstudio.ui.testing.steps.commands import ViewCommands, button_for


class TestBar(QWidget):
    """The test bar has the name of the test on show. Its commands also work in the list of tests."""

    wanted = Signal(TestPlace)
    """This asks for another test to be shown."""

    def __init__(self, session: Session, list_of_tests: QWidget) -> None:
        super().__init__()
        self._session = session
        self._test: TestPlace | None = None
        self._name = ""
        self.name = QLineEdit(placeholderText="What the test shows")
        self.name.setAccessibleName("Name of the test")
        self.name.textEdited.connect(self._rename)
        self.name.editingFinished.connect(self._restore_blank_name)
        UndoPassesOn(self.name)
        self._commands = commands = ViewCommands(list_of_tests)
        self.new = commands.add("New test", "Ins", "plus", self._add, lambda: session.current)
        commands.add("Rename the test", "F2", "", self.focus_name, lambda: self._test)
        duplicate = commands.add(
            "Duplicate the test", "Ctrl+D", "content-duplicate", self._duplicate, lambda: self._test
        )
        delete = commands.add("Delete the test", "Del", "trash-can-outline", self._delete, lambda: self._test)
        buttons = button_for(duplicate), button_for(delete), button_for(self.new, "New test")
        self.setLayout(widgets.row(self.name, *buttons, spacing=2, margins=(8, 6, 8, 0)))

    def show_test(self, test: TestPlace | None, name: str) -> None:
        is_being_retyped = test == self._test and self.name.hasFocus() and not self.name.text().strip()
        self._test, self._name = test, name
        if name != self.name.text() and not is_being_retyped:
            self.name.setText(name)
            self.name.setCursorPosition(0)
        self.name.setEnabled(test is not None)
        self._commands.update()

    def focus_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _add(self) -> None:
        session = self._session
        if self._test:
            place = self._test._replace(number=self._test.number + 1)
            self._make(partial(changes.add_test, place), place)
        else:
            self.wanted.emit(TestPlace(session.add_tests("tests", changes.first_scenario(session.model.path)), 0))
            self.focus_name()

    def _duplicate(self) -> None:
        assert self._test
        self._make(partial(changes.duplicate_test, self._test), self._test._replace(number=self._test.number + 1))

    def _make(self, plan: EditPlanner, place: TestPlace) -> None:
        if self._session.perform(plan):
            self.wanted.emit(place)
            self.focus_name()

    def _delete(self) -> None:
        self._session.catch_up()
        test = self._test
        if test and (not changes.removes_more_than_test(test, self._session.snapshot) or self._may_delete(test.file)):
            self._session.perform(partial(changes.delete_test, test))

    def _may_delete(self, file: Path) -> bool:
        text = f"This is the last test in {file.name}. Delete the whole file, with its setup, settings and comments?"
        box = QMessageBox(QMessageBox.Icon.Question, "Delete the file?", text, parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        delete = box.addButton("Delete the file", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        box.exec()
        box.deleteLater()
        return box.clickedButton() is delete

    def _rename(self, name: str) -> None:
        if self._test and name.strip():
            try:
                plan = partial(changes.rename_test, self._test, name)
                self._session.type(plan, Place(self._test.file), ("name of a test", self._test))
            except InputError as error:
                self._session.refused.emit(str(error))

    def _restore_blank_name(self) -> None:
        if not self.name.text().strip():
            self.name.setText(self._name)
