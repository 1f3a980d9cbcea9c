"""What generated code is bound to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.causes import Causes
from bamstudio.events.event import Event
from bamstudio.runtime.compiler.frames import KpiReader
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
    read_kpi: KpiReader
    emitted: list[Event] = field(default_factory=list)
    """The outbound events of the present transaction."""
    unsettled: list[str | Route] = field(default_factory=list)
    """What policies left to the engine in the present transaction: reasons to fail, and routes to try again."""
