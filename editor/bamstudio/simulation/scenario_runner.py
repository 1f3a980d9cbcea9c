"""Runs the tests of a scenario file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert
from bamstudio.events.definitions import FieldDefinition
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import MOMENTS, Type, type_of
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project, load_project
from bamstudio.project.scenarios import (
    Advance,
    Case,
    End,
    Expect,
    ExpectedEvent,
    ExpectEvents,
    Send,
    Step,
    read_scenario,
)
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.population import key_text
from bamstudio.validation.validator import require_valid

_DEFAULT_START = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Result:
    file: Path
    name: str
    failure: InputError | None


def run_scenario(path: Path, overrides: Mapping[str, object] | None = None) -> list[Result]:
    """Raises `InputError` when the file or its model cannot be used at all."""
    scenario = read_scenario(path)
    project = require_valid(load_project(scenario.model, overrides))

    def failure_of(case: Case) -> InputError | None:
        own = project
        if case.parameters:
            try:
                own = require_valid(Project(project.model, project.catalog, {**(overrides or {}), **case.parameters}))
            except InputError as error:
                return InputError(error.message, path, case.line)
        return _Run(own, path, scenario.start).failure_of(case)

    return [Result(path, case.name, case.mistake or failure_of(case)) for case in scenario.cases]


class _Run:
    def __init__(self, project: Project, file: Path, start: datetime | None) -> None:
        self._project = project
        self._file = file
        self._start = start
        self._engine = Engine(project)

    def failure_of(self, case: Case) -> InputError | None:
        if not any(isinstance(step, Expect | ExpectEvents) for step in case.steps):
            return InputError("This test expects nothing. Add an expect or expect_events step.", self._file, case.line)
        first = case.steps[0]
        self._engine.advance(self._start or (isinstance(first, Send) and first.time) or _DEFAULT_START)
        for step in case.steps:
            try:
                self._take(step)
            except InputError as error:
                return InputError(error.message, self._file, step.line)
            if self._engine.failures:
                return InputError(f"An event failed: {self._engine.failures[0].reason}.", self._file, step.line)
        self._engine.finish()
        reasons = (failure.reason for failure in self._engine.failures)
        return next((InputError(f"An event failed: {reason}.", self._file, case.line) for reason in reasons), None)

    def _take(self, step: Step) -> None:
        engine = self._engine
        assert engine.clock
        match step:
            case Send():
                self._check_names(step.type, step.data)
                engine.send(Event(step.type, step.time, step.data, str(self._file), step.line))
            case Advance():
                engine.advance_by(step.length)
            case End():
                engine.end(step.context, step.key)
            case Expect():
                _refuse(list(self._differences(step, engine.clock)))
            case ExpectEvents():
                self._expect_events(step.events, engine.outbound)
                engine.outbound.clear()

    def _differences(self, step: Expect, clock: datetime) -> Iterator[str]:
        instance = self._engine.population.newest(step.context, step.key)
        if instance is None:
            raise InputError(f"{step.context} has no instance with the key {key_text(step.key)}.")
        if step.state not in (None, instance.state):
            yield f"the instance is {instance.state}, not {step.state}"
        values = instance.read_all(clock)
        for name, expected in step.values.items():
            if name not in values:
                raise InputError(f"{step.context} has no value {quoted(name)}.{suggestion(name, values)}")
            yield from _difference(name, values[name], expected)

    def _expect_events(self, expected: list[ExpectedEvent], emitted: list[Event]) -> None:
        for wanted_event in expected:
            self._check_names(wanted_event.type, wanted_event.data)
        if [event.type for event in expected] != [event.type for event in emitted]:
            wanted, got = (", ".join(str(event.type) for event in events) or "none" for events in (expected, emitted))
            raise InputError(f"Expected these outbound events: {wanted}. Got: {got}.")
        differences: list[str] = []
        for wanted_event, event in zip(expected, emitted, strict=True):
            if wanted_event.time:
                differences += _difference(f"the time of {event.type}", event.time, wanted_event.time)
            actual = dict(flat_fields(event.data))
            for name, value in flat_fields(wanted_event.data):
                differences += _difference(f"{name} of {event.type}", actual.get(name), value)
        _refuse(differences)

    def _check_names(self, type_name: str, data: Mapping[str, Any]) -> None:
        events = self._project.model.of_kind(kinds.INBOUND, kinds.OUTBOUND)
        users = [event for event in events if event.get(fields.EVENT_TYPE) in (type_name, "")]
        parts = {part.id for event in users for part in event.of_kind(kinds.EVENT_PART)}
        definition = self._project.catalog.find(type_name)
        if definition is None and not parts:
            advice = suggestion(type_name, self._project.catalog.definitions)
            raise InputError(f"The event type {quoted(type_name)} is not defined.{advice}")
        outside_definition = parts | (definition.properties.keys() if definition else set())
        own = {name: value for name, value in data.items() if name not in outside_definition}
        _check_fields(type_name, own, definition.fields if definition else {})


def _check_fields(owner: str, data: Any, declared: Mapping[str, FieldDefinition]) -> None:
    if isinstance(data, list):
        for item in data:
            _check_fields(owner, item, declared)
    elif isinstance(data, dict):
        for name, value in data.items():
            if name not in declared:
                raise InputError(f"{owner} has no field {quoted(name)}.{suggestion(name, declared)}")
            _check_fields(name, value, declared[name].children)


def _difference(name: str, actual: Any, written: Any) -> Iterator[str]:
    type_ = Type.STRING if actual is None else type_of(actual)
    try:
        expected: Any = convert(type_, written)
    except EvaluationError as error:
        yield f"{name} is {_shown(actual)}, and the expected {error}"
        return
    if actual != (temporal.zoned(expected) if expected is not None and type_ in MOMENTS else expected):
        yield f"{name} is {_shown(actual)}, not {_shown(expected if actual is not None else written)}"


def _shown(value: Any) -> str:
    if value is None:
        return "empty"
    return quoted(value) if isinstance(value, str) else lexical.to_output(value)


def _refuse(differences: list[str]) -> None:
    if differences:
        raise InputError(f"{'; '.join(differences)}.")
