"""These helpers make logs of cases from short lists of steps, for the tests of the process map."""

import json
from datetime import UTC, datetime, timedelta

from bamstudio.events.event import Event
from bamstudio.explore.filters import CaseFilter
from bamstudio.explore.queries import CaseLogs
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine, EngineOptions
from tests.support.models import context, inbound, key, metric, trigger, write_model

BEGINNING = datetime(2026, 3, 2, 9, tzinfo=UTC)
CLOSE = None
"""In place of an activity, this ends the case."""


def step_model(folder):
    """Write a model in which the event Step names an activity and its lifecycle, and Close ends the case."""
    members = (
        inbound("step", creates=True),
        inbound("close"),
        key("step/extendedData/id"),
        metric("activity", "string", "step/extendedData/text", "close/extendedData/text"),
        metric("phase", "string", "step/extendedData/part"),
        trigger("closed", onEvent="close", ends=True),
    )
    return write_model(folder, context("Case", *members, **{"bs:activity": "activity", "bs:lifecycle": "phase"}))


def rows_of(*paths, is_closed=True):
    """Return rows of (case, activity, lifecycle, time) for cases whose activities are a minute apart."""
    return [
        (f"{case}", activity, "complete", BEGINNING + timedelta(minutes=minute))
        for case, path in enumerate(paths)
        for minute, activity in enumerate([*path, *[CLOSE] * is_closed])
    ]


def _events(rows):
    for case, activity, phase, time in sorted(rows, key=lambda row: row[-1]):
        yield "Close" if activity is CLOSE else "Step", time, {"id": case, "text": activity or "", "part": phase}


def log_of(model, rows):
    engine = Engine(load_project(model), EngineOptions(records_steps=True))
    for number, (type, time, data) in enumerate(_events(rows)):
        engine.send(Event(type, time, data, "test", number))
    assert not engine.failures
    return CaseLogs(engine).log(CaseFilter())


def write_log(path, rows):
    lines = (json.dumps({"type": type, "time": time.isoformat(), "data": data}) for type, time, data in _events(rows))
    path.write_text("".join(f"{line}\n" for line in lines))
    return path
