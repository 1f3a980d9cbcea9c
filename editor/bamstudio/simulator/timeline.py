"""This module records all that an engine has been through, so that it can be rewound and explained."""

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
from bamstudio.model.elements import Element
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.replay.inputs import End
from bamstudio.runtime.checkpoints import Checkpoint
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.runtime.population import Journal, Milestone
from bamstudio.runtime.trace import TraceStep
from bamstudio.simulator.activity import Activity
from bamstudio.simulator.value_history import ValueHistory

_SECONDS_BETWEEN_CHECKPOINTS = 0.04
_WORK_PER_CHECKPOINT = 20
"""The work between two checkpoints takes at least this many times as long as one, since they can be slow and large."""
_first = itemgetter(0)


class Moment(msgspec.Struct, gc=False):
    """A moment is a timeline's entry: an event, a manual end, or an instant at which timers changed something."""

    clock: datetime
    action: Event | End | None
    """This is the event or the manual end, or None for timers."""
    fate: Fate | None = None
    """This is what became of the event. It is None while the event is held or waits for a retry."""
    timer: tuple[Element, int] | None = None
    """This has the trigger or rule whose timer ran first, and the number of its instance."""
    timer_count: int = 0
    stopped_in: int | None = None
    """This is the number of the instance in which the run met a breakpoint."""


class Timeline:
    """A timeline keeps a run's moments and some checkpoints, so that it can go back to any moment and trace it."""

    def __init__(self, driver: ClockDriver) -> None:
        self.engine = engine = driver.engine
        self._driver = driver
        self.history = ValueHistory()
        assert engine.activity
        self._log = engine.activity
        self.activity = Activity(self._log, self.history)
        self._timers: list[tuple[Element, int]] = []
        self.moments: list[Moment] = []
        self.alerts: list[tuple[int, Event]] = []
        self.failures: list[tuple[int, Failure]] = []
        self.position = 0
        """This is the number of moments that the engine's state includes."""
        self._head: Checkpoint | None = None
        """This checkpoint holds the latest state while an earlier one is on show."""
        self._checkpoints = [(0, engine.checkpoint())]
        self._next_checkpoint = time.process_time() + _SECONDS_BETWEEN_CHECKPOINTS
        self._awaiting_fate: dict[int, Moment] = {}
        self._has_committed = False
        self._undone: list[tuple[set[int], Event | None, str]] = []
        """For each failed transaction of the present moment, this has the instances' numbers, the event and why."""
        self._traces: dict[int, list[TraceStep]] = {}
        engine.on_commit, engine.on_fate = self._record, self._record_fate
        engine.on_roll_back = self._record_roll_back

    @property
    def is_rewound(self) -> bool:
        return self._head is not None

    @property
    def latest_clock(self) -> datetime:
        """Return the clock at the end of the timeline, wherever that has been rewound to."""
        return self._head.clock if self._head else self.engine.agenda.clock

    def act(self, action: Event | End) -> None:
        """Deliver an event or end an instance at the clock, as a new moment.

        Raises `InputError` if it cannot be ended.
        """
        assert self.engine.clock
        self._undone.clear()
        moment = self._awaiting_fate[id(action)] = Moment(self.engine.clock, action)
        try:
            self._perform(action)
        finally:
            if isinstance(action, End):
                del self._awaiting_fate[id(action)]
        self._close(moment)

    def advance(self, instant: datetime) -> bool:
        """Move the clock to an instant with nothing due before it, and tell whether that made a moment."""
        self._has_committed, self._timers, self._undone = False, [], []
        self._driver.advance(instant)
        if is_moment := bool(self._has_committed or self.engine.failures):
            self._close(Moment(instant, None, None, next(iter(self._timers), None), len(self._timers)))
        return is_moment

    def checkpoint_if_due(self) -> None:
        """Take a checkpoint if enough work has been done since the last.

        Call this now and then as moments are added.
        """
        start = time.process_time()
        if start > self._next_checkpoint and self._checkpoints[-1][0] < self.position and not self.is_rewound:
            self._checkpoints.append((self.position, self.engine.checkpoint(self._checkpoints[-1][1])))
            cost = time.process_time() - start
            self._next_checkpoint = start + max(_SECONDS_BETWEEN_CHECKPOINTS, _WORK_PER_CHECKPOINT * cost)

    def forget_past(self) -> None:
        """Free the earlier states, which take most of the memory. The timeline must not be rewound."""
        del self._checkpoints[1:]
        self._traces.clear()
        self.history.forget_values()

    def seek(self, position: int) -> None:
        """Put the engine into its state after this many moments. The later moments are kept."""
        position = max(0, min(position, len(self.moments)))
        if position < len(self.moments):
            self._head = self._head or self.engine.checkpoint()
            self._go_to(position)
        elif self._head:
            self._head.restore()
            self._head = None
        self.position = position

    def step(self, is_back: bool, instance: int | None) -> None:
        """Seek the neighbouring moment, of all or of those that touched the instance with this number."""
        moments = range(len(self.moments)) if instance is None else self.history.moments_of(instance)
        if not is_back:
            later = bisect_left(moments, self.position)
            self.seek(moments[later] + 1 if later < len(moments) else len(self.moments))
        elif earlier := bisect_left(moments, self.position - 1):
            self.seek(moments[earlier - 1] + 1)
        elif instance is None:
            self.seek(0)

    @contextmanager
    def as_of(self, position: int) -> Iterator[None]:
        """Put the engine into its state after this many moments, for the length of a `with` block."""
        present, shown = self.engine.checkpoint(), self.position
        self._go_to(position)
        self.position = position
        try:
            yield
        finally:
            present.restore()
            self.position = shown

    @contextmanager
    def at_end(self) -> Iterator[None]:
        """Put the engine into its latest state, for the length of a `with` block."""
        present, shown = self._head and self.engine.checkpoint(), self.position
        if self._head:
            self._head.restore()
        self.position = len(self.moments)
        try:
            yield
        finally:
            if present:
                present.restore()
            self.position = shown

    def cut(self) -> list[Moment]:
        """Make the state on show the latest, and return the moments that came after it."""
        later = self.moments[self.position :]
        del self.moments[self.position :]
        for outputs in (self.alerts, self.failures):
            del outputs[bisect_left(outputs, self.position, key=_first) :]
        del self._checkpoints[bisect_right(self._checkpoints, self.position, key=_first) :]
        self.history.cut(self.position)
        self.activity.cut(self.position)
        self._head, self._traces = None, {}
        waiting = set(map(id, self.engine.waiting_events()))
        self._awaiting_fate = {
            id(moment.action): moment for moment in (self.moments if waiting else ()) if id(moment.action) in waiting
        }
        for moment in self._awaiting_fate.values():
            moment.fate = None
        return later

    def alerts_at(self, moment: int) -> range:
        """Return the numbers of the alerts that a moment raised."""
        return range(bisect_left(self.alerts, moment, key=_first), bisect_right(self.alerts, moment, key=_first))

    def trace(self, number: int) -> list[TraceStep]:
        """Return the steps of a moment, which is replayed with tracing to get them."""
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
        # A checkpoint's clock may be later than its last moment, so start early enough to replay the last moment.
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
            engine.on_commit, engine.on_fate = self._record, self._record_fate
            engine.outbound.clear()
            engine.failures.clear()
            self._undone.clear()
            self._log.roll_back()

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
        self.activity.starts.append(self._log.committed)
        if engine.outbound or engine.failures:
            self.alerts += ((number, alert) for alert in engine.outbound)
            self.failures += ((number, failure) for failure in engine.failures)
            engine.outbound.clear()
            engine.failures.clear()
            for instances, event, reason in self._undone:
                self.history.record_failure(instances, number, event, reason)

    def _record(self, journal: Journal) -> None:
        engine, self._has_committed = self.engine, True
        start, self._log.committed = self._log.committed, len(self._log.entries)
        self.history.record(journal, self.position, engine.cause, (start, self._log.committed))
        if (running := engine.agenda.running) and not engine.cause and (trigger := engine.timers.running_trigger()):
            self._timers.append((trigger, running.subject.number))

    def _record_roll_back(self, journal: Journal, reason: str) -> None:
        running, event = self.engine.agenda.running, self.engine.cause
        # The number of an instance whose creation is undone goes to the next one.
        created = {instance for instance, before in journal if before is Milestone.CREATED}
        numbers = {instance.number for instance, _ in journal if instance not in created}
        timed = running.subject if running and running.is_timer and not event else None
        while timed:
            numbers.add(timed.number)
            timed = timed.parent
        self._undone.append((numbers, event, reason))

    def _record_fate(self, event: Event, fate: Fate) -> None:
        if moment := self._awaiting_fate.pop(id(event), None):
            moment.fate = fate
