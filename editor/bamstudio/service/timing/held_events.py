"""This module keeps the accepted events that wait for the watermark, in the order in which they are to be processed."""

import heapq
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, func, select

from bamstudio.events.event import Event
from bamstudio.runtime.engine import Engine
from bamstudio.service.store.schema import INPUTS, from_microseconds, to_microseconds
from bamstudio.service.store.stored_events import event_of, input_chunks

_INPUTS_IN_A_BLOCK = 2_000


class _SortedRun:
    """A sorted run has the clocks, in microseconds, and the numbers of held events whose content is not in memory."""

    def __init__(self, entries: Iterable[tuple[Any, int]]) -> None:
        ordered = sorted(entries)
        self.clocks, self.numbers = (array("q", map(itemgetter(column), ordered)) for column in (0, 1))
        self.first_number = min(self.numbers)

    def remove_until(self, clock: int) -> Sequence[int]:
        end = bisect_right(self.clocks, clock)
        numbers = self.numbers[:end]
        del self.clocks[:end], self.numbers[:end]
        return numbers


class HeldEvents:
    """Held events are stored inputs whose `clock` lies after the model's, so nothing else has to be saved of them.

    Of a long backlog, memory keeps only the order, and the events are read from the store when their turn comes.
    """

    def __init__(self, connection: Connection, engine: Engine, most_in_memory: int) -> None:
        self._connection, self._engine, self._most_in_memory = connection, engine, most_in_memory
        self._heap: list[tuple[datetime, int, Event]] = []
        self._runs: list[_SortedRun] = []

    def __len__(self) -> int:
        return len(self._heap) + sum(len(run.numbers) for run in self._runs)

    @property
    def first_number(self) -> int:
        """Return a number below which no input is held, or 0 if none is held."""
        return min(chain(map(itemgetter(1), self._heap), (run.first_number for run in self._runs)), default=0)

    @property
    def last_due(self) -> datetime | None:
        ends = (from_microseconds(run.clocks[-1]) for run in self._runs)
        return max(chain(map(itemgetter(0), self._heap), ends), default=None)

    def add(self, due: datetime, event: Event) -> None:
        """Hold an event whose `line` is its number in the store."""
        heapq.heappush(self._heap, (due, event.line, event))
        if len(self._heap) > self._most_in_memory:
            self._runs.append(_SortedRun((to_microseconds(clock), number) for clock, number, _ in self._heap))
            self._heap = []

    def take(self, limit: datetime, count: int) -> tuple[list[tuple[datetime, int, Event]], datetime]:
        """Remove about `count` events that are due by the limit, and return them with the time that they reach."""
        if self._runs:
            limit = self._read_back(limit, count)
        heap = self._heap
        taken: list[tuple[datetime, int, Event]] = []
        while heap and heap[0][0] <= limit:
            if len(taken) >= count and heap[0][0] > taken[-1][0]:
                return taken, taken[-1][0]
            taken.append(heapq.heappop(heap))
        return taken, limit

    def pull_back(self, limit: datetime) -> None:
        self._heap = sorted((min(due, limit), number, event) for due, number, event in self._heap)
        last = to_microseconds(limit) or 0
        self._runs = [
            _SortedRun(zip((min(clock, last) for clock in run.clocks), run.numbers, strict=True)) for run in self._runs
        ]

    def resume(self, first_number: int) -> datetime | None:
        """Hold again what the store has from this number on, and return the latest turn of an event without a time."""
        clock, last_untimed = self._engine.clock, None
        is_held = INPUTS.c.clock > to_microseconds(clock) if clock else INPUTS.c.clock.is_not(None)
        for rows in input_chunks(self._connection, is_held, after=first_number - 1) if first_number else ():
            for due, event in self._decoded(rows):
                self.add(due, event)
                if not event.time:
                    last_untimed = max(due, last_untimed or due)
        return last_untimed

    def _read_back(self, limit: datetime, count: int) -> datetime:
        """Read the next events of the runs from the store, and return the time up to which memory now has all."""
        for clock in islice(heapq.merge(*(run.clocks for run in self._runs)), count - 1, count):
            limit = min(limit, from_microseconds(clock))
        numbers = [number for run in self._runs for number in run.remove_until(to_microseconds(limit) or 0)]
        self._runs = [run for run in self._runs if run.numbers]
        for start in range(0, len(numbers), _INPUTS_IN_A_BLOCK):
            chosen = select(INPUTS).where(INPUTS.c.id.in_(numbers[start : start + _INPUTS_IN_A_BLOCK]))
            for due, event in self._decoded(self._connection.execute(chosen).all()):
                heapq.heappush(self._heap, (due, event.line, event))
        return limit

    def _decoded(self, rows: Sequence[Any]) -> Iterator[tuple[datetime, Event]]:
        events = self._engine.timed(event_of(row.body, row.id) for row in rows)
        return zip((from_microseconds(row.clock) for row in rows), events, strict=True)


def in_processing_order(connection: Connection, rows: Iterable[Any]) -> Iterator[Any]:
    """Reorder stored inputs, given by rising `id`, by their `clock` and then their `id`, with little in memory."""
    block = (INPUTS.c.id // _INPUTS_IN_A_BLOCK).label("block")
    earliest = select(block, func.min(INPUTS.c.clock)).where(INPUTS.c.clock.is_not(None)).group_by("block")
    # For each block, from the last to the first, this has the earliest clock of any input from there on.
    to_come: list[tuple[int, int]] = []
    for number, clock in sorted(connection.execute(earliest).tuples(), reverse=True):
        to_come.append((number, min(clock, to_come[-1][1]) if to_come else clock))
    heap: list[tuple[int, int, Any]] = []
    for row in rows:
        while to_come and to_come[-1][0] < row.id // _INPUTS_IN_A_BLOCK:
            to_come.pop()
        while heap and (row.clock is None or not to_come or heap[0][0] <= to_come[-1][1]):
            yield heapq.heappop(heap)[2]
        if row.clock is None:
            yield row
        else:
            heapq.heappush(heap, (row.clock, row.id, row))
    yield from (row for *_, row in sorted(heap))
