"""This module runs all the scenario files of one model."""

from collections.abc import Mapping
from pathlib import Path

from bamstudio.errors import InputError
from bamstudio.project.loading import Project
from bamstudio.scenarios.coverage import Coverage, CoverageItem
from bamstudio.scenarios.processes import ProcessEndedError, ProjectSource, Report, reports_of
from bamstudio.scenarios.runner import ScenarioResult, run_scenario
from bamstudio.scenarios.scenario_file import read_scenario


def run_suite(project: Project, scenarios: Mapping[Path, str]) -> tuple[list[ScenarioResult], Coverage]:
    """Run scenarios, given as the text of each file, and return their results and their coverage."""
    results, coverage = [], Coverage(project.analysis)
    for file, text in scenarios.items():
        try:
            results += run_scenario(read_scenario(file, text), project, coverage, detailed=True)
        except InputError as error:
            results.append(ScenarioResult(file, "(the file cannot be run)", error))
    return results, coverage


def run_trusted_suite(
    project: Project, sources: Mapping[Path, str], scenarios: Mapping[Path, str]
) -> tuple[list[ScenarioResult], Coverage]:
    """Run the suite in a process of its own, since Python code that is being typed may loop for ever or crash."""
    coverage = Coverage(project.analysis)
    source = ProjectSource(project.model.path, sources, trusts_code=True)
    try:
        [(results, coverage.seen)] = reports_of(_results_and_outcomes, source, scenarios)
    except ProcessEndedError:
        failure = InputError("The model's Python code ended the process that ran the tests.")
        results = [ScenarioResult(file, "(the file cannot be run)", failure) for file in scenarios]
    return results, coverage


def _results_and_outcomes(
    project: Project, _report: Report, scenarios: Mapping[Path, str]
) -> tuple[list[ScenarioResult], set[CoverageItem]]:
    results, coverage = run_suite(project, scenarios)
    return results, coverage.seen
