"""This module generates the model elements that detect an activity and record its time."""

from collections.abc import Collection

from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import START, activity_name
from bamstudio.importing.nodes import literal, mapping, node

INBOUND = "step"
_EVENT_TIME = f"{INBOUND}/predefinedData/creationTime"


class ActivityParts:
    """This builder adds an activity's trigger and time metrics to the model when they are first asked for."""

    def __init__(self, parts: ModelParts, activity_field: str, promised: Collection[str]) -> None:
        """Add the metrics that every case has. Tables show the times of `promised` activities, and hide others."""
        self._parts = parts
        self._promised = promised
        self.last_activity = parts.metric("last activity", "string", mapping(activity_field))
        started = parts.metric("started", "dateTime", mapping(f"if (empty(started)) then {_EVENT_TIME} else started"))
        note = "The time of the case's latest event."
        self.latest = parts.metric("latest", "dateTime", mapping(_EVENT_TIME), note=note, is_hidden=bool(promised))
        self._first_times = {START: started}
        self._occurrences: dict[str, str] = {}

    def test_for(self, activity: str) -> str:
        """Return the condition that the case's latest event is this activity."""
        return f"{self.last_activity} = {literal(activity)}"

    def occurrence(self, activity: str) -> str:
        """Return the id of the trigger that fires each time the activity occurs."""
        if activity not in self._occurrences:
            name, source = f"on {activity_name(activity)}", node("onEvent", ref=INBOUND)
            self._occurrences[activity] = self._parts.repeatable_trigger(name, self.test_for(activity), source)
        return self._occurrences[activity]

    def first_time(self, activity: str) -> str:
        """Return the id of the metric that holds the time at which the activity first occurred."""
        if activity not in self._first_times:
            self._first_times[activity] = self._once(f"first {activity_name(activity)}", activity, "")
        return self._first_times[activity]

    def time_after(self, first: str, second: str) -> str:
        """Return the id of the metric that holds the first time of `second` after `first` has occurred."""
        if first == START:
            return self.first_time(second)
        name = f"first {activity_name(second)} after {activity_name(first)}"
        return self._once(name, second, f"exists({self.first_time(first)})")

    def _once(self, name: str, activity: str, condition: str) -> str:
        """Add a metric for the first time that the activity occurs while the condition holds, and return its id."""
        written = node("map")  # It has to name its own metric, whose id is not known yet.
        metric = self._parts.metric(name, "dateTime", written, is_hidden=activity not in self._promised)
        test = f"empty({metric}) and {condition}" if condition else f"empty({metric})"
        value = f"if ({test}) then {self.latest} else {metric}"
        written.children = mapping(value, self.occurrence(activity)).children
        return metric
