"""This module reads, writes and derives plans for random events: which to send, how many, and with what values."""

from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import contexts_down_to, instance_search
from bamstudio.analysis.reads import FieldRead
from bamstudio.errors import quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.terms import Application, Constant, Term
from bamstudio.expressions.types import Type
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.formats.yaml_nodes import YamlNode, read_yaml, write_yaml

FILE_NAME = "traffic.yaml"
FORMAT_VERSION = "1"
KEY, TIME, COUNT = "key", "time", "count"
"""In a plan, these values stand for the key, the event's time, and its number among the key's events."""
_DEFAULT_VALUES = {
    Type.STRING: "a, b, c",
    Type.INTEGER: "1..100",
    Type.DECIMAL: "1.00..100.00",
    Type.BOOLEAN: "true, false",
    Type.DURATION: "PT1M, PT10M, PT1H",
    **dict.fromkeys((Type.DATE_TIME, Type.DATE, Type.TIME), TIME),
}
RANGES = {"seed": range(2**31), "events": range(1, 10**9), "keys": range(1, 10**6 + 1), "per_hour": range(1, 10**9)}


@dataclass
class TrafficStep:
    """A traffic step is one event type to send, with its relative weight and the values to draw for each field."""

    type: str
    weight: int = 1
    data: dict[str, str] = field(default_factory=dict)


@dataclass
class Traffic:
    """This is a plan for random events, as a project's traffic.yaml holds it."""

    steps: list[TrafficStep]
    seed: int = 1
    events: int = 1000
    keys: int = 5
    per_hour: int = 120
    in_order: bool = False
    disorder: timedelta = timedelta(0)


def traffic_for(analysis: Analysis, path: Path | None = None) -> Traffic:
    """Return the plan in the given file, or else in the project's traffic.yaml, or else one derived from the model."""
    own = analysis.model.path.with_name(FILE_NAME)
    if path or own.is_file():
        return _read(path or own)
    events = sorted(
        analysis.correlated_events, key=lambda event: event not in contexts_down_to(event)[0].creating_events
    )
    types = {event.get(fields.EVENT_TYPE) for event in events}
    events += (event for event in analysis.inbound_events if event.get(fields.EVENT_TYPE) not in types)
    return Traffic([_step_for(event, analysis) for event in events if analysis.shapes[event].definition])


def save_traffic(model: Path, traffic: Traffic) -> None:
    steps = [{"send": step.type, "weight": step.weight, "data": step.data} for step in traffic.steps]
    numbers = {name: getattr(traffic, name) for name in RANGES}
    content = {
        "version": FORMAT_VERSION,
        **numbers,
        "in_order": traffic.in_order,
        "disorder": traffic.disorder,
        "steps": steps,
    }
    write_yaml(model.with_name(FILE_NAME), content)


def _read(path: Path) -> Traffic:
    root = read_yaml(path).of_version(FORMAT_VERSION)
    entries = root.mapping(("version", *RANGES, "in_order", "disorder", "steps"), required=("steps",))
    traffic = Traffic(list(map(_read_step, entries["steps"].items())))
    for name in RANGES.keys() & entries:
        setattr(traffic, name, _number(entries[name], RANGES[name]))
    traffic.in_order = "in_order" in entries and entries["in_order"].typed(Type.BOOLEAN)
    traffic.disorder = abs(entries["disorder"].typed(Type.DURATION)) if "disorder" in entries else timedelta(0)
    return traffic


def _read_step(entry: YamlNode) -> TrafficStep:
    entries = entry.mapping(("send", "weight", "data"), required=("send",))
    data = entries["data"].mapping() if "data" in entries else {}
    texts = {
        name: ", ".join(item.text() for item in value.items()) if value.is_list else value.text()
        for name, value in data.items()
    }
    return TrafficStep(
        entries["send"].text(), _number(entries["weight"], range(10**6)) if "weight" in entries else 1, texts
    )


def _number(entry: YamlNode, allowed: range) -> int:
    number: int = entry.typed(Type.INTEGER)
    if number not in allowed:
        raise entry.error(f"{quoted(number)} is not between {allowed.start} and {allowed[-1]:,}.")
    return number


def _step_for(event: Element, analysis: Analysis) -> TrafficStep:
    data = {declared.label: _DEFAULT_VALUES[declared.type] for declared in analysis.shapes[event].declared_fields()}
    root = contexts_down_to(event)[0]
    for key, probe in instance_search(event, analysis).probes.items():
        if isinstance(probe, FieldRead):
            data[probe.field.label] = KEY if key.context is root else "1..3"
    for place, value in ((fields.SEQUENCE_PATH, COUNT), (fields.CREATION_TIME_PATH, TIME)):
        if isinstance(term := analysis.term(event, place), FieldRead) and term.field.label in data:
            data[term.field.label] = value if term.type is Type.INTEGER else TIME
    return TrafficStep(event.get(fields.EVENT_TYPE), 1, data | required_by(analysis.term(event, fields.FILTER)))


def required_by(condition: Term | None) -> dict[str, str]:
    """Return the constant that a filter compares each event field with for equality, by the field's label."""
    tests = (
        term.arguments
        for term in (condition.walk() if condition else ())
        if isinstance(term, Application) and term.name in ("=", "eq")
    )
    pairs = (pair for arguments in tests for pair in (arguments, arguments[::-1]))
    return {
        read.field.label: lexical.to_output(other.value)
        for read, other in pairs
        if isinstance(read, FieldRead) and isinstance(other, Constant)
    }
