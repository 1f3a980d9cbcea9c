"""This module tries a model's tests on each of its mutants, in a process that is replaced if a mutant never ends."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bamstudio.model.elements import Address
from bamstudio.project.loading import Project
from bamstudio.scenarios.fed_logs import KeptLogs
from bamstudio.scenarios.mutation.changes import MutantKind
from bamstudio.scenarios.mutation.mutants import Mutant, mutants_of
from bamstudio.scenarios.mutation.reach import MeasuredTest, measured_tests
from bamstudio.scenarios.processes import ProcessEndedError, ProjectSource, Report, reports_of
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.validation.validator import require_valid

LEAST_PATIENCE_SECONDS = 10.0
_SLOWDOWN = 10
"""A test that takes this many times as long as on the unchanged model, and the least patience more, never ends."""
_QUICK_SECONDS = 0.2


@dataclass(frozen=True)
class Trial:
    """A trial is what became of one planted mistake."""

    id: str
    sentence: str
    kind: MutantKind
    address: Address
    path: str
    """This is the id path of the element that has the mistake."""
    line: int
    column: int
    position: int
    """This many of the `candidates` came before it. Those that validation rejects have no trial."""
    candidates: int
    noticed_by: str | None = None
    """This is the name of the first test that failed, or None if all passed."""
    never_ends: bool = False
    """If this is true, that test did not end, or its process crashed."""


class FailedTests(NamedTuple):
    """These tests fail on the unchanged model, so that no mistake was planted."""

    results: list[ScenarioResult]


class _Running(NamedTuple):
    """This announces a test on a mutant, with the trial that stands if nothing more is heard."""

    trial: Trial
    seconds: float


def trials_of(
    source: ProjectSource, scenarios: Mapping[Path, str | None], least_patience: float = LEAST_PATIENCE_SECONDS
) -> Generator[Trial | FailedTests, None, None]:
    """Yield a trial for each mutant, or else the tests that fail anyway. A scenario without a text is read."""
    tests: list[MeasuredTest] | None = None
    running: _Running | None = None
    first = 0

    def patience() -> float | None:
        return least_patience + _SLOWDOWN * running.seconds if running else None

    while True:
        try:
            with closing(reports_of(_try_all, source, scenarios, tests, first, patience=patience)) as reports:
                for report in reports:
                    running = report if isinstance(report, _Running) else None
                    if isinstance(report, list):
                        tests = report
                    elif not running:
                        yield report
            return
        except ProcessEndedError:
            if running is None:
                raise
            yield running.trial
            first, running = running.trial.position + 1, None


def _try_all(
    project: Project, report: Report, scenarios: Mapping[Path, str | None], tests: list[MeasuredTest] | None, first: int
) -> FailedTests | None:
    if tests is None:
        read = [read_scenario(file, text) for file, text in scenarios.items()]
        tests, failed = measured_tests(require_valid(project), read)
        if failed:
            return FailedTests(failed)
        report(tests)
    mutants, logs = mutants_of(project), KeptLogs()
    for position, mutant in enumerate(mutants[first:], first):
        if changed := mutant.planted_in(project):
            report(_tried(mutant, changed, tests, _trial(mutant, position, len(mutants)), logs, report))
    return None


def _tried(
    mutant: Mutant, changed: Project, tests: list[MeasuredTest], trial: Trial, logs: KeptLogs, report: Report
) -> Trial:
    for position, test in enumerate(tests):
        if test.can_notice(mutant, changed):
            noticed = replace(trial, noticed_by=test.scenario.cases[0].name)
            report(_Running(replace(noticed, never_ends=True), test.seconds))
            if test.notices(changed, logs):
                if test.seconds < _QUICK_SECONDS:  # The next mistake is most often in the same element.
                    tests.insert(0, tests.pop(position))
                return noticed
    return trial


def _trial(mutant: Mutant, position: int, candidates: int) -> Trial:
    place = mutant.element.address, mutant.element.path, mutant.line, mutant.column
    return Trial(mutant.id, mutant.sentence, mutant.kind, *place, position, candidates)
