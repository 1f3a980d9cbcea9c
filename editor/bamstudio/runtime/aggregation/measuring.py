"""This module aggregates one value of many instances, such that running stopwatches cost nothing as the clock moves."""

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
    """This pairs a function that reads a value of an instance with a factory of the accumulators that aggregate it."""

    read: Reading
    """This reads an instance's value in a form that only the accumulators from `new_accumulator` understand."""
    new_accumulator: Callable[[], Accumulator]
    new_for_ended: Callable[[], Accumulator]
    """This makes a simpler accumulator, which will do for ended instances, since their stopwatches have stopped."""


def plain_measuring(read: Reading, function: str, type_: Type | None, percentile: Decimal = Decimal(50)) -> Measuring:
    """Return the measuring of values that are aggregated just as they are read."""
    new_accumulator = partial(accumulator, function, type_, percentile)
    return Measuring(read, new_accumulator, new_accumulator)


def measuring(
    context: Context, member: Element, function: str, now: Callable[[], datetime], percentile: Decimal = Decimal(50)
) -> Measuring:
    """Return the reader and the accumulator factory that apply an aggregate function to one value of a context."""
    plain = plain_measuring(reading_of(context, member), function, member.value_type, percentile)
    if (stopwatch := context.stopwatches.get(member)) is None:
        return plain

    def read(instance: Instance, at: datetime) -> "timedelta | _Offset":
        offset = stopwatch.offset(instance.values, at)
        return stopwatch.read(instance.values, at) if offset is None else _Offset(offset)

    new_accumulator = partial(_StopwatchAccumulator, function, percentile, lambda: stopwatch.clock(now()))
    return Measuring(read, new_accumulator, plain.new_accumulator)


class _Offset(NamedTuple):
    """An offset is how far a running stopwatch is ahead of its clock. Unlike the stopwatch's value, it is constant."""

    duration: timedelta


class _StopwatchAccumulator(Accumulator):
    """This accumulator keeps fixed durations and the offsets of running stopwatches apart until it is read."""

    def __init__(self, function: str, percentile: Decimal, clock: Callable[[], timedelta]) -> None:
        super().__init__(function, Type.DURATION, percentile)
        self._durations, self._offsets = (accumulator(function, Type.DURATION, percentile) for _ in range(2))
        self._clock = clock

    def change(self, values: Sequence[Any], sign: int) -> None:
        super().change(values, sign)
        self._durations.change([value for value in values if not isinstance(value, _Offset)], sign)
        self._offsets.change([value.duration for value in values if isinstance(value, _Offset)], sign)

    def result(self) -> Any:
        return self._as_shown().result()

    def plus(self, evicted: Accumulator) -> Accumulator:
        return self._as_shown().plus(evicted)

    def digest(self) -> list[Any]:
        return self._as_shown().digest()

    def absorb(self, digest: list[Any]) -> None:
        self._durations.absorb(digest)
        self.count = self._durations.count + self._offsets.count

    def _as_shown(self) -> Accumulator:
        return self._durations.joined(self._offsets, self._clock()) if self._offsets.count else self._durations
