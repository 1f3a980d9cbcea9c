"""Turns a run into a scenario file, and a test back into a user's inputs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from bamstudio.document.files import replacing
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.writers.json_text import write_json_lines
from bamstudio.project import scenario_steps, scenarios
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.project.yaml_nodes import write_yaml
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.simulation.live import inputs
from bamstudio.simulation.live.run import Run
from bamstudio.simulation.live.sendable import sendable_events
from bamstudio.simulation.live.timeline import Moment

_MOST_EVENTS_WRITTEN_OUT = 200
_Step = dict[str, Any]


@dataclass(frozen=True)
class Wishes:
    name: str
    file: Path
    expects_alerts: bool
    values: dict[int, list[str]]
    """By the number of an instance, the ids of the values to expect."""
    kpis: tuple[str, ...] = ()


def save_scenario(run: Run, wishes: Wishes) -> None:
    """Of the run up to the state on show. Raises `InputError`."""
    timeline, setup = run.timeline, run.setup
    moments = [each for each in timeline.moments[: timeline.position] if each.action]
    if any(isinstance(each.action, Event) and (each.action.problem or not each.action.type) for each in moments):
        raise InputError(
            "A test cannot spell out events that are unreadable or have no type. Feed their file in a scenario."
        )
    log = wishes.file.with_name(wishes.file.name.removesuffix(SCENARIO_SUFFIX) + ".events.jsonl")
    if taken := next((each for each in (wishes.file, log) if each.exists()), None):
        raise InputError("This file already exists. Choose another name.", taken)
    start = run.engine.started or run.clock
    test = {"name": wishes.name, "steps": [*_actions(run, moments, start, log), *_expectations(run, wishes)]}
    settings = {"start": start, "reorder_delay": setup.reorder_delay, "parameters": setup.parameters or None}
    head = {"version": scenarios.FORMAT_VERSION, "model": run.project.model.path.name}
    write_yaml(
        wishes.file, head | {name: value for name, value in settings.items() if value is not None} | {"tests": [test]}
    )


def inputs_for(case: scenarios.Case, up_to_line: int) -> Iterator[inputs.Input]:
    for step in case.steps:
        match step:
            case scenario_steps.Send():
                yield inputs.Send(step.type, step.data, step.time)
            case scenario_steps.Advance():
                yield inputs.MoveBy(step.length)
            case scenario_steps.End():
                yield inputs.End(step.context, step.key)
            case scenario_steps.Feed():
                yield from (inputs.Feed(step.file), inputs.MoveTo(END_OF_TIME, stops_with_feed=True))
        if step.line == up_to_line:
            return


def _actions(run: Run, moments: list[Moment], clock: datetime, log: Path) -> Iterator[_Step]:
    events = [each.action for each in moments if isinstance(each.action, Event) and each.action.time == each.clock]
    if len(events) == len(moments) > _MOST_EVENTS_WRITTEN_OUT:
        with replacing(log) as file:
            write_json_lines(events, file)
        yield {"feed": log.name}
        moments, clock = [], moments[-1].clock
    known = sendable_events(run.project.analysis)
    for moment in moments:
        if moment.clock > clock:
            yield {"advance": moment.clock - clock}
        clock, action = moment.clock, moment.action
        if isinstance(action, inputs.End):
            yield {"end": action.context, "key": action.key}
        elif action and action.type in known:
            data = Event(None, None, {})
            for field in known[action.type]:
                field.copy(action, data)
            yield {"send": action.type, **({"time": action.time} if action.time != clock else {}), "data": data.data}
    if run.clock > clock:
        yield {"advance": run.clock - clock}


def _expectations(run: Run, wishes: Wishes) -> Iterator[_Step]:
    timeline = run.timeline
    if failures := [failure.reason for moment, failure in timeline.failures if moment < timeline.position]:
        yield {"expect_failures": failures}
    if wishes.expects_alerts:
        alerts = (alert for moment, alert in timeline.alerts if moment < timeline.position)
        yield {"expect_events": [{"type": each.type, "time": each.time, "data": each.data} for each in alerts]}
    if wishes.kpis:
        yield {
            "expect_kpis": {
                id_: value for id_, value in run.engine.kpis.read_all(run.clock).items() if id_ in wishes.kpis
            }
        }
    for number, ids in wishes.values.items():
        instance = run.engine.population.numbered(number)
        if instance and instance is run.engine.population.newest(instance.context.id, instance.key):
            values = {name: value for name, value in instance.read_all(run.clock).items() if name in ids}
            yield {"expect": instance.context.id, "key": instance.key, "state": instance.state, "values": values}
