"""This module keeps the audit log, which says who changed what by hand, and when."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, func, select

from bamstudio.events.writers.json_text import json_text
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import internal_table, storable, to_microseconds

AUDIT = internal_table("audit", "id", "id time", "who action details")


def log_change(connection: Connection, who: str, action: str, /, **details: Any) -> None:
    """Add a person's change to the log, on the writer's thread and before the commit of that change.

    The action is a verb such as `acknowledge`, and the details are JSON values that say what it was done to. They stay
    when a case is erased, so they give numbers, counts and the model's ids, and never a case's key, values or notes.
    """
    number = (connection.scalar(select(func.max(AUDIT.c.id))) or 0) + 1
    now = to_microseconds(datetime.now(UTC))
    put_rows(connection, AUDIT, [(number, now, storable(who), action, storable(json_text(details)))])
