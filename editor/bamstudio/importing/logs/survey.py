"""This module computes statistics of a log's cases, and predicts the effect of the user's choices on them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import filterfalse, pairwise, takewhile
from typing import NamedTuple

from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.case_rows import activity_key
from bamstudio.importing.logs.column_choice import ColumnChoice
from bamstudio.importing.logs.plan import LATEST_ACTIVITY

Case = list[tuple[datetime, str]]
"""A case is a list of events, each given as its time and the activity that it completes, which may be blank."""
_MIN_CASES_FOR_AN_OUTCOME = 10
_END_WORDS = re.compile(
    "closed|solved|done|complete|finish|cancel|reject|declin|archiv|deliver|paid|geschlossen|gelöst"
)
_REOPENING = re.compile("re-? ?open|wieder ?(er|ge)öffn|heropen|rouvert")
_UNFINISHED = re.compile(
    rf"{_REOPENING.pattern}|\bon.?hold|\b(a?waiting|pending|blocked|paused|suspended|wartend)\b|in.?(progress|bearbeitung)"
    "|^(new|open|active|hold|to.?do|backlog|offen|neu)$"
)


class EndingStatistics(NamedTuple):
    """These statistics say what happens to a log's cases if certain activities end them."""

    open_cases: int
    continued_cases: int
    following_events: int
    split_off: int
    """This counts the extra cases that would appear because an event came after its case had been closed."""
    days_needed: int
    """An ended case must stay open for this many days if none is to be split."""
    follow_ups: list[str]


@dataclass(frozen=True)
class Survey:
    """A survey holds the cases of a log, and what was learned about its other columns and its formats."""

    cases: list[Case]
    """This lists the log's cases, each with its events in order of time."""
    end: datetime
    """This is the latest time in the log, where a replay leaves the clock."""
    numbers: list[str]
    """These are the other columns that hold quantities."""
    labels: list[str]
    """These are the other columns that have few distinct values, by which cases can be grouped."""
    columns: ColumnChoice
    remarks: list[str]
    notices: list[str]
    """These say which rows were left out or failed."""
    options: ReadOptions
    """These are the read options with what the log has shown: its activities and its spelling."""
    starts: Counter[str]
    """This counts how often each activity was started, if the log says so."""
    unfinished: set[str]
    """These activities have rows that do not complete them."""
    cells: dict[str, list[list[str]]]
    """For each column that a promise can read, this has the cell of every event in `cases`."""
    far_events: int = 0
    """This counts the events that failed because their times lie far from all others."""

    @cached_property
    def paths(self) -> list[Case]:
        """Return the cases without the events that complete no activity."""
        return [path for case in self.cases if (path := [event for event in case if event[1]])]

    @cached_property
    def activities(self) -> Counter[str]:
        return Counter(activity for case in self.paths for _, activity in case)

    def cells_of(self, column: str) -> list[list[str]]:
        """Return the cells of a column, or of `LATEST_ACTIVITY`, for each event of each case."""
        return self._activity_cells if column == LATEST_ACTIVITY else self.cells[column]

    def values_of(self, column: str) -> Counter[str]:
        """Count the cases in which a column, or `LATEST_ACTIVITY`, has each of its values."""
        return Counter(value for cells in self.cells_of(column) for value in dict.fromkeys(cells) if value)

    @cached_property
    def _activity_cells(self) -> list[list[str]]:
        return [[activity for _, activity in case] for case in self.cases]

    @cached_property
    def last_activities(self) -> Counter[str]:
        return Counter(case[-1][1] for case in self.paths)

    @cached_property
    def earlier_activities(self) -> Counter[str]:
        """Count, for each activity, the cases in which it occurs before the last event."""
        return Counter(activity for case in self.paths for activity in {name for _, name in case[:-1]})

    @property
    def mean_duration(self) -> timedelta:
        return timedelta(
            seconds=sum((case[-1][0] - case[0][0]).total_seconds() for case in self.cases) / len(self.cases)
        )

    @property
    def likely_ends(self) -> list[str]:
        """Return the activities with which cases seem to end."""
        last, earlier = self.last_activities, self.earlier_activities
        openers = Counter(case[0][1] for case in self.paths).most_common(len(self.activities) > 1)
        ranked = [
            activity
            for activity, _ in last.most_common()
            if activity not in dict(openers) and not _is_unfinished(activity)
        ]
        if steps := self.options.step_columns:
            latest = max(steps, key=self._mean_position)
            return [activity for activity in ranked if not earlier[activity] or activity == latest]
        ends = [activity for activity in ranked if last[activity] > 2 * earlier[activity]]
        if ranked and ranked[0] not in ends and self._is_an_end_with_follow_ups(ranked[0]):
            ends.insert(0, ranked[0])
        if ends:
            # What nearly always comes after the commonest end is a follow-up.
            later = Counter(case[-1][1] for case in self.paths if any(name == ends[0] for _, name in case[:-1]))
            ends[1:] = (activity for activity in ends[1:] if later[activity] < 0.9 * last[activity])
        return ends + self._other_outcomes(ends, set(dict(openers)))

    def _other_outcomes(self, ends: list[str], openers: set[str]) -> list[str]:
        """Return activities that would end many more cases, and after which a case nearly always stops at once."""
        soon, occurs, stops = self.mean_duration / 100, Counter[str](), Counter[str]()
        unended = []
        for case in self.paths:
            firsts = {activity: time for time, activity in reversed(case)}
            occurs.update(firsts.keys())
            stops.update(activity for activity, time in firsts.items() if case[-1][0] - time <= soon)
            unended += [set(firsts)] if firsts.keys().isdisjoint(ends) else []
        outcomes = [name for name in sorted(stops) if stops[name] >= 0.95 * occurs[name] and name not in openers]
        outcomes = list(filterfalse(_is_unfinished, outcomes))
        found: list[str] = []
        while True:
            gains = Counter({name: sum(name in names for names in unended) for name in outcomes}).most_common(1)
            if not gains or gains[0][1] < max(_MIN_CASES_FOR_AN_OUTCOME, len(self.paths) / 20):
                return found
            found.append(gains[0][0])
            unended = [names for names in unended if found[-1] not in names]

    def _mean_position(self, activity: str) -> float:
        positions = [at for case in self.paths for at, (_, name) in enumerate(case) if name == activity]
        return sum(positions) / len(positions) if positions else 0

    def _is_an_end_with_follow_ups(self, activity: str) -> bool:
        """Tell whether the cases that stop at an activity have ended, and are not just waiting for the next one."""
        if 2 * self.last_activities[activity] < self.earlier_activities[activity]:
            return False
        waits = sorted(
            after[0] - event[0] for case in self.paths for event, after in pairwise(case) if event[1] == activity
        )
        silences = sorted(self.end - case[-1][0] for case in self.paths if case[-1][1] == activity)
        return bool(_END_WORDS.search(activity.lower())) or silences[len(silences) // 2] > waits[len(waits) * 9 // 10]

    @property
    def likely_answer(self) -> str:
        """Return the activity that most often follows the one which opened its case."""
        seconds = (next((activity for _, activity in case if activity != case[0][1]), "") for case in self.paths)
        return next(
            (activity for activity, _ in (Counter(seconds).most_common() + self.activities.most_common()) if activity),
            "",
        )

    def spelled(self, activity: str) -> str:
        """Return an activity's name as the log spells it, or unchanged if the log has none like it."""
        alike = (name for name in self.options.activities if activity_key(name) == activity_key(activity))
        return activity if activity in self.activities else next(alike, activity)

    def follow_ups(self, ends: Collection[str]) -> list[str]:
        """Return the activities that follow a case's last end more often than they open a case or lead to an end."""
        trailing, starting = Counter[str](), Counter(case[0][1] for case in self.paths)
        for case in self.paths:
            if at := [position for position, (_, activity) in enumerate(case) if activity in ends]:
                starting.update(activity for _, activity in case[at[0] : at[-1]])
                after = [activity for _, activity in case[at[-1] + 1 :]]
                while_ended = list(takewhile(lambda activity: not _is_unfinished(activity), after))
                trailing.update(while_ended)
                starting.update(after[len(while_ended) :])
        return [activity for activity, count in trailing.most_common() if activity and count > starting[activity]]

    def last_and_earlier_counts(self, follow_ups: Collection[str]) -> tuple[Counter[str], Counter[str]]:
        """Count the cases in which each activity is last, and those in which it is earlier, ignoring follow-ups."""
        harmless = {*follow_ups, ""}
        cases = [[activity for _, activity in case if activity not in harmless] for case in self.cases]
        return Counter(case[-1] for case in cases if case), Counter(
            activity for case in cases for activity in set(case[:-1])
        )

    def ending(self, ends: Collection[str], days_open: int) -> EndingStatistics:
        """Return what would happen if these activities ended a case, and it were closed `days_open` days later."""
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


def _is_unfinished(activity: str) -> bool:
    """Tell whether an activity's name says that its case goes on. Times alone cannot tell an end from a long wait."""
    return bool(_UNFINISHED.search(activity.lower())) and not re.match(_END_WORDS, activity.lower())
