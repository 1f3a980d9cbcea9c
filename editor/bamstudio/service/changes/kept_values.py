"""This module keeps what instances had stored for the members that a model no longer has, until they return."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, delete, select

from bamstudio.service.changes.record import Entry
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import internal_table
from bamstudio.service.store.value_json import decode, encode

KEPT = internal_table("kept", "instance member", "instance member", "state")
"""This table has the part of an instance's state that belonged to a removed member, with its id cut from each name."""
OF_KPI_CONTEXTS = 0
"""This stands for the number of the instance of any KPI context."""

Kept = dict[int, dict[str, Any]]
"""This maps the number of a member's entry to the member's part of one instance's state."""


def read_kept(connection: Connection, members: Collection[Entry], first: int, last: int) -> dict[int, Kept]:
    """Return what is kept of these members for each instance from the number `first` to `last`."""
    kept: dict[int, Kept] = defaultdict(dict)
    if numbers := [member.number for member in members]:
        query = select(KEPT).where(KEPT.c.instance.between(first, last), KEPT.c.member.in_(numbers))
        for row in connection.execute(query):
            kept[row.instance][row.member] = decode(row.state)
    return kept


def keep(connection: Connection, by_instance: Mapping[int, Kept]) -> None:
    rows = [
        (instance, member, encode(state).decode())
        for instance, kept in by_instance.items()
        for member, state in kept.items()
    ]
    put_rows(connection, KEPT, rows, replacing=True)


def forget(connection: Connection, members: Collection[Entry]) -> None:
    if members:
        connection.execute(delete(KEPT).where(KEPT.c.member.in_([member.number for member in members])))
