"""This module lays out the timeline of a case. Positions are percentages, so it fits a screen of any width."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from bamstudio.dashboard.axis_ticks import time_ticks
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.display import readable
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.expressions.local_times import localized
from bamstudio.model import kinds
from bamstudio.runtime.instances import Instance
from bamstudio.service.web.pages.case_history import CaseHistory, CaseStep
from bamstudio.service.web.pages.rule_rounds import Mark, rule_marks

_MARGIN = 2.5
_MOST_EVENT_LANES, _MOST_VALUE_LANES = 30, 8
_SHORTEST, _LONGEST_WITH_HOURS = timedelta(minutes=1), timedelta(days=60)
_AXIS_CHARACTERS = {"wide": 100, "narrow": 46}


class Placed(NamedTuple):
    """This is a mark at its place on the axis. A point has no width."""

    style: str
    left: float
    width: float | None
    text: str
    detail: str
    step: int


class Lane(NamedTuple):
    """A lane is one row of a timeline."""

    name: str
    topic: str
    marks: list[Placed]


class Timeline(NamedTuple):
    """A timeline has lanes, the ticks of its axis for wide and for narrow screens, and perhaps the present."""

    lanes: list[Lane]
    ticks: dict[str, list[tuple[float, str]]]
    now: float | None

    @property
    def styles(self) -> set[str]:
        return {mark.style for lane in self.lanes for mark in lane.marks}


class _Axis(NamedTuple):
    """An axis turns the times of a period into positions."""

    start: datetime
    end: datetime
    zone: tzinfo

    def at(self, seconds: float) -> float:
        share = (seconds - self.start.timestamp()) / (self.end - self.start).total_seconds()
        return round(_MARGIN + (100 - 2 * _MARGIN) * min(max(share, 0), 1), 2)

    def lane(self, name: str, topic: str, marks: Sequence[Mark]) -> Lane:
        """Place the marks that lie in the period, with points on top of bars and violations on top of all."""
        placed = []
        for mark in sorted(marks, key=lambda mark: (mark.end is None, mark.style == "violated")):
            if mark.start <= self.end and (mark.end or mark.start) >= self.start:
                times = " to ".join(readable(localized(time, self.zone)) for time in (mark.start, mark.end) if time)
                left = self.at(mark.start.timestamp())
                width = round(self.at(mark.end.timestamp()) - left, 2) if mark.end else None
                placed.append(Placed(mark.style, left, width, mark.words, f"{mark.words}: {times}", mark.step))
        return Lane(name, topic, placed)


def timeline_of(instance: Instance, history: CaseHistory, now: datetime) -> Timeline | None:
    """Return the timeline of some steps. It leaves out the time for which a closed case is merely kept."""
    if not (steps := history.steps):
        return None
    rules = {rule: rule_marks(rule, instance, history, now) for rule in instance.context.rules.values()}
    times = [step.time for step in steps if step.is_event or step.changes or step.emitted] or [steps[0].time]
    times += (mark.end or mark.start for marks in rules.values() for mark in marks if mark.style != "limit")
    axis = _Axis(min(times), max(*times, min(times) + _SHORTEST), instance.context.element.model_zone)
    lanes = [
        axis.lane(rule.element.name, "rule", [*_closed_hours(rule.calendar, axis), *marks])
        for rule, marks in rules.items()
    ]
    alerts = [Mark("alert", step.clock, None, words, step.number) for step in steps for words in step.emitted]
    lanes += [axis.lane("Alerts", "alerts", alerts), *_event_lanes(steps, axis), *_value_lanes(instance, steps, axis)]
    first, last = axis.start.timestamp(), axis.end.timestamp()
    ticks = {
        screen: [(axis.at(at), label) for at, label in time_ticks(first, last, characters, axis.zone)]
        for screen, characters in _AXIS_CHARACTERS.items()
    }
    present = axis.at(now.timestamp()) if instance.is_active and now <= axis.end else None
    return Timeline([lane for lane in lanes if lane.marks], ticks, present)


def _event_lanes(steps: Sequence[CaseStep], axis: _Axis) -> Iterator[Lane]:
    marks: dict[str, list[Mark]] = {}
    for step in steps:
        if step.is_event:
            name = step.name if step.name in marks or len(marks) < _MOST_EVENT_LANES else "Other events"
            marks.setdefault(name, []).append(Mark("event", step.time, None, step.name, step.number))
    return (axis.lane(name, "event", own) for name, own in marks.items())


def _value_lanes(instance: Instance, steps: Sequence[CaseStep], axis: _Axis) -> list[Lane]:
    """Return lanes for the first values that changed after they were set. Times and stopwatches have none."""
    lanes = []
    for member in instance.context.columns.shown:
        changes = [(step, step.changes[member]) for step in steps if member in step.changes]
        is_time = any(isinstance(value, datetime | timedelta) for _, value in changes)
        if member.kind in (kinds.METRIC, kinds.COUNTER) and len(changes) > 1 and not is_time:
            ends = [*(step.time for step, _ in changes[1:]), axis.end]
            marks = [
                Mark("held", step.time, max(end, step.time), readable(value), step.number)
                for (step, value), end in zip(changes, ends, strict=True)
                if value is not None
            ]
            lanes.append(axis.lane(member.name, "held", marks))
    return lanes[:_MOST_VALUE_LANES]


def _closed_hours(calendar: Calendar | None, axis: _Axis) -> Iterator[Mark]:
    time = axis.start
    with suppress(*EVALUATION_ERRORS):  # The calendar does not cover those years.
        while calendar and time < axis.end and axis.end - axis.start < _LONGEST_WITH_HOURS:
            start, end, is_open = calendar.span_around(time)
            if not is_open and end > start:
                yield Mark("closed", start, end, "closed")
            time = end if end > time else time + timedelta(hours=1)
