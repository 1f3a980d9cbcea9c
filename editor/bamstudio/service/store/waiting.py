"""This module stores the events that are held for reordering or wait for a retry, and the reorderer's own state."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import takewhile
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, select

from bamstudio.errors import InputError, counted
from bamstudio.model.periods import EARLIEST
from bamstudio.runtime.agenda import BEFORE_TIME, RELEASES, RETRIES, AgendaEntry
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.reordering import MEMORY, Held
from bamstudio.runtime.retries import Attempt
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import RELEASED, WAITING, from_microseconds, to_microseconds
from bamstudio.service.store.stored_events import body_of, event_of
from bamstudio.service.typed_json import typed_text, typed_value


class Waiting:
    """This class saves an engine's waiting events, and puts them back on its agenda at a start."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._stored: set[int] = set()
        self._saved_at = BEFORE_TIME
        self._roots = {element.id: element for element in engine.population.contexts}

    def __len__(self) -> int:
        return len(self._stored)

    def save(self, connection: Connection) -> None:
        engine = self._engine
        if not (engine.reorderer or engine.program.retry_routes):
            return
        holding = (entry for entry in engine.agenda.entries if entry.holds_event)
        entries = {entry.number: entry for entry in holding if entry.subject.event is not None}
        if gone := [{"gone": arrival} for arrival in self._stored - entries.keys()]:
            connection.execute(delete(WAITING).where(WAITING.c.arrival == bindparam("gone")), gone)
        put_rows(connection, WAITING, [self._row(entries[arrival]) for arrival in entries.keys() - self._stored])
        self._stored = set(entries)
        if engine.reorderer and engine.clock:
            newest_first = reversed(engine.reorderer.last_released.items())
            changed = takewhile(lambda item: item[1][1] >= self._saved_at, newest_first)
            rows = [_released_row(_group_text(group), rank, time) for group, (rank, time) in changed]
            put_rows(connection, RELEASED, rows, replacing=True)
            connection.execute(
                delete(RELEASED).where(
                    RELEASED.c.time < to_microseconds(engine.clock - min(MEMORY, engine.clock - EARLIEST))
                )
            )
            self._saved_at = engine.clock

    def resume(self, connection: Connection, clock: datetime) -> None:
        engine = self._engine
        rows = list(connection.execute(select(WAITING)))
        engine.agenda.resume(clock, list(self._entries(rows)))
        self._stored = {row.arrival for row in rows}
        if engine.reorderer:
            released: OrderedDict[Any, Any] = OrderedDict()
            for row in connection.execute(select(RELEASED).order_by(RELEASED.c.time)):
                group, *rank = typed_value(row.detail)
                released[self._group(group)] = tuple(rank), from_microseconds(row.time)
            engine.reorderer.resume(released)

    def _row(self, entry: AgendaEntry) -> tuple[Any, ...]:
        subject = entry.subject
        detail = {"file": subject.event.file, "line": subject.event.line}
        if isinstance(subject, Held):
            detail |= {"group": _group_text(subject.group), "rank": subject.rank}
        else:
            paths = {route: path for path, route in self._engine.program.retry_routes.items()}
            detail |= {"fate": subject.fate, "is_counted": subject.is_counted, "retries": subject.retries}
            detail["inbound"] = [paths[route] for route in subject.routes]
        return entry.number, to_microseconds(entry.due), entry.phase, body_of(subject.event), typed_text(detail)

    def _entries(self, rows: list[Any]) -> Iterator[AgendaEntry]:
        engine, routes = self._engine, self._engine.program.retry_routes
        for row in rows:
            detail = typed_value(row.detail)
            event = event_of(row.event, detail["line"], detail["file"])
            if row.phase == RELEASES and engine.reorderer:
                held = Held(tuple(detail["rank"]), row.arrival, self._group(detail["group"]), event)
                yield AgendaEntry(from_microseconds(row.due), RELEASES, row.arrival, 0, engine.reorderer.release, held)
            else:
                wanted = [routes[path] for path in detail["inbound"] if path in routes]
                attempt = Attempt(event, detail["fate"], detail["is_counted"], wanted, detail["retries"])
                yield AgendaEntry(from_microseconds(row.due), RETRIES, row.arrival, 0, engine.retries.retry, attempt)

    def _group(self, text: str) -> tuple[Any, ...]:
        root, *key = typed_value(text)
        return self._roots.get(root), *key


def require_reorder_delay(connection: Connection, delay: timedelta | None) -> None:
    """Raise `InputError` if the store holds events for reordering, and the service has no reorder delay."""
    if delay is None and (held := connection.scalar(select(func.count()).where(WAITING.c.phase == RELEASES))):
        raise InputError(f"The store holds {counted(held, 'event')} for reordering. Give a reorder delay, even PT0S.")


def rename(connection: Connection, contexts: Mapping[str, str], paths: Mapping[str, str]) -> None:
    """Write new ids of contexts into the groups of held events, and new paths of inbound events into the retries.

    `paths` gives the whole path of each inbound event by its old `CONTEXT/ID`.
    """

    def regrouped(text: str) -> str:
        root, *key = typed_value(text)
        return typed_text([contexts.get(root, root), *key])

    waiting = []
    for *unchanged, text in connection.execute(select(WAITING)):
        detail = typed_value(text)
        if "group" in detail:
            detail["group"] = regrouped(detail["group"])
        else:
            detail["inbound"] = [paths.get("/".join(path.split("/")[-2:]), path) for path in detail["inbound"]]
        waiting.append((*unchanged, typed_text(detail)))
    put_rows(connection, WAITING, waiting, replacing=True)
    if contexts:
        released = [(typed_value(row.detail), row.time) for row in connection.execute(select(RELEASED))]
        connection.execute(delete(RELEASED))
        rows = [_released_row(regrouped(group), rank, from_microseconds(time)) for (group, *rank), time in released]
        put_rows(connection, RELEASED, rows, replacing=True)


def _released_row(text: str, rank: Any, time: datetime) -> tuple[Any, ...]:
    """Return the row for a group's last release. The group's text is hashed, since it can be too long for an index."""
    return to_microseconds(time), sha256(text.encode()).hexdigest(), typed_text([text, *rank])


def _group_text(group: Any) -> str:
    return typed_text([group[0].id, *group[1:]])
