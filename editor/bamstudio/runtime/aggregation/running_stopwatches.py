"""Which instances a move of the clock can affect, through one stopwatch that runs in them."""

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


class Test(NamedTuple):
    value: Element
    threshold: Any = None
    """The outcome changes only where the value meets this. With None, it may change anywhere."""


def tests_in(term: Term) -> Iterator[Test]:
    match term:
        case ValueRead(element=value):
            yield Test(value)
        case Application(
            arguments=(ValueRead(element=value), Constant(value=threshold))
            | (Constant(value=threshold), ValueRead(element=value))
        ) if term.name in COMPARISONS:
            yield Test(value, threshold)
        case _:
            for part in term.parts:
                yield from tests_in(part)


class Running:
    def __init__(self, stopwatch: Stopwatch, thresholds: Collection[timedelta | None]) -> None:
        self._stopwatch = stopwatch
        self._always_matters = None in thresholds
        self._thresholds = [each for each in thresholds if each is not None]
        self._drifting: set[Instance] = set()
        """Any move can affect these."""
        self._leads: dict[Instance, timedelta] = {}
        """Of the others."""
        self._by_lead = SortedList()

    def affected(self, before: datetime, now: datetime) -> Iterator[Instance]:
        yield from self._drifting
        if now < before:
            yield from self._leads
        elif self._by_lead:
            earlier, later = self._stopwatch.clock(before), self._stopwatch.clock(now)
            for threshold in self._thresholds:
                # In microseconds, since the difference of two durations can be too long for one.
                least, most = (_microseconds(threshold) - _microseconds(each) for each in (later, earlier))
                yield from (instance for *_, instance in self._by_lead.irange((least,), (most, inf)))

    def forget(self, instances: set[Instance]) -> None:
        self._drifting -= instances
        for instance in self._leads.keys() & instances:
            lead = self._leads.pop(instance)
            if self._thresholds:
                self._by_lead.remove(_ranked(instance, lead))

    def note(self, instances: Iterable[Instance], now: datetime) -> None:
        stopwatch, leads = self._stopwatch, {}
        for instance in instances:
            if instance.exists and instance.values[stopwatch.open] is not None:
                if self._always_matters or (lead := stopwatch.lead(instance.values, now)) is None:
                    self._drifting.add(instance)
                else:
                    leads[instance] = lead
        self._leads |= leads
        if self._thresholds:
            self._by_lead.update(_ranked(*each) for each in leads.items())


def _ranked(instance: Instance, lead: timedelta) -> tuple[int, int, Instance]:
    return _microseconds(lead), id(instance), instance


def _microseconds(length: timedelta) -> int:
    return length // timedelta.resolution
