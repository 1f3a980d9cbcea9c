"""This module places the local times of the hour that comes twice, for events that are read a few at a time."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo

from bamstudio.events.event import Event
from bamstudio.events.readers.options import ReadOptions

_NEAR = timedelta(hours=2)


class RepeatedHour:
    """This class gives an ambiguous time the meaning that is closer to the events before it, or to the clock."""

    def __init__(self, options: ReadOptions, clock: Callable[[], datetime | None]) -> None:
        self._options, self._clock = options, clock
        self._previous: datetime | None = None

    def placed(self, read: Callable[[ReadOptions], list[Event]]) -> list[Event]:
        """Return the events that `read` gives under the source's options, each in the hour to which it belongs."""
        events, zone = read(self._options), self._options.local_zone
        if zone and any(_in_second_hour(event.time, zone) for event in events):
            clock = self._clock()
            # A time that states its offset stays the same in any zone.
            for event, in_utc in zip(events, read(replace(self._options, zone=UTC)), strict=True):
                if event.time and event.time != in_utc.time and (later := _in_second_hour(event.time, zone)):
                    nearby = [time for time in (self._previous, clock) if time and abs(time - later) < _NEAR]
                    if nearby and abs(later - max(nearby)) < abs(event.time - max(nearby)):
                        event.time = later
                self._previous = event.time or self._previous
        self._previous = (events and events[-1].time) or self._previous
        return events


def _in_second_hour(time: datetime | None, zone: tzinfo) -> datetime | None:
    """Return the later moment at which the local clock shows the same as at this time, if there is one."""
    if time is None or time.year in (datetime.min.year, datetime.max.year):
        return None
    later = time.astimezone(zone).replace(fold=1).astimezone(UTC)
    return later if later != time else None
