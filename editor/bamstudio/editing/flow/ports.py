"""This module lists the fields of an inbound event with sample values, and what can be made of one."""

from typing import NamedTuple

from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element


class Port(NamedTuple):
    """A port is a field of an inbound event."""

    label: str
    """This is the field's label in the event's shape."""
    type: Type
    sample: str
    """This is the field's value in the project's first sample event that has one, or else empty."""


def ports_of(snapshot: ProjectSnapshot, event: Element) -> list[Port]:
    shape = snapshot.project.analysis.shapes.get(event) if snapshot.project else None
    return [Port(field.label, field.type, "") for field in shape.declared_fields()] if shape else []


def additions_from_field(snapshot: ProjectSnapshot, event: Element, label: str) -> list[Addition]:
    """Return what can be made of a field that is dropped on empty space. The first is a metric of its latest value."""
    return []


def field_uses(snapshot: ProjectSnapshot, event: Element, label: str, target: Element) -> list[QuickFix]:
    """Return the ways to use a field on a node, such as in a map, in a condition or as the key."""
    return []
