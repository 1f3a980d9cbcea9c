"""This module writes alerts as messages in the format of their binding."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from bamstudio.connectivity.bindings import OutboundBinding
from bamstudio.connectivity.outbound.chats import heading, rest, slack_message, teams_message
from bamstudio.connectivity.outbound.inert_text import one_line
from bamstudio.connectivity.outbound.notices import Burst, Wording
from bamstudio.connectivity.outbound.templates import CONTENT_TYPES, filled
from bamstudio.document.value import xml_safe
from bamstudio.events.event import Event
from bamstudio.events.fields import PREDEFINED_DATA
from bamstudio.events.writers.common_base_events import common_base_event_text
from bamstudio.events.writers.json_text import json_text
from bamstudio.expressions import lexical
from bamstudio.model.rule_kinds import ALERT_TYPES
from bamstudio.project.loading import Project

_MAX_SUBJECT_SOURCE = 1_000


class Message(NamedTuple):
    """A message is an alert, or a burst of them, that has been written as text and is ready to send."""

    id: str
    type: str
    """This is the event type of the first alert."""
    subject: str
    content_type: str
    text: str
    settled: Mapping[str, str] = MappingProxyType({})
    """This maps the recipients that need no further attempt to their refusals, or to "" if they have the message."""


class MessageWriter:
    """This class writes the messages of one binding. `public_url` is where people reach the service, or is blank."""

    def __init__(self, binding: OutboundBinding, project: Project, public_url: str = "") -> None:
        self._binding, self._project = binding, project
        self._wording = Wording(project, public_url)

    def message(self, burst: Burst) -> Message:
        """Return the message for a burst. Raises `InputError` if the format cannot hold it."""
        content_type, text = self._body(burst)
        subject = one_line(self._subject(burst)[:_MAX_SUBJECT_SOURCE])
        return Message(burst.id, burst.alerts[0].type or "", subject, f"{content_type}; charset=utf-8", text)

    def _body(self, burst: Burst) -> tuple[str, str]:
        binding = self._binding
        match binding.format:
            case "slack":
                return "application/json", slack_message(burst, self._wording)
            case "teams":
                return "application/json", teams_message(burst, self._wording)
            case "template":
                return CONTENT_TYPES[binding.body], filled(binding.template, binding.body, burst, self._wording)
            case "text":
                return "text/plain", self._text(burst)
            case "cbe":
                return "application/xml", self._common_base_event(burst.alerts[0], burst.id)
        return "application/cloudevents+json", self._cloud_event(burst.alerts[0], burst.id)

    def _subject(self, burst: Burst) -> str:
        first = burst.alerts[0]
        has_sentence = first.type in ALERT_TYPES or first.data.keys() == {"message"}
        sentence = first.data.get("message") if has_sentence else None
        subject = str(sentence or f"{first.type} ({', '.join(self._field_texts(first))})".removesuffix(" ()"))
        return subject if burst.size == 1 else f"{burst.size:,} alerts: {subject}"

    def _field_texts(self, alert: Event) -> list[str]:
        """Return `name: value` for each field with a value. Values are exact, since one may be an account's number."""
        return [f"{name}: {lexical.to_output(value)}" for name, value in self._wording.values(alert).items()]

    def _text(self, burst: Burst) -> str:
        wording = self._wording
        notices = wording.notices(burst)
        if burst.size == 1:
            # Further lines of a value are indented, so that none can pass for a line of the message.
            fields = ("\n    ".join(text.splitlines()) for text in self._field_texts(burst.alerts[0]))
            paragraphs = [f"{burst.alerts[0].type} at {notices[0].time}", "\n".join(fields)]
        else:
            items = (f"{notice.time}: {notice.sentence}\n{notice.link}".strip() for notice in notices)
            paragraphs = [heading(burst, wording), *items, rest(burst, notices)]
        if link := wording.link(burst):
            paragraphs.append(f"Open the {'inbox' if link == wording.inbox_link else 'case'}: {link}")
        return xml_safe("\n\n".join(filter(None, (*paragraphs, f"From {wording.model_name}, message {burst.id}\n"))))

    def _cloud_event(self, alert: Event, identity: str) -> str:
        source = f"/bamstudio/{quote(self._project.model.root.id)}"
        attributes = {"specversion": "1.0", "id": identity, "source": source}
        about = {"type": alert.type, "time": alert.time, "datacontenttype": "application/json"}
        return json_text(attributes | about | {"data": alert.data | (alert.extra or {})})

    def _common_base_event(self, alert: Event, identity: str) -> str:
        extra = alert.extra or {}
        assigned = {name: value for name, value in extra.get(PREDEFINED_DATA, {}).items() if value is not None}
        named = replace(alert, extra=extra | {PREDEFINED_DATA: {"globalInstanceId": identity} | assigned})
        return common_base_event_text(named, self._project.catalog)
