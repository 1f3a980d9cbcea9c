"""This module turns the rows of a table into one row for each event, with the text of its time."""

import polars as pl

from bamstudio.events.notices import Outcome
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.batches import LINE, PROBLEM, ROW, cell, is_typed
from bamstudio.events.readers.tables.column_times import TIME_TEXT, with_day
from bamstudio.events.readers.tables.columns import COMPLETED, OF_OBJECTS, STARTED, Columns
from bamstudio.events.readers.tables.loaded_table import LoadedTable
from bamstudio.events.readers.tables.totals import LABEL, total_label
from bamstudio.events.readers.tables.vague_times import are_placeholders

_LISTED = r""""[^"]*"|'[^']*'|[^\s,'"\[\]][^,\]]*"""
_HHMM = 4


class Unfolder:
    """An unfolder gives an event for each step of a row, for its start and completion, and for each of its cases."""

    def __init__(self, table: LoadedTable, columns: Columns, options: ReadOptions, known_types: list[str]) -> None:
        self._table, self._columns, self._options, self._known_types = table, columns, options, known_types
        self._rows = 0
        self._time = self._time_text(columns.time, columns.date, is_stated=bool(options.date_column))
        self._start = self._time_text(columns.start, columns.start_date, is_stated=True)

    @property
    def time_texts(self) -> list[pl.Expr]:
        """Return the expressions for all the texts in a row that give the time of an event."""
        return [pl.col(cell(position)) for position in self._columns.steps.values()] or [self._time, self._start]

    @property
    def has_several_times(self) -> bool:
        return bool(self._columns.steps) or self._columns.start is not None

    def unfolded(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return the next frame of the table with a row for each event, and with the columns `ROW` and `TIME_TEXT`."""
        frame = frame.with_columns(pl.int_range(self._rows, self._rows + frame.height).alias(ROW))
        self._rows += frame.height
        frame = self._without_totals(frame)
        if self._columns.steps:
            frame = self._by_steps(frame)
        elif self._columns.start is not None:
            frame = self._by_transitions(frame)
        else:
            frame = frame.with_columns(self._time.alias(TIME_TEXT))
        return frame if self._columns.case is None else self._by_cases(frame, self._columns.case)

    def _time_text(self, clock: int | None, day: int | None, is_stated: bool) -> pl.Expr:
        if clock is None:
            return pl.lit(None, pl.String)
        if day is None:
            return pl.col(cell(clock))
        digits = None
        if is_stated:
            numbers = pl.col(cell(clock)).str.extract("^([0-9]+)$").str.len_bytes().max()
            longest = max((frame.select(numbers).item() or 0 for frame in self._table.frames()), default=0)
            digits = _HHMM if longest <= _HHMM else 6
            if longest and digits == _HHMM:
                self._table.source.require_whole("only all of it tells how its times of day are meant")
        return with_day(pl.col(cell(clock)), pl.col(cell(day)), digits)

    def _without_totals(self, frame: pl.DataFrame) -> pl.DataFrame:
        columns, cells = self._columns, list(map(cell, range(len(self._table.names))))
        if columns.time is None:
            return frame
        totals = []
        for row, *values in frame.filter(pl.coalesce(cells).str.contains(LABEL)).select(ROW, *cells).iter_rows():
            label = total_label(values)
            if label and label not in self._known_types and (columns.steps or values[columns.time] in (None, label)):
                totals.append(row)
        return self._without(frame, pl.col(ROW).is_in(totals), "a row of totals is left out.") if totals else frame

    def _by_steps(self, frame: pl.DataFrame) -> pl.DataFrame:
        steps = {name: pl.col(cell(position)) for name, position in self._columns.steps.items()}
        has_time = self._having_times(frame, steps)
        is_stepless = ~pl.any_horizontal(has_time.values()) & pl.col(PROBLEM).is_null()
        frame = self._without(frame, is_stepless, "a row with no time for any step is left out.")
        is_worded = pl.any_horizontal(~text.str.contains(r"\d") for text in steps.values())
        self._table.note(
            frame.filter(is_worded)[LINE], "a step with no digit in its cell is taken not to have happened."
        )
        name_column, time_column = cell(len(self._table.names)), cell(len(self._table.names) + 1)
        return _interleaved(
            frame,
            [
                frame.filter(has_time[name]).with_columns(
                    pl.lit(name).alias(name_column), text.alias(time_column), text.alias(TIME_TEXT)
                )
                for name, text in steps.items()
            ],
        )

    def _by_transitions(self, frame: pl.DataFrame) -> pl.DataFrame:
        has_time = self._having_times(frame, {STARTED: self._start, COMPLETED: self._time})
        is_timeless = ~pl.any_horizontal(has_time.values()).fill_null(False) & pl.col(PROBLEM).is_null()
        frame = self._without(frame, is_timeless, "a row with neither a start nor a completion is left out.")
        column = cell(len(self._table.names))
        return _interleaved(
            frame,
            [
                frame.filter(has_time[transition]).with_columns(pl.lit(transition).alias(column), text.alias(TIME_TEXT))
                for transition, text in ((STARTED, self._start), (COMPLETED, self._time))
            ],
        )

    def _having_times(self, frame: pl.DataFrame, texts: dict[str, pl.Expr]) -> dict[str, pl.Expr]:
        """Tell for each of a row's times whether there is one. People write '-' or 'open' for what has not happened."""
        placeholders = are_placeholders(list(texts.values()))
        lines = frame.filter(pl.any_horizontal(placeholders))[LINE]
        self._table.note(lines, "a placeholder such as 1900-01-01 or 9999-12-31 is taken to mean 'not yet'.")
        return {
            name: text.str.contains(r"\d").fill_null(False) & (~is_placeholder if lines.len() else True)
            for (name, text), is_placeholder in zip(texts.items(), placeholders, strict=True)
        }

    def _by_cases(self, frame: pl.DataFrame, position: int) -> pl.DataFrame:
        case, is_list = pl.col(cell(position)), pl.col(cell(position)).str.starts_with("[")
        if not self._columns.names[position].startswith(OF_OBJECTS):
            if is_typed(position) not in frame:
                return frame
            is_list &= pl.col(is_typed(position))
        listed = (
            case.str.extract_all(_LISTED)
            .list.eval(pl.element().str.strip_chars("'\" "))
            .list.unique(maintain_order=True)
        )
        cases = pl.when(is_list).then(listed).otherwise(pl.concat_list(case))
        return frame.with_columns(cases.alias(cell(position))).explode(cell(position), empty_as_null=True)

    def _without(self, frame: pl.DataFrame, is_unused: pl.Expr, reason: str) -> pl.DataFrame:
        self._table.note(frame.filter(is_unused)[LINE], reason, Outcome.UNUSED)
        return frame.filter(~is_unused)


def _interleaved(frame: pl.DataFrame, parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Join the events that were made from a frame, and its rows that cannot be read, in the order of the rows."""
    unreadable = frame.filter(pl.col(PROBLEM).is_not_null())
    return pl.concat([*parts, unreadable], how="diagonal").sort(ROW, maintain_order=True)
