"""This module generates the model elements that detect an activity and record its time."""

from collections.abc import Collection
from functools import cached_property

from bamstudio.events.readers.tables.columns import COMPLETED, STARTED
from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import START, activity_name
from bamstudio.importing.nodes import literal, mapping, node

INBOUND = "step"
_EVENT_TIME = f"{INBOUND}/predefinedData/creationTime"


class ActivityParts:
    """This builder adds an activity's trigger and time metrics to the model when they are first asked for."""

    def __init__(
        self, parts: ModelParts, activity_field: str, transition_field: str, promised: Collection[str]
    ) -> None:
        """Add the metrics that every case has. Tables show the times of `promised` activities, and hide others.

        With a `transition_field`, an activity happens only in the row that completes it.
        """
        self._parts, self._promised = parts, promised
        self._activity_field, self._transition_field = activity_field, transition_field
        self._happening = node("onEvent", ref=INBOUND)
        completion: tuple[str, ...] = ()
        if transition_field:
            completion = (self._transition("completion", COMPLETED),)
            self._happening = node("onTrigger", ref=completion[0])
        self.last_activity = parts.metric("last activity", "string", mapping(activity_field, *completion))
        started = parts.metric("started", "dateTime", mapping(f"if (empty(started)) then {_EVENT_TIME} else started"))
        note = "The time of the case's latest activity."
        latest = mapping(_EVENT_TIME, *completion)
        self.latest = parts.metric("latest", "dateTime", latest, note=note, is_hidden=bool(promised))
        self._first_times = {START: started}
        self._occurrences: dict[str, str] = {}

    def working_time(self, activity: str) -> str:
        """Add a metric that sums the times from each start of the activity to its completion, and return its id."""
        parts, name, completion = self._parts, activity_name(activity), self.occurrence(activity)
        test, source = f"{self._activity_field} = {literal(activity)}", node("onTrigger", ref=self._any_start)
        start, adding = parts.repeatable_trigger(f"start of {name}", test, source), node("map")
        total = parts.metric(f"working time of {name}", "duration", adding)
        # A trigger of its own clears the start, so that the sum has read it by then.
        end = parts.repeatable_trigger(f"end of {name}", "", node("onTrigger", ref=completion))
        maps = mapping(_EVENT_TIME, start), mapping("()", end)
        since = parts.metric(f"{name} since", "dateTime", *maps, is_hidden=True)
        spent = f"{self.latest} - {since}"
        value = f"if (empty({since})) then {total} else if (empty({total})) then {spent} else {total} + ({spent})"
        adding.children = mapping(value, completion).children
        return total

    @cached_property
    def _any_start(self) -> str:
        return self._transition("start of an activity", STARTED)

    def _transition(self, name: str, transition: str) -> str:
        test = f"{self._transition_field} = {literal(transition)}"
        return self._parts.repeatable_trigger(name, test, node("onEvent", ref=INBOUND))

    def test_for(self, activity: str) -> str:
        """Return the condition that the case's latest event is this activity."""
        return f"{self.last_activity} = {literal(activity)}"

    def occurrence(self, activity: str) -> str:
        """Return the id of the trigger that fires each time the activity occurs."""
        if activity not in self._occurrences:
            name, source = f"on {activity_name(activity)}", self._happening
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
