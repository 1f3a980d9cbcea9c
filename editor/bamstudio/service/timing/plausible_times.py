"""This module fails the events whose times cannot be right, before those times move the clock or enter a figure."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from bamstudio.errors import ErrorCode
from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.service.feeding import Feeder
from bamstudio.service.store.schema import INPUTS, from_microseconds, read_note, write_note

_NOTE = "earliest"
_FAR_BACK = timedelta(days=3_653)


class PlausibleTimes:
    """This class judges the times of new events by the machine's clock, and by the earliest accepted time."""

    def __init__(
        self, connection: Connection, horizon: timedelta, feeder: Feeder, types: Iterable[str], starts_anew: bool
    ) -> None:
        self._connection, self._horizon, self._is_unknown = connection, horizon, feeder.is_unknown
        self._saved = read_note(connection, _NOTE)
        of_events = select(func.min(INPUTS.c.time)).where(INPUTS.c.type.in_(list(types)))
        self.earliest: datetime | None = (None if starts_anew else self._saved) or from_microseconds(
            connection.scalar(of_events)
        )

    def save(self) -> None:
        if self.earliest != self._saved:
            write_note(self._connection, _NOTE, self.earliest)
            self._saved = self.earliest

    def checked(self, events: Iterable[Event], now: datetime) -> Iterator[Event]:
        """Yield each event or, if its time is implausible, a copy with no time and with that problem."""
        latest, events = now + self._horizon, list(events)
        if self.earliest is None:
            known = (event.time for event in events if event.time and not self._is_unknown(event))
            self.earliest = _start_of_history(sorted(time for time in known if time <= latest))
        for event in events:
            time, earliest = event.time, self.earliest
            if not time or (earliest and earliest <= time <= latest) or self._is_unknown(event):
                yield event
            elif time > latest:
                yield _failed(
                    event, f"more than the horizon of {readable(self._horizon)} ahead of the clock on this machine"
                )
            elif earliest and earliest - time > _FAR_BACK:
                yield _failed(event, "over ten years before all accepted events")
            else:
                self.earliest = time
                yield event


def _start_of_history(times: list[datetime]) -> datetime | None:
    """Return the earliest plausible one of a store's first times, which can only be judged by each other."""
    first = len(times) // 2
    while first and times[first] - times[first - 1] <= _FAR_BACK:
        first -= 1
    return times[first] if times else None


def _failed(event: Event, how: str) -> Event:
    problem = event.problem or f"its time, {lexical.to_text(event.time)}, is {how}"
    return replace(event, time=None, problem=problem, problem_code=ErrorCode.FAR_TIME)
