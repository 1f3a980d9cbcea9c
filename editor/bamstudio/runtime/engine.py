"""The engine delivers events to a compiled model, in one transaction each, and moves the model's clock."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import msgspec

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.runtime.activity import ActivityLog
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME, RELEASES, RETRIES, Agenda
from bamstudio.runtime.aggregation.kpis import Kpis
from bamstudio.runtime.aggregation.verdicts import Verdicts
from bamstudio.runtime.checkpoints import Checkpoint
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.program import Program
from bamstudio.runtime.deadlines import Deadlines
from bamstudio.runtime.feedback import Feedback
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.runtime.population import Journal, Population, key_text
from bamstudio.runtime.reordering import Reorderer
from bamstudio.runtime.resources import Resources
from bamstudio.runtime.retries import Attempt, Retries, TransactionHooks
from bamstudio.runtime.rules.turns import Turns
from bamstudio.runtime.timers import Timer, Timers
from bamstudio.runtime.trace import Tracer
from bamstudio.runtime.undelivered import Undelivered
from bamstudio.runtime.watches import Watches

_ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class EngineOptions:
    """These options say how an engine reorders and retries events, and what it loads."""

    reorder_delay: timedelta | None = None
    retry_delay: timedelta = timedelta(minutes=1)
    retries: int = 3
    loads_agents: bool = True
    """This says whether to load Python code and scoring models. An engine that gets no events needs neither."""
    timers_sleep: bool = True
    """This lets timers skip tests that could change nothing. Tests turn it off to show that results are the same."""
    records_activity: bool = False
    """This has the engine fill an `ActivityLog`, whose owner must mark each commit in it."""
    notes_raisers: bool = False
    """This has each alert name the instance that raised it, as recording the activity does too."""
    records_steps: bool = False
    """This has each instance keep its steps, which Explore reads."""


class Engine:
    """An engine runs a project that has no errors.

    The lists `outbound` and `failures` are its output, and a caller may empty them at any time.
    """

    def __init__(self, project: Project, options: EngineOptions | None = None) -> None:
        options = options or EngineOptions()
        self.project = project
        resources = Resources(project)
        if options.loads_agents:
            resources.load_agents()
        self.population = Population(project.analysis, resources, options.records_steps)
        for element, context in self.population.contexts.items():
            if closed_at := project.analysis.term(element, fields.CLOSED_AT):
                context.closed_at = compiled(closed_at, self.population, element, as_stored=True)
        self.kpis = Kpis(project.analysis, self.population)
        self.verdicts = Verdicts(project.analysis, self.population)
        self.started: datetime | None = None
        """This is the time at which the clock started. Restoring an earlier checkpoint leaves it as it is."""
        self.outbound: list[Event] = []
        self.failures: list[Failure] = []
        self.undelivered = Undelivered()
        self._last_reason = ""
        self.on_commit: Callable[[Journal], None] | None = None
        self.on_fate: Callable[[Event, Fate], None] | None = None
        self.on_roll_back: Callable[[Journal, str], None] | None = None
        """This gets the journal of a transaction that has failed, and the reason."""
        self.cause: Event | None = None
        """During `on_commit` and `on_roll_back`, this is the event of the transaction, if it has one."""
        self.tally = [0] * (2 * max(Fate))
        """This counts the events that have arrived, indexed by the combined bits of their `Fate`."""
        self.agenda = Agenda(self._start)
        self.tracer = Tracer()
        self.activity = ActivityLog() if options.records_activity else None
        self.timers = timers = Timers(project.analysis, self.agenda, self.population.journal, options.timers_sleep)
        self.deadlines = Deadlines(project.analysis, self.population, self.agenda, timers)
        self.deadlines.connect(self._commit, self._fail_timer)
        self._watches = Watches(project.analysis, self.population)
        self._turns = Turns(project.causes, self.population)
        self._linkage = Linkage(
            project.analysis,
            project.causes,
            self.population,
            timers,
            self.deadlines,
            self._watches,
            self._turns,
            self.kpis.read,
            self.undelivered.reached,
            self.activity,
            options.notes_raisers,
        )
        self._programs: dict[bool, Program] = {}
        self.set_tracing(False)
        for timer in self.program.timer_tests:
            timers.connect(timer, self._commit, self._fail_timer)
        self._feedback = Feedback(self._feed_back, self._fail, len(self.program.feeds_back))
        hooks = TransactionHooks(self._commit, self._roll_back, self._fail, self._count)
        self.retries = Retries(self.agenda, self._linkage, options.retry_delay, options.retries, self._retry, hooks)
        delay = options.reorder_delay
        self.reorderer = None if delay is None else Reorderer(delay, self.agenda, self._process)

    @property
    def clock(self) -> datetime | None:
        return None if self.agenda.clock is BEFORE_TIME else self.agenda.clock

    @property
    def now(self) -> datetime:
        """Return the time at which to read values. Before the clock has started there are none, so any will do."""
        return self.clock or _ANY_TIME

    @property
    def next_due(self) -> datetime | None:
        """Return the time at which the next timer, retry or release is due, if there is one."""
        return self.agenda.entries[0].due if self.agenda.entries and self.clock else None

    @property
    def fates(self) -> Counter[Fate]:
        """Return how many of the events that arrived met each fate."""
        counts: Counter[Fate] = Counter()
        for bits, count in enumerate(self.tally):
            counts[Fate.of(bits)] += count
        return counts

    @property
    def emitting(self) -> Sequence[Event]:
        """Return the outbound events of the transaction that is being committed, for use in `on_commit`."""
        return self._linkage.emitted

    def set_tracing(self, is_on: bool) -> None:
        """Turn tracing on or off. While it is on, `tracer` gets every step. Results are the same either way."""
        if is_on not in self._programs:
            self._programs[is_on] = Program(self._linkage, self.tracer if is_on else None)
        self.program, self._is_tracing = self._programs[is_on], is_on
        for timer, test in self.program.timer_tests.items():
            timer.test = test
        for deadline, compute_due in self.program.deadline_times.items():
            deadline.compute_due = compute_due
        for watch, follow in self.program.watches.items():
            watch.follow = follow
        self._turns.turns, self._turns.late_tests = self.program.turns, self.program.late_tests

    @contextmanager
    def traced(self, is_on: bool = True) -> Iterator[Tracer]:
        """Turn tracing on or off for the length of a `with` block, and start with an empty tracer."""
        was_on = self._is_tracing
        self.set_tracing(is_on)
        self.tracer.take()
        try:
            yield self.tracer
        finally:
            self.set_tracing(was_on)

    def checkpoint(self, earlier: Checkpoint | None = None) -> Checkpoint:
        return Checkpoint(self.population, self.agenda, self.reorderer, self.tally, self.undelivered, earlier)

    def waiting_events(self) -> list[Event]:
        """Return the events that are held for reordering or wait for a retry."""
        waiting = (subject.event for phase in (RELEASES, RETRIES) for subject in self.agenda.waiting(phase))
        return [event for event in waiting if event]

    def next_test(self, instance: Instance, trigger: Element) -> datetime | None:
        """Return the time at which a schedule next tests the trigger for this instance, if one will."""
        timers = (timer for timer in self.program.timer_tests if timer.trigger is trigger and instance.is_active)
        return next((timer.next_after(self.agenda.clock, instance.created) for timer in timers), None)

    def advance_idle(self, time: datetime) -> None:
        """Move the clock up to a time without running the agenda. The caller must know that nothing is due before."""
        if time > self.agenda.clock:
            self.agenda.clock = time

    def timed(self, events: Iterable[Event]) -> Iterable[Event]:
        """Return the events with the times that the model's creation time paths give them."""
        return map(self._with_creation_time, events) if self.program.has_time_paths else events

    def send(self, event: Event) -> None:
        """Give one event its creation time, move the clock up to that time, and deliver it."""
        self.replay(self.timed([event]))

    def deliver(self, timed_event: Event) -> None:
        """Deliver an event at the present clock, whatever its own time is."""
        with exact_arithmetic():
            if timed_event.time is None:
                self._give_clock_time(timed_event)
            self._take(timed_event)

    def replay(self, timed_events: Iterable[Event]) -> None:
        """Deliver events in the order given, and move the clock up to the time of each."""
        agenda = self.agenda
        entries = agenda.entries
        is_plain = not (self.reorderer or self.on_commit or self.on_fate or self._is_tracing)
        has_deadlines = bool(self.deadlines.all)
        route_for, untyped_route = self.program.routes.get, self.program.untyped_route
        emitted, unresolved = self._linkage.emitted, self._linkage.unresolved
        tally, journal, delivered = self.tally, self.population.journal, int(Fate.DELIVERED)
        with exact_arithmetic():
            for event in timed_events:
                time = event.time
                if time is None:
                    self._give_clock_time(event)
                elif entries and entries[0].due <= time:
                    agenda.advance(time)
                elif time > agenda.clock:
                    agenda.clock = time
                if event.problem is not None or not is_plain:
                    self._take(event)
                    continue
                # This is `_take` inlined, which saves seven calls for the usual event.
                try:
                    fate = route_for(event.type, untyped_route)(event, agenda.clock)
                except EVALUATION_ERRORS as error:
                    self._reject(event, self._roll_back(error))
                else:
                    if emitted or unresolved or fate < delivered:
                        self._conclude(event, fate, is_counted=True)
                    else:
                        tally[fate] += 1
                        journal.clear()
                if has_deadlines and entries and entries[0].due <= agenda.clock:
                    self._run_overdue()

    def advance(self, time: datetime) -> None:
        """Move the clock up to a time. It never goes back."""
        with exact_arithmetic():
            self.agenda.advance(time)

    def advance_by(self, duration: timedelta) -> None:
        if self.clock is None:
            raise InputError("The clock has not started, so it cannot move by a duration. Give a time.")
        if duration > END_OF_TIME - self.clock:
            raise InputError("That would move the clock past the year 9999.")
        self.advance(self.clock + max(duration, timedelta(0)))

    def end(self, context_id: str, key: Sequence[object]) -> None:
        """End an instance and its descendants by hand."""
        instance = self.population.newest(context_id, key)
        if instance is None or not instance.is_active:
            raise InputError(f"{context_id} has no active instance with the key {key_text(key)}.")
        now = self.agenda.clock
        with exact_arithmetic():
            try:
                self.population.remember(instance)
                self.population.ending.append(instance)
                self._turns.finish_cascade(instance, None, (), now, now)
                self._watches.update_stale(now, now)
                self.deadlines.update_stale(now)
            except EVALUATION_ERRORS as error:
                raise InputError(f"{instance.label} cannot end, because of {self._roll_back(error)}.") from error
            self._commit()
            self._run_overdue()

    def finish(self) -> None:
        """End a replay: release the held events, and give up on those that wait for a retry."""
        for _ in self.finishing():
            pass

    def finishing(self) -> Iterator[int]:
        """Do what `finish` does, and yield the number of each of its stages before running that stage."""
        with exact_arithmetic():
            if self.reorderer:
                yield 0
                self.reorderer.release_all()
                yield 1
                self._run_overdue()
            yield 2
            self.retries.give_up_all()

    def work_out_deadlines(self, instance: Instance) -> None:
        """Work out all conditions, limits and deadlines of an instance anew. Call this outside any transaction."""
        if watches := self._watches.of(instance.context.element):
            try:
                self.population.remember(instance)
                self._watches.stale += ((watch, instance) for watch in watches)
                self._watches.update_stale(self.agenda.clock, self.agenda.clock)
                self.deadlines.update_stale(self.agenda.clock)
            except EVALUATION_ERRORS as error:
                source = f"{instance.context.id} {key_text(instance.key)}"
                self.failures.append(Failure(self.clock, source, self._roll_back(error)))
            self._commit()
        for deadline in self.deadlines.of(instance.context.element):
            try:
                self.deadlines.recompute(deadline, instance)
            except EVALUATION_ERRORS as error:
                self._fail_timer(deadline.timer, instance, error)
            self.population.journal.clear()

    def _start(self, time: datetime) -> None:
        self.started = time
        for instance in self.population.implicit.values():
            instance.created = time
            self.timers.start(instance)
            self.work_out_deadlines(instance)

    def _take(self, event: Event) -> None:
        if event.problem is not None:
            self._reject(event, event.problem)
        elif self.reorderer:
            self._hold(event)
        else:
            self._process(event)
            self._run_overdue()

    def _run_overdue(self) -> None:
        """Run the deadlines that were set to a time in the past, since those are due at once."""
        if self.deadlines.all and self.clock:
            self.agenda.advance(self.clock)

    def _process(self, event: Event, is_counted: bool = True) -> None:
        program, self.cause = self.program, event
        try:
            fate = program.routes.get(event.type, program.untyped_route)(event, self.agenda.clock)
        except EVALUATION_ERRORS as error:
            self._fail(event, self._roll_back(error))
            self._count(event, Fate.FAILED, is_counted)
        else:
            self._conclude(event, fate, is_counted)

    def _conclude(self, event: Event, fate: int, is_counted: bool) -> None:
        if self._linkage.unresolved:
            self.retries.resolve(Attempt(event, fate, is_counted))
        else:
            self._count(event, fate, is_counted)
        self._commit()

    def _count(self, event: Event, fate: int, is_counted: bool) -> None:
        if is_counted:
            self.tally[fate] += 1
            if not Fate.DELIVERED <= fate < Fate.FAILED:
                reason = self._last_reason if fate >= Fate.FAILED else ""
                self.undelivered.add(event, Fate.of(fate), reason)
            if self.on_fate:
                self.on_fate(event, Fate.of(fate))

    def _commit(self) -> None:
        journal = self.population.journal
        if self.on_commit:
            self.on_commit(journal)
        self.cause = None
        journal.clear()
        if self._is_tracing:
            self.tracer.end_transaction(is_undone=False)
        if emitted := self._linkage.emitted:
            self.outbound += emitted
            subscribed = [event for event in emitted if event.file in self.program.feeds_back]
            emitted.clear()
            if subscribed:
                self._feedback.feed(subscribed)

    def _roll_back(self, error: BaseException) -> str:
        reason = self._explain(error)
        if self.on_roll_back:
            self.on_roll_back(self.population.journal, reason)
        self.population.roll_back()
        self.cause = None
        self.tracer.end_transaction(is_undone=True)
        if self.activity:
            self.activity.roll_back()
        self._linkage.emitted.clear()
        self._linkage.unresolved.clear()
        for unfinished in (self.deadlines.stale, self._watches.stale, self._turns.noted):
            unfinished.clear()
        return reason

    def _explain(self, error: BaseException) -> str:
        """Describe an error with the element at fault.

        Both programs are asked, since a retry runs the code of the program under which its event arrived.
        """
        return max((program.explain(error) for program in self._programs.values()), key=len)

    def _retry(self, attempt: Attempt) -> None:
        self.cause = attempt.event
        for route in attempt.routes:
            attempt.fate |= route(attempt.event, self.agenda.clock)

    def _fail_timer(self, timer: Timer, instance: Instance, error: BaseException) -> None:
        source = f"timer {timer.trigger.id} of {instance.context.id} {key_text(instance.key)}"
        self.failures.append(Failure(self.clock, source, self._roll_back(error)))

    def _hold(self, event: Event) -> None:
        assert self.reorderer
        try:
            place = self.program.place_in_sequence(event, self.agenda.clock)
            if place is not None:
                self.reorderer.hold(event, *place)
        except EVALUATION_ERRORS as error:
            self._reject(event, self.program.explain(error))
            return
        if place is None:
            self._process(event)
        self.agenda.advance(self.agenda.clock)  # a delay of zero is due at once

    def _feed_back(self, emitted: Event) -> None:
        event = self._with_creation_time(emitted)
        if event.problem is None:
            self._process(event, is_counted=False)
        else:
            self._fail(event, event.problem)

    def _with_creation_time(self, event: Event) -> Event:
        if event.problem is not None:
            return event
        try:
            with exact_arithmetic():
                time = self.program.creation_time(event, event.time or self.agenda.clock)
        except EVALUATION_ERRORS as error:
            return msgspec.structs.replace(event, problem=self.program.explain(error))
        return event if time is None else msgspec.structs.replace(event, time=time)

    def _give_clock_time(self, event: Event) -> None:
        if event.problem is None:
            if self.clock is None:
                raise InputError("This event has no time, and the clock has not started.", event.source or None)
            event.time = self.clock

    def _reject(self, event: Event, reason: str) -> None:
        self._fail(event, reason)
        self._count(event, Fate.FAILED, is_counted=True)

    def _fail(self, event: Event, reason: str) -> None:
        self._last_reason = reason
        self.failures.append(Failure(event.time, event.source, reason))
