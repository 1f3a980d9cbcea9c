"""This module generates tests for a project that has no errors.

The same project, scenarios and seed give the same tests on any machine. The work can be cancelled by `checkpoint`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.project.loading import Project
from bamstudio.scenarios.coverage import Coverage, CoverageItem
from bamstudio.scenarios.generation.checks import Checks
from bamstudio.scenarios.generation.drafts import Draft, Mistake
from bamstudio.scenarios.generation.files import scenario_text
from bamstudio.scenarios.generation.names import Names
from bamstudio.scenarios.generation.purposes import Drafter
from bamstudio.scenarios.generation.selection import Selection
from bamstudio.scenarios.mutation.mutants import Mutant, mutants_of
from bamstudio.scenarios.mutation.reach import measured_tests
from bamstudio.scenarios.runner import run_scenario
from bamstudio.scenarios.scenario_file import Scenario, read_scenario
from bamstudio.scenarios.search.differences import Differences
from bamstudio.scenarios.search.explorer import Explorer, Progress, no_progress
from bamstudio.scenarios.search.finding import Happens, PossibleFailure, explored_for, failures_seen

_STEPS_FOR_A_MISTAKE = 8_000
_STEPS_FOR_ALL_MISTAKES = 150_000
_MUTANT_ELEMENTS = 120_000
"""Each mutant is compiled whole, so only as many are tried as have this many elements together."""
_WHOLE, _EXPLORING = 100, 30


@dataclass(frozen=True)
class GeneratedTests:
    """These are generated tests, with what stays untested once they are added to the project's own."""

    text: str
    """This is a whole scenario file. It is blank if there are no tests."""
    tests: list[dict[str, Any]]
    """These are the same tests, each with its own settings, to be added to a file that exists."""
    uncovered: list[CoverageItem] = field(default_factory=list)
    unnoticed: list[str] = field(default_factory=list)
    """These are the sentences of the planted mistakes for which no test was found."""
    untried: int = 0
    """In a large model, this many mistakes were not planted."""
    unrepeatable: int = 0
    """This many tests were left out, because the model gave another result when they were run again."""
    failing: int = 0
    """This many of the project's own tests fail, so they were not counted on."""
    failures: list[PossibleFailure] = field(default_factory=list)
    is_cut_short: bool = False
    """This says that the model needs more tests than one run writes. Another run goes on with the rest."""


def generate_tests(
    project: Project, file: Path, scenarios: Mapping[Path, str], seed: int = 0, progress: Progress = no_progress
) -> GeneratedTests:
    """Return tests for what the scenarios, given as the text of each file, leave untested. Nothing is saved.

    `file` is where the text is meant to be saved. Raises `InputError` if a scenario cannot be read.
    """
    existing = _ExistingTests(project, [read_scenario(path, text) for path, text in scenarios.items()])
    explorer = Explorer(project, seed)
    explorer.explore(lambda done, total: progress(_EXPLORING * done // total, _WHOLE))
    if explorer.missing_outcomes():
        explorer.explore(no_progress, lambda: not explorer.missing_outcomes())
    failures, differences = failures_seen(explorer), Differences(explorer)
    drafter = Drafter(explorer, differences.observer)
    selection = Selection(drafter.for_all_facts(existing.coverage.seen), explorer, differences, drafter.names)
    mutants = sorted(mutants_of(project), key=lambda mutant: not mutant.is_limit)
    tried = mutants[: max(1, _MUTANT_ELEMENTS // len(project.model.elements))]
    unnoticed, spare = list[Mutant](), float(_STEPS_FOR_ALL_MISTAKES)
    for position, mutant in enumerate(tried):
        checkpoint()
        progress(_EXPLORING + (_WHOLE - _EXPLORING) * position // len(tried), _WHOLE)
        if (changed := mutant.planted_in(project)) and not existing.notice(mutant, changed):
            mistake = Mistake(mutant, differences.observer_of(changed))
            steps = (
                min(_STEPS_FOR_A_MISTAKE, explorer.steps // 4)
                * (2 if mutant.is_limit else 1)
                // (1 if spare > 0 else 10)
            )
            if not selection.add_mistake(mistake, steps):
                unnoticed.append(mutant)
                spare -= mistake.observer.work
    if existing.tests:
        selection.keep_only_what_adds(existing.coverage)
    selection.reduce()
    written = _written(selection.drafts, explorer, differences, file, seed, existing.coverage)
    uncovered = [item for item in existing.coverage.possible if item not in existing.coverage.seen]
    sentences = [mutant.sentence for mutant in sorted(unnoticed, key=lambda mutant: mutant.line)]
    unrepeatable = len(selection.drafts) - len(written.tests)
    untried = len(mutants) - len(tried)
    return GeneratedTests(
        written.text,
        written.tests,
        uncovered,
        sentences,
        untried,
        unrepeatable,
        existing.failing,
        failures,
        drafter.is_cut_short,
    )


def generate_test_of(
    project: Project, goal: Happens | CoverageItem, file: Path, seed: int = 0, progress: Progress = no_progress
) -> GeneratedTests | None:
    """Return the one test that brings about an outcome, or None if the search finds none."""
    explorer = Explorer(project, seed)
    if (fact := explored_for(goal, explorer, progress)) is None:
        return None
    differences = Differences(explorer)
    written = _written([Drafter(explorer, differences.observer).for_fact(fact)], explorer, differences, file, seed)
    return written if written.tests else None


def generate_test_against(
    project: Project, mutant_id: str, file: Path, seed: int = 0, progress: Progress = no_progress
) -> GeneratedTests | None:
    """Return the one test that notices a planted mistake, or None if the search finds none."""
    mutant = next((mutant for mutant in mutants_of(project) if mutant.id == mutant_id), None)
    if mutant is None or (changed := mutant.planted_in(project)) is None:
        raise InputError(f"This model has no planted mistake {mutant_id}.", project.model.path)
    explorer = Explorer(project, seed)
    explorer.explore(progress)
    differences = Differences(explorer)
    selection = Selection([], explorer, differences, Names(project))
    selection.add_mistake(Mistake(mutant, differences.observer_of(changed)), explorer.steps)
    written = _written(selection.drafts, explorer, differences, file, seed)
    return written if written.tests else None


class _ExistingTests:
    """This class knows what the project's own tests cover and notice. A test that fails counts for nothing."""

    def __init__(self, project: Project, scenarios: list[Scenario]) -> None:
        measured, failed = measured_tests(project, scenarios)
        failing = {(result.file, result.case.line) for result in failed if result.case}
        self.tests = [test for test in measured if (test.scenario.file, test.scenario.cases[0].line) not in failing]
        self.failing, self.coverage = len(failed), Coverage(project.analysis)
        for test in self.tests:
            run_scenario(test.scenario, project, self.coverage)

    def notice(self, mutant: Mutant, changed: Project) -> bool:
        return any(test.can_notice(mutant, changed) and test.notices(changed) for test in self.tests)


def _written(
    drafts: list[Draft],
    explorer: Explorer,
    differences: Differences,
    file: Path,
    seed: int,
    coverage: Coverage | None = None,
) -> GeneratedTests:
    """Return the drafts as tests. They are run as any scenario is, and only those that pass are kept."""
    project, checks, names = explorer.project, Checks(explorer.project), Counter[str]()
    settings: dict[str, Any] = {"start": localized(explorer.start, project.model.zone)}
    if project.overrides:
        settings["parameters"] = dict(project.overrides)
    tests: list[dict[str, Any]] = []
    for draft in drafts:
        names[draft.name] += 1
        name = draft.name + f" ({names[draft.name]})" * (names[draft.name] > 1)
        with exact_arithmetic():
            tests.append({"name": name, "steps": checks.steps(draft, differences.observed(draft.moves))})
    if tests:
        scenario = read_scenario(file, scenario_text(project.model.path, file, settings, tests, seed))
        results = run_scenario(scenario, project, coverage)
        tests = [test for test, result in zip(tests, results, strict=True) if not result.failure]
    text = scenario_text(project.model.path, file, settings, tests, seed) if tests else ""
    return GeneratedTests(text, [{"name": test["name"], **settings, "steps": test["steps"]} for test in tests])
