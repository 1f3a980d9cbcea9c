"""Tries a binding's classifiers on a pasted message, and sends what comes of it."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from bamstudio.connectivity.classifiers.classify import ClassifiedMessage
from bamstudio.errors import InputError, counted, shortened
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.model.connectivity_kinds import INBOUND_BINDING
from bamstudio.project.loading import Project
from bamstudio.scenarios.messages import as_inputs, read_message
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.background import Background
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.session import Session
from bamstudio.ui.simulator.controller import Controller

_PAUSE_MILLISECONDS = 150
_MOST_EVENTS_SHOWN = 50
_LONGEST_TEXT_SHOWN = 20_000


class MessagePanel(QWidget):
    offered = Signal(bool)
    """Whether the model that runs has an inbound binding."""

    def __init__(self, session: Session, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._project: Project | None = None
        self.reading: ClassifiedMessage | None = None
        """Of the text as it is now."""
        self._sends_when_read = False
        self.binding = Picker("Inbound binding")
        self.button = widgets.button("Send", self._send, "primary")
        self.button.setToolTip(widgets.tooltip("Send the message's events (Ctrl+Enter)"))
        self.message = widgets.code_box("Message", "Paste a message, in JSON or XML.")
        self.result = widgets.code_box("Result", "Its events, and what the stylesheet gave, appear here.")
        self.result.setReadOnly(True)
        self.how = widgets.label(role="help", wraps=True)
        self.complaints = ErrorLabel()
        top = widgets.row(self.binding, self.button)
        top.setStretch(0, 1)
        page = widgets.column(top, self.message, self.how, self.complaints, self.result, margins=(12, 10, 12, 8))
        page.setStretchFactor(self.message, 2)
        page.setStretchFactor(self.result, 3)
        self.setLayout(widgets.column(widgets.panel(page, "page")))
        self._background = Background(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._read)
        keys = QShortcut(self)
        keys.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        keys.setKeys([QKeySequence("Ctrl+Return"), QKeySequence("Ctrl+Enter")])
        keys.activated.connect(self._send)
        self.message.textChanged.connect(self._outdate)
        self.binding.activated.connect(self._outdate)
        simulation.changed.connect(self._follow_model)
        session.closing.connect(self._pause.stop)
        session.closing.connect(self._background.close)
        self._show(None)

    def _follow_model(self) -> None:
        project = self._simulation.loaded.project if self._simulation.loaded else None
        if project is not self._project:
            self._project = project
            bindings = project.model.root.of_kind(INBOUND_BINDING) if project else []
            self.binding.offer({each.id: each.name for each in bindings})
            self.offered.emit(bool(bindings))
            self._outdate()

    def _outdate(self) -> None:
        self.reading, self._sends_when_read = None, False
        self._background.cancel()
        self._pause.start()

    def _read(self) -> None:
        text = self.message.toPlainText()
        if self._project and self.binding.count() and text.strip():
            self._background.start(partial(_reading, self._project, self.binding.currentData(), text), self._show)
        else:
            self._show(None)

    def _show(self, reading: ClassifiedMessage | None) -> None:
        self.reading = reading
        self.how.setText(reading.how if reading else "")
        self.how.setVisible(reading is not None)
        self.complaints.tell(reading.problem if reading else "")
        self.result.setPlainText("\n".join(_result_lines(reading)) if reading else "")
        self.button.setEnabled(bool(reading and reading.events))
        if self._sends_when_read and reading:
            self._send()

    def _send(self) -> None:
        """Just after a change, it waits for the reading of the new text."""
        self._sends_when_read = self.reading is None
        if self._project and self.reading:
            for given in as_inputs(self._project, self.reading.events):
                self._simulation.add(given)


def _reading(project: Project, binding_id: str, text: str) -> ClassifiedMessage:
    try:
        return read_message(project, binding_id, text, "pasted message")
    except InputError as error:
        return ClassifiedMessage("The message could not be read.", problem=error.message)


def _result_lines(reading: ClassifiedMessage) -> Iterator[str]:
    for event in reading.events[:_MOST_EVENTS_SHOWN]:
        yield from _event_lines(event)
    if (rest := len(reading.events) - _MOST_EVENTS_SHOWN) > 0:
        yield f"… and {counted(rest, 'other event')}"
    if reading.transformed:
        if reading.events:
            yield ""
        yield "The stylesheet gave:"
        yield shortened(reading.transformed.rstrip(), _LONGEST_TEXT_SHOWN)


def _event_lines(event: Event) -> Iterator[str]:
    yield f"{event.type or 'An XML event'}, at {lexical.to_output(event.time) if event.time else 'the clock'}"
    for name, value in flat_fields(event.data):
        yield f"  {name}: {'(empty)' if value is None else shortened(str(value), 200)}"
