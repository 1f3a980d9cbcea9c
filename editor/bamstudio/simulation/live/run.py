"""One run of one state of a model, with what the window may ask about it."""

from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.expressions.display import readable
from bamstudio.project.loading import Project
from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.runtime.population import Journal, Milestone
from bamstudio.simulation.live.feed import FileFeed
from bamstudio.simulation.live.inputs import End, Feed, MoveTo, Send
from bamstudio.simulation.live.recording import Recording
from bamstudio.simulation.live.snapshot import MOST_LINES, MOST_ROWS, EventRow, InstanceRow, Line, Snapshot, View


class Run:
    def __init__(self, project: Project, start: datetime) -> None:
        """The clock starts at `start`, unless a file comes first: then it starts at the file's first event."""
        self._project = project
        self._start = start
        self._engine = Engine(project)
        self._engine.on_commit = self._record
        self._engine.on_fate = self._log
        self._feed: FileFeed | None = None
        self._recording = Recording()
        self._instances: dict[str, dict[int, Instance]] = defaultdict(dict)
        self._events: deque[EventRow] = deque(maxlen=MOST_ROWS)
        self._alerts: deque[EventRow] = deque(maxlen=MOST_ROWS)
        self._failures: deque[Failure] = deque(maxlen=MOST_ROWS)
        self._alert_count = self._failure_count = 0

    @property
    def clock(self) -> datetime:
        return self._engine.clock or self._start

    @property
    def next_moment(self) -> datetime | None:
        """Of the next timer, or of the file's next event."""
        upcoming = self._feed.upcoming if self._feed else None
        arrival = max(upcoming.time or self.clock, self.clock) if upcoming else None
        return min(filter(None, (self._engine.next_due, arrival)), default=None)

    def take(self, given: Send | Feed | MoveTo | End) -> Iterator[None]:
        """Yields between small pieces of work, so that a long move can be watched and stopped."""
        engine = self._engine
        if isinstance(given, Feed):
            self._feed = FileFeed(given.file, engine, self._project.catalog)
            if self._feed.upcoming is None:
                raise InputError("This file holds no events.", given.file.name)
            engine.advance(engine.clock or self._feed.upcoming.time or self._start)
            return
        engine.advance(self.clock)
        match given:
            case Send():
                engine.send(Event(given.type, None, given.data, "sent by hand"))
            case End():
                engine.end(given.context, given.key)
            case MoveTo():
                yield from self._move(given)

    def _move(self, move: MoveTo) -> Iterator[None]:
        feed = self._feed
        while (moment := self.next_moment) and moment <= move.time:
            self._engine.advance(moment)
            if feed and feed.upcoming and (feed.upcoming.time or moment) <= moment:
                self._engine.replay([feed.take()])
                if move.stops_with_feed and feed.upcoming is None:
                    move.time = self.clock
            self._collect()
            yield
        if move.time < END_OF_TIME:
            self._engine.advance(move.time)

    def snapshot(self, view: View, is_busy: bool, complaint: str) -> Snapshot:
        self._collect()
        instances = self._instances[view.context]
        shown = list(islice(filter(lambda each: self._has_text(each, view.search), instances.values()), MOST_ROWS))
        charted = [instances[number] for number in view.chosen if number in instances] or shown
        return Snapshot(
            view=view,
            clock=self._engine.clock,
            is_busy=is_busy,
            has_next=self.next_moment is not None,
            feed_share=self._feed.share if self._feed else None,
            event_count=self._engine.fates.total(),
            events=list(self._events),
            alert_count=self._alert_count,
            alerts=list(self._alerts),
            failure_count=self._failure_count,
            failures=list(self._failures),
            instance_count=len(instances),
            instances=[InstanceRow(each.number, each.key, each.state, each.read_all(self.clock)) for each in shown],
            lines=list(self._lines(charted[:MOST_LINES], view.charted)),
            complaint=complaint,
        )

    def _lines(self, instances: list[Instance], member_id: str) -> Iterator[Line]:
        for instance in instances:
            member = instance.context.element.by_id.get(member_id)
            if member and member.is_quantity:
                yield self._recording.line(instance, member, self.clock)

    def _has_text(self, instance: Instance, search: str) -> bool:
        if not search:
            return True
        texts = (value for value in instance.values if isinstance(value, str))
        return any(search.casefold() in text.casefold() for text in (*texts, *map(readable, instance.key)))

    def _record(self, journal: Journal) -> None:
        self._recording.record(journal, self.clock)
        for instance, change in journal:
            if change is Milestone.CREATED:
                self._instances[instance.context.id][instance.number] = instance

    def _log(self, event: Event, fate: Fate) -> None:
        self._events.appendleft(EventRow(event.time, event.type or "", event.data, fate))

    def _collect(self) -> None:
        outbound, failures = self._engine.outbound, self._engine.failures
        self._alert_count += len(outbound)
        self._failure_count += len(failures)
        self._alerts.extendleft(EventRow(event.time, event.type or "", event.data) for event in outbound)
        self._failures.extendleft(failures)
        outbound.clear()
        failures.clear()
