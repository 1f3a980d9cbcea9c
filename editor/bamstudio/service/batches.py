"""This module defines batches, which are groups of events that the service stores in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bamstudio.events.event import Event
from bamstudio.service.store.stored_events import body_of, identity_of


class PositionChange(NamedTuple):
    """A position change moves a collector on in its source. It applies only if the stored position is still `old`."""

    source: str
    old: Any
    new: Any
    identities: Sequence[str | None] = ()
    """This holds the identity of each event on the way, or None for one that only the position keeps from repeating."""


class Delivery(NamedTuple):
    """A delivery says which inbound binding a batch came through, and identifies the messages behind it."""

    binding: str
    discarded: Sequence[str | None] = ()
    """This holds the identity of each message that gave no event, or None for a message without one."""
    identities: Sequence[str] = ()
    """This holds a fallback identity for each event, which is used if the event has no id of its own."""


@dataclass
class Batch:
    """A batch is a group of events that are stored together or not at all.

    Its constructor serialises the events, which needs neither engine nor store. It raises `ValueError` for an event
    that is `NOT_STORABLE`.
    """

    events: Sequence[Event]
    position_change: PositionChange | None = None
    is_correction: bool = False
    delivery: Delivery | None = None
    bodies: list[str] = field(init=False)
    identities: list[str | None] = field(init=False)

    def __post_init__(self) -> None:
        self.bodies = list(map(body_of, self.events))
        change = self.position_change
        self.identities = list(change.identities if change else map(identity_of, self.events))
        if self.delivery and self.delivery.identities:
            pairs = zip(self.identities, self.delivery.identities, strict=True)
            self.identities = [own or given for own, given in pairs]


class Receipt(NamedTuple):
    """A receipt says how many events of a batch were accepted, and how many were duplicates."""

    accepted: int
    duplicates: int
