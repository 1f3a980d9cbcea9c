"""This module runs the tests of a scenario file."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError, quoted
from bamstudio.events.event import Event
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.expectations import check_events, check_failures, check_instance, check_kpis, require_names
from bamstudio.scenarios.fed_logs import LogReader, fed_events
from bamstudio.scenarios.messages import received
from bamstudio.scenarios.scenario_file import Scenario, ScenarioTest
from bamstudio.scenarios.step_results import Check, StepResult, StepStatus
from bamstudio.scenarios.steps import (
    Action,
    Expect,
    Expectation,
    ExpectEvents,
    ExpectFailures,
    ExpectKpis,
    Receive,
    ScenarioStep,
)
from bamstudio.validation.validator import require_valid

DEFAULT_START = datetime(2026, 1, 1, tzinfo=UTC)
_PASSED = Check()


@dataclass(frozen=True)
class ScenarioResult:
    """This is the result of one test, or of a file that cannot be run. A test that passed has no `failure`."""

    file: Path
    name: str
    failure: InputError | None
    case: ScenarioTest | None = None
    steps: tuple[StepResult, ...] = ()
    """After a detailed run, this has a result for each step of `case`. `failure` is the first thing that went wrong."""

    def is_of_same_test(self, other: "ScenarioResult") -> bool:
        return (self.file, self.case and self.case.number) == (other.file, other.case and other.case.number)


def run_scenario(
    scenario: Scenario,
    project: Project,
    coverage: Coverage | None = None,
    *,
    detailed: bool = False,
    read_log: LogReader = fed_events,
) -> list[ScenarioResult]:
    """Run each test of a scenario on a new engine, and return the results. The project must be free of errors.

    A plain run stops a test at its first failure. A `detailed` one goes on, and has the same failure and coverage.
    """

    def result_of(test: ScenarioTest) -> ScenarioResult:
        if test.error:
            return ScenarioResult(scenario.file, test.name, test.error, test)
        try:
            own = _with_parameters(project, test)
        except InputError as error:
            return ScenarioResult(scenario.file, test.name, InputError(error.message, scenario.file, test.line), test)
        return _Run(own, scenario.file, test, coverage, read_log).result(detailed)

    return [result_of(test.in_zone(project.model.zone)) for test in scenario.cases]


def engine_before(position: int, test: ScenarioTest, file: Path, project: Project) -> Engine:
    """Return an engine that has taken the steps before a position. Raises `InputError` if one cannot be taken."""
    return _Run(_with_parameters(project, test), file, test.in_zone(project.model.zone), None).engine_before(position)


def start_of(test: ScenarioTest) -> datetime | None:
    """Return the time at which a test's clock starts, or None when the first event of a file starts it."""
    first = test.steps[0].action if test.steps else None
    if test.start or isinstance(first, Feed):
        return test.start
    return (isinstance(first, Send) and first.time) or DEFAULT_START


def _with_parameters(project: Project, test: ScenarioTest) -> Project:
    return require_valid(project.with_parameters(test.parameters)) if test.parameters else project


def _expects(action: Action) -> bool:
    if isinstance(action, Receive):
        return action.is_discarded or bool(action.problem)
    return isinstance(action, Expectation)


class _Run:
    """This class runs the steps of one test on an engine of its own."""

    def __init__(
        self,
        project: Project,
        file: Path,
        test: ScenarioTest,
        coverage: Coverage | None,
        read_log: LogReader = fed_events,
    ) -> None:
        self._read_log = read_log
        self._project = project
        self._file = file
        self._test = test
        self._coverage = coverage
        self._failure: InputError | None = None
        self._engine = Engine(self._project, EngineOptions(test.reorder_delay))
        self._engine.set_tracing(coverage is not None)

    def result(self, detailed: bool) -> ScenarioResult:
        test, steps = self._test, []
        if not any(_expects(step.action) for step in test.steps):
            self._fail("This test expects nothing. Add an expect or expect_events step.", test.line)
        if detailed:
            for step, check in self._checks():
                status = StepStatus.FAILED if check.message else StepStatus.PASSED
                steps.append(StepResult(step.line, status, check.message, check.comparisons))
            steps += (StepResult(step.line, StepStatus.NOT_RUN) for step in test.steps[len(steps) :])
        elif not self._failure:
            any(check.message for _, check in self._checks())
        if not self._failure:
            self._engine.finish()
            self._note_coverage()
            if self._engine.failures:
                self._fail(f"An event failed: {self._engine.failures[0].reason}.", test.line)
        return ScenarioResult(self._file, test.name, self._failure, test, tuple(steps))

    def engine_before(self, position: int) -> Engine:
        self._start()
        for step in self._test.steps[:position]:
            self._check(step)
        return self._engine

    def _start(self) -> None:
        if start := start_of(self._test):
            self._engine.advance(start)

    def _checks(self) -> Iterator[tuple[ScenarioStep, Check]]:
        """Take the steps one by one. An input that cannot be given ends the run, since what follows counts on it."""
        steps, engine = self._test.steps, self._engine
        self._start()
        failure_steps = (at for at, step in enumerate(steps) if isinstance(step.action, ExpectFailures))
        last_failure_step = max(failure_steps, default=0)
        for position, step in enumerate(steps):
            try:
                check = self._check(step)
            except InputError as error:
                self._fail(str(error), step.line)
                yield step, Check(message=str(error))
                return
            if engine.failures and position >= last_failure_step and not check.message:
                check = check._replace(message=f"An event failed: {engine.failures[0].reason}.")
                engine.failures.clear()
            if check.message:
                self._fail(check.message, step.line)
            yield step, check

    def _check(self, step: ScenarioStep) -> Check:
        try:
            return self._take(step.action, step.line)
        except InputError as error:
            if not isinstance(step.action, Expectation):
                raise
            return Check(message=str(error))
        finally:
            self._note_coverage()

    def _fail(self, message: str, line: int) -> None:
        """Keep the first failure. What a failed test does afterwards covers nothing."""
        if self._failure is None:
            self._failure, self._coverage = InputError(message, self._file, line), None
            self._engine.set_tracing(False)

    def _note_coverage(self) -> None:
        checkpoint()
        if self._coverage:
            self._coverage.note(self._engine.tracer.take())

    def _feed(self, feed: Feed) -> None:
        engine = self._engine
        ordered = self._read_log(feed, engine, self._test.reorder_delay is None)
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

    def _take(self, step: Action, line: int) -> Check:
        engine, check = self._engine, _PASSED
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
                check = check_failures(step, engine)
                engine.failures.clear()
            case End():
                engine.end(step.context, step.key)
            case Expect():
                check = check_instance(step, engine)
            case ExpectKpis():
                check = check_kpis(step, engine)
            case ExpectEvents():
                check = check_events(step, engine)
                engine.outbound.clear()
        return check
