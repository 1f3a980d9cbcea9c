"""An engine with all that it has been through, so that it can go back to any moment and say what happened in it."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from operator import itemgetter

import msgspec

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.replay.inputs import End
from bamstudio.runtime.checkpoints import Checkpoint
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.runtime.population import Journal
from bamstudio.runtime.trace import TraceStep
from bamstudio.simulator.value_history import ValueHistory

_SECONDS_BETWEEN_CHECKPOINTS = 0.04
_WORK_PER_CHECKPOINT = 12
"""With many instances a checkpoint is slow and large, so this many times as much work comes between two."""
_first = itemgetter(0)


class Moment(msgspec.Struct, gc=False):
    clock: datetime
    action: Event | End | None
    """None for timers that changed something."""
    fate: Fate | None = None
    """None while an event is held, or waits for a retry."""


class Timeline:
    def __init__(self, driver: ClockDriver) -> None:
        self.engine = engine = driver.engine
        self._driver = driver
        self.history = ValueHistory()
        self.moments: list[Moment] = []
        self.alerts: list[tuple[int, Event]] = []
        self.failures: list[tuple[int, Failure]] = []
        self.position = 0
        """How many of the moments the engine's state includes."""
        self._head: Checkpoint | None = None
        """The latest state, while an earlier one is on show."""
        self._checkpoints = [(0, engine.checkpoint())]
        self._next_checkpoint = time.process_time() + _SECONDS_BETWEEN_CHECKPOINTS
        self._undecided: dict[int, Moment] = {}
        self._has_news = False
        self._traces: dict[int, list[TraceStep]] = {}
        engine.on_commit, engine.on_fate = self._record, self._decide

    @property
    def is_rewound(self) -> bool:
        return self._head is not None

    def act(self, action: Event | End) -> None:
        """At the clock. Raises `InputError` for an instance that cannot be ended."""
        assert self.engine.clock
        moment = self._undecided[id(action)] = Moment(self.engine.clock, action)
        try:
            self._perform(action)
        finally:
            if isinstance(action, End):
                del self._undecided[id(action)]
        self._close(moment)

    def advance(self, instant: datetime) -> bool:
        """To an instant with nothing due before it. Tells whether that made a moment."""
        self._has_news = False
        self._driver.advance(instant)
        if is_moment := bool(self._has_news or self.engine.failures):
            self._close(Moment(instant, None))
        return is_moment

    def keep_up(self) -> None:
        """To be called now and then as moments are added."""
        start = time.process_time()
        if start > self._next_checkpoint and self._checkpoints[-1][0] < self.position and not self.is_rewound:
            self._checkpoints.append((self.position, self.engine.checkpoint()))
            cost = time.process_time() - start
            self._next_checkpoint = start + max(_SECONDS_BETWEEN_CHECKPOINTS, _WORK_PER_CHECKPOINT * cost)

    def seek(self, position: int) -> None:
        position = max(0, min(position, len(self.moments)))
        if position < len(self.moments):
            self._head = self._head or self.engine.checkpoint()
            self._go_to(position)
        elif self._head:
            self._head.restore()
            self._head = None
        self.position = position

    def cut(self) -> list[Moment]:
        """Make the state on show the latest, and give the moments that came after it."""
        later = self.moments[self.position :]
        del self.moments[self.position :]
        for outputs in (self.alerts, self.failures):
            del outputs[bisect_left(outputs, self.position, key=_first) :]
        del self._checkpoints[bisect_right(self._checkpoints, self.position, key=_first) :]
        self.history.cut(self.position)
        self._head, self._traces = None, {}
        waiting = set(map(id, self.engine.waiting_events()))
        self._undecided = {
            id(each.action): each for each in (self.moments if waiting else ()) if id(each.action) in waiting
        }
        for moment in self._undecided.values():
            moment.fate = None
        return later

    def trace(self, number: int) -> list[TraceStep]:
        """The steps of a moment, which is gone through again to get them."""
        if number not in self._traces:
            present, moment = self.engine.checkpoint(), self.moments[number]
            self._go_to(number)
            with self._replaying():
                self.engine.advance(moment.clock if moment.action else moment.clock - MICROSECOND)
                with self.engine.traced() as tracer:
                    self._repeat(moment)
            self._traces = dict(list(self._traces.items())[-100:]) | {number: tracer.take()}
            present.restore()
        return self._traces[number]

    def _go_to(self, position: int) -> None:
        start, checkpoint = self._checkpoints[bisect_right(self._checkpoints, max(position - 1, 0), key=_first) - 1]
        # A checkpoint may be of a later clock than its last moment, so the way always leads through that moment.
        checkpoint.restore()
        with self._replaying():
            if self.engine.started:
                self.engine.advance(self.engine.clock or self.engine.started)
            for moment in self.moments[start:position]:
                self._repeat(moment)

    @contextmanager
    def _replaying(self) -> Iterator[None]:
        engine = self.engine
        engine.on_commit = engine.on_fate = None
        try:
            with engine.traced(False):
                yield
        finally:
            engine.on_commit, engine.on_fate = self._record, self._decide
            engine.outbound.clear()
            engine.failures.clear()

    def _repeat(self, moment: Moment) -> None:
        self.engine.advance(moment.clock)
        if moment.action:
            with suppress(InputError):
                self._perform(moment.action)

    def _perform(self, action: Event | End) -> None:
        if isinstance(action, End):
            self.engine.end(action.context, action.key)
        else:
            self.engine.replay((action,))

    def _close(self, moment: Moment) -> None:
        engine, number = self.engine, self.position
        self.moments.append(moment)
        self.position += 1
        if engine.outbound or engine.failures:
            self.alerts += ((number, each) for each in engine.outbound)
            self.failures += ((number, each) for each in engine.failures)
            engine.outbound.clear()
            engine.failures.clear()

    def _record(self, journal: Journal) -> None:
        self._has_news = True
        self.history.record(journal, self.position)

    def _decide(self, event: Event, fate: Fate) -> None:
        if moment := self._undecided.pop(id(event), None):
            moment.fate = fate
