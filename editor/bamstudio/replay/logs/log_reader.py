"""This module reads one log, or one part of it, for its survey, for its keys, and for its events under a plan."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO

import polars as pl

from bamstudio.errors import ErrorCode
from bamstudio.events.event import Event, unreadable
from bamstudio.events.fields import envelope_id
from bamstudio.events.readers.read import Log
from bamstudio.events.readers.tables.batches import ENVELOPE, IS_FAR, LINE, PROBLEM, ROW
from bamstudio.events.readers.tables.case_rows import ACTIVITY, CASE, TRANSITION
from bamstudio.events.readers.tables.column_times import LATER, TIME, microseconds_of
from bamstudio.events.readers.tables.frame_sort import sorted_frames
from bamstudio.events.readers.tables.frame_store import FrameStore
from bamstudio.events.readers.tables.table_events import NUMBER, TableEvents
from bamstudio.replay.logs.expectations import Expectations
from bamstudio.replay.logs.identity import content_of, digest
from bamstudio.replay.logs.missing_fields import MissingFields
from bamstudio.replay.logs.ordering import Ranked, sorted_by_time
from bamstudio.replay.logs.plan import PartPlan, far_time_problem
from bamstudio.replay.logs.repeats import KEYS, KeyKind
from bamstudio.replay.logs.survey import YEAR, LogSurvey

_BATCH = 5_000
_PLACE, _RANK = "place", "rank"
_EARLIEST = -(2**63)


class LogReader:
    """A log reader works on the columns of a table, and on the events of a stream, which it reads anew each time."""

    def __init__(self, log: Log, expected: Expectations, store: FrameStore) -> None:
        self.log, self._expected, self._store = log, expected, store
        self.survey = LogSurvey(MissingFields(expected.fields if log.is_stream else {}))

    @property
    def _table(self) -> TableEvents | None:
        """Return the table, unless the model takes its times from the events' fields."""
        return None if self._expected.timed else self.log.table

    def surveying(self) -> Iterator[None]:
        """Fill in the survey, and yield between small pieces of that work."""
        yield from self.loading()
        if self._table is None:
            for _ in self.surveyed(self._batches(is_quiet=True)):
                yield

    def loading(self) -> Iterator[None]:
        """Load a table, and survey it if its columns are enough for that."""
        yield from self.log.load(self._store)
        survey = self.survey
        if self.log.table and self.log.options.activity_column:
            survey.activities, survey.known_activities = Counter(self.log.table.activities), self.log.options.activities
        for frame in self._table.frames() if self._table else ():
            survey.add_times(frame[TIME])
            rows = frame.drop_nulls(TIME).filter(pl.col(ROW).is_first_distinct())
            survey.directions.add(rows.select(TIME, CASE))
            if survey.directions.is_newest_first and self.log.options.activity_column:
                survey.directions.add_activities(rows.select(TIME, CASE, ACTIVITY))
            survey.has_ids |= ENVELOPE in frame
            yield
            survey.is_of_cases = bool(self.log.options.case_column and self.log.options.activity_column)

    def surveyed(self, batches: Iterable[list[Event]]) -> Iterator[list[Event]]:
        """Yield the batches, and add them to the survey unless `loading` has completed that."""
        for batch in batches:
            if self._table is None:
                times = pl.Series([event.time and microseconds_of(event.time) for event in batch], dtype=pl.Int64)
                self.survey.add_times(times)
                self.survey.directions.add(times.drop_nulls().to_frame(TIME).with_columns(case=pl.lit(None, pl.String)))
                self.survey.has_ids = self.survey.has_ids or any(envelope_id(event.extra) for event in batch)
                self.survey.missing_fields.see(batch)
            yield batch

    def keys(self, periods: Sequence[tuple[int, int]]) -> pl.DataFrame:
        """Return the keys of the events that have an id, and of those in these periods."""
        if self._table and self.survey.is_of_cases:
            frames = (keys for frame in self._table.frames() for keys in _case_keys(frame, periods))
        else:
            batches = enumerate(self._batches(is_quiet=True))
            frames = (self._event_keys(batch, number * _BATCH, periods) for number, batch in batches)
        return pl.concat([pl.DataFrame(schema=KEYS), *frames])

    def ranked(self, plan: PartPlan, is_surveying: bool = False) -> Iterator[Ranked]:
        """Yield the events that the plan keeps in the order of the file, each with its rank among those of its time."""
        batches = self._batches(is_quiet=False)
        events = enumerate(chain.from_iterable(self.surveyed(batches) if is_surveying else batches))
        rows = chain.from_iterable(frame[ROW].to_list() for frame in self._table.frames()) if self._table else None
        repeated, problem = iter(plan.repeated), far_time_problem(self.log.options)
        upcoming = next(repeated, None)
        for number, event in events:
            row = number if rows is None else next(rows)
            if number == upcoming:
                upcoming = next(repeated, None)
                continue
            if plan.far_years and event.time and microseconds_of(event.time) // YEAR in plan.far_years:
                event = unreadable(problem, event.file, event.line, code=ErrorCode.FAR_TIME)
            yield (-1 - row if plan.is_reversed and event.time else row), event

    def in_time_order(self, plan: PartPlan, scratch: IO[bytes]) -> Iterator[Event]:
        if table := self._table:
            frames = sorted_frames(self._planned(table, plan), [_PLACE, _RANK, NUMBER], self._store)
            return chain.from_iterable(batch for frame in frames for batch in table.events_of(frame))
        if self.survey.directions.falls or plan.is_reversed:
            return sorted_by_time(self.ranked(plan), scratch)
        return (event for _, event in self.ranked(plan))

    def _batches(self, is_quiet: bool) -> Iterator[list[Event]]:
        events = self.log.events(is_quiet)
        timed = iter(self._expected.timed(events)) if self._expected.timed else events
        return iter(lambda: list(islice(timed, _BATCH)), [])

    def _planned(self, table: TableEvents, plan: PartPlan) -> Iterator[pl.DataFrame]:
        """Do to the frames of a table what `ranked` does to events, and add the columns to sort by."""
        time, row, place, repeated = pl.col(TIME), pl.col(ROW), _EARLIEST, pl.Series(plan.repeated, dtype=pl.Int64)
        for frame in table.frames():
            if plan.repeated and frame.height:
                own = repeated.filter(repeated.is_between(frame[NUMBER][0], frame[NUMBER][-1]))
                frame = frame.filter(~pl.col(NUMBER).is_in(own.implode()))
            if plan.far_years:
                is_far, problem = (
                    (time // YEAR).is_in(plan.far_years).fill_null(False),
                    far_time_problem(self.log.options),
                )
                frame = frame.with_columns(
                    pl.when(is_far).then(pl.lit(problem)).otherwise(PROBLEM).alias(PROBLEM),
                    pl.when(~is_far).then(time).alias(TIME),
                    is_far.alias(IS_FAR),
                )
            rank = pl.when(time.is_null()).then(row).otherwise(-1 - row) if plan.is_reversed else row
            frame = frame.with_columns(time.forward_fill().fill_null(place).alias(_PLACE), rank.alias(_RANK))
            place = frame[_PLACE][-1] if frame.height else place
            yield frame.drop(CASE, ACTIVITY, TRANSITION, LATER, ROW)  # Events are made without these.

    def _event_keys(self, events: list[Event], first: int, periods: Sequence[tuple[int, int]]) -> pl.DataFrame:
        rows = []
        for number, event in enumerate(events, first):
            if event.problem is not None:
                continue
            if identifier := envelope_id(event.extra):
                rows.append((KeyKind.ID, *digest(repr((identifier, 0))), number, event.line))
            elif event.time and periods:
                time = microseconds_of(event.time)
                if any(start <= time <= end for start, end in periods):
                    key, _ = digest(content_of(event, self._expected.catalog))
                    rows.append((KeyKind.CONTENT, key, time, number, event.line))
        return pl.DataFrame(rows, KEYS, orient="row")


def _case_keys(frame: pl.DataFrame, periods: Sequence[tuple[int, int]]) -> Iterator[pl.DataFrame]:
    frame = frame.filter(pl.col(PROBLEM).is_null())
    if periods:
        shared = frame.filter(pl.any_horizontal(pl.col(TIME).is_between(*period) for period in periods))
        key = pl.struct(CASE, ACTIVITY, TRANSITION).hash().reinterpret(signed=True)
        yield shared.select(kind=pl.lit(KeyKind.CASE, pl.UInt8), key=key, check=TIME, number=NUMBER, line=LINE)
    if ENVELOPE in frame:
        # The events that one envelope unfolds into share its id.
        nth = pl.int_range(pl.len()).over(ROW)
        rows = [
            (KeyKind.ID, *digest(repr((identifier, position))), number, line)
            for text, position, number, line in frame.select(ENVELOPE, nth, NUMBER, LINE).drop_nulls().rows()
            if (identifier := envelope_id(json.loads(text)))
        ]
        yield pl.DataFrame(rows, KEYS, orient="row")
