"""This module holds the dialog that previews a file before the simulator plays it."""

from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from bamstudio.errors import ErrorCode, InputError, shortened
from bamstudio.events.display import readable_fields
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.option_checks import checked_time_format
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.events.readers.read import read_events, table_header
from bamstudio.expressions.local_times import localized
from bamstudio.project.formats.column_mappings import FILE_NAME, for_model, save_reading, saved_readings
from bamstudio.project.loading import Project
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.ui.advice import PREVIEW_ADVICE
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView

_EVENTS_SHOWN = 50
_ROWS_READ = 20_000
_TYPE, _TIME = " type", " time"
"""These picker keys mark the columns of an event's type and time. The space keeps them apart from any field's name."""
_COLUMNS: list[Column[Event]] = [
    Column("Line", lambda event: event.line, 44),
    Column("Time", lambda event: event.time, 156),
    Column("Event", lambda event: event.type, 130),
    Column("Fields", lambda event: event.problem or readable_fields(event.data)),
]


class PreviewDialog(QDialog):
    """The preview dialog shows how a file's first events are read, and lets the user map a table's columns."""

    def __init__(self, parent: QWidget, file: Path, project: Project) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Play {file.name}")
        self._file, self._project = file, project
        self.error_label = ErrorLabel()
        self.events = TableView("First events", "No event could be read.", _COLUMNS)
        self.type = Picker("Event type", characters=20)
        self.time_format = QLineEdit(placeholderText="Usual spellings, or %d/%m/%Y %H:%M")
        self.columns: dict[str, Picker] = {}
        self._header: tuple[str, ...] = ()
        self._saved = ReadOptions()
        try:
            names, self._saved = table_header(EventFile(file), saved_readings(project.model.path))
            self._header = tuple(names)
        except InputError as error:
            self.error_label.show_message(str(error))
        self.options = self._saved
        self.play_button = widgets.button("Play", self._play, "primary")
        note = widgets.label(f"The mapping is kept in {FILE_NAME}, for every table with these columns.", "help")
        note.setVisible(bool(self._header))
        middle = widgets.row(*[self._mapping()] if self._header else [], self.events, spacing=12)
        buttons = widgets.row(note, None, widgets.button("Cancel", self.reject), self.play_button)
        self.setLayout(widgets.column(middle, self.error_label, buttons, margins=(12, 12, 12, 12)))
        self.play_button.setDefault(True)
        self.resize(1000, 440)
        self._read()

    def _mapping(self) -> QWidget:
        saved, events = self._saved, sendable_events(self._project.analysis)
        names = sorted({field.label for fields in events.values() for field in fields})
        meanings = {"": "By its name", _TYPE: "Event type", _TIME: "Event time"} | {name: name for name in names}
        chosen = {**saved.fields_by_column, saved.type_column or "": _TYPE, saved.time_column or "": _TIME}
        rows = QFormLayout()
        self.type.offer({"": "From a column"} | {name: name for name in events}, saved.type or "")
        self.time_format.setText(saved.time_format or "")
        self.time_format.setAccessibleName("Time format")
        self.time_format.textEdited.connect(self._read)
        rows.addRow("Event type", self.type)
        rows.addRow("Time format", self.time_format)
        rows.addRow(widgets.label("Columns", "heading"))
        for name in filter(None, self._header):
            picker = self.columns[name] = Picker(f"Column {name}")
            picker.offer(meanings, chosen.get(name, ""))
            rows.addRow(widgets.label(shortened(name, 20)), picker)
        for picker in (self.type, *self.columns.values()):
            picker.activated.connect(self._read)
        page = ScrollPage()
        page.put(widgets.panel(rows))
        page.setFixedWidth(380)
        return page

    def _read(self) -> None:
        meanings = {name: picker.currentData() for name, picker in self.columns.items() if picker.currentData()}
        column_of = {meaning: name for name, meaning in meanings.items()}
        self.options = replace(
            self._saved,
            advice=PREVIEW_ADVICE,
            type=self.type.currentData() or None,
            type_column=column_of.get(_TYPE),
            time_column=column_of.get(_TIME),
            time_format=self.time_format.text().strip() or None,
            fields_by_column={name: meaning for name, meaning in meanings.items() if meaning not in (_TYPE, _TIME)},
        )
        try:
            if self.options.time_format:
                checked_time_format(self.options.time_format)
            options = replace(self.options, model_zone=self._project.model.zone, row_limit=_ROWS_READ)
            if self._header:  # It is read as it will be once the mapping is saved.
                options = replace(ReadOptions(advice=PREVIEW_ADVICE).over(options), model_zone=options.model_zone)
            else:
                options = for_model(options, self._project.model)
            with closing(read_events(EventFile(self._file, self._file.name), options, self._project.catalog)) as events:
                self.events.set_rows(localized(list(islice(events, _EVENTS_SHOWN)), self._project.model.zone))
            self.error_label.hide()
        except InputError as error:
            self.events.set_rows([])
            lacks_meanings = self._header and error.code in (ErrorCode.NO_HEADER, ErrorCode.NO_MAPPED_COLUMN)
            self.error_label.show_message(error.advice if lacks_meanings else str(error))
        self.play_button.setEnabled(bool(self.events.rows))

    def _play(self) -> None:
        try:
            if self._header and self.options != self._saved:
                save_reading(self._project.model.path, SavedReading(self._header, self.options))
        except InputError as error:
            self.error_label.show_message(str(error))
        else:
            self.accept()
