"""This module describes what became of an event: its fate and, if it failed, the reason."""

from datetime import datetime
from enum import IntEnum
from typing import NamedTuple


class Fate(IntEnum):
    """A fate says what became of an event.

    Each inbound event definition that the event meets adds one of these bits, and the highest is the event's fate.
    """

    UNKNOWN_TYPE = 0
    FILTERED = 1
    UNMATCHED = 2
    IGNORED = 4
    DELIVERED = 8
    FAILED = 16

    @classmethod
    def of(cls, bits: int) -> "Fate":
        """Return the fate that the highest of these bits stands for."""
        return _BY_HIGHEST_BIT[bits.bit_length()]

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


_BY_HIGHEST_BIT = list(Fate)


class Failure(NamedTuple):
    """A failure records an event or a timer that could not be processed, and the reason."""

    time: datetime | None
    """This is the time of the event or timer. It is None only for input so broken that its time could not be read."""
    source: str
    reason: str
