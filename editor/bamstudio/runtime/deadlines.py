"""Timers whose time an instance's values give. While one waits, it is one entry of the agenda and nothing else."""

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
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.agenda import TIMERS, Agenda, AgendaEntry
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population
from bamstudio.runtime.timers import Timer, Timers

_AHEAD, _OVERDUE, _TESTED = "ahead", "overdue", "tested"


class Deadline:
    """Its slots hold its time, how far it has got, and the time of its entry in the agenda.

    A deadline that is put off keeps its entry, which then only makes a new one. So moving it often costs no memory.
    """

    def __init__(self, element: Element, timer: Timer, analysis: Analysis, population: Population) -> None:
        context, watched = population.context_of(element), analysis.target(element)
        self.element = element
        self.timer = timer
        self.field = fields.DUE_LENGTH if watched else fields.DUE_TIME
        self.term = analysis.terms[element, self.field]
        self.inputs = {*values_read(self.term), *filter(None, [watched])}
        self.due, self.stage, self.queued = range(context.slots[element], context.slots[element] + 3)
        self.work_out: Callable[[Instance, datetime], datetime | None]
        self._stopwatch = context.stopwatches[watched] if watched else None

    def time_for_length(self, values: list[Any], length: Any, now: datetime) -> datetime | None:
        """A stopwatch that has got there stays at the time when it did, until it shows less again."""
        assert self._stopwatch
        if length is None:
            return None
        if self._stopwatch.read(values, now) >= length:
            known: datetime | None = values[self.due]
            return known if known and known <= now else now
        try:
            return self._stopwatch.reaches(values, length, now)
        except OverflowError:
            return None

    def pending_time(self, instance: Instance) -> datetime | None:
        is_pending = instance.is_active and instance.values[self.stage] != _TESTED
        return instance.values[self.due] if is_pending else None


class Pending(NamedTuple):
    time: datetime
    trigger_id: str
    trigger: str
    instance: int
    label: str


class Deadlines:
    def __init__(self, analysis: Analysis, population: Population, agenda: Agenda, timers: Timers) -> None:
        self._population = population
        self._agenda = agenda
        self.all = [
            Deadline(element, timer, analysis, population)
            for its_timers in timers.of_context.values()
            for timer in its_timers
            for element in timer.trigger.of_kind(*kinds.DEADLINES)
        ]
        self.stale: list[tuple[Deadline, Instance]] = []
        """To be worked out at the end of the present transaction. The instance may be an ancestor."""
        self._actions: dict[Timer, Callable[[Instance], None]] = {}
        self._repeats: Counter[Instance] = Counter()
        self._minute = agenda.clock

    def of(self, holder: Element) -> list[Deadline]:
        """Of a context or a trigger."""
        return [each for each in self.all if holder in (each.element.context, each.timer.trigger)]

    def connect(self, commit: Callable[[], None], fail: Callable[[Timer, Instance, BaseException], None]) -> None:
        """Say how the transaction of a test ends."""

        def action_for(timer: Timer, deadlines: list[Deadline]) -> Callable[[Instance], None]:
            def run(instance: Instance) -> None:
                if instance.is_active and self._falls_due(deadlines, instance):
                    try:
                        timer.test(instance, self._agenda.clock)
                    except EVALUATION_ERRORS as error:
                        fail(timer, instance, error)
                    commit()

            return run

        self._actions = {each.timer: action_for(each.timer, self.of(each.timer.trigger)) for each in self.all}

    def settle(self, now: datetime) -> None:
        stale = dict.fromkeys(self.stale)
        self.stale.clear()
        for deadline, touched in stale:
            for instance in _below(touched, deadline.element):
                self._set(deadline, instance, deadline.work_out(instance, now), now)

    def resume(self, instance: Instance) -> None:
        """For an instance from a store."""
        for each in self.all:
            if each.element.context is instance.context.element and (time := instance.values[each.queued]):
                instance.values[each.queued] = None
                self._queue(each, instance, time)

    def review(self, deadline: Deadline, instance: Instance) -> None:
        """Work it out under a model that may have changed, without testing again what has been tested."""
        values, now = instance.values, self._agenda.clock
        if values[deadline.due] and any(isinstance(each, Clock) for each in deadline.term.walk()):
            return  # It depends on when it was set.
        was_tested = values[deadline.stage] == _TESTED
        self._set(deadline, instance, deadline.work_out(instance, now), now)
        if was_tested and values[deadline.stage] == _OVERDUE and values[deadline.due]:
            values[deadline.stage] = _TESTED

    def pending(self, most: int) -> tuple[list[Pending], int]:
        """The earliest, and how many there are."""
        waiting = [
            (time, instance.number, position, instance)
            for position, each in enumerate(self.all)
            for instance in self._active(each)
            if (time := each.pending_time(instance))
        ]
        earliest = ((time, self.all[at].timer.trigger, each) for time, _, at, each in nsmallest(most, waiting))
        return [
            Pending(time, trigger.id, trigger.name, each.number, each.label) for time, trigger, each in earliest
        ], len(waiting)

    def _active(self, deadline: Deadline) -> Iterator[Instance]:
        context = self._population.context_of(deadline.element)
        yield from context.by_key.values()
        yield from (each for each in self._population.implicit.values() if each.context is context)

    def _set(self, deadline: Deadline, instance: Instance, due: datetime | None, now: datetime) -> None:
        values = instance.values
        if due == values[deadline.due]:
            return
        self._population.journal.append((instance, values.copy()))
        values[deadline.due], values[deadline.stage] = due, _AHEAD if due and due > now else _OVERDUE
        if due:
            self._refuse_endless_repeats(deadline, instance, now)
            self._queue(deadline, instance, max(due, now))

    def _queue(self, deadline: Deadline, instance: Instance, time: datetime) -> None:
        if (queued := instance.values[deadline.queued]) is None or time < queued:
            instance.values[deadline.queued] = time
            timer = deadline.timer
            entry = AgendaEntry(time, TIMERS, instance.number, timer.order + 1, self._actions[timer], instance)
            heappush(self._agenda.entries, entry)

    def _falls_due(self, deadlines: list[Deadline], instance: Instance) -> bool:
        """A schedule of the same trigger that falls on this instant has just tested it, and once is enough."""
        values, now, stages = instance.values, self._agenda.clock, set()
        for each in deadlines:
            if values[each.queued] == now:
                values[each.queued] = None
                instance.touch()
                if (due := each.pending_time(instance)) and due > now:
                    self._queue(each, instance, due)
                elif due:
                    stages.add(values[each.stage])
                    values[each.stage] = _TESTED
        if stages == {_AHEAD}:
            return deadlines[0].timer.next_after(now - now.resolution, instance.created) != now
        return bool(stages)

    def _refuse_endless_repeats(self, deadline: Deadline, instance: Instance, now: datetime) -> None:
        """Events come from outside and end by themselves, but a timer could set itself again for ever."""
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


def _below(instance: Instance, element: Element) -> Iterator[Instance]:
    """The active instances of the element's context, at or below this one."""
    if instance.is_active and instance.context.element is element.context:
        yield instance
    elif instance.is_active and element.is_within(instance.context.element):
        for child in instance.children or ():
            yield from _below(child, element)
