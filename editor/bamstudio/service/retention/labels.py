"""This module takes out the texts by which figures group an erased case, unless other cases have them too."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import Any
from uuid import uuid4

from sqlalchemy import Column, Connection, String, func, select, update

from bamstudio.events.event import Event
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.terms import Constant
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.service.processor import Processor
from bamstudio.service.retention.dropped import DROPPED
from bamstudio.service.retention.finding import Case
from bamstudio.service.retention.remains import substitute
from bamstudio.service.store.plain_tables import stored_tables
from bamstudio.service.store.reporting_tables import event_fields
from bamstudio.service.store.schema import HAS_KEY, INSTANCES, read_note, storable, write_note
from bamstudio.service.store.value_json import decode, encode

_NOTE = "erased from summaries"
"""For the hash of each group that erased events share with others, this note counts the erased ones."""
_IS_NOT_ERASED = HAS_KEY | INSTANCES.c.number.in_(select(DROPPED.c.instance))


class Labels:
    """This class decides which texts of a case are its own, and gives each of those one substitute."""

    def __init__(self, processor: Processor, case: Case) -> None:
        self._processor, self._connection, self._case = processor, processor.connection, case
        terms = processor.engine.project.analysis.terms.values()
        self._constants = {str(part.value) for term in terms for part in term.walk() if isinstance(part, Constant)}
        self._shown: dict[tuple[Element, bytes], Any] = {}

    def disguise(self, value: Element, stored: Any, number: int) -> Any:
        """Return a stored value as it is, or a substitute if it is a text or a key that no other case has."""
        if value.value_type is not Type.STRING and value not in self._case.key.columns:
            return stored
        if (named := (value, encode(stored))) not in self._shown:
            is_public = value not in self._case.key.columns and str(stored) in self._constants
            self._shown[named] = stored if is_public else self._decide(value, stored, number)
        return self._shown[named]

    def is_shared(self, text: str) -> bool:
        """Tell whether the model, or any value of a case that is not erased, has this text."""
        has_it = INSTANCES.c.state.contains(encode(text).decode(), autoescape=True)
        holders = self._connection.scalars(
            select(INSTANCES.c.number).where(has_it, _IS_NOT_ERASED).limit(len(self._case.numbers) + 1)
        )
        return text in self._constants or not self._case.numbers.issuperset(holders)

    def relabel_summaries(self, events: Iterable[Event]) -> None:
        """Give a substitute to each group of a summary that has counted erased events only, or is the key."""
        connection, key, events = self._connection, self._case.key, list(events)
        fields, erased = event_fields(self._processor.engine.project), Counter(read_note(connection, _NOTE, {}))
        number = int(read_note(connection, "relabelled groups", 0))
        for name, counted in self._processor.publisher.summaries.items():
            table, summary = counted.plain.table, counted.summary
            by_label = {field.label: field for field in fields[summary.event]}
            for label, column in zip(summary.by, list(table.columns)[4 + len(summary.sums) :], strict=True):
                field, groups = by_label[label], Counter[Any]()
                if field.type is not Type.STRING and not (field.type is Type.INTEGER and key.is_field(field)):
                    continue
                for event in (event for event in events if event.type == summary.event):
                    with suppress(EvaluationError):
                        groups[field.read(event)] += 1
                for group in groups.keys() - {None}:
                    stored = storable(group) if field.type is Type.STRING else group
                    digest = sha256(encode([name, label, stored])).hexdigest()[:16]
                    erased[digest] += groups[group]
                    total = select(func.sum(table.c.events)).where(table.c.grain == "month", column == stored)
                    is_key = key.is_field(field) and [str(group)] == key.texts
                    if is_key or (connection.scalar(total) or 0) <= erased[digest]:
                        number += 1
                        _relabel(connection, column, stored, number)
                        del erased[digest]
        if key.is_distinctive and len(key.texts) == 1:  # Its events may be purged, or the summary no longer counted.
            for plain in stored_tables(connection):
                for column in plain.table.columns if plain.table.name.startswith("summary_") else ():
                    if isinstance(column.type, String):
                        number += _relabel(connection, column, storable(key.texts[0]), number + 1)
        write_note(connection, _NOTE, dict(erased))
        write_note(connection, "relabelled groups", number)

    def _decide(self, value: Element, stored: Any, number: int) -> Any:
        """Choose between a value and a substitute. The cases that were erased earlier and have it get the same one."""
        assert value.context
        pair = encode({value.id: stored}).decode()[1:-1]
        query = select(INSTANCES.c.number, INSTANCES.c.state, _IS_NOT_ERASED).where(
            INSTANCES.c.context == value.context.id, INSTANCES.c.state.contains(pair, autoescape=True)
        )
        earlier = {}
        with self._connection.execute(query, execution_options={"yield_per": 100}) as rows:
            for other, text, is_not_erased in rows:
                if other not in self._case.numbers and decode(text)[1].get(value.id) == stored:
                    if is_not_erased:
                        return stored
                    earlier[other] = decode(text)
        shown = substitute(value, number)
        shown = [shown] * len(stored) if isinstance(stored, list) else shown
        for other, (key, state) in earlier.items():
            changes: dict[str, Any] = {"state": encode([key, state | {value.id: shown}]).decode()}
            changes["changed"] = self._processor.recorder.counts["commits"]
            self._connection.execute(update(INSTANCES).where(INSTANCES.c.number == other).values(changes))
            self._processor.publisher.publish_instances([other])
        return shown


def _relabel(connection: Connection, column: Column[Any], group: Any, number: int) -> bool:
    """Give a group's cells a substitute, and names that are no hash of the group. Tell whether there were any."""
    table, salt = column.table, uuid4().hex
    shown = f"(removed {number})" if isinstance(group, str) else -number
    cells = connection.scalars(select(table.c.cell).where(column == group)).all()
    for cell in cells:
        period, _, digest = cell.rpartition(" ")
        renamed = f"{period} {sha256(f'{salt}{digest}'.encode()).hexdigest()[:24]}"
        connection.execute(update(table).where(table.c.cell == cell).values({"cell": renamed, column.name: shown}))
    return bool(cells)
