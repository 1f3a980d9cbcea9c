"""Aggregates one value of many instances, such that running stopwatches cost nothing as the clock moves."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.accumulators import Accumulator, accumulator
from bamstudio.runtime.aggregation.contributions import Reading, reading_of
from bamstudio.runtime.instances import Context, Instance


class Measuring(NamedTuple):
    read: Reading
    """What it gives is only for those accumulators."""
    new_accumulator: Callable[[], Accumulator]


def measuring(
    context: Context, member: Element, function: str, now: Callable[[], datetime], percentile: Decimal = Decimal(50)
) -> Measuring:
    plain = Measuring(reading_of(context, member), partial(accumulator, function, member.value_type, percentile))
    if (stopwatch := context.stopwatches.get(member)) is None:
        return plain

    def read(instance: Instance, at: datetime) -> "timedelta | _Lead":
        lead = stopwatch.lead(instance.values, at)
        return stopwatch.read(instance.values, at) if lead is None else _Lead(lead)

    return Measuring(read, partial(_OfStopwatches, function, percentile, lambda: stopwatch.clock(now())))


class _Lead(NamedTuple):
    """Of a running stopwatch over its clock. Unlike what the stopwatch shows, it stays the same."""

    length: timedelta


class _OfStopwatches(Accumulator):
    def __init__(self, function: str, percentile: Decimal, clock: Callable[[], timedelta]) -> None:
        super().__init__(function, Type.DURATION, percentile)
        self._lengths, self._leads = (accumulator(function, Type.DURATION, percentile) for _ in range(2))
        self._clock = clock

    def change(self, values: Sequence[Any], sign: int) -> None:
        super().change(values, sign)
        self._lengths.change([each for each in values if not isinstance(each, _Lead)], sign)
        self._leads.change([each.length for each in values if isinstance(each, _Lead)], sign)

    def result(self) -> Any:
        return self._as_shown().result()

    @property
    def can_be_digested(self) -> bool:
        return self._lengths.can_be_digested

    def digest(self) -> list[Any]:
        return self._as_shown().digest()

    def absorb(self, digest: list[Any]) -> None:
        self._lengths.absorb(digest)
        self.count = self._lengths.count + self._leads.count

    def _as_shown(self) -> Accumulator:
        return self._lengths.joined(self._leads, self._clock()) if self._leads.count else self._lengths
