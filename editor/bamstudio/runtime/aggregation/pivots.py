"""This module computes the cells of a cube: its instances grouped along some axes, with measures for each group."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import Any

from bamstudio.analysis.cubes import CREATION, Axis, Cube, Measure
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.aggregation.accumulators import Accumulator, accumulator
from bamstudio.runtime.aggregation.contributions import ContributionTracker, Reading, reading_of
from bamstudio.runtime.aggregation.measuring import Measuring, measuring
from bamstudio.runtime.aggregation.running_stopwatches import ValueTest
from bamstudio.runtime.aggregation.time_buckets import bucket_label, bucketing
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.population import Population

Key = tuple[Any, ...]
"""A key names a group by its member on each of some axes. Instances whose value is empty form the member None."""
Slice = tuple[tuple[Axis, Any], ...]
"""A slice selects the instances that have the given member on each of the given axes."""


class Cells:
    """Cells hold the measures of each group along one choice of a pivot's axes."""

    def __init__(self, positions: Sequence[int], measures: Sequence[Measuring]) -> None:
        self.groups: dict[Key, list[Accumulator]] = {}
        self._sizes: dict[Key, int] = defaultdict(int)
        self._positions = positions
        self._measures = measures

    def results(self, key: Key) -> list[Any]:
        return [totals.result() for totals in self.groups.get(key) or self._fresh()]

    def digest(self) -> dict[Key, list[list[Any]]]:
        return {key: [total.digest() for total in totals] for key, totals in self.groups.items()}

    def absorb(self, digest: dict[Key, list[list[Any]]]) -> None:
        """Add the digest of other cells, whose instances are kept elsewhere."""
        for key, digests in digest.items():
            for totals, own in zip(self.groups.setdefault(key, self._fresh()), digests, strict=True):
                totals.absorb(own)

    def change(self, by_full_key: dict[Key, list[Key]], sign: int) -> None:
        grouped: dict[Key, list[Key]] = defaultdict(list)
        for full_key, rows in by_full_key.items():
            grouped[tuple([full_key[position] for position in self._positions])] += rows
        for key, rows in grouped.items():
            self._sizes[key] += sign * len(rows)
            if not self._sizes[key]:
                del self._sizes[key], self.groups[key]
                continue
            if key not in self.groups:
                self.groups[key] = self._fresh()
            for position, totals in enumerate(self.groups[key], -len(self._measures)):
                totals.change([value for value in map(itemgetter(position), rows) if value is not None], sign)

    def _fresh(self) -> list[Accumulator]:
        return [measure.new_accumulator() for measure in self._measures]


class Pivot:
    """A pivot groups a cube's instances along some axes, and keeps the groups' measures up to date incrementally."""

    def __init__(
        self, cube: Cube, population: Population, axes: Sequence[Axis], measures: Sequence[Measure], within: Slice = ()
    ) -> None:
        self.context = context = population.contexts[cube.context]
        self._axes = axes
        self._measures = list(map(self._measuring, measures))
        self._cells: dict[tuple[int, ...], Cells] = {}
        self._within = [(_member_reading(axis, cube, context), member) for axis, member in within]
        self._readings = [_member_reading(axis, cube, context) for axis in axes]
        self._readings += [measure.read for measure in self._measures]
        measured = [measure.source for measure in measures if measure.source]
        tests = [ValueTest(axis.source) for axis in (*axes, *dict(within)) if axis.source]
        self._tracker = ContributionTracker(context, self._entry, self._update_cells, measured, tests)

    @property
    def size(self) -> int:
        return len(self._tracker.entries)

    def close(self) -> None:
        self._tracker.close()

    def refresh(self, now: datetime, created_after: datetime = BEFORE_TIME) -> None:
        self._tracker.refresh(now, created_after)

    def cells(self, axes: Sequence[Axis]) -> Cells:
        """Return the groups along some of the pivot's axes. Along none, there is one group for the grand total."""
        positions = tuple(map(self._axes.index, axes))
        if positions not in self._cells:
            self._cells[positions] = Cells(positions, self._measures)
            self._cells[positions].change(self._grouped(list(self._tracker.entries.values())), 1)
        return self._cells[positions]

    def instances(self) -> Iterator[Instance]:
        """Yield the instances that the pivot counts, newest first."""
        return filter(self._tracker.entries.__contains__, reversed(self.context.instances))

    def _measuring(self, measure: Measure) -> Measuring:
        if measure.source is None:
            return Measuring(lambda _instance, _now: True, partial(accumulator, measure.function, None))
        return measuring(self.context, measure.source, measure.function, lambda: self._tracker.now)

    def _entry(self, instance: Instance, now: datetime) -> Key | None:
        for read, member in self._within:
            if read(instance, now) != member:
                return None
        return tuple([read(instance, now) for read in self._readings])

    def _update_cells(self, entries: Sequence[Key], sign: int) -> None:
        grouped = self._grouped(entries) if self._cells else {}
        for cells in self._cells.values():
            cells.change(grouped, sign)

    def _grouped(self, entries: Sequence[Key]) -> dict[Key, list[Key]]:
        grouped, axis_count = defaultdict(list), len(self._axes)
        for entry in entries:
            grouped[entry[:axis_count]].append(entry)
        return grouped


def key_order(key: Key) -> Key:
    """Return the sort key of a group, by which the empty member comes last."""
    return tuple((member is None, member) for member in key)


def shown_member(member: Any, axis: Axis, cube: Cube) -> Any:
    """Return a member as it is shown: a time bucket as its label, and any other as it is."""
    return bucket_label(member, axis.step, cube.zone) if axis.dimension.is_time and member else member


def _member_reading(axis: Axis, cube: Cube, context: Context) -> Reading:
    if axis.source and not axis.dimension.is_time:
        return reading_of(context, axis.source)
    bucket: Callable[[datetime], Any] = bucketing(axis.step, cube.zone)
    if axis.source:
        read = reading_of(context, axis.source)
        return lambda instance, now: (time := read(instance, now)) and bucket(time)
    if axis.dimension.id == CREATION:
        return lambda instance, _now: bucket(instance.created)
    return lambda instance, _now: instance.ended and bucket(instance.ended)
