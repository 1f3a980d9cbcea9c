"""This module makes a sequence of moves shorter and its values rounder, while it still does what it is for."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any

from bamstudio.expressions.types import NUMBERS
from bamstudio.scenarios.search.messages import Domain, Messages
from bamstudio.scenarios.search.moves import DAY, HOUR, MINUTE, Message, Move, Moves, replaced, tidied

_ROUND_WAITS = (MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, DAY)
_STEPS = 5000
"""Shrinking ends after about this many steps, since a long sequence would otherwise take their number squared."""


def shrunk(moves: Moves, works: Callable[[Moves], bool], messages: Messages) -> Moves:
    """Return the simplest moves found for which `works` is still true."""
    steps, tried = 0, {moves}

    def accepts(candidate: Moves) -> bool:
        nonlocal moves, steps
        candidate = tidied(candidate)
        if steps > _STEPS or candidate in tried:
            return False
        tried.add(candidate)
        steps += len(candidate)
        if is_accepted := works(candidate):
            moves = candidate
        return is_accepted

    before = None
    while before != moves:
        before, size = moves, len(moves) // 2 or 1
        while size:
            for end in range(len(moves), 0, -size if size > 2 else -1):
                if size <= end <= len(moves):
                    accepts((*moves[: end - size], *moves[end:]))
            size = size // 2 if size != 3 else 2
        any(map(accepts, _with_first_keys(moves, messages)))
        any(map(accepts, _with_numbers_shifted(moves, messages)))
        any(map(accepts, _with_waits_joined(moves)))
        for position in range(len(moves)):
            for _ in range(4):
                if position >= len(moves):
                    break
                if not any(accepts(replaced(moves, position, new)) for new in _simpler(moves[position], messages)):
                    break
    return moves


def _with_first_keys(moves: Moves, messages: Messages) -> Iterator[Moves]:
    """Yield the moves with one key swapped with the first key of its kind, if that does not come earlier."""
    used = [
        (messages.domains[slot], value)
        for move in moves
        if isinstance(move, Message)
        for slot, value in move.values
        if messages.domains[slot].key
    ]
    firsts = {domain.key: (domain, value) for domain, value in reversed(used)}
    for key, (domain, value) in firsts.items():
        swap = {value: domain.nth_key(1), domain.nth_key(1): value}
        yield tuple(
            Message(
                move.type,
                tuple(
                    (slot, swap.get(old, old) if messages.domains[slot].key is key else old)
                    for slot, old in move.values
                ),
            )
            if isinstance(move, Message)
            else move
            for move in moves
        )


def _with_numbers_shifted(moves: Moves, messages: Messages) -> Iterator[Moves]:
    """Yield the moves with numbers that are compared with each other all moved alike, so that the first is usual."""
    numbers = [
        (position, slot, value, messages.domains[slot])
        for position, move in enumerate(moves)
        if isinstance(move, Message)
        for slot, value in move.values
        if value is not None and slot.field.type in NUMBERS and not messages.domains[slot].key
    ]
    for _, _, first, domain in {id(number[3].group): number for number in reversed(numbers)}.values():
        shifted = list(moves)
        for position, slot, value, own in numbers if first <= 1 or first not in domain.usual else ():
            if own.group is domain.group and isinstance(move := shifted[position], Message):
                shifted[position] = move.with_value(slot, own.fitted(value + max(domain.usual[:3]) - first))
        yield tuple(shifted)


def _with_waits_joined(moves: Moves) -> Iterator[Moves]:
    """Yield the moves with one wait, or its odd seconds, added to a neighbouring wait, so that their sum stays."""
    waits = [(position, move) for position, move in enumerate(moves) if isinstance(move, timedelta)]
    for (first, early), (second, late) in pairwise(waits):
        yield replaced(replaced(moves, second, early + late), first)
        yield replaced(replaced(moves, second), first, early + late)
        if (odd := early % MINUTE) and late % MINUTE:
            yield replaced(replaced(moves, second, late + odd), first, early - odd)


def _simpler(move: Move, messages: Messages) -> Iterator[Move]:
    if isinstance(move, timedelta):
        yield from (wait for wait in _ROUND_WAITS if wait < move)
        for unit in (DAY, HOUR, 5 * MINUTE, MINUTE):
            if move % unit and move > unit:
                yield move - move % unit
        if move % MINUTE:
            yield move - move % MINUTE + MINUTE
    elif isinstance(move, Message):
        for slot, value in move.values:
            yield from (move.with_value(slot, new) for new in _simpler_values(value, messages.domains[slot]))


def _simpler_values(value: Any, domain: Domain) -> Iterator[Any]:
    """Yield values that are more usual or rounder. None is zero or one, which would hide mistakes in arithmetic."""
    is_number = domain.type in NUMBERS and value is not None
    if domain.key:
        return
    if value not in domain.usual and not (is_number and value > 1 and _digits(value) == 1):
        yield from (usual for usual in domain.usual if not is_number or value <= 1 or _digits(usual) < _digits(value))
    if is_number:
        for digits in range(1, min(_digits(value), 4)):
            if (rounded := domain.fitted(round(Decimal(value), digits - 1 - Decimal(value).adjusted()))) is not None:
                yield rounded


def _digits(number: Any) -> int:
    return len(Decimal(number).normalize().as_tuple().digits)
