"""This module rebuilds a service's state by replaying its stored inputs."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, delete

from bamstudio.errors import ErrorCode, InputError, counted
from bamstudio.events.event import Event
from bamstudio.runtime.engine import Engine
from bamstudio.service.feeding import Feeder
from bamstudio.service.store import schema
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.schema import INPUTS, from_microseconds, read_note, write_note
from bamstudio.service.store.stored_events import input_chunks, input_of

_DERIVED = (
    schema.RECENT,
    schema.INSTANCES,
    schema.HISTORY,
    schema.ALERTS,
    schema.FAILURES,
    schema.WAITING,
    schema.RELEASED,
)


def require_all_inputs(connection: Connection) -> None:
    """Raise `InputError` if events have been purged from the store, since a rebuild would lack them."""
    if purged := read_note(connection, "purged"):
        raise InputError(
            f"{counted(purged, 'event')} were purged from this store, so a rebuild would lack what they did.",
            code=ErrorCode.EVENTS_PURGED,
        )


def rebuild(connection: Connection, recorder: Recorder, feeder: Feeder, follows_wall: bool) -> None:
    """Delete the derived state and replay all inputs. It is one transaction, so an interruption keeps the old state."""
    last = read_note(connection, "counts", recorder.counts)
    reached = read_note(connection, "engine", {}).get("clock")
    recorder.counts |= {"inputs": last["inputs"], "commits": last["commits"]}
    for table in _DERIVED:
        connection.execute(delete(table))
    write_note(connection, "kpi_digests", {})
    write_note(connection, "kpi_history", [])
    for rows in input_chunks(connection, INPUTS.c.replaced_by.is_(None)):
        for row in rows:
            _replay(row, recorder.engine, feeder, follows_wall)
        recorder.save()
    if follows_wall and reached:  # Timers that fired after the last input belong to the past too.
        feeder.advance(min(reached, datetime.now(UTC)))
        recorder.save()


def _replay(row: Any, engine: Engine, feeder: Feeder, follows_wall: bool) -> None:
    stored = input_of(row.body, row.id)
    wall = from_microseconds(row.clock if follows_wall else None)
    if wall:
        feeder.advance(wall)
    if isinstance(stored, Event):
        [event] = engine.timed([stored])
        event.time = event.time or from_microseconds(row.clock)
        feeder.run([event], is_at_clock=bool(wall))
    else:
        with suppress(InputError):  # The new model may have no such instance.
            engine.end(*stored)
