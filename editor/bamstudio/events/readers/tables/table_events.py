"""This module turns a loaded table into event frames, which have a row for each event with its type and its time."""

from collections.abc import Iterator

import polars as pl

from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.notices import Outcome
from bamstudio.events.readers.event_file import AMBIGUOUS_SPELLING
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.spelling import Spelling
from bamstudio.events.readers.tables.batches import ENVELOPE, LINE, PROBLEM, ROW
from bamstudio.events.readers.tables.case_rows import ACTIVITY, CASE, ROUNDED_ID, TRANSITION, CaseRows
from bamstudio.events.readers.tables.cells import CellReader
from bamstudio.events.readers.tables.column_times import LATER, REASON, TIME, TIME_TEXT, read_times
from bamstudio.events.readers.tables.columns import Columns
from bamstudio.events.readers.tables.event_builder import TYPE, EventBuilder
from bamstudio.events.readers.tables.frame_store import StoredFrame
from bamstudio.events.readers.tables.loaded_table import LoadedTable
from bamstudio.events.readers.tables.repeated_hour import in_second_hour
from bamstudio.events.readers.tables.unfolding import Unfolder
from bamstudio.events.readers.tables.vague_times import after_earlier_steps
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.types import NUMBERS, Type

NUMBER = "number"
"""This column of an event frame holds each event's position among those of its file, counted from 0."""
_OWN_COLUMNS = {NUMBER, ROW, LINE, PROBLEM, ENVELOPE, TYPE, TIME, LATER, CASE, ACTIVITY, TRANSITION}
_EVENTS_AT_A_TIME = 4_096
_DATE_IN_DIGITS = r"(?:^|[^0-9./-])([0-9][0-9]?[-/.] ?[0-9][0-9]?[-/.] ?[0-9]{2,4})"


class TableEvents:
    """This class holds the events of one table as frames. `prepare` has to run before any other method."""

    def __init__(self, table: LoadedTable, options: ReadOptions, catalog: Catalog) -> None:
        self.table, self.options, self._catalog = table, options, catalog
        kind = table.header.table
        self.spelling = Spelling(
            options, table.source.name, self._all_times, self._all_numbers, kind.customary_mark, kind.list_separator
        )
        self._times = TimeReader(options, self.spelling)
        self._frames: list[StoredFrame] = []
        self._in_second_hour: list[int] = []
        self._count = 0

    @property
    def activities(self) -> dict[str, int]:
        """Return how often each activity occurs, if this is a log of cases."""
        return self._case_rows.activities

    def prepare(self) -> Iterator[None]:
        """Read the table and work out its events, and yield between small pieces of that work."""
        table, options = self.table, self.options
        if not table.header.table.is_sparse:
            Columns(table.header, table.source.name, options)  # A missing column is reported before a long read.
        yield from table.load()
        self._columns = columns = Columns(table.header._replace(names=table.names), table.source.name, options)
        self._builder = EventBuilder(table, columns, CellReader(self._times, self.spelling), options, self._catalog)
        self._unfolder = Unfolder(table, columns, options, list(self._catalog.definitions))
        self._case_rows = CaseRows(columns, options)
        has_repeated_hour = False
        for frame in table.frames():
            frame = self._event_frame(frame)
            has_repeated_hour |= frame[LATER].null_count() < frame.height
            self._frames.append(table.store.put(frame))
            yield
        if has_repeated_hour:
            table.source.require_whole("it has local times in the hour that comes twice")
            self._in_second_hour = in_second_hour(self.frames())

    def frames(self) -> Iterator[pl.DataFrame]:
        """Yield the event frames in the order of the file."""
        for stored in self._frames:
            frame = stored()
            if self._in_second_hour:
                is_second = pl.col(NUMBER).is_in(self._in_second_hour)
                frame = frame.with_columns(pl.when(is_second).then(LATER).otherwise(TIME).alias(TIME))
            yield frame

    def events_of(self, frame: pl.DataFrame, is_quiet: bool = False) -> Iterator[list[Event]]:
        """Yield the events of any rows of the event frames, a few thousand at a time, and give notices unless quiet."""
        for rows in frame.iter_slices(_EVENTS_AT_A_TIME):
            self._builder.is_quiet = is_quiet
            try:
                yield self._builder.events(rows)
            except InputError as error:
                error.advised(self.options.advice)
                raise

    def _event_frame(self, frame: pl.DataFrame) -> pl.DataFrame:
        frame = self._case_rows.with_roles(self._unfolder.unfolded(frame))
        frame = frame.with_columns(self._builder.types_of(frame).alias(TYPE))
        try:
            if self._times.pattern and not self._count:
                self._times.check_saved_format(frame[TIME_TEXT].drop_nulls().to_list())
            frame = frame.hstack(read_times(frame[TIME_TEXT], frame[LINE], self._times, self.options.local_zone))
        except InputError as error:
            raise error.at(self.table.source.name, error.line) from error
        if self._unfolder.has_several_times:
            frame = after_earlier_steps(frame)
        frame = self._without_unused(frame.with_columns(pl.coalesce(PROBLEM, *self._problems()).alias(PROBLEM)))
        frame = frame.with_columns(pl.int_range(self._count, self._count + frame.height).alias(NUMBER))
        self._count += frame.height
        kept = _OWN_COLUMNS | self._builder.used_columns
        return frame.select(name for name in frame.columns if name in kept)

    def _problems(self) -> Iterator[pl.Expr]:
        """Yield expressions for the reasons why an event cannot be read, which are null if it can."""
        yield pl.col(REASON)
        yield pl.when(pl.col(TYPE).is_null()).then(pl.lit("the row has no event type"))
        if self._columns.case is not None:
            rounded = "a spreadsheet has rounded the id '{}', so cases cannot be told apart. Export the ids as text"
            yield pl.when(pl.col(CASE).str.contains(ROUNDED_ID)).then(pl.format(rounded, CASE))

    def _without_unused(self, frame: pl.DataFrame) -> pl.DataFrame:
        is_readable, lacks_time = pl.col(PROBLEM).is_null(), pl.col(TIME).is_null()
        if self._columns.case is None:
            if self._columns.time is not None:
                lines, reason = (
                    frame.filter(is_readable & lacks_time)[LINE],
                    "a row with no time happens with the row before.",
                )
                self.table.note(lines, reason, code=ErrorCode.ROW_WITHOUT_TIME)
            return frame
        for lacks, reason in (
            (pl.col(CASE).is_null(), "a row that names no case is left out."),
            (lacks_time, "a row with no time is left out, since its activity has not happened."),
        ):
            if (lines := frame.filter(is_readable & lacks)[LINE]).len():
                self.table.note(lines, reason, Outcome.UNUSED)
                frame = frame.filter(~(is_readable & lacks))
        return frame

    def _all_times(self) -> Iterator[str]:
        """Yield one text for each date in digits that the table's times have."""
        for frame in self._whole_table():
            columns = [frame.with_columns(text.alias(TIME_TEXT))[TIME_TEXT] for text in self._unfolder.time_texts]
            for texts in (*columns, *(texts for texts, _ in self._field_texts(frame, Type.DATE_TIME, Type.DATE))):
                dates = texts.str.extract(_DATE_IN_DIGITS)
                yield from texts.filter(dates.is_not_null() & dates.is_first_distinct())

    def _all_numbers(self) -> Iterator[tuple[str, bool]]:
        for frame in self._whole_table():
            for texts, type_ in self._field_texts(frame, *NUMBERS):
                yield from ((text, type_ is Type.INTEGER) for text in texts.drop_nulls().unique())

    def _field_texts(self, frame: pl.DataFrame, *types: Type) -> Iterator[tuple[pl.Series, Type]]:
        return self._builder.texts(frame.with_columns(self._builder.types_of(frame).alias(TYPE)), *types)

    def _whole_table(self) -> Iterator[pl.DataFrame]:
        self.table.source.require_whole(self.options.problem(AMBIGUOUS_SPELLING, ErrorCode.NEEDS_WHOLE_FILE))
        return self.table.frames()
