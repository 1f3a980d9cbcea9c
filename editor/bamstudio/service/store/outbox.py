"""This module keeps outbound events until they reach their endpoints.

Each is written in the transaction that caused it. Those that go as one message get one identity before they are sent,
so that after a crash the same message is sent again, with the same alerts.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from bamstudio.connectivity.bindings import outbound_bindings
from bamstudio.connectivity.outbound.notices import Case
from bamstudio.connectivity.outbound.selection import Selection
from bamstudio.model.connectivity_kinds import EVENT_FORMATS
from bamstudio.project.loading import Project
from bamstudio.service.alerts.entries import Entry
from bamstudio.service.store.bindings import BindingRegistry
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import OUTBOX, internal_table, read_note, storable, write_note
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.store.value_json import decode, encode

ATTEMPTS = internal_table("outbox_attempts", "id", "id is_deferred", "settled")
"""This table holds what is known of the messages that failed. A deferred one is tried again outside the queue."""
CASES = internal_table("outbox_cases", "id", "id", "context key")
"""This table names the case that raised each event in the outbox, for the link in its message."""
_IS_WAITING = OUTBOX.c.refusal.is_(None)
_IS_DEFERRED = OUTBOX.c.id.in_(select(ATTEMPTS.c.id).where(ATTEMPTS.c.is_deferred == 1))
_SINGLE, _GROUPED = "m", "g"
"""An identity starts with one of these letters."""
_MAX_BODIES = 100


class Unsent(NamedTuple):
    """This is a message in the outbox, with its first events in stored form."""

    number: int
    """This is the number of its last event."""
    identity: str
    bodies: Sequence[str]
    cases: Sequence[Case | None]
    settled: dict[str, str]
    """This maps the recipients that need no further attempt to their refusals, or to "" if they have the message."""
    size: int = 1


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
        self._selections = {binding.id: Selection(binding, project.catalog) for binding in bindings}
        self._linking = {binding.id for binding in bindings if binding.format not in EVENT_FORMATS}
        self._registry = BindingRegistry(connection, "outbound", bindings)
        for old, new in self._registry.renamed.items():
            connection.execute(update(OUTBOX).where(OUTBOX.c.binding == old).values(binding=new))
        self._last: int = read_note(connection, "outbox", 0)
        self._backlog, self._refused = self._counted(_IS_WAITING), self._counted(~_IS_WAITING)

    def statistics(self) -> dict[str, dict[str, int]]:
        """Return the counts of the model's bindings, and of removed ones that have left messages behind."""
        names = dict.fromkeys([*self._selections, *(self._backlog + self._refused)])
        return {
            name: self._registry.counts(name) | {"backlog": self._backlog[name], "refused": self._refused[name]}
            for name in names
        }

    def has_binding(self, binding: str) -> bool:
        return binding in self._selections

    def put(self, alerts: Sequence[tuple[Entry, str, str]]) -> None:
        """Queue each alert, given as its entry in the inbox, its body and its key, for every binding that sends it."""
        rows, cases = [], []
        for binding, selection in self._selections.items():
            sender = f"{self._model} {self._registry.subscription(binding)}"
            for entry, body, key in alerts:
                if not selection.has_type(entry.type):
                    continue
                if selection.reads_fields and not selection.has_fields(event_of(body, 0)):
                    continue
                self._last += 1
                self._backlog[binding] += 1
                # A Common Base Event's id has 32 characters or more, and starts with a letter.
                identity = f"{_SINGLE}{sha256(f'{sender} {key}'.encode()).hexdigest()[:32]}"
                rows.append((self._last, binding, identity, body, None))
                if entry.instance is not None and binding in self._linking:
                    cases.append((self._last, entry.context, entry.key))
        if rows:
            put_rows(self._connection, OUTBOX, rows)
            put_rows(self._connection, CASES, cases)
            write_note(self._connection, "outbox", self._last)

    def queued(self, binding: str, count: int, after: int = 0) -> list[Unsent]:
        """Return up to `count` of the oldest messages in the queue, beyond the message with the number `after`."""
        return self._unsent(binding, count, OUTBOX.c.id > after, _IS_WAITING, ~_IS_DEFERRED)

    def gather(self, binding: str) -> list[Unsent]:
        """Return the next message, which takes in all that waits unless it was tried before. The caller commits."""
        first = self.queued(binding, 1)
        if first and first[0].identity.startswith(_SINGLE) and not first[0].settled:
            is_untried = OUTBOX.c.identity.startswith(_SINGLE), OUTBOX.c.id.not_in(select(ATTEMPTS.c.id))
            members = update(OUTBOX).where(OUTBOX.c.binding == binding, _IS_WAITING, *is_untried)
            self._connection.execute(members.values(identity=_GROUPED + first[0].identity[1:]))
            return self.queued(binding, 1)
        return first

    def deferred(self, binding: str, count: int, after: int) -> list[Unsent]:
        """Return up to `count` of the oldest deferred messages, beyond the message with the number `after`."""
        return self._unsent(binding, count, OUTBOX.c.id > after, _IS_DEFERRED)

    def record_results(self, binding: str, results: Mapping[int, Failure | None]) -> None:
        """Delete the messages without a failure, as sent, and record the failures. This is safe to repeat."""
        sent = [number for number, failure in results.items() if not failure]
        self._registry.count(binding, sent=self._delete(binding, self._events_of(sent)))
        for number, failure in results.items():
            if failure:
                its_events = self._events_of([number])
                self._mark(binding, None, its_events, ~_IS_WAITING)
                if failure.refusal:
                    self._mark(binding, storable(failure.refusal), its_events)
                attempt = int(failure.is_deferred), encode(dict(failure.settled)).decode()
                numbers = self._connection.scalars(select(OUTBOX.c.id).where(OUTBOX.c.binding == binding, its_events))
                put_rows(self._connection, ATTEMPTS, [(member, *attempt) for member in numbers], replacing=True)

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

    def _events_of(self, numbers: list[int]) -> ColumnElement[bool]:
        """Return the condition for the rows of these messages, including all the events of those that are grouped."""
        are_named = OUTBOX.c.id.in_(numbers)
        grouped = select(OUTBOX.c.identity).where(are_named, OUTBOX.c.identity.startswith(_GROUPED))
        identities = self._connection.scalars(grouped).all()
        return are_named | OUTBOX.c.identity.in_(identities) if identities else are_named

    def _unsent(self, binding: str, count: int, *conditions: ColumnElement[bool]) -> list[Unsent]:
        found = self._single_events(binding, count, *conditions)
        if not (found and found[0].identity.startswith(_GROUPED)):
            return list(takewhile(lambda unsent: not unsent.identity.startswith(_GROUPED), found))
        is_member = OUTBOX.c.identity == found[0].identity
        extent = select(func.max(OUTBOX.c.id), func.count()).where(OUTBOX.c.binding == binding, is_member)
        last, size = self._connection.execute(extent).one()
        listed = self._single_events(binding, _MAX_BODIES, is_member)
        bodies, cases = [one.bodies[0] for one in listed], [one.cases[0] for one in listed]
        return [found[0]._replace(number=last, bodies=bodies, cases=cases, size=size)]

    def _single_events(self, binding: str, count: int, *conditions: ColumnElement[bool]) -> list[Unsent]:
        details = (
            select(column).where(column.table.c.id == OUTBOX.c.id).scalar_subquery()
            for column in (CASES.c.context, CASES.c.key, ATTEMPTS.c.settled)
        )
        query = select(OUTBOX.c.id, OUTBOX.c.identity, OUTBOX.c.body, *details)
        rows = self._connection.execute(
            query.where(OUTBOX.c.binding == binding, *conditions).order_by(OUTBOX.c.id).limit(count)
        )
        return [
            Unsent(number, identity, [body], [Case(context, decode(key)) if context else None], decode(known or "{}"))
            for number, identity, body, context, key, known in rows
        ]

    def _mark(self, binding: str, refusal: str | None, *conditions: ColumnElement[bool]) -> int:
        marking = update(OUTBOX).where(OUTBOX.c.binding == binding, *conditions).values(refusal=refusal)
        count = self._connection.execute(marking).rowcount
        old, new = (self._backlog, self._refused) if refusal else (self._refused, self._backlog)
        old[binding] -= count
        new[binding] += count
        return count

    def _delete(self, binding: str, *conditions: ColumnElement[bool]) -> int:
        total, numbers = 0, select(OUTBOX.c.id).where(OUTBOX.c.binding == binding, *conditions)
        for table in (ATTEMPTS, CASES):
            self._connection.execute(delete(table).where(table.c.id.in_(numbers)))
        for state, counts in ((_IS_WAITING, self._backlog), (~_IS_WAITING, self._refused)):
            count = self._connection.execute(delete(OUTBOX).where(OUTBOX.c.binding == binding, state, *conditions))
            counts[binding] -= count.rowcount
            total += count.rowcount
        return total

    def _counted(self, state: ColumnElement[bool]) -> Counter[str]:
        counting = select(OUTBOX.c.binding, func.count()).where(state).group_by(OUTBOX.c.binding)
        return Counter(dict(self._connection.execute(counting).all()))
