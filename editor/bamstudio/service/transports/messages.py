"""This module writes an outbound event in its binding's format, and defines the interface of transports."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, tzinfo
from types import MappingProxyType
from typing import NamedTuple, Protocol
from urllib.parse import quote

from msgspec.structs import replace

from bamstudio.document.value import xml_safe
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.events.fields import PREDEFINED_DATA
from bamstudio.events.writers.common_base_events import common_base_event_text
from bamstudio.events.writers.json_text import json_text
from bamstudio.expressions import lexical
from bamstudio.expressions.local_times import localized, time_with_zone
from bamstudio.project.loading import Project


class Message(NamedTuple):
    """A message is an outbound event that has been written as text and is ready to send."""

    id: str
    event: Event
    content_type: str
    text: str
    zone: tzinfo = UTC
    """This is the model's time zone, for what a transport adds for people to read, such as a mail's subject."""
    settled: Mapping[str, str] = MappingProxyType({})
    """This maps the recipients that need no further attempt to their refusals, or to "" if they have the message."""


class RefusedError(Exception):
    """This error means that a message will never get through as it is, although the next one may."""


class IncompleteError(Exception):
    """This error means that a message has not reached all its recipients. `settled` is as in `Message`."""

    def __init__(self, problem: str, settled: Mapping[str, str], is_final: bool) -> None:
        super().__init__(problem)
        self.settled, self.is_final = settled, is_final


class UnexplainedError(OSError):
    """This error means that an endpoint was reached and failed, which may be its own fault or that of the message."""


class Transport(Protocol):
    """A transport sends messages to one endpoint."""

    batch_size: int
    """This is how many messages the transport can send so that all arrive or none does."""

    def send(self, messages: Sequence[Message]) -> None:
        """Send messages, and return once the endpoint has them.

        Raises `RefusedError`, `IncompleteError`, or `OSError` if it is worth trying again.
        """

    def close(self) -> None:
        """Close the connection. The next message opens a new one."""


def message_of(event: Event, identity: str, format_name: str, project: Project) -> Message:
    """Return the message for an event in the named format. Raises `InputError` if the format cannot hold the event."""
    content_type, write = _FORMATS[format_name]
    return Message(
        identity, event, f"{content_type}; charset=utf-8", write(event, identity, project), project.model.zone
    )


def field_texts(event: Event, zone: tzinfo) -> list[str]:
    """Return `name: value` for each field with a value. Values are exact, since a number may be that of an account."""
    fields = flat_fields(localized(_all_data(event), zone))
    return [f"{name}: {lexical.to_output(value)}" for name, value in fields if value is not None]


def _all_data(event: Event) -> dict[str, object]:
    return event.data | (event.extra or {})


def _cloud_event(event: Event, identity: str, project: Project) -> str:
    attributes = {"specversion": "1.0", "id": identity, "source": f"/bamstudio/{quote(project.model.root.id)}"}
    about = {"type": event.type, "time": event.time, "datacontenttype": "application/json"}
    return json_text(attributes | about | {"data": _all_data(event)})


def _common_base_event(event: Event, identity: str, project: Project) -> str:
    extra = event.extra or {}
    assigned = {name: value for name, value in extra.get(PREDEFINED_DATA, {}).items() if value is not None}
    named = replace(event, extra=extra | {PREDEFINED_DATA: {"globalInstanceId": identity} | assigned})
    return common_base_event_text(named, project.catalog)


def _text(event: Event, identity: str, project: Project) -> str:
    zone = project.model.zone
    fields = [text.replace("\n", "\n    ") for text in field_texts(event, zone)]
    lines = [f"{event.type} at {event.time and time_with_zone(event.time, zone)}", "", *fields, ""]
    return xml_safe("\n".join([*lines, f"From {project.model.root.name}, message {identity}", ""]))


_FORMATS: dict[str, tuple[str, Callable[[Event, str, Project], str]]] = {
    "json": ("application/cloudevents+json", _cloud_event),
    "cbe": ("application/xml", _common_base_event),
    "text": ("text/plain", _text),
}
