"""This module groups evicted instances for one cube gadget, and joins the groups with those of the other instances."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from sortedcontainers import SortedList

from bamstudio.analysis.aggregates import SHARE_OF_ROUNDS
from bamstudio.analysis.cubes import Axis
from bamstudio.dashboard.cube_views import Grouping, Shortlist, limited
from bamstudio.dashboard.figures import newest_rows
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.runtime.aggregation.accumulators import Accumulator
from bamstudio.runtime.aggregation.pivots import Cells, Key, Pivot, PivotReader
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population


class _EvictedCells(Cells):
    """These cells only grow, so they can drop the measures of groups that will never be shown."""

    def __init__(
        self, shortlist: Shortlist, positions: Sequence[int], measures: Sequence[Callable[[], Accumulator]]
    ) -> None:
        super().__init__(positions, measures)
        self._shortlist = shortlist
        self._by_size = SortedList()

    def add(self, by_full_key: dict[Key, list[Key]]) -> None:
        shortlist, groups = self._shortlist, self.groups
        grouped = self._regrouped(by_full_key)
        if shortlist.rank:
            for key in grouped.keys() & groups.keys():
                self._by_size.remove(self._ranking(key))
        elif len(keys := grouped.keys() | groups.keys()) > shortlist.length:
            shown = set(limited(keys, shortlist.axes, shortlist.length))
            self.groups = {key: totals for key, totals in groups.items() if key in shown}
            for key in grouped.keys() - shown:
                self._sizes[key] += len(grouped.pop(key))
        self._change_groups(grouped, 1)
        for group in map(self.groups.get, grouped):
            for totals in group if isinstance(group, list) else ():
                totals.compact()
        if shortlist.rank:
            self._by_size.update(map(self._ranking, grouped))

    def totals(self, key: Key) -> list[Accumulator]:
        """Return the accumulators of a group. One of a single instance stays an entry, which takes less memory."""
        group = self.groups.get(key)
        return self._of_entry(group) if isinstance(group, tuple) else super().totals(key)

    def keep_only(self, is_shown: Callable[[Key], bool]) -> None:
        """Forget the other groups altogether."""
        for key in [key for key in self.groups if not is_shown(key)]:
            del self.groups[key], self._sizes[key]

    def candidates(self, others: Cells) -> Iterable[Key]:
        """Return the groups that can be shown besides those that the other cells have too."""
        if not self._shortlist.rank:
            return self.groups
        return islice((key for *_, key in self._by_size if not others.has(key)), self._shortlist.length)

    def _ranking(self, key: Key) -> tuple[Any, ...]:
        assert self._shortlist.rank
        return *self._shortlist.rank(self, key), key


class EvictedPivot:
    """An evicted pivot holds what one grouping needs of the first `read` evicted instances of a context."""

    def __init__(self, grouping: Grouping, population: Population) -> None:
        self.context = population.contexts[grouping.cube.context]
        self.read = 0
        self.size = 0
        """This counts the instances that are within the grouping's slice."""
        self.newest: list[int] = []
        self.wanted = {axis.source for axis in (*grouping.axes, *dict(grouping.within))}
        """These are the values that the grouping reads. None stands for the times of creation and termination."""
        self.wanted |= {measure.source for measure in grouping.measures if measure.source}
        self.needs_whole_instances = bool(grouping.like) or any(
            measure.condition or measure.only_started or measure.function == SHARE_OF_ROUNDS
            for measure in grouping.measures
        )
        """This says whether a measure reads more than its source, such as other values or those of a parent."""
        self._grouping = grouping
        self._reader = reader = PivotReader(
            grouping.cube,
            population,
            grouping.axes,
            grouping.measures,
            grouping.within,
            lambda: END_OF_TIME,
            grouping.like,
        )
        measures = [measure.new_for_ended for measure in reader.measures]
        self._keeps_values = not all(new_accumulator().can_be_digested for new_accumulator in measures)
        self.cells = {
            shortlist.axes: _EvictedCells(shortlist, reader.positions(shortlist.axes), measures)
            for shortlist in grouping.shortlists
        }

    @property
    def weight(self) -> int:
        """Return roughly how many values and groups are in memory."""
        return self.size if self._keeps_values else sum(cells.count for cells in self.cells.values())

    def add(self, instances: list[Instance]) -> None:
        entry_of, grouping = self._reader.entry, self._grouping
        entries = {
            instance.number: entry for instance in instances if (entry := entry_of(instance, END_OF_TIME)) is not None
        }
        self.read += len(instances)
        self.size += len(entries)
        self.newest = newest_rows(self.newest, entries)
        grouped = self._reader.grouped(list(entries.values()))
        for cells in self.cells.values():
            cells.add(grouped)
        if grouping.columns and grouping.shortlists:
            rows, columns, split = (
                self.cells[grouping.rows].groups,
                self.cells[grouping.columns].groups,
                len(grouping.rows),
            )
            self.cells[*grouping.rows, *grouping.columns].keep_only(
                lambda key: key[:split] in rows and key[split:] in columns
            )


class JoinedCells:
    """These read-only cells cover the instances in memory and the evicted ones."""

    def __init__(self, in_memory: Cells, evicted: _EvictedCells) -> None:
        self._in_memory, self._evicted = in_memory, evicted

    @property
    def groups(self) -> set[Key]:
        """Return some of the groups, among them all that the view shows."""
        return {*self._in_memory.groups, *self._evicted.candidates(self._in_memory)}

    @property
    def count(self) -> int:
        return self._evicted.count + sum(not self._evicted.has(key) for key in self._in_memory.groups)

    def size(self, key: Key) -> int:
        return self._in_memory.size(key) + self._evicted.size(key)

    def totals(self, key: Key) -> list[Accumulator]:
        if key not in self._evicted.groups:
            return self._in_memory.totals(key)
        pairs = zip(self._in_memory.totals(key), self._evicted.totals(key), strict=True)
        return [own.plus(evicted) for own, evicted in pairs]


class JoinedPivot:
    """A joined pivot gives a view the cells of all instances."""

    def __init__(self, in_memory: Pivot, evicted: EvictedPivot) -> None:
        self._in_memory, self._evicted = in_memory, evicted

    def cells(self, axes: Sequence[Axis]) -> JoinedCells:
        return JoinedCells(self._in_memory.cells(axes), self._evicted.cells[tuple(axes)])
