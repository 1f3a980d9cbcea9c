"""What is in a log, and what the choices about it would come to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from bamstudio import limits
from bamstudio.cancelling import checkpoint
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.formats import read_events
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.table_events import NO_TIME
from bamstudio.expressions.calendars import Calendar
from bamstudio.importing.habits import Habits
from bamstudio.importing.log_columns import Roles, Sample, as_text
from bamstudio.importing.other_columns import OtherColumns
from bamstudio.importing.plan import Promise

Case = list[tuple[datetime, str]]
_BEFORE_TIME, _AFTER_TIME = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
# What is said of one row, and of several.
_UNREADABLE = "cannot be read", "cannot be read"
_NO_CASE = "names no case", "name no case"
_NO_TIME = "has no time, and happens with the row before", "have no time, and happen with the row before"


class Ending(NamedTuple):
    """What happens if cases end with certain activities."""

    open_cases: int
    continued_cases: int
    following_events: int
    split_off: int
    """How many more cases there would seem to be, because an event came after its case had been closed."""
    days_needed: int
    follow_ups: list[str]


class Keeping(NamedTuple):
    """How a promise was kept. A case in which B came first is also counted by what came after A."""

    met: int
    late: int
    missing: int
    pending: int
    came_first: int


@dataclass(frozen=True)
class Survey:
    cases: list[Case]
    """Each in order of time."""
    end: datetime
    """Where a replay leaves the clock, which a row with no case moves too."""
    numbers: list[str]
    """The other columns that hold quantities."""
    labels: list[str]
    """Those with few different values, by which cases can be grouped."""
    remarks: list[str]
    habits: Habits

    @cached_property
    def activities(self) -> Counter[str]:
        return Counter(activity for case in self.cases for _, activity in case)

    @cached_property
    def last_activities(self) -> Counter[str]:
        return Counter(case[-1][1] for case in self.cases)

    @cached_property
    def earlier_activities(self) -> Counter[str]:
        """In how many cases each occurs before the last event."""
        return Counter(activity for case in self.cases for activity in {each for _, each in case[:-1]})

    @property
    def mean_duration(self) -> timedelta:
        return timedelta(
            seconds=sum((case[-1][0] - case[0][0]).total_seconds() for case in self.cases) / len(self.cases)
        )

    @property
    def likely_ends(self) -> list[str]:
        """The activities that are the last of their case far more often than not."""
        return [
            each
            for each, count in self.last_activities.most_common()
            if each and count > 2 * self.earlier_activities[each]
        ]

    @property
    def likely_answer(self) -> str:
        """The activity that most often follows the one which opened its case."""
        seconds = (next((each for _, each in case if each != case[0][1]), "") for case in self.cases)
        return next((each for each, _ in (Counter(seconds).most_common() + self.activities.most_common()) if each), "")

    def follow_ups(self, ends: Collection[str]) -> list[str]:
        """The activities that trail a case's last end more often than they open a case or lead to another end."""
        trailing, starting = Counter[str](), Counter(case[0][1] for case in self.cases)
        for case in self.cases:
            if at := [position for position, (_, activity) in enumerate(case) if activity in ends]:
                starting.update(activity for _, activity in case[at[0] : at[-1]])
                trailing.update(activity for _, activity in case[at[-1] + 1 :])
        return [each for each, count in trailing.most_common() if each and count > starting[each]]

    def places(self, follow_ups: Collection[str]) -> tuple[Counter[str], Counter[str]]:
        """In how many cases each activity is the last, and in how many it occurs earlier, follow-ups aside."""
        harmless = {*follow_ups, ""}
        cases = [[each for _, each in case if each not in harmless] for case in self.cases]
        return Counter(case[-1] for case in cases if case), Counter(each for case in cases for each in set(case[:-1]))

    def ending(self, ends: Collection[str], days_open: int) -> Ending:
        follow_ups = self.follow_ups(ends)
        harmless = {*follow_ups, ""}
        following, open_cases, split_off, days_needed = [], 0, 0, 0
        for case in self.cases:
            first = next((at for at, (_, activity) in enumerate(case) if activity in ends), len(case) - 1)
            if first < len(case) - 1:
                following.append(len(case) - 1 - first)
            # The end of the whole case, and that of its latest piece if closing it has split it.
            ended = piece_ended = None
            for time, activity in case[first:]:
                if ended:
                    days_needed = max(days_needed, (time - ended).days + 1)
                if piece_ended and (time - piece_ended).days >= days_open:
                    split_off, piece_ended = split_off + 1, None
                if activity not in harmless:
                    ended = piece_ended = time if activity in ends else None
            open_cases += ended is None
        return Ending(open_cases, len(following), sum(following), split_off, days_needed, follow_ups)

    def keeping(self, promise: Promise, calendar: Calendar | None) -> Keeping:
        """Raises `EvaluationError` or `OverflowError` for a deadline out of range."""
        counts: Counter[str] = Counter()
        for case in self.cases:
            names = [activity for _, activity in case]
            if promise.after and promise.after not in names:
                continue
            start = names.index(promise.after) if promise.after else 0
            due = (
                calendar.add(case[start][0], promise.limit)
                if calendar and promise.in_working_time
                else case[start][0] + promise.limit
            )
            done = next((time for time, activity in case[start:] if activity == promise.activity), None)
            counts[("met" if done <= due else "late") if done else "missing" if due < self.end else "pending"] += 1
            counts["came_first"] += promise.activity in names[:start]
        return Keeping(*(counts[name] for name in Keeping._fields))


def survey(files: Sequence[EventFile], sample: Sample, roles: Roles, options: ReadOptions) -> Survey:
    """Raises `InputError`."""
    if not all(roles) or len(set(roles)) < len(roles):
        raise InputError("The case, the activity and the time each need a column of their own.")
    others = sample.others(roles, options)
    day_column = sample.date_column(roles.time, options) or roles.time
    reading, habits = sample.reading(roles, [*others, day_column], options).options, Habits()
    case_field, activity_field = sample.fields[roles.case], sample.fields[roles.activity]
    cases: dict[str, Case] = defaultdict(list)
    further, names = OtherColumns(others, sample, habits), dict[str, str]()
    flaws: Counter[tuple[str, str]] = Counter()
    example = ""
    earliest, latest = _AFTER_TIME, _BEFORE_TIME
    notices: dict[str, None] = {}
    for time, event in _events(files, replace(reading, notify=notices.setdefault)):
        if event.time:
            earliest, latest = min(earliest, time), max(latest, time)
        case = as_text(event.data.get(case_field))
        if event.problem or not case:
            flaws[_UNREADABLE if event.problem else _NO_CASE] += 1
            example = example or (f" The first is at {event.source}: {event.problem}." if event.problem else "")
            continue
        if event.time is None:
            flaws[_NO_TIME] += 1
        activity = as_text(event.data.get(activity_field))
        cases[case].append((time, names.setdefault(activity, activity)))
        habits.see_time(event.data.get(sample.fields[day_column]))
        further.see(event)
    if sum(map(len, cases.values())) == flaws[_NO_TIME]:
        raise InputError(f"No row has both a case and a time. Check the columns.{example}")
    ordered = [sorted(case, key=itemgetter(0)) for case in cases.values()]
    for steps in (each for each in ordered if each[0][0] < earliest):  # Rows before any time happen as the log begins.
        steps[:] = [(max(time, earliest), activity) for time, activity in steps]
    remarks = [*_remarks(ordered, flaws, example), *further.doubts()]
    remarks += (each for each in notices if NO_TIME not in each)  # Those rows are counted above.
    if clock := sample.clock_column(roles.time, options):
        remarks.append(f"The column {roles.time} has only days. Choose {clock} as the time to use both columns.")
    return Survey(ordered, latest, further.numbers, further.labels, remarks, habits)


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


def _remarks(cases: list[Case], flaws: Counter[tuple[str, str]], example: str) -> Iterator[str]:
    total = sum(map(len, cases)) + flaws[_UNREADABLE] + flaws[_NO_CASE]
    for flaw, count in flaws.items():
        yield f"{count:,} of {total:,} rows {flaw[count > 1]}.{example * (flaw == _UNREADABLE)}"
    if total == limits.SIMULATION_MOMENTS:
        yield f"These figures are from the first {total:,} rows."
    if all(len(case) == 1 for case in cases):
        yield "No case has more than one row. An event log has a row for each step of a case, so check the case column."
