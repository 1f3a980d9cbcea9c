"""This module lists the fields of an inbound event, which the canvas shows as ports on its node."""

from typing import NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element


class Port(NamedTuple):
    """A port is a field of an inbound event."""

    event: Element
    name: str
    """This is the field's label."""
    path: str
    """This expression reads the field in the event's context."""
    type: Type


def ports_of(event: Element, analysis: Analysis) -> list[Port]:
    shape = analysis.shapes.get(event) if event.kind is kinds.INBOUND else None
    return [
        Port(event, field.label, f"{event.id}/{EXTENDED_DATA}/{field.label}", field.type)
        for field in (shape.declared_fields() if shape else ())
    ]
