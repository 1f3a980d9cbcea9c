"""This module runs all the scenario files of one model."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from bamstudio.errors import InputError
from bamstudio.project.folders import file_stamp
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Feed
from bamstudio.scenarios.coverage import Coverage, CoverageItem
from bamstudio.scenarios.failure_sites import FailureSite, site_of
from bamstudio.scenarios.processes import ProjectSource, Report, reports_of
from bamstudio.scenarios.runner import ScenarioResult, run_scenario
from bamstudio.scenarios.scenario_file import Scenario, read_scenario
from bamstudio.scenarios.step_results import Match
from bamstudio.scenarios.steps import Receive

_CANNOT_RUN = "(the file cannot be run)"
_MAX_SURPLUS, _MAX_MESSAGE_LENGTH = 1000, 600


@dataclass(frozen=True)
class FileRun:
    """A file run is what the window shows of one scenario file's tests."""

    text: str
    results: list[ScenarioResult]
    sites: list[FailureSite]
    seen: set[CoverageItem] = field(default_factory=set)
    stamps: dict[Path, tuple[int, int]] = field(default_factory=dict)
    """These are the sizes and times of the logs and messages that the tests read."""

    def holds_for(self, text: str) -> bool:
        """Tell whether running this text on the same model would give the same results."""
        return text == self.text and all(file_stamp(file) == stamp for file, stamp in self.stamps.items())


def tests_not_run(file: Path, text: str) -> list[ScenarioResult]:
    """Return the tests of a file as results that say nothing yet, so that they can be listed before they have run."""
    try:
        return [ScenarioResult(file, test.name, None, test) for test in read_scenario(file, text).cases]
    except InputError as error:
        return [ScenarioResult(file, _CANNOT_RUN, error)]


def run_apart(source: ProjectSource, scenarios: Mapping[Path, str]) -> dict[Path, FileRun]:
    """Run scenarios in detail, in a process that can be ended at any time and that takes its memory with it."""
    runs: dict[Path, FileRun] = {}
    while waiting := {file: text for file, text in scenarios.items() if file not in runs}:
        try:
            runs.update(reports_of(_report_each, source, waiting))
        except InputError as error:
            file = next(iter(waiting))
            result = ScenarioResult(file, _CANNOT_RUN, InputError(error.message, file))
            runs[file] = FileRun(waiting[file], [result], [FailureSite(result)])
    return runs


def _report_each(project: Project, report: Report, scenarios: Mapping[Path, str]) -> None:
    if hasattr(os, "nice"):  # Nobody has asked for this run, so all else comes first.
        os.nice(10)
    coverage = Coverage(project.analysis)
    for file, text in scenarios.items():
        coverage.seen, stamps = set(), {}
        try:
            scenario = read_scenario(file, text)
            stamps = {read: file_stamp(read) for read in _files_read(scenario)}
            results = list(map(_shortened, run_scenario(scenario, project, coverage, detailed=True)))
        except InputError as error:
            results = [ScenarioResult(file, _CANNOT_RUN, error)]
        sites = [site_of(result, text, project) for result in results if result.failure]
        report((file, FileRun(text, results, sites, coverage.seen, stamps)))


def _files_read(scenario: Scenario) -> Iterator[Path]:
    for _, action in (step for test in scenario.cases for step in test.steps):
        if isinstance(action, Feed):
            yield from action.files
        elif isinstance(action, Receive) and isinstance(action.message, Path):
            yield action.message


def _shortened(result: ScenarioResult) -> ScenarioResult:
    """Bound what a failed test carries, since a step after a large log may meet any number of unlisted events."""
    if (failure := result.failure) is None:
        return result
    steps = []
    for step in result.steps:
        surplus = count(1)
        kept = (each for each in step.comparisons if each.match is not Match.SURPLUS or next(surplus) <= _MAX_SURPLUS)
        steps.append(replace(step, message=_cut(step.message), comparisons=tuple(kept)))
    failure = InputError(_cut(failure.message), failure.file, failure.line, failure.column)
    return replace(result, failure=failure, steps=tuple(steps))


def _cut(message: str) -> str:
    return message if len(message) <= _MAX_MESSAGE_LENGTH else f"{message[:_MAX_MESSAGE_LENGTH]}…"
