"""This module samples an unknown log, to learn its columns and its first rows."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from bamstudio.editing.identifiers import free_name
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.catalog import Catalog
from bamstudio.events.conversion import convert
from bamstudio.events.definitions import loose_name
from bamstudio.events.inference import path_name
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions, SavedReading
from bamstudio.events.readers.read import first_rows, read_events, table_sample
from bamstudio.events.readers.records import OWN_TYPE, key_like
from bamstudio.events.readers.tables.rows import UndecodableRow
from bamstudio.events.readers.tables.steps import STEP_NAME, STEP_TIME
from bamstudio.events.readers.tables.totals import total_label
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.importing.logs.time_columns import are_days, are_times_of_day

EVENT_TYPE = "Activity"
OWN_TIME = "time"
_ROWS_SAMPLED = 2000


class Roles(NamedTuple):
    """The roles name the columns of a log that hold the case, the activity and the time."""

    case: str
    activity: str
    time: str


@dataclass(frozen=True)
class Sample:
    """A sample holds the column names of a log, and its first rows as text."""

    columns: list[str]
    rows: list[list[str]]
    is_table: bool

    @cached_property
    def fields(self) -> dict[str, str]:
        """Map each column to the name that its field gets in the event definition."""
        taken: set[str] = set()
        names = {}
        for column in self.columns:
            wanted = path_name(column).strip("_.-") if re.match(r"[^\W\d_]", column) else path_name(column)
            names[column] = free_name(wanted, taken, "_")
            taken.add(names[column].casefold())
        return names

    def values(self, column: str) -> list[str]:
        """Return the column's values that are not empty."""
        position = self.columns.index(column)
        return [row[position] for row in self.rows if row[position]]

    def column_like(self, name: str) -> str:
        """Return the column with this name, ignoring case and separators, or raise `InputError`."""
        if found := key_like(self.fields, name):
            return found
        listed = quoted(", ".join(self.columns), 300)
        raise InputError(f"There is no column {quoted(name)} among {listed}.{suggestion(name, self.columns)}")

    def copies_of(self, column: str) -> list[str]:
        """Return the columns that equal this one in every row, itself included. XES names the case twice."""
        at = self.columns.index(column)
        return [name for other, name in enumerate(self.columns) if all(row[other] == row[at] for row in self.rows)]

    def date_column(self, time: str, options: ReadOptions) -> str:
        """Return the column with the days if the `time` column has only times of day, or else an empty string."""
        if not (self.is_table and time and are_times_of_day(self.values(time))):
            return ""

        def remoteness(column: str) -> tuple[bool, bool, float]:
            name = loose_name(column)
            # Of two neighbours, the one on the left is the likelier.
            distance = abs(self.columns.index(column) + 0.5 - self.columns.index(time))
            return name != loose_name(time).replace("time", "date"), name != "date", distance

        return min(
            (column for column in self.columns if are_days(self.values(column), options)), key=remoteness, default=""
        )

    def clock_column(self, date: str, options: ReadOptions) -> str:
        """Return the column with the times of day if the `date` column has only days, or else an empty string."""
        return next((column for column in self.columns if date and self.date_column(column, options) == date), "")

    def others(self, roles: Roles, options: ReadOptions) -> list[str]:
        """Return the columns that say something beyond the case, the activity and the time."""
        used = {*roles, *self.copies_of(roles.case), self.date_column(roles.time, options), *options.step_columns}
        return [column for column in self.columns if column not in used]

    def column_mapping(self, roles: Roles, others: Sequence[str], options: ReadOptions) -> SavedReading:
        """Return the column mapping with which to read this log, and later ones like it."""
        used = [roles.case, roles.activity, *others]
        mapped = {
            column: self.fields[column] for column in used if self.is_table or column in (OWN_TYPE, *self._renamed)
        }
        time_column = None if roles.time == OWN_TIME else roles.time
        date_column = self.date_column(roles.time, options) or None
        gained = (STEP_NAME, STEP_TIME) if options.step_columns else ()
        needed = (column for column in (*roles, date_column, *options.step_columns) if column and column not in gained)
        recognised = tuple(column for column in needed if self.is_table or column not in (OWN_TYPE, OWN_TIME))
        return SavedReading(
            recognised,
            replace(
                options,
                type=EVENT_TYPE,
                time_column=time_column,
                date_column=date_column,
                fields_by_column=mapped,
                optional_fields=tuple(self.fields[column] for column in others),
            ),
            self.is_table,
        )

    @property
    def _renamed(self) -> list[str]:
        return [column for column, field in self.fields.items() if column != field]


def sample_of(file: EventFile, options: ReadOptions) -> Sample:
    """Read a sample from the start of a log, or raise `InputError` if the file cannot serve as an event log."""
    table = table_sample(file, options, _ROWS_SAMPLED)
    if table is None and options.step_columns:
        raise InputError("Only a table can have step columns. Save this as CSV or xlsx.", file.name)
    if table is None:
        records = _records(file, options)
    else:
        header = list(map(str, table[0])) if table else []
        rows = (row for row in table[1:] if row != table[0] and not total_label(row))
        records = [dict(zip(header, row, strict=False)) for row in rows]
    flat = (name for record in records for name, value in record.items() if not isinstance(value, dict | list))
    columns = list(dict.fromkeys(filter(None, flat)))
    is_too_narrow = len(columns) < len(Roles._fields)
    # Rows that cannot be decoded were passed over. That may have been all of them, or the header.
    for line, cells in first_rows(file, options, _ROWS_SAMPLED if is_too_narrow else 1):
        if isinstance(cells, UndecodableRow):
            raise InputError(f"Cannot read this row: {cells}.", file.name, line)
    if is_too_narrow:
        found = f" This one has {quoted(', '.join(columns), 200)}." if columns else ""
        raise InputError(
            f"An event log needs rows with at least three columns: a case, an activity and a time.{found}", file.name
        )
    return Sample(columns, [[as_text(record.get(name)) for name in columns] for record in records], table is not None)


def as_text(value: Any) -> str:
    """Return a cell's value as text, or an empty string if it is empty or has no text form."""
    with suppress(EvaluationError):
        return str(convert(Type.STRING, getattr(value, "text", None) or value) or "")
    return ""


def _records(file: EventFile, options: ReadOptions) -> list[dict[str, Any]]:
    probing = replace(options, type=EVENT_TYPE, fields_by_column={OWN_TYPE: OWN_TYPE}, notify=ReadOptions.notify)
    with closing(read_events(file, probing, Catalog())) as reader:
        events = list(islice(reader, _ROWS_SAMPLED))
    if events and all(event.problem for event in events):
        raise InputError(f"No event can be read: {events[0].problem}.", file.name, events[0].line)
    records = []
    for event in (candidate for candidate in events if not candidate.problem):
        record = dict(event.data)
        has_own_time = event.time and not (options.time_column and key_like(record, options.time_column))
        if "concept:name" in record and "time:timestamp" in record:  # XES has its type and time among its attributes.
            record.pop(OWN_TYPE, None)
            if has_own_time:
                del record["time:timestamp"]
        records.append(record | {OWN_TIME: event.time} if has_own_time else record)
    return records
