"""This module declares the types of a service's requests and responses, for its routes, its OpenAPI and the window.

Anything may be listening at an address, so every response is checked against its type.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.fields import PREDEFINED_DATA, PROPERTY_DATA
from bamstudio.expressions.types import Type

Item = TypeVar("Item")
ENDED_BY_HAND = "ended by hand"
"""An instance's history gives this text as the cause when a person has ended the instance."""
MODEL_CHANGED = "model changed"
"""This is the cause when a new version of the model has moved a due time, or paused or resumed a count of time."""


class EventMessage(Struct):
    """An event message is one event in the service's own JSON. With an id, it can safely be sent again."""

    type: str
    data: dict[str, Any] = {}
    time: datetime | None = None
    id: str | None = None
    source: str = ""


class PurgeRequest(Struct):
    """A purge request selects events by `to` or by `older_than`, and perhaps by their type and by `from`."""

    event: str = ""
    start: datetime | None = msgspec.field(name="from", default=None)
    to: datetime | None = None
    older_than: timedelta | None = None
    archive: bool = False


class ErrorAnswer(Struct):
    """An error answer says why a request was refused."""

    error: str


class Health(Struct):
    """The health of a service is its state, which is `ready` if it takes events and follows its clock."""

    state: str


class Acceptance(Struct, omit_defaults=True):
    """An acceptance says how many events of a request were stored, and how many had been stored before."""

    accepted: int
    duplicates: int
    discarded: int | None = None
    """For an inbound binding, this is 1 if no classifier took the message."""


class PurgeResult(Struct):
    """A purge result gives the number of events that were deleted, and the path of their archive."""

    purged: int
    archive: str | None


class SourceReport(Struct):
    """A source report says how many events a collector has read from one source, and how far behind it is."""

    collected: int
    lag_seconds: float
    problem: str
    gaps: list[str] = []


class BindingReport(Struct, omit_defaults=True):
    """A binding report gives one binding's state and last problem, with only the counts of its direction."""

    direction: str
    endpoint: str
    state: str
    problem: str
    problem_time: datetime | None
    accepted: int | None = None
    discarded: int | None = None
    sent: int | None = None
    backlog: int | None = None
    refused: int | None = None


class Resent(Struct):
    """This answer says how many refused messages were queued again."""

    queued: int


class Discarded(Struct):
    """This answer says how many messages were deleted from an outbox."""

    discarded: int


class OutboxChange(Struct):
    """An outbox change reads either of the answers `Resent` and `Discarded`."""

    queued: int = 0
    discarded: int = 0


class StatusReport(Struct):
    """A status report is the response to `GET /status`.

    The counts with defaults are zero until the service has opened its store.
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
    stale_values: list[str] = []
    incomplete_figures: list[str] = []
    """These figures read values that some dropped or erased instances no longer have."""
    clock: datetime | None = None
    events: dict[str, int] = {}
    active_instances: int = 0
    waiting_events: int = 0
    alerts: int = 0
    alerts_by_state: dict[str, int] = {}
    mutes: int = 0
    failures: int = 0
    resubmitted: int = 0
    unpublished: int = 0
    rules: dict[str, dict[str, int]] = {}
    """This has the number of instances with each verdict, by the id of the rule."""

    @property
    def open_failures(self) -> int:
        return self.failures - self.resubmitted


class Page(Struct, Generic[Item]):
    """A page is one part of a long list. Pass `next` as `after` to get the following page; it is None on the last."""

    items: list[Item]
    next: int | None


class InstanceState(Struct):
    """An instance state gives an instance's key and its current values, as `bamstudio run` does."""

    context: str
    key: list[Any]
    state: str
    values: dict[str, Any]


class InstanceRecord(InstanceState):
    """An instance record is an instance as the service lists it, with its number and that of its parent."""

    id: int
    created: datetime
    ended: datetime | None
    parent: int | None = None
    shown_state: str = ""
    """This is the state for people to read, which is open or closed if the context says when its cases close."""

    def __post_init__(self) -> None:
        self.shown_state = self.shown_state or self.state


class OutboundEvent(Struct, omit_defaults=True):
    """An outbound event is what a model emits, as `bamstudio run` lists it."""

    type: str | None
    time: datetime | None
    data: dict[str, Any]
    predefined: dict[str, Any] | None = msgspec.field(name=PREDEFINED_DATA, default=None)
    properties: dict[str, Any] | None = msgspec.field(name=PROPERTY_DATA, default=None)


class UnsentMessage(Struct):
    """An unsent message waits in an outbox or, if it has a refusal, is set aside."""

    id: int
    message_id: str
    refusal: str | None
    event: OutboundEvent


class SummaryCell(Struct):
    """A summary cell has the count and the sums of one group in one period, which begins at a local time."""

    start: str
    by: dict[str, Any]
    count: int
    sums: dict[str, Any]


class SummaryPage(Struct):
    """A summary page is a page of cells in order of time. Pass `next` as `after` to get the following one."""

    items: list[SummaryCell]
    next: str | None


class HistoryEntry(Struct):
    """A history entry says what one transaction did to an instance, and what caused it."""

    time: datetime
    cause: str
    event: int | None
    created: bool
    ended: bool
    emitted: list[str]
    values: dict[str, Any]
    messages: list[str] = []
    """These are the sentences of the alerts that rules emitted, whose types come last in `emitted`."""

    @property
    def is_by_hand(self) -> bool:
        return self.event is None and self.cause == ENDED_BY_HAND


class InstanceHistory(Page[HistoryEntry]):
    """An instance history is a page of history entries, together with the instance that they belong to."""

    instance: InstanceRecord


class FailureState(Struct):
    """A failure state says when and why an event or a timer failed, as `bamstudio run` does."""

    time: datetime | None
    source: str
    reason: str


class WholeState(Struct):
    """The whole state is the document of `bamstudio run --format json`."""

    clock: datetime | None
    instances: list[InstanceState]
    outbound: list[OutboundEvent]
    failed: list[FailureState]
    kpis: dict[str, Any]
    rules: dict[str, dict[str, int]]


class FailureRecord(FailureState):
    """A failure record is a failure as the service lists it, with its event unless that is purged."""

    id: int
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
    is_detail: bool = False
    """This is true for the values of a rule other than its verdict."""
    is_working_time: bool = False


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
    rules: dict[str, str] = {}
    """This has the name of each rule, by its id."""
    has_promises: bool = False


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


def plain(answer: Any) -> Any:
    """Return an answer with dictionaries in place of its structs, and with the model's values as they are."""
    if isinstance(answer, Struct):
        omits, members = answer.__struct_config__.omit_defaults, {}
        for name, key, is_required in _fields(type(answer)):
            if (value := getattr(answer, name)) is not None or is_required or not omits:
                members[key] = plain(value)
        return members
    if isinstance(answer, dict):
        return {key: plain(value) for key, value in answer.items()}
    return list(map(plain, answer)) if isinstance(answer, list) else answer


@cache
def _fields(type_: type[Struct]) -> list[tuple[str, str, bool]]:
    return [(field.name, field.encode_name, field.required) for field in msgspec.structs.fields(type_)]


def reader(type_: type[Item]) -> Callable[[bytes], Item]:
    """Return a function that decodes a JSON response as this type, and raises `InputError` if it does not match."""
    decoder = msgspec.json.Decoder(type_, float_hook=Decimal)

    def read(text: bytes) -> Item:
        try:
            return decoder.decode(text)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise InputError("The answer is not that of a BAM Studio service of this version.") from error

    return read
