"""This module lets a collector look up what the store already has."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Connection, select

from bamstudio.events.event import Event
from bamstudio.service.store.identities import claim, stored_among
from bamstudio.service.store.schema import INPUTS, storable
from bamstudio.service.store.stored_events import event_of, identity_of, input_chunks
from bamstudio.service.writer import Writer


class Collected:
    """This class asks the writer about the events that have been collected so far."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def known(self, identities: Iterable[str | None]) -> set[str]:
        """Return those of the identities that are stored."""
        wanted = list(filter(None, identities))
        return self._writer.read(lambda processor: stored_among(processor.connection, wanted)) if wanted else set()

    def remember(self, identities: list[str]) -> None:
        """Store the identities of events that were collected earlier without them."""
        self._writer.call(lambda processor: claim(processor.connection, identities))

    def remember_ids_from(self, file_name: str) -> None:
        """Store the identities that the events from a file have in their envelopes."""

        def remember(connection: Connection) -> None:
            is_from_file = INPUTS.c.origin.startswith(storable(f"{file_name}:"), autoescape=True)
            for rows in input_chunks(connection, is_from_file, INPUTS.c.body.contains("globalInstanceId")):
                claim(connection, (identity_of(event_of(row.body, row.id)) for row in rows))

        self._writer.call(lambda processor: remember(processor.connection))

    def events_from(self, origin: str) -> list[Event]:
        """Return the stored events that were read at this place."""
        query = select(INPUTS.c.body).where(INPUTS.c.origin == storable(origin))
        bodies = self._writer.read(lambda processor: processor.connection.scalars(query).all())
        return [event_of(body, 0) for body in bodies]

    def clock(self) -> datetime | None:
        """Return the model's clock. After a pause, it stands still until the sources have been read."""
        return self._writer.read(lambda processor: processor.engine.clock)

    def last_running(self) -> datetime | None:
        """Return when the service last ran, as far as its store tells. Ask before the sources have been read."""
        return self.clock() if self._writer.options.follows_wall else None
