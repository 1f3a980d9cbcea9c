"""This module turns a user's inputs into the moments of a timeline."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from bamstudio import garbage_collection, limits
from bamstudio.dashboard.account import Account, account_of
from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import EventField
from bamstudio.events.notices import Notices
from bamstudio.explore.queries import CaseLogs
from bamstudio.expressions.display import readable
from bamstudio.expressions.temporal import in_utc
from bamstudio.model.elements import Element
from bamstudio.project.formats.column_mappings import saved_readings
from bamstudio.project.loading import Project
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.replay.inputs import Advance, End, Feed, Send
from bamstudio.replay.sendable_events import sendable_events
from bamstudio.runtime.agenda import BEFORE_TIME, END_OF_TIME
from bamstudio.runtime.compiler.routes import subscribers
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.scenarios.recording import RecordedRun
from bamstudio.simulator.arrivals import Arrival, Arrivals, read_arrivals
from bamstudio.simulator.breakpoints import BreakpointChecker
from bamstudio.simulator.inputs import (
    AdvanceWithinFeed,
    Breakpoint,
    Generate,
    MoveTo,
    MoveToNext,
    RunOptions,
    Seek,
    SimulatorInput,
    Step,
)
from bamstudio.simulator.random_traffic import generate
from bamstudio.simulator.timeline import Moment, Timeline

_MOMENTS_AT_A_TIME = 50


class Run:
    """A run simulates one version of a model, with its engine, its timeline and the events that still wait."""

    def __init__(self, project: Project, options: RunOptions) -> None:
        self.project = project
        self.options = options
        self.engine = Engine(project, EngineOptions(options.reorder_delay, records_activity=True, records_steps=True))
        self.case_logs = CaseLogs(self.engine)
        self.figure_builder = FigureBuilder(self.engine)
        self._driver = ClockDriver(self.engine, self.figure_builder.history)
        self.timeline = Timeline(self._driver)
        self.arrivals = Arrivals()
        self.notices = Notices()
        """These are the notices from the reading of the files that were fed."""
        self.sources: dict[str, None] = {}
        """The keys name where the events came from, in order."""
        self.has_far_times = False
        self.stopped_for = ""
        """This is the reason of the breakpoint that the last input ran into, or "" if it met none."""
        self._breakpoint_checker: BreakpointChecker | None = None

    @property
    def clock(self) -> datetime:
        return self.engine.clock or self.options.start

    @property
    def account(self) -> Account:
        return account_of(self.engine, self.notices)

    @cached_property
    def sendable(self) -> dict[str, list[EventField]]:
        """Return the fields of each type of event that the model takes."""
        return sendable_events(self.project.analysis)

    @cached_property
    def subscribers(self) -> dict[str | None, list[Element]]:
        """Return the inbound events that each type of event reaches."""
        return subscribers(self.project.analysis)

    @cached_property
    def activity_fields(self) -> dict[str | None, list[str]]:
        """Return, for each type that a log's rows are read as, the fields of their activity and its transition."""
        try:
            readings = [reading.options for reading in saved_readings(self.project.model.path)]
        except InputError:  # This is reported when a log is read.
            return {}
        return {
            options.type: [
                options.fields_by_column.get(column, column)
                for column in (options.activity_column, options.lifecycle_column)
                if column
            ]
            for options in readings
            if options.type and options.activity_column
        }

    @property
    def has_next(self) -> bool:
        """Tell whether there is a later moment, a waiting event or a timer to step to."""
        return bool(self.timeline.is_rewound or self.arrivals.upcoming or self.engine.next_due)

    def activity_of(self, event: Event) -> list[str]:
        """Return the activity of a log's row, and its transition if it has one. Other events have neither."""
        texts = (readable(event.data.get(field)) for field in self.activity_fields.get(event.type, ()))
        return list(filter(None, texts))

    def name_of(self, event: Event) -> str:
        """Return what an event is called in lists: its activity, or else its type."""
        return ", ".join(self.activity_of(event)) or event.type or ""

    def break_on(self, breakpoints: Sequence[Breakpoint]) -> None:
        self._breakpoint_checker = BreakpointChecker(self.project, self.timeline, breakpoints) if breakpoints else None
        self.engine.set_tracing(bool(breakpoints))

    def take(self, given: SimulatorInput) -> Iterator[None]:
        """Carry out an input.

        This yields between small pieces of work, so that it can be watched or dropped halfway.
        """
        self.stopped_for = ""
        if isinstance(given, Seek):
            self.timeline.seek(given.position)
            return
        if isinstance(given, Step):
            self.timeline.step(given.is_back, given.instance)
            return
        if self.timeline.is_rewound:
            self.arrivals.put_back(_arrivals_of(self.timeline.cut()))
            self.figure_builder.history.cut(self.clock)
        if isinstance(given, Feed):
            yield from self._feed(given)
            return
        self.engine.advance(self.clock)
        match given:
            case Send():
                self.sources["events sent by hand"] = None
                zone = self.project.model.event_zone
                sent = Event(given.type, given.time or self.clock, given.data, "sent by hand", zone=zone)
                [event] = self.engine.timed([sent])
                yield from self._move(event.time or self.clock) if (event.time or self.clock) > self.clock else ()
                self._act(event)
            case End():
                self._act(given)
            case Generate():
                self.sources["random traffic"] = None
                self.arrivals.add(generate(given.traffic, self.project.analysis, self.clock), given.traffic.events)
            case MoveTo():
                yield from self._move(in_utc(given.time), given.stops_with_feed)
            case Advance():
                until = self.clock + min(given.duration, END_OF_TIME - self.clock)
                yield from self._move(until, stops_with_feed=isinstance(given, AdvanceWithinFeed))
            case MoveToNext():
                yield from self._move(self.engine.next_due or self.clock) if given.only_timers else self._next()

    def repeat(self, earlier: "Run") -> Iterator[None]:
        """Repeat all that another run has been through, and take over its waiting events."""
        self.arrivals = earlier.arrivals
        actions = ((moment.clock, moment.action) for moment in earlier.timeline.moments if moment.action)
        self.notices, self.has_far_times = earlier.notices, earlier.has_far_times
        self.sources = earlier.sources
        if earlier.engine.clock is None:
            return
        end = earlier.timeline.latest_clock
        self.engine.advance(earlier.engine.started or end)
        for count, (clock, action) in enumerate(actions):
            while (due := self.engine.next_due) and due <= clock:
                self.timeline.advance(due)
            self._driver.advance_idle(clock)
            with suppress(InputError):  # The instance to end may not exist in this model.
                self.timeline.act(action)
            if count % _MOMENTS_AT_A_TIME == 0:
                self.timeline.checkpoint_if_due()
                yield
        while (due := self.engine.next_due) and due <= end:
            self.timeline.advance(due)
            self.timeline.checkpoint_if_due()
            yield
        self._driver.advance_idle(end)

    def rewind_like(self, earlier: "Run") -> None:
        """Rewind as far as a run that this one has repeated: to the same event, and to the timers up to its clock."""
        if not earlier.timeline.is_rewound:
            return
        moments, shown = self.timeline.moments, earlier.timeline.position
        later = sum(bool(moment.action) for moment in earlier.timeline.moments[shown:])
        after_actions = [0, *(number + 1 for number, moment in enumerate(moments) if moment.action)]
        position = after_actions[max(0, len(after_actions) - 1 - later)]
        while position < len(moments) and not moments[position].action and moments[position].clock <= earlier.clock:
            position += 1
        self.timeline.seek(position)

    def forget_past(self) -> None:
        """Free the earlier states and the steps, as the run is about to be replaced. It must not be rewound."""
        self.timeline.forget_past()
        self.case_logs.has_steps = False
        for instance in self.engine.population.instances:
            if instance.context.step_slot is not None:
                instance.values[instance.context.step_slot] = None

    def bare_engine(self) -> Engine:
        """Return the engine in its latest state, without the history that takes most of the memory. The run is over."""
        engine = self.engine
        self.timeline.seek(len(self.timeline.moments))
        engine.on_commit = engine.on_fate = engine.on_roll_back = None
        if engine.activity:
            del engine.activity.entries[:]
        self.forget_past()
        return engine

    def recorded(self) -> RecordedRun:
        """Return what has happened up to the state on show, from which a test can be written."""
        timeline, position = self.timeline, self.timeline.position
        return RecordedRun(
            self.engine,
            self.clock,
            _arrivals_of(timeline.moments[:position]),
            [alert for moment, alert in timeline.alerts if moment < position],
            [failure for moment, failure in timeline.failures if moment < position],
            self.options.reorder_delay,
            self.options.parameters,
        )

    def _feed(self, feed: Feed) -> Iterator[None]:
        arrivals: list[Arrival] = []
        logs = yield from read_arrivals(feed, self.engine, self.options.reorder_delay is None, arrivals)
        for notice in logs.notices:
            self.notices.add(notice)
        self.sources |= dict.fromkeys(file.name for file in feed.files)
        self.has_far_times |= bool(logs.plan.far_events)
        del logs
        garbage_collection.free_dropped()
        first = next((time for time, _ in arrivals if time is not BEFORE_TIME), self.options.start)
        self.engine.advance(self.engine.clock or first)
        self.arrivals.add(_emptying(arrivals), len(arrivals))

    def _move(self, until: datetime, stops_with_feed: bool = False) -> Iterator[None]:
        arrivals, count = self.arrivals, 0
        while not self.stopped_for and (arrivals.upcoming or not stops_with_feed):
            if not self._take_next(until):
                self._driver.advance_idle(until if until < END_OF_TIME else self.clock)
                return
            if (count := count + 1) % _MOMENTS_AT_A_TIME == 0:
                self.timeline.checkpoint_if_due()
                yield

    def _next(self) -> Iterator[None]:
        """Step to the next moment. Timers that change nothing are passed over, up to a limit."""
        position = self.timeline.position
        for _ in range(limits.QUIET_TIMERS_PASSED):
            if self.timeline.position > position or not self._take_next(END_OF_TIME):
                return
            yield

    def _take_next(self, until: datetime) -> bool:
        upcoming, due = self.arrivals.upcoming, self.engine.next_due
        if due and due <= until and (upcoming is None or due <= upcoming[0]):
            self._check_stop(self.timeline.advance(due))
        elif upcoming and upcoming[0] <= until:
            self._driver.advance_idle(upcoming[0])
            self._act(self.arrivals.take())
        else:
            return False
        return True

    def _act(self, action: Event | End) -> None:
        self.timeline.act(action)
        self._check_stop(True)

    def _check_stop(self, is_moment: bool) -> None:
        if self._breakpoint_checker:
            steps = self.engine.tracer.take()
            stop = self._breakpoint_checker.check(steps) if is_moment else None
            self.stopped_for = stop.reason if stop else ""
            if stop and stop.instance:
                self.timeline.moments[-1].stopped_in = stop.instance.number
        if self.timeline.position >= limits.SIMULATION_MOMENTS:
            raise InputError(f"The simulation has reached its limit of {limits.SIMULATION_MOMENTS:,} events. Reset it.")


def _arrivals_of(moments: list[Moment]) -> list[Arrival]:
    return [(moment.clock, moment.action) for moment in moments if moment.action]


def _emptying(arrivals: list[Arrival]) -> Iterator[Arrival]:
    arrivals.reverse()
    while arrivals:
        yield arrivals.pop()
