"""This module defines the steps of a test in a scenario file, and reads them from YAML."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bamstudio.errors import quoted, suggestion
from bamstudio.events.conversion import convert, event_time
from bamstudio.expressions import temporal
from bamstudio.expressions.types import Type
from bamstudio.model.periods import instant_of
from bamstudio.project.formats.yaml_nodes import YamlNode
from bamstudio.replay.inputs import Advance, End, Feed, Input, Send


@dataclass(frozen=True)
class Expect:
    """This step expects an instance to have a state and some values. `within` is the tolerance."""

    context: str
    key: list[str]
    state: str | None
    values: dict[str, Any]
    within: str | None = None


@dataclass(frozen=True)
class ExpectKpis:
    """This step expects KPIs to have some values. `within` is the tolerance."""

    values: dict[str, Any]
    within: str | None = None


@dataclass(frozen=True)
class ExpectedEvent:
    """This describes one outbound event of an `ExpectEvents` step. Only the time and the fields given are compared."""

    type: str
    time: datetime | None
    data: dict[str, Any]


@dataclass(frozen=True)
class ExpectEvents:
    """This step expects exactly these outbound events, in order, since the last such step."""

    events: list[ExpectedEvent]
    within: str | None = None


@dataclass(frozen=True)
class ExpectFailures:
    """This step expects exactly these failures, in order, since the last such step."""

    reasons: list[str]
    """This holds, for each failure, a text that its reason must contain."""


@dataclass(frozen=True)
class Receive:
    """This step hands a message, as text or as a file, to an inbound binding."""

    binding: str
    message: str | Path
    is_discarded: bool = False
    problem: str = ""
    """If the message is expected to have a problem, this is a text that the problem must contain."""


Expectation = Expect | ExpectKpis | ExpectEvents | ExpectFailures
Action = Input | Receive | Expectation


class ScenarioStep(NamedTuple):
    """A step of a test is an input or an expectation, with the line of the scenario file on which it stands."""

    line: int
    action: Action


def read_step(entry: YamlNode) -> ScenarioStep:
    names = list(entry.mapping())
    verb = next((name for name in names if name in _STEPS), None)
    if verb is None:
        advice = suggestion(names[0], _STEPS) if names else ""
        raise entry.error(f"A step needs one of {', '.join(_STEPS)}.{advice}")
    return ScenarioStep(entry.line, _STEPS[verb](entry))


def _send(entry: YamlNode) -> Send:
    entries = entry.mapping(("send", "time", "data"))
    return Send(entries["send"].text(), read_fields(entries.get("data")), read_time(entries.get("time")))


def _advance(entry: YamlNode) -> Advance:
    return Advance(read_duration(entry.mapping(("advance",))["advance"]))


def _feed(entry: YamlNode) -> Feed:
    return Feed((entry.file.parent / entry.mapping(("feed",))["feed"].text(),))


def _receive(entry: YamlNode) -> Receive:
    entries = entry.mapping(("receive", "message", "file", "discarded", "problem"))
    if ("message" in entries) == ("file" in entries):
        raise entry.error("Give either 'message', with its text, or 'file'.")
    if "message" in entries and not isinstance(entries["message"].plain(), str):
        raise entries["message"].error("The message is text. Put it in single quotes, or on the lines after a |.")
    is_discarded = "discarded" in entries and entries["discarded"].typed(Type.BOOLEAN)
    problem = entries["problem"].text() if "problem" in entries else ""
    if is_discarded and problem:
        raise entry.error("A message is discarded or has a problem, never both.")
    message = entries["message"].text() if "message" in entries else entry.file.parent / entries["file"].text()
    return Receive(entries["receive"].text(), message, is_discarded, problem)


def _expect_failures(entry: YamlNode) -> ExpectFailures:
    return ExpectFailures([reason.text() for reason in entry.mapping(("expect_failures",))["expect_failures"].items()])


def _expect(entry: YamlNode) -> Expect:
    entries = entry.mapping(("expect", "key", "state", "values", "within"), required=("key",))
    state = entries["state"].text() if "state" in entries else None
    if state not in (None, "active", "ended"):
        raise entries["state"].error(f"The state is active or ended, not {quoted(state)}.")
    return Expect(
        entries["expect"].text(),
        _key(entries["key"]),
        state,
        read_fields(entries.get("values")),
        _within(entries),
    )


def _expect_kpis(entry: YamlNode) -> ExpectKpis:
    entries = entry.mapping(("expect_kpis", "within"))
    if not (values := read_fields(entries["expect_kpis"])):
        raise entry.error("Name at least one KPI, with its value.")
    return ExpectKpis(values, _within(entries))


def _expect_events(entry: YamlNode) -> ExpectEvents:
    entries = entry.mapping(("expect_events", "within"))
    listed = entries["expect_events"].items()
    events = (item.mapping(("type", "time", "data"), required=("type",)) for item in listed)
    return ExpectEvents(
        [
            ExpectedEvent(event["type"].text(), read_time(event.get("time")), read_fields(event.get("data")))
            for event in events
        ],
        _within(entries),
    )


def _end(entry: YamlNode) -> End:
    entries = entry.mapping(("end", "key"), required=("key",))
    return End(entries["end"].text(), _key(entries["key"]))


_STEPS: dict[str, Callable[[YamlNode], Action]] = {
    "send": _send,
    "advance": _advance,
    "expect": _expect,
    "expect_kpis": _expect_kpis,
    "expect_events": _expect_events,
    "expect_failures": _expect_failures,
    "feed": _feed,
    "receive": _receive,
    "end": _end,
}


def read_duration(entry: YamlNode) -> timedelta:
    duration: timedelta = entry.typed(Type.DURATION)
    if duration < temporal.ZERO:
        raise entry.error("The clock cannot go back.")
    return duration


def _within(entries: dict[str, YamlNode]) -> str | None:
    if "within" not in entries:
        return None
    text = entries["within"].text()
    entries["within"].typed(Type.DURATION if text.startswith("P") else Type.DECIMAL)
    return text


def _key(entry: YamlNode) -> list[str]:
    return [part.text() for part in (entry.items() if entry.is_list else [entry])]


def read_fields(entry: YamlNode | None) -> dict[str, Any]:
    return {name: value.plain() for name, value in entry.mapping().items()} if entry else {}


def read_time(entry: YamlNode | None) -> datetime | None:
    """Read a time. One that states no zone stays without, since the model, and so its zone, is not known yet."""
    return entry.parsed(partial(convert, Type.DATE_TIME)) if entry and entry.parsed(event_time) else None


def action_in_zone(action: Action, zone: tzinfo) -> Action:
    """Return the action with its events' times in UTC, taking those that state no zone to be in `zone`."""
    if isinstance(action, Send) and action.time:
        return replace(action, time=instant_of(action.time, zone))
    if isinstance(action, ExpectEvents):
        events = [replace(event, time=event.time and instant_of(event.time, zone)) for event in action.events]
        return replace(action, events=events)
    return action
