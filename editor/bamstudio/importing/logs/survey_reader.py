"""This module reads through a log once, and groups its rows into cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, islice
from operator import itemgetter

from bamstudio import limits
from bamstudio.cancellation import checkpoint
from bamstudio.errors import Advice, ErrorCode, InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.importing.logs.format_inference import InferredFormats
from bamstudio.importing.logs.other_columns import OtherColumns
from bamstudio.importing.logs.sample import Roles, Sample, as_text
from bamstudio.importing.logs.survey import Case, Survey

_BEFORE_TIME, _AFTER_TIME = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
# Each problem has a wording for one row, and one for several.
_UNREADABLE = "cannot be read", "cannot be read"
_NO_CASE = "names no case", "name no case"
_NO_TIME = "has no time, and happens with the row before", "have no time, and happen with the row before"
_SINGLE_ROWS = "No case has more than one event, so check the case column."


def survey(files: Sequence[EventFile], sample: Sample, roles: Roles, options: ReadOptions) -> Survey:
    """Read the files of a log and return its survey, or raise `InputError` if the roles give no usable case."""
    if not all(roles) or len(set(roles)) < len(roles):
        raise InputError("The case, the activity and the time each need a column of their own.")
    others = sample.others(roles, options)
    day_column = sample.date_column(roles.time, options) or roles.time
    read_options, formats = sample.column_mapping(roles, [*others, day_column], options).options, InferredFormats()
    rows, other_columns = (
        _Rows(sample.fields[roles.case], sample.fields[roles.activity]),
        OtherColumns(others, sample, formats),
    )
    reader_notices: dict[str, None] = {}
    # Rows without a time are counted here, so the reader need not tell of them.
    read_options = replace(read_options, notify=reader_notices.setdefault, muted=(ErrorCode.ROW_WITHOUT_TIME,))
    for time, event in _events(files, read_options):
        if rows.take(time, event):
            formats.see_time(event.data.get(sample.fields[day_column]))
            other_columns.see(event)
    cases = rows.cases()
    notices = [*rows.notices(options.advice), *other_columns.notices(), *reader_notices]
    if clock := sample.clock_column(roles.time, options):
        notices.append(f"The column {roles.time} has only days. Choose {clock} as the time to use both columns.")
    return Survey(cases, rows.latest, other_columns.numbers, other_columns.labels, notices, formats)


class _Rows:
    """This class groups rows into cases, and counts the rows that are unreadable or lack a case or a time."""

    def __init__(self, case_field: str, activity_field: str) -> None:
        self.latest, self._earliest = _BEFORE_TIME, _AFTER_TIME
        self._case_field, self._activity_field = case_field, activity_field
        self._cases: dict[str, Case] = defaultdict(list)
        self._names: dict[str, str] = {}
        """This interns activity names, so that all rows of an activity share one string."""
        self._problem_counts: Counter[tuple[str, str]] = Counter()
        self._first_problem = ""

    def take(self, time: datetime, event: Event) -> bool:
        """Add an event to its case, and tell whether it belongs to one."""
        if event.time:
            self._earliest, self.latest = min(self._earliest, time), max(self.latest, time)
        if event.problem:
            self._problem_counts[_UNREADABLE] += 1
            self._first_problem = self._first_problem or f" The first is at {event.source}: {event.problem}."
            return False
        if not (case := as_text(event.data.get(self._case_field))):
            self._problem_counts[_NO_CASE] += 1
            return False
        if event.time is None:
            self._problem_counts[_NO_TIME] += 1
        activity = as_text(event.data.get(self._activity_field))
        self._cases[case].append((time, self._names.setdefault(activity, activity)))
        return True

    def cases(self) -> list[Case]:
        if self._taken == self._problem_counts[_NO_TIME]:
            raise InputError(f"No row has both a case and a time. Check the columns.{self._first_problem}")
        ordered = [sorted(case, key=itemgetter(0)) for case in self._cases.values()]
        for steps in ordered:
            if steps[0][0] < self._earliest:  # Rows before any time happen as the log begins.
                steps[:] = [(max(time, self._earliest), activity) for time, activity in steps]
        return ordered

    def notices(self, advice: Advice) -> Iterator[str]:
        total = self._taken + self._problem_counts[_UNREADABLE] + self._problem_counts[_NO_CASE]
        for problem, count in self._problem_counts.items():
            example = self._first_problem if problem == _UNREADABLE else ""
            yield f"{count:,} of {total:,} rows {problem[count > 1]}.{example}"
        if total == limits.SIMULATION_MOMENTS:
            yield f"These figures are from the first {total:,} rows."
        if self._taken == len(self._cases):
            yield f"{_SINGLE_ROWS} {advice.get(ErrorCode.ONE_EVENT_PER_CASE, '')}".rstrip()

    @property
    def _taken(self) -> int:
        return sum(map(len, self._cases.values()))


def _events(files: Sequence[EventFile], options: ReadOptions) -> Iterator[tuple[datetime, Event]]:
    """Yield each event with the time at which a replay lets it happen: its own, or that of the row before."""
    readers = (_with_times(read_events(file, options, Catalog())) for file in files)
    for count, timed in enumerate(islice(chain.from_iterable(readers), limits.SIMULATION_MOMENTS)):
        if not count % 1000:
            checkpoint()
        yield timed


def _with_times(events: Iterator[Event]) -> Iterator[tuple[datetime, Event]]:
    time = _BEFORE_TIME
    for event in events:
        time = event.time or time
        yield time, event
