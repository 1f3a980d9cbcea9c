"""This module writes a run of the simulator as a scenario file with one test."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bamstudio.document.files import replacing
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.writers.json_text import write_json_lines
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.project.formats.yaml_nodes import write_yaml
from bamstudio.replay.inputs import End
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Failure
from bamstudio.scenarios import scenario_file

_MAX_INLINE_EVENTS = 200
_Step = dict[str, Any]


@dataclass(frozen=True)
class RecordingOptions:
    """These options give the name and file of a recorded test, and say what it is to expect."""

    name: str
    file: Path
    expects_alerts: bool
    values: dict[int, list[str]]
    """This maps the number of an instance to the ids of the values to expect of it."""
    kpis: tuple[str, ...] = ()


@dataclass(frozen=True)
class RecordedRun:
    """A recorded run holds what was done to an engine, what came of it, and the engine in its final state."""

    engine: Engine
    clock: datetime
    actions: list[tuple[datetime, Event | End]]
    """Each event or manual end is paired with the clock at which it happened."""
    alerts: list[Event]
    failures: list[Failure]
    reorder_delay: timedelta | None
    parameters: dict[str, Any]


def save_scenario(run: RecordedRun, options: RecordingOptions) -> None:
    """Write the run as a new scenario file. Raises `InputError` if the file exists or a test cannot express the run."""
    if any(isinstance(action, Event) and (action.problem or not action.type) for _, action in run.actions):
        raise InputError(
            "A test cannot spell out events that are unreadable or have no type. Feed their file in a scenario."
        )
    log = options.file.with_name(options.file.name.removesuffix(SCENARIO_SUFFIX) + ".events.jsonl")
    if taken := next((file for file in (options.file, log) if file.exists()), None):
        raise InputError("This file already exists. Choose another name.", taken)
    start = run.engine.started or run.clock
    test = {"name": options.name, "steps": [*_input_steps(run, start, log), *_expectations(run, options)]}
    settings = {"start": start, "reorder_delay": run.reorder_delay, "parameters": run.parameters or None}
    head = {"version": scenario_file.FORMAT_VERSION, "model": run.engine.project.model.path.name}
    write_yaml(
        options.file, head | {name: value for name, value in settings.items() if value is not None} | {"tests": [test]}
    )


def _input_steps(run: RecordedRun, clock: datetime, log: Path) -> Iterator[_Step]:
    actions = run.actions
    events = [action for time, action in actions if isinstance(action, Event) and action.time == time]
    if len(events) == len(actions) > _MAX_INLINE_EVENTS:
        with replacing(log) as file:
            write_json_lines(events, file)
        yield {"feed": log.name}
        actions, clock = [], actions[-1][0]
    known = sendable_events(run.engine.project.analysis)
    for time, action in actions:
        if time > clock:
            yield {"advance": time - clock}
        clock = time
        if isinstance(action, End):
            yield {"end": action.context, "key": action.key}
        elif action.type in known:
            data = Event(None, None, {})
            for field in known[action.type]:
                field.copy(action, data)
            yield {"send": action.type, **({"time": action.time} if action.time != clock else {}), "data": data.data}
    if run.clock > clock:
        yield {"advance": run.clock - clock}


def _expectations(run: RecordedRun, options: RecordingOptions) -> Iterator[_Step]:
    if run.failures:
        yield {"expect_failures": [failure.reason for failure in run.failures]}
    if options.expects_alerts:
        yield {"expect_events": [{"type": alert.type, "time": alert.time, "data": alert.data} for alert in run.alerts]}
    if options.kpis:
        kpis = run.engine.kpis.read_all(run.clock)
        yield {"expect_kpis": {id_: value for id_, value in kpis.items() if id_ in options.kpis}}
    for number, ids in options.values.items():
        instance = run.engine.population.numbered(number)
        if instance and instance is run.engine.population.newest(instance.context.id, instance.key):
            values = {name: value for name, value in instance.read_all(run.clock).items() if name in ids}
            yield {"expect": instance.context.id, "key": instance.key, "state": instance.state, "values": values}
