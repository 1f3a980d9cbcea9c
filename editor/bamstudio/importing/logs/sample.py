"""This module loads an unknown log as a table, and says which mapping reads it once its columns have roles."""

import re
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import polars as pl

from bamstudio import limits
from bamstudio.editing.identifiers import free_name
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.inference import path_name
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions, SavedReading, ignore_notice
from bamstudio.events.readers.read import unknown_table
from bamstudio.events.readers.tables.batches import LINE, PROBLEM, cell
from bamstudio.events.readers.tables.columns import (
    OF_OBJECTS,
    STEP_NAME,
    STEP_TIME,
    TRANSITION,
    added_columns,
    column_key,
)
from bamstudio.events.readers.tables.loaded_table import LoadedTable
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.events.readers.tables.totals import LABEL, total_label
from bamstudio.events.readers.tables.vague_times import are_placeholders
from bamstudio.importing.logs.column_names import case_score, names_a_clock, names_a_duration, names_a_time, time_score
from bamstudio.importing.logs.time_columns import are_days, are_moments, are_times_of_day, rough_times

EVENT_TYPE = "Activity"
_ROWS_SAMPLED = 20_000
_VALUES_SHOWN = 200
_A_YEAR = 365 * 86_400_000_000


class Roles(NamedTuple):
    """The roles name the columns of a log that hold the case, the activity and the time, and two optional ones."""

    case: str
    activity: str
    time: str
    start: str = ""
    """This column holds the start of each activity, whose completion is then in the column `time`."""
    lifecycle: str = ""

    @property
    def transition(self) -> str:
        """Return the column, given or added, that tells starts from completions, or "" if there is none."""
        return TRANSITION if self.start else self.lifecycle


class Sample:
    """A sample holds a log as a table of text. Guesses look at its first rows."""

    def __init__(self, table: LoadedTable, options: ReadOptions) -> None:
        self.table, self._options = table, options
        self._positions = {name: position for position, name in reversed(list(enumerate(table.names))) if name}
        self.columns = [name for name in dict.fromkeys(table.names) if name]
        self.frame = _first_rows(table)
        self._date_columns: dict[str, str] = {}
        self._times: dict[str, pl.Series] = {}

    @property
    def own_roles(self) -> dict[str, str]:
        """Return the columns to which the file's format gives a role."""
        return {role: name for role, name in self.table.header.table.roles.items() if name in self.columns}

    @cached_property
    def fields(self) -> dict[str, str]:
        """Map each column to the name that its field gets in the event definition."""
        taken: set[str] = set()
        names = {}
        for column in dict.fromkeys((*self.columns, STEP_NAME, STEP_TIME, TRANSITION)):
            wanted = path_name(column).strip("_.-") if re.match(r"[^\W\d_]", column) else path_name(column)
            names[column] = free_name(wanted.replace(".", "_"), taken, "_")
            taken.add(names[column].casefold())
        return names

    @cached_property
    def moments(self) -> list[str]:
        """Return the columns that give a time. Of a day and a time of day, the latter stands for both."""
        clocks = [column for column in self.columns if self.date_column(column)]
        days = set(map(self.date_column, clocks))
        found = [
            column for column in self.columns if column in clocks or (column not in days and self._holds_times(column))
        ]
        # Ids and amounts can pass for counts of seconds or days, so a bare number needs some other evidence.
        texts = [column for column in found if not all(map(is_number, self.values(column)))]
        numbers = [column for column in found if column not in texts and case_score(column) <= 0]
        named = [column for column in numbers if names_a_time(column)] or ([] if texts else numbers)
        period = texts or sorted(named, key=lambda column: (self.times(column) // _A_YEAR).n_unique())[:1]
        return [column for column in found if column in texts or (column in named and self._is_near(column, period))]

    def times(self, column: str) -> pl.Series:
        """Return the column's first rows as microseconds since 1970, with null for what is not a time."""
        if column not in self._times:
            cells = (
                self.cells(column).to_frame("text").select(pl.when(~are_placeholders([pl.col("text")])[0]).then("text"))
            )
            self._times[column] = rough_times(cells.to_series(), self._options)
        return self._times[column]

    def rows(self, count: int) -> list[list[str]]:
        columns = [self.cells(column).head(count).fill_null("") for column in self.columns]
        return list(map(list, zip(*columns, strict=True)))

    def cells(self, column: str) -> pl.Series:
        """Return the column's cells in the first rows."""
        return self.frame[cell(self._positions[column])]

    def all_cells(self, column: str) -> pl.Series:
        return self.table.texts(self._positions[column])

    def first_place(self, column: str, text: str) -> str:
        """Return the place of the first row that has this text in the column."""
        lines = (frame.filter(pl.col(cell(self._positions[column])) == text)[LINE] for frame in self.table.frames())
        return f"{self.table.source.name}:{next(found[0] for found in lines if found.len())}"

    def values(self, column: str) -> list[str]:
        """Return the first few of the column's values that are not empty."""
        return self.cells(column).drop_nulls().head(_VALUES_SHOWN).to_list()

    def is_repeated(self, column: str) -> bool:
        """Tell whether the header has this name more than once."""
        return self.table.names.count(column) > 1

    def column_like(self, name: str) -> str:
        """Return the column with this name, ignoring case and separators, or raise `InputError`."""
        for wanted in (name, OF_OBJECTS + name):
            alike = [column for column in self.columns if column_key(column) == column_key(wanted)]
            if alike:
                return wanted if wanted in alike else alike[0]
        listed = quoted(", ".join(self.columns), 300)
        raise InputError(f"There is no column {quoted(name)} among {listed}.{suggestion(name, self.columns)}")

    def copies_of(self, column: str) -> list[str]:
        """Return the columns that equal this one in every row, itself included. XES names the case twice."""
        return [other for other in self.columns if self.cells(other).equals(self.cells(column))]

    def date_column(self, clock: str) -> str:
        """Return the column with the days if this one has only times of day, or else an empty string."""
        if clock in self._positions and clock not in self._date_columns:
            self._date_columns[clock] = self._day_beside(clock)
        return self._date_columns.get(clock, "")

    def clock_column(self, date: str) -> str:
        """Return the column with the times of day if this one has only their days, or else an empty string."""
        return next((column for column in self.columns if date and self.date_column(column) == date), "")

    def others(self, roles: Roles, options: ReadOptions) -> list[str]:
        """Return the columns that have no role."""
        days = map(self.date_column, (roles.time, roles.start))
        used = {*roles, *self.copies_of(roles.case), *days, *options.step_columns}
        return [column for column in self.columns if column not in used]

    def column_mapping(self, roles: Roles, others: list[str], options: ReadOptions) -> SavedReading:
        """Return the column mapping with which to read this log, and later ones like it."""
        lifecycle = roles.transition
        mapping = replace(
            options,
            type=EVENT_TYPE,
            case_column=roles.case,
            activity_column=roles.activity,
            time_column=roles.time,
            date_column=self.date_column(roles.time) or None,
            start_column=roles.start or None,
            start_date_column=self.date_column(roles.start) or None,
            lifecycle_column=lifecycle or None,
            fields_by_column={column: self.fields[column] for column in (*roles[:2], lifecycle, *others) if column},
            optional_fields=tuple(self.fields[column] for column in others),
        )
        needed = (*roles, mapping.date_column, mapping.start_date_column, *options.step_columns)
        header = (column for column in needed if column and column not in added_columns(mapping))
        return SavedReading(tuple(dict.fromkeys(header)), mapping)

    def _is_near(self, numbers: str, others: list[str]) -> bool:
        """Tell whether a column of numbers, taken as times, lies in about the period of some other columns."""
        if self.date_column(numbers):
            return True
        known = [self.times(column).drop_nulls() for column in others if not self.date_column(column)]
        period = pl.concat([pl.Series(dtype=pl.Int64), *known]).sort()
        if period.is_empty():
            return True
        is_near = self.times(numbers).is_between(period[0] - _A_YEAR, period[-1] + _A_YEAR)
        return is_near.sum() >= 0.9 * is_near.count() > 0

    def _holds_times(self, column: str) -> bool:
        return are_moments([value for value in self.values(column) if any(map(str.isdigit, value))], self._options)

    def _day_beside(self, clock: str) -> str:
        if names_a_duration(clock) or not are_times_of_day(self.values(clock), may_be_numbers=names_a_clock(clock)):
            return ""

        def remoteness(column: str) -> tuple[bool, bool, float]:
            name = column_key(column)
            # Of two neighbours, the one on the left is the likelier.
            distance = abs(self.columns.index(column) + 0.5 - self.columns.index(clock))
            return name != column_key(clock).replace("time", "date"), name != "date", distance

        values = {column: self.values(column) for column in self.columns if column != clock}
        days = (
            column
            for column, own in values.items()
            if are_days(own, self._options)
            and (time_score(column) > 0 or not all(map(is_number, own)) or _are_compact(own))
        )
        return min(days, key=remoteness, default="")


def sample_of(file: EventFile, options: ReadOptions) -> Sample:
    """Load a log up to the simulator's limit of rows, or raise `InputError` if it cannot serve as an event log."""
    table = unknown_table(file, replace(options, notify=ignore_notice, row_limit=limits.SIMULATION_MOMENTS))
    sample = table and Sample(table, options)
    if sample and sample.frame.is_empty():
        for frame in sample.table.frames():
            raise InputError(f"No row can be read: {frame[PROBLEM][0]}.", file.name, frame[LINE][0])
    if not sample or len(sample.columns) < 3 or sample.frame.is_empty():
        found = f" This one has {quoted(', '.join(sample.columns), 200)}." if sample and sample.frame.height else ""
        message = f"An event log needs rows with at least three columns: a case, an activity and a time.{found}"
        raise InputError(message, file.name)
    return sample


def _first_rows(table: LoadedTable) -> pl.DataFrame:
    cells = list(map(cell, range(len(table.names))))
    rows = pl.DataFrame(schema=dict.fromkeys(cells, pl.String))
    for frame in table.frames() if cells else ():
        rows = pl.concat([rows, frame.filter(pl.col(PROBLEM).is_null()).select(cells)]).head(_ROWS_SAMPLED)
        if rows.height == _ROWS_SAMPLED:
            break
    labelled = rows.with_row_index().filter(pl.coalesce(cells).str.contains(LABEL)).rows() if cells else []
    totals = [index for index, *values in labelled if total_label(values)]
    return rows.filter(~pl.int_range(pl.len()).is_in(totals)) if totals else rows


def _are_compact(values: list[str]) -> bool:
    return all(re.fullmatch(r"(19|20)\d{6}", value) for value in values)
