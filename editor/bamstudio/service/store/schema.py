"""This module defines the service's own tables and their migrations.

Times are microseconds since 1970 in UTC, and values are JSON, so that nothing is rounded.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Column, Connection, Index, Integer, MetaData, Table, Text, inspect, literal, select

from bamstudio.errors import InputError
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.service.store import postgres
from bamstudio.service.store.connecting import StoreLockedError
from bamstudio.service.store.rows import put_rows
from bamstudio.service.typed_json import typed_text, typed_value

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
BIG_INTEGER = BigInteger().with_variant(Integer, "sqlite")
_METADATA = MetaData()


def internal_table(name: str, key: str, integers: str = "", texts: str = "") -> Table:
    types = dict.fromkeys(integers.split(), BIG_INTEGER) | dict.fromkeys(texts.split(), Text())
    columns = (
        Column(column, types[column], primary_key=column in key.split(), autoincrement=False) for column in types
    )
    return Table(
        f"bam_{name}", _METADATA, *columns, sqlite_with_rowid=types[key.split()[-1]] is BIG_INTEGER and " " not in key
    )


NOTES = internal_table("notes", "name", texts="name value")
"""This table holds notes, which are named JSON values such as the store's version and the collectors' positions."""
INPUTS = internal_table("inputs", "id", "id time clock replaced_by", "type origin body")
"""This table holds events and manual ends in the order of processing. `clock` is set only under the wall clock."""
IDENTITIES = internal_table("identities", "identity", texts="identity")
INSTANCES = internal_table("instances", "number", "number parent created ended is_loaded changed", "context key state")
NO_KEY = ""
HAS_KEY = INSTANCES.c.key != NO_KEY
"""This leaves out the remains of dropped and erased instances, which count in totals but cannot be opened.

`retention/remains.py` says what their rows hold. A row gets a new `changed` when it is reduced to that.
"""
HISTORY = internal_table("history", "instance step", "instance step time input", "cause changes")
ALERTS = internal_table("alerts", "id", "id time", "type body")
INBOX = internal_table(
    "inbox", "id", "id instance anchor is_watched resolved mute", "state resolution type rule context key handling"
)
"""This table has a row for each alert, with its state and its case. Delete alerts through `Inbox.delete`."""
FAILURES = internal_table("failures", "id", "id time input resubmitted", "source reason")
WAITING = internal_table("waiting", "arrival", "arrival due phase", "event detail")
RELEASED = internal_table("released", "sequence", "time", "sequence detail")
RECENT = internal_table("recent", "instance step name", "instance step time expires", "name value")
"""This table holds the events that `bs:recent-*` functions can still see."""
OUTBOX = internal_table("outbox", "id", "id", "binding identity body refusal")
"""This table holds outbound messages until they are sent. One with a refusal is set aside."""
_IS_WATCHED = INBOX.c.is_watched.is_not(None)
Index("bam_inbox_by_state", INBOX.c.state, INBOX.c.id)
Index("bam_inbox_by_instance", INBOX.c.instance)
Index("bam_inbox_watched", INBOX.c.is_watched, sqlite_where=_IS_WATCHED, postgresql_where=_IS_WATCHED)
Index("bam_outbox_by_binding", OUTBOX.c.binding, OUTBOX.c.id)
Index("bam_recent_by_expiry", RECENT.c.expires)
Index("bam_instances_by_key", INSTANCES.c.context, INSTANCES.c.key)
Index("bam_instances_by_parent", INSTANCES.c.parent)
Index("bam_instances_loaded", INSTANCES.c.is_loaded)
Index("bam_instances_changed", INSTANCES.c.changed)
Index("bam_released_by_time", RELEASED.c.time)


def _to_version_3(connection: Connection) -> None:
    if connection.dialect.name == "postgresql" and not postgres.try_lock_of_version_2(connection):
        raise StoreLockedError
    _METADATA.create_all(connection)
    write_note(connection, "purged by version 2", read_note(connection, "purged", 0))


def _to_version_4(connection: Connection) -> None:
    _METADATA.create_all(connection)
    resolved = select(ALERTS.c.id, ALERTS.c.type, literal("resolved"), literal("upgrade"))
    connection.execute(INBOX.insert().from_select(["id", "type", "state", "resolution"], resolved))


_FIRST_RELEASED = 2
MIGRATIONS: Sequence[Callable[[Connection], None]] = (_to_version_3, _to_version_4)
"""These steps upgrade a store: the first from version 2 to 3, and so on. All that are due share one transaction."""


def migrate(connection: Connection) -> None:
    """Create the tables of a new store, or upgrade an existing store to the latest version."""
    if inspect(connection).has_table(NOTES.name):
        require_known_version(connection)
        for migration in MIGRATIONS[read_note(connection, "version") - _FIRST_RELEASED :]:
            migration(connection)
    else:
        _METADATA.create_all(connection)
    write_note(connection, "version", _latest_version())


def internal_tables() -> list[Table]:
    return list(_METADATA.tables.values())


def require_known_version(connection: Connection) -> None:
    version, latest = read_note(connection, "version"), _latest_version()
    if version > latest:
        raise InputError(f"This store has version {version}; this BAM Studio reads up to {latest}. Upgrade it.")
    if version < _FIRST_RELEASED:
        raise InputError(f"This store has version {version}, which no release of BAM Studio wrote.")


def _latest_version() -> int:
    return len(MIGRATIONS) + _FIRST_RELEASED


def read_note(connection: Connection, name: str, otherwise: Any = None) -> Any:
    """Return the value stored under this name in the table of notes, or `otherwise` if there is none."""
    text = connection.scalar(select(NOTES.c.value).where(NOTES.c.name == name))
    return otherwise if text is None else typed_value(text)


def write_note(connection: Connection, name: str, value: Any) -> None:
    put_rows(connection, NOTES, [(name, typed_text(value))], replacing=True)


def to_microseconds(time: datetime | None) -> int | None:
    """Return a time as microseconds since 1970, and None for None."""
    return None if time is None else (time - _EPOCH) // MICROSECOND


def from_microseconds(microseconds: int | None) -> Any:
    """Return the UTC time for a count of microseconds since 1970, and None for None."""
    return None if microseconds is None else _EPOCH + microseconds * MICROSECOND


def storable(text: str) -> str:
    """Return the text with lone surrogates, which no database takes, and NUL, which PostgreSQL refuses, escaped."""
    return text if text.isprintable() else text.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")
