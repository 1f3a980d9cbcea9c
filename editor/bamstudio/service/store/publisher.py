"""Brings the plain tables and the summaries up to date, from what the store itself holds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, select, update

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.events.shape import EventShape
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.project.formats.service_settings import Summary
from bamstudio.runtime.instances import Context
from bamstudio.service.store.plain_tables import PlainTable, sql_names
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.schema import INPUTS, INSTANCES, moment, read_note, write_note
from bamstudio.service.store.stored_events import event_of, input_chunks
from bamstudio.service.store.summaries import SummaryTable

_CHUNK = 2_000
_NEEDS_NO_CONVERSION = {Type.STRING: str, Type.INTEGER: int}


class Publisher:
    def __init__(self, connection: Connection, recorder: Recorder, summaries: Mapping[str, Summary]) -> None:
        self._connection = connection
        self._recorder = recorder
        self._marks: dict[str, int] = read_note(connection, "published", {})
        """By table: the last input, or for a context the last mark of its instances, that it has."""
        definitions = recorder.engine.project.catalog.definitions
        self._fields = {name: list(EventShape(each).declared_fields()) for name, each in definitions.items()}
        names = sql_names(f"event_{name}" for name in definitions)
        self.events = {each: self._event_table(name, each) for name, each in zip(names, definitions, strict=True)}
        contexts = list(recorder.engine.population.contexts.values())
        names = sql_names(f"context_{each.id}" for each in contexts)
        self._contexts = {each.id: self._context_table(name, each) for name, each in zip(names, contexts, strict=True)}
        self.summaries = {name: self._summary_table(name, each) for name, each in summaries.items()}
        self._keep_marks()

    @property
    def backlog(self) -> int:
        """How many inputs are not published yet."""
        inputs = self._recorder.counts["inputs"]
        return inputs - min((self._marks[each.table.name] for each in self._fed_by_events), default=inputs)

    def publish(self) -> None:
        """The caller commits."""
        counts, before = self._recorder.counts, dict(self._marks)
        for rows in input_chunks(
            self._connection, INPUTS.c.replaced_by.is_(None), after=counts["inputs"] - self.backlog
        ):
            self._publish_events(rows)
        self._marks |= {each.table.name: counts["inputs"] for each in self._fed_by_events}
        if self._contexts:
            self._publish_instances(min(self._marks[each.table.name] for each in self._contexts.values()))
            self._marks |= dict.fromkeys((each.table.name for each in self._contexts.values()), self._recorder.seal())
        if self._marks != before:
            self._keep_marks()

    def replace(self, number: int, correction: int) -> None:
        """An event that has been resubmitted counts only once."""
        connection, is_it = self._connection, INPUTS.c.id == number
        self.publish()
        for row in connection.execute(select(INPUTS).where(is_it, INPUTS.c.replaced_by.is_(None))).all():
            if row.type in self.events and row.time is not None:
                table, event = self.events[row.type].table, event_of(row.body, number)
                connection.execute(delete(table).where(table.c.event_id == number))
                values = {each.label: _read(each, event) for each in self._fields[row.type]}
                for each in self.summaries.values():
                    if each.summary.event == row.type:
                        each.take_back(moment(row.time), values)
        connection.execute(update(INPUTS).where(is_it).values(replaced_by=correction))

    def clear_instances(self) -> None:
        for each in self._contexts.values():
            self._start_anew(each)

    @property
    def _fed_by_events(self) -> list[PlainTable]:
        return [*self.events.values(), *(each.plain for each in self.summaries.values())]

    def _keep_marks(self) -> None:
        write_note(self._connection, "published", self._marks)

    def _publish_events(self, rows: Sequence[Any]) -> None:
        by_type: dict[str, list[tuple[int, datetime, list[Any]]]] = defaultdict(list)
        for number, time, _, _, type_name, _, body in rows:
            if type_name in self.events and time is not None:
                event = event_of(body, number)
                values = [_read(each, event) for each in self._fields[type_name]]
                by_type[type_name].append((number, moment(time), values))
        for type_name, events in by_type.items():
            table, labels = self.events[type_name], [each.label for each in self._fields[type_name]]
            mark = self._marks[table.table.name]
            table.put(((number, time, *values) for number, time, values in events if number > mark), replacing=False)
            for each in self.summaries.values():
                if each.summary.event == type_name:
                    new = (event for event in events if event[0] > self._marks[each.plain.table.name])
                    each.add((time, dict(zip(labels, values, strict=True))) for _, time, values in new)

    def _publish_instances(self, after: int) -> None:
        recorder, now = self._recorder, self._recorder.engine.now
        changed = select(INSTANCES).where(INSTANCES.c.changed > after).execution_options(yield_per=_CHUNK)
        for rows in self._connection.execute(changed).partitions():
            by_context = defaultdict(list)
            for row in rows:
                instance, key = recorder.layouts.instance(row)
                inherited = key[: len(instance.context.columns.inherited_keys)]
                about = row.number, row.parent, instance.state, instance.created, instance.ended, now
                by_context[row.context].append((*about, *inherited, *instance.read_all(now).values()))
            for context_id, its_rows in by_context.items():
                self._contexts[context_id].put(its_rows)

    def _event_table(self, name: str, type_name: str) -> PlainTable:
        own = [(each.label, each.type) for each in self._fields[type_name]]
        table = PlainTable(self._connection, name, [("event_id", Type.INTEGER), ("event_time", Type.DATE_TIME), *own])
        return self._ready(table)

    def _context_table(self, name: str, context: Context) -> PlainTable:
        columns = [("instance_id", Type.INTEGER), ("parent_id", Type.INTEGER), ("instance_state", Type.STRING)]
        columns += [(each, Type.DATE_TIME) for each in ("created_at", "ended_at", "read_at")]
        columns += [(column.id, column.value_type or Type.STRING) for column in context.columns.stored]
        return self._ready(PlainTable(self._connection, name, columns))

    def _summary_table(self, name: str, summary: Summary) -> SummaryTable:
        types = {each.label: each.type for each in self._fields.get(summary.event, ())}
        table = SummaryTable(self._connection, name, summary, types)
        if table.plain.differs(table.meaning) and read_note(self._connection, "purged"):
            raise InputError(
                f"The summary {name} is defined differently now, and some of the events that it counted are purged. "
                "Give the new one another name; the table of the old one will stay."
            )
        self._ready(table.plain, table.meaning)
        return table

    def _ready(self, table: PlainTable, meaning: object = None) -> PlainTable:
        if table.differs(meaning) is not False:
            self._start_anew(table, meaning)
        return table

    def _start_anew(self, table: PlainTable, meaning: object = None) -> None:
        table.create(meaning)
        self._marks[table.table.name] = 0


def _read(field: EventField, event: Event) -> Any:
    raw = event.data.get(field.steps[0].name)
    if type(raw) is _NEEDS_NO_CONVERSION.get(field.type) and len(field.steps) == 1:
        return raw
    try:
        return field.read(event)
    except EvaluationError:
        return None
