"""This module holds the forms for expectations. Each is filled in with what the model gives at that point."""

from contextlib import suppress
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from bamstudio.editing.scenarios.accepting import as_written
from bamstudio.editing.scenarios.changes import WrittenStep
from bamstudio.editing.scenarios.vocabulary import Term, Vocabulary
from bamstudio.errors import InputError, counted, shortened
from bamstudio.expressions.types import Type
from bamstudio.scenarios.observation import Observation, SeenInstance
from bamstudio.sentences.durations import parse_typed_duration
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.simulator.event_form import add_choices
from bamstudio.ui.testing.steps.value_rows import MARGINS, ValueLine, ValueRows, with_entries

_STATES = {"": "Not checked", "active": "Active", "ended": "Ended"}
_MAX_OFFERED = 100
"""A form offers only so many of the events or failures that a step does not list. Accepting takes them all."""


class _ExpectationForm(ScrollPage):
    """This is a scrolling column of inputs."""

    def __init__(self, written: WrittenStep) -> None:
        super().__init__()
        self._written = written
        self._column = QVBoxLayout()
        self._column.setContentsMargins(*MARGINS)
        self.put(widgets.panel(widgets.column(self._column, None)))
        within = written.get("within")
        is_duration = within and within.startswith("P")
        self.tolerance = ValueLine("Tolerance", Type.DURATION if is_duration else None, within, "none, 0.01 or 5 s")

    def _add_tolerance(self) -> None:
        self._column.addLayout(widgets.row(widgets.label("Tolerance"), self.tolerance))

    def _within(self) -> Any:
        text = self.tolerance.text().strip()
        if not self.tolerance.isModified():
            return self._written.get("within")
        number = Term("", Type.DECIMAL).read(text)
        return as_written(parse_typed_duration(text) if isinstance(number, str) else number)


class InstanceForm(_ExpectationForm):
    """This form edits a step that names an instance: one that expects its values, or one that ends it."""

    def __init__(self, verb: str, written: WrittenStep, words: Vocabulary, seen: Observation) -> None:
        super().__init__(written)
        self._verb, self._words, self._seen = verb, words, seen
        likeliest = sorted(words.contexts, key=lambda id_: -sum(len(each.changed) + 0.5 for each in self._of(id_)[:1]))
        chosen = written.get(verb) or next(iter(likeliest), "")
        self.context, self.state = Picker("Context"), Picker("State")
        self.context.offer(words.contexts | {chosen: words.contexts.get(chosen, chosen)}, chosen)
        self.state.offer(_STATES, written.get("state") or "")
        self.key: list[QLineEdit] = []
        self.values = ValueRows({}, {}, {})
        self._key_rows, self._value_rows, self._note = QFormLayout(), QVBoxLayout(), widgets.label("", "help", True)
        self._column.addWidget(self.context)
        self._column.addLayout(self._key_rows)
        self._column.addWidget(self._note)
        if verb == "expect":
            self._column.addLayout(self._value_rows)
            self._column.addLayout(widgets.row(widgets.label("State"), self.state))
            self._add_tolerance()
        self.context.activated.connect(self._show_key)
        self.setFocusProxy(self.context)
        self._show_key()

    def step(self) -> WrittenStep:
        if not self.key:
            raise InputError("Choose a context that has a key.")
        if blank := next((line for line in self.key if not line.text()), None):
            blank.setFocus()
            raise InputError(f"Give the key {blank.accessibleName()}.")
        parts = [line.text() for line in self.key]
        key = parts if parts[1:] or isinstance(self._written.get("key"), list) else parts[0]
        step = self._written | {self._verb: self.context.currentData(), "key": key}
        if self._verb == "end":
            return step
        return with_entries(step, state=self.state.currentData(), values=self.values.written(), within=self._within())

    def _of(self, context: str) -> list[SeenInstance]:
        return self._seen.instances.get(context, [])

    @property
    def _is_as_written(self) -> bool:
        return bool(self.context.currentData() == self._written.get(self._verb))

    def _show_key(self) -> None:
        context = self.context.currentData()
        instances = self._of(context)
        key = instances[0].key if instances else []
        if self._is_as_written:
            written = self._written["key"]
            key = written if isinstance(written, list) else [written]
        while self._key_rows.rowCount():
            self._key_rows.removeRow(0)
        self.key = []
        for at, term in enumerate(self._words.keys.get(context) or [Term("Key")] * len(key)):
            line = QLineEdit("".join(key[at : at + 1]))
            line.setAccessibleName(term.name)
            add_choices(line, "Keys of the instances", list(dict.fromkeys(each.key[at] for each in instances)).copy)
            line.textChanged.connect(self._show_values)
            self._key_rows.addRow(widgets.label(shortened(term.name, 26)), line)
            self.key.append(line)
        self._show_values(keeps_edits=False)

    def _show_values(self, _text: str = "", keeps_edits: bool = True) -> None:
        context, key = self.context.currentData(), [line.text() for line in self.key]
        instance = next((each for each in self._of(context) if each.key == key), None)
        self._note.setText("No instance has this key at this point.")
        self._note.setVisible(instance is None and bool(self._seen.instances))
        terms = self._words.values.get(context, {})
        written = (self._written.get("values") or {}) if self._is_as_written else {}
        changed = instance.changed if instance and not self._written else []
        for name, line in self.values.lines.items() if keeps_edits else ():
            with suppress(InputError):
                written = written | ({name: line.written()} if line.isModified() else {})
        widgets.clear(self._value_rows)
        ticked = [name for name, term in terms.items() if name in changed and not term.is_minor]
        self.values = ValueRows(terms, instance.values if instance else {}, written, ticked)
        self._value_rows.addWidget(self.values)


class KpiForm(_ExpectationForm):
    """This form edits a step that expects the values of KPIs."""

    def __init__(self, written: WrittenStep, words: Vocabulary, seen: Observation) -> None:
        super().__init__(written)
        ticked = () if written else seen.changed_kpis
        self.values = ValueRows(words.kpis, seen.kpis, written.get("expect_kpis", {}), ticked)
        self._column.addWidget(self.values if self.values.ticks else widgets.label("The model has no KPIs.", "help"))
        self._add_tolerance()
        self.setFocusProxy(next(iter(self.values.ticks.values()), self.tolerance))

    def step(self) -> WrittenStep:
        if not (values := self.values.written()):
            raise InputError("Tick at least one KPI.")
        return with_entries(self._written, expect_kpis=values, within=self._within())


class AlertsForm(_ExpectationForm):
    """This form edits a step that expects outbound events and the alerts of rules."""

    def __init__(self, written: WrittenStep, words: Vocabulary, seen: Observation) -> None:
        super().__init__(written)
        self._words = words
        self.alerts: list[tuple[QCheckBox, WrittenStep, ValueRows, ValueRows]] = []
        self._alert_rows = QVBoxLayout()
        self.another = Picker("Another alert")
        self.another.offer({"": "Expect another alert…"} | {name: name for name in words.emitted})
        self.another.activated.connect(self._add_another)
        emitted = counted(len(seen.events), "alert") if seen.events else "no alert"
        self._column.addWidget(widgets.label(f"The model has emitted {emitted} since the last check.", "help", True))
        self._column.addLayout(self._alert_rows)
        self._column.addWidget(self.another)
        self._add_tolerance()
        unlisted = list(map(as_written, seen.events))
        for wanted in written.get("expect_events", ()):
            at = next((at for at, event in enumerate(unlisted) if event["type"] == wanted["type"]), None)
            self._add(wanted, {} if at is None else unlisted.pop(at), True)
        for event in unlisted[:_MAX_OFFERED]:
            self._add({}, event, not written)
        self.setFocusProxy(self.alerts[0][0] if self.alerts else self.another)

    def step(self) -> WrittenStep:
        events = [
            with_entries(written, time=time.written().get("time"), data=data.written())
            for tick, written, time, data in self.alerts
            if tick.isChecked()
        ]
        return with_entries(self._written | {"expect_events": events}, within=self._within())

    def _add_another(self) -> None:
        if type_name := self.another.currentData():
            self._add({"type": type_name}, {}, True)
            self.another.setCurrentIndex(0)

    def _add(self, written: WrittenStep, actual: WrittenStep, is_ticked: bool) -> None:
        type_name, fields = (written or actual)["type"], actual.get("data", {})
        declared = self._words.emitted.get(type_name, {})
        terms = {name: Term(name) for name in (*fields, *(written.get("data") or {}))}
        terms |= {name: term for name, term in declared.items() if "/" not in name}
        ticked = [] if written else [name for name in fields if not terms[name].is_minor]
        times = {"time": written["time"]} if "time" in written else {}
        time = ValueRows({"time": Term("Time", Type.DATE_TIME)}, actual, times)
        data = ValueRows(terms, fields, written.get("data") or {}, ticked)
        tick = QCheckBox(widgets.without_mnemonic(type_name))
        tick.setChecked(is_ticked)
        details = widgets.panel(widgets.column(data, time, spacing=3, margins=(20, 0, 0, 4)))
        tick.toggled.connect(details.setVisible)
        self._alert_rows.addWidget(tick)
        self._alert_rows.addWidget(details)
        details.setVisible(is_ticked)
        self.alerts.append((tick, written or {"type": type_name}, time, data))


class FailuresForm(_ExpectationForm):
    """This form edits a step that expects events to have failed."""

    def __init__(self, written: WrittenStep, seen: Observation) -> None:
        super().__init__(written)
        listed = written.get("expect_failures", [])
        unlisted = [reason for reason in seen.failures if not any(part in reason for part in listed)]
        reasons = {str(number): text for number, text in enumerate([*listed, *unlisted[:_MAX_OFFERED], None], 1)}
        ticked = list(reasons)[: len(listed) if written else -1]
        self.values = ValueRows({number: Term(f"Failure {number}") for number in reasons}, reasons, {}, ticked)
        failed = counted(len(seen.failures), "event") if seen.failures else "No event"
        note = f"{failed} failed since the last check. A part of each message is enough."
        self._column.addWidget(widgets.label(note, "help", True))
        self._column.addWidget(self.values)
        self.setFocusProxy(self.values.ticks["1"])

    def step(self) -> WrittenStep:
        return {"expect_failures": list(filter(None, self.values.written().values()))}


def expectation_form(verb: str, written: WrittenStep, words: Vocabulary, seen: Observation) -> QWidget:
    if verb == "expect_failures":
        return FailuresForm(written, seen)
    if verb in ("expect", "end"):
        return InstanceForm(verb, written, words, seen)
    return (KpiForm if verb == "expect_kpis" else AlertsForm)(written, words, seen)
