"""This module holds the searches that the window runs in another process, in the form that `reports_of` calls."""

from pathlib import Path
from typing import NamedTuple

from bamstudio.errors import counted
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.project.loading import Project
from bamstudio.scenarios.generation.generator import generate_tests
from bamstudio.scenarios.processes import Report
from bamstudio.scenarios.search.finding import Example, Goal, PossibleFailure, find_example, find_failures
from bamstudio.simulator.snapshot import WrittenTests

_GENERATED = "generated"


class Progress(NamedTuple):
    """This report says how much of a search is done."""

    done: int
    total: int

    @property
    def text(self) -> str:
        return f"{self.done / max(self.total, 1):.0%}"


def search_example(project: Project, report: Report, goal: Goal) -> Example | None:
    return find_example(project, goal, progress=lambda *counts: report(Progress(*counts)))


def write_untested(project: Project, report: Report, scenarios: dict[Path, str]) -> WrittenTests:
    """Return tests for what the scenarios leave untested. The text is blank if there are none."""
    file = project.model.path.with_name(_GENERATED + SCENARIO_SUFFIX)
    generated = generate_tests(project, file, scenarios, progress=lambda *counts: report(Progress(*counts)))
    sentences = ["The search found nothing more to test."]
    if count := len(generated.tests):
        sentences = [f"Review the {counted(count, 'new test')}: generated tests record what the model does now."]
    if generated.uncovered:
        sentences.append(f"No way was found to {counted(len(generated.uncovered), 'outcome')}, which is no proof.")
    if generated.unrepeatable:
        sentences.append(f"Results that changed from run to run kept out {counted(generated.unrepeatable, 'test')}.")
    return WrittenTests(_GENERATED, generated.text, " ".join(sentences))


def search_failures(project: Project, report: Report) -> list[PossibleFailure]:
    return find_failures(project, progress=lambda *counts: report(Progress(*counts)))
