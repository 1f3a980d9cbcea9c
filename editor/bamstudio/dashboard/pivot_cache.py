"""This module keeps the pivots that gadgets read, and joins them with those of a service's evicted instances."""

from collections.abc import Hashable

from bamstudio.dashboard.cube_views import Grouping, ShownPivot
from bamstudio.dashboard.evicted_pivots import EvictedPivot, JoinedPivot
from bamstudio.dashboard.figures import Figure
from bamstudio.dashboard.instance_tables import Coverage
from bamstudio.errors import counted
from bamstudio.runtime.aggregation.pivots import Pivot

_SPARE_PIVOTS = 4
EVICTIONS_UNTIL_STALE = 8


class PivotCache:
    """A pivot cache keeps the pivots that gadgets have read lately, so that a refresh looks only at what changed."""

    def __init__(self) -> None:
        self._pivots: dict[Hashable, Pivot] = {}
        """The most recently used is last."""
        self._unused_for: dict[Hashable, int] = {}
        """This counts the evictions since each pivot was last refreshed."""
        self._used: set[Hashable] = set()

    def shown(self, grouping: Grouping, coverage: Coverage) -> ShownPivot:
        """Return the groups of all covered instances."""
        pivot, evicted = self._refreshed(grouping, coverage), _evicted(grouping, coverage)
        return JoinedPivot(pivot, evicted) if evicted else pivot

    def instances(self, grouping: Grouping, coverage: Coverage) -> Figure:
        """Return a table of the covered instances that are within a grouping's slice."""
        pivot, evicted = self._refreshed(grouping, coverage), _evicted(grouping, coverage)
        size, numbers = (evicted.size, evicted.newest) if evicted else (0, [])
        return coverage.table(pivot.context, coverage.newest(pivot.instances(), numbers), pivot.size + size)

    def trim(self) -> None:
        """Close all but a few of the pivots that have not been read since the last call."""
        for key in list(self._pivots)[: -len(self._used) - _SPARE_PIVOTS]:
            self._close(key)
        self._used.clear()

    def note_eviction(self) -> None:
        """Close the pivots that nobody reads, since each holds on to evicted instances until it is refreshed."""
        for key in list(self._pivots):
            self._unused_for[key] += 1
            if self._unused_for[key] >= EVICTIONS_UNTIL_STALE:
                self._close(key)

    def _refreshed(self, grouping: Grouping, coverage: Coverage) -> Pivot:
        key, engine = grouping.pivot_key, coverage.engine
        pivot = self._pivots.pop(key, None) or Pivot(
            grouping.cube, engine.population, grouping.axes, grouping.measures, grouping.within, grouping.like
        )
        self._pivots[key], self._unused_for[key] = pivot, 0
        self._used.add(key)
        pivot.refresh(engine.now, coverage.selection.of(pivot.context))
        return pivot

    def _close(self, key: Hashable) -> None:
        self._pivots.pop(key).close()
        del self._unused_for[key]


def still_counting(grouping: Grouping, coverage: Coverage) -> str:
    """Say how far a service has got with counting its evicted instances, or return "" if it has them all."""
    pivot = _evicted(grouping, coverage)
    if coverage.evicted and pivot and pivot.read < (total := coverage.evicted.source.count(pivot.context)):
        return f"Still counting: {pivot.read:,} of {counted(total, 'ended instance')}."
    return ""


def _evicted(grouping: Grouping, coverage: Coverage) -> EvictedPivot | None:
    return coverage.evicted.pivot(grouping, coverage.engine.population) if coverage.evicted else None
