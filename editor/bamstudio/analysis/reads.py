"""What a path in a model's expression can lead to."""

from dataclasses import dataclass

from bamstudio.events.fields import CREATION_TIME, Field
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
    field: Field

    @property
    def is_in_utc(self) -> bool:
        return self.field == CREATION_TIME


@dataclass(frozen=True, slots=True)
class ParameterRead(Constant):
    element: Element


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
