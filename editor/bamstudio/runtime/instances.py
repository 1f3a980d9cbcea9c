"""This module defines instances, the layout of their values, and the indexes by which they are found."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import datetime
from typing import Any

from bamstudio.analysis.aggregates import stopwatches_measured_with
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.types import Type, Value
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.runtime.folds import Fold
from bamstudio.runtime.recent_events import NO_EVENTS, RecentEventMemory, memory_key
from bamstudio.runtime.rules.event_rules import AtMost, OrderRule
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import Heartbeat, Promise, Sustained
from bamstudio.runtime.slots import Slots
from bamstudio.runtime.stopwatches import AccumulatingStopwatch, Stopwatch, WorkingStopwatch

OPEN, CLOSED = "open", "closed"
WITH_DEADLINE_SLOTS = (*kinds.DEADLINES, *rule_kinds.TIMED_RULES)
_INITIAL: dict[Kind, list[Any]] = {
    kinds.COUNTER: [0],
    kinds.TRIGGER: [False],  # This is the result of its last test.
    **{kind: [ZERO, None] for kind in kinds.RUNNING_VALUES},
    **{kind: [None] * 3 for kind in WITH_DEADLINE_SLOTS},  # `Deadline` describes them.
}
_RULE_CLASSES: dict[Kind, type[Rule]] = {
    rule_kinds.SUSTAINED: Sustained,
    rule_kinds.HEARTBEAT: Heartbeat,
    rule_kinds.REQUIRES: OrderRule,
    rule_kinds.FORBIDS: OrderRule,
    rule_kinds.AT_MOST: AtMost,
}


class Context:
    """A context at run time holds the layout of its instances' values, and the instances themselves."""

    def __init__(self, element: Element, analysis: Analysis, records_steps: bool = False) -> None:
        self.element = element
        self.id = element.id
        self.columns = InstanceColumns(element)
        self.members, self.key_columns = self.columns.values, self.columns.keys
        self.working_times = analysis.working_times
        self.slots: dict[Element, int] = {}
        self.layout = Slots()
        self.initial = self.layout.initial
        self.stopwatches: dict[Element, Stopwatch] = {}
        self.accumulating: list[AccumulatingStopwatch] = []
        for member in self.members:
            self._place(member, analysis)
        self.folds = {
            metric: Fold(metric, self.slots[metric], self.layout)
            for metric in element.of_kind(kinds.METRIC)
            if metric.choice(fields.KEEP) != "latest"
        }
        self.rules = {rule: self._rule(rule, analysis) for rule in element.of_kind(*rule_kinds.RULES)}
        for trigger in element.of_kind(kinds.TRIGGER):
            if not trigger.flag(fields.IS_REPEATABLE):
                self._place(trigger, analysis)
            for deadline in trigger.of_kind(*kinds.DEADLINES):
                self._place(deadline, analysis)
        self.memories: dict[Hashable, RecentEventMemory] = {}
        for read in analysis.recent_reads:
            if read.event.context is element and memory_key(read) not in self.memories:
                self.memories[memory_key(read)] = RecentEventMemory(self.layout.add(NO_EVENTS), read)
        self.step_slot = self.layout.add(None) if records_steps else None
        self.closed_at: Callable[..., datetime | None] | None = None
        """This is the compiled expression that says when a case was closed, if the context has one."""
        self.slots_by_id = [(member.id, self.slots[member]) for member in self.members]
        self.key_slots = [self.slots[key] for key in element.keys]
        self.by_key: dict[Hashable, Instance] = {}
        self.indexes: dict[tuple[Element, ...], Index] = {}
        self.instances: list[Instance] = []
        """This lists the active and the ended instances, in order of creation."""
        self.watchers: list[set[Instance]] = []
        self.touched: set[Instance] = set()
        """These instances have changed since the watchers were last notified. It stays empty without watchers."""

    def watch(self) -> "set[Instance]":
        """Return a new set that holds all instances at first, and to which `notify_watchers` adds the changed ones."""
        self.watchers.append(set(self.instances))
        return self.watchers[-1]

    def unwatch(self, watcher: "set[Instance]") -> None:
        self.watchers[:] = [other for other in self.watchers if other is not watcher]

    def notify_watchers(self) -> None:
        """Add the instances that have changed since the last call to the set of every watcher."""
        if self.touched:
            for watcher in self.watchers:
                watcher |= self.touched
            self.touched.clear()

    def shown_header(self) -> list[str]:
        """Return the titles that go with `Instance.shown_row`."""
        return self.columns.with_state((column.name for column in self.columns.shown), "state")

    def slots_of(self, member: Element) -> slice:
        """Return the slice of an instance's values that one of the context's members takes up."""
        return slice(self.slots[member], self.slots[member] + 1 + (member in self.stopwatches))

    def _place(self, member: Element, analysis: Analysis) -> None:
        slot = self.slots[member] = self.layout.add(*_INITIAL.get(member.kind, [None]))
        if member.kind in kinds.RUNNING_VALUES:
            stopwatch = (AccumulatingStopwatch if member.flag(fields.IS_ACCUMULATED) else Stopwatch)(slot)
            if isinstance(stopwatch, AccumulatingStopwatch):
                self.accumulating.append(stopwatch)
            if member in stopwatches_measured_with(analysis, fields.ONLY_STARTED, fields.ONLY_STOPPED):
                stopwatch.started = self.layout.add_auxiliary(f"{member.id}/started", Type.BOOLEAN)
            if analysis.term(member, fields.RUNS_WHILE):
                self.layout.add_auxiliary(f"{member.id}/switched", Type.DATE_TIME)
            calendar = analysis.calendar_counted_by(member.owner)
            self.stopwatches[member] = WorkingStopwatch(stopwatch, calendar) if calendar else stopwatch
            if member in stopwatches_measured_with(analysis, fields.ONLY_STOPPED):
                self.stopwatches[member].unfinished = self.layout.add_auxiliary(f"{member.id}/unfinished", Type.BOOLEAN)

    def _rule(self, rule: Element, analysis: Analysis) -> Rule:
        if rule.kind in rule_kinds.TIMED_RULES:
            self._place(rule, analysis)
        if rule.kind is rule_kinds.PROMISE:
            return Promise(rule, analysis, self.slots, self.layout, self.stopwatches[rule.by_id["elapsed"]])
        return _RULE_CLASSES[rule.kind](rule, analysis, self.slots, self.layout)


class Instance:
    """An instance is one monitored thing of a context, such as an order, with its values in a flat list of slots."""

    __slots__ = (
        "asleep",
        "children",
        "context",
        "created",
        "ended",
        "exists",
        "is_active",
        "number",
        "parent",
        "values",
    )

    def __init__(self, context: Context, parent: "Instance | None", created: datetime) -> None:
        self.context = context
        self.parent = parent
        self.created = created
        self.values = context.initial.copy()
        self.number = 0
        self.is_active = True
        self.ended: datetime | None = None
        self.exists = False
        """This is True from when the instance is admitted until its creation is undone or it is evicted."""
        self.children: list[Instance] | None = None
        self.asleep = 0
        """This bit mask has one bit set for each sleeping timer."""

    @property
    def key(self) -> list[Value]:
        own = [self.values[slot] for slot in self.context.key_slots]
        return self.parent.key + own if self.parent else own

    @property
    def label(self) -> str:
        element = self.context.element
        return (
            ", ".join(map(readable, localized(self.key, element.model_zone)))
            if self.context.key_columns
            else element.name
        )

    @property
    def state(self) -> str:
        return "active" if self.is_active else "ended"

    def closed_at(self, now: datetime) -> datetime | None:
        """Return when the case was closed, which at the latest is when its instance ended, or None if it is open."""
        try:
            time = self.context.closed_at(self, self.values, now, now) if self.context.closed_at else None
        except EVALUATION_ERRORS:
            time = None
        return time if time and time <= (self.ended or now) else self.ended

    def shown_state(self, now: datetime) -> str:
        """Return the state for people to read. If the context says when its cases close, that is open or closed."""
        return self.state if self.context.closed_at is None else CLOSED if self.closed_at(now) else OPEN

    def touch(self) -> None:
        """Mark the instance as changed, for the watchers of its context."""
        if self.context.watchers:
            self.context.touched.add(self)

    def read(self, member: Element, at: datetime) -> Any:
        """Return a value of this instance or of an ancestor. A stopwatch is read as of the given time."""
        holder = self.holder_of(member) or self
        stopwatch = holder.context.stopwatches.get(member)
        return stopwatch.read(holder.values, at) if stopwatch else holder.values[holder.context.slots[member]]

    def shown(self, member: Element, at: datetime) -> Any:
        """Return a value as `read` does, but for people to read."""
        return self.context.working_times.marked(member, self.read(member, at))

    def holder_of(self, member: Element) -> "Instance | None":
        """Return this instance or the ancestor that has the member, or None if none has it."""
        return self if member in self.context.slots else self.parent and self.parent.holder_of(member)

    def shown_row(self, at: datetime) -> list[Any]:
        """Return the instance's cells in a table for people, as of the given time."""
        columns = self.context.columns
        return columns.with_state((self.shown(column, at) for column in columns.shown), self.shown_state(at))

    def shown_values(self, at: datetime) -> dict[str, Any]:
        return {member.id: self.shown(member, at) for member in self.context.members}

    def read_all(self, at: datetime) -> dict[str, Value]:
        values = self.values
        shown = {id_: values[slot] for id_, slot in self.context.slots_by_id}
        for member, stopwatch in self.context.stopwatches.items():
            shown[member.id] = stopwatch.read(values, at)
        return shown


def lookup_key(parts: list[Any]) -> Hashable:
    """Return the dictionary key for the parts of a key. A single part stands alone, which saves a tuple per event."""
    return parts[0] if len(parts) == 1 else tuple(parts)


def values_around(origin: Instance | None, context: Context) -> list[Any] | None:
    """Return the values of the instance of `context` in or below which a cascade began, if there is one."""
    while origin and origin.context is not context:
        origin = origin.parent
    return origin.values if origin else None


def active_within(instance: Instance, element: Element) -> Iterator[Instance]:
    """Yield the active instances of the element's context that are this instance or lie below it."""
    if instance.is_active and instance.context.element is element.context:
        yield instance
    elif instance.is_active and element.is_within(instance.context.element):
        for child in instance.children or ():
            yield from active_within(child, element)


class Index:
    """An index finds the active instances of a context by values that several of them may share."""

    def __init__(self, columns: tuple[Element, ...]) -> None:
        self._columns = columns
        self._buckets: dict[Hashable, dict[Instance, None]] = {}
        self._key_of: dict[Instance, Hashable] = {}

    def clear(self) -> None:
        self._buckets.clear()
        self._key_of.clear()

    def find(self, key: Hashable) -> Iterable[Instance]:
        return self._buckets.get(key, ())

    def reindex(self, instance: Instance) -> None:
        """Move an instance to the bucket of its present values, or remove it if it has ended or a value is empty."""
        parts = [instance.read(column, instance.created) for column in self._columns]
        new = lookup_key(parts) if instance.is_active and None not in parts else None
        old = self._key_of.pop(instance, None)
        if old is not None and old != new:
            del self._buckets[old][instance]
            if not self._buckets[old]:
                del self._buckets[old]
        if new is not None:
            self._key_of[instance] = new
            self._buckets.setdefault(new, {})[instance] = None
