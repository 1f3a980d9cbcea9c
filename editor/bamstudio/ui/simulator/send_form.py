"""This module holds the simulator's Send tab."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import shortened
from bamstudio.events.conversion import convert
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.replay.inputs import Send
from bamstudio.replay.sendable_events import filtered_values, key_fields, sendable_events
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.simulator.controller import Controller

_MARGINS = (12, 10, 12, 8)


class SendForm(QWidget):
    """The send form has an input for each field of the chosen event type, and sends one event to the simulation."""

    sent = Signal()

    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._loaded: ProjectSnapshot | None = None
        self._simulation = simulation
        self._events: dict[str, list[EventField]] = {}
        self._keys: dict[tuple[str, str], str] = {}
        self._filtered: dict[tuple[str, str], list[str]] = {}
        self._awaits_result = False
        self._typed: dict[str, str] = {}
        """This maps field names to typed text, so that a key typed for one type of event is there for the next."""
        self.inputs: dict[str, QLineEdit] = {}
        self.type = Picker("Event type")
        self.type.activated.connect(self._build)
        self.button = widgets.button("Send", self._send, "primary")
        self.button.setEnabled(False)
        self.error_notes = ErrorLabel()
        self._page = ScrollPage()
        self._title = ElidedLabel("heading")
        self._title.hide()
        top = widgets.row(self.type, self._title, self.button)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        head = widgets.panel(widgets.column(top, self.error_notes, margins=_MARGINS), "page")
        self.setLayout(widgets.column(head, self._page, spacing=0))
        simulation.changed.connect(self._show)
        simulation.updated.connect(self._show_result)

    def prepare(self, event_type: str, texts: Mapping[str, str]) -> None:
        """Offer just one type of event, and fill in its fields, which are named by their labels."""
        self._show()
        self.type.hide()
        self._title.setText(event_type)
        self._title.show()
        self._typed = dict(texts)
        self.type.setCurrentIndex(self.type.findData(event_type))
        self._build()

    def _show(self) -> None:
        if (snapshot := self._simulation.loaded) is self._loaded:
            return
        self._loaded = snapshot
        analysis = snapshot.project.analysis if snapshot and snapshot.project else None
        events = sendable_events(analysis) if analysis else {}
        keys = key_fields(analysis) if analysis else {}
        filtered = filtered_values(analysis) if analysis else {}
        self.button.setEnabled(bool(events))
        if (events, keys, filtered) != (self._events, self._keys, self._filtered):
            self._events, self._keys, self._filtered = events, keys, filtered
            self.type.offer({name: name for name in events})
            self._build()

    def _build(self) -> None:
        rows = QFormLayout(rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapLongRows)
        rows.setContentsMargins(12, 0, 12, 8)
        self.inputs = {}
        for field in self._events.get(self.type.currentData(), []):
            example = lexical.EXAMPLES.get(field.type)
            filter_values = self._filtered.get((self.type.currentData(), field.label), [])
            hint = field.default or ", ".join(filter_values) or (f"{field.type}: {example}" if example else field.type)
            line = self.inputs[field.label] = QLineEdit(self._typed.get(field.label, ""), placeholderText=hint)
            line.setAccessibleName(field.label)
            line.textChanged.connect(partial(self._typed.__setitem__, field.label))
            if key := self._keys.get((self.type.currentData(), field.label)):
                _add_choices(line, "Keys of the active instances", partial(self._active_keys, key))
            elif filter_values:
                _add_choices(line, "Values that the model's filters ask for", filter_values.copy)
            line.returnPressed.connect(self._send)
            rows.addRow(widgets.label(shortened(field.label, 36)), line)
        self.error_notes.hide()
        self._page.put(widgets.panel(rows))

    def _active_keys(self, key: str) -> list[str]:
        return list(map(lexical.to_output, self._simulation.snapshot.keys.get(key, [])))

    def _send(self) -> None:
        self._awaits_result = False
        event = Event(self.type.currentData(), None, {})
        for field in self._events[self.type.currentData()]:
            line = self.inputs[field.label]
            try:
                if line.text():
                    # The model also finds a field in the event's data, even one that is declared with a place in XML.
                    EventField(field.steps, field.type).write(event, convert(field.type, line.text()))
            except EvaluationError as error:
                self.error_notes.show_message(f"In {field.label}, {error}.")
                line.setFocus()
                line.selectAll()
                return
        self.error_notes.hide()
        self._simulation.add(Send(self.type.currentData(), event.data))
        self._awaits_result = True
        self.sent.emit()

    def _show_result(self) -> None:
        """Show why the sent event failed, until the run goes on, is reset, or is replayed on a fixed model."""
        if not (self._awaits_result and self._simulation.is_idle):
            return
        snapshot = self._simulation.snapshot
        reasons = [failure.reason for moment, failure in snapshot.failures if moment == snapshot.position - 1]
        self.error_notes.show_message(
            f"It failed, and changed nothing. {shortened(reasons[0], 300)}" if reasons else ""
        )
        self._awaits_result = bool(reasons)


def _add_choices(line: QLineEdit, description: str, choices: Callable[[], list[str]]) -> None:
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
