"""This module reads the events that a stylesheet writes as `<event type="…">`, with an element for each field."""

from typing import Any

from lxml import etree

from bamstudio import limits
from bamstudio.connectivity.classifiers.xml_view import ANY_FIELD
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import FieldDefinition
from bamstudio.events.event import SOURCE, Event
from bamstudio.events.fields import PREDEFINED_DATA
from bamstudio.events.readers.json_values import TOO_DEEP, is_too_deep
from bamstudio.events.readers.messages import MessageReader, key_like
from bamstudio.events.readers.options import ReadOptions
from bamstudio.project.loading import Project

_ATTRIBUTES = ("type", "time", "id", "source")


def written_events(root: etree._Element, name: str, default_type: str, project: Project) -> list[Event] | None:
    """Return the events in a stylesheet's `<event>` or `<events>` output, or None if the output has another form."""
    elements = list(root.iterchildren(etree.Element)) if root.tag == "events" else [root]
    if any(element.tag != "event" for element in elements):
        return None
    if len(elements) > limits.REQUEST_EVENTS:
        raise InputError(f"it gave more than the limit of {limits.REQUEST_EVENTS:,} events")
    messages = MessageReader(name, ReadOptions(model_zone=project.model.zone))
    return [_event(element, messages, default_type, project.catalog) for element in elements]


def _event(element: etree._Element, messages: MessageReader, default_type: str, catalog: Catalog) -> Event:
    for attribute in element.attrib:
        if attribute not in _ATTRIBUTES:
            raise InputError(f"<event> takes type, time, id and source, not {quoted(attribute)}. Fields are elements")
    type_name, time, identifier, source = (element.get(attribute, "").strip() or None for attribute in _ATTRIBUTES)
    type_name = type_name or default_type
    if not type_name:
        raise InputError("its <event> has no type")
    definition = catalog.find(type_name)
    data = _fields(element, definition.fields if definition else {})
    if is_too_deep(data):
        raise InputError(TOO_DEEP)
    extra: dict[str, Any] = {PREDEFINED_DATA: {"globalInstanceId": identifier}} if identifier else {}
    if source:
        extra[SOURCE] = source
    event = messages.event(0, type_name, time, data, extra=extra or None)
    if event.problem:
        raise InputError(event.problem)
    return event


def _fields(parent: etree._Element, defined: dict[str, FieldDefinition]) -> dict[str, Any]:
    by_name: dict[str, list[Any]] = {}
    for element in parent.iterchildren(etree.Element):
        tag = etree.QName(element).localname
        written = element.get("name", tag) if tag == ANY_FIELD else tag
        name = key_like(defined, written) if defined else written
        if name is None:
            raise InputError(f"the event's type has no field {quoted(written)}.{suggestion(written, defined)}")
        inner = _fields(element, defined[name].children if defined else {})
        by_name.setdefault(name, []).append(inner or element.text or None)
    return {name: values[0] if len(values) == 1 else values for name, values in by_name.items()}
