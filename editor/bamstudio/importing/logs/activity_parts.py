"""This module generates the conditions that detect an activity, and the metrics that time it."""

from bamstudio.events.readers.tables.columns import COMPLETED, STARTED
from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import START, activity_name
from bamstudio.importing.nodes import literal, mapping, node
from bamstudio.model import kinds
from bamstudio.validation.rules import read_before_write

INBOUND = "step"
EVENT_TIME = f"{INBOUND}/predefinedData/creationTime"


class ActivityParts:
    """This builder writes the conditions that tell activities apart, and adds the metrics that time them."""

    def __init__(self, parts: ModelParts, activity_field: str, transition_field: str) -> None:
        """Add the metrics that every case has. With a `transition_field`, an activity happens when it is completed."""
        self._parts, self._activity_field, self._transition_field = parts, activity_field, transition_field
        self.any_happens = self._in_transition(f"{activity_field} != ''", COMPLETED)
        """This is the condition that the event completes some activity."""
        self.last_activity = parts.latest_value("last activity", "string", activity_field, self.any_happens)
        self.started = parts.metric("started", "dateTime", EVENT_TIME, keep="first")
        self._first_times = {START: self.started}

    def happens(self, activity: str) -> str:
        """Return the condition that the event completes this activity."""
        return self._in_transition(f"{self._activity_field} = {literal(activity)}", COMPLETED)

    def time_so_far(self, name: str) -> str:
        """Add a metric for the time from the case's start to its latest activity, and return its id."""
        time = f"if ({self.any_happens}) then {EVENT_TIME} - {self.started} else ()"
        return self._parts.metric(name, "duration", time, keep="highest")

    def time_between(self, name: str, first: str, second: str) -> str:
        """Add a metric for the time from the first `first` to the next `second`, and return its id."""
        if first not in self._first_times:
            self._first_times[first] = self._once(f"first {activity_name(first)}", "dateTime", first, EVENT_TIME)
        return self._once(name, "duration", second, f"{EVENT_TIME} - {self._first_times[first]}")

    def working_time(self, activity: str) -> str:
        """Add a metric that sums the times from each start of the activity to its completion, and return its id.

        A stopwatch would go on counting for an activity that is never completed.
        """
        parts, name, completes = self._parts, activity_name(activity), self.happens(activity)
        starts = self._in_transition(f"{self._activity_field} = {literal(activity)}", STARTED)
        # The sum stands first on purpose: it reads the start before the completion clears that.
        adding, attributes = node("map"), {"bs:keep": "sum", "bs:silence": read_before_write.CODE}
        total = parts.add(kinds.METRIC, f"working time of {name}", adding, type="xsd:duration", **attributes)
        since = parts.metric(
            f"{name} since",
            "dateTime",
            lambda since: f"if ({starts}) then {EVENT_TIME} else if ({completes}) then () else {since}",
            is_hidden=True,
        )
        adding.children = mapping(f"if ({completes}) then {EVENT_TIME} - {since} else ()").children
        return total

    def _once(self, name: str, type_: str, activity: str, value: str) -> str:
        return self._parts.metric(name, type_, f"if ({self.happens(activity)}) then {value} else ()", keep="first")

    def _in_transition(self, test: str, transition: str) -> str:
        return f"{test} and {self._transition_field} = {literal(transition)}" if self._transition_field else test
