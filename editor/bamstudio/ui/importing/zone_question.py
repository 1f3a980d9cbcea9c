"""This module holds the part of the Columns page that asks for the time zone."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from bamstudio.importing.logs.unknown_log import Layout
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.time_input import machine_zone
from bamstudio.ui.kit.zone_completer import zone_completer

_QUESTION = "The log's times state no zone. In which were they written? Type a city, such as Berlin."
_SUGGESTED = "The log's times state no zone. In which were they written? This computer's is suggested."
_FITTED = "This fits the offsets in the log's times. Days and months are grouped in it."
_CHOSEN = "Times are shown in this zone, and days and months are grouped in it."


class ZoneQuestion(QFrame):
    """The zone question shows the zone that fits a log, and stands out while it is only a suggestion."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.suggestion = machine_zone()
        self.field = QLineEdit(placeholderText=str(self.suggestion))
        self.field.setAccessibleName("Time zone")
        self.field.setFixedWidth(230)
        self.field.setCompleter(completer := zone_completer(self))
        self.note = widgets.label(wraps=True)
        self._is_answered = False
        layout = widgets.row(
            widgets.label("Time zone", "heading"), self.field, self.note, spacing=10, margins=(10, 6, 10, 6)
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setProperty("role", "box")
        for signal in (self.field.textEdited, completer.highlighted, completer.activated):
            signal.connect(self._answer)

    @property
    def answer(self) -> str:
        """Return what the user has typed, or "" if the zone is still the one that was filled in."""
        return self.field.text().strip() if self._is_answered else ""

    def show_layout(self, layout: Layout) -> None:
        zone = str(layout.fitting_zone or self.suggestion)
        self.field.setPlaceholderText(zone)
        if not self._is_answered:
            self.field.setText(zone)
        is_open = bool(layout.roles.time) and not (layout.fitting_zone or self.answer)
        question = _QUESTION if self._is_answered else _SUGGESTED
        self.note.setText(question if is_open else _FITTED if layout.fitting_zone and not self.answer else _CHOSEN)
        widgets.set_role(self, "warning" if is_open else "box")

    def _answer(self, text: str) -> None:
        self._is_answered = True
        if text != self.field.text():
            self.field.setText(text)
        self.changed.emit()
