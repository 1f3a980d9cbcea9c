"""This module passes events and clock advances to an engine, in the same way whether they are new or stored."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from bamstudio.events.event import Event
from bamstudio.expressions.display import readable
from bamstudio.replay.clock_driver import ClockDriver
from bamstudio.service.store.recorder import Recorder

_NO_TIME = "the event has no time, and the clock has not started"


class Feeder:
    """A feeder delivers events to the service's engine and advances its clock."""

    def __init__(self, recorder: Recorder, horizon: timedelta) -> None:
        self._engine, self._horizon = recorder.engine, horizon
        self._driver = ClockDriver(recorder.engine, recorder.figure_builder.history)

    def advance(self, time: datetime) -> None:
        self._driver.advance(time)

    def run(self, events: Iterable[Event], is_at_clock: bool) -> None:
        """Deliver events at the current clock if `is_at_clock`. Otherwise let their own times advance the clock."""
        if is_at_clock:
            for event in events:
                self._engine.deliver(event)
        else:
            self._driver.replay(self._within_horizon(events))

    def _within_horizon(self, events: Iterable[Event]) -> Iterator[Event]:
        """Yield the events whose times the clock can follow. The others fail here, without moving the clock."""
        engine, horizon = self._engine, self._horizon
        for event in events:
            time, clock = event.time, engine.clock
            if time and clock and time - clock > horizon:
                problem = f"it is more than the horizon of {readable(horizon)} ahead of the clock"
                engine.deliver(replace(event, problem=problem))
            elif time or clock:
                yield event
            else:
                engine.deliver(replace(event, problem=event.problem or _NO_TIME))
