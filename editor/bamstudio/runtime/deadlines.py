"""This module runs deadlines, which are timers whose due time is computed from an instance's values.

While a deadline waits, it costs one entry of the agenda and nothing else.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from heapq import heappush, nsmallest
from typing import Any, NamedTuple

from bamstudio import limits
from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import values_read
from bamstudio.expressions.errors import EVALUATION_ERRORS, EvaluationError
from bamstudio.expressions.terms import Clock
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.agenda import TIMERS, Agenda, AgendaEntry
from bamstudio.runtime.instances import WITH_DEADLINE_SLOTS, Instance, active_within
from bamstudio.runtime.population import Population
from bamstudio.runtime.rules.timed_rules import TimedRule
from bamstudio.runtime.timers import Timer, Timers

_AHEAD, _OVERDUE, _TESTED = "ahead", "overdue", "tested"


class Deadline:
    """A deadline tests its trigger, or wakes its rule, at a time that is computed for each instance.

    It takes three slots of an instance's values: the due time, the stage (ahead, overdue or tested), and the time of
    its entry in the agenda. A deadline that is postponed keeps its entry, which then only makes a new one. So moving it
    often costs no memory.
    """

    def __init__(self, element: Element, timer: Timer, analysis: Analysis, population: Population) -> None:
        context, watched = population.context_of(element), analysis.target(element, fields.WATCHED_STOPWATCH)
        self.element, self.context = element, context
        self.timer = timer
        self.field = fields.DUE_DURATION if watched else fields.DUE_TIME
        self.term = analysis.term(element, self.field)
        """This is None for a rule, which works out its own due time."""
        self.inputs = {*values_read(self.term), *filter(None, [watched])}
        self.reads_clock = any(isinstance(term, Clock) for term in (self.term.walk() if self.term else ()))
        self.due, self.stage, self.queued = range(context.slots[element], context.slots[element] + 3)
        self.compute_due: Callable[[Instance, datetime], datetime | None]
        if isinstance(rule := context.rules.get(element), TimedRule):
            self.compute_due = lambda instance, _now: rule.next_deadline(instance.values)
        self._stopwatch = context.stopwatches[watched] if watched else None

    def time_for_duration(self, values: list[Any], duration: Any, now: datetime) -> datetime | None:
        """Return the time at which the watched stopwatch reaches `duration`, or None if it will not.

        Once the stopwatch has got there, the result stays the time when it did, until it shows less again.
        """
        assert self._stopwatch
        if duration is None:
            return None
        if self._stopwatch.read(values, now) >= duration:
            known: datetime | None = values[self.due]
            return known if known and known <= now else now
        try:
            return self._stopwatch.reaches(values, duration, now)
        except OverflowError:
            return None

    def pending_time(self, instance: Instance) -> datetime | None:
        """Return the instance's due time, or None if it has none, has been tested for it or has ended."""
        due: datetime | None = instance.values[self.due]
        return due if instance.is_active and is_pending(due, instance.values[self.stage]) else None


def is_pending(due: object, stage: str | None) -> bool:
    """Return whether a deadline with this stored due time and stage has yet to test its trigger."""
    return due is not None and stage != _TESTED


class Pending(NamedTuple):
    """This is one row in the list of deadlines that have not fallen due yet."""

    time: datetime
    trigger_id: str
    trigger: str
    instance: int
    label: str


class Deadlines:
    """This class keeps the due times of all deadlines of a model up to date, and queues them in the agenda."""

    def __init__(self, analysis: Analysis, population: Population, agenda: Agenda, timers: Timers) -> None:
        self._population = population
        self._agenda = agenda
        self.all = [
            Deadline(element, timer, analysis, population)
            for its_timers in timers.of_context.values()
            for timer in its_timers
            for element in (timer.trigger, *timer.trigger.children)
            if element.kind in WITH_DEADLINE_SLOTS
        ]
        self.stale: list[tuple[Deadline, Instance]] = []
        """These deadlines are recomputed at the end of the present transaction. The instance may be an ancestor."""
        self._actions: dict[Timer, Callable[[Instance], None]] = {}
        self._repeats: Counter[Instance] = Counter()
        self._minute = agenda.clock
        self._fallen_due: dict[Deadline, str] = {}
        """This has the deadlines that fell due last, each with the stage that it had until then."""

    def of(self, holder: Element) -> list[Deadline]:
        """Return the deadlines of a context, a trigger or a rule."""
        return [deadline for deadline in self.all if holder in (deadline.element.context, deadline.timer.trigger)]

    def connect(self, commit: Callable[[], None], fail: Callable[[Timer, Instance, BaseException], None]) -> None:
        """Set the callbacks that commit or fail the transaction in which a deadline tests its trigger."""

        def action_for(timer: Timer, deadlines: list[Deadline]) -> Callable[[Instance], None]:
            queued = deadlines[0].queued if len(deadlines) == 1 else None

            def run(instance: Instance) -> None:
                if queued is not None and instance.values[queued] is None:
                    return
                if instance.is_active and self._falls_due(deadlines, instance):
                    try:
                        timer.test(instance, self._agenda.clock)
                    except EVALUATION_ERRORS as error:
                        fail(timer, instance, error)
                    commit()

            return run

        self._actions = {
            deadline.timer: action_for(deadline.timer, self.of(deadline.timer.trigger)) for deadline in self.all
        }

    def update_stale(self, now: datetime) -> None:
        """Recompute the deadlines whose inputs have changed in this transaction."""
        stale = self.stale
        for deadline, touched in dict.fromkeys(stale) if len(stale) > 1 else stale:
            if touched.context is not deadline.context:
                for instance in active_within(touched, deadline.element):
                    self._set(deadline, instance, deadline.compute_due(instance, now), now)
            elif touched.is_active and (due := deadline.compute_due(touched, now)) != touched.values[deadline.due]:
                self._set(deadline, touched, due, now)
        stale.clear()

    def set_now(self, deadline: Deadline, instance: Instance, due: datetime | None, now: datetime) -> None:
        """Give a deadline another due time at once, in a transaction that has already journaled the instance."""
        values = instance.values
        values[deadline.due], values[deadline.stage] = due, _AHEAD if due and due > now else _OVERDUE
        if due:
            if self._agenda.running:
                self._refuse_endless_repeats(deadline, instance, now)
            self._queue(deadline, instance, due if due > now else now)

    def is_running(self, deadline: Deadline, instance: Instance) -> bool:
        """Tell whether a deadline is why its trigger is being tested now, when the trigger has other timers too."""
        running = self._agenda.running
        return instance.values[deadline.due] == self._agenda.clock or bool(
            running and running.order > deadline.timer.order and deadline in self._fallen_due
        )

    def resume(self, instance: Instance) -> None:
        """Queue the deadlines of an instance that was read back from a store."""
        for deadline in self.all:
            if deadline.element.context is instance.context.element and (time := instance.values[deadline.queued]):
                instance.values[deadline.queued] = None
                self._queue(deadline, instance, time)

    def recompute(self, deadline: Deadline, instance: Instance) -> None:
        """Recompute a deadline under a model that may have changed, without testing again what has been tested."""
        values, now = instance.values, self._agenda.clock
        if values[deadline.due] and deadline.reads_clock:
            return  # It depends on when it was set.
        was_tested = values[deadline.stage] == _TESTED
        self._set(deadline, instance, deadline.compute_due(instance, now), now)
        if was_tested and values[deadline.stage] == _OVERDUE and values[deadline.due]:
            values[deadline.stage] = _TESTED

    def pending(self, max_count: int) -> tuple[list[Pending], int]:
        """Return the earliest `max_count` pending deadlines, and how many are pending in all."""
        waiting = [
            (time, instance.number, position, instance)
            for position, deadline in enumerate(self.all)
            for instance in self._active(deadline)
            if (time := deadline.pending_time(instance))
        ]
        earliest = (
            (time, self.all[at].timer.trigger, instance) for time, _, at, instance in nsmallest(max_count, waiting)
        )
        return [
            Pending(time, trigger.id, trigger.name, instance.number, instance.label)
            for time, trigger, instance in earliest
        ], len(waiting)

    def _active(self, deadline: Deadline) -> Iterator[Instance]:
        context = deadline.context
        yield from context.by_key.values()
        yield from (instance for instance in self._population.implicit.values() if instance.context is context)

    def _set(self, deadline: Deadline, instance: Instance, due: datetime | None, now: datetime) -> None:
        if due != instance.values[deadline.due]:
            self._population.journal.append((instance, instance.values.copy()))
            self.set_now(deadline, instance, due, now)

    def _queue(self, deadline: Deadline, instance: Instance, time: datetime) -> None:
        if (queued := instance.values[deadline.queued]) is None or time < queued:
            instance.values[deadline.queued] = time
            timer = deadline.timer
            entry = AgendaEntry(time, TIMERS, instance.number, timer.order + 1, self._actions[timer], instance)
            heappush(self._agenda.entries, entry)

    def _falls_due(self, deadlines: list[Deadline], instance: Instance) -> bool:
        """Mark the deadlines that are due now as tested, and tell whether their trigger must be tested.

        It need not be if a schedule of the same trigger falls on this instant, since that has just tested it.
        """
        values, now = instance.values, self._agenda.clock
        stages: dict[Deadline, str] = {}
        for deadline in deadlines:
            if values[deadline.queued] == now:
                values[deadline.queued] = None
                instance.touch()
                if (due := deadline.pending_time(instance)) and due > now:
                    self._queue(deadline, instance, due)
                elif due:
                    stages[deadline] = values[deadline.stage]
                    values[deadline.stage] = _TESTED
        self._fallen_due = stages
        if deadlines[0].timer.schedules and set(stages.values()) == {_AHEAD}:
            return deadlines[0].timer.next_after(now - now.resolution, instance.created) != now
        return bool(stages)

    def _refuse_endless_repeats(self, deadline: Deadline, instance: Instance, now: datetime) -> None:
        """Raise `EvaluationError` if an instance's timers keep setting its deadline again, which could last for ever.

        Events need no such limit, since they come from outside and end by themselves.
        """
        if (running := self._agenda.running) is None or not running.is_timer:
            return
        if (minute := now.replace(second=0, microsecond=0)) != self._minute:
            self._minute, self._repeats = minute, Counter()
        self._repeats[running.subject] += running.subject is instance
        if self._repeats[instance] > limits.DEADLINE_REPEATS:
            del self._repeats[instance]
            raise EvaluationError(
                f"the deadline of {deadline.timer.trigger.id} was set again "
                f"more than {limits.DEADLINE_REPEATS:,} times in a minute"
            )
