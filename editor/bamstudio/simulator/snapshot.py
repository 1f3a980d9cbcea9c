"""What the window asks to see of a run, and what it gets. A snapshot is small however large the run is."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import FieldRead, values_read
from bamstudio.dashboard.figures import Figure
from bamstudio.model import kinds
from bamstudio.model.elements import Address, Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.runtime.deadlines import Pending
from bamstudio.runtime.outcomes import Failure, Fate

MOST_ROWS = 500
MOST_LINES = 8


class WhyValue(NamedTuple):
    instance: int
    member: str
    before: tuple[int, int] | None = None
    """A moment and a step in it. With None, the value on show is meant."""


class WhyStep(NamedTuple):
    moment: int
    step: int


class WhyAlert(NamedTuple):
    number: int


class WhyNotFired(NamedTuple):
    instance: int
    trigger: str


class Scratch(NamedTuple):
    instance: int
    expression: str


Question = WhyValue | WhyStep | WhyAlert | WhyNotFired | Scratch


@dataclass(frozen=True)
class SnapshotRequest:
    context: str = ""
    search: str = ""
    charted: str = ""
    """The id of a value of that context."""
    chosen: tuple[int, ...] = ()
    """The numbers of the instances to chart. With none, the first few are."""
    moment: int | None = None
    """The one whose steps are wanted."""
    question: Question | None = None
    probes: tuple[tuple[str, str], ...] = ()
    """Expressions whose present values are wanted, each after the id of its context."""
    gadgets: tuple[Gadget, ...] = ()
    period: timedelta | None = None


def probes_for(owner: Element, analysis: Analysis) -> tuple[tuple[str, str], ...]:
    """The expressions on an element's form that have a value between events."""
    parts = (part for part in owner.walk() if part.owner is owner)
    return tuple(
        (owner.context.id, part.get(each))
        for part in parts
        for each in part.texts
        if owner.context
        and part.kind is not kinds.AGGREGATION
        and (term := analysis.term(part, each))
        and values_read(term)
        if not any(isinstance(read, FieldRead) for read in term.walk())
    )


class TraceLine(NamedTuple):
    """One line of a trace or of an answer."""

    text: str
    detail: str = ""
    address: Address | None = None
    depth: int = 0
    moment: int | None = None
    """Set when the line is about a whole moment."""
    question: Question | None = None
    """What to ask in order to go further back."""
    write: tuple[int, str, Any] | None = None
    """The instance and the value that the step changed, with the value from before."""


class InstanceRow(NamedTuple):
    number: int
    context: str
    key: list[Any]
    state: str
    values: dict[str, Any]
    changed: frozenset[str]
    """By the latest moment."""
    children: "tuple[InstanceRow, ...]" = ()


class EventRow(NamedTuple):
    number: int
    """Among the moments, or among the alerts."""
    time: datetime | None
    type: str
    data: dict[str, Any]
    fate: Fate | str | None = None


class Difference(NamedTuple):
    what: str
    before: Any
    after: Any


class ChartLine(NamedTuple):
    """One instance's value over time. Times are seconds since 1970, and a length is in seconds."""

    name: str
    times: list[float]
    values: list[float]


@dataclass
class RunSnapshot:
    view: SnapshotRequest = field(default_factory=SnapshotRequest)
    clock: datetime | None = None
    is_busy: bool = False
    has_next: bool = False
    has_timer: bool = False
    position: int = 0
    moment_count: int = 0
    waiting_count: int = 0
    """Of the events that the clock has not reached yet."""
    event_count: int = 0
    events: list[EventRow] = field(default_factory=list)
    """The latest, newest first, as are `alerts` and `failures`."""
    alert_count: int = 0
    alerts: list[EventRow] = field(default_factory=list)
    failure_count: int = 0
    failures: list[tuple[int, Failure]] = field(default_factory=list)
    held: list[EventRow] = field(default_factory=list)
    deadline_count: int | None = None
    """None when the model has no deadlines, and while the run is busy."""
    deadlines: list[Pending] = field(default_factory=list)
    instance_count: int = 0
    instances: list[InstanceRow] = field(default_factory=list)
    focus: InstanceRow | None = None
    """The first of the chosen instances, or the one that the chosen moment reached, with its descendants."""
    keys: dict[str, list[Any]] = field(default_factory=dict)
    """By a key's path, the values that the newest active instances have for it."""
    lines: list[ChartLine] = field(default_factory=list)
    steps: list[TraceLine] = field(default_factory=list)
    answer: list[TraceLine] = field(default_factory=list)
    probed: dict[str, str] = field(default_factory=dict)
    """By expression, its value in words."""
    kpis: dict[str, Any] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    """One for each of the view's gadgets."""
    differences: list[Difference] | None = None
    """From the run before the last edit."""
    stopped_for: str = ""
    complaint: str = ""
    """Why an input could not be taken."""
    notice: str = ""
