"""What a service answers. Anything may be listening at an address, so every answer is checked against its type."""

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
"""This is the cause in an instance's history of an end that a person asked for."""


class SourceReport(Struct):
    collected: int
    lag_seconds: float
    problem: str


class BindingReport(Struct):
    """It has only the counts of its direction."""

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
    queued: int = 0
    discarded: int = 0


class StatusReport(Struct):
    """Those with defaults are missing until the service has opened its store."""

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
    items: list[Item]
    next: int | None


class InstanceRecord(Struct):
    id: int
    context: str
    key: list[Any]
    state: str
    created: datetime
    ended: datetime | None
    values: dict[str, Any]


class HistoryEntry(Struct):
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
    instance: InstanceRecord


class FailureRecord(Struct):
    id: int
    time: datetime | None
    source: str
    reason: str
    resubmitted: bool
    event: dict[str, Any] | None


class Resubmission(Struct):
    event: int
    failed_again: str | None


class ValueOutline(Struct):
    name: str
    type: Type | None
    is_key: bool = False


class ContextOutline(Struct):
    name: str
    key: list[str]
    """The names of its parts, those of its ancestors first."""
    members: dict[str, ValueOutline]


class ModelOutline(Struct):
    id: str
    name: str
    digest: str
    contexts: dict[str, ContextOutline]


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
    decoder = msgspec.json.Decoder(type_, float_hook=Decimal)

    def read(text: bytes) -> Item:
        try:
            return decoder.decode(text)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise InputError("The answer is not that of a BAM Studio service of this version.") from error

    return read
