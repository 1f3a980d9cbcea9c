"""This module lists the instances that have left memory, and reads them back from their rows."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from bamstudio.dashboard.figures import newest_rows
from bamstudio.model.elements import Element
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.population import Population
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import INSTANCES, from_microseconds, internal_table
from bamstudio.service.store.stored_instances import Layouts
from bamstudio.service.store.value_json import decode, encode, typed

EVICTIONS = internal_table("evictions", "position context", "position", "context numbers")
"""Each row has the numbers of some evicted instances. `position` counts those of the context up to and with them."""
CHUNK = 1_000
IS_LISTED = INSTANCES.c.number.in_(bindparam("numbers", expanding=True))


class EvictedInstances:
    """This class knows the evicted instances of each context, in the order in which they left memory."""

    def __init__(self, connection: Connection, population: Population, state: dict[str, Any]) -> None:
        """Go on from a state, which is empty if nothing has been evicted."""
        self._connection = connection
        self._layouts = Layouts(population)
        self._counts: dict[str, int] = state.get("counts", {})
        self._newest: dict[str, list[int]] = state.get("newest", {})

    def state(self) -> dict[str, Any]:
        """Return what a restart needs in order to go on."""
        return {"counts": self._counts, "newest": self._newest}

    def count(self, context: Context) -> int:
        return self._counts.get(context.id, 0)

    def newest(self, context: Context) -> list[int]:
        return self._newest.get(context.id, [])

    def add(self, context: Context, numbers: list[int]) -> None:
        rows = []
        for first in range(0, len(numbers), CHUNK):
            chunk = numbers[first : first + CHUNK]
            self._counts[context.id] = self.count(context) + len(chunk)
            rows.append((self._counts[context.id], context.id, encode(chunk).decode()))
        put_rows(self._connection, EVICTIONS, rows)
        self._newest[context.id] = newest_rows(self.newest(context), numbers)

    def after(self, context: Context, count: int, wanted: Collection[Element | None]) -> list[Instance]:
        """Return some of the instances that followed the first `count`, with only the wanted values.

        None stands for the times of creation and termination. Reading no more than this is twice as fast.
        """
        is_next = EVICTIONS.c.position.between(count + 1, count + CHUNK)
        lists = self._connection.scalars(select(EVICTIONS.c.numbers).where(is_next, EVICTIONS.c.context == context.id))
        query = select(INSTANCES.c.number, INSTANCES.c.created, INSTANCES.c.ended, INSTANCES.c.state).where(IS_LISTED)
        rows = self._connection.execute(query, {"numbers": [number for text in lists for number in decode(text)]})
        members = [
            (member.id, context.slots[member], member.value_type, member in context.stopwatches)
            for member in wanted
            if member
        ]
        instances, has_times = [], None in wanted
        for number, created, ended, text in rows.all():
            instance, state = Instance(context, None, BEFORE_TIME), decode(text)[1]
            instance.number = number
            if has_times:
                instance.created, instance.ended = from_microseconds(created), from_microseconds(ended)
            for name, slot, type_, is_stopwatch in members:
                if name in state:
                    instance.values[slot] = typed(type_, state[name][0] if is_stopwatch else state[name])
            instances.append(instance)
        return instances

    def numbered(self, numbers: Collection[int]) -> dict[int, Instance]:
        """Return copies of the stored instances that have these numbers, with their ancestors as their parents."""
        if not numbers:
            return {}
        rows = self._connection.execute(select(INSTANCES).where(IS_LISTED), {"numbers": list(numbers)}).all()
        parents = self.numbered({row.parent for row in rows if row.parent})
        return {row.number: self._layouts.instance(row, parents.get(row.parent))[0] for row in rows}

    def first_below(self, number: int, path: Sequence[Element]) -> Instance | None:
        """Return the first stored descendant of an instance that is reached through these contexts."""
        levels = [INSTANCES.alias() for _ in path]
        query = select(levels[-1].c.number).order_by(*(level.c.number for level in levels)).limit(1)
        for level, context, parent in zip(levels, path, [number, *(level.c.number for level in levels)], strict=False):
            # As an expression, the context cannot lead the database away from the index of parents.
            query = query.where(level.c.parent == parent, level.c.context + "" == context.id)
        first = self._connection.scalar(query)
        return self.numbered([first])[first] if first else None

    def unloaded(self) -> Iterator[list[Instance]]:
        """Yield the instances that the store marks as not loaded, in chunks and newest first."""
        query = select(INSTANCES.c.number).where(INSTANCES.c.is_loaded == 0).order_by(INSTANCES.c.number.desc())
        numbers = list(self._connection.scalars(query.limit(CHUNK)))
        while numbers:
            yield list(map(self.numbered(numbers).__getitem__, numbers))
            numbers = list(self._connection.scalars(query.where(INSTANCES.c.number < numbers[-1]).limit(CHUNK)))
