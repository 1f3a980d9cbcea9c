"""This module reads, writes and derives plans for random events: which to send, how many, and with what values."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import contexts_down_to, instance_search
from bamstudio.analysis.reads import FieldRead, ValueRead
from bamstudio.errors import quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.terms import Application, Constant, Term
from bamstudio.expressions.types import Type, Value
from bamstudio.model import fields, kinds, rule_kinds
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
    data |= {label: ", ".join(words) for label, words in _words_for_rules(event, analysis).items() if label in data}
    root = contexts_down_to(event)[0]
    for key, probe in instance_search(event, analysis).probes.items():
        if isinstance(probe, FieldRead):
            data[probe.field.label] = KEY if key.context is root else "1..3"
    for place, value in ((fields.SEQUENCE_PATH, COUNT), (fields.CREATION_TIME_PATH, TIME)):
        if isinstance(term := analysis.term(event, place), FieldRead) and term.field.label in data:
            data[term.field.label] = value if term.type is Type.INTEGER else TIME
    return TrafficStep(event.get(fields.EVENT_TYPE), 1, data | required_by(analysis.term(event, fields.FILTER)))


def _words_for_rules(event: Element, analysis: Analysis) -> dict[str, list[str]]:
    """Return the words with which rules and shortcuts compare each field of an event's type, by the field's label."""
    words: dict[str, dict[str, None]] = {}
    for read, word in _rule_comparisons(analysis):
        maps = read.element.of_kind(kinds.MAP) if isinstance(read, ValueRead) else []
        for source in (read, *(analysis.term(metric_map, fields.MAP_VALUE) for metric_map in maps)):
            if isinstance(source, FieldRead) and source.event.get(fields.EVENT_TYPE) == event.get(fields.EVENT_TYPE):
                words.setdefault(source.field.label, {})[word] = None
    # With just one word, the comparison would always be true.
    return {label: [*found, *["other"] * (len(found) == 1)] for label, found in words.items()}


def _rule_comparisons(analysis: Analysis) -> Iterator[tuple[Term, str]]:
    """Yield each comparison with a word in a rule, in a trigger that a rule uses, or in a shortcut's condition."""
    sources = set(map(analysis.target, analysis.model.of_kind(*rule_kinds.ROLES)))
    for (element, place), term in analysis.terms.items():
        is_of_rule = element.owner.kind in rule_kinds.RULES or (place is fields.CONDITION and element in sources)
        for read, value in _equalities(term) if is_of_rule or place in (fields.CONTROL_IF, fields.RUNS_WHILE) else ():
            if isinstance(value, str) and value.strip() and "," not in value:  # A plan's lists are split at commas.
                yield read, value


def required_by(condition: Term | None) -> dict[str, str]:
    """Return the constant that a filter compares each event field with for equality, by the field's label."""
    return {
        read.field.label: lexical.to_output(value)
        for read, value in _equalities(condition)
        if isinstance(read, FieldRead)
    }


def _equalities(condition: Term | None) -> Iterator[tuple[Term, Value]]:
    """Yield each term that a condition compares with a constant for equality, and that constant."""
    for term in condition.walk() if condition else ():
        if isinstance(term, Application) and term.name in ("=", "eq"):
            pairs = term.arguments, term.arguments[::-1]
            yield from ((read, other.value) for read, other in pairs if isinstance(other, Constant))
