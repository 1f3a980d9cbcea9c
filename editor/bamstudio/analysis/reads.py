"""What a path in a model's expression can lead to."""

from dataclasses import dataclass
from datetime import timedelta

from bamstudio.events.fields import CREATION_TIME, EventField
from bamstudio.expressions.terms import Application, Clock, Constant, Read, Term
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element


@dataclass(frozen=True, slots=True)
class ValueRead(Read):
    """A metric, a counter, a stopwatch or a KPI."""

    element: Element

    @property
    def is_in_utc(self) -> bool:
        return self.type is Type.DATE_TIME


@dataclass(frozen=True, slots=True)
class FieldRead(Read):
    event: Element
    field: EventField

    @property
    def is_in_utc(self) -> bool:
        return self.field == CREATION_TIME


@dataclass(frozen=True, slots=True)
class ParameterRead(Constant):
    element: Element


@dataclass(frozen=True, slots=True)
class RecentRead(Read):
    """It has no parts, because it does not count as reading its event."""

    function: str
    """count, sum, avg, min or max."""
    event: Element
    field: EventField | None
    length: timedelta


@dataclass(frozen=True, slots=True)
class Consultation(Read):
    """It asks something outside the instance, and drives nothing."""

    consulted: Element
    arguments: tuple[Term, ...]

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.arguments


@dataclass(frozen=True, slots=True)
class InstanceLookup(Consultation):
    """Of a value of a root context."""


@dataclass(frozen=True, slots=True)
class TableLookup(Consultation):
    """Of a column."""


@dataclass(frozen=True, slots=True)
class PythonCall(Consultation):
    pass


def source_of(read: ValueRead | FieldRead | RecentRead | Consultation) -> Element:
    if isinstance(read, Consultation):
        return read.consulted.owner
    return read.element if isinstance(read, ValueRead) else read.event


def consulted_by(term: Term) -> list[Element]:
    """The elements that it reads without being driven by them."""
    return [source_of(each) for each in term.walk() if isinstance(each, RecentRead | Consultation)]


def values_read(term: Term | None) -> list[Element]:
    return list(dict.fromkeys(each.element for each in term.walk() if isinstance(each, ValueRead))) if term else []


def inbound_events_read(term: Term | None) -> list[Element]:
    events = (each.event for each in term.walk() if isinstance(each, FieldRead)) if term else ()
    return [event for event in dict.fromkeys(events) if event.kind is kinds.INBOUND]


def reads_time(term: Term | None) -> bool:
    """Whether it reads the clock or a stopwatch."""
    parts = term.walk() if term else ()
    return any(
        isinstance(each, Clock) or (isinstance(each, ValueRead) and each.element.kind is kinds.STOPWATCH)
        for each in parts
    )


def tested_for_presence(term: Term) -> list[Term]:
    tests = (each for each in term.walk() if isinstance(each, Application) and each.name.endswith(("exists", "empty")))
    return [part for test in tests for part in test.walk() if isinstance(part, Read)]
