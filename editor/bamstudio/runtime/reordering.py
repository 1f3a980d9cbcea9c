"""This module holds events for a while, and releases those of one producer in order of their sequence indicators."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from heapq import heappop, heappush
from typing import Any

from bamstudio.events.event import Event
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Date, Value
from bamstudio.runtime.agenda import RELEASES, Agenda

MEMORY = timedelta(minutes=5)
"""The last released indicator of a group is remembered for this long, so that late events can be refused."""

Rank = tuple[int, Any]


@dataclass(order=True, slots=True)
class Held:
    """This is an event that waits for its release. Held events sort by sequence indicator, and then by arrival."""

    rank: Rank
    arrival: int
    group: Hashable = field(compare=False)
    event: Event | None = field(compare=False)
    """This is the waiting event, or None once it has been released."""


class Reorderer:
    """A reorderer delays each event, so that those which belong before it in its group can still overtake it."""

    def __init__(self, delay: timedelta, agenda: Agenda, deliver: Callable[[Event], None]) -> None:
        self._delay = delay
        self._agenda = agenda
        self._deliver = deliver
        self._held: dict[Hashable, list[Held]] = {}
        self.last_released: OrderedDict[Hashable, tuple[Rank, datetime]] = OrderedDict()

    def hold(self, event: Event, group: Hashable, indicator: Value) -> None:
        """Hold an event for the delay. Raises `EvaluationError` if its indicator is empty or the event is too late."""
        if indicator is None:
            raise EvaluationError("the event's sequence indicator is empty")
        self._forget_idle_groups()
        rank = _rank(indicator)
        if group in self.last_released and rank < (released := self.last_released[group][0]):
            own, other = lexical.to_text(rank[1]), lexical.to_text(released[1])
            raise EvaluationError(
                f"the event is late: its sequence indicator is {own}, and {other} was already released"
            )
        held = Held(rank, self._agenda.arrivals + 1, group, event)
        heappush(self._held.setdefault(group, []), held)
        self._agenda.after(self._delay, RELEASES, self.release, held)

    def resume(self, last_released: OrderedDict[Hashable, tuple[Rank, datetime]]) -> None:
        """Rebuild the held events from the agenda, after that has been restored to an earlier state."""
        self.last_released, self._held = last_released, {}
        for held in self._agenda.waiting(RELEASES):
            if held.event is not None:
                heappush(self._held.setdefault(held.group, []), held)

    def release_all(self) -> None:
        for held in self._agenda.withdraw(RELEASES):
            self.release(held)

    def release(self, due: Held) -> None:
        """Deliver an event whose delay is over, after all held events of its group that belong before it."""
        while due.event is not None:
            waiting = self._held[due.group]
            first = heappop(waiting)
            if not waiting:
                del self._held[due.group]
            self.last_released[due.group] = first.rank, self._agenda.clock
            self.last_released.move_to_end(due.group)
            event, first.event = first.event, None
            assert event is not None
            self._deliver(event)

    def _forget_idle_groups(self) -> None:
        while self.last_released and self._agenda.clock - next(iter(self.last_released.values()))[1] >= MEMORY:
            self.last_released.popitem(last=False)


def _rank(indicator: Value) -> Rank:
    if type(indicator) is int:
        return 0, indicator
    if isinstance(indicator, datetime) and not isinstance(indicator, Date):
        return 1, temporal.zoned(indicator)
    return 2, lexical.to_text(indicator)
