"""This module finds the instances whose contribution a move of the clock can change through a running stopwatch."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from math import inf
from typing import Any, NamedTuple

from sortedcontainers import SortedList

from bamstudio.analysis.reads import ValueRead
from bamstudio.expressions.parser import COMPARISONS
from bamstudio.expressions.terms import Application, Constant, Term
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.stopwatches import Stopwatch


class ValueTest(NamedTuple):
    """A value test says that a filter, a condition or an axis depends on a value, and at which threshold."""

    value: Element
    threshold: Any = None
    """This is the only point at which the test's result can change. With None, it may change anywhere."""


def tests_in(term: Term) -> Iterator[ValueTest]:
    """Yield a test for each value that a term reads, with a threshold where it is compared with a constant."""
    match term:
        case ValueRead(element=value):
            yield ValueTest(value)
        case Application(
            arguments=(ValueRead(element=value), Constant(value=threshold))
            | (Constant(value=threshold), ValueRead(element=value))
        ) if term.name in COMPARISONS:
            yield ValueTest(value, threshold)
        case _:
            for part in term.parts:
                yield from tests_in(part)


class RunningStopwatches:
    """This is an index of the instances in which one stopwatch runs, ordered by when it reaches the thresholds."""

    def __init__(self, stopwatch: Stopwatch, thresholds: Collection[timedelta | None]) -> None:
        self._stopwatch = stopwatch
        self._always_matters = None in thresholds
        self._thresholds = [threshold for threshold in thresholds if threshold is not None]
        self._always_affected: set[Instance] = set()
        """Any move of the clock can affect these instances."""
        self._offsets: dict[Instance, timedelta] = {}
        """This maps the other instances to the offset of their stopwatch from its clock."""
        self._by_offset = SortedList()

    def affected(self, before: datetime, now: datetime) -> Iterator[Instance]:
        """Yield the instances that a move of the clock from `before` to `now` may affect."""
        yield from self._always_affected
        if now < before:
            yield from self._offsets
        elif self._by_offset:
            earlier, later = self._stopwatch.clock(before), self._stopwatch.clock(now)
            for threshold in self._thresholds:
                # In microseconds, since the difference of two durations can be too long for one.
                low, high = (_microseconds(threshold) - _microseconds(clock) for clock in (later, earlier))
                yield from (instance for *_, instance in self._by_offset.irange((low,), (high, inf)))

    def forget(self, instances: set[Instance]) -> None:
        self._always_affected -= instances
        for instance in self._offsets.keys() & instances:
            offset = self._offsets.pop(instance)
            if self._thresholds:
                self._by_offset.remove(_ranked(instance, offset))

    def track(self, instances: Iterable[Instance], now: datetime) -> None:
        """Add those of the instances in which the stopwatch is running."""
        stopwatch, offsets = self._stopwatch, {}
        for instance in instances:
            if instance.exists and instance.values[stopwatch.open] is not None:
                if self._always_matters or (offset := stopwatch.offset(instance.values, now)) is None:
                    self._always_affected.add(instance)
                else:
                    offsets[instance] = offset
        self._offsets |= offsets
        if self._thresholds:
            self._by_offset.update(_ranked(*pair) for pair in offsets.items())


def _ranked(instance: Instance, offset: timedelta) -> tuple[int, int, Instance]:
    return _microseconds(offset), id(instance), instance


def _microseconds(duration: timedelta) -> int:
    return duration // timedelta.resolution
