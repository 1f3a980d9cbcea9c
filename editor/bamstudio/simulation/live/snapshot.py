"""What the window asks to see of a run, and what it gets. A snapshot is small however large the run is."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from bamstudio.runtime.outcomes import Failure, Fate

MOST_ROWS = 500
MOST_LINES = 8


@dataclass(frozen=True)
class View:
    context: str = ""
    search: str = ""
    charted: str = ""
    """The id of a value of that context."""
    chosen: tuple[int, ...] = ()
    """The numbers of the instances to chart. With none, the first few are."""


class InstanceRow(NamedTuple):
    number: int
    key: list[Any]
    state: str
    values: dict[str, Any]


class EventRow(NamedTuple):
    time: datetime | None
    type: str
    data: dict[str, Any]
    fate: Fate | None = None


class Line(NamedTuple):
    """One instance's value over time. Times are seconds since 1970, and a length is in seconds."""

    name: str
    times: list[float]
    values: list[float]


@dataclass(frozen=True)
class Snapshot:
    view: View = field(default_factory=View)
    clock: datetime | None = None
    is_busy: bool = False
    has_next: bool = False
    feed_share: float | None = None
    """How much of the file has arrived, from 0 to 1; None without a file."""
    event_count: int = 0
    events: list[EventRow] = field(default_factory=list)
    """The latest, newest first, as are `alerts` and `failures`."""
    alert_count: int = 0
    alerts: list[EventRow] = field(default_factory=list)
    failure_count: int = 0
    failures: list[Failure] = field(default_factory=list)
    instance_count: int = 0
    instances: list[InstanceRow] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    complaint: str = ""
    """Why an input could not be taken."""
