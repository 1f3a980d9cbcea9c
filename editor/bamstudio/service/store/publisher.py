"""This module brings the reporting tables and the summaries up to date from the store's own rows."""

import logging
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from time import monotonic
from typing import Any

from sqlalchemy import Connection, delete, select, update

from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.project.formats.service_settings import Summary
from bamstudio.service.store.plain_tables import PlainTable
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.store.reporting_tables import (
    Renames,
    context_tables,
    event_fields,
    event_tables,
    summary_table_of,
)
from bamstudio.service.store.schema import INPUTS, INSTANCES, from_microseconds, read_note, write_note
from bamstudio.service.store.stored_events import event_of, input_chunks
from bamstudio.service.store.summaries import SummaryTable

_log = logging.getLogger(__name__)
_CHUNK = 2_000
_NEEDS_NO_CONVERSION = {Type.STRING: str, Type.INTEGER: int}


class Publisher:
    """The publisher copies new events and changed instances to the reporting tables, and adds events to summaries."""

    def __init__(
        self,
        connection: Connection,
        recorder: Recorder,
        summaries: Mapping[str, Summary],
        renames: Renames | None = None,
    ) -> None:
        self._connection = connection
        self._recorder = recorder
        self._watermarks: dict[str, int] = read_note(connection, "published", {})
        """This says how far each table has got: its last input or, for a context, its last `Recorder.seal` mark."""
        self._saved = dict(self._watermarks)
        self._round: Iterator[bool] = iter(())
        project = recorder.engine.project
        self._fields = event_fields(project)
        self.events = event_tables(connection, project)
        self._contexts = context_tables(connection, project)
        for table in self.events.values():
            self._fit(table)
        for context, table in self._contexts.items():
            self._fit(table, renames=(renames or {}).get(context), keeps_rows=True)
        self.summaries = {name: self._summary_table(name, summary) for name, summary in summaries.items()}
        self._save_watermarks()

    @property
    def last_input(self) -> int:
        """Return the number up to which all inputs are published."""
        marks = (self._watermarks[plain.table.name] for plain in self._fed_by_events)
        return min(marks, default=self._recorder.counts["inputs"])

    @property
    def backlog(self) -> int:
        """Return how many inputs are not published yet."""
        return self._recorder.counts["inputs"] - self.last_input

    def publish(self) -> None:
        """Publish everything that is new. The caller commits."""
        self.go_on(math.inf)
        self.begin_round()
        self.go_on(math.inf)

    def publish_summaries(self) -> int:
        """Bring only the summaries up to date, as a purge needs, and return the last input. The caller commits."""
        last, tables = self._recorder.counts["inputs"], [summary.plain for summary in self.summaries.values()]
        after = min((self._watermarks[plain.table.name] for plain in tables), default=last)
        for rows in input_chunks(self._connection, INPUTS.c.replaced_by.is_(None), after=after):
            self._publish_events(rows, only_to_summaries=True)
        self._reach(tables, last)
        self._save_watermarks()
        return last

    def begin_round(self) -> None:
        """Begin to publish what is new by now, which `go_on` does piece by piece."""
        self._round = self._publishing()

    def go_on(self, seconds: float) -> bool:
        """Publish for about this long, and tell whether the round has more to do. The caller commits."""
        end = monotonic() + seconds
        has_more = any(monotonic() >= end for _ in self._round)
        self._save_watermarks()
        return has_more

    def _publishing(self) -> Iterator[bool]:
        last, mark = self._recorder.counts["inputs"], self._recorder.seal()
        for rows in input_chunks(self._connection, INPUTS.c.replaced_by.is_(None), after=self.last_input, last=last):
            self._publish_events(rows)
            self._reach(self._fed_by_events, rows[-1].id)
            yield True
        self._reach(self._fed_by_events, last)
        after = min((self._watermarks[plain.table.name] for plain in self._contexts.values()), default=mark)
        numbers = sorted(self._connection.scalars(select(INSTANCES.c.number).where(INSTANCES.c.changed > after)))
        for first in range(0, len(numbers), _CHUNK):
            self._publish_instances(numbers[first : first + _CHUNK], after)
            yield True
        self._reach(self._contexts.values(), mark)

    def _reach(self, tables: Iterable[PlainTable], mark: int) -> None:
        self._watermarks |= {plain.table.name: max(mark, self._watermarks[plain.table.name]) for plain in tables}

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

    def publish_instances(self, numbers: list[int]) -> None:
        """Publish some instances at once. Their numbers are in rising order."""
        self._publish_instances(numbers, after=-1)

    def clear_instances(self) -> None:
        """Empty the tables of all contexts, so that every instance is published again."""
        for table in self._contexts.values():
            table.clear()
            self._watermarks[table.table.name] = 0

    @property
    def _fed_by_events(self) -> list[PlainTable]:
        return [*self.events.values(), *(summary.plain for summary in self.summaries.values())]

    def _save_watermarks(self) -> None:
        if self._watermarks != self._saved:
            write_note(self._connection, "published", self._watermarks)
            self._saved = dict(self._watermarks)

    def _publish_events(self, rows: Sequence[Any], only_to_summaries: bool = False) -> None:
        by_type: dict[str, list[tuple[int, datetime, Event]]] = defaultdict(list)
        for number, time, _, _, type_name, _, body in rows:
            if type_name in self.events and time is not None:
                event = event_of(body, number)
                by_type[type_name].append((number, event.time or from_microseconds(time), event))
        for type_name, entries in by_type.items():
            numbers, times, events = zip(*entries, strict=True)
            fields, table = self._fields[type_name], self.events[type_name]
            records = list(zip(numbers, times, *(_read_all(field, events) for field in fields), strict=True))
            if not only_to_summaries:
                table.put(records[bisect_right(numbers, self._watermarks[table.table.name]) :], replacing=False)
            labels = [field.label for field in fields]
            for summary_table in self.summaries.values():
                if summary_table.summary.event == type_name:
                    new = records[bisect_right(numbers, self._watermarks[summary_table.plain.table.name]) :]
                    summary_table.add((time, dict(zip(labels, values, strict=True))) for _, time, *values in new)

    def _publish_instances(self, numbers: list[int], after: int) -> None:
        recorder, now, number = self._recorder, self._recorder.engine.now, INSTANCES.c.number
        is_dense = numbers[-1] - numbers[0] < 2 * len(numbers)  # A range is much quicker to send than a list.
        wanted = number.between(numbers[0], numbers[-1]) if is_dense else number.in_(numbers)
        by_context = defaultdict(list)
        for row in self._connection.execute(select(INSTANCES).where(wanted)).all():
            if row.changed > after:
                instance, key = recorder.layouts.instance(row)
                inherited = key[: len(instance.context.columns.inherited_keys)]
                about = row.number, row.parent, instance.state, instance.created, instance.ended, now
                by_context[row.context].append((*about, *inherited, *instance.read_all(now).values()))
        for context_id, its_rows in by_context.items():
            self._contexts[context_id].put(its_rows)

    def _summary_table(self, name: str, summary: Summary) -> SummaryTable:
        project = self._recorder.engine.project
        table = summary_table_of(self._connection, project, name, summary)
        if table.zone != (summary.zone or project.model.zone):
            _log.warning(
                "The summary %s stays in %s, since some of the events that it counted are purged. "
                "For one in the model's time zone, add a summary with another name.",
                name,
                table.zone,
            )
        self._fit(table.plain, table.meaning)
        return table

    def _fit(
        self,
        table: PlainTable,
        meaning: object = None,
        renames: Mapping[str, str] | None = None,
        keeps_rows: bool = False,
    ) -> None:
        """Make the table in the database fit its definition, and have it filled again if it did not."""
        if table.differs(meaning) is not False:
            table.create_or_alter(meaning, renames)
            if not keeps_rows:
                table.clear()
            self._watermarks[table.table.name] = 0


def _read_all(field: EventField, events: Sequence[Event]) -> list[Any]:
    """Return a field's value in each event. Most need no conversion, and skipping it saves much time."""
    name = field.steps[0].name
    plain = _NEEDS_NO_CONVERSION.get(field.type) if len(field.steps) == 1 else None
    return [raw if type(raw := event.data.get(name)) is plain else _read(field, event) for event in events]


def _read(field: EventField, event: Event) -> Any:
    try:
        return field.read(event)
    except EvaluationError:
        return None
