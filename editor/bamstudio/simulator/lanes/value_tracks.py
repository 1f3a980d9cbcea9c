"""This module has the tracks of metrics, counters and stopwatches, which are read from an instance's values."""

from abc import abstractmethod
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec.structs import replace

from bamstudio.expressions.display import as_float
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Context
from bamstudio.runtime.stopwatches import Stopwatch, WorkingStopwatch
from bamstudio.simulator.lanes.data import Style, Topic
from bamstudio.simulator.lanes.series import Entry
from bamstudio.simulator.lanes.track import Latest, Track
from bamstudio.simulator.run import Run
from bamstudio.simulator.stories.episodes import time_of
from bamstudio.simulator.value_history import Transaction, Values


class SlotTrack(Track):
    """A slot track follows some slots of an instance's values."""

    slots: list[int]

    @abstractmethod
    def take(self, transaction: Transaction) -> None:
        """Take the next transaction that changed one of the slots."""


class ValueTrack(SlotTrack):
    """This track has a bar for each value of a metric or a counter, from the clock at which it was set."""

    def __init__(self, run: Run, context: Context, member: Element, created: Transaction) -> None:
        super().__init__(run, Topic.VALUE, member.name, member)
        self.slots = [context.slots[member]]
        self._is_quantity = member.is_quantity
        self._low: Any = None
        self._high: Any = None
        self._since, self._moment, self._value = run.timeline.moments[created.moment].clock, created.moment, None
        if created.after[self.slots[0]] == created.before[self.slots[0]]:  # A counter starts at zero.
            self.take(created)

    def take(self, transaction: Transaction) -> None:
        clock = self._run.timeline.moments[transaction.moment].clock
        if self._value is not None:
            self.bars.add(Entry(self._since, clock, Style.VALUE, self._moment, self._value))
        self._since, self._moment, self._value = clock, transaction.moment, transaction.after[self.slots[0]]
        if self._is_quantity and (value := self._value) is not None:
            if self._low is None or value < self._low:
                self._low = value
            if self._high is None or value > self._high:
                self._high = value

    def unsettled(self, latest: Latest) -> list[Entry]:
        if self._value is None:
            return []
        until = latest.time if latest.ending is None else self._run.timeline.moments[latest.ending].clock
        return [Entry(self._since, until, Style.VALUE, self._moment, self._value)]

    def _words(self, entry: Entry) -> tuple[str, str]:
        text = self._readable(self._run.project.analysis.working_times.marked(self.element, entry.facts))
        exact = self._exact(entry.facts)
        return text or "(no text)", "" if exact == text else f"Exactly: {exact}"

    def _particulars(self, entry: Entry, merged: Sequence[Entry]) -> dict[str, Any]:
        bottom, top = as_float(self._low), as_float(self._high)
        if not bottom < top:
            return {}
        values = [other.facts for other in merged]
        low, high = ((as_float(value) - bottom) / (top - bottom) for value in (min(values), max(values)))
        return {"levels": (low, high)}


class StopwatchTrack(SlotTrack):
    """This track has a bar for each time that a stopwatch ran, and a point for each reset that lost some time."""

    def __init__(self, run: Run, context: Context, member: Element) -> None:
        super().__init__(run, Topic.STOPWATCH, member.name, member)
        self._stopwatch = context.stopwatches[member]
        self._is_accumulating = any(other.total == self._stopwatch.total for other in context.accumulating)
        self.slots = [self._stopwatch.total, self._stopwatch.open]
        self.calendar = run.project.analysis.calendar_counted_by(member)
        self._open: Entry | None = None

    def take(self, transaction: Transaction) -> None:
        moment, _, before, after = transaction
        stopwatch, at = self._stopwatch, time_of(transaction, self._run.timeline)
        if stopwatch.read(after, at) < stopwatch.read(before, at):
            self.points.add(Entry(at, at, Style.RESET, moment, before))
        if running := self._open:
            self.bars.add(replace(running, end=max(at, running.start)))
        self._open = None
        if after[stopwatch.open] is not None:
            start = (
                max(at, running.start if running else at) if self._is_accumulating else started(stopwatch, after, at)
            )
            self._open = Entry(start, start, Style.RUNNING, moment, after)

    def unsettled(self, latest: Latest) -> list[Entry]:
        return [replace(self._open, end=max(latest.time, self._open.start))] if self._open else []

    def _words(self, entry: Entry) -> tuple[str, str]:
        marked = self._run.project.analysis.working_times.marked
        first, last = (marked(self.element, self._stopwatch.read(entry.facts, at)) for at in (entry.start, entry.end))
        if entry.style is Style.RESET:
            return f"reset from {self._readable(last)}", f"Exactly: {self._exact(last)}"
        runs = len(self._stopwatch.starts(entry.facts, entry.start))
        text = self._readable(last) + " in all" * bool(first)
        unit = " of working time" if self.calendar else ""
        detail = f"It ran from {self._exact(first)} to {self._exact(last)}{unit}."
        return (text if runs == 1 else f"{text}, {runs:,} runs at once"), detail


def started(stopwatch: Stopwatch, values: Values, at: datetime) -> datetime:
    """Return when a stopwatch's only open run began, given the time of the transaction that opened it."""
    if isinstance(stopwatch, WorkingStopwatch) and stopwatch.working_time(at) == values[stopwatch.open]:
        return at  # While the calendar is closed, the stopwatch itself only knows the next opening.
    return stopwatch.starts(values, at)[0]
