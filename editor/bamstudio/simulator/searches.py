"""This module holds the searches that the window runs in another process, in the form that `reports_of` calls."""

from pathlib import Path
from typing import NamedTuple

from bamstudio.project.loading import Project
from bamstudio.scenarios.processes import Report
from bamstudio.scenarios.search.finding import Example, Goal, PossibleFailure, find_example, find_failures
from bamstudio.simulator.snapshot import WrittenTests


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
    raise NotImplementedError


def search_failures(project: Project, report: Report) -> list[PossibleFailure]:
    return find_failures(project, progress=lambda *counts: report(Progress(*counts)))
