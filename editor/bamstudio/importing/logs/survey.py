"""What is in a log, and what the choices about it would come to."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from bamstudio.expressions.calendars import Calendar
from bamstudio.importing.logs.format_inference import InferredFormats
from bamstudio.importing.logs.plan import Promise

Case = list[tuple[datetime, str]]


class EndingStatistics(NamedTuple):
    """What happens if cases end with certain activities."""

    open_cases: int
    continued_cases: int
    following_events: int
    split_off: int
    """How many more cases there would seem to be, because an event came after its case had been closed."""
    days_needed: int
    follow_ups: list[str]


class PromiseStatistics(NamedTuple):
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
    formats: InferredFormats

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

    def ending(self, ends: Collection[str], days_open: int) -> EndingStatistics:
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
        return EndingStatistics(open_cases, len(following), sum(following), split_off, days_needed, follow_ups)

    def keeping(self, promise: Promise, calendar: Calendar | None) -> PromiseStatistics:
        """Raises `EvaluationError` or `OverflowError` for a deadline out of range."""
        counts: Counter[str] = Counter()
        for case in self.cases:
            names = [activity for _, activity in case]
            if promise.after and promise.after not in names:
                continue
            start = names.index(promise.after) if promise.after else 0
            due = promise.deadline(case[start][0], calendar)
            if done := next((time for time, activity in case[start:] if activity == promise.activity), None):
                counts["met" if done <= due else "late"] += 1
            else:
                counts["missing" if due < self.end else "pending"] += 1
            counts["came_first"] += promise.activity in names[:start]
        return PromiseStatistics(*(counts[name] for name in PromiseStatistics._fields))
