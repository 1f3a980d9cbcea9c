"""This module runs each test on the unchanged model, to learn which planted mistakes it cannot possibly notice."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bamstudio.analysis.analysis import Analysis
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Address
from bamstudio.project.loading import Project
from bamstudio.runtime.trace import TraceStep
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.fed_logs import LogReader, fed_events
from bamstudio.scenarios.mutation.mutants import Mutant
from bamstudio.scenarios.runner import ScenarioResult, run_scenario
from bamstudio.scenarios.scenario_file import Scenario
from bamstudio.scenarios.steps import ExpectKpis

_ALWAYS_TRACED = (kinds.INBOUND, kinds.OUTBOUND, kinds.TRIGGER, kinds.METRIC, kinds.COUNTER)
"""Elements of these kinds do nothing without leaving a step in the trace, apart from their timers and defaults."""


@dataclass(frozen=True)
class MeasuredTest:
    """A measured test is the only test of its scenario, with how long it took and the elements that it ran."""

    scenario: Scenario
    seconds: float
    reached: frozenset[Address]

    def can_notice(self, mutant: Mutant, project: Project) -> bool:
        """Return False if the test is sure to pass in spite of the mistake."""
        element, [test] = mutant.element, self.scenario.cases
        if element.kind is kinds.PARAMETER:
            return element.id not in test.parameters
        if element.owner.kind is kinds.KPI:
            is_watched = bool(project.model.of_kind(*kinds.AGENTS)) or any(
                context.of_kind(kinds.TRIGGER, kinds.INBOUND, kinds.OUTBOUND)
                for context in project.model.of_kind(kinds.KPI_CONTEXT)
            )
            return is_watched or any(isinstance(step.action, ExpectKpis) for step in test.steps)
        is_traced = element.owner.kind in _ALWAYS_TRACED and element.kind not in kinds.TIMERS
        return not is_traced or mutant.field is fields.DEFAULT or element.owner.address in self.reached

    def notices(self, changed: Project, read_log: LogReader = fed_events) -> bool:
        return run_scenario(self.scenario, changed, read_log=read_log)[0].failure is not None


class _Reach(Coverage):
    """This coverage notes only which elements took a step, even one that failed."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.reached: set[Address] = set()

    def note(self, steps: Iterable[TraceStep]) -> None:
        self.reached.update(element.owner.address for element in {step.site.element for step in steps})


def measured_tests(project: Project, scenarios: Iterable[Scenario]) -> tuple[list[MeasuredTest], list[ScenarioResult]]:
    """Run each test once, and return the tests, quickest first, and the results of those that failed."""
    tests, reach = [], _Reach(project.analysis)
    failed: list[ScenarioResult] = []
    for single in (replace(scenario, cases=[test]) for scenario in scenarios for test in scenario.cases):
        reach.reached.clear()
        start = time.monotonic()
        failed += (result for result in run_scenario(single, project, reach) if result.failure)
        tests.append(MeasuredTest(single, time.monotonic() - start, frozenset(reach.reached)))
    return sorted(tests, key=lambda test: test.seconds), failed
