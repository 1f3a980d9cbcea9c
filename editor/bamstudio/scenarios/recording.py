"""This module writes a run of the simulator as a test."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bamstudio.document.files import replacing
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.events.writers.json_text import write_json_lines
from bamstudio.project.folders import SCENARIO_SUFFIX
from bamstudio.project.formats.yaml_nodes import yaml_text
from bamstudio.replay.inputs import End
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Failure
from bamstudio.scenarios import scenario_file

_MAX_INLINE_EVENTS = 200
_Step = dict[str, Any]


@dataclass(frozen=True)
class RecordingOptions:
    """These options give the name of a recorded test, and say what it is to expect."""

    name: str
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


def save_scenario(run: RecordedRun, options: RecordingOptions, file: Path) -> None:
    """Write the run as a new scenario file. Raises `InputError` if the file exists or a test cannot express the run."""
    log = file.with_name(file.name.removesuffix(SCENARIO_SUFFIX) + ".events.jsonl")
    if taken := next((path for path in (file, log) if path.exists()), None):
        raise InputError("This file already exists. Choose another name.", taken)
    text = scenario_text(run.engine.project.model.path, [recorded_test(run, options, log)])
    with replacing(file) as output:
        output.write(text.encode("utf-8", "backslashreplace"))


def scenario_text(model: Path, tests: list[dict[str, Any]]) -> str:
    """Return the text of a scenario file that lies beside the model."""
    return yaml_text({"version": scenario_file.FORMAT_VERSION, "model": model.name, "tests": tests})


def recorded_test(run: RecordedRun, options: RecordingOptions, log: Path | None = None) -> dict[str, Any]:
    """Return the run as a test. If it has many events, they are written to `log`, if that is given, and fed from it.

    Raises `InputError` if a test cannot express the run.
    """
    if any(isinstance(action, Event) and (action.problem or not action.type) for _, action in run.actions):
        raise InputError(
            "A test cannot spell out events that are unreadable or have no type. Feed their file in a scenario."
        )
    start = run.engine.started or run.clock
    settings = {"start": start, "reorder_delay": run.reorder_delay, "parameters": run.parameters or None}
    steps = [*_input_steps(run, start, log), *_expectations(run, options)]
    return {
        "name": options.name,
        **{key: value for key, value in settings.items() if value is not None},
        "steps": steps,
    }


def spelled_out(event: Event, known: Iterable[EventField]) -> Event:
    """Return an event as a step sends it: with only the known fields, and all of them in its data."""
    spelled = Event(event.type, event.time, {}, zone=event.zone)
    for field in known:
        field.copy(event, spelled)
    return spelled


def _input_steps(run: RecordedRun, clock: datetime, log: Path | None) -> Iterator[_Step]:
    actions = run.actions
    events = [action for time, action in actions if isinstance(action, Event) and action.time == time]
    if log and len(events) == len(actions) > _MAX_INLINE_EVENTS:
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
            data = spelled_out(action, known[action.type]).data
            yield {"send": action.type, **({"time": action.time} if action.time != clock else {}), "data": data}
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
