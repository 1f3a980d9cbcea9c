"""This module counts what has happened in a run, up to any moment and for any instance."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from bamstudio.model.elements import Element
from bamstudio.runtime.activity import ActivityLog, Passage
from bamstudio.runtime.instances import Instance
from bamstudio.simulator.value_history import ValueHistory

_BLOCK = 16_384
"""Totals are kept after each so many places of the log, so that no count has to read more than that."""
_INSTANCES_REMEMBERED = 20


class Activity:
    """This class divides an engine's activity log into the moments of a timeline, and counts its passages."""

    def __init__(self, log: ActivityLog, history: ValueHistory) -> None:
        self.log, self._history = log, history
        self.starts = array("I", [0])
        """This has the place in the log at which each moment starts, and then the place after the last one."""
        self._totals: list[Counter[int]] = [Counter()]
        self._last_total = 0, self._totals[0]
        self._counted: dict[int, tuple[int, Counter[int]]] = {}
        """This maps an instance's number to a position, and to its sites' counts before that."""

    def cut(self, position: int) -> None:
        """Forget the moments from this position on."""
        del self.starts[position + 1 :]
        self.log.committed = self.starts[-1]
        self.log.roll_back()
        del self._totals[self.starts[-1] // _BLOCK + 1 :]
        self._last_total = 0, self._totals[0]
        self._counted.clear()

    def counts(self, position: int, instance: Instance | None = None) -> Counter[Passage]:
        """Return how often each passage happened before a position, in all instances or in the relatives of one."""
        counts: Counter[Passage] = Counter()
        sites = self._own_sites(position, instance) if instance else self._all_sites(position)
        for site, count in sites.items():
            for passage in self.log.sites[site]:
                counts[passage] += count
        return counts

    def passages(self, moment: int, instance: Instance | None = None) -> set[Passage]:
        """Return what happened at one moment, in all instances or in the relatives of one."""
        sites = self._sites([moment], instance) if instance else (site for site, _ in self.entries(moment))
        return {passage for site in set(sites) for passage in self.log.sites[site]}

    def entries(self, moment: int) -> Iterator[tuple[int, int]]:
        """Yield the site and the instance's number of each entry of a moment."""
        places = iter(self.log.entries[self.starts[moment] : self.starts[moment + 1]])
        return zip(places, places, strict=True)

    def latest(self, element: Element, position: int, instance: Instance | None) -> tuple[int, int] | None:
        """Return the last moment before a position at which an element acted, and the number of its instance."""
        wanted = {site for site, passages in enumerate(self.log.sites) if (None, element) in passages}
        counts = self._own_sites(position, instance) if instance else self._all_sites(position)
        if not (count := sum(counts[site] for site in wanted)):
            return None
        entries, starts = self.log.entries, self.starts
        if instance:
            relatives, moments = _numbers_of_relatives(instance), reversed(self.moments(instance, 0, position))
            places = (place for moment in moments for place in reversed(range(starts[moment], starts[moment + 1], 2)))
            place = next(place for place in places if entries[place] in wanted and entries[place + 1] in relatives)
        else:
            block = bisect_left(self._totals, count, key=lambda totals: sum(totals[site] for site in wanted))
            end = min(block * _BLOCK, starts[position])
            place = next(place for place in reversed(range(0, end, 2)) if entries[place] in wanted)
        return bisect_right(starts, place) - 1, entries[place + 1]

    def _all_sites(self, position: int) -> Counter[int]:
        entries, totals, end = self.log.entries, self._totals, self.starts[position]
        while (counted := len(totals) * _BLOCK) <= end:
            totals.append(totals[-1] + Counter(entries[counted - _BLOCK : counted : 2]))
        if self._last_total[0] != end:
            self._last_total = end, totals[end // _BLOCK] + Counter(entries[end - end % _BLOCK : end : 2])
        return self._last_total[1]

    def _own_sites(self, position: int, instance: Instance) -> Counter[int]:
        start, counts = self._counted.pop(instance.number, (0, Counter()))
        if start > position:
            start, counts = 0, Counter()
        counts.update(self._sites(self.moments(instance, start, position), instance))
        if len(self._counted) >= _INSTANCES_REMEMBERED:
            del self._counted[next(iter(self._counted))]
        self._counted[instance.number] = position, counts
        return counts

    def _sites(self, moments: Iterable[int], instance: Instance) -> Iterator[int]:
        relatives, entries, starts = _numbers_of_relatives(instance), self.log.entries, self.starts
        return (
            entries[place]
            for moment in moments
            for place in range(starts[moment], starts[moment + 1], 2)
            if entries[place + 1] in relatives
        )

    def moments(self, instance: Instance, start: int, end: int) -> Sequence[int]:
        """Return the moments at which the instance's relatives can have acted. Each of those touches their root."""
        while instance.parent:
            instance = instance.parent
        moments = self._history.moments_of(instance.number)
        return list(dict.fromkeys(moments[bisect_left(moments, start) : bisect_left(moments, end)]))


def relatives_of(instance: Instance) -> list[Instance]:
    """Return an instance, its ancestors and its descendants."""
    found, ancestor = [instance], instance.parent
    for member in found:
        found += member.children or ()
    while ancestor:
        found.append(ancestor)
        ancestor = ancestor.parent
    return found


def _numbers_of_relatives(instance: Instance) -> set[int]:
    return {member.number for member in relatives_of(instance)}
