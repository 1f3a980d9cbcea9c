"""What generated code is bound to."""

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
"""Offers an event to inbound event definitions at a time of the clock, and gives the bits of its `Fate`."""


@dataclass(frozen=True)
class Linkage:
    analysis: Analysis
    causes: Causes
    population: Population
    timers: Timers
    deadlines: Deadlines
    read_kpi: KpiReader
    emitted: list[Event] = field(default_factory=list)
    """The outbound events of the present transaction."""
    unsettled: list[str | Route] = field(default_factory=list)
    """What policies left to the engine in the present transaction: reasons to fail, and routes to try again."""

    def write_marking(self, source: SourceBuilder, deadlines: Iterable[Deadline], instance: str) -> None:
        """Have these worked out anew when the transaction ends."""
        for deadline in deadlines:
            source.add(f"{source.bind(self.deadlines.stale.append)}(({source.bind(deadline)}, {instance}))")

    def write_settling(self, source: SourceBuilder) -> None:
        if self.deadlines.all:
            source.add(f"if {source.bind(self.deadlines.stale)}: {source.bind(self.deadlines.settle)}(now)")
