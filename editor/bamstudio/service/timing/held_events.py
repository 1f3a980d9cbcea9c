"""This module keeps the accepted events that wait for the watermark, in the order in which they are to be processed."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, func, select

from bamstudio.events.event import Event
from bamstudio.runtime.engine import Engine
from bamstudio.service.store.schema import INPUTS, from_microseconds, to_microseconds
from bamstudio.service.store.stored_events import event_of, input_chunks

_INPUTS_IN_A_BLOCK = 2_000


class HeldEvents:
    """Held events are stored inputs whose `clock` lies after the model's, so nothing else has to be saved of them."""

    def __init__(self) -> None:
        self._heap: list[tuple[datetime, int, Event]] = []

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[tuple[datetime, int, Event]]:
        return iter(self._heap)

    @property
    def first_number(self) -> int:
        """Return the lowest number of a held input, or 0 if none is held."""
        return min(map(itemgetter(1), self._heap), default=0)

    def add(self, due: datetime, event: Event) -> None:
        """Hold an event whose `line` is its number in the store."""
        heapq.heappush(self._heap, (due, event.line, event))

    def take(self, limit: datetime, count: int) -> tuple[list[tuple[datetime, int, Event]], datetime]:
        """Remove about `count` events that are due by the limit, and return them with the time that they reach."""
        heap = self._heap
        taken: list[tuple[datetime, int, Event]] = []
        while heap and heap[0][0] <= limit:
            if len(taken) >= count and heap[0][0] > taken[-1][0]:
                return taken, taken[-1][0]
            taken.append(heapq.heappop(heap))
        return taken, limit

    def pull_back(self, limit: datetime) -> None:
        self._heap = sorted((min(due, limit), number, event) for due, number, event in self._heap)

    def resume(self, connection: Connection, engine: Engine, first_number: int) -> None:
        is_held = INPUTS.c.clock > to_microseconds(engine.clock) if engine.clock else INPUTS.c.clock.is_not(None)
        for rows in input_chunks(connection, is_held, after=first_number - 1) if first_number else ():
            for row, event in zip(rows, engine.timed(event_of(row.body, row.id) for row in rows), strict=True):
                self.add(from_microseconds(row.clock), event)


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
