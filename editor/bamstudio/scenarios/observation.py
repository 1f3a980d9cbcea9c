"""This module reads what a model holds at one point of a test, so that an expectation can be filled in with it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bamstudio.expressions import lexical
from bamstudio.expressions.local_times import localized
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.scenarios.expectations import as_expected
from bamstudio.scenarios.processes import ProjectSource, Report, reports_of
from bamstudio.scenarios.runner import engine_before
from bamstudio.scenarios.scenario_file import ScenarioTest
from bamstudio.scenarios.steps import Expect, Expectation, ExpectedEvent

_MAX_INSTANCES = 200
"""Of each context, only so many of the newest instances are read, and those that the test names."""


class SeenInstance(NamedTuple):
    """This is one instance at a point of a test. `changed` names the values that the latest input changed."""

    key: list[str]
    state: str
    values: dict[str, Any]
    changed: list[str]


@dataclass(frozen=True)
class Observation:
    """An observation has what each kind of expectation would find before a step."""

    instances: dict[str, list[SeenInstance]] = field(default_factory=dict)
    """This maps each context's id to the newest instance of each key. Those that have just changed come first."""
    kpis: dict[str, Any] = field(default_factory=dict)
    changed_kpis: list[str] = field(default_factory=list)
    events: list[ExpectedEvent] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def observe(project: Project, file: Path, test: ScenarioTest, position: int) -> Observation:
    """Run a test up to a position. Raises `InputError` if a step before it cannot be taken."""
    inputs = (at for at, step in enumerate(test.steps[:position]) if not isinstance(step.action, Expectation))
    earlier, engine = (engine_before(at, test, file, project) for at in (max(inputs, default=0), position))
    zone, kpis = project.model.zone, _kpis(engine)
    named = {tuple(step.action.key) for step in test.steps if isinstance(step.action, Expect)}
    instances = {}
    for context in engine.population.contexts.values():
        newest: dict[tuple[str, ...], Instance] = {}
        for instance in reversed(context.instances):
            key = tuple(map(lexical.to_output, localized(instance.key, zone)))
            if len(newest) < _MAX_INSTANCES or key in named:
                newest.setdefault(key, instance)
        seen = (_seen(list(key), instance, engine, earlier) for key, instance in newest.items())
        instances[context.id] = sorted(seen, key=lambda instance: not instance.changed)
    events = [as_expected(event, zone) for event in engine.outbound]
    failures = [failure.reason for failure in engine.failures]
    return Observation(instances, localized(kpis, zone), _changed(kpis, _kpis(earlier)), events, failures)


def observe_trusted(source: ProjectSource, file: Path, test: ScenarioTest, position: int) -> Observation:
    """Observe in a process of its own, since a model's Python code may loop for ever or crash."""
    observations: list[Observation] = list(reports_of(_observe_there, source, file, test, position))
    return observations[0]


def _observe_there(project: Project, _report: Report, file: Path, test: ScenarioTest, position: int) -> Observation:
    return observe(project, file, test, position)


def _seen(key: list[str], instance: Instance, engine: Engine, earlier: Engine) -> SeenInstance:
    values, before = instance.read_all(engine.now), earlier.population.numbered(instance.number)
    changed = _changed(values, before.read_all(earlier.now) if before else {})
    return SeenInstance(key, instance.state, localized(values, engine.project.model.zone), changed)


def _kpis(engine: Engine) -> dict[str, Any]:
    return engine.kpis.read_all(engine.now) if engine.clock else {}


def _changed(values: dict[str, Any], before: dict[str, Any]) -> list[str]:
    return [name for name, value in values.items() if value != before.get(name)]
