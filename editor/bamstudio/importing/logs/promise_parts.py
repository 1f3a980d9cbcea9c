"""This module generates the elements that monitor a promise: its deadline, verdict, alert, KPIs and measures."""

from datetime import timedelta
from functools import cached_property

from bamstudio.expressions import lexical
from bamstudio.importing.logs.activity_parts import ActivityParts
from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import START, Early, Missing, Promise, WorkingWeek, activity_name
from bamstudio.importing.logs.promise_dashboard import PromiseFigures
from bamstudio.importing.nodes import literal, mapping, node
from bamstudio.model import kinds

ALERT_TYPE = "Deadline_Missed"
ALERT_FIELDS = {"case": "string", "activity": "string", "deadline": "dateTime"}


class PromiseParts:
    """This builder adds the elements for each promise to the model, and remembers their ids."""

    def __init__(self, parts: ModelParts, activities: ActivityParts, key: str, week: WorkingWeek) -> None:
        self._parts = parts
        self._activities = activities
        self._key = key
        self._week = week
        self.limits: dict[str, timedelta] = {}
        """This maps the id of each promise's parameter to its time limit."""
        self.verdicts: list[str] = []
        self.figures: list[PromiseFigures] = []

    def add(self, promise: Promise, name: str) -> None:
        parts, activities = self._parts, self._activities
        limit = self._add_limit(promise, name)
        start = activities.first_time(promise.after)
        due = parts.metric(f"deadline for {name}", "dateTime", mapping(self._deadline(promise, start, limit)))
        if promise.when_early is Early.MET:
            done = activities.first_time(promise.activity)
        else:
            done = activities.time_after(promise.after, promise.activity)
        taken_name = f"working time to {name}" if promise.in_working_time else f"time to {name}"
        taken = parts.metric(taken_name, "duration", mapping(self._time_taken(promise, start, done)))
        is_left_out = self._test_for_leaving_out(promise, name, start)
        overdue = self._add_overdue(name, due, done, is_left_out)
        alerts = parts.counter(f"alerts for {name}", overdue, is_hidden=True)
        choice = mapping(_verdict(promise, due, done, is_left_out, alerts))
        verdict = parts.metric(f"{name} in time", "string", choice, note=f"The limit is the parameter {limit}.")
        self.verdicts.append(verdict)
        self._add_alert(name, overdue, {"case": self._key, "activity": literal(promise.activity), "deadline": due})
        self._add_figures(name, verdict, taken, f"mean {taken_name}")

    def _add_limit(self, promise: Promise, name: str) -> str:
        note, value = f"From {activity_name(promise.after)}", lexical.to_text(promise.limit)
        limit = self._parts.add(kinds.PARAMETER, f"limit for {name}", note=note, type="xsd:duration", value=value)
        self.limits[limit] = promise.limit
        return limit

    def _deadline(self, promise: Promise, start: str, limit: str) -> str:
        if promise.in_working_time:
            return f"bs:add-working-time({start}, {limit}, {literal(self._calendar)})"
        return f"{start} + {limit}"

    def _time_taken(self, promise: Promise, start: str, done: str) -> str:
        duration = f"{done} - {start}"
        if promise.in_working_time:
            duration = f"bs:working-time({start}, {done}, {literal(self._calendar)})"
        return f"if ({done} ge {start}) then {duration} else ()"

    def _test_for_leaving_out(self, promise: Promise, name: str, start: str) -> str:
        """Return the condition that leaves out a case whose activity came too early, or "" if none is left out."""
        if promise.when_early is not Early.LEFT_OUT or promise.after == START:
            return ""
        source = node("onTrigger", ref=self._activities.occurrence(promise.activity))
        early = self._parts.trigger(f"{name} comes early", f"empty({start})", source)
        count = self._parts.counter(f"early {name}", early, is_hidden=True)
        return f"{count} gt 0"

    def _add_overdue(self, name: str, due: str, done: str, is_left_out: str) -> str:
        is_awaited = f"empty({done}) and not({is_left_out})" if is_left_out else f"empty({done})"
        time = f"if ({is_awaited}) then {due} + duration('PT0.000001S') else ()"
        note = "A microsecond late, so that the deadline itself is still in time."
        return self._parts.trigger(f"{name} is overdue", "", node(kinds.AT_DEADLINE.tag, expression=time), note=note)

    def _add_alert(self, name: str, trigger: str, values: dict[str, str]) -> None:
        assignments = node("assignments")
        emission = node("map", node("trigger", ref=trigger), node("outputValue", assignments))
        alert = self._parts.add(kinds.OUTBOUND, f"report {name} overdue", emission, extensionName=ALERT_TYPE)
        assignments.children += (
            node("assignment", leftValue=f"{alert}/extendedData/{field}", rightValue=value)
            for field, value in values.items()
        )

    def _add_figures(self, name: str, verdict: str, taken: str, mean_name: str) -> None:
        parts = self._parts
        is_met = node("bs:condition", expression=f"{verdict} = 'met'")
        is_decided = parts.where(verdict, "in", "'met'", "'missed'")
        share = parts.aggregate(f"share of {name} in time", "decimal", "bs:share", verdict, is_met, is_decided)
        missed = parts.count_where(f"{name} missed", verdict, verdict, "equals", "'missed'")
        pending = parts.count_where(f"{name} pending", verdict, verdict, "equals", "'pending'")
        mean = parts.aggregate(mean_name, "duration", "avg", taken)
        points = f"if ({verdict} = 'met') then 100 else if ({verdict} = 'missed') then 0 else ()"
        note = "Its mean is the percentage in time, for any group of cases."
        score = parts.metric(f"score for {name}", "integer", mapping(points), note=note, is_hidden=True)
        percent = parts.measure(f"percent {name} in time", "avg", score, displayName=f"% {name} in time")
        parts.measure(mean_name, "avg", taken)
        parts.dimension(f"{name} in time", verdict)
        self.figures.append(PromiseFigures(name, share, missed, pending, mean, percent))

    @cached_property
    def _calendar(self) -> str:
        week = self._week
        hours = node(kinds.OPENING_HOURS.tag, days=week.days, **{"from": week.opens}, to=week.closes)
        return self._parts.add(kinds.CALENDAR, "Office", hours, timezone=week.zone)


def _verdict(promise: Promise, due: str, done: str, is_left_out: str, alerts: str) -> str:
    outcomes = [
        (f"empty({due})", "()"),
        (is_left_out, "'came first'"),
        (f"exists({done}) and {done} le {due}", "'met'"),
        (f"exists({done})", "'missed'"),
        (f"{alerts} gt 0", "'missed'" if promise.when_missing is Missing.MISSED else "'never came'"),
    ]
    return "".join(f"if ({test}) then {outcome} else " for test, outcome in outcomes if test) + "'pending'"
