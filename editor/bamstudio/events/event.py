"""One event, as it arrived or as the model emitted it. Its fields get their types only when a model reads them."""

from datetime import datetime, tzinfo
from typing import Any

import msgspec

from bamstudio.errors import ErrorCode

SOURCE = "source"
"""The key in `extra` of the emitter's name, within which an event's id is unique."""


class Event(msgspec.Struct, gc=False):
    type: str | None
    time: datetime | None
    """In UTC."""
    data: dict[str, Any]
    file: str = ""
    line: int = 0
    extra: dict[str, Any] | None = None
    """What is neither type, time nor data, under `predefinedData` and `propertyData`."""
    xml: bytes | None = None
    """The event's XML, for event parts to read. Bytes, so that events can be sorted on disk and sent to a process."""
    problem: str | None = None
    """Why this could not be read. It travels with the other events, to be reported in its place."""
    zone: tzinfo | None = None
    """Of the dateTimes in its fields that state none."""
    problem_code: ErrorCode | None = None

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def unreadable(
    problem: str, file: str, line: int, time: datetime | None = None, code: ErrorCode | None = None
) -> Event:
    return Event(None, time, {}, file, line, problem=problem, problem_code=code)
