"""This module keeps the mutes, and tells which alerts they are for.

A mute is a person's arrangement, so it follows the machine's clock, whichever clock the model follows.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import Connection, func, select

from bamstudio.events.event import Event
from bamstudio.expressions.lexical import to_output
from bamstudio.runtime.instances import Instance
from bamstudio.service.alerts.api import Act, MuteRecord, MuteScope
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import internal_table
from bamstudio.service.store.value_json import encode

MUTES = internal_table("mutes", "id", "id is_ended", "body")


def mute_of(body: str) -> MuteRecord:
    return msgspec.json.decode(body, type=MuteRecord)


class Mutes:
    """This class holds the mutes that have not ended, and stores each change to them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.active: dict[int, MuteRecord] = {}

    def resume(self) -> None:
        bodies = self._connection.scalars(select(MUTES.c.body).where(MUTES.c.is_ended == 0).order_by(MUTES.c.id))
        self.active = {mute.id: mute for mute in map(mute_of, bodies)}

    def add(self, scope: MuteScope, until: datetime, created: Act) -> MuteRecord:
        number = (self._connection.scalar(select(func.max(MUTES.c.id))) or 0) + 1
        mute = self.active[number] = MuteRecord(
            *msgspec.structs.astuple(scope), id=number, until=until, created=created
        )
        self.save(mute)
        return mute

    def end(self, mute: MuteRecord, act: Act) -> None:
        mute.ended = act
        self.save(self.active.pop(mute.id))

    def save(self, mute: MuteRecord) -> None:
        put_rows(self._connection, MUTES, [(mute.id, int(bool(mute.ended)), encode(mute).decode())], replacing=True)

    def matching(self, alert: Event, rule: str | None, case: Instance | None, now: datetime) -> MuteRecord | None:
        """Return the mute that covers an alert for longest, if any does. `now` is the model's clock."""
        found = (
            mute
            for mute in self.active.values()
            if mute.rule in ("", rule)
            and mute.type in ("", alert.type)
            and mute.until > datetime.now(UTC)
            and (not mute.value or mute.value in _texts(mute.field, alert, case, now))
        )
        return max(found, key=lambda mute: mute.until, default=None)


def _texts(field: str, alert: Event, case: Instance | None, now: datetime) -> Iterator[str]:
    """Yield the values with which a mute's value is compared."""
    if not field:
        yield from _leaves([alert.data, case.key if case else []])
        return
    part: Any = alert.data
    for name in field.split("/"):
        part = part.get(name) if isinstance(part, dict) else None
    yield from _leaves(part)
    while case:
        if (member := case.context.element.by_id.get(field)) in case.context.members:
            yield from _leaves(case.read(member, now))
        case = case.parent


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    elif value is not None:
        yield to_output(value)
