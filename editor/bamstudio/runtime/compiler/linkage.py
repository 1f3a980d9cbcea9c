"""This module defines the link between generated code and the engine that runs it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.causes import Causes
from bamstudio.events.event import Event
from bamstudio.runtime.compiler.frames import KpiReader
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.deadlines import Deadline, Deadlines
from bamstudio.runtime.population import Population
from bamstudio.runtime.timers import Timers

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
    read_kpi: KpiReader
    reached: dict[str, bool]
    """This has the paths of the inbound events that have been delivered."""
    emitted: list[Event] = field(default_factory=list)
    """These are the outbound events of the present transaction."""
    unresolved: list[str | Route] = field(default_factory=list)
    """This lists what policies left to the engine in the present transaction: reasons to fail, and routes to retry."""

    def write_mark_stale(self, source: SourceBuilder, deadlines: Iterable[Deadline], instance: str) -> None:
        """Write code that marks an instance's deadlines to be recomputed when the transaction ends."""
        for deadline in deadlines:
            source.add(f"{source.bind(self.deadlines.stale.append)}(({source.bind(deadline)}, {instance}))")

    def write_update_stale(self, source: SourceBuilder) -> None:
        """Write code that recomputes the deadlines that were marked as stale."""
        if self.deadlines.all:
            source.add(f"if {source.bind(self.deadlines.stale)}: {source.bind(self.deadlines.update_stale)}(now)")
