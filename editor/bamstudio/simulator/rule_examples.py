"""This module writes a test of a rule from two real cases of a run: one that keeps it, and one that violates it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from heapq import nsmallest
from itertools import count
from pathlib import Path

from bamstudio.analysis.cubes import named
from bamstudio.errors import InputError
from bamstudio.expressions.temporal import ZERO
from bamstudio.model.elements import Element
from bamstudio.model.rule_kinds import MET, VIOLATED
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.runtime.instances import Instance
from bamstudio.scenarios.recording import RecordingOptions, save_scenario
from bamstudio.simulator.inputs import MoveTo
from bamstudio.simulator.run import Run

_CASES_TRIED = 5
_MOMENTS_OF_A_SHORT_CASE = 10
_WORDS = {MET: "kept", VIOLATED: "violated"}


def save_examples(run: Run, rule_id: str) -> Path:
    """Write a new scenario beside the model, and return its path.

    Raises `InputError` if no case has a verdict that follows from its own events alone.
    """
    rule = named(run.engine.verdicts.rules, rule_id, "The model has no rule")
    cases = [case for verdict in _WORDS if (case := _example(run, rule, verdict))]
    if not (cases and (replay := _replayed(run, rule, cases))):
        raise InputError(f"No case keeps or violates “{rule.name}” by its own events alone, so no test was written.")
    verdict, parameters = rule.by_id["verdict"], run.project.analysis.parameters
    outcomes = " and ".join(f"{_WORDS[case.read(verdict, run.clock)]} by {case.label}" for case in cases)
    expected = {twin.number: [verdict.id] for case in cases if (twin := _twin(case, replay))}
    names = (f"{rule_id}{f'-{number}' * (number > 1)}{SCENARIO_SUFFIX}" for number in count(1))
    file = next(path for path in map(run.project.model.path.with_name, names) if not path.exists())
    # With a limit of its own, the test still holds when the user changes the model's.
    limits = {parameter.id: value for parameter, value in parameters.items() if parameter.id in rule.texts.values()}
    recorded = replace(replay.recorded(), parameters=limits | run.options.parameters)
    save_scenario(recorded, RecordingOptions(f"{rule.name} is {outcomes}", file, False, expected))
    return file


def _example(run: Run, rule: Element, verdict: str) -> Instance | None:
    """Return a short case with a verdict. For a promise, those that came closest to its limit make the best test."""
    instances, took = run.engine.population.context_of(rule).instances, rule.by_id.get("took")

    def rank(case: Instance) -> tuple[bool, bool, timedelta, int]:
        time, length = took and case.read(took, run.clock), len(run.timeline.history.moments_of(case.number))
        return time is None, length > _MOMENTS_OF_A_SHORT_CASE, (time or ZERO) * (-1 if verdict == MET else 1), length

    alike = (case for case in instances if case.read(rule.by_id["verdict"], run.clock) == verdict)
    return next((case for case in nsmallest(_CASES_TRIED, alike, rank) if _replayed(run, rule, [case])), None)


def _replayed(run: Run, rule: Element, cases: list[Instance]) -> Run | None:
    """Return a run of just these cases' events, or None if it gives any of them another verdict."""
    timeline, verdict = run.timeline, rule.by_id["verdict"]
    holders = (holder for case in cases for holder in _with_ancestors(case))
    numbers = {number for holder in holders for number in timeline.history.moments_of(holder.number)}
    moments = [timeline.moments[number] for number in sorted(numbers) if number < timeline.position]
    arrivals = [(moment.clock, moment.action) for moment in moments if moment.action]
    replay = Run(run.project, replace(run.options, start=moments[0].clock))
    replay.arrivals.add(iter(arrivals), len(arrivals))
    deque(replay.take(MoveTo(arrivals[-1][0] if arrivals else moments[0].clock)), maxlen=0)

    def agrees() -> bool:
        pairs = ((case, _twin(case, replay)) for case in cases)
        return all(twin and twin.read(verdict, replay.clock) == case.read(verdict, run.clock) for case, twin in pairs)

    if not agrees():  # A timer may have settled the verdict after the last event.
        deque(replay.take(MoveTo(moments[-1].clock)), maxlen=0)
    return replay if agrees() else None


def _twin(case: Instance, replay: Run) -> Instance | None:
    return replay.engine.population.newest(case.context.id, case.key)


def _with_ancestors(instance: Instance | None) -> Iterator[Instance]:
    while instance:
        yield instance
        instance = instance.parent
