"""What a user can do to a running model."""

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
    start: datetime
    """Of the clock, unless a file comes first: then it starts at the file's first event."""
    reorder_delay: timedelta | None = None
    parameters: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Breakpoint:
    """On what an element does; on a condition that turns true in a context; or, with neither, on a failure."""

    path: str = ""
    condition: str = ""


@dataclass(frozen=True)
class Generate:
    traffic: Traffic


@dataclass
class MoveTo:
    time: datetime
    stops_with_feed: bool = False
    """Go no further than the last event that is waiting."""


@dataclass(frozen=True)
class AdvanceWithinFeed(Advance):
    """This input moves the clock forward by a duration, but no further than the last event that is waiting."""


@dataclass(frozen=True)
class MoveToNext:
    """Take one waiting event, or run the next timers if they come first."""

    only_timers: bool = False


@dataclass(frozen=True)
class Seek:
    """Show the state after this many moments. Any other input goes on from there, and the later events wait again."""

    position: int


SimulatorInput = Input | Generate | MoveTo | MoveToNext | Seek


def inputs_for(test: ScenarioTest, up_to_line: int) -> Iterator[SimulatorInput]:
    """Yield the inputs that take the simulator through a test, up to and including the step on the given line."""
    for line, action in test.steps:
        if isinstance(action, Input):
            yield action
        if isinstance(action, Feed):
            yield MoveTo(END_OF_TIME, stops_with_feed=True)
        if line == up_to_line:
            return
