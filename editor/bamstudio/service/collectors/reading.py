"""This module defines what the poller asks of a collector, and what it gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Protocol

import msgspec

from bamstudio.events.event import Event


@dataclass(frozen=True)
class Reading:
    """A reading is the outcome of one look at a source."""

    position: Any
    events: Sequence[Event] = ()
    identities: Sequence[str | None] = ()
    """This has an entry for each event, by which it is recognised if it is read again."""
    is_drained: bool = False
    """This is true if the source has nothing more that could be read now."""
    gaps: Sequence[str] = ()
    """Each of these sentences says where events may have been lost before they could be read."""
    problem: str = ""


class Collector(Protocol):
    """A collector reads the new events of one source, starting from a stored position."""

    def read(self, position: Any) -> Reading:
        """Read the next batch. The position is None at first, and later one that `read` or `upgraded` has given."""

    def upgraded(self, position: Any) -> Reading:
        """Return the reading that turns a position from a store of version 2 into one that `read` takes."""


def stored_form(position: msgspec.Struct) -> Any:
    """Return a position as data that equals itself after it has been through the store."""
    return msgspec.to_builtins(position, builtin_types=(datetime, date, Decimal))
