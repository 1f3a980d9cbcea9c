"""This module runs the tests of a scenario file."""

import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError, quoted
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.project.formats.column_mappings import for_model
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.replay.logs.expectations import expectations_of
from bamstudio.replay.logs.log_set import LogSet
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.expectations import require_events, require_instance, require_kpis, require_names
from bamstudio.scenarios.messages import received
from bamstudio.scenarios.scenario_file import Scenario, ScenarioTest
from bamstudio.scenarios.steps import (
    Action,
    Expect,
    Expectation,
    ExpectEvents,
    ExpectFailures,
    ExpectKpis,
    Receive,
)
from bamstudio.validation.validator import require_valid

DEFAULT_START = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class ScenarioResult:
    """This is the result of one test, or of a file that cannot be run. A test that passed has no `failure`."""

    file: Path
    name: str
    failure: InputError | None
    case: ScenarioTest | None = None


def run_scenario(scenario: Scenario, project: Project, coverage: Coverage | None = None) -> list[ScenarioResult]:
    """Run each test of a scenario on a new engine, and return the results. The project must be free of errors."""

    def failure_of(test: ScenarioTest) -> InputError | None:
        own = project
        if test.parameters:
            try:
                own = require_valid(project.with_parameters(test.parameters))
            except InputError as error:
                return InputError(error.message, scenario.file, test.line)
        return _Run(own, scenario.file, test, coverage).failure()

    tests = (test.in_zone(project.model.zone) for test in scenario.cases)
    return [ScenarioResult(scenario.file, test.name, test.error or failure_of(test), test) for test in tests]


def start_of(test: ScenarioTest) -> datetime | None:
    """Return the time at which a test's clock starts, or None when the first event of a file starts it."""
    first = test.steps[0].action if test.steps else None
    if test.start or isinstance(first, Feed):
        return test.start
    return (isinstance(first, Send) and first.time) or DEFAULT_START


def _expects(action: Action) -> bool:
    if isinstance(action, Receive):
        return action.is_discarded or bool(action.problem)
    return isinstance(action, Expectation)


class _Run:
    """This class runs the steps of one test on an engine of its own."""

    def __init__(self, project: Project, file: Path, test: ScenarioTest, coverage: Coverage | None) -> None:
        self._project = project
        self._file = file
        self._test = test
        self._coverage = coverage
        self._engine = Engine(project, EngineOptions(test.reorder_delay))
        self._engine.set_tracing(coverage is not None)

    def failure(self) -> InputError | None:
        test, engine = self._test, self._engine
        if not any(_expects(step.action) for step in test.steps):
            return InputError("This test expects nothing. Add an expect or expect_events step.", self._file, test.line)
        if start := start_of(test):
            engine.advance(start)
        failure_steps = (at for at, step in enumerate(test.steps) if isinstance(step.action, ExpectFailures))
        last_failure_step = max(failure_steps, default=0)
        for position, step in enumerate(test.steps):
            try:
                self._take(step.action, step.line)
            except InputError as error:
                return InputError(str(error), self._file, step.line)
            finally:
                self._note_coverage()
            if engine.failures and position >= last_failure_step:
                return InputError(f"An event failed: {engine.failures[0].reason}.", self._file, step.line)
        engine.finish()
        self._note_coverage()
        reasons = (failure.reason for failure in engine.failures)
        return next((InputError(f"An event failed: {reason}.", self._file, test.line) for reason in reasons), None)

    def _note_coverage(self) -> None:
        checkpoint()
        if self._coverage:
            self._coverage.note(self._engine.tracer.take())

    def _feed(self, feed: Feed) -> None:
        engine, options = self._engine, for_model(feed.options, self._project.model)
        files, by_time = list(map(EventFile, feed.files)), self._test.reorder_delay is None
        with tempfile.TemporaryFile() as scratch:
            ordered = LogSet(files, options, expectations_of(engine), by_time).planned(scratch)
            while batch := list(islice(ordered, 500)):
                engine.replay(batch)
                self._note_coverage()
        engine.advance(engine.clock or DEFAULT_START)

    def _receive(self, step: Receive, line: int) -> None:
        classified = received(self._project, step, str(self._file))
        happened = f"{classified.how} {classified.problem}".strip()
        if step.problem and step.problem not in classified.problem:
            raise InputError(f"Expected the problem {quoted(step.problem)}. {happened}")
        if step.is_discarded and not classified.is_discarded:
            raise InputError(f"Expected the message to be discarded. {happened}")
        if not (classified.events or step.problem or step.is_discarded):
            raise InputError(happened)
        for event in classified.events:
            event.line = line
            self._engine.send(event)

    def _expect_failures(self, reasons: list[str]) -> None:
        actual = [failure.reason for failure in self._engine.failures]
        if len(actual) != len(reasons) or not all(map(str.__contains__, actual, reasons)):
            wanted, got = ("; ".join(texts[:5]) or "none" for texts in (reasons, actual))
            raise InputError(f"Expected these failures: {wanted}. Got: {got}.")
        self._engine.failures.clear()

    def _take(self, step: Action, line: int) -> None:
        engine = self._engine
        match step:
            case Send():
                require_names(self._project, step.type, step.data)
                zone = self._project.model.event_zone
                engine.send(Event(step.type, step.time, step.data, str(self._file), line, zone=zone))
            case Advance():
                engine.advance_by(step.duration)
            case Feed():
                self._feed(step)
            case Receive():
                self._receive(step, line)
            case ExpectFailures():
                self._expect_failures(step.reasons)
            case End():
                engine.end(step.context, step.key)
            case Expect():
                require_instance(step, engine)
            case ExpectKpis():
                require_kpis(step, engine)
            case ExpectEvents():
                require_events(step, engine)
                engine.outbound.clear()
