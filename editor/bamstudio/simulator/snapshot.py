"""This module defines what the window asks to see of a run, and the snapshot that it gets in return."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import FieldRead, values_read
from bamstudio.dashboard.account import Account
from bamstudio.dashboard.axis_ticks import Quantity
from bamstudio.dashboard.figures import Figure
from bamstudio.errors import ErrorCode
from bamstudio.model import kinds
from bamstudio.model.elements import Address, Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.simulator.rule_results import RuleResults
from bamstudio.simulator.stories.episodes import Change

MOST_ROWS = 500
MOST_LINES = 8


class WhyValue(NamedTuple):
    """This question asks what last changed a value of an instance."""

    instance: int
    member: str
    before: tuple[int, int] | None = None
    """This is the moment, and the step in it, before which to look. With None, the value on show is meant."""


class WhyStep(NamedTuple):
    """This question asks what led to one step of a moment."""

    moment: int
    step: int


class WhyAlert(NamedTuple):
    """This question asks what led to an alert."""

    number: int


class WhyNotFired(NamedTuple):
    """This question asks why a trigger has not fired for an instance."""

    instance: int
    trigger: str


class WhyRule(NamedTuple):
    """This question asks for the story of a rule in an instance."""

    instance: int
    rule: str
    episode: int | None = None
    """This is the position of the round or the violation to tell. With None, those behind the verdict are told."""
    moment: int | None = None
    """If this is given, the round or the violation of that moment is told."""


class Scratch(NamedTuple):
    """This question asks for the value of the scratch pad's expression on an instance."""

    instance: int
    expression: str


Question = WhyValue | WhyStep | WhyAlert | WhyNotFired | WhyRule | Scratch


@dataclass(frozen=True)
class SnapshotRequest:
    """A snapshot request says which instances, moment, question and gadgets the window is showing."""

    context: str = ""
    search: str = ""
    charted: str = ""
    """This is the id of the context's value that is to be charted."""
    chosen: tuple[int, ...] = ()
    """These are the numbers of the instances to chart. With none, the first few are charted."""
    moment: int | None = None
    """This is the number of the moment whose steps are wanted."""
    question: Question | None = None
    probes: tuple[tuple[str, str], ...] = ()
    """These pair the id of a context with an expression whose present value is wanted."""
    rule: str = ""
    """This is the id of the rule whose results are wanted."""
    gadgets: tuple[Gadget, ...] = ()
    period: timedelta | None = None


def probes_for(owner: Element, analysis: Analysis) -> tuple[tuple[str, str], ...]:
    """Return the expressions on an element's form that have a value between events, each after its context's id."""
    parts = (part for part in owner.walk() if part.owner is owner)
    return tuple(
        (owner.context.id, part.get(text_field))
        for part in parts
        for text_field in part.texts
        if owner.context
        and part.kind is not kinds.AGGREGATION
        and (term := analysis.term(part, text_field))
        and values_read(term)
        if not any(isinstance(read, FieldRead) for read in term.walk())
    )


class TraceLine(NamedTuple):
    """A trace line is one line of text in a moment's trace or in the answer to a question."""

    text: str
    detail: str = ""
    address: Address | None = None
    depth: int = 0
    moment: int | None = None
    """This is the number of the moment, when the line is about a whole moment."""
    question: Question | None = None
    """This is the question to ask in order to go further back."""
    writes: tuple[tuple[int, str, Any], ...] = ()
    """For each value that the step changed, this has the instance's number, the value's id and what it was before."""
    change: Change | None = None
    """In a rule's story, this says what happened to the rule."""
    is_heading: bool = False


class InstanceRow(NamedTuple):
    """An instance row holds an instance's key, state and values, for a table or the inspector."""

    number: int
    context: str
    key: list[Any]
    state: str
    values: dict[str, Any]
    changed: frozenset[str]
    """These are the ids of the values that the latest moment changed."""
    children: "tuple[InstanceRow, ...]" = ()


class EventRow(NamedTuple):
    """An event row describes a moment, an alert or a held event, for a table."""

    number: int
    """This is the row's position among the moments, the alerts or the held events."""
    time: datetime | None
    type: str
    data: dict[str, Any]
    fate: Fate | str | None = None


class DueRow(NamedTuple):
    """A due row says what comes next for a trigger's deadline or a timed rule of one instance."""

    time: datetime
    what: str
    label: str
    question: Question
    is_warning: bool = False
    limit_time: datetime | None = None
    """This is when a rule's limit is reached. It is None for a trigger."""


class Difference(NamedTuple):
    """A difference is one result that an edit of the model has changed, with its values before and after."""

    what: str
    before: Any
    after: Any


class ChartLine(NamedTuple):
    """A chart line is one instance's value over time. Times are seconds since 1970, and durations are in seconds."""

    name: str
    times: list[float]
    values: list[float]
    quantity: Quantity


@dataclass
class RunSnapshot:
    """A run snapshot is all that the window shows of a run at one time. It is small however large the run is."""

    view: SnapshotRequest = field(default_factory=SnapshotRequest)
    zone: tzinfo = UTC
    """This is the model's time zone, whose offsets all times in the snapshot have."""
    clock: datetime | None = None
    is_busy: bool = False
    has_next: bool = False
    has_timer: bool = False
    position: int = 0
    moment_count: int = 0
    waiting_count: int = 0
    """This counts the events that the clock has not reached yet."""
    event_count: int = 0
    account: Account = field(default_factory=Account)
    has_far_times: bool = False
    """This is true if some events fail because their times lie far from all others."""
    events: list[EventRow] = field(default_factory=list)
    """These are the latest moments, newest first. `alerts` and `failures` are in the same order."""
    alert_count: int = 0
    alerts: list[EventRow] = field(default_factory=list)
    failure_count: int = 0
    failures: list[tuple[int, Failure]] = field(default_factory=list)
    held: list[EventRow] = field(default_factory=list)
    deadline_count: int | None = None
    """This counts the pending deadlines. It is None when the model has no deadlines, and while the run is busy."""
    deadlines: list[DueRow] = field(default_factory=list)
    instance_count: int = 0
    instances: list[InstanceRow] = field(default_factory=list)
    focus: InstanceRow | None = None
    """This is the first chosen instance, or the one that the chosen moment reached, with its descendants."""
    keys: dict[str, list[Any]] = field(default_factory=dict)
    """This maps a key's path to the values that the newest active instances have for it."""
    lines: list[ChartLine] = field(default_factory=list)
    steps: list[TraceLine] = field(default_factory=list)
    answer: list[TraceLine] = field(default_factory=list)
    probed: dict[str, str] = field(default_factory=dict)
    """This maps each probed expression to its value in words."""
    rule_results: RuleResults | None = None
    kpis: dict[str, Any] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    """These are the figures of the requested gadgets, in the same order."""
    differences: list[Difference] | None = None
    """These are the differences from the run before the last edit."""
    stopped_for: str = ""
    error_message: str = ""
    """This message says why an input could not be carried out."""
    error_code: ErrorCode | None = None
    notice: str = ""
