"""This module holds the forms for the steps that send an event and move the clock."""

import re
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from bamstudio.editing.scenarios.accepting import as_written
from bamstudio.editing.scenarios.changes import WrittenStep
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.events.conversion import convert
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField, FieldStep
from bamstudio.expressions.types import Type
from bamstudio.sentences.durations import parse_typed_duration
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.duration_text import editable_duration
from bamstudio.ui.simulator.event_form import EventForm
from bamstudio.ui.testing.steps.value_rows import MARGINS, ValueLine, with_entries

_PART = re.compile(r"(.*?)(?:\[(\d+)\])?", re.DOTALL)


class SendStepForm(EventForm):
    """This form edits a send step. A field that the user leaves alone stays as it is written, even if it is wrong."""

    def __init__(
        self,
        written: WrittenStep,
        previous: WrittenStep,
        snapshot: ProjectSnapshot,
        active_keys: Callable[[str], list[str]],
    ) -> None:
        """A new step has nothing `written`, and starts with the type and the keys of the `previous` send step."""
        self._written = written
        self._given = _texts(written.get("data"))
        super().__init__(active_keys)
        self._offer(snapshot)
        chosen = written.get("send") or previous.get("send")
        self.type.offer({name: name for name in (*self._events, written.get("send")) if name}, chosen)
        self.type.setCurrentIndex(max(self.type.currentIndex(), 0))
        keys = {label for _, label in self._keys}
        self._typed = {label: text for label, text in _texts(previous.get("data")).items() if label in keys}
        self._typed = dict(self._given) if written else self._typed
        self.time = ValueLine("Time", Type.DATE_TIME, written.get("time"), "the clock's time")
        self._build()
        self._untouched = {label: line.text() for label, line in self.inputs.items()}
        time_row = widgets.row(widgets.label("Time"), self.time, margins=(12, 6, 12, 0))
        self.setLayout(widgets.column(widgets.row(self.type, margins=MARGINS), self._page, time_row, spacing=0))
        self.setFocusProxy(self.type)

    def step(self) -> WrittenStep:
        if not (type_name := self.type.currentData()):
            raise InputError("The model has no inbound event to send.")
        is_same_type = type_name == self._written.get("send")
        event = Event(type_name, None, deepcopy(self._written.get("data") or {}) if is_same_type else {})
        changed = [
            field
            for field in self._fields()
            if not is_same_type or self.inputs[field.label].text() != self._untouched.get(field.label)
        ]
        for field in changed:
            if is_same_type and not self.inputs[field.label].text():
                _remove(event.data, field.steps)
        self._write(event, changed)
        return with_entries(self._written, send=type_name, time=self.time.written(), data=as_written(event.data))

    def _fields(self) -> list[EventField]:
        """Add the written fields that the model does not know, so that they can be seen and cleared."""
        known = super()._fields()
        given = self._given if self.type.currentData() == self._written.get("send") else {}
        labels = {field.label for field in known}
        return [*known, *(EventField(_steps_of(label), Type.STRING) for label in given if label not in labels)]


class AdvanceForm(QWidget):
    """This form edits a step that moves the clock."""

    def __init__(self, written: WrittenStep) -> None:
        super().__init__()
        self._written = written
        duration: Any = convert(Type.DURATION, written.get("advance"))
        self.duration = QLineEdit(editable_duration(duration), placeholderText="30 min, or 1 d 2 h")
        self.duration.setAccessibleName("Duration")
        self.duration.selectAll()
        self.setLayout(widgets.column(widgets.row(widgets.label("By"), self.duration), None, margins=MARGINS))
        self.setFocusProxy(self.duration)

    def step(self) -> WrittenStep:
        if not self.duration.text().strip():
            raise InputError("Type a duration, such as 30 min.")
        duration = parse_typed_duration(self.duration.text())
        is_same = duration == convert(Type.DURATION, self._written.get("advance"))
        return self._written if is_same else {"advance": as_written(duration)}


def _texts(data: Any) -> dict[str, str]:
    """Return the text of each written field by its label, in which the first of several has no position."""
    return {name.replace("[1]", ""): value or "" for name, value in flat_fields(data or {})}


def _steps_of(label: str) -> tuple[FieldStep, ...]:
    parts = filter(None, map(_PART.fullmatch, label.split("/")))
    return tuple(FieldStep(part[1], int(part[2] or 1)) for part in parts)


def _remove(data: Any, steps: tuple[FieldStep, ...]) -> None:
    """Take a field out of the data, and its group too if nothing else is in it."""
    first, rest = steps[0], steps[1:]
    if not isinstance(data, dict) or first.name not in data:
        return
    items = data[first.name] if isinstance(data[first.name], list) else [data[first.name]]
    if first.position <= len(items):
        if rest:
            _remove(items[first.position - 1], rest)
        if not (rest and items[first.position - 1]):
            items[first.position - 1] = None
    if all(item is None for item in items):
        del data[first.name]
