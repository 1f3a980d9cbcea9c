"""Runs the timers of triggers, and lets them sleep while testing them could change nothing."""

from collections.abc import Callable
from datetime import datetime
from heapq import heappush

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.reads import ValueRead, values_read
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.expressions.terms import Clock, Read, Term
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.schedules import schedule_of
from bamstudio.runtime.agenda import TIMERS, Agenda
from bamstudio.runtime.instances import Instance

Test = Callable[[Instance, datetime], bool]
"""Tests a trigger at a time, and tells whether the next test would be bound to change nothing."""


class Timer:
    """All the schedules of one trigger."""

    def __init__(self, trigger: Element, order: int, condition: Term | None, may_sleep: bool) -> None:
        self.trigger = trigger
        self.order = order
        self.bit = 1 << order
        self.schedules = [schedule_of(element) for element in trigger.of_kind(*kinds.SCHEDULES)]
        self.inputs = values_read(condition)
        self.may_sleep = may_sleep and (condition is None or _reads_only_own_values(condition, trigger))
        self.run: Callable[[Instance], None]

    def next_after(self, moment: datetime, created: datetime) -> datetime | None:
        earliest = None
        for schedule in self.schedules:
            try:
                due = schedule.next_after(moment, created)
            except OverflowError:
                continue
            if due is not None and (earliest is None or due < earliest):
                earliest = due
        return earliest


class Timers:
    def __init__(self, analysis: Analysis, agenda: Agenda, may_sleep: bool) -> None:
        self._agenda = agenda
        self.of_context: dict[Element, list[Timer]] = {}
        for context in analysis.model.of_kind(kinds.CONTEXT):
            timed = [trigger for trigger in context.of_kind(kinds.TRIGGER) if trigger.of_kind(*kinds.SCHEDULES)]
            self.of_context[context] = [
                Timer(trigger, order, analysis.term(trigger, fields.CONDITION), may_sleep)
                for order, trigger in enumerate(timed)
            ]

    def connect(self, timer: Timer, test: Callable[[Instance], bool]) -> None:
        """Say how the timer's trigger is tested. The answer of `test` is whether the timer may sleep."""

        def run(instance: Instance) -> None:
            if not instance.is_active:
                return
            if test(instance):
                instance.asleep |= timer.bit
            else:
                self._schedule(timer, instance, self._agenda.clock)

        timer.run = run

    def start(self, instance: Instance) -> None:
        for timer in self.of_context[instance.context.element]:
            self._schedule(timer, instance, instance.created)

    def wake(self, instance: Instance, bits: int) -> None:
        """A rollback does not undo this. At worst, that costs one test that changes nothing."""
        waking = instance.asleep & bits
        instance.asleep ^= waking
        running, after = self._agenda.running, self._agenda.clock
        for timer in self.of_context[instance.context.element]:
            if timer.bit & waking:
                # Another timer is the cause, and this one's turn at the same instant may be still to come.
                is_ahead = running is not None and running[1:4] < (TIMERS, instance.number, timer.order)
                self._schedule(timer, instance, max(after - MICROSECOND, instance.created) if is_ahead else after)

    def _schedule(self, timer: Timer, instance: Instance, after: datetime) -> None:
        due = timer.next_after(after, instance.created)
        if due is not None:
            heappush(self._agenda.entries, (due, TIMERS, instance.number, timer.order, timer.run, instance))


def _reads_only_own_values(condition: Term, trigger: Element) -> bool:
    inputs = (term for term in condition.walk() if isinstance(term, Read | Clock))
    return all(isinstance(term, ValueRead) and term.element.context is trigger.context for term in inputs)
