"""What a user can do to a running model. Inputs are kept, so that a changed model can be taken through them again."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Send:
    type: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Feed:
    """From now on, the events of this file arrive as the clock passes their times."""

    file: Path


@dataclass
class MoveTo:
    time: datetime
    stops_with_feed: bool = False
    """Go no further than the last event of the file."""


@dataclass(frozen=True)
class MoveBy:
    length: timedelta
    stops_with_feed: bool = False


@dataclass(frozen=True)
class MoveToNext:
    """To the next timer, or to the next event of the file if that comes first."""


@dataclass(frozen=True)
class End:
    context: str
    key: list[Any]


Input = Send | Feed | MoveTo | MoveBy | MoveToNext | End
