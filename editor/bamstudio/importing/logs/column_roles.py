"""This module guesses which columns of a log hold the case, the activity and the time, or the times of steps."""

import re
from collections.abc import Callable, Sequence

from bamstudio.events.definitions import loose_name
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.events.readers.tables.steps import STEP_NAME, STEP_TIME
from bamstudio.importing.logs.sample import Roles, Sample
from bamstudio.importing.logs.time_columns import are_moments

_MAX_ACTIVITIES = 200
# In each list, the words that are the strongest evidence come first.
_CASE_WORDS = (
    "caseid",
    "caseconceptname",
    "case",
    "ticket",
    "incident",
    "order",
    "claim",
    "trace",
    "patient",
    "number",
    "key",
    "id",
)
_WORDS_OF_A_LOG = ("activity", "conceptname", "event", "action", "step", "task")
_ACTIVITY_WORDS = (*_WORDS_OF_A_LOG, "status", "state", "type")
_TIME_WORDS = ("complete", "timestamp", "time", "date", "when", "created")
_WORDS_OF_NO_STEP = {
    *("due", "deadline", "target", "planned", "expected", "promised", "scheduled", "sla"),
    *("birth", "birthday", "birthdate", "updated", "modified"),
}
_NAMES_OF_AN_ACTIVITY = {word + ending for word in _WORDS_OF_A_LOG for ending in ("", "name", "id", "type")}


def guess_roles(sample: Sample, options: ReadOptions, case: str = "", activity: str = "", time: str = "") -> Roles:
    """Guess the case, activity and time columns that are not given. A role that no column fits is left blank."""
    if options.step_columns:
        activity, time = activity or STEP_NAME, time or STEP_TIME
    guesser = _Guesser(sample, options, {case, activity, time, *options.step_columns})
    time = time or guesser.time()
    guesser.taken.update((time, sample.date_column(time, options)))
    guesser.taken.update(column for column in sample.columns if loose_name(column) == "date")
    case = case or guesser.case()
    guesser.taken.update(sample.copies_of(case) if case else ())
    return Roles(case, activity or guesser.activity(), time)


def possible_steps(sample: Sample, options: ReadOptions) -> list[str]:
    """Return a table's columns that hold times. Bare numbers count only if the options give a time format."""

    def holds_times(column: str) -> bool:
        values = [value for value in sample.values(column) if any(map(str.isdigit, value))]
        return are_moments(values, options) and bool(options.time_format or not all(map(is_number, values)))

    return list(filter(holds_times, sample.columns)) if sample.is_table else []


def guess_steps(sample: Sample, options: ReadOptions, case: str = "") -> tuple[str, ...]:
    """Return the step columns of a table that seems to have one row for each case.

    The result is empty for any other table, or if there are fewer than two steps.
    """
    times = possible_steps(sample, options)
    steps = tuple(column for column in times if _WORDS_OF_NO_STEP.isdisjoint(_words(column)))
    others = [column for column in sample.columns if column not in times]
    if len(steps) < 2 or not others or any(sample.clock_column(step, options) for step in steps):
        return ()
    case = case or min(others, key=lambda column: (_rank(column, _CASE_WORDS), -len(set(sample.values(column)))))
    cases = sample.values(case)
    names_activity = any(loose_name(column) in _NAMES_OF_AN_ACTIVITY for column in others if column != case)
    return steps if 0 < len(cases) == len(set(cases)) and not names_activity else ()


class _Guesser:
    """The guesser picks a column for one role after another, and never the same column twice."""

    def __init__(self, sample: Sample, options: ReadOptions, taken: set[str]) -> None:
        self.taken = taken
        self._sample = sample
        self._options = options

    def time(self) -> str:
        sample, options = self._sample, self._options
        time = self._take(
            _TIME_WORDS,
            lambda column: are_moments(sample.values(column), options) or sample.date_column(column, options),
        )
        clock = sample.clock_column(time, options)
        is_better = clock and clock not in self.taken and _rank(clock, _TIME_WORDS) <= _rank(time, _TIME_WORDS)
        return clock if is_better else time

    def case(self) -> str:
        repeating = self._take(
            _CASE_WORDS, lambda column: self._distinct_count(column) < len(self._sample.values(column))
        )
        return repeating or self._take(_CASE_WORDS, bool)

    def activity(self) -> str:
        varied = self._take(_ACTIVITY_WORDS, lambda column: 1 < self._distinct_count(column) <= _MAX_ACTIVITIES)
        return varied or self._take(_ACTIVITY_WORDS, bool, prefers_variety=False)

    def _take(self, words: Sequence[str], fits: Callable[[str], object], prefers_variety: bool = True) -> str:
        """Pick the best free column that fits, ranked by its name and then by its number of distinct values."""
        sample, sign = self._sample, -1 if prefers_variety else 1
        free = (column for column in sample.columns if column not in self.taken)
        fitting = [column for column in free if 2 * len(sample.values(column)) > len(sample.rows) and fits(column)]
        chosen = min(
            fitting, key=lambda column: (_rank(column, words), sign * self._distinct_count(column)), default=""
        )
        self.taken.add(chosen)
        return chosen

    def _distinct_count(self, column: str) -> int:
        return len(set(self._sample.values(column)))


def _rank(column: str, words: Sequence[str]) -> int:
    return next((position for position, word in enumerate(words) if word in loose_name(column)), len(words))


def _words(column: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column)]
