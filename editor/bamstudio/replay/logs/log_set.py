"""This module reads the files of a run as one log, in this process."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain, islice
from operator import attrgetter, le
from typing import IO, TYPE_CHECKING

from bamstudio.cancellation import checkpoint
from bamstudio.events.event import Event
from bamstudio.events.fields import envelope_id
from bamstudio.events.notices import Notices
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ALL, ReadOptions
from bamstudio.events.readers.read import Log
from bamstudio.events.readers.tables.frame_store import FrameStore
from bamstudio.replay.logs.expectations import Expectations
from bamstudio.replay.logs.missing_fields import MissingFields
from bamstudio.replay.logs.ordering import merged_by_time, spooled
from bamstudio.replay.logs.plan import FAR, Plan, content_notices, plan_logs

if TYPE_CHECKING:
    from bamstudio.replay.logs.log_reader import LogReader

_BATCH = 500
_MAX_OPEN_FILES = 50
_FAR = timedelta(microseconds=FAR)
_time, _extra = attrgetter("time"), attrgetter("extra")


class PlanNeededError(Exception):
    """This error says that a log cannot be taken as it stands, so it has to be surveyed and read again."""


class LogSet:
    """A log set gives the events of some files in order and without repeats, with notices of what it did."""

    def __init__(
        self, files: Sequence[EventFile], options: ReadOptions, expected: Expectations, by_time: bool = True
    ) -> None:
        """Open the files. Without `by_time`, their events keep the order in which they stand."""
        self.notices = Notices()
        self._options = replace(options, notify=self.notices.add)
        self._expected, self._by_time = expected, by_time
        self.logs = [Log(file, self._options, expected.catalog) for file in files]
        self._readers: list[LogReader] = []
        self.plan = Plan([], [], [])

    @property
    def is_one_stream(self) -> bool:
        return len(self.logs) == 1 and self.logs[0].is_stream

    @property
    def surveyed_events(self) -> int:
        return sum(reader.survey.events for reader in self._readers)

    def unplanned(self) -> Iterator[Event]:
        """Yield the events of a single stream as they are read. Raise `PlanNeededError` if they needed a plan."""
        return chain.from_iterable(self._checked_batches())

    def planning(self) -> Iterator[None]:
        """Survey the files and make the plan, and yield between small pieces of that work."""
        from bamstudio.replay.logs.log_reader import LogReader  # Polars is slow to import.

        store = FrameStore()
        self._readers = readers = [LogReader(log, self._expected, store) for log in self.logs]
        for reader in readers:
            yield from reader.surveying()
        names = [log.file.name for log in self.logs]
        self.plan = plan_logs(
            names,
            [[reader.survey] for reader in readers],
            lambda requests: (readers[file].keys(periods) for file, _, periods in requests),
            self._options,
            self._by_time,
        )
        for notice in (*self.plan.notices, *content_notices(names, self.plan.surveys, self._expected.texts)):
            self.notices.add(notice)

    def planned(self, scratch: IO[bytes]) -> Iterator[Event]:
        """Return the events under the plan, which is made first if need be. `scratch` is a temporary file."""
        for _ in () if self._readers else self.planning():
            checkpoint()
        if not self._by_time:
            pairs = zip(self._readers, self.plan.parts, strict=True)
            return (event for reader, (plan,) in pairs for _, event in reader.ranked(plan))
        return chain.from_iterable(self._merged(files, scratch) for files in self._overlapping())

    def _overlapping(self) -> Iterator[list[int]]:
        """Yield, in order of time, groups of files whose periods touch no file of another group."""
        surveys, parts = self.plan.surveys, self.plan.parts
        periods = [survey.period(plan.far_years) for survey, (plan,) in zip(surveys, parts, strict=True)]
        # Rows with no time that open a file go before all others.
        if not all(period and period.events == survey.events for period, survey in zip(periods, surveys, strict=True)):
            yield self.plan.order
            return
        group: set[int] = set()
        reached = 0
        for (first, last, _), file in sorted((period, file) for file, period in enumerate(periods) if period):
            if group and first > reached:
                yield [file for file in self.plan.order if file in group] if len(group) > 1 else list(group)
                group = set()
            reached = max(reached, last) if group else last
            group.add(file)
        yield [file for file in self.plan.order if file in group]

    def _merged(self, files: list[int], scratch: IO[bytes]) -> Iterator[Event]:
        streams = (self._readers[file].in_time_order(self.plan.parts[file][0], scratch) for file in files)
        if len(files) <= _MAX_OPEN_FILES:
            return merged_by_time(list(streams))
        groups = iter(lambda: list(islice(streams, _MAX_OPEN_FILES)), [])
        return merged_by_time([spooled(merged_by_time(group), scratch) for group in groups])

    def _checked_batches(self) -> Iterator[list[Event]]:
        [log], expected, options = self.logs, self._expected, self._options
        events = log.events()
        timed = iter(expected.timed(events)) if expected.timed else events
        missing, ids, ids_checked = MissingFields(expected.fields), array("q"), 0
        times: list[datetime] = []
        while batch := list(islice(timed, _BATCH)):
            times = [*times[-1:], *filter(None, map(_time, batch))]
            if self._by_time and not all(map(le, times, times[1:])):
                raise PlanNeededError
            if times and not options.accepts_far_times and max(times) - min(times) > _FAR:
                raise PlanNeededError
            if options.repeats != ALL and any(map(_extra, batch)):
                ids.extend(map(hash, filter(None, map(envelope_id, map(_extra, batch)))))
                if len(ids) > 4 * ids_checked:
                    ids_checked = _require_distinct(ids)
            missing.see(batch)
            yield batch
        _require_distinct(ids)
        for notice in missing.notices(log.file.name):
            self.notices.add(notice)


def _require_distinct(hashes: Sequence[int]) -> int:
    """Return the number of hashes, or raise `PlanNeededError` if two are equal."""
    if len(hashes) > 100_000:
        import polars as pl  # A set would take many times the memory.

        count = pl.Series(hashes, dtype=pl.Int64).n_unique()
    else:
        count = len(set(hashes))
    if count < len(hashes):
        raise PlanNeededError
    return count
