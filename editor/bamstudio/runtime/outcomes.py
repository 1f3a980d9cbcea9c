"""What became of events."""

from datetime import datetime
from enum import IntEnum
from typing import NamedTuple


class Fate(IntEnum):
    """Each inbound event definition that an event meets adds one of these bits. The highest is the event's fate."""

    UNKNOWN_TYPE = 0
    FILTERED = 1
    UNMATCHED = 2
    IGNORED = 4
    DELIVERED = 8
    FAILED = 16

    @classmethod
    def of(cls, bits: int) -> "Fate":
        return _BY_HIGHEST_BIT[bits.bit_length()]

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


_BY_HIGHEST_BIT = list(Fate)


class Failure(NamedTuple):
    time: datetime | None
    """None only for input so broken that its time could not be read."""
    source: str
    reason: str
