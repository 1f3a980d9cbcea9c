"""Guesses which columns of a log hold the case, the activity and the time."""

from collections.abc import Callable, Sequence

from bamstudio.events.definitions import loose_name
from bamstudio.events.readers.options import ReadOptions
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
_ACTIVITY_WORDS = ("activity", "conceptname", "event", "action", "step", "task", "status", "state", "type")
_TIME_WORDS = ("complete", "timestamp", "time", "date", "when", "created")


def guess_roles(sample: Sample, options: ReadOptions, case: str = "", activity: str = "", time: str = "") -> Roles:
    """Those that are given stay. One for which no column fits is blank."""
    guesser = _Guesser(sample, options, {case, activity, time})
    time = time or guesser.time()
    guesser.taken.update((time, sample.date_column(time, options)))
    guesser.taken.update(each for each in sample.columns if loose_name(each) == "date")
    case = case or guesser.case()
    guesser.taken.update(sample.copies_of(case) if case else ())
    return Roles(case, activity or guesser.activity(), time)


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
