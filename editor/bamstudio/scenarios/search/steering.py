"""This module steers a sequence of moves to a limit, by turning one quantity in it at a time.

It measures how the distance to the limit follows that quantity, and extrapolates. So it also reaches a limit that lies
behind a sum, a count, a timer or Python code.
"""

from collections.abc import Callable, Iterator
from datetime import timedelta
from decimal import Decimal
from functools import partial
from itertools import islice

from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.scenarios.search.facts import Fact, FactKind, Trial
from bamstudio.scenarios.search.limits import ABOVE, AT, BELOW, Limit
from bamstudio.scenarios.search.messages import CENT, Messages
from bamstudio.scenarios.search.moves import DAY, MAX_MOVES, SECOND, Message, Moves, Slot, replaced, tidied

_Change = Callable[[float], Moves | None]
"""A change returns the moves with one quantity moved by an amount, or None if it cannot move so far."""
_FIRST_MOVES, _LAST_MOVES = 3, 6
_CORRECTIONS = 7
_LONGEST_WAIT = 400 * DAY / SECOND


def near(limit: Limit, side: int) -> Fact:
    return Fact(FactKind.NEAR_LIMIT, limit.element, (limit, side))


def steer(base: Trial, limit: Limit, side: int, messages: Messages, run: Callable[[Moves], Trial]) -> None:
    """Run trials that lead from the base towards one side of a limit, until one is there or all have been tried."""
    wanted = {near(limit, side): float(abs(side))}

    def miss(trial: Trial) -> float | None:
        gaps = {
            own: own * trial.facts[near(limit, own)] - side
            for own in (BELOW, AT, ABOVE)
            if near(limit, own) in trial.facts
        }
        # While a timer tests the limit, each side has its own nearest test, and only one side leads to the goal.
        return gaps[side] if side in gaps else min(gaps.values(), key=abs, default=None)

    for change in _changes(base.moves, messages):
        last_amount, last_miss, amount = 0.0, miss(base), 1.0
        for _ in range(_CORRECTIONS):
            if last_miss is None or (moves := change(amount)) is None:
                break
            trial = run(tidied(moves))
            if trial.has(wanted) and (limit.is_divisor or not trial.undone):
                return
            if (new_miss := miss(trial)) is None or new_miss == last_miss:
                break
            slope = (new_miss - last_miss) / (amount - last_amount)
            last_amount, last_miss, amount = amount, new_miss, amount - new_miss / slope
            if amount == last_amount:
                break


def _changes(moves: Moves, messages: Messages) -> Iterator[_Change]:
    positions = [at for at in reversed(range(len(moves))) if at < _FIRST_MOVES or at >= len(moves) - _LAST_MOVES]
    for position in positions:
        if isinstance(move := moves[position], Message):
            slots = (slot for slot, value in move.values if value is not None and not messages.domains[slot].key)
            yield from (partial(_with_value_moved, moves, position, slot, messages) for slot in slots)
    yield from (partial(_with_wait, moves, position) for position in (len(moves), *positions) if position)
    for position in positions:
        if isinstance(move := moves[position], Message):
            for slot in (None, *messages.key_slots(move)):
                yield partial(_repeated, moves, position, 1, slot, messages)
        if position:
            yield partial(_repeated, moves, position, 2, None, messages)


def _with_value_moved(moves: Moves, position: int, slot: Slot, messages: Messages, amount: float) -> Moves | None:
    message = moves[position]
    assert isinstance(message, Message)
    old, new = dict(message.values)[slot], None
    if slot.field.type in NUMBERS and abs(amount) < 10**12:
        new = messages.domains[slot].fitted(old + Decimal(amount).quantize(CENT))
    elif isinstance(old, timedelta) and len(messages.domains[slot].usual) > 1:
        unit = DAY if slot.field.type is Type.DATE else SECOND
        new = old + round(amount) * unit if abs(amount) * (unit / SECOND) < 100 * _LONGEST_WAIT else None
    return None if new is None else replaced(moves, position, message.with_value(slot, new))


def _with_wait(moves: Moves, position: int, seconds: float) -> Moves | None:
    """Return the moves with the wait before a position made longer or shorter."""
    if abs(seconds) > _LONGEST_WAIT:
        return None
    changed = tidied((*moves[:position], round(seconds) * SECOND, *moves[position:]))
    return None if any(isinstance(move, timedelta) and move.days < 0 for move in changed) else changed


def _repeated(
    moves: Moves, position: int, length: int, key: Slot | None, messages: Messages, times: float
) -> Moves | None:
    """Return the moves with those that end at a position repeated. With a `key`, each copy gets a new value there."""
    if not 1 <= round(times) <= (MAX_MOVES - len(moves)) // length:
        return None
    copies, move = moves[position + 1 - length : position + 1] * round(times), moves[position]
    if key and isinstance(move, Message):
        copies = tuple(move.with_value(key, new) for new in islice(messages.unused_keys(key, moves), round(times)))
    return replaced(moves, position, move, *copies)
