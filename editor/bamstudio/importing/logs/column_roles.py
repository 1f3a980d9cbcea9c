"""Guesses which columns of a log hold the case, the activity and the time, or the times of a case's steps."""

import re
from collections.abc import Callable, Sequence

from bamstudio.events.definitions import loose_name
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.events.readers.tables.steps import STEP_NAME, STEP_TIME
from bamstudio.importing.logs.sample import Roles, Sample
from bamstudio.importing.logs.time_columns import are_moments

_MOST_ACTIVITIES = 200
# The earlier a word stands, the surer it is.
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
    """Those that are given stay. One for which no column fits is blank."""
    if options.step_columns:
        activity, time = activity or STEP_NAME, time or STEP_TIME
    guesser = _Guesser(sample, options, {case, activity, time, *options.step_columns})
    time = time or guesser.time()
    guesser.taken.update((time, sample.date_column(time, options)))
    guesser.taken.update(each for each in sample.columns if loose_name(each) == "date")
    case = case or guesser.case()
    guesser.taken.update(sample.copies_of(case) if case else ())
    return Roles(case, activity or guesser.activity(), time)


def possible_steps(sample: Sample, options: ReadOptions) -> list[str]:
    """The columns of a table that hold times. A bare number counts as one only if the options say how."""

    def holds_times(column: str) -> bool:
        values = [each for each in sample.values(column) if any(map(str.isdigit, each))]
        return are_moments(values, options) and bool(options.time_format or not all(map(is_number, values)))

    return list(filter(holds_times, sample.columns)) if sample.is_table else []


def guess_steps(sample: Sample, options: ReadOptions, case: str = "") -> tuple[str, ...]:
    """None unless the table seems to have one row for each case, with the times of two or more steps."""
    times = possible_steps(sample, options)
    steps = tuple(each for each in times if _WORDS_OF_NO_STEP.isdisjoint(_words(each)))
    others = [each for each in sample.columns if each not in times]
    if len(steps) < 2 or not others or any(sample.clock_column(each, options) for each in steps):
        return ()
    case = case or min(others, key=lambda each: (_rank(each, _CASE_WORDS), -len(set(sample.values(each)))))
    cases = sample.values(case)
    names_activity = any(loose_name(each) in _NAMES_OF_AN_ACTIVITY for each in others if each != case)
    return steps if 0 < len(cases) == len(set(cases)) and not names_activity else ()


class _Guesser:
    def __init__(self, sample: Sample, options: ReadOptions, taken: set[str]) -> None:
        self.taken = taken
        self._sample = sample
        self._options = options

    def time(self) -> str:
        sample, options = self._sample, self._options
        time = self._take(
            _TIME_WORDS, lambda each: are_moments(sample.values(each), options) or sample.date_column(each, options)
        )
        clock = sample.clock_column(time, options)
        is_better = clock and clock not in self.taken and _rank(clock, _TIME_WORDS) <= _rank(time, _TIME_WORDS)
        return clock if is_better else time

    def case(self) -> str:
        repeating = self._take(_CASE_WORDS, lambda each: self._variety(each) < len(self._sample.values(each)))
        return repeating or self._take(_CASE_WORDS, bool)

    def activity(self) -> str:
        varied = self._take(_ACTIVITY_WORDS, lambda each: 1 < self._variety(each) <= _MOST_ACTIVITIES)
        return varied or self._take(_ACTIVITY_WORDS, bool, prefers_variety=False)

    def _take(self, words: Sequence[str], fits: Callable[[str], object], prefers_variety: bool = True) -> str:
        """Names count first, and then how many different values there are."""
        sample, sign = self._sample, -1 if prefers_variety else 1
        free = (each for each in sample.columns if each not in self.taken)
        fitting = [each for each in free if 2 * len(sample.values(each)) > len(sample.rows) and fits(each)]
        chosen = min(fitting, key=lambda each: (_rank(each, words), sign * self._variety(each)), default="")
        self.taken.add(chosen)
        return chosen

    def _variety(self, column: str) -> int:
        return len(set(self._sample.values(column)))


def _rank(column: str, words: Sequence[str]) -> int:
    return next((position for position, word in enumerate(words) if word in loose_name(column)), len(words))


def _words(column: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", column)]
