"""This module brings the reporting tables and the summaries up to date from the store's own rows."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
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
from bamstudio.service.store.schema import INPUTS, INSTANCES, from_microseconds, read_note, write_note
from bamstudio.service.store.stored_events import event_of, input_chunks
from bamstudio.service.store.summaries import SummaryTable

_log = logging.getLogger(__name__)
_CHUNK = 2_000
_NEEDS_NO_CONVERSION = {Type.STRING: str, Type.INTEGER: int}


class Publisher:
    """The publisher copies new events and changed instances to the reporting tables, and adds events to summaries."""

    def __init__(self, connection: Connection, recorder: Recorder, summaries: Mapping[str, Summary]) -> None:
        self._connection = connection
        self._recorder = recorder
        self._watermarks: dict[str, int] = read_note(connection, "published", {})
        """This says how far each table has got: its last input or, for a context, its last `Recorder.seal` mark."""
        definitions = recorder.engine.project.catalog.definitions
        self._fields = {
            name: list(EventShape(definition).declared_fields()) for name, definition in definitions.items()
        }
        names = sql_names(f"event_{name}" for name in definitions)
        self.events = {
            type_name: self._event_table(name, type_name) for name, type_name in zip(names, definitions, strict=True)
        }
        contexts = list(recorder.engine.population.contexts.values())
        names = sql_names(f"context_{context.id}" for context in contexts)
        self._contexts = {
            context.id: self._context_table(name, context) for name, context in zip(names, contexts, strict=True)
        }
        self.summaries = {name: self._summary_table(name, summary) for name, summary in summaries.items()}
        self._save_watermarks()

    @property
    def backlog(self) -> int:
        """Return how many inputs are not published yet."""
        inputs = self._recorder.counts["inputs"]
        return inputs - min((self._watermarks[plain.table.name] for plain in self._fed_by_events), default=inputs)

    def publish(self) -> None:
        """Publish everything that is new since the last call. The caller commits."""
        counts, before = self._recorder.counts, dict(self._watermarks)
        for rows in input_chunks(
            self._connection, INPUTS.c.replaced_by.is_(None), after=counts["inputs"] - self.backlog
        ):
            self._publish_events(rows)
        self._watermarks |= {plain.table.name: counts["inputs"] for plain in self._fed_by_events}
        if self._contexts:
            self._publish_instances(min(self._watermarks[plain.table.name] for plain in self._contexts.values()))
            self._watermarks |= dict.fromkeys(
                (plain.table.name for plain in self._contexts.values()), self._recorder.seal()
            )
        if self._watermarks != before:
            self._save_watermarks()

    def replace(self, number: int, correction: int) -> None:
        """Withdraw an event from the tables and summaries in favour of its correction, so that it counts only once."""
        connection, is_it = self._connection, INPUTS.c.id == number
        self.publish()
        for row in connection.execute(select(INPUTS).where(is_it, INPUTS.c.replaced_by.is_(None))).all():
            if row.type in self.events and row.time is not None:
                table, event = self.events[row.type].table, event_of(row.body, number)
                connection.execute(delete(table).where(table.c.event_id == number))
                values = {field.label: _read(field, event) for field in self._fields[row.type]}
                for summary_table in self.summaries.values():
                    if summary_table.summary.event == row.type:
                        summary_table.subtract(from_microseconds(row.time), values)
        connection.execute(update(INPUTS).where(is_it).values(replaced_by=correction))

    def clear_instances(self) -> None:
        """Empty the tables of all contexts, so that every instance is published again."""
        for table in self._contexts.values():
            self._recreate(table)

    @property
    def _fed_by_events(self) -> list[PlainTable]:
        return [*self.events.values(), *(summary.plain for summary in self.summaries.values())]

    def _save_watermarks(self) -> None:
        write_note(self._connection, "published", self._watermarks)

    def _publish_events(self, rows: Sequence[Any]) -> None:
        by_type: dict[str, list[tuple[int, datetime, list[Any]]]] = defaultdict(list)
        for number, time, _, _, type_name, _, body in rows:
            if type_name in self.events and time is not None:
                event = event_of(body, number)
                values = [_read(field, event) for field in self._fields[type_name]]
                by_type[type_name].append((number, from_microseconds(time), values))
        for type_name, events in by_type.items():
            table, labels = self.events[type_name], [field.label for field in self._fields[type_name]]
            watermark = self._watermarks[table.table.name]
            table.put(
                ((number, time, *values) for number, time, values in events if number > watermark), replacing=False
            )
            for summary_table in self.summaries.values():
                if summary_table.summary.event == type_name:
                    new = (event for event in events if event[0] > self._watermarks[summary_table.plain.table.name])
                    summary_table.add((time, dict(zip(labels, values, strict=True))) for _, time, values in new)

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
        own = [(field.label, field.type) for field in self._fields[type_name]]
        table = PlainTable(self._connection, name, [("event_id", Type.INTEGER), ("event_time", Type.DATE_TIME), *own])
        return self._ensure_created(table)

    def _context_table(self, name: str, context: Context) -> PlainTable:
        columns = [("instance_id", Type.INTEGER), ("parent_id", Type.INTEGER), ("instance_state", Type.STRING)]
        columns += [(column, Type.DATE_TIME) for column in ("created_at", "ended_at", "read_at")]
        columns += [(column.id, column.value_type or Type.STRING) for column in context.columns.stored]
        return self._ensure_created(PlainTable(self._connection, name, columns))

    def _summary_table(self, name: str, summary: Summary) -> SummaryTable:
        types = {field.label: field.type for field in self._fields.get(summary.event, ())}
        in_zone = partial(SummaryTable, self._connection, name, summary, types)
        table = in_zone(summary.zone or self._recorder.engine.project.model.zone)
        if table.plain.differs(table.meaning) and read_note(self._connection, "purged"):
            # It cannot be counted again. If only the model's zone has changed, it goes on in the zone that it has.
            table = in_zone(summary.zone or table.stored_zone)
            if table.plain.differs(table.meaning):
                raise InputError(
                    f"The summary {name} is defined differently now, and some of the events that it counted are "
                    "purged. Give the new one another name; the table of the old one will stay."
                )
            _log.warning(
                "The summary %s stays in %s, since some of the events that it counted are purged. "
                "For one in the model's time zone, add a summary with another name.",
                name,
                table.zone,
            )
        self._ensure_created(table.plain, table.meaning)
        return table

    def _ensure_created(self, table: PlainTable, meaning: object = None) -> PlainTable:
        if table.differs(meaning) is not False:
            self._recreate(table, meaning)
        return table

    def _recreate(self, table: PlainTable, meaning: object = None) -> None:
        table.create(meaning)
        self._watermarks[table.table.name] = 0


def _read(field: EventField, event: Event) -> Any:
    raw = event.data.get(field.steps[0].name)
    if type(raw) is _NEEDS_NO_CONVERSION.get(field.type) and len(field.steps) == 1:
        return raw
    try:
        return field.read(event)
    except EvaluationError:
        return None
