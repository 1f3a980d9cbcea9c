"""Gives events and the time to an engine, in the same way whether they are new or stored."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from bamstudio.events.event import Event
from bamstudio.expressions.display import readable
from bamstudio.service.store.recorder import Recorder

_NO_TIME = "the event has no time, and the clock has not started"


class Feeder:
    def __init__(self, recorder: Recorder, horizon: timedelta) -> None:
        self._engine, self._board, self._horizon = recorder.engine, recorder.board, horizon

    def advance(self, time: datetime) -> None:
        self._board.history.catch_up(time)
        self._engine.advance(time)

    def run(self, events: Iterable[Event], is_at_clock: bool) -> None:
        if is_at_clock:
            for event in events:
                self._engine.deliver(event)
        else:
            self._engine.replay(self._within_horizon(events))

    def _within_horizon(self, events: Iterable[Event]) -> Iterator[Event]:
        """The others fail here, without moving the clock."""
        engine, history, horizon = self._engine, self._board.history, self._horizon
        for event in events:
            time, clock = event.time, engine.clock
            if time and clock and time - clock > horizon:
                problem = f"it is more than the horizon of {readable(horizon)} ahead of the clock"
                engine.deliver(replace(event, problem=problem))
            elif time := time or clock:
                history.catch_up(time)
                yield event
            else:
                engine.deliver(replace(event, problem=event.problem or _NO_TIME))
