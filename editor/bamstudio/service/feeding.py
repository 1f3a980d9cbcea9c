"""This module passes events and clock advances to an engine, in the same way whether they are new or stored."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from bamstudio.events.event import Event
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import time_with_zone
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.runtime.compiler.routes import subscribers
from bamstudio.service.store.recorder import Recorder
from bamstudio.service.timing.early_events import EarlyEvents

_NO_TIME = "the event has no time, and the clock has not started"
_JUMP = (
    "it is more than the horizon of {} ahead of the clock, which is at {}. If the event is right, raise horizon in "
    "service.yaml and resubmit it. If the clock is wrong, purge the events that set it, and rebuild"
)


class Feeder:
    """A feeder delivers events to the service's engine and advances its clock."""

    def __init__(self, recorder: Recorder, settings: ServiceSettings) -> None:
        self._engine, self._horizon = recorder.engine, settings.horizon
        self._takes_any_type = bool(subscribers(recorder.engine.project.analysis)[None])
        self.has_run = False
        """This is true once any event has been delivered, as by a rebuild."""
        self.early = EarlyEvents(recorder.engine, settings.match_wait)
        self._driver = ClockDriver(recorder.engine, recorder.figure_builder.history)

    def advance(self, time: datetime) -> None:
        self._driver.advance(time)

    def run(self, events: Iterable[Event], is_at_clock: bool) -> None:
        """Deliver events at the current clock if `is_at_clock`. Otherwise let their own times advance the clock."""
        self.has_run = True
        if is_at_clock:
            for event in events:
                self.early.deliver(event)
        else:
            self._driver.replay(self._within_horizon(events))

    def _within_horizon(self, events: Iterable[Event]) -> Iterator[Event]:
        """Yield the events whose times the clock can follow. The others are delivered here, without moving it."""
        engine, horizon = self._engine, self._horizon
        for event in events:
            time, clock = event.time, engine.clock
            if event.type not in engine.program.routes and self.is_unknown(event) and (time or clock):
                engine.deliver(event)
            elif time and clock and time - clock > horizon:
                problem = _JUMP.format(readable(horizon), time_with_zone(clock, engine.project.model.zone))
                engine.deliver(replace(event, problem=problem))
            elif time or clock:
                yield event
            else:
                engine.deliver(replace(event, problem=event.problem or _NO_TIME))

    def is_unknown(self, event: Event) -> bool:
        return not (self._takes_any_type or event.problem or self._engine.project.catalog.find(event.type))
