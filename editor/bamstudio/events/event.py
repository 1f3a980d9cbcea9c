"""This module defines the record that holds one event."""

from datetime import datetime, tzinfo
from typing import Any

import msgspec

from bamstudio.errors import ErrorCode

SOURCE = "source"
"""Under this key, `Event.extra` holds the name of the emitter, within which an event's id is unique."""


class Event(msgspec.Struct, gc=False):
    """An event is kept as it arrived or as the model emitted it. Its fields get types only when a model reads them."""

    type: str | None
    time: datetime | None
    """This is when the event happened, in UTC."""
    data: dict[str, Any]
    file: str = ""
    line: int = 0
    extra: dict[str, Any] | None = None
    """This holds what is neither type, time nor data, under `predefinedData` and `propertyData`."""
    xml: bytes | None = None
    """Event parts read this XML. It is bytes, so that events can be sorted on disk and sent to another process."""
    problem: str | None = None
    """This says why the event could not be read. It stays among the other events, to be reported in order."""
    zone: tzinfo | None = None
    """This time zone applies to the dateTimes in the event's fields that state none."""
    problem_code: ErrorCode | None = None
    raised_by: int = 0
    """For an alert of an engine that notes its raisers, this is the number of the instance that emitted it."""

    @property
    def source(self) -> str:
        """Return the file and line from which the event was read, as `file:line`."""
        return f"{self.file}:{self.line}" if self.line else self.file


def unreadable(
    problem: str, file: str, line: int, time: datetime | None = None, code: ErrorCode | None = None
) -> Event:
    """Return the placeholder event for input that could not be read."""
    return Event(None, time, {}, file, line, problem=problem, problem_code=code)
