"""This module computes working time: the opening hours by a zone's wall clock, on days that are not holidays."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from itertools import accumulate, pairwise
from statistics import multimode
from typing import NamedTuple

from bamstudio import limits
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.temporal import MICROSECOND, ZERO, in_utc

Hours = tuple[timedelta, timedelta]
"""Opening hours are a pair of an opening time and a closing time, both counted from midnight."""
_DAY, _WEEK, _SECOND = timedelta(days=1), timedelta(days=7), timedelta(seconds=1)
_YEARS, _ORIGIN_YEAR = limits.CALENDAR_YEARS, 2020
_FIRST, _LAST = datetime(_YEARS.start, 1, 1, tzinfo=UTC), datetime(_YEARS.stop, 1, 1, tzinfo=UTC) - timedelta.resolution
_OUT_OF_RANGE = f"a calendar covers only the years {_YEARS.start} to {_YEARS[-1]}"


class _Year(NamedTuple):
    """This class holds the open intervals of one year, in UTC."""

    starts: list[datetime]
    positions: list[timedelta]
    """This has the working-time position of each start, and then that of the year's end."""


class Calendar:
    """A calendar measures working time. A *position* is the working time from a fixed origin up to an instant."""

    def __init__(
        self,
        zone: tzinfo,
        week: Sequence[Sequence[Hours]],
        is_holiday: Callable[[date], bool],
        other_hours: Callable[[date], Sequence[Hours] | None] = lambda _day: None,
    ) -> None:
        """Create a calendar. `week` has the hours of each day from Monday on, in order and without overlaps.

        `other_hours` gives the hours that a day has in place of those, even if it is a holiday.
        """
        self.week = week
        self._zone = zone
        self._is_holiday = is_holiday
        self._other_hours = other_hours
        self._years: dict[int, _Year] = {}

    @property
    def usual_day(self) -> timedelta:
        """Return the open time of a usual day: that which most open days of the week have, or of those the longest."""
        days = [sum((closes - opens for opens, closes in hours), ZERO) for hours in self.week if hours]
        return max(multimode(days))

    def between(self, start: datetime, end: datetime) -> timedelta:
        """Return the working time between two instants."""
        return self.position(_covered(end)) - self.position(_covered(start))

    def add(self, start: datetime, duration: timedelta) -> datetime:
        """Return the nearest instant that is so much working time away: closing time, not the next opening."""
        position = self.position(start := _covered(start))
        instant = self.instant(position + duration, start.year, is_earliest=duration > ZERO) if duration else start
        if instant is None:
            raise EvaluationError(_OUT_OF_RANGE)
        return instant

    def position(self, instant: datetime) -> timedelta:
        """Return the position of an instant in UTC. Outside the years that are covered, no time passes."""
        instant = min(max(instant, _FIRST), _LAST)
        starts, positions = self._year(instant.year)
        at = bisect_right(starts, instant) - 1
        return positions[0] if at < 0 else min(positions[at] + (instant - starts[at]), positions[at + 1])

    def instant(self, position: timedelta, from_year: int, is_earliest: bool = True) -> datetime | None:
        """Return the earliest instant with this position from a year on, or else the latest from that year back."""
        from_year = min(max(from_year, _YEARS.start), _YEARS[-1])
        for year in range(from_year, _YEARS.stop) if is_earliest else range(from_year, _YEARS.start - 1, -1):
            starts, positions = self._year(year)
            at = (bisect_left if is_earliest else bisect_right)(positions, position) - 1
            if 0 <= at < len(starts):
                return starts[at] + (position - positions[at])
        return None

    def reached_and_passed(self, position: timedelta, start: datetime) -> tuple[datetime | None, datetime | None]:
        """Return the first instants from `start` on that have a position, and that are past it.

        If the position is that of a closing time, the second is just after the next opening.
        """
        if year := self._years.get(start.year):
            starts, positions = year
            at = bisect_left(positions, position) - 1
            if 0 <= at < len(starts) - 1 and (reached := starts[at] + (position - positions[at])) >= start:
                return reached, (reached if position < positions[at + 1] else starts[at + 1]) + MICROSECOND
        if (present := self.position(start)) > position:
            return None, start
        first = start if present == position else self.instant(position, start.year)
        return first, self.instant(position + MICROSECOND, start.year)

    def span_around(self, instant: datetime) -> tuple[datetime, datetime, bool]:
        """Return the start and the end of a span around an instant, and whether it is open or closed throughout."""
        starts, positions = self._year(instant.year) if instant.year in _YEARS else ([], [])
        at = bisect_right(starts, instant) - 1
        if at >= 0 and instant < (closes := starts[at] + (positions[at + 1] - positions[at])):
            return starts[at], closes, True
        return (closes, starts[at + 1], False) if 0 <= at < len(starts) - 1 else (instant, instant, False)

    def _year(self, wanted: int) -> _Year:
        step = 1 if wanted >= _ORIGIN_YEAR else -1
        for year in range(_ORIGIN_YEAR, wanted + step, step) if wanted not in self._years else ():
            if year not in self._years:
                intervals = list(self._open_intervals(year))
                durations = [end - start for start, end in intervals]
                if year < _ORIGIN_YEAR:
                    first = self._years[year + 1].positions[0] - sum(durations, ZERO)
                else:
                    first = self._years[year - 1].positions[-1] if year > _ORIGIN_YEAR else ZERO
                self._years[year] = _Year([start for start, _ in intervals], list(accumulate(durations, initial=first)))
        return self._years[wanted]

    def _open_intervals(self, year: int) -> Iterator[tuple[datetime, datetime]]:
        first, last = datetime(year, 1, 1, tzinfo=UTC), datetime(year + 1, 1, 1, tzinfo=UTC)
        for start, end in pairwise([first, *self._offset_changes(first, last), last]):
            offset = self._offset(start)
            midnight = (start + offset).replace(hour=0, minute=0, second=0)
            while midnight - offset < end:
                for opens, closes in self._hours_on(midnight.date()):
                    interval = max(midnight + opens - offset, start), min(midnight + closes - offset, end)
                    if interval[0] < interval[1]:
                        yield interval
                midnight += _DAY

    def _hours_on(self, day: date) -> Sequence[Hours]:
        return self._other_hours(day) or (() if self._is_holiday(day) else self.week[day.weekday()])

    def _offset_changes(self, first: datetime, last: datetime) -> Iterator[datetime]:
        """Yield the instants at which the zone's offset changes.

        `zoneinfo` does not list them, so search week by week.
        """
        while first < last:
            before, after = first, min(first + _WEEK, last)
            first = after
            if self._offset(before) != self._offset(after):
                while after - before > _SECOND:
                    middle = before + (after - before) // _SECOND // 2 * _SECOND
                    before, after = (
                        (middle, after) if self._offset(middle) == self._offset(before) else (before, middle)
                    )
                yield after

    def _offset(self, instant: datetime) -> timedelta:
        return instant.astimezone(self._zone).utcoffset() or ZERO


def _covered(moment: datetime) -> datetime:
    if moment.year not in _YEARS:
        raise EvaluationError(_OUT_OF_RANGE)
    return in_utc(moment)
