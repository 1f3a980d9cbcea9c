"""Events that are stored together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bamstudio.events.event import Event
from bamstudio.service.store.stored_events import body_of, identity_of


class Move(NamedTuple):
    """Of a collector. It counts only if the stored position is still the one that it was read from."""

    source: str
    old: Any
    new: Any


class Delivery(NamedTuple):
    """What an inbound binding adds to its events."""

    binding: str
    discarded: Sequence[str | None] = ()
    """The identity of each message that gave no event, if it has one."""
    identities: Sequence[str] = ()
    """One for each event, for use where it has no id of its own."""


@dataclass
class Batch:
    """Making one does what needs neither engine nor store. Raises `ValueError` for what is `NOT_STORABLE`."""

    events: Sequence[Event]
    move: Move | None = None
    is_correction: bool = False
    delivery: Delivery | None = None
    bodies: list[str] = field(init=False)
    identities: list[str | None] = field(init=False)

    def __post_init__(self) -> None:
        self.bodies = list(map(body_of, self.events))
        # A collector's position keeps it from repeating itself, and an id in its log may well be that of a case.
        self.identities = [None if self.move else identity_of(each) for each in self.events]
        if self.delivery and self.delivery.identities:
            pairs = zip(self.identities, self.delivery.identities, strict=True)
            self.identities = [own or given for own, given in pairs]


class Receipt(NamedTuple):
    accepted: int
    duplicates: int
