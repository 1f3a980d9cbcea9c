"""This module holds the simulator's Random tab."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError, shortened
from bamstudio.project.formats.traffic_plan import RANGES, Traffic, TrafficStep, save_traffic, traffic_for
from bamstudio.sentences.durations import parse_typed_duration
from bamstudio.simulator.inputs import Generate
from bamstudio.simulator.random_traffic import generate
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.duration_text import editable_duration
from bamstudio.ui.kit.error_label import ErrorLabel
from bamstudio.ui.simulator.controller import Controller

_NUMBERS = {"events": "Events", "per_hour": "Per hour", "keys": "Keys", "seed": "Seed"}
_VALUES_HELP = "A value is a range (1..100), a list (a, b, c), key, time or count."


class TrafficPanel(QWidget):
    """The traffic panel is a form that edits the plan for random events, and plays the events that it generates."""

    def __init__(self, simulation: Controller) -> None:
        super().__init__()
        self._simulation = simulation
        self._snapshot: ProjectSnapshot | None = None
        self._traffic = Traffic([])
        self._is_edited = False
        self.numbers: dict[str, QSpinBox] = {}
        self.error_label = ErrorLabel()
        self.button = widgets.button("Generate and play", self._play, "primary")
        self._page = ScrollPage()
        head = widgets.column(widgets.row(self.button, None), self.error_label, margins=(12, 10, 12, 8))
        self.setLayout(widgets.column(widgets.panel(head, "page"), self._page, spacing=0))
        simulation.changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        snapshot = self._simulation.loaded
        self.setEnabled(snapshot is not None)
        if not (snapshot and snapshot.project and self.isVisible()) or snapshot is self._snapshot:
            return
        is_same_model, self._snapshot = self._snapshot and self._snapshot.path == snapshot.path, snapshot
        if is_same_model and self._is_edited:
            return  # What the user has typed outlives an edit of the model.
        try:
            self._traffic = traffic_for(snapshot.project.analysis)
            self.error_label.hide()
        except InputError as error:
            self._traffic = Traffic([])
            self.error_label.show_message(str(error))
        self.button.setEnabled(bool(self._traffic.steps))
        self._is_edited = False
        self._page.put(widgets.panel(self._form(self._traffic)))

    def _form(self, traffic: Traffic) -> QFormLayout:
        rows = QFormLayout()
        rows.setContentsMargins(12, 0, 12, 8)
        self.numbers = {name: self._number(traffic, name, RANGES[name], label) for name, label in _NUMBERS.items()}
        for name, label in _NUMBERS.items():
            rows.addRow(label, self.numbers[name])
        self._disorder = QLineEdit(
            editable_duration(traffic.disorder or None), placeholderText="None, or up to, say, 5 min late"
        )
        self._disorder.setAccessibleName("Disorder")
        rows.addRow("Disorder", self._disorder)
        in_order = QCheckBox("Each key goes through the steps in order")
        in_order.setChecked(traffic.in_order)
        in_order.toggled.connect(partial(self._set, traffic, "in_order"))
        rows.addRow(in_order)
        rows.addRow(widgets.label(_VALUES_HELP, "help", wraps=True))
        for step in traffic.steps:
            rows.addRow(widgets.label(shortened(step.type, 36), "heading"))
            rows.addRow("Weight", self._number(step, "weight", range(10**6), f"Weight of {step.type}"))
            for name, text in step.data.items():
                line = QLineEdit(text)
                line.setAccessibleName(f"{name} of {step.type}")
                line.textEdited.connect(partial(self._set_value, step, name))
                rows.addRow(widgets.label(shortened(name, 20)), line)
        return rows

    def _number(self, target: object, name: str, allowed: range, label: str) -> QSpinBox:
        box = QSpinBox(minimum=allowed.start, maximum=allowed[-1], value=getattr(target, name))
        box.setAccessibleName(label)
        box.valueChanged.connect(partial(self._set, target, name))
        return box

    def _set(self, target: object, name: str, value: object) -> None:
        setattr(target, name, value)
        self._is_edited = True

    def _set_value(self, step: TrafficStep, name: str, text: str) -> None:
        self._set(step, "data", step.data | {name: text})

    def _play(self) -> None:
        assert self._snapshot
        assert self._snapshot.project
        try:
            traffic = replace(self._traffic, disorder=parse_typed_duration(self._disorder.text()))
            next(generate(traffic, self._snapshot.project.analysis, self._simulation.model_run.options.start))
            if self._is_edited or traffic != self._traffic:
                save_traffic(self._snapshot.path, traffic)
                self._is_edited = False
        except InputError as error:
            self.error_label.show_message(str(error))
        else:
            self.error_label.hide()
            self._simulation.play(Generate(traffic))
