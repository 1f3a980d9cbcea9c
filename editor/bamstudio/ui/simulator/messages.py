"""This module holds the simulator's Message tab."""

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
from bamstudio.expressions.local_times import localized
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
_MAX_EVENTS_SHOWN = 50
_MAX_TEXT_SHOWN = 20_000


class MessagePanel(QWidget):
    """The message panel runs a binding's classifiers on a pasted message, and sends the resulting events."""

    availability_changed = Signal(bool)
    """This is emitted when the running model changes, with whether it has an inbound binding."""

    def __init__(self, session: Session, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._project: Project | None = None
        self.reading: ClassifiedMessage | None = None
        """This is the classification of the current text, or None while there is none yet."""
        self._sends_when_read = False
        self.binding = Picker("Inbound binding")
        self.button = widgets.button("Send", self._send, "primary")
        self.button.setToolTip(widgets.tooltip("Send the message's events (Ctrl+Enter)"))
        self.message = widgets.code_box("Message", "Paste a message, in JSON or XML.")
        self.result = widgets.code_box("Result", "Its events, and what the stylesheet gave, appear here.")
        self.result.setReadOnly(True)
        self.how = widgets.label(role="help", wraps=True)
        self.error_label = ErrorLabel()
        top = widgets.row(self.binding, self.button)
        top.setStretch(0, 1)
        page = widgets.column(top, self.message, self.how, self.error_label, self.result, margins=(12, 10, 12, 8))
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
        self.message.textChanged.connect(self._invalidate)
        self.binding.activated.connect(self._invalidate)
        simulation.changed.connect(self._follow_model)
        session.closing.connect(self._pause.stop)
        session.closing.connect(self._background.close)
        self._show(None)

    def _follow_model(self) -> None:
        project = self._simulation.loaded.project if self._simulation.loaded else None
        if project is not self._project:
            self._project = project
            bindings = project.model.root.of_kind(INBOUND_BINDING) if project else []
            self.binding.offer({binding.id: binding.name for binding in bindings})
            self.availability_changed.emit(bool(bindings))
            self._invalidate()

    def _invalidate(self) -> None:
        self.reading, self._sends_when_read = None, False
        self._background.cancel()
        self._pause.start()

    def _read(self) -> None:
        text = self.message.toPlainText()
        if self._project and self.binding.count() and text.strip():
            self._background.start(partial(_classify, self._project, self.binding.currentData(), text), self._show)
        else:
            self._show(None)

    def _show(self, classified: ClassifiedMessage | None) -> None:
        self.reading = classified
        self.how.setText(classified.how if classified else "")
        self.how.setVisible(classified is not None)
        self.error_label.show_message(classified.problem if classified else "")
        shown = localized(classified, self._simulation.zone)
        self.result.setPlainText("\n".join(_result_lines(shown)) if shown else "")
        self.button.setEnabled(bool(classified and classified.events))
        if self._sends_when_read and classified:
            self._send()

    def _send(self) -> None:
        """Send the message's events. Just after a change, wait until the new text has been classified."""
        self._sends_when_read = self.reading is None
        if self._project and self.reading:
            for given in as_inputs(self._project, self.reading.events):
                self._simulation.add(given)


def _classify(project: Project, binding_id: str, text: str) -> ClassifiedMessage:
    try:
        return read_message(project, binding_id, text, "pasted message")
    except InputError as error:
        return ClassifiedMessage("The message could not be read.", problem=error.message)


def _result_lines(classified: ClassifiedMessage) -> Iterator[str]:
    for event in classified.events[:_MAX_EVENTS_SHOWN]:
        yield from _event_lines(event)
    if (rest := len(classified.events) - _MAX_EVENTS_SHOWN) > 0:
        yield f"… and {counted(rest, 'other event')}"
    if classified.transformed:
        if classified.events:
            yield ""
        yield "The stylesheet gave:"
        yield shortened(classified.transformed.rstrip(), _MAX_TEXT_SHOWN)


def _event_lines(event: Event) -> Iterator[str]:
    yield f"{event.type or 'An XML event'}, at {lexical.to_output(event.time) if event.time else 'the clock'}"
    for name, value in flat_fields(event.data):
        yield f"  {name}: {'(empty)' if value is None else shortened(str(value), 200)}"
