"""This module reads and writes entries, each of which is an alert's row in the inbox."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from bamstudio.events.event import Event
from bamstudio.runtime.population import Population
from bamstudio.service.alerts.api import Act, AlertState, Note, Resolution
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import ALERTS, INBOX
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.store.value_json import encode

_CHUNK = 500


class Handling(Struct, omit_defaults=True):
    """The handling of an alert is what people have done about it since it was last opened."""

    acknowledged: Act | None = None
    resolved_by: str | None = None
    reopened: Act | None = None
    note: Note | None = None


class Entry(Struct, gc=False):
    """An entry has an alert's state and case. Its members are the columns of the inbox's table, in their order."""

    id: int
    instance: int | None = None
    anchor: int | None = None
    """This time tells a case's alerts apart in a rebuild. It is the start of the rule's round, or the alert's own."""
    is_watched: int | None = None
    """This is 1 while the rule is still at risk or violated, or the KPI beyond its limit, and that can end."""
    resolved: int | None = None
    mute: int | None = None
    state: str = AlertState.OPEN.value
    resolution: str | None = None
    type: str | None = None
    rule: str | None = None
    context: str | None = None
    key: str | None = None
    handling: str | None = None

    def read_handling(self) -> Handling:
        return msgspec.json.decode(self.handling, type=Handling) if self.handling else Handling()

    def write_handling(self, handling: Handling) -> None:
        self.handling = None if handling == Handling() else encode(handling).decode()

    def resolve(self, resolution: Resolution, time: int | None) -> None:
        """Resolve the alert. One that is resolved already keeps its first resolution."""
        if self.state != AlertState.RESOLVED:
            self.state, self.resolution, self.resolved = AlertState.RESOLVED.value, resolution.value, time

    def reopen(self) -> None:
        self.state, self.resolution, self.resolved = AlertState.OPEN.value, None, None


def entry_in(row: Sequence[Any]) -> Entry:
    """Return the entry in a row that begins with the inbox's columns."""
    return Entry(*row[: len(Entry.__struct_fields__)])


def load(connection: Connection, numbers: Iterable[int]) -> Iterator[list[Entry]]:
    """Yield the entries with these numbers that exist, in chunks of bounded size."""
    remaining = iter(numbers)
    while chunk := list(islice(remaining, _CHUNK)):
        yield [Entry(*row) for row in connection.execute(select(INBOX).where(INBOX.c.id.in_(chunk)))]


def store(connection: Connection, entries: Iterable[Entry], replacing: bool) -> None:
    changeable = "is_watched", "resolved", "mute", "state", "resolution", "handling"
    put_rows(connection, INBOX, list(map(msgspec.structs.astuple, entries)), replacing, changeable)


def newest_alerts(
    connection: Connection, population: Population, after: int = 0, limit: int | None = None
) -> Iterator[Event]:
    """Yield the stored alerts, newest first. Each has its number as its line, and names the instance that raised it."""
    of_kpis = {own.context.id: own.number for own in population.implicit.values()}
    query = select(ALERTS.c.id, ALERTS.c.body, INBOX.c.instance, INBOX.c.context).join(INBOX, INBOX.c.id == ALERTS.c.id)
    query = query.where(ALERTS.c.id > after).order_by(ALERTS.c.id.desc()).limit(limit)
    for number, body, instance, context_id in connection.execute(query.execution_options(yield_per=_CHUNK)):
        alert = event_of(body, number)
        alert.raised_by = instance or of_kpis.get(context_id, 0)
        yield alert
