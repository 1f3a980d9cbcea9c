"""This module has the tracks of what occurs at an instance: events, firings, alerts, failures and child instances."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import msgspec

from bamstudio.events.display import flat_fields
from bamstudio.events.event import Event
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.model import kinds, rule_kinds
from bamstudio.runtime.instances import Instance
from bamstudio.simulator.followed import reference_to
from bamstudio.simulator.lanes.data import Lane, Period, Style, Topic
from bamstudio.simulator.lanes.series import Entry
from bamstudio.simulator.lanes.track import Latest, Track
from bamstudio.simulator.run import Run
from bamstudio.simulator.trace_text import alert_details

_MOST_FIELDS = 14
_RULE_ALERTS = {
    rule_kinds.VIOLATED_ALERT: (Style.ALERT, "violated"),
    rule_kinds.AT_RISK_ALERT: (Style.WARNED, "at risk"),
    rule_kinds.CLEARED_ALERT: (Style.CLEARED, "cleared"),
}


class EventTrack(Track):
    """This track has a point for each delivered event, at the event's own time."""

    def add(self, event: Event, moment: int, text: str = "") -> None:
        clock = self._run.timeline.moments[moment].clock
        time = event.time or clock
        self.points.add(Entry(time, time, Style.LATE_EVENT if time < clock else Style.EVENT, moment, (event, text)))

    def _words(self, entry: Entry) -> tuple[str, str]:
        event, text = entry.facts
        filled = ((name, value) for name, value in flat_fields(event.data) if value is not None)
        lines = [f"{name}: {self._exact(value)}" for name, value in islice(filled, _MOST_FIELDS + 1)]
        lines[_MOST_FIELDS:] = ["…"] * (len(lines) > _MOST_FIELDS)
        if entry.style is Style.LATE_EVENT:
            clock = self._clock(entry)
            text = ", ".join(filter(None, (text, f"delivered {readable(clock - entry.start)} late")))
            lines.insert(0, f"It was delivered at {self._readable(clock)}.")
        return text, "\n".join(lines)

    def _particulars(self, entry: Entry, merged: Sequence[Entry]) -> dict[str, Any]:
        is_late = len(merged) == 1 and entry.style is Style.LATE_EVENT
        return {"delivered": localized(self._clock(entry), self._zone)} if is_late else {}

    def _clock(self, entry: Entry) -> datetime:
        assert entry.moment is not None
        return self._run.timeline.moments[entry.moment].clock


class ChildTrack(EventTrack):
    """This track has a bar for the life of a descendant, and a point for each event that was delivered to it."""

    def __init__(self, run: Run, child: Instance) -> None:
        element = child.context.element
        own_key = localized(child.key[len(child.key) - len(child.context.key_slots) :], element.model_zone)
        super().__init__(run, Topic.CHILD, f"{element.name} {', '.join(map(readable, own_key))}", element)
        self._child, self.created = reference_to(child), child.created
        self.ended: datetime | None = None
        self.violated: list[str] = []
        """These are the names of the rules that the descendant has violated."""
        self._creation = run.timeline.history.moments_of(child.number)[0]

    def follow(self, child: Instance) -> None:
        """Take how the descendant stands at the end of the run."""
        self.ended = child.ended
        self.violated = [element.name for element, rule in child.context.rules.items() if child.values[rule.violations]]

    def unsettled(self, latest: Latest) -> list[Entry]:
        return [Entry(self.created, max(self.ended or latest.time, self.created), Style.LIFE, self._creation)]

    def lane(self, period: Period, columns: int, latest: Latest) -> Lane:
        lane = super().lane(period, columns, latest._replace(ending=self._creation) if self.ended else latest)
        return msgspec.structs.replace(lane, child=self._child, verdict=rule_kinds.VIOLATED if self.violated else "")

    def _words(self, entry: Entry) -> tuple[str, str]:
        if entry.style is not Style.LIFE:
            return super()._words(entry)
        length = readable(entry.end - entry.start)
        text = f"ended after {length}" if self.ended else f"active for {length}"
        return text, "\n".join(f"It violates {name}." for name in self.violated)


class FiringTrack(Track):
    """This track has a point for each time that a trigger fired or an agent ran."""

    def add(self, time: datetime, moment: int) -> None:
        self.points.add(Entry(time, time, Style.FIRED, moment))

    def _words(self, entry: Entry) -> tuple[str, str]:
        return "", "It fired." if self.element and self.element.kind is kinds.TRIGGER else "It ran."


class AlertTrack(Track):
    """This track has a point for each event that an outbound event emitted, or for each alert of the rules."""

    def add(self, number: int, text: str = "") -> None:
        moment, alert = self._run.timeline.alerts[number]
        style, state = (Style.ALERT, "") if self.element else _RULE_ALERTS[alert.type or ""]
        time = alert.time or self._run.timeline.moments[moment].clock
        self.points.add(Entry(time, time, style, moment, (number, f"{text} {state}".strip())))

    def _words(self, entry: Entry) -> tuple[str, str]:
        number, text = entry.facts
        alert = self._run.project.analysis.working_times.marked_alert(self._run.timeline.alerts[number][1])
        return text, alert_details(alert.type, localized(alert.data, self._zone))

    def _particulars(self, entry: Entry, merged: Sequence[Entry]) -> dict[str, Any]:
        return {"alert": entry.facts[0]}


class FailureTrack(Track):
    """This track has a point for each event or timer that failed at the instance, and whose changes were undone."""

    def add(self, moment: int, event: Event | None, reason: str) -> None:
        time = (event and event.time) or self._run.timeline.moments[moment].clock
        self.points.add(Entry(time, time, Style.FAILED, moment, (event, reason)))

    def _words(self, entry: Entry) -> tuple[str, str]:
        event, reason = entry.facts
        return f"{self._run.name_of(event) if event else 'A timer'} failed", reason
