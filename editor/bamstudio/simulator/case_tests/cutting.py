"""This module cuts a run down to the events, fields and time that one case needs for its outcome."""

import time
from collections.abc import Generator, Iterator
from datetime import datetime
from typing import NamedTuple

import msgspec

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.model.elements import Element
from bamstudio.replay.inputs import End
from bamstudio.runtime.engine import Engine, EngineOptions
from bamstudio.runtime.instances import Instance
from bamstudio.scenarios.recording import RecordedRun, spelled_out
from bamstudio.simulator.arrivals import Arrival
from bamstudio.simulator.case_tests.outcome import outcome_of
from bamstudio.simulator.run import Run

MAX_EVENTS = 2000
_SECONDS = 2.0
_REPLAYS = 25
"""Cutting stops after `_SECONDS` of work or, if that is more, the time of this many replays of the first events."""
_EVENTS_AT_A_TIME = 2000
_EVENTS_TRIED_BY_FIELD = 50


class _Trial(NamedTuple):
    """A trial is a list of arrivals to replay. Without `start` and `end`, the clock goes from the first to the last."""

    arrivals: list[Arrival]
    start: datetime | None
    end: datetime | None


class Cutter:
    """A cutter replays less and less of a run, on an engine of its own, as long as a case keeps its outcome.

    Its methods yield between small pieces of work, so that the simulation can answer the window meanwhile.
    """

    def __init__(self, run: Run, case: Instance, rule: Element | None = None) -> None:
        self._run, self._case, self._rule = run, case, rule
        timeline = run.timeline
        failed = [failure for failure in timeline.history.failures_of(case) if failure[0] < timeline.position]
        touched = {*timeline.activity.moments(case, 0, timeline.position), *(moment for moment, _, _ in failed)}
        self._moments = sorted(touched)
        """These moments touched the outermost instance around the case, and so include all of the case's own."""
        self._own_failures = set() if rule else {reason for _, _, reason in failed}
        self._real_failures = {failure.reason for _, failure in timeline.failures}
        alerts = (timeline.alerts[number][1] for moment in self._moments for number in timeline.alerts_at(moment))
        entries = (entry for moment in self._moments for entry in timeline.activity.entries(moment))
        self._wanted = outcome_of(case, run.engine, alerts, entries, rule)
        self._engine = Engine(run.project, EngineOptions(run.options.reorder_delay, records_activity=True))
        self._blank = self._engine.checkpoint()
        self._best = _Trial([], None, None)
        self._deadline = 0.0
        self.originals: list[Event | End] = []
        """These are the run's events that were kept, with all their fields."""
        self.is_shortest = True
        """This is False if time ran out before every event had been tried."""

    @property
    def twin(self) -> Instance | None:
        """Return the instance that stands for the case in the latest replay."""
        return self._engine.population.newest(self._case.context.id, self._case.key)

    def cut(self, may_take_others: bool = True) -> Generator[None, None, RecordedRun]:
        """Return the shortest run that was found. Raises `InputError` if there is none that a test could hold."""
        yield from self._begin(may_take_others)
        yield from self._drop_events()
        if (count := len(self._best.arrivals)) > MAX_EVENTS:
            raise self._refusal(f"It could only be cut down to {count:,} events, and the limit is {MAX_EVENTS:,}.")
        self.originals = [action for _, action in self._best.arrivals]
        yield from self._shorten_time()
        yield from self._drop_fields()
        yield from self._keeps(self._best)
        engine, options = self._engine, self._run.options
        outputs = list(engine.outbound), list(engine.failures)
        return RecordedRun(engine, engine.now, self._best.arrivals, *outputs, options.reorder_delay, options.parameters)

    def _begin(self, may_take_others: bool) -> Iterator[None]:
        """Find a first trial that holds: the case's own events or else all, since it may look up others or a KPI."""
        run, moments = self._run, self._run.timeline.moments
        everything = [range(self._moments[-1] + 1)] if may_take_others else []
        for numbers in (self._moments, *everything):
            chosen = (moments[number] for number in numbers)
            arrivals = [
                (moment.clock, moment.action) for moment in chosen if moment.action and _can_be_sent(moment.action)
            ]
            for start in (None, run.engine.started):
                for end in dict.fromkeys((moments[self._moments[-1]].clock, run.clock)):
                    began = time.process_time()
                    if (yield from self._keeps(_Trial(arrivals, start, end))):
                        now = time.process_time()
                        self._deadline = now + max(_SECONDS, _REPLAYS * (now - began))
                        return
        raise self._refusal(
            "It comes out differently when the events are played again. It may depend on later events of other cases, "
            "or on Python code that gives changing results."
        )

    def _drop_events(self) -> Iterator[None]:
        """Leave out ever smaller blocks of events, the latest first, until no single event can go."""
        size = len(self._best.arrivals)
        while True:
            size, before = (size + 1) // 2, len(self._best.arrivals)
            for end in range(before, 0, -max(size, 1)):
                if time.process_time() > self._deadline:
                    self.is_shortest = False
                    return
                arrivals = self._best.arrivals
                yield from self._keeps(self._best._replace(arrivals=arrivals[: max(0, end - size)] + arrivals[end:]))
            if size <= 1 and len(self._best.arrivals) == before:
                return

    def _shorten_time(self) -> Iterator[None]:
        yield from self._keeps(self._best._replace(start=None))
        if not (yield from self._keeps(self._best._replace(end=None))) and (end := self._best.end):
            clocks = (self._run.timeline.moments[number].clock for number in self._moments)
            ends = [*dict.fromkeys(clock for clock in clocks if self._best.arrivals[-1][0] < clock < end), end]
            low, high = 0, len(ends) - 1
            while low < high:
                middle = (low + high) // 2
                holds = yield from self._keeps(self._best._replace(end=ends[middle]))
                low, high = (low, middle) if holds else (middle + 1, high)

    def _drop_fields(self) -> Iterator[None]:
        """Leave out each field from all events, and then from single ones. The activity stays, to name its event."""
        run = self._run
        spelled: list[Arrival] = [
            (
                clock,
                spelled_out(action, run.sendable.get(action.type or "", [])) if isinstance(action, Event) else action,
            )
            for clock, action in self._best.arrivals
        ]
        if not (yield from self._keeps(self._best._replace(arrivals=spelled))):
            raise self._refusal("It depends on parts of its messages that a step of a test cannot send.")
        places: dict[tuple[str | None, str], list[int]] = {}
        for place, (_, action) in enumerate(spelled):
            for name in action.data if isinstance(action, Event) else ():
                if isinstance(action, Event) and name not in run.activity_fields.get(action.type, ()):
                    places.setdefault((action.type, name), []).append(place)
        for (_, name), having in places.items():
            if not (yield from self._keeps(self._without(name, having))) and 1 < len(having) <= _EVENTS_TRIED_BY_FIELD:
                for place in having:
                    yield from self._keeps(self._without(name, [place]))

    def _without(self, field: str, places: list[int]) -> _Trial:
        arrivals = list(self._best.arrivals)
        for place in places:
            clock, event = arrivals[place]
            assert isinstance(event, Event)
            data = {name: value for name, value in event.data.items() if name != field}
            arrivals[place] = clock, msgspec.structs.replace(event, data=data)
        return self._best._replace(arrivals=arrivals)

    def _keeps(self, trial: _Trial) -> Generator[None, None, bool]:
        """Replay a trial, and tell whether the case keeps its outcome. If it does, the trial becomes the best."""
        engine, log = self._engine, self._engine.activity
        assert log
        if not trial.arrivals:
            return False
        self._blank.restore()
        del engine.outbound[:], engine.failures[:], log.entries[:]
        engine.advance(trial.start or trial.arrivals[0][0])
        for count, (clock, action) in enumerate(trial.arrivals):
            if count % _EVENTS_AT_A_TIME == 0:
                yield
            log.committed = len(log.entries)
            engine.advance(clock)
            log.committed = len(log.entries)
            try:
                engine.end(action.context, action.key) if isinstance(action, End) else engine.send(action)
            except InputError:  # The instance to end was never created.
                return False
        log.committed = len(log.entries)
        engine.advance(trial.end or engine.now)
        failures, places, twin = {failure.reason for failure in engine.failures}, iter(log.entries), self.twin
        if not (twin and self._own_failures <= failures <= self._real_failures):
            return False
        if outcome_of(twin, engine, engine.outbound, zip(places, places, strict=True), self._rule) != self._wanted:
            return False
        self._best = trial
        return True

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"No test was written of {self._case.context.element.name} {self._case.label}. {reason}")


def _can_be_sent(action: Event | End) -> bool:
    return isinstance(action, End) or bool(action.type and not action.problem)
