"""This module predicts what a rule about two activities would give, before it is in the model."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from bamstudio.analysis.cubes import named
from bamstudio.errors import counted
from bamstudio.events.readers.tables.columns import COMPLETED
from bamstudio.explore.queries import Query
from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.temporal import MICROSECOND, ZERO
from bamstudio.model.kpi_scales import Scale
from bamstudio.model.rule_kinds import MET, PENDING, VIOLATED
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.steps import Step, steps_of

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Demand(Enum):
    """A demand is what a drafted rule asks of its second activity."""

    WITHIN = auto()
    NEVER = auto()
    ONLY_AFTER = auto()


class Tally(NamedTuple):
    """A tally counts cases by their verdict."""

    met: int
    violated: int
    pending: int = 0
    missing: int = 0
    """This many of the violated cases never had the promised activity."""
    unconcerned: int = 0
    """These cases never begin a promise, and have no verdict. For other rules they lack the activity, and are met."""

    @property
    def in_words(self) -> str:
        """Return the share kept with its counts, as a rule's tile has them."""
        decided = self.met + self.violated
        if not decided:
            return "No case has a verdict yet"
        share = Scale(is_percent=True).text(Decimal(self.met) / decided)
        return f"{share} kept ({self.met:,} of {counted(decided, 'case')})"


class Times(NamedTuple):
    """These are the times that a promise would count in each case, in ascending order."""

    took: list[timedelta]
    waited: list[timedelta]
    """These are the times so far of the cases in which the promised activity may still come."""
    ended: int
    """This many instances have ended without it."""
    not_begun: int

    def at(self, limit: timedelta) -> Tally:
        """Return the verdicts under a limit."""
        met, pending = bisect_right(self.took, limit), bisect_right(self.waited, limit)
        missing = len(self.waited) - pending + self.ended
        return Tally(met, len(self.took) - met + missing, pending, missing, self.not_begun)

    def count_between(self, above: timedelta | None, up_to: timedelta | None) -> int:
        """Return how many cases took longer than one time and at most another. None stands for no bound."""
        end = len(self.took) if up_to is None else bisect_right(self.took, up_to)
        return max(0, end - (0 if above is None else bisect_right(self.took, above)))

    @property
    def positive(self) -> list[timedelta]:
        return self.took[bisect_left(self.took, MICROSECOND) :]


@dataclass(frozen=True)
class Rounds:
    """These are the rounds of a drafted promise. Times are microseconds since 1970, which are quick to send."""

    opened: Sequence[int]
    closed: Sequence[int]
    """This has the end of each of the first rounds. The others are still open."""
    now: int
    ended: int
    not_begun: int

    def times(self, calendar: Calendar | None = None) -> Times:
        """Return the times that count, which with a calendar are working time."""

        def position(time: int) -> timedelta:
            return calendar.position(_EPOCH + time * MICROSECOND) if calendar else time * MICROSECOND

        starts, now = list(map(position, self.opened)), position(self.now)
        took = (max(position(end) - start, ZERO) for start, end in zip(starts, self.closed, strict=False))
        waited = (max(now - start, ZERO) for start in starts[len(self.closed) :])
        return Times(sorted(took), sorted(waited), self.ended, self.not_begun)


class Forecast(NamedTuple):
    """A forecast says what a drafted rule would give on all cases, and on those that the filter leaves."""

    whole: Rounds | Tally
    filtered: Rounds | Tally | None
    completions_vary: bool
    """This is true if some of the activities' events say that they are complete in another way than by `complete`."""


@dataclass(frozen=True)
class RuleDraft(Query[Forecast]):
    """A draft is a rule about an activity `then`, and about an earlier one `first` or else the start of the case.

    It follows each instance's steps in order of delivery, as the engine will, and not in order of time as the map does.
    """

    demand: Demand
    first: str | None
    then: str

    @property
    def name(self) -> str:
        """Return the rule's name. That of a promise leaves out the limit, which will change."""
        after = "" if self.first is None else f" after {self.first}"
        if self.demand is Demand.WITHIN:
            return f"{self.then} in time{after}"
        return f"never {self.then}{after}" if self.demand is Demand.NEVER else f"{self.then} only{after}"

    def answer(self, log: "CaseLog") -> Forecast:
        steps = {instance: self._own(instance) for instance in log.instances}

        def of(instances: Iterable[Instance]) -> Rounds | Tally:
            cases = ((instance, *steps[instance]) for instance in instances)
            return self._rounds(cases, log.now) if self.demand is Demand.WITHIN else self._tally(cases)

        vary = any(step.transition != COMPLETED for _, own in steps.values() for step in own)
        return Forecast(of(log.instances), of(log.chosen) if log.conditions else None, vary)

    def _own(self, instance: Instance) -> tuple[datetime, list[Step]]:
        """Return the time of the event that created an instance, and the steps in which the two activities happened."""
        steps, names = steps_of(instance), (self.first, self.then)
        own = [step for step in steps if step.activity is not None and _activity(step) in names and _completes(step)]
        return steps[0].time if steps else instance.created, own

    def _rounds(self, cases: Iterator[tuple[Instance, datetime, list[Step]]], now: datetime) -> Rounds:
        opened, closed, waiting, ended, not_begun = array("q"), array("q"), array("q"), 0, 0
        for instance, began, steps in cases:
            later = iter(steps)
            start = began if self.first is None else next(_times_of(self.first, later), None)
            if start is None:
                not_begun += 1
                continue
            # What is dated before the first activity has only arrived late, and is no answer to it.
            if end := next((time for time in _times_of(self.then, later) if self.first is None or time >= start), None):
                opened.append(_number(start))
                closed.append(_number(end))
            elif instance.is_active:
                waiting.append(_number(start))
            else:
                ended += 1
        return Rounds(opened + waiting, closed, _number(now), ended, not_begun)

    def _tally(self, cases: Iterator[tuple[Instance, datetime, list[Step]]]) -> Tally:
        total = violated = unconcerned = 0
        for _, _, steps in cases:
            names = list(map(_activity, steps))
            total += 1
            if self.then not in names:
                unconcerned += 1
            elif self.demand is Demand.ONLY_AFTER:
                violated += names[0] == self.then
            else:
                violated += self.first is None or (
                    self.first in names and self.then in names[names.index(self.first) + 1 :]
                )
        return Tally(total - violated, violated, unconcerned=unconcerned)


@dataclass(frozen=True)
class RuleTally(Query[Tally]):
    """This query asks for the engine's verdicts of one of the model's rules, whatever the filter."""

    rule: str

    def answer(self, log: "CaseLog") -> Tally:
        verdicts = log.engine.verdicts
        counts = verdicts.read(named(verdicts.rules, self.rule, "The model has no rule"), log.now)
        return Tally(counts[MET], counts[VIOLATED], counts[PENDING])


def _activity(step: Step) -> str:
    return step.activity if type(step.activity) is str else lexical.to_output(step.activity)


def _completes(step: Step) -> bool:
    return lexical.to_output(step.transition).lower() in ("", COMPLETED)


def _times_of(activity: str, steps: Iterator[Step]) -> Iterator[datetime]:
    return (step.time for step in steps if _activity(step) == activity)


def _number(time: datetime) -> int:
    return (time - _EPOCH) // MICROSECOND
