"""This module runs the timers of triggers, and lets them sleep while testing them could change nothing."""

from collections.abc import Callable
from datetime import datetime
from heapq import heappush

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import TableLookup, ValueRead, values_read
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.temporal import MICROSECOND, ZERO
from bamstudio.expressions.terms import Clock, Read, Term
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.schedules import Period, schedule_of
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME, TIMERS, Agenda, AgendaEntry
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal

Test = Callable[[Instance, datetime], bool]
"""A test evaluates a trigger at a time, and tells whether the next test would be bound to change nothing."""


class Timer:
    """A timer combines all the schedules of one trigger. A timed rule stands in as a trigger that has none."""

    def __init__(self, trigger: Element, position: int, condition: Term | None, may_sleep: bool) -> None:
        self.trigger = trigger
        self.order = 2 * position
        """This is its rank among the timers of an instance. The number after it is for the trigger's deadlines."""
        self.bit = 1 << position
        self.schedules = [schedule_of(element) for element in trigger.of_kind(*kinds.SCHEDULES)]
        self.next_after = self.schedules[0].next_after if len(self.schedules) == 1 else self._earliest_after
        self.inputs = values_read(condition)
        self.may_sleep = bool(may_sleep and self.schedules) and (
            condition is None or _reads_only_own_values(condition, trigger)
        )
        self.test: Test
        self.run: Callable[[Instance], None]

    def _earliest_after(self, moment: datetime, created: datetime) -> datetime | None:
        return min(filter(None, (schedule.next_after(moment, created) for schedule in self.schedules)), default=None)


class Timers:
    """This class puts the timers of instances on the agenda, and wakes sleeping ones when their inputs change."""

    def __init__(self, analysis: Analysis, agenda: Agenda, journal: Journal, may_sleep: bool) -> None:
        self._agenda = agenda
        self._journal = journal
        self.of_context: dict[Element, list[Timer]] = {}
        for context in analysis.model.of_kind(*kinds.CONTEXTS):
            timed = [
                child
                for child in context.of_kind(kinds.TRIGGER, *rule_kinds.TIMED_RULES)
                if child.kind is not kinds.TRIGGER or child.of_kind(*kinds.TIMERS)
            ]
            self.of_context[context] = [
                Timer(trigger, position, analysis.term(trigger, fields.CONDITION), may_sleep)
                for position, trigger in enumerate(timed)
            ]

    def connect(
        self,
        timer: Timer,
        commit: Callable[[], None],
        fail: Callable[[Timer, Instance, BaseException], None],
    ) -> None:
        """Set the callbacks that commit or fail the transaction in which the timer tests its trigger."""
        agenda, journal = self._agenda, self._journal
        single = timer.schedules[0] if len(timer.schedules) == 1 else None
        # With a single period, adding it to the last due time is ten times as fast as calling `next_after`.
        period = single.length if isinstance(single, Period) else ZERO
        last_start = END_OF_TIME - min(period, END_OF_TIME - BEFORE_TIME)

        def run(instance: Instance) -> None:
            if not instance.is_active:
                return
            try:
                if timer.test(instance, agenda.clock):
                    instance.asleep |= timer.bit
                    return
            except EVALUATION_ERRORS as error:
                fail(timer, instance, error)
            if journal:
                commit()
            if period and agenda.clock <= last_start:
                entry = AgendaEntry(agenda.clock + period, TIMERS, instance.number, timer.order, run, instance)
                heappush(agenda.entries, entry)
            else:
                self._schedule(timer, instance, agenda.clock)

        timer.run = run

    def start(self, instance: Instance) -> None:
        for timer in self.of_context[instance.context.element]:
            if timer.schedules:
                self._schedule(timer, instance, instance.created)

    def resume(self, instance: Instance) -> None:
        """Schedule the timers of an instance that was read back from a store. All that was due by now has run."""
        for timer in self.of_context[instance.context.element]:
            self._schedule(timer, instance, self._agenda.clock)

    def wake(self, instance: Instance, bits: int) -> None:
        """Schedule the instance's sleeping timers that `bits` selects.

        A rollback does not undo this. At worst, that costs one test that changes nothing.
        """
        waking = instance.asleep & bits
        instance.asleep ^= waking
        running, after = self._agenda.running, self._agenda.clock
        for timer in self.of_context[instance.context.element]:
            if timer.bit & waking:
                # If another timer is the cause, this one may still be due later within the same instant.
                rank = TIMERS, instance.number, timer.order
                is_ahead = running is not None and (running.phase, running.number, running.order) < rank
                self._schedule(timer, instance, max(after - MICROSECOND, instance.created) if is_ahead else after)

    def running_trigger(self) -> Element | None:
        """Return the trigger or the rule whose timer or deadline is running now, if any is."""
        entry = self._agenda.running
        if entry is None or not entry.is_timer:
            return None
        return self.of_context[entry.subject.context.element][entry.order // 2].trigger

    def _schedule(self, timer: Timer, instance: Instance, after: datetime) -> None:
        due = timer.next_after(after, instance.created)
        if due is not None:
            heappush(self._agenda.entries, AgendaEntry(due, TIMERS, instance.number, timer.order, timer.run, instance))


def _reads_only_own_values(condition: Term, trigger: Element) -> bool:
    inputs = (term for term in condition.walk() if isinstance(term, Read | Clock) and not isinstance(term, TableLookup))
    return all(
        isinstance(term, ValueRead) and term.element.context is trigger.context and term.element.kind in kinds.VALUES
        for term in inputs
    )
