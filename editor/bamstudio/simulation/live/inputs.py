"""What a user can do to a running model."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bamstudio.events.readers.options import ReadOptions
from bamstudio.project.traffic import Traffic


@dataclass(frozen=True)
class Setup:
    start: datetime
    """Of the clock, unless a file comes first: then it starts at the file's first event."""
    reorder_delay: timedelta | None = None
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Breakpoint:
    """On what an element does; on a condition that turns true in a context; or, with neither, on a failure."""

    path: str = ""
    condition: str = ""


@dataclass(frozen=True)
class Send:
    type: str
    data: dict[str, Any]
    time: datetime | None = None


@dataclass(frozen=True)
class Feed:
    """From now on, the events of this file arrive as the clock passes their times."""

    file: Path
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Generate:
    traffic: Traffic


@dataclass
class MoveTo:
    time: datetime
    stops_with_feed: bool = False
    """Go no further than the last event that is waiting."""


@dataclass(frozen=True)
class MoveBy:
    length: timedelta
    stops_with_feed: bool = False


@dataclass(frozen=True)
class MoveToNext:
    """Take one waiting event, or run the next timers if they come first."""

    only_timers: bool = False


@dataclass(frozen=True)
class End:
    context: str
    key: list[Any]


@dataclass(frozen=True)
class Seek:
    """Show the state after this many moments. Any other input goes on from there, and the later events wait again."""

    position: int


Input = Send | Feed | Generate | MoveTo | MoveBy | MoveToNext | End | Seek
