"""An arriving event's fields are converted to their types once, and then passed through its cascade as a tuple."""

from collections.abc import Hashable
from decimal import Decimal

from bamstudio import limits
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import FieldRead
from bamstudio.events.fields import CREATION_TIME, EventField
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.source import SourceBuilder

_NEEDS_CONVERSION = {
    Type.STRING: "type({0}) is not str",
    Type.INTEGER: "type({0}) is not int",
    Type.BOOLEAN: "type({0}) is not bool",
    Type.DECIMAL: "type({0}) is not {decimal} or not ({0}.is_finite() and -{digits} < {0}.adjusted() < {digits})",
}
"""For some types, this has the source of a quick test that a value cannot be used as it was decoded."""


class FieldTuple:
    """A field tuple gives each field that the model reads a position in a tuple of the generated code."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._positions: dict[EventField, int] = {}

    def position(self, field: EventField) -> int:
        """Return a field's position in the tuple, and add the field if it is new."""
        return self._positions.setdefault(field, len(self._positions))

    def write_binding(self, source: SourceBuilder) -> None:
        """Write code that builds the tuple from the variables `event` and `at`."""
        items = [_write_item(source, field, f"item_{position}") for field, position in self._positions.items()]
        source.add(f"{self.name} = ({''.join(f'{item}, ' for item in items)})")


def field_tuples(analysis: Analysis) -> dict[Element, FieldTuple]:
    """Return the field tuple of each inbound event. Those of one type share a tuple, unless they have parts."""
    shared: dict[Hashable, FieldTuple] = {}
    of_event = {}
    for event in analysis.inbound_events:
        shape = analysis.shapes[event]
        sharers = shape.definition.name if shape.definition and not shape.parts else event
        of_event[event] = shared.setdefault(sharers, FieldTuple(f"fields_{len(shared)}"))
        for field in shape.declared_fields():
            of_event[event].position(field)
    for expression in analysis.terms.values():
        for term in expression.walk():
            if isinstance(term, FieldRead) and term.event.kind is kinds.INBOUND:
                of_event[term.event].position(term.field)
    for read in analysis.recent_reads:
        if read.field:
            of_event[read.event].position(read.field)
    return of_event


def _write_item(source: SourceBuilder, field: EventField, variable: str) -> str:
    if field == CREATION_TIME:
        return "at"
    converted = f"{variable} = {source.bind(field.read)}(event)"
    step = field.steps[0]
    if type(field) is EventField and len(field.steps) == step.position == 1 and field.type in _NEEDS_CONVERSION:
        source.add(f"{variable} = event.data.get({source.bind(step.name)})")
        test = _NEEDS_CONVERSION[field.type].format(variable, decimal=source.bind(Decimal), digits=limits.NUMBER_DIGITS)
        # A field that is missing may have a default or another spelling, but one that is empty stays empty.
        source.add(
            f"if ({test}) and ({variable} is not None or {source.bind(step.name)} not in event.data): {converted}"
        )
    else:
        source.add(converted)
    return variable
