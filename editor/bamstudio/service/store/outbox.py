"""This module keeps outbound events until they reach their endpoints.

Each is written in the transaction that caused it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from bamstudio.connectivity.bindings import outbound_bindings
from bamstudio.project.loading import Project
from bamstudio.service.store.bindings import BindingRegistry
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import OUTBOX, internal_table, read_note, storable, write_note
from bamstudio.service.store.value_json import decode, encode

ATTEMPTS = internal_table("outbox_attempts", "id", "id is_deferred", "settled")
"""This table holds what is known of the messages that failed. A deferred one is tried again outside the queue."""
_IS_WAITING = OUTBOX.c.refusal.is_(None)
_IS_DEFERRED = OUTBOX.c.id.in_(select(ATTEMPTS.c.id).where(ATTEMPTS.c.is_deferred == 1))


class Unsent(NamedTuple):
    """This is a message in the outbox, with its event in stored form."""

    number: int
    identity: str
    body: str
    settled: dict[str, str]
    """This maps the recipients that need no further attempt to their refusals, or to "" if they have the message."""


class Failure(NamedTuple):
    """A failure takes a message out of its binding's queue. With a refusal, the message is set aside."""

    refusal: str | None
    is_deferred: bool
    settled: Mapping[str, str]


class Outbox:
    """The outbox is the stored queue of messages for each outbound binding, including those that were refused."""

    def __init__(self, connection: Connection, project: Project) -> None:
        self._connection, self._model = connection, project.model.root.id
        bindings = outbound_bindings(project)
        self._types = {
            binding.id: {*binding.types, *(member for name in binding.types for member in project.catalog.family(name))}
            for binding in bindings
        }
        self._registry = BindingRegistry(connection, "outbound", bindings)
        for old, new in self._registry.renamed.items():
            connection.execute(update(OUTBOX).where(OUTBOX.c.binding == old).values(binding=new))
        self._last: int = read_note(connection, "outbox", 0)
        self._backlog, self._refused = self._counted(_IS_WAITING), self._counted(~_IS_WAITING)

    def statistics(self) -> dict[str, dict[str, int]]:
        """Return the counts of the model's bindings, and of removed ones that have left messages behind."""
        names = dict.fromkeys([*self._types, *(self._backlog + self._refused)])
        return {
            name: self._registry.counts(name) | {"backlog": self._backlog[name], "refused": self._refused[name]}
            for name in names
        }

    def has_binding(self, binding: str) -> bool:
        return binding in self._types

    def put(self, alerts: Sequence[tuple[str | None, str, str]]) -> None:
        """Queue each alert, given as its type, its stored body and its key, for every binding that sends that type."""
        rows = []
        for binding, types in self._types.items():
            sender = f"{self._model} {self._registry.subscription(binding)}"
            for type_name, body, key in alerts:
                if not types or type_name in types:
                    self._last += 1
                    self._backlog[binding] += 1
                    # A Common Base Event's id has 32 characters or more, and starts with a letter.
                    identity = f"m{sha256(f'{sender} {key}'.encode()).hexdigest()[:32]}"
                    rows.append((self._last, binding, identity, body, None))
        if rows:
            put_rows(self._connection, OUTBOX, rows)
            write_note(self._connection, "outbox", self._last)

    def queued(self, binding: str, count: int, after: int = 0) -> list[Unsent]:
        """Return up to `count` of the oldest messages in the queue, beyond the message with the number `after`."""
        return self._unsent(binding, count, OUTBOX.c.id > after, _IS_WAITING, ~_IS_DEFERRED)

    def deferred(self, binding: str, count: int, after: int) -> list[Unsent]:
        """Return up to `count` of the oldest deferred messages, beyond the message with the number `after`."""
        return self._unsent(binding, count, OUTBOX.c.id > after, _IS_DEFERRED)

    def record_results(self, binding: str, results: Mapping[int, Failure | None]) -> None:
        """Delete the messages without a failure, as sent, and record the failures. This is safe to repeat."""
        sent = [number for number, failure in results.items() if not failure]
        self._registry.count(binding, sent=self._delete(binding, OUTBOX.c.id.in_(sent)))
        for number, failure in results.items():
            if failure:
                self._mark(binding, None, OUTBOX.c.id == number, ~_IS_WAITING)
                if failure.refusal:
                    self._mark(binding, storable(failure.refusal), OUTBOX.c.id == number)
                row = number, int(failure.is_deferred), encode(dict(failure.settled)).decode()
                put_rows(self._connection, ATTEMPTS, [row], replacing=True)

    def resend(self, binding: str) -> int:
        """Queue the binding's refused messages again, for the recipients that lack them, and return their number."""
        its_attempts = select(ATTEMPTS).join(OUTBOX, OUTBOX.c.id == ATTEMPTS.c.id).where(OUTBOX.c.binding == binding)
        rows = [
            (row.id, 0, encode({name: "" for name, refusal in decode(row.settled).items() if not refusal}).decode())
            for row in self._connection.execute(its_attempts)
        ]
        put_rows(self._connection, ATTEMPTS, rows, replacing=True)
        return self._mark(binding, None, ~_IS_WAITING)

    def discard(self, binding: str, number: int | None) -> int:
        """Delete one message or, without a number, all that would never be sent. Return how many were deleted."""
        if number is not None:
            return self._delete(binding, OUTBOX.c.id == number)
        return self._delete(binding, ~_IS_WAITING) if self.has_binding(binding) else self._delete(binding)

    def _unsent(self, binding: str, count: int, *conditions: ColumnElement[bool]) -> list[Unsent]:
        settled = select(ATTEMPTS.c.settled).where(ATTEMPTS.c.id == OUTBOX.c.id).scalar_subquery()
        query = select(OUTBOX.c.id, OUTBOX.c.identity, OUTBOX.c.body, settled)
        rows = self._connection.execute(
            query.where(OUTBOX.c.binding == binding, *conditions).order_by(OUTBOX.c.id).limit(count)
        )
        return [Unsent(number, identity, body, decode(known or "{}")) for number, identity, body, known in rows]

    def _mark(self, binding: str, refusal: str | None, *conditions: ColumnElement[bool]) -> int:
        marking = update(OUTBOX).where(OUTBOX.c.binding == binding, *conditions).values(refusal=refusal)
        count = self._connection.execute(marking).rowcount
        old, new = (self._backlog, self._refused) if refusal else (self._refused, self._backlog)
        old[binding] -= count
        new[binding] += count
        return count

    def _delete(self, binding: str, *conditions: ColumnElement[bool]) -> int:
        total, numbers = 0, select(OUTBOX.c.id).where(OUTBOX.c.binding == binding, *conditions)
        self._connection.execute(delete(ATTEMPTS).where(ATTEMPTS.c.id.in_(numbers)))
        for state, counts in ((_IS_WAITING, self._backlog), (~_IS_WAITING, self._refused)):
            count = self._connection.execute(delete(OUTBOX).where(OUTBOX.c.binding == binding, state, *conditions))
            counts[binding] -= count.rowcount
            total += count.rowcount
        return total

    def _counted(self, state: ColumnElement[bool]) -> Counter[str]:
        counting = select(OUTBOX.c.binding, func.count()).where(state).group_by(OUTBOX.c.binding)
        return Counter(dict(self._connection.execute(counting).all()))
