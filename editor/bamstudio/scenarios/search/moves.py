"""This module defines the moves that a search strings together, and plays them on an engine."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any, NamedTuple

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.types import Date, Type
from bamstudio.model import kinds
from bamstudio.model.schedules import Once, schedule_of
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance, End, Send
from bamstudio.runtime.agenda import AgendaEntry
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.population import Journal

SECOND, MINUTE, HOUR, DAY = (timedelta(seconds=seconds) for seconds in (1, 60, 3600, 86400))
MAX_MOVES = 400
_MAX_TIMERS = 12_000
_TIMERS_PER_STEP = 10
_MONDAY_MORNING = (2026, 3, 2, 9)


@dataclass(frozen=True, eq=False)
class Slot:
    """A slot is a field of an event type that the search fills in."""

    label: str
    field: EventField


class Message(NamedTuple):
    """A message is an event to send. A date or a dateTime in it is held as its distance from the clock."""

    type: str
    values: tuple[tuple[Slot, Any], ...]

    def with_value(self, slot: Slot, value: Any) -> "Message":
        return Message(self.type, tuple((own, value if own is slot else old) for own, old in self.values))

    def data(self, clock: datetime) -> dict[str, Any]:
        event = Event(None, None, {})
        for slot, value in self.values:
            if value is not None:
                slot.field.write(event, _placed(value, slot.field.type, clock))
        return event.data


class Ending(NamedTuple):
    """An ending ends the oldest active instance of a context by hand."""

    context: str


Move = Message | timedelta | Ending
"""A duration stands for moving the clock by that much."""
Moves = tuple[Move, ...]
Step = Send | Advance | End


class TooLongError(Exception):
    """This error says that some moves would run more timers than a search can afford."""


class Player:
    """A player runs sequences of moves on one engine, each from the same start."""

    def __init__(self, project: Project, start: datetime) -> None:
        self.project, self.start = project, start
        self.engine = engine = Engine(project)
        engine.advance(start)
        engine.agenda.on_entry = self._before_entry
        self._beginning = engine.checkpoint()
        self._timers = 0
        if engine.program.feeds_back:
            engine.on_commit = self._note_commit
        self.work = 0.0
        """This counts the steps taken so far. Budgets are in steps, so that results do not depend on the machine."""

    def play(self, moves: Moves) -> Iterator[Step]:
        """Yield each step once it is taken. The engine's output is then that of this step alone."""
        engine, self._timers = self.engine, 0
        self._beginning.restore()
        for move in moves:
            yield self._take(move)
        if engine.waiting_events():  # A test must not end while an event waits for a retry.
            yield self._take(EngineOptions.retry_delay * EngineOptions.retries)

    def _take(self, move: Move) -> Step:
        engine = self.engine
        engine.outbound.clear()
        engine.failures.clear()
        self.work += 1
        if isinstance(move, Message):
            data = move.data(engine.now)
            engine.send(Event(move.type, None, data, zone=self.project.model.event_zone))
            return Send(move.type, data)
        if isinstance(move, Ending):
            active = (one for one in engine.population.instances if one.is_active and one.context.id == move.context)
            if instance := next(active, None):
                with suppress(InputError):
                    engine.end(move.context, instance.key)
                    return End(move.context, instance.key)
            return Advance(ZERO)
        try:
            engine.advance_by(move)
        except InputError as error:
            raise TooLongError from error
        return Advance(move)

    def _note_commit(self, _journal: Journal) -> None:
        """Count the work of outbound events that come back to the model, which may go round in a loop."""
        self.work += 1 / 2

    def _before_entry(self, _entry: AgendaEntry) -> None:
        self._timers += 1
        self.work += 1 / _TIMERS_PER_STEP
        if self._timers > _MAX_TIMERS:
            self.engine.agenda.running = None
            raise TooLongError


def start_for(project: Project) -> datetime:
    """Return a round time at which a calendar is open, and which lies before the model's fixed moments."""
    start = datetime(*_MONDAY_MORNING, tzinfo=project.model.zone).astimezone(UTC)
    for schedule in map(schedule_of, project.model.of_kind(kinds.AT_MOMENT)):
        if isinstance(schedule, Once) and schedule.due <= start and schedule.due.year > 1:
            start = schedule.due.replace(minute=0, second=0, microsecond=0) - HOUR
    calendar = next(filter(None, project.analysis.calendars.values()), None)
    if calendar and not project.model.of_kind(kinds.AT_MOMENT):
        with suppress(EvaluationError):  # The calendar may never be open.
            return (calendar.add(start, SECOND) - SECOND).astimezone(UTC)
    return start


def tidied(moves: Moves) -> Moves:
    """Return the moves with neighbouring waits joined, and without waits of no length."""
    kept: list[Move] = []
    for move in moves:
        if isinstance(move, timedelta) and kept and isinstance(kept[-1], timedelta):
            kept[-1] += move
        elif move != ZERO:
            kept.append(move)
    return tuple(kept)


def replaced(moves: Moves, position: int, *new: Move) -> Moves:
    return (*moves[:position], *new, *moves[position + 1 :])


def _placed(value: Any, type_: Type, clock: datetime) -> Any:
    if type_ is Type.DATE_TIME:
        return clock + value
    return Date.combine((clock + value).date(), time()) if type_ is Type.DATE else value
