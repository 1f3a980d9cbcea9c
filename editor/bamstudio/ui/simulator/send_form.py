"""This module holds the simulator's Send tab."""

from collections.abc import Mapping

from PySide6.QtCore import Signal

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, shortened
from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.replay.inputs import Send
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.event_form import EventForm

_MARGINS = (12, 10, 12, 8)


class SendForm(EventForm):
    """The send form has an input for each field of the chosen event type, and sends one event to the simulation."""

    sent = Signal()

    def __init__(self, simulation: Controller) -> None:
        super().__init__(self._keys_of_the_run)
        self._loaded: ProjectSnapshot | None = None
        self._simulation = simulation
        self._awaits_result = False
        self.button = widgets.button("Send", self._send, "primary")
        self.button.setEnabled(False)
        self.error_notes = ErrorLabel()
        self._title = ElidedLabel("heading")
        self._title.hide()
        top = widgets.row(self.type, self._title, self.button)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        head = widgets.panel(widgets.column(top, self.error_notes, margins=_MARGINS), "page")
        self.setLayout(widgets.column(head, self._page, spacing=0))
        self.entered.connect(self._send)
        self.built.connect(self.error_notes.hide)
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
        self._offer(snapshot)
        self.button.setEnabled(bool(self._events))

    def _keys_of_the_run(self, key: str) -> list[str]:
        return list(map(lexical.to_output, self._simulation.snapshot.keys.get(key, [])))

    def _send(self) -> None:
        self._awaits_result = False
        event = Event(self.type.currentData(), None, {})
        try:
            self._write(event, self._fields())
        except InputError as error:
            self.error_notes.show_message(error.message)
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
