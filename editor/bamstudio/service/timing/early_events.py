"""This module lets an event that found no instance wait a moment for the event that creates it."""

from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from bamstudio.events.event import Event
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Fate

_MAX_WAITING = 10_000
_MAX_IN_A_GROUP = 100
_UNMATCHED, _ALSO_FILTERED = int(Fate.UNMATCHED), Fate.UNMATCHED | Fate.FILTERED


@dataclass(eq=False)
class EarlyEvent:
    """An early event has found no instance, and so has changed nothing. It is counted under its `fate` meanwhile."""

    event: Event
    time: datetime | None
    """This is the event's own time. The engine gives the event the time of its clock if it has none."""
    expires: datetime
    fate: int
    group: Hashable = None


class EarlyEvents:
    """This class delivers events to an engine, and delivers unmatched ones again when their instance is created."""

    def __init__(self, engine: Engine, wait: timedelta) -> None:
        self._engine, self._wait = engine, wait
        self._by_age: deque[EarlyEvent] = deque()
        self._by_group: dict[Hashable, dict[EarlyEvent, None]] = {}

    @property
    def waiting(self) -> list[EarlyEvent]:
        self._expire()
        return [early for group in self._by_group.values() for early in group]

    def deliver(self, event: Event) -> None:
        engine = self._engine
        admitted, time = engine.population.admitted, event.time
        # Reordering puts events in sequence itself, and their fates are known only later.
        if (fate := self._delivered(event)) and self._wait and not engine.reorderer:
            self.add(EarlyEvent(event, time, engine.now + self._wait, fate))
        elif self._by_group and engine.population.admitted > admitted:
            self._retry(event)

    def add(self, early: EarlyEvent) -> None:
        early.group = self._group_of(early.event)
        self._expire()
        if len(group := self._by_group.setdefault(early.group, {})) < _MAX_IN_A_GROUP:
            group[early] = None
            self._by_age.append(early)

    def _delivered(self, event: Event) -> int:
        """Deliver an event, and return the bits of its fate if it was unmatched, or else 0."""
        tally = self._engine.tally
        unmatched, also_filtered = tally[_UNMATCHED], tally[_ALSO_FILTERED]
        self._engine.deliver(event)
        return (
            _UNMATCHED
            if tally[_UNMATCHED] > unmatched
            else _ALSO_FILTERED
            if tally[_ALSO_FILTERED] > also_filtered
            else 0
        )

    def _retry(self, creator: Event) -> None:
        self._expire()
        group = self._group_of(creator)
        keys = {group, None, *([group[:1]] if isinstance(group, tuple) else ())}
        waiting = (early for key in keys for early in self._by_group.get(key, ()))
        start = creator.time or self._engine.now
        for early in sorted(waiting, key=lambda early: (early.time or start, early.event.line)):
            if early.time and early.time < start:
                continue
            early.event.time = early.time
            self._engine.tally[early.fate] -= 1
            early.fate = self._delivered(early.event)
            if not early.fate:
                self._remove(early)

    def _group_of(self, event: Event) -> Hashable:
        """Return the root context and the root key that the event names, as far as its correlation shows them."""
        with suppress(*EVALUATION_ERRORS), exact_arithmetic():
            place = self._engine.program.place_in_sequence(event, self._engine.now)
            return place and place[0]
        return None

    def _expire(self) -> None:
        by_age, now = self._by_age, self._engine.now
        while by_age and (by_age[0].expires < now or len(by_age) >= _MAX_WAITING):
            self._remove(by_age.popleft())

    def _remove(self, early: EarlyEvent) -> None:
        group = self._by_group.get(early.group, {})
        group.pop(early, None)
        if not group:
            self._by_group.pop(early.group, None)
