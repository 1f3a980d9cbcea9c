"""This module holds the form for one event, which the simulator and the step table of a test share."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, shortened
from bamstudio.events.conversion import convert
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.replay.sendable_events import filtered_values, key_fields, sendable_events
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.picker import Picker


class EventForm(QWidget):
    """An event form has a picker of event types, and a page with an input for each field. A subclass lays them out."""

    entered = Signal()
    """This is emitted when the user presses Enter in a field."""
    built = Signal()

    def __init__(self, active_keys: Callable[[str], list[str]]) -> None:
        """`active_keys` gives the values to offer for the key with a given path."""
        super().__init__()
        self._active_keys = active_keys
        self._events: dict[str, list[EventField]] = {}
        self._keys: dict[tuple[str, str], str] = {}
        self._filtered: dict[tuple[str, str], list[str]] = {}
        self._typed: dict[str, str] = {}
        """This maps field names to typed text, so that a key typed for one type of event is there for the next."""
        self.inputs: dict[str, QLineEdit] = {}
        self.type = Picker("Event type")
        self.type.activated.connect(self._build)
        self._page = ScrollPage()

    def _offer(self, snapshot: ProjectSnapshot | None) -> None:
        analysis = snapshot.project.analysis if snapshot and snapshot.project else None
        events = sendable_events(analysis) if analysis else {}
        keys = key_fields(analysis) if analysis else {}
        filtered = filtered_values(analysis) if analysis else {}
        if (events, keys, filtered) != (self._events, self._keys, self._filtered):
            self._events, self._keys, self._filtered = events, keys, filtered
            self.type.offer({name: name for name in events})
            self._build()

    def _fields(self) -> list[EventField]:
        return self._events.get(self.type.currentData(), [])

    def _build(self) -> None:
        rows = QFormLayout(rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapLongRows)
        rows.setContentsMargins(12, 0, 12, 8)
        self.inputs = {}
        for field in self._fields():
            example = lexical.EXAMPLES.get(field.type)
            filter_values = self._filtered.get((self.type.currentData(), field.label), [])
            hint = field.default or ", ".join(filter_values) or (f"{field.type}: {example}" if example else field.type)
            line = self.inputs[field.label] = QLineEdit(self._typed.get(field.label, ""), placeholderText=hint)
            line.setAccessibleName(field.label)
            line.textChanged.connect(partial(self._typed.__setitem__, field.label))
            if key := self._keys.get((self.type.currentData(), field.label)):
                add_choices(line, "Keys of the active instances", partial(self._active_keys, key))
            elif filter_values:
                add_choices(line, "Values that the model's filters ask for", filter_values.copy)
            line.returnPressed.connect(self.entered)
            rows.addRow(widgets.label(shortened(field.label, 36)), line)
        self._page.put(widgets.panel(rows))
        self.built.emit()

    def _write(self, event: Event, fields: Iterable[EventField]) -> None:
        """Put what is typed for some fields into an event, or go to a wrong field and raise `InputError`."""
        for field in fields:
            line = self.inputs[field.label]
            try:
                if line.text():
                    # The model also finds a field in the event's data, even one that is declared with a place in XML.
                    EventField(field.steps, field.type).write(event, convert(field.type, line.text()))
            except EvaluationError as error:
                line.setFocus()
                line.selectAll()
                raise InputError(f"In {field.label}, {error}.") from error


def add_choices(line: QLineEdit, description: str, choices: Callable[[], list[str]]) -> None:
    def show_choices() -> None:
        completer = widgets.completer(choices(), line)
        completer.setWidget(line)
        completer.activated.connect(line.setText)
        completer.complete()

    action = line.addAction(icons.icon("chevron-down"), QLineEdit.ActionPosition.TrailingPosition)
    action.setToolTip(f"{description} (Alt+Down)")
    action.setShortcut("Alt+Down")
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.triggered.connect(show_choices)
