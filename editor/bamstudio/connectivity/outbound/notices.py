"""This module words alerts for people, and finds the addresses of their cases on the service's web page."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import urlencode

from bamstudio.analysis.alert_fields import assignments_of, field_types
from bamstudio.analysis.correlation import full_key
from bamstudio.connectivity.outbound.inert_text import one_line
from bamstudio.errors import shortened
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.local_times import localized, time_with_zone
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import emitted_type
from bamstudio.project.loading import Project

_MAX_SENTENCE_LENGTH, _MAX_VALUE_LENGTH, _MAX_LINK_LENGTH = 600, 200, 1_000


class Burst(NamedTuple):
    """A burst is the alerts that one message stands for. Of a long one, only the first are at hand."""

    id: str
    alerts: Sequence[Event]
    size: int = 1


class Notice(NamedTuple):
    """A notice is one alert in words. Each text is one line, and is not escaped yet."""

    sentence: str
    time: str
    link: str
    """This is the address of the alert's case, or is blank."""


def as_type(value: Any, type_: Type | None) -> Any:
    """Return a field's value, which the store may have turned into text, with its type, or else as it is."""
    if value is not None and type_ is not None:
        with suppress(EvaluationError):
            return lexical.parse(type_, lexical.to_output(value))
    return value


class Wording:
    """This class words the alerts of one model. Without the service's public address, it gives no links."""

    def __init__(self, project: Project, public_url: str) -> None:
        self._project, self._url, self._zone = project, public_url.rstrip("/"), project.model.zone
        self.model_name = one_line(project.model.root.name)
        self.inbox_link = self._url and f"{self._url}/inbox"
        places: dict[str, set[tuple[str, tuple[str, ...]] | None]] = {}
        for event in project.model.of_kind(kinds.OUTBOUND):
            found = (_key_fields(event, assigned) for assigned in assignments_of(event))
            places.setdefault(emitted_type(event), set()).update(found)
        self._key_fields = {name: found.pop() for name, found in places.items() if len(found) == 1}

    def values(self, alert: Event) -> dict[str, Any]:
        """Return the fields that have a value, by their paths, with times in the model's zone."""
        types = field_types(alert.type, self._project.catalog)
        fields = flat_fields(alert.data | (alert.extra or {}))
        typed = {
            name: value if types.get(name) in NUMBERS else as_type(value, types.get(name))
            for name, value in fields
            if value is not None
        }
        return localized(typed, self._zone)

    def shown(self, value: Any) -> str:
        """Return a value as one line for people. A number stays exact, since it may be that of an account."""
        if isinstance(value, datetime) and value.tzinfo:
            return time_with_zone(value, self._zone)
        is_number = isinstance(value, int | Decimal)
        return one_line((lexical.to_output(value) if is_number else readable(value))[: 2 * _MAX_SENTENCE_LENGTH])

    def notice(self, alert: Event) -> Notice:
        marked = self._project.analysis.working_times.marked_alert(Event(alert.type, alert.time, self.values(alert)))
        texts = {name: self.shown(value) for name, value in marked.data.items()}
        sentence = texts.pop("message", "") or one_line((alert.type or "").replace("_", " "))
        if texts and alert.type not in rule_kinds.ALERT_TYPES:
            details = ", ".join(
                f"{one_line(name)}: {shortened(text, _MAX_VALUE_LENGTH)}" for name, text in texts.items()
            )
            sentence = f"{sentence} ({details})"
        time = time_with_zone(alert.time, self._zone) if alert.time else ""
        return Notice(shortened(sentence, _MAX_SENTENCE_LENGTH), time, self._case_link(alert))

    def link(self, burst: Burst) -> str:
        """Return the address of the case of a single alert, and otherwise that of the inbox."""
        return (burst.size == 1 and self._case_link(burst.alerts[0])) or self.inbox_link

    def _case_link(self, alert: Event) -> str:
        if alert.type in rule_kinds.ALERT_TYPES:
            context, parts = alert.data.get("context"), [alert.data.get("key")]
        elif place := self._key_fields.get(alert.type or ""):
            given = dict(flat_fields(alert.data))
            context, parts = place[0], [given.get(name) for name in place[1]]
        else:
            return ""
        if not (self._url and context) or None in parts:
            return ""
        query = urlencode({"context": context, "key": ", ".join(map(lexical.to_output, parts))}, errors="replace")
        link = f"{self._url}/case?{query}"
        return link if len(link) <= _MAX_LINK_LENGTH else ""


def _key_fields(event: Element, assigned: dict[str, str]) -> tuple[str, tuple[str, ...]] | None:
    """Return an outbound event's context, and the fields to which a map assigns its whole key, if it does."""
    if event.context is None or event.is_in_kpi_context:
        return None
    by_value = {value.strip(): name for name, value in assigned.items()}
    around = list(event.context.lineage())
    names = tuple(by_value.get("../" * around.index(key.context) + key.id, "") for key in full_key(event.context))
    return (event.context.id, names) if names and all(names) else None
