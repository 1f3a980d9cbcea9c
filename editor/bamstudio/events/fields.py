"""These classes read and write the fields of an event that a model refers to."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple, cast

from lxml import etree

from bamstudio.document.wellformed import SAFE_PARSING
from bamstudio.events.conversion import convert
from bamstudio.events.definitions import loose_name
from bamstudio.events.event import SOURCE, Event
from bamstudio.expressions import temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type, Value

EXTENDED_DATA, PREDEFINED_DATA, PROPERTY_DATA = "extendedData", "predefinedData", "propertyData"
OWN_VALUE = ""
"""A field that also has fields inside it keeps its own value under this key."""
_MISSING = object()
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"


class FieldStep(NamedTuple):
    """A field step is one name in the path to a field, with its position among repeated fields, counted from 1."""

    name: str
    position: int = 1
    namespace: str = ""
    is_attribute: bool = False

    @property
    def tag(self) -> str:
        return f"{{{self.namespace}}}{self.name}" if self.namespace else self.name


@dataclass(frozen=True)
class EventField:
    """An event field reads and writes one value under `extendedData`. Subclasses look elsewhere in the event."""

    steps: tuple[FieldStep, ...]
    type: Type
    default: str | None = None
    bounds: range | None = None
    declared_names: frozenset[str] = field(default=frozenset(), compare=False)
    """The definition declares these exact names, so none is taken as another spelling of this field."""

    @property
    def label(self) -> str:
        return "/".join(step.name + (f"[{step.position}]" if step.position > 1 else "") for step in self.steps)

    def read(self, event: Event) -> Value:
        raw = self._find(event)
        try:
            value = convert(self.type, self.default if raw is _MISSING else raw)
            return temporal.placed_in(value, event.zone) if event.zone and type(value) is datetime else value
        except EvaluationError as error:
            raise EvaluationError(f"in the field {self.label}, {error}") from error

    def is_in(self, event: Event) -> bool:
        """Tell whether the event has this field at all, even if it is empty."""
        with suppress(EvaluationError):
            return self._find(event) is not _MISSING
        return False

    def copy(self, source: Event, target: Event) -> None:
        """Copy the field into the target's data, where every kind of field is also looked for.

        A value that cannot be converted is copied as it is.
        """
        if (raw := self._find(source)) is not _MISSING:
            with suppress(EvaluationError):
                raw = self.read(source)
            EventField(self.steps, self.type).write(target, cast(Value, raw))

    def write(self, event: Event, value: Value) -> None:
        if self.bounds and value is not None and value not in self.bounds:
            raise EvaluationError(f"{value} does not fit the field {self.label}, which holds up to {self.bounds[-1]}")
        container = self._container(event)
        if len(self.steps) == self.steps[0].position == 1 and self.steps[0].name not in container:
            container[self.steps[0].name] = value
            return
        for step in self.steps[:-1]:
            container = _put(container, step, {}, keep_existing=True)
        _put(container, self.steps[-1], value, keep_existing=False)

    def _find(self, event: Event) -> object:
        return self._descend(event.data)

    def _container(self, event: Event) -> dict[str, Any]:
        return event.data

    def _descend(self, found: Any) -> object:
        for step in self.steps:
            if not isinstance(found, dict):
                return _MISSING if found is None or found is _MISSING else [found]  # a list converts to no type
            found = found[step.name] if step.name in found else self._spelled_otherwise(found, step.name)
            if isinstance(found, list):
                found = found[step.position - 1] if step.position <= len(found) else None
            elif step.position > 1:
                found = None
        return found.get(OWN_VALUE, found) if isinstance(found, dict) else found

    def _spelled_otherwise(self, data: dict[str, Any], name: str) -> object:
        wanted = loose_name(name)
        others = (key for key in data if key not in self.declared_names)
        return next((data[key] for key in others if loose_name(str(key)) == wanted), _MISSING)


@dataclass(frozen=True)
class EnvelopeField(EventField):
    """An envelope field reads and writes one value under `predefinedData` or `propertyData`."""

    section: str = PREDEFINED_DATA

    def _find(self, event: Event) -> object:
        if self == CREATION_TIME:
            return event.time
        if self.section == PREDEFINED_DATA and self.steps[0].name == "extensionName":
            return event.type
        found = self._descend((event.extra or {}).get(self.section))
        # A table has only columns, and a line of JSON may have only data.
        return self._descend(event.data) if found is _MISSING else found

    def _container(self, event: Event) -> dict[str, Any]:
        event.extra = event.extra or {}
        container: dict[str, Any] = event.extra.setdefault(self.section, {})
        return container


CREATION_TIME = EnvelopeField((FieldStep("creationTime"),), Type.DATE_TIME)


@dataclass(frozen=True)
class PartField(EventField):
    """A part field reads one value of an event part, and its first step is the part's id.

    In an event that is not XML, that id names a group of fields.
    """

    part_path: str = ""
    namespaces: tuple[tuple[str, str], ...] = ()

    def _find(self, event: Event) -> object:
        if event.xml is None:
            return self._descend(event.data)
        try:
            found = part_selector(self.part_path, self.namespaces)(xml_root(event.xml))
        except etree.XPathError as error:
            raise EvaluationError(f"the path of the part {self.steps[0].name} cannot be followed: {error}") from error
        nodes = found if isinstance(found, list) else [found]
        for step in self.steps[1:]:
            nodes = [child for node in nodes if isinstance(node, etree._Element) for child in _children(node, step)]
        if not nodes:
            return _MISSING
        if self.type is Type.GROUP:
            return True
        if not isinstance(nodes[0], etree._Element):
            return nodes[0]
        return None if nodes[0].get(_NIL) in ("true", "1") else "".join(nodes[0].itertext())


@lru_cache(maxsize=1)
def xml_root(xml: bytes) -> etree._Element:
    """Parse an event's XML. The last result is cached, because an event's fields are read one after another."""
    parser: etree.XMLParser = etree.XMLParser(**SAFE_PARSING)
    return etree.fromstring(xml, parser)


@lru_cache(maxsize=1024)
def part_selector(path: str, namespaces: tuple[tuple[str, str], ...]) -> etree.XPath:
    """Return the compiled XPath that selects an event part in an event's XML."""
    absolute = path if path.startswith("/") else f"/{path}"
    return etree.XPath(absolute, namespaces=dict(namespaces), regexp=False, smart_strings=False)


def _children(node: etree._Element, step: FieldStep) -> list[Any]:
    if step.is_attribute:
        return [node.get(step.tag)] if step.tag in node.attrib else []
    return list(node.iterchildren(step.tag))[step.position - 1 : step.position]


def _put(container: dict[str, Any], step: FieldStep, value: Any, keep_existing: bool) -> Any:
    existing = container.get(step.name)
    items = existing if isinstance(existing, list) else [existing]
    items += [None] * (step.position - len(items))
    if not (keep_existing and isinstance(items[step.position - 1], dict)):
        items[step.position - 1] = value
    container[step.name] = items if len(items) > 1 else items[0]
    return items[step.position - 1]


def envelope_id(extra: dict[str, Any] | None) -> tuple[str, str] | None:
    """Return the source and the id in an event's envelope, which name the event, or None if it has no id."""
    identifier = extra and extra.get(PREDEFINED_DATA, {}).get("globalInstanceId")
    return (str(extra.get(SOURCE, "")), str(identifier)) if extra and identifier not in (None, "") else None
