"""This module deletes raw events in small steps, after writing them to an archive if that is wanted."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select

from bamstudio.model.periods import EARLIEST
from bamstudio.project.formats.service_settings import Purge
from bamstudio.service.store.archives import note_archived
from bamstudio.service.store.publisher import Publisher
from bamstudio.service.store.schema import INPUTS, read_note, to_microseconds, write_note
from bamstudio.service.store.stored_events import input_chunks


class Purging:
    """A purging selects the events of a purge once, so that the archive and each step of deleting agree on them."""

    def __init__(self, what: Purge, now: datetime, last: int) -> None:
        """Select among the inputs up to the number `last` that the model, whose clock is at `now`, has processed."""
        self._after, self.last = 0, last
        self.count = 0
        end = now - min(what.older_than, now - EARLIEST) if what.older_than is not None else what.end
        self._conditions: list[ColumnElement[bool]] = [
            INPUTS.c.type == what.event if what.event else INPUTS.c.type.is_not(None),
            INPUTS.c.time >= to_microseconds(what.start or EARLIEST),
            INPUTS.c.time < to_microseconds(end),
            INPUTS.c.clock.is_(None) | (INPUTS.c.clock <= to_microseconds(now)),
        ]

    def chunks(self, connection: Connection) -> Iterator[Any]:
        return input_chunks(connection, *self._conditions, last=self.last)

    def delete_some(self, connection: Connection, publisher: Publisher, archive: str | None, step: int) -> bool:
        """Delete the next few events, which summaries have counted, and tell whether more may follow."""
        first = connection.scalar(select(func.min(INPUTS.c.id)).where(INPUTS.c.id > self._after))
        if first is None or first > self.last:
            return False
        self._after = min(first + step, self.last)
        chosen = INPUTS.c.id.between(first, self._after), *self._conditions
        for type_name in connection.scalars(select(INPUTS.c.type).where(*chosen).distinct()).all():
            if plain := publisher.events.get(type_name):
                number = plain.table.c.event_id
                is_chosen = number.in_(select(INPUTS.c.id).where(*chosen))
                connection.execute(delete(plain.table).where(number.between(first, self._after), is_chosen))
        if count := connection.execute(delete(INPUTS).where(*chosen)).rowcount:
            self.count += count
            write_note(connection, "purged", read_note(connection, "purged", 0) + count)
            if archive:
                note_archived(connection, archive, count, self._after)
        return True
