"""This module defines the terms by which an expression reads a model's values, events, parameters and tables."""

from dataclasses import dataclass
from datetime import timedelta

from bamstudio.events.fields import CREATION_TIME, EventField
from bamstudio.expressions.terms import Application, Clock, Constant, Read, Term
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element


@dataclass(frozen=True, slots=True)
class ValueRead(Read):
    """This term reads a metric, a counter, a stopwatch or a KPI."""

    element: Element

    @property
    def is_in_utc(self) -> bool:
        return self.type is Type.DATE_TIME


@dataclass(frozen=True, slots=True)
class FieldRead(Read):
    """This term reads a field of an inbound or outbound event."""

    event: Element
    field: EventField

    @property
    def is_in_utc(self) -> bool:
        return self.field == CREATION_TIME


@dataclass(frozen=True, slots=True)
class ParameterRead(Constant):
    """This term is the value of a parameter, which is a constant while the model runs."""

    element: Element


@dataclass(frozen=True, slots=True)
class RecentRead(Read):
    """This term is a `bs:recent-*` call, which aggregates an instance's events over a rolling window.

    It has no parts, because it does not count as reading its event.
    """

    function: str
    """This names the aggregate: count, sum, avg, min or max."""
    event: Element
    field: EventField | None
    length: timedelta


@dataclass(frozen=True, slots=True)
class Consultation(Read):
    """This term reads something outside the instance, by a look-up or a Python call.

    What it reads does not drive it.
    """

    consulted: Element
    arguments: tuple[Term, ...]

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.arguments


@dataclass(frozen=True, slots=True)
class InstanceLookup(Consultation):
    """This term is a `bs:lookup` of a value in an instance of a root context."""


@dataclass(frozen=True, slots=True)
class TableLookup(Consultation):
    """This term is a `bs:lookup` of a column in a reference table."""


@dataclass(frozen=True, slots=True)
class PythonCall(Consultation):
    """This term calls one of the model's Python functions."""


def source_of(read: ValueRead | FieldRead | RecentRead | Consultation) -> Element:
    """Return the element that a term reads from: a value, a rule, an event, a table or a Python function."""
    if isinstance(read, Consultation):
        return read.consulted.owner
    return read.element.owner if isinstance(read, ValueRead) else read.event


def consulted_by(term: Term) -> list[Element]:
    """Return the elements that a term reads without being driven by them."""
    return [source_of(part) for part in term.walk() if isinstance(part, RecentRead | Consultation)]


def values_read(term: Term | None) -> list[Element]:
    """Return the distinct metrics, counters, stopwatches and KPIs that a term reads."""
    return list(dict.fromkeys(part.element for part in term.walk() if isinstance(part, ValueRead))) if term else []


def inbound_events_read(term: Term | None) -> list[Element]:
    events = (part.event for part in term.walk() if isinstance(part, FieldRead)) if term else ()
    return [event for event in dict.fromkeys(events) if event.kind is kinds.INBOUND]


def reads_time(term: Term | None) -> bool:
    """Return whether a term reads the clock or a stopwatch."""
    parts = term.walk() if term else ()
    return any(
        isinstance(part, Clock) or (isinstance(part, ValueRead) and part.element.kind in kinds.RUNNING_VALUES)
        for part in parts
    )


def tested_for_presence(term: Term) -> list[Term]:
    """Return the reads that stand inside a call of `exists` or `empty`."""
    tests = (part for part in term.walk() if isinstance(part, Application) and part.name.endswith(("exists", "empty")))
    return [part for test in tests for part in test.walk() if isinstance(part, Read)]
