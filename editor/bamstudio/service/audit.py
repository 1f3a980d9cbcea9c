"""This module keeps the audit log, which says who changed what by hand, and when."""

import json
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, func, select

from bamstudio.events.writers.json_text import json_text
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import from_microseconds, internal_table, storable, to_microseconds

AUDIT = internal_table("audit", "id", "id time", "who action details")


class AuditEntry(Struct):
    """An audit entry says who made a change, at which time of day, and what it was done to."""

    id: int
    time: datetime
    who: str
    action: str
    details: dict[str, Any]


def entry_of(row: Any) -> AuditEntry:
    details = json.loads(row.details)
    return AuditEntry(row.id, from_microseconds(row.time), row.who, row.action, details)


def log_change(connection: Connection, who: str, action: str, /, **details: Any) -> None:
    """Add a person's change to the log, on the writer's thread and before the commit of that change.

    The action is a verb such as `acknowledge`, and the details are JSON values that say what it was done to. They stay
    when a case is erased, so they give numbers, counts and the model's ids, and never a case's key, values or notes.
    """
    number = (connection.scalar(select(func.max(AUDIT.c.id))) or 0) + 1
    now = to_microseconds(datetime.now(UTC))
    put_rows(connection, AUDIT, [(number, now, storable(who), action, storable(json_text(details)))])
