"""This module words alerts for people, and finds the addresses of their cases on the service's web page."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import urlencode

from bamstudio.analysis.alert_fields import field_types
from bamstudio.connectivity.outbound.inert_text import one_line
from bamstudio.errors import shortened
from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.local_times import localized, time_with_zone
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import rule_kinds
from bamstudio.project.loading import Project

_MAX_SENTENCE_LENGTH, _MAX_VALUE_LENGTH, _MAX_LINK_LENGTH = 600, 200, 1_000


class Case(NamedTuple):
    """A case is named by the id of its context and by the parts of its key, as text."""

    context: str
    key: Sequence[str]


class Burst(NamedTuple):
    """A burst is the alerts that one message stands for. Of a long one, only the first are at hand."""

    id: str
    alerts: Sequence[Event]
    size: int = 1
    cases: Sequence[Case | None] = (None,)
    """This has the case that raised each of the alerts, if a case did."""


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

    def notices(self, burst: Burst, count: int | None = None) -> list[Notice]:
        """Return a burst's alerts in words, or only the first `count` of them."""
        return list(map(self._notice, burst.alerts[:count], burst.cases))

    def _notice(self, alert: Event, case: Case | None) -> Notice:
        marked = self._project.analysis.working_times.marked_alert(Event(alert.type, alert.time, self.values(alert)))
        texts = {name: self.shown(value) for name, value in marked.data.items()}
        sentence = texts.pop("message", "") or one_line((alert.type or "").replace("_", " "))
        if texts and alert.type not in rule_kinds.ALERT_TYPES:
            details = ", ".join(
                f"{one_line(name)}: {shortened(text, _MAX_VALUE_LENGTH)}" for name, text in texts.items()
            )
            sentence = f"{sentence} ({details})"
        time = time_with_zone(alert.time, self._zone) if alert.time else ""
        return Notice(shortened(sentence, _MAX_SENTENCE_LENGTH), time, self._case_link(case))

    def link(self, burst: Burst) -> str:
        """Return the address of the case of a single alert, and otherwise that of the inbox."""
        return (burst.size == 1 and self._case_link(burst.cases[0])) or self.inbox_link

    def _case_link(self, case: Case | None) -> str:
        if not (self._url and case):
            return ""
        query = urlencode({"context": case.context, "key": case.key}, doseq=True, errors="replace")
        link = f"{self._url}/case?{query}"
        return link if len(link) <= _MAX_LINK_LENGTH else ""
