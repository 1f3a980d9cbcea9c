"""This module finds the instances and the events that belong to a case. It only reads."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.expressions.lexical import to_output
from bamstudio.service.retention.case_key import CaseKey
from bamstudio.service.retention.dropped import DROPPED, fingerprint
from bamstudio.service.retention.reducing import in_chunks
from bamstudio.service.store.archives import ArchiveLine, archive_lines
from bamstudio.service.store.schema import HISTORY, INPUTS, INSTANCES
from bamstudio.service.store.stored_events import input_of
from bamstudio.service.store.stored_instances import key_digest
from bamstudio.service.store.value_json import decode

_STREAMED = {"yield_per": 2_000}


class Findings(NamedTuple):
    """The findings are the stored and the archived inputs that are to go, and how many others mention the key."""

    stored: list[Row[Any]]
    archived: list[ArchiveLine]
    mentions: int


class Case:
    """A case is all instances that have had one key, with their descendants."""

    def __init__(self, connection: Connection, key: CaseKey) -> None:
        """Find the instances. Raises `InputError` if one is active."""
        self._connection, self.key = connection, key
        digest, of_context = key_digest(key.parts), select(INSTANCES).where(INSTANCES.c.context == key.context_id)
        dropped = list(
            connection.scalars(select(DROPPED.c.instance).where(DROPPED.c.fingerprint == fingerprint(digest)))
        )
        level = [
            *connection.execute(of_context.where(INSTANCES.c.key == digest)),
            *(row for row in self._rows(INSTANCES.c.number, dropped) if row.context == key.context_id),
        ]
        self.instances: list[Row[Any]] = []
        while level:
            self.instances += level
            level = list(self._rows(INSTANCES.c.parent, [row.number for row in level]))
        if active := next((row.number for row in self.instances if row.ended is None), None):
            raise InputError(f"This case is still active. End it first, with POST /instances/{active}/end.")
        self.numbers = {row.number for row in self.instances}
        self._reached: set[int] = set()
        for numbers in in_chunks(list(self.numbers)):
            self._reached.update(connection.scalars(select(HISTORY.c.input).where(HISTORY.c.instance.in_(numbers))))
            for listed in connection.scalars(select(DROPPED.c.inputs).where(DROPPED.c.instance.in_(numbers))):
                self._reached.update(decode(listed))
        self._reached -= {None}

    def suspects_in_archives(self, folder: Path) -> list[ArchiveLine]:
        """Return the archived inputs that may belong to the case."""
        lines = archive_lines(self._connection, folder)
        return [line for line in lines if self._is_suspect(line.row) or line.row.replaced_by in self._reached]

    def inputs(self, archived: Sequence[ArchiveLine]) -> Findings:
        """Return the inputs of the case, among the stored ones and these archived ones."""
        connection, body = self._connection, INPUTS.c.body
        passing = select(INPUTS).where(
            self.key.may_be_in(body) | body.contains('"xml":') | INPUTS.c.replaced_by.is_not(None)
        )
        found = connection.execute(passing, execution_options=_STREAMED)
        suspects = {row.id: row for row in found if row.replaced_by or self._is_suspect(row)}
        suspects |= {row.id: row for row in self._rows(INPUTS.c.id, list(self._reached))}
        noted = [line.row for line in archived if line.is_noted]
        shared = self._reaching_others({*suspects, *(row.id for row in noted)})
        going: set[int] = set()
        rows: list[Any] = [*suspects.values(), *noted]
        for row in sorted(rows, key=lambda row: -row.id):  # Corrections come first.
            if row.replaced_by in going or self._belongs(row.body, row.id in self._reached, row.id in shared):
                going.add(row.id)
        stored = [row for row in suspects.values() if row.id in going]
        known = {(row.id, row.body): row.id in going for row in rows}
        lines = [
            line
            for line in archived
            if known.get((line.row.id, line.row.body), self._belongs(line.row.body, False, False))
        ]
        staying = (text for (_, text), goes in known.items() if not goes)
        return Findings(stored, lines, sum(map(self.key.is_mentioned_in_body, staying)))

    def owns_undelivered(self, body: str) -> bool:
        return self._belongs(body, has_reached=False, has_reached_others=False)

    def _belongs(self, body: str, has_reached: bool, has_reached_others: bool) -> bool:
        if (has_reached and not has_reached_others) or (is_named := self._is_named_in(body)):
            return True
        return (has_reached or (is_named is None and not has_reached_others)) and self.key.is_mentioned_in_body(body)

    def _is_suspect(self, row: Any) -> bool:
        if row.id in self._reached:
            return True
        key = self.key
        return key.may_be_in_body(row.body) and bool(self._is_named_in(row.body) or key.is_mentioned_in_body(row.body))

    def _is_named_in(self, body: str) -> bool | None:
        key, stored = self.key, input_of(body, 0)
        if isinstance(stored, Event):
            return key.is_named_by(stored)
        context, parts = stored
        is_of_case = context == key.context_id or any(row.context == context for row in self.instances)
        return is_of_case and list(map(to_output, parts[: len(key.parts)])) == key.texts

    def _reaching_others(self, inputs: set[int]) -> set[int]:
        """Return those of some inputs that have reached other instances. The history has no index for this."""
        if not inputs:
            return set()
        connection, steps = self._connection, select(HISTORY.c.instance, HISTORY.c.input)
        is_few = len(inputs) <= 5_000
        wanted = HISTORY.c.input.in_(inputs) if is_few else HISTORY.c.input.between(min(inputs), max(inputs))
        found = connection.execute(steps.where(wanted), execution_options=_STREAMED)
        shared = {cause for instance, cause in found if cause in inputs and instance not in self.numbers}
        for row in connection.execute(select(DROPPED), execution_options=_STREAMED):
            if row.instance not in self.numbers:
                shared |= inputs.intersection(decode(row.inputs))
        return shared

    def _rows(self, column: Any, values: Sequence[int]) -> Iterator[Row[Any]]:
        for chunk in in_chunks(values):
            yield from self._connection.execute(select(column.table).where(column.in_(chunk))).all()
