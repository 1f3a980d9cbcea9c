"""This module has what all tracks share. A track gathers all that one lane can show, and makes the lane on request."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from bamstudio.errors import counted, shortened
from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.model.elements import Element
from bamstudio.simulator.lanes.data import SHORTEST_PERIOD_SECONDS, Lane, Mark, Period, Style, Topic
from bamstudio.simulator.lanes.series import Entry, Series
from bamstudio.simulator.run import Run
from bamstudio.simulator.value_history import Values

_MOST_PARTS, _MOST_CLOSINGS = 20, 150
_TEXT_CHARACTERS, _DETAIL_CHARACTERS = 120, 700
_NOUNS = {
    Style.VALUE: "value",
    Style.LIFE: "instance",
    Style.LIMIT_IN_FORCE: "limit",
    Style.PAUSED: "pause",
    Style.RUNNING: "run",
    Style.AT_RISK: "at-risk period",
    Style.OVERDUE: "overdue period",
    Style.NOTED: "occurrence",
    Style.EVENT: "event",
    Style.LATE_EVENT: "late event",
    Style.FIRED: "firing",
    Style.RESET: "reset",
    Style.LIMIT_MOVED: "moved limit",
    Style.LIMIT_DROPPED: "dropped limit",
    Style.LIMIT_AHEAD: "pending limit",
    Style.LIMIT_REACHED: "reached limit",
    Style.CANCELLED: "cancelled round",
    Style.KEPT: "kept round",
    Style.CLEARED: "cleared violation",
    Style.WARNED: "warning",
    Style.ALERT: "alert",
    Style.VIOLATED: "violation",
    Style.FAILED: "failure",
}


class Latest(NamedTuple):
    """This is how an instance stands at the end of its run, wherever that has been rewound to."""

    values: Values
    time: datetime
    """This is when the instance ended, or else the clock."""
    ending: int | None
    """This is the moment at which the instance ended, if it has."""


class Track(ABC):
    """A track has the bars and points that are settled. Those that are not depend on how the instance stands."""

    def __init__(self, run: Run, topic: Topic, name: str, element: Element | None) -> None:
        self.topic, self.name, self.element = topic, name, element
        self.bars, self.points = Series(), Series()
        self.calendar: Calendar | None = None
        self._run, self._zone = run, run.project.model.zone

    def unsettled(self, latest: Latest) -> list[Entry]:
        """Return the bar that has no end yet, and the limit that is still in force."""
        return []

    def verdict(self, latest: Latest) -> str:
        return ""

    def outermost(self, latest: Latest) -> list[Entry]:
        """Return the first and last bars and points, and the unsettled ones."""
        settled = (series.entries[at] for series in (self.bars, self.points) if series.entries for at in (0, -1))
        return [*settled, *self.unsettled(latest)]

    def lane(self, period: Period, columns: int, latest: Latest) -> Lane:
        gap, finest = (period.end - period.start) / columns, timedelta(seconds=SHORTEST_PERIOD_SECONDS) / columns
        unsettled = [
            self._mark(entry, entry.style.is_bar and latest.ending is None and entry.end >= latest.time)
            for entry in self.unsettled(latest)
        ]
        marks: list[Mark] = []
        ends: list[Mark] = []
        for series in (self.bars, self.points):
            marks += (self._merged(series, group, finest) for group in series.groups(period, gap))
            ends += map(self._mark, series.entries[:1] + series.entries[-1:])
        marks, ends = (sorted(found + unsettled, key=_order) for found in (marks, ends))
        return Lane(
            self.topic,
            shortened(self.name, _TEXT_CHARACTERS),
            marks,
            (*ends[:1], *ends[-1:]),
            self.element.id if self.element else "",
            self.element.address if self.element else None,
            self.verdict(latest),
            localized(_closings(self.calendar, period), self._zone) if self.calendar else (),
        )

    @abstractmethod
    def _words(self, entry: Entry) -> tuple[str, str]:
        """Return the text and the detail of an entry."""

    def _particulars(self, entry: Entry, merged: Sequence[Entry]) -> dict[str, Any]:
        """Return the fields that only some marks have, for the mark of an entry and of all that is merged with it."""
        return {}

    def _readable(self, value: object) -> str:
        return readable(localized(value, self._zone))

    def _exact(self, value: Any) -> str:
        return lexical.to_output(localized(value, self._zone))

    def _mark(self, entry: Entry, is_open: bool = False) -> Mark:
        text, detail = self._words(entry)
        return Mark(
            entry.style,
            localized(entry.start, self._zone),
            localized(entry.end, self._zone),
            shortened(" ".join(text[: 2 * _TEXT_CHARACTERS].split()), _TEXT_CHARACTERS),
            shortened(detail, _DETAIL_CHARACTERS),
            entry.moment,
            is_open=is_open,
            **self._particulars(entry, [entry]),
        )

    def _merged(self, series: Series, group: range, finest: timedelta) -> Mark:
        entries = series.entries[group.start : group.stop]
        first, last = entries[0], entries[-1]
        if len(entries) == 1:
            return self._mark(first)
        styles, parts = series.styles(group), []
        if last.start - first.start < finest:
            half = _MOST_PARTS // 2
            parts = entries if len(entries) <= _MOST_PARTS else entries[:half] + entries[-half:]
        foremost = series.last_of(max(styles), group)
        text = detail = ", ".join(counted(count, _NOUNS[style]) for style, count in styles.items())
        if len(entries) == len(styles) and not foremost.style.is_bar:  # These are few, as a violation and its end are.
            # The late end of a round says more than its violation does.
            told = [last if last.style is Style.CLEARED else foremost] if self.topic is Topic.RULE else entries
            text = ", ".join(self._mark(entry).text or _NOUNS[entry.style] for entry in told)
        return Mark(
            foremost.style,
            localized(first.start, self._zone),
            localized(last.end, self._zone),
            text,
            "" if text == detail else detail,
            foremost.moment,
            len(entries),
            styles[foremost.style],
            tuple(map(self._mark, parts)),
            **self._particulars(foremost, entries),
        )


def rounded(time: datetime) -> datetime:
    """Return the time at which a limit is exceeded, without the microsecond by which it is."""
    return time - MICROSECOND if time.microsecond % 1000 == 1 else time


def _order(mark: Mark) -> tuple[datetime, bool]:
    return mark.start, mark.style.is_bar


def _closings(calendar: Calendar, period: Period) -> tuple[Period, ...]:
    """Return the parts of a period in which a calendar is closed, or none if they are too many to be seen."""
    found, time = [], period.start
    while time < period.end:
        counting = calendar.instant(calendar.position(time) + MICROSECOND, time.year)
        opens = max(counting - MICROSECOND, time) if counting else period.end
        if opens > time:
            found.append(Period(time, min(opens, period.end)))
        if len(found) > _MOST_CLOSINGS:
            return ()
        _, closes, is_open = calendar.span_around(opens)
        time = closes if is_open else period.end
    return tuple(found)
