"""This module holds the popup in which an event is sent from its node."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from bamstudio.editing.flow.ports import ports_of
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.formats.traffic_plan import required_by
from bamstudio.replay.sendable_events import key_fields
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.popups import show_popup
from bamstudio.ui.simulator.controller import Controller
from bamstudio.ui.simulator.send_form import SendForm

_WIDTH, _HEAD_HEIGHT, _ROW_HEIGHT, _MAX_ROWS = 360, 64, 34, 9


class SendPopup(QFrame):
    """The send popup has an event's fields, filled in so that Enter alone sends a likely one."""

    def __init__(self, parent: QWidget, simulation: Controller) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._simulation = simulation
        self._keys: dict[str, str] = {}
        self.setProperty("role", "popup")
        self.setAccessibleName("Send an event")
        self.form = SendForm(simulation)
        self.form.type.setEnabled(False)
        self.form.sent.connect(self._finish)
        self.setLayout(widgets.column(self.form, margins=(2, 2, 2, 2)))

    def open(self, snapshot: ProjectSnapshot, inbound: Element, corner: QPoint) -> None:
        """Offer an event for an inbound event of the model that runs."""
        assert snapshot.project
        analysis, live = snapshot.project.analysis, self._simulation.snapshot.live
        event_type = inbound.get(fields.EVENT_TYPE) or inbound.id
        texts = {port.label: port.sample for port in ports_of(snapshot, inbound)}
        texts |= live.samples.get(inbound.path, {}) if live else {}
        texts |= required_by(analysis.term(inbound, fields.FILTER))
        self.form.prepare(event_type, texts)
        inputs = self.form.inputs
        self._keys = {label: texts.get(label, "") for type_, label in key_fields(analysis) if type_ == event_type}
        self.resize(_WIDTH, _HEAD_HEIGHT + _ROW_HEIGHT * min(len(inputs), _MAX_ROWS))
        show_popup(self, corner)
        # An event that only opens instances needs a new key each time. For any other, the key is usually right.
        needs_key = inbound.choice(fields.ONE_MATCH) != "deliverEvent" or not all(self._keys.values())
        line = next((line for label, line in inputs.items() if (label in self._keys) == needs_key), None)
        if line := line or next(iter(inputs.values()), None):
            line.setFocus()
            line.selectAll()
        else:
            self.form.button.setDefault(True)
            self.form.button.setFocus()

    def _finish(self) -> None:
        """Close, and show the instance that the event reaches if that may be another than the chosen one."""
        self.hide()
        inputs = self.form.inputs
        if any(inputs[label].text() != text for label, text in self._keys.items() if label in inputs):
            self._simulation.follow(None)
