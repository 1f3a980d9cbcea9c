"""This module defines the simulator's options, its breakpoints, and the inputs that only the simulator takes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from bamstudio.project.formats.traffic_plan import Traffic
from bamstudio.replay.inputs import Advance, Feed, Input
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.scenarios.scenario_file import ScenarioTest


@dataclass(frozen=True)
class RunOptions:
    """These options say how a simulated run starts: its clock, its reorder delay and its parameters."""

    start: datetime
    """This is the time at which the clock starts, unless a file comes first and starts it at its first event."""
    reorder_delay: timedelta | None = None
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Breakpoint:
    """A breakpoint stops the simulator when the element at `path` does something.

    With a condition, it stops when that turns true in the context at `path`. With neither, it stops at a failure.
    """

    path: str = ""
    condition: str = ""


@dataclass(frozen=True)
class Generate:
    """This input queues random events by a traffic plan."""

    traffic: Traffic


@dataclass
class MoveTo:
    """This input moves the clock up to a time, and delivers the waiting events on the way."""

    time: datetime
    stops_with_feed: bool = False
    """If this is set, the clock goes no further than the last event that is waiting."""


@dataclass(frozen=True)
class AdvanceWithinFeed(Advance):
    """This input moves the clock forward by a duration, but no further than the last event that is waiting."""


@dataclass(frozen=True)
class MoveToNext:
    """This input takes one waiting event, or runs the next timers if they come first."""

    only_timers: bool = False


@dataclass(frozen=True)
class Seek:
    """This input shows the state after so many moments.

    Any other input goes on from there, and later events wait again.
    """

    position: int


@dataclass(frozen=True)
class Step:
    """This input seeks the moment before or after the one on show, among all or among those of one instance."""

    is_back: bool
    instance: int | None = None


@dataclass(frozen=True)
class WholeRun:
    """This asks for a test, with this name, of all that has happened in the run."""

    name: str
    expects_kpis: bool


SimulatorInput = Input | Generate | MoveTo | MoveToNext | Seek | Step


def inputs_for(test: ScenarioTest, up_to_line: int) -> Iterator[SimulatorInput]:
    """Yield the inputs that take the simulator through a test, up to and including the step on the given line."""
    for line, action in test.steps:
        if isinstance(action, Input):
            yield action
        if isinstance(action, Feed):
            yield MoveTo(END_OF_TIME, stops_with_feed=True)
        if line == up_to_line:
            return
