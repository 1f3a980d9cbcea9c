"""This module resolves the paths inside an inbound or outbound event: its fields, its envelope and its parts."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bamstudio.errors import nearest_name, quoted
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.events.fields import (
    EXTENDED_DATA,
    PREDEFINED_DATA,
    PROPERTY_DATA,
    EnvelopeField,
    EventField,
    FieldStep,
    PartField,
)
from bamstudio.expressions.errors import UnknownNameError
from bamstudio.expressions.syntax import PathStep
from bamstudio.expressions.types import Type
from bamstudio.suggestion_budget import within_budget

if TYPE_CHECKING:
    from bamstudio.events.schemas import SchemaType

CBE_NAMESPACE = "http://www.ibm.com/AC/commonbaseevent1_0_1"
_MAX_PART_PATHS = 500


def _typed(type_name: str, names: str) -> dict[str, FieldDefinition]:
    return {name: FieldDefinition(name, type_name) for name in names.split()}


_COMPONENT = _typed(
    "string",
    "application component componentIdType componentType executionEnvironment instanceId location locationType "
    "processId subComponent threadId",
)
PREDEFINED_FIELDS = {
    **_typed("dateTime", "creationTime"),
    **_typed("string", "extensionName globalInstanceId localInstanceId msg version"),
    **_typed("short", "severity priority repeatCount"),
    **_typed("long", "sequenceNumber elapsedTime"),
    "sourceComponentId": FieldDefinition("sourceComponentId", "noValue", children=_COMPONENT),
    "reporterComponentId": FieldDefinition("reporterComponentId", "noValue", children=_COMPONENT),
    "situation": FieldDefinition("situation", "noValue", children=_typed("string", "categoryName")),
}


@dataclass(frozen=True)
class EventPart:
    """An event part is a piece of an event's XML that an XPath selects and a schema type describes."""

    path: str
    type: "SchemaType"
    namespaces: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class EventShape:
    """An event shape says which paths are valid inside one inbound or outbound event, and their types."""

    definition: EventDefinition | None
    parts: Mapping[str, EventPart] = field(default_factory=dict)
    namespaces: Mapping[str, str] = field(default_factory=dict)

    def declared_fields(self) -> Iterator[EventField]:
        """Yield the fields of the definition, all of which are checked when an event arrives."""
        for path, definition in self.definition.leaves() if self.definition else ():
            yield self._data_field(tuple(map(FieldStep, path)), definition)

    def root_tag(self, written: str) -> str:
        """Return the qualified tag for a root element as the model writes it, or "" if that is blank."""
        prefix, _, name = written.strip().rpartition(":")
        return name and FieldStep(name, namespace=self.namespaces.get(prefix, "")).tag

    def paths(self, in_envelope: bool) -> Iterator[str]:
        """Yield the paths in the envelope, or those outside it, as an expression spells them after the event's id."""
        if in_envelope:
            envelope = EventDefinition("", fields=PREDEFINED_FIELDS)
            yield from ("/".join((PREDEFINED_DATA, *path)) for path, _ in envelope.leaves())
            return
        if self.definition:
            yield from ("/".join((EXTENDED_DATA, *path)) for path, _ in self.definition.leaves())
            yield from (f"{PROPERTY_DATA}/{name}" for name in self.definition.properties)
        # Schemas may be recursive, so the nearest members come first and the rest are cut off.
        pending = deque((name, part.type) for name, part in self.parts.items())
        for _ in range(_MAX_PART_PATHS):
            if pending:
                path, type_ = pending.popleft()
                pending += ((f"{path}/{self._spelled(member.step)}", member.type) for member in type_.members())
                yield path

    def field(self, event: PathStep, steps: Sequence[PathStep]) -> EventField:
        """Resolve the path after an event's id to a field, or raise `UnknownNameError`."""
        sections = [EXTENDED_DATA, PREDEFINED_DATA, PROPERTY_DATA, *self.parts]
        if not steps:
            raise _unknown(event, f"Name a field of this event, as in {event.name}/{EXTENDED_DATA}/….")
        section, *inner = steps
        if section.name in self.parts:
            return self._part_field(section, inner)
        if section.name not in sections:
            raise _not_among(section, sections, f"An event has {', '.join(sections)}, but no")
        if not inner:
            raise _unknown(section, f"Name a field under {section.name}.")
        path = tuple(FieldStep(step.name, step.position or 1) for step in inner)
        if section.name == PREDEFINED_DATA:
            found = _walk(PREDEFINED_FIELDS, inner, "Common Base Events have no")
            return EnvelopeField(path, found.type, None, None if found.type is Type.DATE_TIME else found.bounds)
        if section.name == PROPERTY_DATA:
            default = self.definition.properties.get(inner[0].name) if self.definition else None
            return EnvelopeField(path, Type.STRING, default, section=PROPERTY_DATA)
        if self.definition is None:
            raise _unknown(section, f"{event.name} has no event type, so its {EXTENDED_DATA} is not defined.")
        return self._data_field(path, _walk(self.definition.fields, inner, f"{self.definition.name} has no field"))

    def _data_field(self, path: tuple[FieldStep, ...], definition: FieldDefinition) -> EventField:
        assert self.definition
        return EventField(
            path, definition.type, definition.default, definition.bounds, frozenset(self.definition.fields)
        )

    def _part_field(self, first: PathStep, steps: Sequence[PathStep]) -> EventField:
        part = self.parts[first.name]
        current, default, path = part.type, None, [FieldStep(first.name)]
        for step in steps:
            path.append(self._qualified(step))
            member = current.member(path[-1])
            if member is None:
                names = [self._spelled(allowed.step) for allowed in current.members()]
                raise _not_among(step, names, f"{path[-2].name} has no")
            current, default = member.type, member.default
        found = current.as_field(path[-1].name, default)
        return PartField(tuple(path), found.type, default, found.bounds, frozenset(), part.path, part.namespaces)

    def _qualified(self, step: PathStep) -> FieldStep:
        prefix, _, name = step.name.rpartition(":")
        if prefix and prefix not in self.namespaces:
            raise _unknown(step, f"The prefix {quoted(prefix)} is not declared in the model.")
        if name in ("..", ".", "*"):
            raise _unknown(step, f"Inside an event, each step is a name, not {quoted(name)}.")
        return FieldStep(name, step.position or 1, self.namespaces[prefix] if prefix else "", step.is_attribute)

    def _spelled(self, step: FieldStep) -> str:
        prefix = next((prefix for prefix, uri in self.namespaces.items() if prefix and uri == step.namespace), None)
        return ("@" if step.is_attribute else "") + (f"{prefix}:{step.name}" if prefix else step.tag)


def _walk(fields: Mapping[str, FieldDefinition], steps: Sequence[PathStep], message_start: str) -> FieldDefinition:
    for step in steps:
        if step.name not in fields:
            raise _not_among(step, fields, message_start)
        found = fields[step.name]
        fields, message_start = found.children, f"{found.name} has no field"
    return found


def _unknown(step: PathStep, message: str) -> UnknownNameError:
    return UnknownNameError(message, step.start, step.end)


def _not_among(step: PathStep, names: Iterable[str], message_start: str) -> UnknownNameError:
    return UnknownNameError(
        f"{message_start} {quoted(step.name)}.", step.start, step.end, nearest_name(step.name, within_budget(names))
    )
