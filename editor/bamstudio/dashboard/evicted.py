"""This module lets figures cover the instances that a service has evicted from memory."""

from collections.abc import Collection, Hashable, Sequence
from heapq import nlargest
from time import monotonic
from typing import Protocol

from bamstudio.dashboard.cube_views import Grouping
from bamstudio.dashboard.evicted_pivots import EvictedPivot
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.population import Population

_MAX_PIVOTS = 250
_LARGE = 50_000
_WATCHED_SECONDS, _IDLE_SECONDS = 45, 900


class EvictedSource(Protocol):
    """A source reads evicted instances back from a store. They never change, and their number only grows."""

    def count(self, context: Context) -> int:
        """Return how many instances of the context have been evicted."""

    def newest(self, context: Context) -> list[int]:
        """Return the numbers of the newest of them, as many as a table shows."""

    def after(self, context: Context, count: int, wanted: Collection[Element | None]) -> list[Instance]:
        """Return some of those that were evicted next after the first `count`, with only the wanted values."""

    def numbered(self, numbers: Collection[int]) -> dict[int, Instance]:
        """Return the stored instances that have these numbers, with their parents."""

    def first_below(self, number: int, path: Sequence[Element]) -> Instance | None:
        """Return the first stored descendant of an instance that is reached through these contexts."""


class Evicted:
    """This class keeps a pivot of the evicted instances for each cube gadget that has been asked for lately."""

    def __init__(self, source: EvictedSource) -> None:
        self.source = source
        self._pivots: dict[Hashable, tuple[float, EvictedPivot]] = {}
        """This has each pivot with the time of its last use, and the most recently used last."""

    def pivot(self, grouping: Grouping, population: Population) -> EvictedPivot:
        """Return the pivot for a grouping, as far as it has been counted."""
        key = grouping.pivot_key, grouping.shortlists
        pivot = self._pivots.pop(key)[1] if key in self._pivots else EvictedPivot(grouping, population)
        self._pivots[key] = monotonic(), pivot
        if len(self._pivots) > _MAX_PIVOTS:
            del self._pivots[next(iter(self._pivots))]
        return pivot

    def catch_up(self, pivots: Sequence[EvictedPivot], seconds: float) -> bool:
        """Count instances that the pivots lack for about this long, and tell whether they now have all."""
        end, source = monotonic() + seconds, self.source
        while behind := {pivot for pivot in pivots if pivot.read < source.count(pivot.context)}:
            if monotonic() > end:
                return False
            nearest = min(behind, key=lambda pivot: source.count(pivot.context) - pivot.read)
            level = [pivot for pivot in behind if pivot.context is nearest.context and pivot.read == nearest.read]
            instances = source.after(
                nearest.context, nearest.read, {value for pivot in level for value in pivot.wanted}
            )
            if any(pivot.needs_whole_instances for pivot in level):
                instances = list(source.numbered([instance.number for instance in instances]).values())
            try:
                for pivot in level:
                    pivot.add(instances)
            except Exception:  # The service goes on after a failed read, so nothing may stay half counted.
                self._pivots.clear()
                raise
        return True

    def take(self, context: Context, leaving: list[Instance]) -> None:
        """Add instances to the pivots that are being watched, before the source counts them as evicted.

        That is several times cheaper than to read them back.
        """
        since, count = monotonic() - _WATCHED_SECONDS, self.source.count(context)
        for key, (used, pivot) in list(self._pivots.items()):
            if used > since and pivot.context is context and pivot.read == count:
                try:
                    pivot.add(leaving)
                except Exception:  # No figure may make an event fail. Its next reader will meet the error.
                    del self._pivots[key]

    def drop_idle(self) -> None:
        """Free the memory of large pivots that nobody has asked for in a while."""
        since = monotonic() - _IDLE_SECONDS
        for key in [key for key, (used, pivot) in self._pivots.items() if used < since and pivot.weight > _LARGE]:
            del self._pivots[key]

    def among(self, in_memory: list[Instance], numbers: Sequence[int], count: int) -> list[Instance]:
        """Return the newest `count` of some instances and of the evicted ones with these numbers, newest first."""
        by_number = {instance.number: instance for instance in in_memory}
        newest = nlargest(count, [*by_number, *numbers])
        by_number |= self.source.numbered([number for number in newest if number not in by_number])
        return [by_number[number] for number in newest]
