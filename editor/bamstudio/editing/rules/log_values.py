"""This module counts the texts in a project's logs, and says which of them a value or a field can have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import FieldRead, ValueRead
from bamstudio.cancellation import checkpoint
from bamstudio.editing.rules.operands import Operand
from bamstudio.errors import InputError
from bamstudio.events.definitions import loose_name
from bamstudio.events.event import Event
from bamstudio.events.readers.tables.columns import COMPLETED
from bamstudio.expressions.terms import Choice, Constant, Term
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, RuleValue
from bamstudio.project.formats.column_mappings import saved_readings
from bamstudio.project.formats.traffic_plan import required_by

_MAX_TEXTS = 5_000
"""No more different texts are counted for one field, which has so many only if it is an id or a measurement."""


class ActivityFields(NamedTuple):
    """These are the loose names of the fields that say which activity an event is about, and at which stage."""

    activity: str = "activity"
    lifecycle: str = ""
    known: tuple[str, ...] = ()
    """These are the activities that the log had when it was imported."""


@dataclass(frozen=True)
class LogValues:
    """Log values say how often each type of event occurs in a project's logs, and each text in each of its fields."""

    activity_fields: Mapping[str, ActivityFields] = field(default_factory=dict)
    types: Mapping[str, int] = field(default_factory=dict)
    texts: Mapping[tuple[str, str], Counter[str]] = field(default_factory=dict)
    """This maps an event type and the loose name of a field to the counts of its texts."""

    def count_of(self, event: Element, analysis: Analysis) -> int:
        """Return how many events of the logs are of an inbound event's type, and have the text that it filters on."""
        required = required_by(analysis.term(event, fields.FILTER))
        counts = [self._in_field(event, label, analysis)[text] for label, text in required.items()]
        return min([*counts, sum(self.types.get(name, 0) for name in _types_taken_by(event, analysis))])

    def texts_of(self, operand: Operand, analysis: Analysis) -> dict[str, int]:
        """Return the texts that an operand can have, most frequent first. Those that are not in the logs count 0."""
        if isinstance(operand.element, RuleValue):
            return dict.fromkeys(rule_kinds.VERDICTS if operand.element.short_name == "verdict" else (), 0)
        copied = [(operand.element, operand.name)] if operand.is_field else fields_copied_by(operand.element, analysis)
        counts = Counter[str]()
        for event, label in copied:
            counts.update(self._in_field(event, label, analysis))
        results = _results_of(operand.element, analysis, set())
        constants = (term.value for term in results if isinstance(term, Constant) and isinstance(term.value, str))
        return dict(counts.most_common()) | {text: counts[text] for text in constants if text}

    def _in_field(self, event: Element, label: str, analysis: Analysis) -> Counter[str]:
        counts = Counter[str]()
        for name in _types_taken_by(event, analysis):
            named = self.activity_fields.get(name, ActivityFields())
            counts.update(dict.fromkeys(named.known if named.activity == loose_name(label) else (), 0))
            counts.update(self.texts.get((name, loose_name(label))))
        return counts


def activity_fields(model: Path) -> dict[str, ActivityFields]:
    """Return the fields that the project's saved ways of reading logs fill with the activity, by event type."""
    found = {}
    with suppress(InputError):  # Validation says what is wrong with the file.
        for options in (reading.options for reading in saved_readings(model)):
            if options.type and options.activity_column:
                columns = options.activity_column, options.lifecycle_column or ""
                activity, lifecycle = (loose_name(options.fields_by_column.get(column, column)) for column in columns)
                found[options.type] = ActivityFields(activity, lifecycle, options.activities)
    return found


def count_values(events: Iterable[Event], activities: Mapping[str, ActivityFields]) -> LogValues:
    """Count the types and texts of events. Where a log has a lifecycle, an activity counts when it is complete."""
    types = Counter[str]()
    texts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for event in events:
        checkpoint()
        if event.type is None:
            continue
        types[event.type] += 1
        found, named = dict(_texts_in(event.data)), activities.get(event.type)
        if named and named.lifecycle and found.get(named.lifecycle) != COMPLETED:
            found.pop(named.activity, None)
        for name, text in found.items():
            counts = texts[event.type, name]
            if len(counts) < _MAX_TEXTS or text in counts:
                counts[text] += 1
    return LogValues(activities, types, dict(texts))


def fields_copied_by(value: Element, analysis: Analysis) -> list[tuple[Element, str]]:
    """Return the events and the labels of the fields that a metric takes over unchanged."""
    results = _results_of(value, analysis, set())
    return list(dict.fromkeys((term.event, term.field.label) for term in results if isinstance(term, FieldRead)))


def _results_of(value: Element, analysis: Analysis, visited: set[Element]) -> Iterator[Term]:
    """Yield the terms that can become a metric's value, through conditionals and through the metrics that it copies."""
    visited.add(value)
    pending = [analysis.term(row, fields.MAP_VALUE) for row in value.of_kind(kinds.MAP)]
    pending.append(analysis.term(value, fields.DEFAULT))
    for term in pending:
        if isinstance(term, Choice):
            pending += term.then, term.otherwise
        elif isinstance(term, ValueRead):
            yield from () if term.element in visited else _results_of(term.element, analysis, visited)
        elif term:
            yield term


def _types_taken_by(event: Element, analysis: Analysis) -> list[str]:
    return analysis.catalog.family(event.get(fields.EVENT_TYPE))


def _texts_in(data: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _texts_in(value, f"{above}{name}/")
        elif isinstance(value, str | int) and value != "":
            yield loose_name(f"{above}{name}"), str(value)
