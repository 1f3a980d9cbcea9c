"""This module writes the scenario for one case of a run, for two cases of a rule, or for a whole short run."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from heapq import nsmallest
from typing import Any

import msgspec

from bamstudio.analysis.cubes import named
from bamstudio.analysis.reads import ValueRead
from bamstudio.errors import InputError, counted
from bamstudio.events.event import Event
from bamstudio.expressions.temporal import ZERO
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.rule_kinds import MET, VIOLATED
from bamstudio.runtime.instances import Instance
from bamstudio.scenarios.recording import RecordedRun, RecordingOptions, recorded_test, scenario_text
from bamstudio.scenarios.runner import run_scenario
from bamstudio.scenarios.scenario_file import read_scenario
from bamstudio.simulator.case_tests.cutting import Cutter
from bamstudio.simulator.case_tests.outcome import rule_of
from bamstudio.simulator.inputs import WholeRun
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import WrittenTests

_CASES_TRIED = 5
_MOMENTS_OF_A_SHORT_CASE = 10
_FACTS_IN_A_NAME = 3


def written_case(run: Run, wanted: InstanceRef) -> Generator[None, None, WrittenTests]:
    """Write a test of one case. Raises `InputError`, with the reason, if no test can repeat the case."""
    population = run.engine.population
    case = population.numbered(wanted.number)
    if not (case and (case.context.id, tuple(case.key)) == (wanted.context, wanted.key)):
        case = population.newest(wanted.context, wanted.key)  # A replay has given the case another number.
    if case is None:
        raise InputError(f"The case {wanted.label} is not in the run.")
    cutter, title = Cutter(run, case), f"{case.context.element.name} {case.label}"
    recorded = yield from cutter.cut()
    twin = cutter.twin
    assert twin
    name = f"{title} {_facts(twin, recorded)}"
    recorded = replace(recorded, alerts=list(map(_without_wording, recorded.alerts)))
    test = recorded_test(recorded, RecordingOptions(name, True, {twin.number: _expected_values(twin, recorded)}))
    timeline = run.timeline
    moments = set(timeline.history.moments_of(case.number)) | {at for at, _, _ in timeline.history.failures_of(case)}
    own = sum(moment < timeline.position and bool(timeline.moments[moment].action) for moment in moments)
    summary = f"{title} has {counted(own, 'event')}, and its test needs {len(recorded.actions):,}."
    if not {id(action) for action in cutter.originals} <= {id(timeline.moments[at].action) for at in moments}:
        summary += " Some of those are of other instances, on which the case depends."
    if not cutter.is_shortest:
        summary += " Fewer events may do, but there was no time to try them all."
    return _checked(run, title, [test], summary)


def written_rule_cases(run: Run, rule_id: str) -> Generator[None, None, WrittenTests]:
    """Write a test of a case that keeps a rule, and one of a case that violates it, as far as the run has such cases.

    Raises `InputError` if no case has a verdict that follows from its own events alone.
    """
    rule = named(run.engine.verdicts.rules, rule_id, "The model has no rule")
    parameters = run.project.analysis.parameters
    # With a limit of its own, the test still holds when the user changes the model's.
    limits = {parameter.id: value for parameter, value in parameters.items() if parameter.id in rule.texts.values()}
    tests: list[dict[str, Any]] = []
    for verdict, word in ((MET, "kept"), (VIOLATED, "violated")):
        for case in _examples(run, rule, verdict):
            with suppress(InputError):
                cutter = Cutter(run, case, rule)
                recorded = yield from cutter.cut(may_take_others=False)
                assert cutter.twin
                expected = {cutter.twin.number: [rule.by_id["verdict"].id]}
                options = RecordingOptions(f"{rule.name} is {word} by {case.label}", False, expected)
                tests.append(recorded_test(replace(recorded, parameters=limits | recorded.parameters), options))
                break
    if not tests:
        raise InputError(f"No case keeps or violates “{rule.name}” by its own events alone, so no test was written.")
    summary = f"“{rule.name}” has {counted(len(tests), 'new test')} from real cases."
    return _checked(run, rule.name, tests, summary)._replace(is_of_rule=True)


def written_run(run: Run, wanted: WholeRun) -> WrittenTests:
    """Write a test of a short run, which expects its alerts, its failures and all values that are not empty."""
    recorded, engine = run.recorded(), run.engine
    values = {instance.number: _known_values(instance, run.clock) for instance in engine.population.instances}
    kpis = tuple(engine.kpis.read_all(run.clock)) if wanted.expects_kpis else ()
    recorded = replace(recorded, alerts=list(map(_without_wording, recorded.alerts)))
    test = recorded_test(recorded, RecordingOptions(wanted.name, True, values, kpis))
    return _checked(run, wanted.name, [test], "The test records what the model does now, so check what it expects.")


def _examples(run: Run, rule: Element, verdict: str) -> list[Instance]:
    """Return short cases with a verdict. For a promise, those that came closest to its limit make the best test."""
    instances, took = run.engine.population.context_of(rule).instances, rule.by_id.get("took")

    def rank(case: Instance) -> tuple[bool, bool, timedelta, int]:
        time, length = took and case.read(took, run.clock), len(run.timeline.history.moments_of(case.number))
        return time is None, length > _MOMENTS_OF_A_SHORT_CASE, (time or ZERO) * (-1 if verdict == MET else 1), length

    alike = (case for case in instances if case.read(rule.by_id["verdict"], run.clock) == verdict)
    return nsmallest(_CASES_TRIED, alike, rank)


def _checked(run: Run, name: str, tests: list[dict[str, Any]], summary: str) -> WrittenTests:
    """Return the scenario once its text has been read back and has passed."""
    path = run.project.model.path
    text = scenario_text(path, tests)
    for result in run_scenario(read_scenario(path, text), run.project):
        if result.failure:
            raise InputError(f"No test was written of {name}, because it would fail: {result.failure.message}")
    return WrittenTests(name, text, summary)


def _expected_values(case: Instance, recorded: RecordedRun) -> list[str]:
    """Return the ids of the verdicts and of what says that the case is closed or, without rules, of all it knows."""
    context = case.context
    closing = recorded.engine.project.analysis.term(context.element, fields.CLOSED_AT)
    ids = [term.element.id for term in (closing.walk() if closing else ()) if isinstance(term, ValueRead)]
    if context.rules:
        return ids + [rule.by_id["verdict"].id for rule in context.rules]
    return ids + _known_values(case, recorded.clock)


def _known_values(case: Instance, now: datetime) -> list[str]:
    keys = {key.id for key in case.context.key_columns}
    return [id_ for id_, value in case.read_all(now).items() if value not in (None, "") and id_ not in keys]


def _facts(case: Instance, recorded: RecordedRun) -> str:
    """Say what became of a case, as the rest of a sentence that begins with its name."""

    def notable() -> Iterator[str]:
        verdicts = {rule: case.read(rule.by_id["verdict"], recorded.clock) for rule in case.context.rules}
        yield from (f"violates “{rule.name}”" for rule, verdict in verdicts.items() if verdict == VIOLATED)
        own = (alert.type for alert in recorded.alerts if alert.raised_by == case.number and not rule_of(alert))
        if types := " and ".join(map(str, dict.fromkeys(own))):
            yield f"raises {types}"
        yield from ["has an event that fails"] if recorded.failures else ()
        yield from (f"keeps “{rule.name}”" for rule, verdict in verdicts.items() if verdict == MET)

    facts = list(notable())[:_FACTS_IN_A_NAME]
    state = "is closed" if case.closed_at(recorded.clock) else "stays open"
    return f"{', '.join(facts)}, and {state}" if facts else state


def _without_wording(alert: Event) -> Event:
    """Return a rule's alert without its message, which a test should not tie down."""
    data = {name: value for name, value in alert.data.items() if name in ("rule", "key")}
    return msgspec.structs.replace(alert, data=data) if rule_of(alert) else alert
