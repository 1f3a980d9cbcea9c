"""This module runs all the scenario files of one model."""

import multiprocessing
from collections.abc import Mapping
from multiprocessing.connection import Connection
from pathlib import Path

from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError
from bamstudio.project.loading import Project, project_of_texts
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.runner import ScenarioResult, run_scenario
from bamstudio.scenarios.scenario_file import read_scenario

_POLL_SECONDS = 0.02


def run_suite(project: Project, scenarios: Mapping[Path, str]) -> tuple[list[ScenarioResult], Coverage]:
    """Run scenarios, given as the text of each file, and return their results and their coverage."""
    results, coverage = [], Coverage(project.analysis)
    for file, text in scenarios.items():
        try:
            results += run_scenario(read_scenario(file, text), project, coverage)
        except InputError as error:
            results.append(ScenarioResult(file, "(the file cannot be run)", error))
    return results, coverage


def run_trusted_suite(
    project: Project, sources: Mapping[Path, str], scenarios: Mapping[Path, str]
) -> tuple[list[ScenarioResult], Coverage]:
    """Run the suite in a process of its own, since Python code that is being typed may loop for ever or crash."""
    context = multiprocessing.get_context("spawn")
    own_end, other_end = context.Pipe(duplex=False)
    process = context.Process(
        target=_run_and_send, args=(other_end, project.model.path, sources, scenarios), daemon=True
    )
    process.start()
    other_end.close()
    coverage = Coverage(project.analysis)
    try:
        while not own_end.poll(_POLL_SECONDS):
            checkpoint()
        results, coverage.seen = own_end.recv()
    except EOFError:
        failure = InputError("The model's Python code ended the process that ran the tests.")
        results = [ScenarioResult(file, "(the file cannot be run)", failure) for file in scenarios]
    finally:
        own_end.close()
        process.kill()
        process.join()
    return results, coverage


def _run_and_send(
    connection: Connection, path: Path, sources: Mapping[Path, str], scenarios: Mapping[Path, str]
) -> None:
    results, coverage = run_suite(project_of_texts(path, sources, {}, trusts_code=True), scenarios)
    connection.send((results, coverage.seen))
