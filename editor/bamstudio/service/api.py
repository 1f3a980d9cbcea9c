"""This module declares the types of a service's responses, which the service and the window share.

Anything may be listening at an address, so every response is checked against its type.
"""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from bamstudio.errors import ErrorCode, InputError
from bamstudio.expressions.types import Type

Item = TypeVar("Item")
ENDED_BY_HAND = "ended by hand"
"""An instance's history gives this text as the cause when a person has ended the instance."""


class SourceReport(Struct):
    """A source report says how many events a collector has read from one source, and how far behind it is."""

    collected: int
    lag_seconds: float
    problem: str
    gaps: list[str] = []


class BindingReport(Struct):
    """A binding report gives one binding's state and last problem, with only the counts of its direction."""

    direction: str
    state: str
    problem: str
    problem_time: datetime | None
    accepted: int | None = None
    discarded: int | None = None
    sent: int | None = None
    backlog: int | None = None
    refused: int | None = None


class OutboxChange(Struct):
    """An outbox change says how many messages a request has queued again or discarded."""

    queued: int = 0
    discarded: int = 0


class StatusReport(Struct):
    """A status report is the response to `GET /status`.

    The fields with defaults are missing until the service has opened its store.
    """

    state: str
    problem: str
    model: str
    clock_mode: str
    started: datetime
    accepted: int
    duplicates: int
    refused: int
    events_per_second: float
    queued: int
    lag_seconds: float
    sources: dict[str, SourceReport]
    bindings: dict[str, BindingReport] = {}
    waiting_for: str = ""
    clock_problem: str = ""
    held_events: int = 0
    late_events: int = 0
    clock: datetime | None = None
    events: dict[str, int] = {}
    active_instances: int = 0
    waiting_events: int = 0
    alerts: int = 0
    failures: int = 0
    resubmitted: int = 0
    unpublished: int = 0

    @property
    def open_failures(self) -> int:
        return self.failures - self.resubmitted


class Page(Struct, Generic[Item]):
    """A page is one part of a long list. Pass `next` as `after` to get the following page; it is None on the last."""

    items: list[Item]
    next: int | None


class InstanceRecord(Struct):
    """An instance record is one instance, with its current values, as the service lists it."""

    id: int
    context: str
    key: list[Any]
    state: str
    created: datetime
    ended: datetime | None
    values: dict[str, Any]


class HistoryEntry(Struct):
    """A history entry says what one transaction did to an instance, and what caused it."""

    time: datetime
    cause: str
    event: int | None
    created: bool
    ended: bool
    emitted: list[str]
    values: dict[str, Any]

    @property
    def is_by_hand(self) -> bool:
        return self.event is None and self.cause == ENDED_BY_HAND


class InstanceHistory(Page[HistoryEntry]):
    """An instance history is a page of history entries, together with the instance that they belong to."""

    instance: InstanceRecord


class FailureRecord(Struct):
    """A failure record describes a failed event or timer, as `GET /failed` lists it."""

    id: int
    time: datetime | None
    source: str
    reason: str
    resubmitted: bool
    event: dict[str, Any] | None


class Resubmission(Struct):
    """A resubmission gives the number of an event that was sent again, and the reason if it failed again."""

    event: int
    failed_again: str | None


class ValueOutline(Struct):
    """A value outline gives the name and type of one value of a context, such as a metric."""

    name: str
    type: Type | None
    is_key: bool = False


class ContextOutline(Struct):
    """A context outline lists the key and the values of one monitoring context."""

    name: str
    key: list[str]
    """These are the names of the key's parts, with those of the context's ancestors first."""
    members: dict[str, ValueOutline]


class ModelOutline(Struct):
    """A model outline describes a service's model in enough detail for the window to show its instances."""

    id: str
    name: str
    digest: str
    contexts: dict[str, ContextOutline]
    zone: str = "UTC"


class Listening(Struct, tag=True):
    """A service that the window has started writes this to its standard output once it has an address."""

    address: str


class Refusal(Struct, tag=True):
    """A service that the window has started writes this to its standard output if it cannot run."""

    message: str
    file: str | None
    line: int | None
    code: ErrorCode | None


Events = Page[dict[str, Any]]


def reader(type_: type[Item]) -> Callable[[bytes], Item]:
    """Return a function that decodes a JSON response as this type, and raises `InputError` if it does not match."""
    decoder = msgspec.json.Decoder(type_, float_hook=Decimal)

    def read(text: bytes) -> Item:
        try:
            return decoder.decode(text)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise InputError("The answer is not that of a BAM Studio service of this version.") from error

    return read
