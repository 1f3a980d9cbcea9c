"""This module defines what the window asks to see of a run, and the snapshot that it gets in return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from bamstudio.dashboard.account import Account
from bamstudio.dashboard.axis_ticks import Quantity
from bamstudio.dashboard.figures import Figure
from bamstudio.errors import ErrorCode
from bamstudio.explore.filters import CaseFilter
from bamstudio.explore.queries import Exploration, Query
from bamstudio.expressions.display import readable
from bamstudio.model import kinds
from bamstudio.model.elements import Address, Element
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.simulator.lanes.data import InstanceLanes, Viewport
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


class WhyNode(NamedTuple):
    """This question asks about the element with this path, for the instance that the user follows."""

    path: str


Question = WhyValue | WhyStep | WhyAlert | WhyNotFired | WhyRule | Scratch


class Probe(NamedTuple):
    """A probe asks for the present value of an expression on the form of the element with the path `owner`."""

    owner: str
    context: str
    """This is the path of the owner's context."""
    expression: str
    is_filter: bool = False
    """This is true for an inbound event's filter or correlation, which also sees events that are not delivered."""


class LiveRequest(NamedTuple):
    """A live request says what a canvas, or the run's bar beneath it, shows."""

    moment: int | None = None
    """This asks for the state just after an earlier moment, without rewinding the run."""
    question: Question | WhyNode | None = None
    search: str | None = None
    """If this is given, the instances that have this text are offered as choices."""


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
    instance: InstanceRef | None = None
    """This is the instance that the user follows in all views. With None, the latest moment's instance is meant."""
    is_of_all: bool = False
    """This asks for the live figures of all instances together, in place of those of `instance`."""
    live: LiveRequest | None = None
    lanes: Viewport | None = None
    """This asks for the timeline of the followed instance, or else of the one in focus."""
    probes: tuple[Probe, ...] = ()
    rule: str = ""
    """This is the id of the rule whose results are wanted."""
    filter: CaseFilter = field(default_factory=CaseFilter)
    """This chooses the cases that the queries and the gadgets are about."""
    queries: tuple[Query[Any], ...] = ()
    gadgets: tuple[Gadget, ...] = ()
    most_flips: int = MOST_ROWS
    """With the gadgets, so many of the verdicts that edits have changed are listed."""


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
    node: WhyNode | None = None
    """In an answer on the canvas, this is another node to ask about."""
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
    shown_state: str = ""

    @property
    def reference(self) -> InstanceRef:
        return InstanceRef(self.number, self.context, tuple(self.key), ", ".join(map(readable, self.key)))


class EventRow(NamedTuple):
    """An event row describes a moment, an alert or a held event, for a table."""

    number: int
    """This is the row's position among the moments, the alerts or the held events."""
    time: datetime | None
    type: str
    data: dict[str, Any]
    fate: Fate | str | None = None
    instance: str = ""
    """For a moment, this has the key of the instance that it reached."""
    name: str = ""
    """For a moment, this says what happened: a log's activity, the event's type, or whose timer ran."""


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


class Flip(NamedTuple):
    """A flip is a case's verdict that edits of the model have changed."""

    case: InstanceRef
    rule: str
    before: str
    after: str


class TileBefore(NamedTuple):
    """This says in words what a tile showed before a series of edits."""

    text: str
    is_changed: bool


class BeforeAndAfter(NamedTuple):
    """This says what a series of edits has done to the tiles, and to the cases that the filter left or leaves."""

    edits: list[str]
    """These describe the changes to parameters and rules."""
    tiles: dict[Gadget, TileBefore]
    flipped: int
    """This counts the cases with another verdict of any rule."""
    ways: list[tuple[tuple[str, str], int]]
    """This counts the flips by their verdicts before and after, the most frequent first."""
    flips: list[Flip]


class NodeFigure(NamedTuple):
    """A node figure is what a run shows on one node of the flow."""

    text: str = ""
    is_lit: bool = False
    is_alarming: bool = False
    """This is true for a rule that is violated, and for an outbound event that has been emitted."""
    alert: str = ""
    """This describes the latest alert that arose at the node."""
    fields: Mapping[str, str] = {}
    """This maps the label of each field of an inbound event to its value in the latest delivery."""
    is_blank: bool = False
    """This is true if the text only says that there is no value."""


@dataclass
class LiveFigures:
    """Live figures are what a run shows on the canvas. Nodes are named by `node_key`."""

    instance: InstanceRef | None = None
    """This is None if the figures are of all instances, or if the chosen instance does not exist at this moment."""
    nodes: dict[str, NodeFigure] = field(default_factory=dict)
    counts: dict[tuple[str, str], int] = field(default_factory=dict)
    """This maps the source and target of an edge to how often the one had an effect on the other."""
    lit: frozenset[tuple[str, str]] = frozenset()
    choices: list[InstanceRef] = field(default_factory=list)
    answer: list[TraceLine] = field(default_factory=list)
    samples: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each inbound event, this has texts for sending one: the instance's key, and the latest one's other fields."""


def node_key(node: Element) -> str:
    """Return a name for a node that is the same in each version of a model: its path, with a number for a timer."""
    return f"{node.path}#{node.owner.of_kind(*kinds.TIMERS).index(node)}" if node.kind in kinds.TIMERS else node.path


class ChartLine(NamedTuple):
    """A chart line is one instance's value over time. Times are seconds since 1970, and durations are in seconds."""

    name: str
    times: list[float]
    values: list[float]
    quantity: Quantity


class WrittenTests(NamedTuple):
    """This is a new scenario's text, with the name to call its file after, and a sentence that says what it holds."""

    name: str
    text: str
    summary: str
    is_of_rule: bool = False


@dataclass
class RunSnapshot:
    """A run snapshot is all that the window shows of a run at one time. It is small however large the run is."""

    view: SnapshotRequest = field(default_factory=SnapshotRequest)
    zone: tzinfo = UTC
    """This is the model's time zone, whose offsets all times in the snapshot have."""
    version: int = 0
    """This is the number with which the model that ran was loaded."""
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
    latest_alert: EventRow | None = None
    """This is the latest alert of the chosen instance or, if none is chosen, of the whole run."""
    is_alert_new: bool = False
    """This is true if `latest_alert` arose at the latest moment."""
    alert_marks: list[int] = field(default_factory=list)
    """These are moments with alerts, thinned out to what a slider can show. They include those after `position`."""
    failure_marks: list[int] = field(default_factory=list)
    failure_count: int = 0
    failures: list[tuple[int, Failure]] = field(default_factory=list)
    held: list[EventRow] = field(default_factory=list)
    deadline_count: int | None = None
    """This counts the pending deadlines. It is None when the model has none, for a dashboard and while busy."""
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
    live: LiveFigures | None = None
    lanes: InstanceLanes | None = None
    rule_results: RuleResults | None = None
    case_counts: dict[str, int] = field(default_factory=dict)
    """This maps the id of each context to its number of instances."""
    exploration: Exploration | None = None
    """This has the answers to the queries. It is None while the run is busy, and if there is no query or filter."""
    kpis: dict[str, Any] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    """These are the figures of the requested gadgets, in order. Under a filter, a busy run gives none."""
    before_and_after: BeforeAndAfter | None = None
    differences: list[Difference] | None = None
    """These are the differences from the run before the last edit."""
    changed_nodes: Mapping[str, Difference] = field(default_factory=dict)
    """This maps the path of each element whose results the last edit changed to the first of its differences."""
    stopped_for: str = ""
    error_message: str = ""
    """This message says why an input could not be carried out."""
    error_code: ErrorCode | None = None
    notice: str = ""
    written: list[WrittenTests] = field(default_factory=list)

    @property
    def is_partial(self) -> bool:
        """Tell whether some events are still to be played, or have been rewound."""
        return self.waiting_count > 0 or self.position < self.moment_count
