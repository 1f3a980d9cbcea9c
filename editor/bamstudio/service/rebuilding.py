"""This module rebuilds a service's state by replaying its stored inputs."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, case, delete, true, update

from bamstudio.errors import ErrorCode, InputError, counted
from bamstudio.events.event import Event
from bamstudio.model.periods import EARLIEST
from bamstudio.runtime.engine import Engine
from bamstudio.service.changes.kept_values import KEPT
from bamstudio.service.feeding import Feeder
from bamstudio.service.retention.dropped import DROPPED
from bamstudio.service.store import schema
from bamstudio.service.store.alert_keys import ALERT_REPEATS
from bamstudio.service.store.archives import unarchived_count
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.schema import INPUTS, from_microseconds, read_note, to_microseconds, write_note
from bamstudio.service.store.stored_events import input_chunks, input_of
from bamstudio.service.timing.held_events import in_processing_order

_INPUTS_PER_SAVE = 2_000
_DERIVED = (
    schema.RECENT,
    schema.INSTANCES,
    KEPT,
    DROPPED,
    schema.HISTORY,
    schema.ALERTS,
    ALERT_REPEATS,
    schema.FAILURES,
    schema.WAITING,
    schema.RELEASED,
)


def require_all_inputs(connection: Connection, folder: Path) -> None:
    """Raise `InputError` if purged events are in none of the folder's archives, since a rebuild would lack them."""
    if lost := unarchived_count(connection, folder):
        raise InputError(
            f"A rebuild would lack {counted(lost, 'event')}, purged from this store and in no archive in {folder}. "
            "The events of erased cases count as purged.",
            code=ErrorCode.EVENTS_PURGED,
        )


def rebuild(connection: Connection, recorder: Recorder, feeder: Feeder, follows_wall: bool) -> None:
    """Delete the derived state and replay all inputs. It is one transaction, so an interruption keeps the old state."""
    last = read_note(connection, "counts", recorder.counts)
    reached = read_note(connection, "engine", {}).get("clock")
    recorder.counts |= {"inputs": last["inputs"], "commits": last["commits"]}
    for table in _DERIVED:
        connection.execute(delete(table))
    recorder.retirer.recall(connection)
    write_note(connection, "kpi_history", [])
    if follows_wall and reached:
        reached = _not_in_the_future(connection, reached)
    # The inputs that lie beyond the clock are still held, and the scheduler takes them up.
    is_processed = INPUTS.c.clock.is_(None) | (INPUTS.c.clock <= to_microseconds(reached or EARLIEST))
    chunks = input_chunks(connection, INPUTS.c.replaced_by.is_(None), is_processed if follows_wall else true())
    rows = chain.from_iterable(chunks)
    for count, row in enumerate(in_processing_order(connection, rows) if follows_wall else rows, 1):
        _replay(row, recorder.engine, feeder, follows_wall)
        if count % _INPUTS_PER_SAVE == 0:
            recorder.save()
    if follows_wall and reached:  # Timers that fired after the last input belong to the past too.
        feeder.advance(reached)
    recorder.save()


def _not_in_the_future(connection: Connection, reached: datetime) -> datetime:
    """Undo a step of the machine's clock that the service had followed, and return the clock to rebuild up to."""
    now = datetime.now(UTC)
    limit = to_microseconds(min(reached, now))
    if reached > now:
        own_time = case((INPUTS.c.time < limit, INPUTS.c.time), else_=limit)
        connection.execute(update(INPUTS).where(INPUTS.c.clock > limit).values(clock=own_time))
    return min(reached, now)


def _replay(row: Any, engine: Engine, feeder: Feeder, follows_wall: bool) -> None:
    stored = input_of(row.body, row.id)
    wall = from_microseconds(row.clock if follows_wall else None)
    if wall:
        feeder.advance(wall)
    if isinstance(stored, Event):
        [event] = engine.timed([stored])
        event.time = event.time or (None if wall else from_microseconds(row.clock))
        feeder.run([event], is_at_clock=bool(wall))
    else:
        with suppress(InputError):  # The new model may have no such instance.
            engine.end(*stored)
