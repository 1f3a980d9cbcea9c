"""This module computes the value of an aggregated KPI, or of one figure of a rule."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, Protocol

from sortedcontainers import SortedList

from bamstudio.analysis.aggregates import Measure, measure_of
from bamstudio.analysis.analysis import Analysis
from bamstudio.expressions.types import Date
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.periods import EARLIEST, Bounds, Fixed, KpiPeriod, instant_of, period_of
from bamstudio.runtime.aggregation.accumulators import Accumulator
from bamstudio.runtime.aggregation.contributions import ContributionTracker, Selected, reading_of
from bamstudio.runtime.aggregation.filters import MetricFilter
from bamstudio.runtime.aggregation.measuring import measuring
from bamstudio.runtime.aggregation.share_conditions import ShareCondition
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population


class EvictedShare(Protocol):
    """This is what the instances that a service has evicted from memory contribute to one aggregate."""

    @property
    def count(self) -> int:
        """Return how many of the instances counted when the totals were last asked for."""

    def totals_at(self, now: datetime) -> Accumulator:
        """Return the totals of the instances that count at this time."""

    def newest(self) -> list[int]:
        """Return the numbers of the newest instances that count, as many as a table shows."""


class Aggregate:
    """An aggregate holds the running totals of one measure. It must be refreshed inside `exact_arithmetic`."""

    def __init__(
        self,
        measure: Measure,
        population: Population,
        filters: Sequence[MetricFilter] = (),
        period: KpiPeriod | None = None,
        dated: Element | None = None,
    ) -> None:
        """Aggregate the instances that pass the filters, and whose `dated` value is within the period."""
        assert measure.source
        self.context = context = population.context_of(measure.source)
        self.measuring = measuring(context, measure, lambda: self._tracker.now)
        self.measure, self.function = measure, measure.function
        self.measured = None if measure.only_counts else measure.source
        self.totals = self.measuring.new_accumulator()
        """These are the totals of the instances in memory."""
        self.evicted: EvictedShare | None = None
        self._read = self.measuring.read
        self.condition = condition = measure.condition and ShareCondition(
            measure.condition, population, context.element
        )
        self.filters, self.period = filters, period
        self._window = period and _TimeWindow(period, self.totals)
        self._bounds = period and lru_cache(1)(period.bounds)
        if dated:
            self._read_time = reading_of(context, dated)
        is_volatile = any(metric_filter.reads_clock for metric_filter in filters) or (
            condition and condition.is_volatile
        )
        tests = [test for part in (condition, *filters) if part for test in part.tests]
        self._tracker: ContributionTracker = ContributionTracker(
            context,
            self._entry if condition or filters or period else self._read,
            (self._window or self.totals).change,
            [self.measured] if self.measured else [],
            tests,
            bool(is_volatile),
        )

    def start_from(self, twin: "Aggregate") -> None:
        """Take over what another aggregate of the same KPI has read. Call this before the first refresh."""
        self._tracker.start_from(twin._tracker)

    def refresh(self, now: datetime, selected: Selected = None) -> None:
        self._tracker.refresh(now, selected)
        if self._window:
            self._window.move(now)

    def instances(self) -> Iterator[Instance]:
        """Yield the instances that counted at the last refresh, newest first."""
        entries, window = self._tracker.entries, self._window
        counted = (instance for instance in reversed(self.context.instances) if instance in entries)
        return (instance for instance in counted if window.holds(entries[instance])) if window else counted

    @property
    def count(self) -> int:
        """Return how many instances counted at the last reading, in memory or not."""
        return self.totals.count + (self.evicted.count if self.evicted else 0)

    def all_totals(self) -> Accumulator:
        """Return the totals as of the last refresh, with those of the evicted instances."""
        return self.totals.plus(self.evicted.totals_at(self._tracker.now)) if self.evicted else self.totals

    def tested(self, instance: Instance, now: datetime) -> Any:
        """Return what the instance contributes if it passes the filters, or None if it has nothing to contribute."""
        if (value := self._read(instance, now)) is None or not self.condition:
            return value
        return self.condition.holds(instance, now)

    def admits(self, instance: Instance, now: datetime) -> bool:
        """Tell whether an instance passes the filters and is within the period. This leaves the totals alone."""
        if not all(metric_filter.passes(instance, now) for metric_filter in self.filters):
            return False
        if not self._bounds:
            return True
        time, (start, end) = self.time_of(instance, now), self._bounds(now)
        return time is not None and start <= time < end

    @property
    def admits_by_clock(self) -> bool:
        """Tell whether the clock alone can change which instances are admitted, even ended ones."""
        period_moves = bool(self.period) and not isinstance(self.period, Fixed)
        return period_moves or any(metric_filter.reads_clock for metric_filter in self.filters)

    def time_of(self, instance: Instance, now: datetime) -> datetime | None:
        """Return the instant by which the instance is inside the period or outside it."""
        time: datetime | None = self._read_time(instance, now)
        if isinstance(time, Date) and self.period:  # A date means that calendar day in the period's zone.
            return instant_of(datetime(time.year, time.month, time.day), self.period.zone)
        return time

    def _entry(self, instance: Instance, now: datetime) -> Any:
        if (value := self._read(instance, now)) is None:
            return None
        for metric_filter in self.filters:
            if not metric_filter.passes(instance, now):
                return None
        if self.condition and (value := self.condition.holds(instance, now)) is None:
            return None
        if self._window is None:
            return value
        time = self._read_time(instance, now)
        if isinstance(time, Date):
            time = self.time_of(instance, now)
        return time and (time, instance.number, value)


def kpi_aggregate(element: Element, analysis: Analysis, population: Population) -> Aggregate:
    """Return the aggregate that a KPI's definition describes."""
    context = population.contexts[analysis.targets[element, fields.AGGREGATED_CONTEXT]]
    filters = [MetricFilter(child, analysis, population, context) for child in element.of_kind(kinds.METRIC_FILTER)]
    period = dated = None
    for time_filter in element.of_kind(kinds.TIME_FILTER):
        period, dated = period_of(time_filter.children[0]), analysis.targets[time_filter, fields.DATED_VALUE]
    return Aggregate(measure_of(element, analysis), population, filters, period, dated)


class _TimeWindow:
    """A window keeps a KPI's entries in order of time, and keeps those inside its period in the totals."""

    def __init__(self, period: KpiPeriod, totals: Accumulator) -> None:
        self._period = period
        self._totals = totals
        self._entries = SortedList()
        self._bounds: Bounds = EARLIEST, EARLIEST

    def holds(self, entry: tuple[datetime, int, Any]) -> bool:
        return self._bounds[0] <= entry[0] < self._bounds[1]

    def change(self, entries: Sequence[Any], sign: int) -> None:
        if sign > 0:
            self._entries.update(entries)
        else:
            for entry in entries:
                self._entries.remove(entry)
        self._totals.change([entry[2] for entry in entries if self.holds(entry)], sign)

    def move(self, now: datetime) -> None:
        old, new = self._bounds, self._period.bounds(now)
        for (start, end), (other_start, other_end), sign in ((old, new, -1), (new, old, 1)):
            for first, last in ((start, min(end, other_start)), (max(start, other_end), end)):
                if first < last:
                    self._totals.change([entry[2] for entry in self._entries.irange((first,), (last,))], sign)
        self._bounds = new
