"""This module says what an ended instance contributes to an aggregate for good, so that it can leave memory."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from bamstudio.model.periods import EARLIEST, Fixed, Rolling
from bamstudio.runtime.aggregation.aggregates import Aggregate
from bamstudio.runtime.instances import Instance

_RANGE_TESTS = {
    "greaterThan": (True, None),
    "greaterThanOrEquals": (False, None),
    "lessThan": (None, False),
    "lessThanOrEquals": (None, True),
    "equals": (False, True),
}
"""This says for each test whether its range starts and ends just after the operand, just before it, or not at all."""
_MONTH_END_SLACK = timedelta(days=2)
"""A month before 30 March, 01:00 is earlier than a month before 29 March, 23:00, so such a period can move back."""

FinalEntry = tuple[Any, Any]
"""A final entry is a value and its place, which is a time or a filtered value, or None if there are no limits.

The value counts whenever the place is within the aggregate's limits.
"""


class Limit(NamedTuple):
    """A limit is one end of a range of places. It lies just before a value, or just after it."""

    value: Any
    is_after: bool = False


class FinalEntries:
    """This class tells the part of an aggregate's tests that moves with the clock from the part that does not.

    Its methods must be called inside `exact_arithmetic`.
    """

    def __init__(self, aggregate: Aggregate) -> None:
        self._aggregate, period = aggregate, aggregate.period
        moving = [metric_filter for metric_filter in aggregate.filters if metric_filter.reads_clock]
        self._fixed_filters = [metric_filter for metric_filter in aggregate.filters if not metric_filter.reads_clock]
        self._moving_period = None if isinstance(period, Fixed) else period
        is_one_range = not self._moving_period and all(
            metric_filter.operator in _RANGE_TESTS and metric_filter.value is moving[0].value
            for metric_filter in moving
        )
        self.range_filters = moving if is_one_range else []
        condition = aggregate.condition
        self._needs_clock = (condition and condition.reads_clock) or (bool(moving) and not is_one_range)
        self._values_of_others = condition.values_of_others if condition else []
        self.has_limits = bool(self._moving_period or self.range_filters)

    def not_final(self, ended: list[Instance], now: datetime) -> list[Instance]:
        """Return those of some ended instances for which no entry can stand from now on."""
        aggregate = self._aggregate
        if not (self._needs_clock or self._values_of_others):
            return []
        earliest = self.earliest(now)
        return [
            instance
            for instance in ended
            if (self._needs_clock or self._reads_active(instance))
            and aggregate.measuring.read(instance, now) is not None
            and self._place(instance, now, earliest)
        ]

    def entries(self, instances: list[Instance], now: datetime) -> dict[int, FinalEntry]:
        """Return the entries of final instances by their numbers, leaving out those that will never count."""
        entries, earliest, tested = {}, self.earliest(now), self._aggregate.tested
        takes_all = not (self._aggregate.filters or self._aggregate.period)
        for instance in instances:
            place = (None,) if takes_all else self._place(instance, now, earliest)
            if place and (value := tested(instance, now)) is not None:
                entries[instance.number] = value, place[0]
        return entries

    def limits(self, now: datetime) -> tuple[list[Limit], list[Limit]] | None:
        """Return the lower and the upper limits of the places that count now, or None if no place does."""
        if self._moving_period:
            start, end = self._moving_period.bounds(now)
            return [Limit(start)], [Limit(end)]
        limits: tuple[list[Limit], list[Limit]] = [], []
        for metric_filter in self.range_filters:
            if not (operands := metric_filter.operands_at(now)):
                return None
            for side, is_after in zip(limits, _RANGE_TESTS[metric_filter.operator], strict=True):
                if is_after is not None:
                    side.append(Limit(operands[0], is_after))
        return limits

    def earliest(self, now: datetime) -> datetime | None:
        """Return the time before which no entry will ever count again, if the aggregate has a period that moves."""
        if not (period := self._moving_period):
            return None
        start = period.bounds(now)[0]
        can_move_back = isinstance(period, Rolling) and isinstance(period.duration, relativedelta)
        return start - min(_MONTH_END_SLACK, start - EARLIEST) if can_move_back else start

    def _reads_active(self, ended: Instance) -> bool:
        return any(holder and holder.is_active for holder in map(ended.holder_of, self._values_of_others))

    def _place(self, ended: Instance, now: datetime, earliest: datetime | None) -> tuple[Any] | None:
        """Return the instance's place as a tuple of one, or None if the filters will never let it count."""
        aggregate = self._aggregate
        for metric_filter in self._fixed_filters:
            if not metric_filter.passes(ended, now):
                return None
        if period := aggregate.period:
            if (time := aggregate.time_of(ended, now)) is None or (earliest and time < earliest):
                return None
            if not isinstance(period, Fixed):
                return (time,)
            if not period.start <= time < period.end:
                return None
        if self.range_filters:
            place = self.range_filters[0].read(ended, now)
            return None if place is None else (place,)
        return (None,)
