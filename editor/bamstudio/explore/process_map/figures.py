"""This module defines the figures of a process map, and the query that asks for them."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from bamstudio.explore.queries import Query

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

MAX_ACTIVITIES = 100
"""No drawing has more activities than this."""
FEW = 5
"""A median of fewer times than this says little."""


class Activity(NamedTuple):
    """This holds the figures of one activity."""

    name: str
    occurrences: int
    cases: int
    open_cases: int
    """This counts the open cases whose latest activity is this one."""
    working: timedelta | None
    """This is the median time from start to completion, of the occurrences whose start is known."""

    @property
    def repeats(self) -> int:
        return self.occurrences - self.cases


class Edge(NamedTuple):
    """An edge says how often one activity directly follows another in a case."""

    source: str | None
    """This is None for the start of a case."""
    target: str | None
    """This is None for the end of a case. An open case has none."""
    is_indirect: bool
    """If this is true, the edge counts only the times that hidden activities came between the two."""
    occurrences: int
    cases: int
    repeats: int
    """This counts the times that the target had already happened in the case."""
    median: timedelta | None
    """This is the median time from the source to the target, or None for an edge from the start or to the end."""
    waiting: timedelta | None
    """If the log has starts, this is the median time until the target starts. Overlapping work counts as no wait."""

    @property
    def joins_activities(self) -> bool:
        return self.source is not None and self.target is not None

    @property
    def is_rare(self) -> bool:
        return self.occurrences < FEW


class Totals(NamedTuple):
    """These count everything in the chosen cases, whether the map has it or not."""

    cases: int
    open_cases: int
    activities: int
    occurrences: int
    edges: int
    """This counts the pairs of activities of which one directly follows the other."""
    steps: int
    """This counts the times that one activity directly follows another."""


class ProcessMap(NamedTuple):
    """A process map has some or all activities and the edges between them, each with the most frequent first."""

    activities: list[Activity]
    edges: list[Edge]
    totals: Totals
    has_starts: bool


@dataclass(frozen=True)
class MapQuery(Query[ProcessMap]):
    """This asks for the map of the activities that occur in the most cases."""

    activities: int | None = None
    """This is their number. With None, it is chosen so that the map can be read on a laptop's screen."""

    def answer(self, log: "CaseLog") -> ProcessMap:
        from bamstudio.explore.process_map.counting import process_map, usual_size

        return process_map(log, min(self.activities or usual_size(log), MAX_ACTIVITIES))
