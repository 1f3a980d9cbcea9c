"""This module computes the value of an aggregated KPI."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

from sortedcontainers import SortedList

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import values_read
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.terms import Clock
from bamstudio.expressions.types import Date, Type
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.periods import EARLIEST, Bounds, KpiPeriod, instant_of, period_of
from bamstudio.runtime.aggregation.accumulators import Accumulator, accumulator
from bamstudio.runtime.aggregation.contributions import ContributionTracker, reading_of
from bamstudio.runtime.aggregation.filters import MetricFilter
from bamstudio.runtime.aggregation.measuring import Measuring, measuring
from bamstudio.runtime.aggregation.running_stopwatches import tests_in
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population


class Aggregate:
    """An aggregate holds the running totals of one aggregated KPI. It must be refreshed inside `exact_arithmetic`."""

    def __init__(self, element: Element, analysis: Analysis, population: Population) -> None:
        self.context = context = population.contexts[analysis.targets[element, fields.AGGREGATED_CONTEXT]]
        value, function = analysis.targets[element, fields.AGGREGATED_VALUE], element.get(fields.KPI_FUNCTION)
        condition = analysis.term(element, fields.SHARE_CONDITION)
        percentile = (
            written_values.typed(element, fields.PERCENTILE, Type.DECIMAL) if function == "bs:percentile" else 50
        )
        only_counts = function in ("count", "bs:share")
        self._read, self._new_totals = (
            Measuring(reading_of(context, value), partial(accumulator, function, Type.INTEGER))
            if only_counts
            else measuring(context, value, function, lambda: self._tracker.now, Decimal(percentile))
        )
        self.totals = self._new_totals()
        self.digest = self.totals.digest()
        """This summary stands in the totals for the instances that have been evicted."""
        self._condition = condition and compiled(condition, population, context.element)
        self._filters = [
            MetricFilter(child, analysis, population, context) for child in element.of_kind(kinds.METRIC_FILTER)
        ]
        self._window: _TimeWindow | None = None
        for time_filter in element.of_kind(kinds.TIME_FILTER):
            self._window = _TimeWindow(period_of(time_filter.children[0]), self.totals)
            self._read_time = reading_of(context, analysis.targets[time_filter, fields.DATED_VALUE])
        self._is_volatile = is_volatile = (
            any(metric_filter.reads_clock for metric_filter in self._filters)
            or any(
                read.context is not context.element and not read.flag(fields.IS_KEY) for read in values_read(condition)
            )
            or any(isinstance(term, Clock) for term in (condition.walk() if condition else ()))
        )
        measured = [] if only_counts else [value]
        tests = list(tests_in(condition)) if condition else []
        tests += (test for metric_filter in self._filters for test in metric_filter.tests)
        is_plain = not (condition or self._filters or self._window)
        update_totals = (self._window or self.totals).change
        entry_of = self._read if is_plain else self._entry
        self._tracker: ContributionTracker = ContributionTracker(
            context, entry_of, update_totals, measured, tests, is_volatile
        )

    def refresh(self, now: datetime) -> None:
        self._tracker.refresh(now)
        if self._window:
            self._window.move(now)

    def instances(self) -> Iterator[Instance]:
        """Yield the instances that counted at the last refresh, newest first."""
        entries, window = self._tracker.entries, self._window
        counted = (instance for instance in reversed(self.context.instances) if instance in entries)
        return (instance for instance in counted if window.holds(entries[instance])) if window else counted

    def needs(self, ended: Instance) -> bool:
        """Tell whether evicting an ended instance could make the value wrong, now or later."""
        if self._is_volatile or (entry := self._tracker.entries.get(ended)) is None:
            return self._is_volatile
        return self._window.may_hold(entry) if self._window else not self.totals.can_be_digested

    def keep_share_of(self, leaving: set[Instance]) -> None:
        """Add to the digest what instances contribute, before they are evicted.

        Call this right after a refresh, and only for instances that the aggregate does not need.
        """
        entries = self._tracker.entries
        if self._window is None and (values := [entries[instance] for instance in leaving if instance in entries]):
            evicted = self._new_totals()
            evicted.absorb(self.digest)
            evicted.change(values, 1)
            self.set_digest(evicted.digest())

    def set_digest(self, digest: list[Any]) -> None:
        """Restart the totals from a digest of evicted instances. A KPI with a time filter ignores this."""
        if self._window:
            return
        self.digest = digest
        self.totals = self._new_totals()
        self.totals.absorb(digest)
        self._tracker.restart(self.totals.change)

    def _entry(self, instance: Instance, now: datetime) -> Any:
        if (value := self._read(instance, now)) is None:
            return None
        for metric_filter in self._filters:
            if not metric_filter.passes(instance, now):
                return None
        if self._condition:
            try:
                value = bool(self._condition(instance, instance.values, now, now))
            except EVALUATION_ERRORS:
                return None
        if self._window is None:
            return value
        time = self._read_time(instance, now)
        if isinstance(time, Date):  # A date means that calendar day in the period's zone.
            time = instant_of(datetime(time.year, time.month, time.day), self._window.period.zone)
        return time and (time, instance.number, value)


class _TimeWindow:
    """A window keeps a KPI's entries in order of time, and keeps those inside its period in the totals."""

    def __init__(self, period: KpiPeriod, totals: Accumulator) -> None:
        self.period = period
        self._totals = totals
        self._entries = SortedList()
        self._bounds: Bounds = EARLIEST, EARLIEST

    def holds(self, entry: tuple[datetime, int, Any]) -> bool:
        return self._bounds[0] <= entry[0] < self._bounds[1]

    def may_hold(self, entry: tuple[datetime, int, Any]) -> bool:
        """Tell whether an entry is inside the period or could be later. Periods move only forwards."""
        return self._bounds[0] <= entry[0]

    def change(self, entries: Sequence[Any], sign: int) -> None:
        if sign > 0:
            self._entries.update(entries)
        else:
            for entry in entries:
                self._entries.remove(entry)
        self._totals.change([entry[2] for entry in entries if self.holds(entry)], sign)

    def move(self, now: datetime) -> None:
        old, new = self._bounds, self.period.bounds(now)
        for (start, end), (other_start, other_end), sign in ((old, new, -1), (new, old, 1)):
            for first, last in ((start, min(end, other_start)), (max(start, other_end), end)):
                if first < last:
                    self._totals.change([entry[2] for entry in self._entries.irange((first,), (last,))], sign)
        self._bounds = new
