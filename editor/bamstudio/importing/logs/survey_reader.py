"""Goes through a whole log once, and sorts its rows into cases."""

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
# What is said of one row, and of several.
_UNREADABLE = "cannot be read", "cannot be read"
_NO_CASE = "names no case", "name no case"
_NO_TIME = "has no time, and happens with the row before", "have no time, and happen with the row before"
_SINGLE_ROWS = "No case has more than one event, so check the case column."


def survey(files: Sequence[EventFile], sample: Sample, roles: Roles, options: ReadOptions) -> Survey:
    """Raises `InputError`."""
    if not all(roles) or len(set(roles)) < len(roles):
        raise InputError("The case, the activity and the time each need a column of their own.")
    others = sample.others(roles, options)
    day_column = sample.date_column(roles.time, options) or roles.time
    reading, formats = sample.reading(roles, [*others, day_column], options).options, InferredFormats()
    rows, further = (
        _Rows(sample.fields[roles.case], sample.fields[roles.activity]),
        OtherColumns(others, sample, formats),
    )
    notices: dict[str, None] = {}
    # Rows without a time are counted here, so the reader need not tell of them.
    reading = replace(reading, notify=notices.setdefault, muted=(ErrorCode.ROW_WITHOUT_TIME,))
    for time, event in _events(files, reading):
        if rows.take(time, event):
            formats.see_time(event.data.get(sample.fields[day_column]))
            further.see(event)
    cases = rows.cases()
    remarks = [*rows.remarks(options.advice), *further.doubts(), *notices]
    if clock := sample.clock_column(roles.time, options):
        remarks.append(f"The column {roles.time} has only days. Choose {clock} as the time to use both columns.")
    return Survey(cases, rows.latest, further.numbers, further.labels, remarks, formats)


class _Rows:
    def __init__(self, case_field: str, activity_field: str) -> None:
        self.latest, self._earliest = _BEFORE_TIME, _AFTER_TIME
        self._case_field, self._activity_field = case_field, activity_field
        self._cases: dict[str, Case] = defaultdict(list)
        self._names: dict[str, str] = {}
        """So that all rows of an activity share one string."""
        self._flaws: Counter[tuple[str, str]] = Counter()
        self._first_problem = ""

    def take(self, time: datetime, event: Event) -> bool:
        """Whether it is part of a case."""
        if event.time:
            self._earliest, self.latest = min(self._earliest, time), max(self.latest, time)
        if event.problem:
            self._flaws[_UNREADABLE] += 1
            self._first_problem = self._first_problem or f" The first is at {event.source}: {event.problem}."
            return False
        if not (case := as_text(event.data.get(self._case_field))):
            self._flaws[_NO_CASE] += 1
            return False
        if event.time is None:
            self._flaws[_NO_TIME] += 1
        activity = as_text(event.data.get(self._activity_field))
        self._cases[case].append((time, self._names.setdefault(activity, activity)))
        return True

    def cases(self) -> list[Case]:
        if self._taken == self._flaws[_NO_TIME]:
            raise InputError(f"No row has both a case and a time. Check the columns.{self._first_problem}")
        ordered = [sorted(case, key=itemgetter(0)) for case in self._cases.values()]
        for steps in ordered:
            if steps[0][0] < self._earliest:  # Rows before any time happen as the log begins.
                steps[:] = [(max(time, self._earliest), activity) for time, activity in steps]
        return ordered

    def remarks(self, advice: Advice) -> Iterator[str]:
        total = self._taken + self._flaws[_UNREADABLE] + self._flaws[_NO_CASE]
        for flaw, count in self._flaws.items():
            yield f"{count:,} of {total:,} rows {flaw[count > 1]}.{self._first_problem if flaw == _UNREADABLE else ''}"
        if total == limits.SIMULATION_MOMENTS:
            yield f"These figures are from the first {total:,} rows."
        if self._taken == len(self._cases):
            yield f"{_SINGLE_ROWS} {advice.get(ErrorCode.ONE_EVENT_PER_CASE, '')}".rstrip()

    @property
    def _taken(self) -> int:
        return sum(map(len, self._cases.values()))


def _events(files: Sequence[EventFile], options: ReadOptions) -> Iterator[tuple[datetime, Event]]:
    """Each with the time at which a replay lets it happen: its own, or that of the row before."""
    readers = (_placed(read_events(file, options, Catalog())) for file in files)
    for count, placed in enumerate(islice(chain.from_iterable(readers), limits.SIMULATION_MOMENTS)):
        if not count % 1000:
            checkpoint()
        yield placed


def _placed(events: Iterator[Event]) -> Iterator[tuple[datetime, Event]]:
    time = _BEFORE_TIME
    for event in events:
        time = event.time or time
        yield time, event
