"""This module defines the link between generated code and the engine that runs it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from heapq import heappush

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.causes import Causes
from bamstudio.events.event import Event
from bamstudio.model.elements import Element
from bamstudio.runtime.activity import ActivityLog
from bamstudio.runtime.compiler.frames import Frame, KpiReader
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.deadlines import Deadline, Deadlines
from bamstudio.runtime.population import Population
from bamstudio.runtime.rules.changes import FIRST_FREE_ROLE
from bamstudio.runtime.rules.turns import Turns
from bamstudio.runtime.timers import Timers
from bamstudio.runtime.watches import Watch, Watches

Route = Callable[[Event, datetime], int]
"""A route passes an event to inbound event definitions at a time of the clock, and returns the bits of its `Fate`."""


@dataclass(frozen=True)
class Linkage:
    """A linkage holds the parts of one engine that generated code is bound to."""

    analysis: Analysis
    causes: Causes
    population: Population
    timers: Timers
    deadlines: Deadlines
    watches: Watches
    turns: Turns
    read_kpi: KpiReader
    reached: dict[str, bool]
    """This has the paths of the inbound events that have been delivered."""
    activity: ActivityLog | None
    notes_raisers: bool
    emitted: list[Event] = field(default_factory=list)
    """These are the outbound events of the present transaction."""
    unresolved: list[str | Route] = field(default_factory=list)
    """This lists what policies left to the engine in the present transaction: reasons to fail, and routes to retry."""

    def write_mark_stale(self, source: SourceBuilder, marked: Iterable[Deadline | Watch], instance: str) -> None:
        """Write code that marks an instance's deadlines and watches to be worked out when the transaction ends."""
        for item in marked:
            stale = self.watches.stale if isinstance(item, Watch) else self.deadlines.stale
            source.add(f"{source.bind(stale)}.append(({source.bind(item)}, {instance}))")

    def write_update_stale(self, source: SourceBuilder) -> None:
        """Write code that works out the watches and then the deadlines that were marked as stale."""
        if self.watches.by_element:
            source.add(f"if {source.bind(self.watches.stale)}: {source.bind(self.watches.update_stale)}(at, now)")
        if self.deadlines.all:
            source.add(f"if {source.bind(self.deadlines.stale)}: {source.bind(self.deadlines.update_stale)}(now)")

    def write_noting(self, source: SourceBuilder, rule: Element, role: int, instance: str, origin: str) -> None:
        """Write code that notes a role for the rule's turn at the end of the cascade."""
        entry = f"{self.turns.ranks[rule]}, {instance}.number, {role}, {origin}.number, {instance}, {origin}"
        source.add(f"{source.bind(heappush)}({source.bind(self.turns.noted)}, ({entry}))")

    def write_finishing(self, frame: Frame) -> None:
        """Write code that gives rules their turn, and ends the instances which the cascade has terminated."""
        source, cascade_arguments = frame.source, frame.cascade_arguments
        ending, end = source.bind(self.population.ending), f"{source.bind(self.population.end_requested)}(at)"
        if self.turns.ranks:
            noted = source.bind(self.turns.noted)
            with source.block(f"if {noted} or {ending}"):
                # The usual cases save a call: a single role, and the end of one instance that has no round open.
                with source.block(f"if not {ending} and len({noted}) == 1 and {noted}[0][2] < {FIRST_FREE_ROLE}"):
                    source.add(f"rank, _, roles, _, holder, _ = {noted}.pop()")
                    source.add(f"turns[rank](holder, {cascade_arguments}, roles)")
                stages = (f"values[{stage}]" for _, stage in self.turns.promises_of(frame.context))
                involves_more = " or ".join((noted, f"len({ending}) > 1", "instance.children", *stages))
                source.add(f"elif not ({involves_more}) and {ending}[0] is instance: {end}")
                source.add(f"if {noted} or {ending}: {source.bind(self.turns.finish_cascade)}({cascade_arguments})")
        else:
            source.add(f"if {ending}: {end}")
