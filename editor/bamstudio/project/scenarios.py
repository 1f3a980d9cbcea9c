"""Scenario files: tests of a model, written in YAML."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import event_time
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.project.yaml_nodes import Entry, parse_yaml, read_yaml

FORMAT_VERSION = "1"


@dataclass(frozen=True)
class Send:
    line: int
    type: str
    time: datetime | None
    data: dict[str, Any]


@dataclass(frozen=True)
class Advance:
    line: int
    length: timedelta


@dataclass(frozen=True)
class Expect:
    line: int
    context: str
    key: list[str]
    state: str | None
    values: dict[str, Any]


@dataclass(frozen=True)
class ExpectedEvent:
    type: str
    time: datetime | None
    data: dict[str, Any]


@dataclass(frozen=True)
class ExpectEvents:
    line: int
    events: list[ExpectedEvent]


@dataclass(frozen=True)
class End:
    line: int
    context: str
    key: list[str]


Step = Send | Advance | Expect | ExpectEvents | End


@dataclass(frozen=True)
class Case:
    name: str
    line: int
    steps: list[Step]
    mistake: InputError | None = None
    """A step that cannot be read fails its own test, and the others still run."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """The file's, and over them the test's own."""


@dataclass(frozen=True)
class Scenario:
    file: Path
    model: Path
    start: datetime | None
    cases: list[Case]


def read_scenario(path: Path) -> Scenario:
    root = read_yaml(path)
    version = root.mapping().get("version")
    if version and version.text() != FORMAT_VERSION:
        raise version.error(f"This scenario has version {version.text()}; this BAM Studio reads {FORMAT_VERSION}.")
    entries = root.mapping(("version", "model", "start", "parameters", "tests"), required=("model", "tests"))
    cases = [_case(entry, _fields(entries.get("parameters"))) for entry in entries["tests"].items()]
    if not cases:
        raise entries["tests"].error("This scenario has no tests.")
    return Scenario(path, path.parent / entries["model"].text(), _time(entries.get("start")), cases)


def is_of_another_model(text: str, file: Path, model: Path) -> bool:
    """A file that cannot be read could be of any."""
    try:
        named = parse_yaml(text, file).mapping(required=("model",))["model"].text()
    except InputError:
        return False
    return Path(os.path.normpath(file.parent / named)) not in (model, model.parent)


def _case(entry: Entry, parameters: dict[str, Any]) -> Case:
    entries = entry.mapping(("name", "parameters", "steps"), required=("name", "steps"))
    name = entries["name"].text()
    try:
        steps = [_step(step) for step in entries["steps"].items()]
        return Case(name, entry.line, steps, None, parameters | _fields(entries.get("parameters")))
    except InputError as mistake:
        return Case(name, entry.line, [], mistake)


def _step(entry: Entry) -> Step:
    names = list(entry.mapping())
    verb = next((name for name in names if name in _STEPS), None)
    if verb is None:
        advice = suggestion(names[0], _STEPS) if names else ""
        raise entry.error(f"A step needs one of {', '.join(_STEPS)}.{advice}")
    return _STEPS[verb](entry)


def _send(entry: Entry) -> Send:
    entries = entry.mapping(("send", "time", "data"))
    return Send(entry.line, entries["send"].text(), _time(entries.get("time")), _fields(entries.get("data")))


def _advance(entry: Entry) -> Advance:
    written = entry.mapping(("advance",))["advance"]
    length = _typed(written, lambda text: lexical.parse(Type.DURATION, text))
    if length < temporal.ZERO:
        raise written.error("The clock cannot go back.")
    return Advance(entry.line, length)


def _expect(entry: Entry) -> Expect:
    entries = entry.mapping(("expect", "key", "state", "values"), required=("key",))
    state = entries["state"].text() if "state" in entries else None
    if state not in (None, "active", "ended"):
        raise entries["state"].error(f"The state is active or ended, not {quoted(state)}.")
    return Expect(entry.line, entries["expect"].text(), _key(entries["key"]), state, _fields(entries.get("values")))


def _expect_events(entry: Entry) -> ExpectEvents:
    listed = entry.mapping(("expect_events",))["expect_events"].items()
    events = (item.mapping(("type", "time", "data"), required=("type",)) for item in listed)
    return ExpectEvents(
        entry.line,
        [ExpectedEvent(event["type"].text(), _time(event.get("time")), _fields(event.get("data"))) for event in events],
    )


def _end(entry: Entry) -> End:
    entries = entry.mapping(("end", "key"), required=("key",))
    return End(entry.line, entries["end"].text(), _key(entries["key"]))


_STEPS: dict[str, Callable[[Entry], Step]] = {
    "send": _send,
    "advance": _advance,
    "expect": _expect,
    "expect_events": _expect_events,
    "end": _end,
}


def _key(entry: Entry) -> list[str]:
    return [part.text() for part in (entry.items() if entry.is_list else [entry])]


def _fields(entry: Entry | None) -> dict[str, Any]:
    return {name: value.plain() for name, value in entry.mapping().items()} if entry else {}


def _time(entry: Entry | None) -> datetime | None:
    return _typed(entry, event_time) if entry else None


def _typed(entry: Entry, convert: Callable[[str], Any]) -> Any:
    try:
        return convert(entry.text())
    except EvaluationError as error:
        raise entry.error(f"{error}.") from error
