"""This module changes a sequence of moves at random, in the ways that are likely to bring about something new."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import accumulate, islice
from random import Random

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import contexts_down_to
from bamstudio.expressions.temporal import ZERO
from bamstudio.expressions.terms import Constant
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.periods import Rolling, period_of
from bamstudio.scenarios.search.facts import Trial
from bamstudio.scenarios.search.messages import Messages
from bamstudio.scenarios.search.moves import DAY, HOUR, MINUTE, SECOND, Ending, Message, Move, Moves, replaced, tidied

_USUAL_WAITS = (MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 20 * MINUTE, HOUR, 3 * HOUR, DAY)
_UNUSUAL_DAYS = 12


class Variations:
    """This class makes up sequences of moves, and varies those that a search has found useful."""

    def __init__(self, analysis: Analysis, messages: Messages, start: datetime, random: Random) -> None:
        self._messages, self._random = messages, random
        self._lengths = list(dict.fromkeys(_lengths(analysis))) or [HOUR]
        self._keys = [None, *dict.fromkeys(domain.key for domain in messages.domains.values())]
        self._later_starts = list(_later_starts(analysis, start))
        self._endings = [Ending(context.id) for context in _ended_only_by_hand(analysis)]

    def opening(self, event: Element) -> Moves:
        """Return moves that create the instances which an inbound event needs, and then send it."""
        moves: list[Move] = []
        for context in contexts_down_to(event):
            creating = [one for one in context.creating_events if one in self._messages.inbound]
            if creating and event not in creating:
                moves += (self._messages.made_for(self._random.choice(creating), self._random), self._usual_wait())
        return (*moves, self._messages.made_for(event, self._random))

    def varied(self, trial: Trial, other: Trial) -> Moves:
        """Return the trial's moves with a few changes. Some may be taken from the other trial."""
        random, moves = self._random, trial.moves
        if trial.dues and random.random() < 0.15:
            due = random.choice(trial.dues)
            moves = (*moves, (due // SECOND + random.choice((0, 1, 1, 60))) * SECOND)
            if random.random() < 0.4:
                return tidied(moves)
        if self._messages.inbound and random.random() < 0.1:
            moves = (*moves, self._echo(trial))
        if self._later_starts and random.random() < 0.05:
            moves = (random.choice(self._later_starts), *moves[bool(moves) and isinstance(moves[0], timedelta) :])
        for _ in range(random.choice((1, 1, 2, 2, 3, 5))):
            moves = self._changed(moves, other.moves)
        return tidied(moves)

    def _changed(self, moves: Moves, others: Moves) -> Moves:
        random = self._random
        choice, position = random.random(), random.randrange(len(moves) or 1)
        if choice < 0.35 or not moves:
            return (*moves, *([self._usual_wait()] if random.random() < 0.5 else []), self._action())
        if choice < 0.5:
            return (*moves, self._wait(moves))
        if choice < 0.65:
            new = self._action() if random.random() < 0.6 else self._wait(moves[:position])
            return replaced(moves, position, new, moves[position])
        if choice < 0.7:
            return replaced(moves, position)
        if choice < 0.8:
            return (*moves, *moves[position : position + random.randint(1, 3)])
        if choice < 0.83:
            return (
                *moves,
                *self._messages.with_other_keys(random.choice((moves, others))[:8], moves, random.choice(self._keys)),
            )
        if choice < 0.87:
            return (*moves, *others[random.randrange(len(others) or 1) :][:8])
        move = moves[position]
        if isinstance(move, Message) and move.values and choice > 0.985:
            # A tiny amount over a long time gives a rate that shows mistakes which rounding would hide.
            numbers = [
                slot
                for slot, value in move.values
                if type(value) in (int, Decimal) and not self._messages.domains[slot].key
            ]
            return replaced(moves, position, DAY, move.with_value(random.choice(numbers), 1) if numbers else move)
        if isinstance(move, Message) and move.values:
            slot, _ = random.choice(move.values)
            return replaced(moves, position, move.with_value(slot, self._messages.domains[slot].pick(random, 0.5)))
        return replaced(moves, position, self._wait(moves[:position]))

    def _echo(self, trial: Trial) -> Message:
        """Return a message with a value that an instance holds, which may be one that the model has worked out."""
        random = self._random
        message = self._messages.made_for(random.choice(self._messages.inbound), random)
        if message.values:
            slot, old = random.choice(message.values)
            alike = [value for value in trial.held if type(value) is type(old) and type(old) in (str, int, Decimal)]
            if alike and (new := random.choice(alike)) == (
                new if type(new) is str else self._messages.domains[slot].fitted(new)
            ):
                return message.with_value(slot, new)
        return message

    def _action(self) -> Move:
        random, inbound = self._random, self._messages.inbound
        if self._endings and random.random() < 0.05:
            return random.choice(self._endings)
        return self._messages.made_for(random.choice(inbound), random) if inbound else self._wait(())

    def _usual_wait(self) -> timedelta:
        return self._random.choice(_USUAL_WAITS[:5])

    def _wait(self, before: Moves) -> timedelta:
        """Return a usual wait, or one that ends on or beside one of the model's lengths after an earlier move."""
        random = self._random
        if random.random() < 0.35:
            return random.choice(_USUAL_WAITS)
        ages = [ZERO, *accumulate(move for move in reversed(before) if isinstance(move, timedelta))]
        length = random.choice(self._lengths) + random.choice((ZERO, ZERO, SECOND, -SECOND, MINUTE, 10 * MINUTE))
        return length - random.choice([age for age in ages if age < length] or [ZERO])


def _lengths(analysis: Analysis) -> Iterator[timedelta]:
    """Yield the lengths of time that can make a difference to the model."""
    for (_, field), term in analysis.terms.items():
        for part in term.walk():
            # A length that a map only stores or adds is no limit, and waiting for it could be costly.
            tested = part.parts if part.type == "boolean" else [part] if field is not fields.MAP_VALUE else []
            constants = (one.value for one in tested if isinstance(one, Constant))
            yield from (value for value in constants if isinstance(value, timedelta) and value >= SECOND)
    yield from (read.length for read in analysis.recent_reads if read.length >= SECOND)
    for period in map(period_of, analysis.model.of_kind(kinds.ROLLING_PERIOD)):
        if isinstance(period, Rolling) and isinstance(period.duration, timedelta):
            yield period.duration
    if analysis.model.of_kind(kinds.REPEATING_PERIOD):
        yield from (DAY, 31 * DAY)


def _later_starts(analysis: Analysis, start: datetime) -> Iterator[timedelta]:
    """Yield waits that lead to the edges of a calendar's days, to its weekend and to its first unusual days."""
    for calendar in filter(None, analysis.calendars.values()):
        yield from (7 * HOUR, 22 * HOUR, *(days * DAY + 7 * HOUR for days in range(1, 7)))
        midnight = start.astimezone(analysis.model.zone).replace(hour=0, minute=0)
        days = [midnight + number * DAY for number in range(2, 366)]
        usual = [sum((closes - opens for opens, closes in hours), ZERO) for hours in calendar.week]
        unusual = (day for day in days if calendar.between(day, day + DAY) != usual[day.weekday()])
        yield from ((day - midnight).days * DAY - DAY + 7 * HOUR for day in islice(unusual, _UNUSUAL_DAYS))


def _ended_only_by_hand(analysis: Analysis) -> Iterator[Element]:
    """Yield the contexts that have a promise which only the end of an instance can violate, but never end."""
    for promise in analysis.model.of_kind(rule_kinds.PROMISE):
        contexts = contexts_down_to(promise)
        triggers = (trigger for context in contexts for trigger in context.of_kind(kinds.TRIGGER))
        if not promise.get(rule_kinds.WITHIN).strip() and not any(one.flag(fields.TERMINATES) for one in triggers):
            yield contexts[-1]
