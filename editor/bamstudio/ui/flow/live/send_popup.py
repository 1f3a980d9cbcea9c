"""This module holds the popup in which an event is sent from its node."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from bamstudio.editing.flow.samples import sample_events
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions import lexical
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.replay.sendable_events import key_fields
from bamstudio.simulator.likely_events import fixed_texts, only_opens, sample_texts
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.popups import show_popup
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.send_form import SendForm

_WIDTH, _HEAD_HEIGHT, _ROW_HEIGHT, _MAX_ROWS = 360, 60, 32, 9


class SendPopup(QFrame):
    """The send popup has an event's fields, filled in so that Enter alone sends a likely one."""

    def __init__(self, parent: QWidget, simulation: Controller) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._simulation = simulation
        self._path = ""
        self._keys: list[str] = []
        """These are the labels of the fields that find the instance."""
        self._sampled: dict[str, str] = {}
        self._fixed: dict[str, str] = {}
        self._filled: dict[str, str] = {}
        self.setProperty("role", "popup")
        self.setAccessibleName("Send an event")
        self.form = SendForm(simulation)
        self.form.sent.connect(self._finish)
        self.setLayout(widgets.column(self.form, margins=(2, 2, 2, 2)))
        simulation.updated.connect(self._refill)

    def open(self, snapshot: ProjectSnapshot, inbound: Element, corner: QPoint) -> None:
        """Offer an event for an inbound event of the model that runs."""
        assert snapshot.project
        analysis, run = snapshot.project.analysis, self._simulation.model_run
        event_type = inbound.get(fields.EVENT_TYPE) or inbound.id
        self._path, self._keys = inbound.path, [label for type_, label in key_fields(analysis) if type_ == event_type]
        self._sampled = sample_texts(inbound, analysis, sample_events(snapshot))
        self._fixed = fixed_texts(inbound, analysis, run.snapshot.clock or run.options.start)
        self._filled = self._likely_texts()
        self.form.prepare(event_type, self._filled)
        inputs = self.form.inputs
        self.resize(_WIDTH, _HEAD_HEIGHT + _ROW_HEIGHT * min(len(inputs), _MAX_ROWS))
        show_popup(self, corner)
        # The cursor goes where a change is most likely: a key that is blank or new, or else the first other value.
        needs_key = only_opens(inbound) or not all(map(self._filled.get, self._keys))
        free = (label for label in inputs if label not in self._fixed and (label in self._keys) == needs_key)
        if line := inputs.get(next(free, "")) or next(iter(inputs.values()), None):
            line.setFocus()
            line.selectAll()
        else:
            self.form.button.setDefault(True)
            self.form.button.setFocus()

    def _likely_texts(self) -> dict[str, str]:
        live = self._simulation.snapshot.live
        return self._sampled | (live.samples.get(self._path, {}) if live else {}) | self._fixed

    def _refill(self) -> None:
        """Update the fields that the user has left alone, since the popup can open before the run has answered."""
        if not self.isVisible() or self._simulation.is_playing:
            return
        earlier, self._filled = self._filled, self._likely_texts()
        for label, line in self.form.inputs.items():
            text = self._filled.get(label, "")
            if line.text() == earlier.get(label, "") != text and not line.isModified():
                line.setText(text)
                if line.hasFocus():
                    line.selectAll()

    def _finish(self) -> None:
        """Close, and show the instance that the event reaches unless that is the chosen one."""
        self.hide()
        chosen, inputs = self._simulation.view.instance, self.form.inputs
        sent = {inputs[label].text() for label in self._keys if label in inputs}
        if not sent <= set(map(lexical.to_output, chosen.key if chosen else ())):
            self._simulation.follow(None)
