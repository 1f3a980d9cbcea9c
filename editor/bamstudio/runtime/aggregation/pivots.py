"""This module computes the cells of a cube: its instances grouped along some axes, with measures for each group."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any

from bamstudio.analysis.aggregates import Measure
from bamstudio.analysis.cubes import CREATION, Axis, Cube
from bamstudio.runtime.aggregation.accumulators import Accumulator
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.aggregation.contributions import ContributionTracker, Reading, Selected, reading_of
from bamstudio.runtime.aggregation.measuring import OPEN_CASES, measuring
from bamstudio.runtime.aggregation.running_stopwatches import ValueTest
from bamstudio.runtime.aggregation.share_conditions import ShareCondition
from bamstudio.runtime.aggregation.time_buckets import bucket_label, bucketing
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.population import Population

Key = tuple[Any, ...]
"""A key names a group by its member on each of some axes. Instances whose value is empty form the member None."""
Slice = tuple[tuple[Axis, Any], ...]
"""A slice selects the instances that have the given member on each of the given axes."""


class Cells:
    """Cells hold the measures of each group along one choice of a pivot's axes."""

    def __init__(self, positions: Sequence[int], measures: Sequence[Callable[[], Accumulator]]) -> None:
        self.groups: dict[Key, list[Accumulator] | Key] = {}
        """A group of one instance is just its entry until it is read, since a table by key shows few of its groups."""
        self._sizes: dict[Key, int] = defaultdict(int)
        self._positions = positions
        self._measures = measures

    @property
    def count(self) -> int:
        """Return the number of groups."""
        return len(self._sizes)

    def has(self, key: Key) -> bool:
        return key in self._sizes

    def size(self, key: Key) -> int:
        """Return the number of instances in a group."""
        return self._sizes.get(key, 0)

    def totals(self, key: Key) -> list[Accumulator]:
        """Return the accumulators of a group, or empty ones if there is no such group."""
        group = self.groups.get(key)
        if isinstance(group, list):
            return group
        if group is None:
            return self._fresh()
        totals = self.groups[key] = self._of_entry(group)
        return totals

    def results(self, key: Key) -> list[Any]:
        return [totals.result() for totals in self.totals(key)]

    def digest(self) -> dict[Key, list[list[Any]]]:
        return {key: [totals.digest() for totals in self.totals(key)] for key in self.groups}

    def absorb(self, digest: dict[Key, list[list[Any]]]) -> None:
        """Add the digest of other cells, whose instances are kept elsewhere."""
        for key, digests in digest.items():
            group = self.groups[key] = self.totals(key)
            for totals, own in zip(group, digests, strict=True):
                totals.absorb(own)

    def change(self, by_full_key: dict[Key, list[Key]], sign: int) -> None:
        self._change_groups(self._regrouped(by_full_key), sign)

    def _regrouped(self, by_full_key: dict[Key, list[Key]]) -> dict[Key, list[Key]]:
        grouped: dict[Key, list[Key]] = defaultdict(list)
        for full_key, rows in by_full_key.items():
            grouped[tuple([full_key[position] for position in self._positions])] += rows
        return grouped

    def _change_groups(self, grouped: dict[Key, list[Key]], sign: int) -> None:
        for key, rows in grouped.items():
            self._sizes[key] += sign * len(rows)
            if not self._sizes[key]:
                del self._sizes[key], self.groups[key]
            elif len(rows) == 1 and key not in self.groups:
                self.groups[key] = rows[0]
            else:
                group = self.groups[key] = self.totals(key)
                for position, totals in enumerate(group, -len(self._measures)):
                    totals.change([value for value in map(itemgetter(position), rows) if value is not None], sign)

    def _of_entry(self, entry: Key) -> list[Accumulator]:
        group = self._fresh()
        for totals, value in zip(group, entry[-len(group) :], strict=True):
            if value is not None:
                totals.change([value], 1)
        return group

    def _fresh(self) -> list[Accumulator]:
        return [new_accumulator() for new_accumulator in self._measures]


class PivotReader:
    """A pivot reader turns an instance into its entry, which has its members on some axes and then its measures."""

    def __init__(
        self,
        cube: Cube,
        population: Population,
        axes: Sequence[Axis],
        measures: Sequence[Measure],
        within: Slice,
        now: Callable[[], datetime],
        like: Aggregate | None = None,
    ) -> None:
        """Prepare to read instances. With `like`, only those that this KPI's aggregate admits are measured.

        Open cases are counted regardless, since a KPI that leaves them out is biased by just that.
        """
        context = population.contexts[cube.context]
        self.measures = [measuring(context, measure, now) for measure in measures]
        conditions = [
            ShareCondition(measure.condition, population, cube.context) if measure.condition else None
            for measure in measures
        ]
        self.conditions = list(filter(None, conditions))
        self._axes = axes
        self._within = [(member_reading(axis, cube, context), member) for axis, member in within]
        self._readings = [member_reading(axis, cube, context) for axis in axes]
        measured = map(_with_condition, (measure.read for measure in self.measures), conditions)
        self._readings += (
            read if measure is OPEN_CASES else _if_admitted(read, like)
            for measure, read in zip(measures, measured, strict=True)
        )

    def entry(self, instance: Instance, now: datetime) -> Key | None:
        """Return the instance's entry, or None if it is outside the slice."""
        for read, member in self._within:
            if read(instance, now) != member:
                return None
        return tuple([read(instance, now) for read in self._readings])

    def positions(self, axes: Sequence[Axis]) -> tuple[int, ...]:
        """Return where an entry has its members on these axes."""
        return tuple(map(self._axes.index, axes))

    def grouped(self, entries: Sequence[Key]) -> dict[Key, list[Key]]:
        """Return the entries by their members on all axes."""
        grouped, axis_count = defaultdict(list), len(self._axes)
        for entry in entries:
            grouped[entry[:axis_count]].append(entry)
        return grouped


class Pivot:
    """A pivot groups a cube's instances along some axes, and keeps the groups' measures up to date incrementally."""

    def __init__(
        self,
        cube: Cube,
        population: Population,
        axes: Sequence[Axis],
        measures: Sequence[Measure],
        within: Slice = (),
        like: Aggregate | None = None,
    ) -> None:
        self.context = context = population.contexts[cube.context]
        self._reader = reader = PivotReader(cube, population, axes, measures, within, lambda: self._tracker.now, like)
        self._cells: dict[tuple[int, ...], Cells] = {}
        measured = [measure.source for measure in measures if measure.source and not measure.only_counts]
        tests = [ValueTest(axis.source) for axis in (*axes, *dict(within)) if axis.source]
        tests += (test for condition in reader.conditions for test in condition.tests)
        is_volatile = any(condition.is_volatile for condition in reader.conditions)
        if like:
            tests += (test for metric_filter in like.filters for test in metric_filter.tests)
            is_volatile |= like.admits_by_clock
        self._tracker: ContributionTracker = ContributionTracker(
            context, reader.entry, self._update_cells, measured, tests, is_volatile
        )

    @property
    def size(self) -> int:
        return len(self._tracker.entries)

    def close(self) -> None:
        self._tracker.close()

    def refresh(self, now: datetime, selected: Selected = None) -> None:
        self._tracker.refresh(now, selected)

    def cells(self, axes: Sequence[Axis]) -> Cells:
        """Return the groups along some of the pivot's axes. Along none, there is one group for the grand total."""
        reader, positions = self._reader, self._reader.positions(axes)
        if positions not in self._cells:
            self._cells[positions] = Cells(positions, [measure.new_accumulator for measure in reader.measures])
            self._cells[positions].change(reader.grouped(list(self._tracker.entries.values())), 1)
        return self._cells[positions]

    def instances(self) -> Iterator[Instance]:
        """Yield the instances that the pivot counts, newest first."""
        return filter(self._tracker.entries.__contains__, reversed(self.context.instances))

    def _update_cells(self, entries: Sequence[Key], sign: int) -> None:
        grouped = self._reader.grouped(entries) if self._cells else {}
        for cells in self._cells.values():
            cells.change(grouped, sign)


def key_order(key: Key) -> Key:
    """Return the sort key of a group, by which the empty member comes last."""
    return tuple((member is None, member) for member in key)


def shown_member(member: Any, axis: Axis, cube: Cube) -> Any:
    """Return a member as it is shown: a time bucket as its label, and any other as it is."""
    return bucket_label(member, axis.step, cube.zone) if axis.dimension.is_time and member else member


def _with_condition(read: Reading, condition: ShareCondition | None) -> Reading:
    if condition is None:
        return read
    return lambda instance, now: None if read(instance, now) is None else condition.holds(instance, now)


def _if_admitted(read: Reading, like: Aggregate | None) -> Reading:
    if not (like and (like.filters or like.period)):
        return read
    return lambda instance, now: read(instance, now) if like.admits(instance, now) else None


def member_reading(axis: Axis, cube: Cube, context: Context) -> Reading:
    """Return a function that reads an instance's member on an axis."""
    if axis.source and not axis.dimension.is_time:
        return reading_of(context, axis.source)
    bucket: Callable[[datetime], Any] = bucketing(axis.step, cube.zone)
    if axis.source:
        read = reading_of(context, axis.source)
        return lambda instance, now: (time := read(instance, now)) and bucket(time)
    if axis.dimension.id == CREATION:
        return lambda instance, _now: bucket(instance.created)
    return lambda instance, _now: instance.ended and bucket(instance.ended)
