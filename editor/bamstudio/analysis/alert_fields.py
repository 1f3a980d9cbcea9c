"""This module says which fields the alerts of an outbound binding have, for its condition and its template."""

from collections.abc import Mapping
from dataclasses import dataclass

from bamstudio.errors import nearest_name, quoted
from bamstudio.events.catalog import Catalog
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.checker import Check
from bamstudio.expressions.errors import UnknownNameError
from bamstudio.expressions.syntax import Call, Path
from bamstudio.expressions.terms import Read, Term
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element


@dataclass(frozen=True, slots=True)
class AlertFieldRead(Read):
    """This term reads a field of the alert that a binding may send."""

    name: str


def field_types(type_name: str | None, catalog: Catalog) -> dict[str, Type]:
    """Return the type of each field of an event type, by its path, such as `to/city`."""
    definition = catalog.find(type_name)
    return {"/".join(path): field.type for path, field in definition.leaves()} if definition else {}


def common_fields(type_names: list[str], catalog: Catalog) -> dict[str, Type]:
    """Return the fields that any of the event types has. One whose type differs among them is a decimal or a text."""
    found: dict[str, Type] = {}
    for type_name in type_names:
        for name, type_ in field_types(type_name, catalog).items():
            if found.setdefault(name, type_) is not type_:
                found[name] = Type.DECIMAL if found[name] in NUMBERS and type_ in NUMBERS else Type.STRING
    return found


def assignments_of(event: Element) -> list[dict[str, str]]:
    """Return, for each map of an outbound event, the expression that it assigns to each field."""
    return [
        {
            row.get(fields.ASSIGNED_FIELD).strip().partition(f"/{EXTENDED_DATA}/")[2]: row.get(fields.ASSIGNED_VALUE)
            for row in emission.of_kind(kinds.ASSIGNMENT)
        }
        for emission in event.of_kind(kinds.EMISSION)
    ]


@dataclass(frozen=True)
class AlertScope:
    """This scope knows the fields of alerts and nothing else, since an alert is judged after its instance moved on."""

    fields: Mapping[str, Type]
    namespaces: Mapping[str, str]

    def resolve(self, path: Path) -> Term:
        name = "/".join(step.name for step in path.steps)
        if name not in self.fields or path.is_absolute or any(step.position for step in path.steps):
            message = f"No alert that this binding sends has a field {quoted(name)}."
            raise UnknownNameError(message, path.start, path.end, nearest_name(name, self.fields))
        return AlertFieldRead(self.fields[name], name)

    def calendar(self, name: str, start: int, end: int) -> Calendar:
        raise UnknownNameError("A binding's condition cannot use a calendar.", start, end)

    def call(self, tree: Call, check: Check) -> Term:
        raise UnknownNameError(f"A binding's condition cannot use {tree.name}.", tree.start, tree.end)
