"""These are the inputs that drive a model, whether a scenario or the user of the simulator gives them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bamstudio.events.readers.options import ReadOptions


@dataclass(frozen=True)
class Send:
    """This input delivers one event, at its own time or, if it has none, at the clock."""

    type: str
    data: dict[str, Any]
    time: datetime | None = None


@dataclass(frozen=True)
class Feed:
    """This input delivers the events of some files, read as one log, each when the clock reaches its time."""

    files: tuple[Path, ...]
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Advance:
    """This input moves the clock forward by a duration."""

    duration: timedelta


@dataclass(frozen=True)
class End:
    """This input ends an active instance and its descendants."""

    context: str
    key: list[Any]


Input = Send | Feed | Advance | End
