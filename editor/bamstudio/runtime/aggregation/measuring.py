"""This module aggregates one value of many instances, such that running stopwatches cost nothing as the clock moves."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from bamstudio.analysis.aggregates import Measure
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.runtime.aggregation.accumulators import Accumulator, accumulator
from bamstudio.runtime.aggregation.contributions import Reading, reading_of
from bamstudio.runtime.aggregation.rule_readings import rule_reading
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.stopwatches import Stopwatch

OPEN_CASES = Measure("@open", "open cases", "count", None)
"""This measure counts the cases that have not been closed."""


class Measuring(NamedTuple):
    """This pairs a function that reads a value of an instance with a factory of the accumulators that aggregate it."""

    read: Reading
    """This reads an instance's value in a form that only the accumulators from `new_accumulator` understand."""
    new_accumulator: Callable[[], Accumulator]
    new_for_ended: Callable[[], Accumulator]
    """This makes a simpler accumulator, which will do for ended instances, since their stopwatches have stopped."""


def measuring(context: Context, measure: Measure, now: Callable[[], datetime]) -> Measuring:
    """Return the reader and the accumulator factory of a measure. The reader does not apply a share's condition."""
    function, source = measure.function, measure.source
    type_ = source.value_type if source and not measure.only_counts else Type.INTEGER
    new_plain = partial(accumulator, function, type_, measure.percentile)
    if measure is OPEN_CASES:
        return Measuring(lambda case, at: None if case.ended or case.closed_at(at) else True, new_plain, new_plain)
    if source is None:
        return Measuring(lambda _instance, _now: True, new_plain, new_plain)
    if of_rule := rule_reading(context, measure):
        return Measuring(of_rule, new_plain, new_plain)
    read, stopwatch = reading_of(context, source), context.stopwatches.get(source)
    new_accumulator: Callable[[], Accumulator] = new_plain
    if stopwatch and not measure.only_counts:
        read = _offset_reading(stopwatch)
        new_accumulator = partial(_StopwatchAccumulator, function, measure.percentile, lambda: stopwatch.clock(now()))
    if stopwatch and measure.only_stopped:
        read = _once_stopped(read, stopwatch)
    return Measuring(_once_started(read, context, source) if measure.only_started else read, new_accumulator, new_plain)


def _offset_reading(stopwatch: Stopwatch) -> Reading:
    def read(instance: Instance, at: datetime) -> "timedelta | _Offset":
        offset = stopwatch.offset(instance.values, at)
        return stopwatch.read(instance.values, at) if offset is None else _Offset(offset)

    return read


def _once_started(read: Reading, context: Context, member: Element) -> Reading:
    """Return a reading that is empty until a stopwatch has started.

    A store's instances can be older than the note of starts. Their stopwatches have started if they run or show time.
    """
    stopwatch, (noted, _) = context.stopwatches[member], context.layout.auxiliary[f"{member.id}/started"]

    def read_started(instance: Instance, at: datetime) -> Any:
        values = instance.values
        return read(instance, at) if values[noted] or values[stopwatch.open] or values[stopwatch.total] else None

    return read_started


def _once_stopped(read: Reading, stopwatch: Stopwatch) -> Reading:
    """Return a reading that is empty while a stopwatch runs, and if it ran until its instance ended."""
    running, unfinished = stopwatch.open, stopwatch.unfinished
    assert unfinished is not None
    return lambda instance, at: None if instance.values[running] or instance.values[unfinished] else read(instance, at)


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

    def minus(self, parts: Iterable[Accumulator]) -> Accumulator | None:
        return self._as_shown().minus(parts)

    def digest(self) -> list[Any]:
        return self._as_shown().digest()

    def absorb(self, digest: list[Any]) -> None:
        self._durations.absorb(digest)
        self.count = self._durations.count + self._offsets.count

    def _as_shown(self) -> Accumulator:
        return self._durations.joined(self._offsets, self._clock()) if self._offsets.count else self._durations
