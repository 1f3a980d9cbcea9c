"""This module stores the recent events that instances remember for the `bs:recent-*` functions.

Each event is a row of its own, so that a commit costs the same for a window of any size.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, select, update

from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.expressions.types import Type
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.population import Journal, Population
from bamstudio.runtime.recent_events import RecentEventMemory
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import RECENT, from_microseconds, to_microseconds
from bamstudio.service.store.value_json import decode, encode, typed

_MAX_LIFETIME = 2**60


class RecentEvents:
    """This class saves the rolling windows of an engine's instances, and restores them at a start."""

    def __init__(self, population: Population) -> None:
        contexts = [*population.contexts.values(), *(instance.context for instance in population.implicit.values())]
        self._memories: dict[Context, dict[str, list[RecentEventMemory]]] = {}
        """This groups each context's memories by name. Those with the same events share a name, the longest first."""
        for context in contexts:
            for memory in sorted(context.memories.values(), key=lambda memory: -memory.length):
                self._memories.setdefault(context, {}).setdefault(_name(memory), []).append(memory)
        self.is_used = bool(self._memories)
        self._rows: list[tuple[Any, ...]] = []

    def note(self, journal: Journal, step: int) -> None:
        """Buffer a row for each event that a transaction added to a window.

        A transaction delivers an inbound event to an instance at most once, so only the last addition is looked at.
        """
        befores = {instance: before for instance, before in reversed(journal) if isinstance(before, list)}
        for instance, before in befores.items():
            for name, (longest, *_) in self._memories.get(instance.context, {}).items():
                added = instance.values[longest.slot].added
                if added and added is not before[longest.slot].added:
                    time = to_microseconds(added[0]) or 0
                    expires = time + _lifetime(longest)
                    self._rows.append((instance.number, step, time, expires, name, encode(added[1]).decode()))

    def write(self, connection: Connection, now: datetime) -> None:
        """Write the buffered rows, and delete those that have expired."""
        if self.is_used:
            put_rows(connection, RECENT, self._rows)
            self._rows.clear()
            connection.execute(delete(RECENT).where(RECENT.c.expires <= to_microseconds(now)))

    def resume(self, connection: Connection, active: Mapping[int, Instance], now: datetime) -> None:
        """Refill the windows of active instances from the store, and update when the rows expire.

        Another version of the model may ask for other events, or keep them for longer.
        """
        if not self.is_used:  # What has not expired stays, for a model that returns.
            connection.execute(delete(RECENT).where(RECENT.c.expires <= to_microseconds(now)))
        for row in connection.execute(select(RECENT).order_by(RECENT.c.time)).all():
            instance = active.get(row.instance)
            for memory in self._memories.get(instance.context, {}).get(row.name, []) if instance else ():
                assert instance
                value = typed(memory.field.type if memory.field else Type.INTEGER, decode(row.value))
                memory.remember(instance.values, value, from_microseconds(row.time), now)
        for name, (longest, *_) in (item for named in self._memories.values() for item in named.items()):
            expires = RECENT.c.time + _lifetime(longest)
            connection.execute(
                update(RECENT).where(RECENT.c.name == name, RECENT.c.expires != expires).values(expires=expires)
            )


def rename_events(connection: Connection, renamed: Mapping[str, str]) -> None:
    """Move the remembered events to the new names of their inbound events, each of which is `CONTEXT/ID`."""
    moved = {}
    for name in connection.scalars(select(RECENT.c.name).distinct()).all() if renamed else ():
        event = "/".join(name.split("/")[:2])
        if event in renamed:
            moved[name] = renamed[event] + name.removeprefix(event)
    if moved:
        rows = connection.execute(select(RECENT).where(RECENT.c.name.in_(moved))).all()
        connection.execute(delete(RECENT).where(RECENT.c.name.in_(moved)))
        put_rows(connection, RECENT, [(*row[:4], moved[row.name], row.value) for row in rows], replacing=True)


def _name(memory: RecentEventMemory) -> str:
    field = memory.field
    assert memory.event.context
    return f"{memory.event.context.id}/{memory.event.id}" + (f"/{field.label}: {field.type}" if field else "")


def _lifetime(memory: RecentEventMemory) -> int:
    return min(memory.length // MICROSECOND, _MAX_LIFETIME)
