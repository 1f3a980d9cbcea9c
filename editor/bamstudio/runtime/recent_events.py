"""This module keeps the past events that an instance remembers for the `bs:recent-*` functions."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from bamstudio.analysis.reads import RecentRead
from bamstudio.events.fields import EventField
from bamstudio.expressions import numeric, temporal
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element

Entry = tuple[datetime, Any]
Fold = Callable[[Any, Any], Any]
_Stack = tuple[Entry, "_Stack", int, Any] | None
"""A stack is a linked list: the top entry, the stack beneath it, and the count and the fold of all its entries."""
_ZEROS = {Type.INTEGER: 0, Type.DECIMAL: Decimal(0), Type.DURATION: temporal.ZERO}


@dataclass(slots=True, eq=False)
class RollingWindow:
    """A rolling window is a queue made of two stacks, so that each event is folded twice however long the window is.

    It is immutable. A copy of an instance's values is therefore all that a rollback or a checkpoint needs.
    """

    older: _Stack = None
    """This stack holds the older entries, with the oldest on top."""
    newer: _Stack = None
    """This stack holds the newer entries, with the newest on top."""
    border: datetime | None = None
    """This is the time of the newest entry in `older`."""
    added: Entry | None = None
    """This is the entry that was added last."""


NO_EVENTS = RollingWindow()


class RecentEventMemory:
    """A memory manages one rolling window in each instance, shared by all calls that have the same `memory_key`."""

    def __init__(self, slot: int, read: RecentRead) -> None:
        self.slot = slot
        self.event, self.field, self.length, self._fold = memory_key(read)

    def remember(self, values: list[Any], value: Any, at: datetime, now: datetime) -> None:
        """Add an event's value to an instance's window.

        An event from the future counts as one of now, so that it is among its own recent events.
        """
        entry = min(at, now), value
        if value is None or now - entry[0] >= self.length:
            return
        window = self._window(values, now)
        older, newer, border = window.older, window.newer, window.border
        if older and border and entry[0] < border:
            older = self._inserted(older, entry, operator.lt)
        else:
            newer = self._inserted(newer, entry, operator.gt)
        values[self.slot] = RollingWindow(older, newer, border, entry)

    def count(self, values: list[Any], now: datetime) -> int:
        window = self._window(values, now)
        return (window.older[2] if window.older else 0) + (window.newer[2] if window.newer else 0)

    def folded(self, values: list[Any], now: datetime) -> Any:
        """Return the sum, minimum or maximum of the values in the window, or None if it is empty."""
        window = self._window(values, now)
        older, newer = window.older, window.newer
        if older and newer:
            return self._fold(older[3], newer[3])
        return stack[3] if (stack := older or newer) else None

    def sum(self, values: list[Any], now: datetime) -> Any:
        assert self.field
        total = self.folded(values, now)
        return _ZEROS[self.field.type] if total is None else +total

    def average(self, values: list[Any], now: datetime) -> Any:
        if (total := self.folded(values, now)) is None:
            return None
        return (total if isinstance(total, timedelta) else Decimal(total)) / self.count(values, now)

    def _window(self, values: list[Any], now: datetime) -> RollingWindow:
        """Return the window without its expired entries. That changes no later answer, so it needs no transaction."""
        window: RollingWindow = values[self.slot]
        older, newer, border = window.older, window.newer, window.border
        while older or newer:
            if older is None:
                assert newer
                border, older = newer[0][0], self._stacked(None, _entries(newer))
                newer = None
            elif now - older[0][0] >= self.length:
                older = older[1]
            else:
                break
        if older is not window.older or newer is not window.newer:
            window = values[self.slot] = RollingWindow(older, newer, border, window.added)
        return window

    def _inserted(self, stack: _Stack, entry: Entry, lies_above: Callable[[datetime, datetime], bool]) -> _Stack:
        """Return the stack with the entry in its place by time. Only a late event ends up below the top."""
        above = []
        while stack and lies_above(stack[0][0], entry[0]):
            above.append(stack[0])
            stack = stack[1]
        return self._stacked(stack, (entry, *reversed(above)))

    def _stacked(self, stack: _Stack, entries: Iterable[Entry]) -> _Stack:
        fold = self._fold
        for entry in entries:
            stack = (entry, stack, stack[2] + 1, fold(stack[3], entry[1])) if stack else (entry, None, 1, entry[1])
        return stack


def memory_key(read: RecentRead) -> tuple[Element, EventField | None, timedelta, Fold]:
    """Return what calls must have in common to share a window: the event, field, duration and fold function."""
    adds_decimals = read.field and read.field.type is Type.DECIMAL
    # Rounding on the way would make a sum depend on where the two stacks meet.
    folds: dict[str, Fold] = {"min": min, "max": max}
    fold = folds.get(read.function, numeric.add_unrounded if adds_decimals else operator.add)
    return read.event, read.field, read.length, fold


def _entries(stack: _Stack) -> Iterator[Entry]:
    while stack:
        yield stack[0]
        stack = stack[1]
