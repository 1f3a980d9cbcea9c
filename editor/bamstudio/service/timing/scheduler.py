"""This module decides when each accepted event reaches the engine, under the wall clock."""

from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter

from sqlalchemy import Connection, select, update

from bamstudio.events.event import Event
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.service.batches import Batch
from bamstudio.service.feeding import Feeder
from bamstudio.service.options import ServiceOptions
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.schema import INPUTS, read_note, to_microseconds, write_note
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.timing.early_events import EarlyEvent
from bamstudio.service.timing.held_events import HeldEvents

_ONE_SECOND = timedelta(seconds=1)


class Scheduler:
    """A scheduler holds each event until the watermark passes its time, and delivers a late one at once."""

    def __init__(self, connection: Connection, recorder: Recorder, feeder: Feeder, options: ServiceOptions) -> None:
        """Take up the events that were waiting when the store was last written. The engine has its state by now."""
        self._connection, self._engine, self._feeder = connection, recorder.engine, feeder
        self._stored = read_note(connection, "schedule", {"first_held": 0, "late": 0, "early": []})
        self.late: int = self._stored["late"]
        self.held = HeldEvents(connection, self._engine, options.settings.held_in_memory)
        untimed = self.held.resume(self._stored["first_held"] if options.follows_wall else 0)
        self._untimed: dict[str | None, datetime] = {None: untimed} if untimed else {}
        """For each source and binding, and for plain requests, this has the latest turn of an event without a time."""
        for number, expires, fate, time in () if feeder.has_run else self._stored["early"]:
            if body := connection.scalar(select(INPUTS.c.body).where(INPUTS.c.id == number)):
                feeder.early.add(EarlyEvent(event_of(body, number), time, expires, fate))

    def due_time(self, event: Event, now: datetime, batch: Batch) -> datetime:
        """Return the clock at which an event that arrives now is to be processed, and count it if it is late."""
        clock, due = self._engine.clock, min(event.time or now, now)
        if clock is not None and (batch.is_correction or event.problem is not None):
            return clock
        is_late = clock is not None and due < clock
        self.late += is_late
        channel = batch.position_change.source if batch.position_change else batch.delivery and batch.delivery.binding
        untimed = self._untimed.get(channel, due)
        # Only the order of arrival places an untimed event among late ones, or among those stamped in whole seconds.
        if is_late or (not due.microsecond and untimed - due < _ONE_SECOND):
            due = max(due, clock or due, untimed)
        if event.time is None and event.problem is None and not self._feeder.is_unknown(event):
            self._untimed[channel] = due
        return due

    def take(self, event: Event, due: datetime) -> None:
        """Hold a numbered event until it is due, or deliver it if the clock is there already."""
        if due == self._engine.clock:
            self._feeder.run([event], is_at_clock=True)
        else:
            self.held.add(due, event)

    def advance(self, limit: datetime, count: int) -> bool:
        """Move the clock towards the limit, with the events and timers on the way, and tell whether there were any."""
        due_events, reached = self.held.take(limit, count)
        next_timer = self._engine.next_due
        for due, together in groupby(due_events, key=itemgetter(0)):
            self._feeder.advance(due)
            self._feeder.run(map(itemgetter(2), together), is_at_clock=True)
        self._feeder.advance(reached)
        return bool(due_events or (next_timer and next_timer <= reached))

    def pull_back(self, now: datetime) -> None:
        """Give the events that a wrong clock has put into the future their turn now."""
        turn = max(now, self._engine.now + MICROSECOND)
        if first := self.held.first_number:
            limit = to_microseconds(turn)
            self._connection.execute(
                update(INPUTS).where(INPUTS.c.id >= first, INPUTS.c.clock > limit).values(clock=limit)
            )
        self.held.pull_back(turn)
        self._untimed.clear()

    def save(self) -> None:
        early = [[one.event.line, one.expires, one.fate, one.time] for one in self._feeder.early.waiting]
        schedule = {"first_held": self.held.first_number, "late": self.late, "early": early}
        if schedule != self._stored:
            write_note(self._connection, "schedule", schedule)
            self._stored = schedule
