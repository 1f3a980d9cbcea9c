"""This module holds the dialog that infers event definitions from samples."""

import tempfile
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QWidget

from bamstudio.editing.identifiers import id_from
from bamstudio.errors import InputError
from bamstudio.events.definitions import EventDefinition
from bamstudio.events.inference import infer_definitions
from bamstudio.events.readers.event_file import EventFile
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.kit.table import Column, TableView

_HINT = 'Paste XML, a table with its header, or JSON such as {"type": "Paid_Out", "data": {"amount": 200}}'
_COLUMNS: list[Column[tuple[str, str, str]]] = [
    Column("Event type", lambda row: row[0], 220),
    Column("Field", lambda row: row[1], 240),
    Column("Type", lambda row: row[2]),
]
_Button = QDialogButtonBox.StandardButton


class SampleDialog(QDialog):
    """The sample dialog defines event types from events that are pasted in, or from the start of a log."""

    def __init__(self, parent: QWidget, defined: set[str]) -> None:
        super().__init__(parent)
        self._defined = defined
        self._file: Path | None = None
        self.definitions: list[EventDefinition] = []
        self.sample = widgets.code_box("Sample event", _HINT)
        self.name = QLineEdit("New_Event")
        self.name.setAccessibleName("Type of events that state none")
        self.error_label = ErrorLabel()
        self.preview = TableView("Fields found", "The fields that are found show here.", _COLUMNS)
        buttons = QDialogButtonBox(_Button.Cancel)
        self.confirm = buttons.addButton("Define", QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setProperty("role", "primary")
        self.confirm.setEnabled(False)
        self.confirm.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        options = widgets.row(
            widgets.label(self.name.accessibleName()),
            self.name,
            widgets.button("Read a file…", self._choose),
            spacing=10,
        )
        self.setLayout(
            widgets.column(
                self.sample, options, self.error_label, self.preview, buttons, spacing=10, margins=(14, 14, 14, 14)
            )
        )
        self.setWindowTitle("Define from a sample event")
        self.resize(680, 520)
        self._pause = QTimer(self, singleShot=True, interval=150)
        self._pause.timeout.connect(self._infer)
        for signal in (self.sample.textChanged, self.name.textEdited):
            signal.connect(lambda: self._pause.start())

    def _choose(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Read sample events")[0]:
            self._file = Path(name)
            self.sample.clear()
            self.sample.setPlaceholderText(f"Reading {self._file.name}")
            self._infer()

    def _infer(self) -> None:
        try:
            found = self._read()
            known = ", ".join(definition.name for definition in found if definition.name in self._defined)
            self.error_label.show_message(f"Already defined, and left as it is: {known}." if known else "")
        except InputError as error:
            found = []
            self.error_label.show_message(f"Line {error.line}: {error.message}" if error.line else error.message)
        self.definitions = [definition for definition in found if definition.name not in self._defined]
        leaves = (
            (definition.name, path, field) for definition in self.definitions for path, field in definition.leaves()
        )
        self.preview.set_rows([(name, "/".join(path), field.type_name) for name, path, field in leaves])
        self.confirm.setEnabled(bool(self.definitions))

    def _read(self) -> list[EventDefinition]:
        text, name = self.sample.toPlainText(), id_from(self.name.text()) or "New_Event"
        if not text.strip():
            return infer_definitions(EventFile(self._file), name) if self._file else []
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "sample"
            path.write_text(text, "utf-8", "replace")
            return infer_definitions(EventFile(path), name)
