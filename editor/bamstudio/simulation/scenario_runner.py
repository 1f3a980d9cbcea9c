"""Runs the tests of a scenario file."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from bamstudio.cancelling import checkpoint
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert
from bamstudio.events.definitions import FieldDefinition
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.formats import read_events
from bamstudio.events.readers.options import ReadOptions
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import MOMENTS, NUMBERS, Type, type_of
from bamstudio.model import fields, kinds
from bamstudio.project.loading import Project
from bamstudio.project.mappings import with_saved_readings
from bamstudio.project.scenario_steps import (
    Advance,
    End,
    Expect,
    Expectation,
    ExpectedEvent,
    ExpectEvents,
    ExpectFailures,
    ExpectKpis,
    Feed,
    Receive,
    Send,
    Step,
)
from bamstudio.project.scenarios import Case, Scenario
from bamstudio.runtime.engine import Engine, Settings
from bamstudio.runtime.population import key_text
from bamstudio.simulation.coverage import Coverage
from bamstudio.simulation.messages import received
from bamstudio.simulation.ordering import sorted_by_time
from bamstudio.validation.validator import require_valid

DEFAULT_START = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Result:
    file: Path
    name: str
    failure: InputError | None
    case: Case | None = None


def run_scenario(scenario: Scenario, project: Project, coverage: Coverage | None = None) -> list[Result]:
    """The project must be free of errors."""

    def failure_of(case: Case) -> InputError | None:
        own = project
        if case.parameters:
            try:
                own = require_valid(project.with_parameters(case.parameters))
            except InputError as error:
                return InputError(error.message, scenario.file, case.line)
        return _Run(own, scenario.file, case, coverage).failure()

    return [Result(scenario.file, case.name, case.mistake or failure_of(case), case) for case in scenario.cases]


def start_of(case: Case) -> datetime | None:
    """None when the first event of a file starts the clock."""
    first = case.steps[0] if case.steps else None
    if case.start or isinstance(first, Feed):
        return case.start
    return (isinstance(first, Send) and first.time) or DEFAULT_START


def _expects(step: Step) -> bool:
    return isinstance(step, Expectation) or (isinstance(step, Receive) and (step.is_discarded or bool(step.problem)))


class _Run:
    def __init__(self, project: Project, file: Path, case: Case, coverage: Coverage | None) -> None:
        self._project = project
        self._file = file
        self._case = case
        self._coverage = coverage
        self._engine = Engine(project, Settings(case.reorder_delay))
        self._engine.set_tracing(coverage is not None)

    def failure(self) -> InputError | None:
        case, engine = self._case, self._engine
        if not any(map(_expects, case.steps)):
            return InputError("This test expects nothing. Add an expect or expect_events step.", self._file, case.line)
        if start := start_of(case):
            engine.advance(start)
        last_allowance = max((at for at, step in enumerate(case.steps) if isinstance(step, ExpectFailures)), default=0)
        for position, step in enumerate(case.steps):
            try:
                self._take(step)
            except InputError as error:
                return InputError(str(error), self._file, step.line)
            finally:
                self._note_coverage()
            if engine.failures and position >= last_allowance:
                return InputError(f"An event failed: {engine.failures[0].reason}.", self._file, step.line)
        engine.finish()
        self._note_coverage()
        reasons = (failure.reason for failure in engine.failures)
        return next((InputError(f"An event failed: {reason}.", self._file, case.line) for reason in reasons), None)

    def _note_coverage(self) -> None:
        checkpoint()
        if self._coverage:
            self._coverage.note(self._engine.tracer.take())

    def _feed(self, file: Path) -> None:
        engine, options = self._engine, with_saved_readings(ReadOptions(), self._project.model.path)
        events = engine.timed(read_events(EventFile(file), options, self._project.catalog))
        with tempfile.TemporaryFile() as scratch:
            ordered = iter(events) if self._case.reorder_delay is not None else sorted_by_time([events], scratch)
            while batch := list(islice(ordered, 500)):
                engine.replay(batch)
                self._note_coverage()
        engine.advance(engine.clock or DEFAULT_START)

    def _receive(self, step: Receive) -> None:
        reading = received(self._project, step, str(self._file))
        happened = f"{reading.how} {reading.problem}".strip()
        if step.problem and step.problem not in reading.problem:
            raise InputError(f"Expected the problem {quoted(step.problem)}. {happened}")
        if step.is_discarded and not reading.is_discarded:
            raise InputError(f"Expected the message to be discarded. {happened}")
        if not (reading.events or step.problem or step.is_discarded):
            raise InputError(happened)
        for event in reading.events:
            event.line = step.line
            self._engine.send(event)

    def _expect_failures(self, reasons: list[str]) -> None:
        actual = [failure.reason for failure in self._engine.failures]
        if len(actual) != len(reasons) or not all(map(str.__contains__, actual, reasons)):
            wanted, got = ("; ".join(each[:5]) or "none" for each in (reasons, actual))
            raise InputError(f"Expected these failures: {wanted}. Got: {got}.")
        self._engine.failures.clear()

    def _take(self, step: Step) -> None:
        engine = self._engine
        match step:
            case Send():
                self._check_names(step.type, step.data)
                engine.send(Event(step.type, step.time, step.data, str(self._file), step.line))
            case Advance():
                engine.advance_by(step.length)
            case Feed():
                self._feed(step.file)
            case Receive():
                self._receive(step)
            case ExpectFailures():
                self._expect_failures(step.reasons)
            case End():
                engine.end(step.context, step.key)
            case Expect():
                _refuse(list(self._differences(step, engine.clock or DEFAULT_START)))
            case ExpectKpis():
                _refuse(list(_value_differences(engine.kpis.read_all(engine.now), step, "The model has no KPI")))
            case ExpectEvents():
                self._expect_events(step.events, engine.outbound, step.within)
                engine.outbound.clear()

    def _differences(self, step: Expect, clock: datetime) -> Iterator[str]:
        instance = self._engine.population.newest(step.context, step.key)
        if instance is None:
            raise InputError(f"{step.context} has no instance with the key {key_text(step.key)}.")
        if step.state not in (None, instance.state):
            yield f"the instance is {instance.state}, not {step.state}"
        yield from _value_differences(instance.read_all(clock), step, f"{step.context} has no value")

    def _expect_events(self, expected: list[ExpectedEvent], emitted: list[Event], within: str | None) -> None:
        for wanted_event in expected:
            self._check_names(wanted_event.type, wanted_event.data)
        if [event.type for event in expected] != [event.type for event in emitted]:
            wanted, got = (", ".join(str(event.type) for event in events) or "none" for events in (expected, emitted))
            raise InputError(f"Expected these outbound events: {wanted}. Got: {got}.")
        differences: list[str] = []
        for wanted_event, event in zip(expected, emitted, strict=True):
            if wanted_event.time:
                differences += _difference(f"the time of {event.type}", event.time, wanted_event.time, within)
            actual = dict(flat_fields(event.data))
            for name, value in flat_fields(wanted_event.data):
                differences += _difference(f"{name} of {event.type}", actual.get(name), value, within)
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


def _value_differences(values: Mapping[str, Any], step: Expect | ExpectKpis, when_unknown: str) -> Iterator[str]:
    for name, expected in step.values.items():
        if name not in values:
            raise InputError(f"{when_unknown} {quoted(name)}.{suggestion(name, values)}")
        yield from _difference(name, values[name], expected, step.within)


def _difference(name: str, actual: Any, written: Any, within: str | None) -> Iterator[str]:
    type_ = Type.STRING if actual is None else type_of(actual)
    try:
        expected: Any = convert(Type.DECIMAL if within and type_ is Type.INTEGER else type_, written)
    except EvaluationError as error:
        yield f"{name} is {_shown(actual)}, and the expected {error}"
        return
    if not _is_near(
        actual, temporal.zoned(expected) if expected is not None and type_ in MOMENTS else expected, within
    ):
        yield f"{name} is {_shown(actual)}, not {_shown(expected if actual is not None else written)}"


def _is_near(actual: Any, expected: Any, within: str | None) -> bool:
    """A number is the tolerance of numbers, and a length that of lengths and times."""
    if actual == expected or actual is None or expected is None or within is None:
        return bool(actual == expected)
    is_length = within.startswith("P")
    applies = type_of(actual) in ((Type.DURATION, Type.DATE_TIME, Type.DATE) if is_length else NUMBERS)
    return applies and abs(actual - expected) <= convert(Type.DURATION if is_length else Type.DECIMAL, within)


def _shown(value: Any) -> str:
    if value is None:
        return "empty"
    return quoted(value) if isinstance(value, str) else lexical.to_output(value)


def _refuse(differences: list[str]) -> None:
    if differences:
        raise InputError(f"{'; '.join(differences)}.")
