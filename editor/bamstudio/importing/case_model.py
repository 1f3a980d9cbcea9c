"""Writes the model that a plan asks for. It is an ordinary one, to be read and changed like any other."""

from datetime import timedelta
from functools import cached_property

from bamstudio.expressions import lexical
from bamstudio.importing.log_columns import EVENT_TYPE, Roles, Sample
from bamstudio.importing.model_parts import ModelParts, literal, mapping, node
from bamstudio.importing.plan import START, Early, Missing, Plan, Promise, activity_name
from bamstudio.importing.promise_dashboard import PromiseFigures, promise_dashboard
from bamstudio.importing.survey import Survey
from bamstudio.model import kinds
from bamstudio.project.dashboards import Gadget

ALERT_TYPE = "Deadline_Missed"
_INBOUND = "step"
_LONG = timedelta(days=2)
_REPEATABLE = {"isRepeatable": "true"}


class CaseModel:
    def __init__(self, plan: Plan, survey: Survey, sample: Sample, roles: Roles) -> None:
        self._plan = plan
        self._survey = survey
        self._sample = sample
        self._parts = ModelParts(plan.name)
        self._occurrences: dict[str, str] = {}
        self._first_times: dict[str, str] = {}
        self._promise_figures: list[PromiseFigures] = []
        self._groupings: dict[str, int] = {}
        self.limits: dict[str, timedelta] = {}
        """By the id of its parameter."""
        self._add_basics(roles)
        # Tables of cases have their columns in this order, so what explains a miss comes first.
        self.verdicts = list(map(self._add_promise, plan.promises, plan.promise_names))
        for column in (each for each in plan.kept_columns if each not in survey.numbers):
            self._add_column(column)
        ended = self._add_ending() if plan.ends else ""
        self.duration = self._add_duration(ended or self._latest) if plan.has_duration else ""
        if ended:
            self._add_closing(ended)
        for each in plan.intervals:
            self._add_interval(*each)
        for activity in plan.counted:
            name = f"count of {activity_name(activity)}"
            self._parts.measure(name, "sum", self._parts.counter(name, self._occurrence(activity)))
        for column in (each for each in plan.kept_columns if each in survey.numbers):
            self._add_column(column)
        self._parts.dimension("last activity", self._activity)

    def text(self, zone: str) -> str:
        return self._parts.text("Follows each case of an event log, from whichever activity comes first.", zone)

    def dashboard(self) -> list[Gadget]:
        kpis = self._parts.shown_ids(kinds.KPI)
        return promise_dashboard(self._promise_figures, kpis, self._groupings, self._start_dimension)

    def _field(self, column: str) -> str:
        return f"{_INBOUND}/extendedData/{self._sample.fields[column]}"

    def _add_basics(self, roles: Roles) -> None:
        parts, case, time = self._parts, self._field(roles.case), f"{_INBOUND}/predefinedData/creationTime"
        tests = node("correlationPredicate", expression=f"{case} = case"), node("filter", expression=f"{case} != ''")
        policies = {"noCorrelationMatches": "createNewContext", "oneCorrelationMatch": "deliverEvent"}
        parts.add(
            kinds.INBOUND,
            _INBOUND,
            *tests,
            note="Any row of the log. Any activity can open a case.",
            extensionName=EVENT_TYPE,
            **policies,
        )
        self._key = parts.add(kinds.METRIC, "case", mapping(case), type="xsd:string", isPartOfKey="true")
        self._activity = parts.metric("last activity", "string", mapping(self._field(roles.activity)))
        self._first_times[START] = parts.metric(
            "started", "dateTime", mapping(f"if (empty(started)) then {time} else started")
        )
        self._latest = parts.metric(
            "latest",
            "dateTime",
            mapping(time),
            note="The time of the case's latest event.",
            is_hidden=bool(self._plan.promises),
        )
        self.event_count = parts.counter("events", _INBOUND)
        self.case_count = parts.aggregate("cases", "integer", "count", self._key)
        self._start_dimension = parts.dimension("start", self._first_times[START])
        parts.measure("events", "sum", self.event_count)

    def _add_ending(self) -> str:
        parts = self._parts
        is_end = " or ".join(f"{self._activity} = {literal(each)}" for each in self._plan.ends)
        follow_ups = self._survey.follow_ups(self._plan.ends)
        is_harmless = " or ".join(
            [*(f"{self._activity} = {literal(each)}" for each in follow_ups), f"not({self._activity} != '')"]
        )
        note = "A follow-up, or a row with no activity, leaves it as it is. Any other activity reopens the case."
        time = f"if ({is_end}) then {self._latest} else if ({is_harmless}) then ended else ()"
        ended = parts.metric("ended", "dateTime", mapping(time), note=note)
        parts.aggregate("open cases", "integer", "count", self._key, parts.where(ended, "isNull"))
        if self._plan.days_open:
            update = node("onValueChange", ref=ended)
            endings = parts.counter(
                "endings", parts.trigger("is ended", f"exists({ended})", update, **_REPEATABLE), is_hidden=True
            )
            reopenings = parts.counter(
                "reopenings", parts.trigger("is reopened", f"{endings} gt 0 and empty({ended})", update)
            )
            parts.aggregate(
                "reopened cases", "integer", "count", self._key, parts.where(reopenings, "greaterThan", "0")
            )
            for activity in follow_ups:
                self._add_follow_up(activity, ended)
        return ended

    def _add_follow_up(self, activity: str, ended: str) -> None:
        parts, name = self._parts, f"{activity_name(activity)} after the end"
        source = node("onTrigger", ref=self._occurrence(activity))
        count = parts.counter(f"count of {name}", parts.trigger(name, f"exists({ended})", source, **_REPEATABLE))
        parts.aggregate(f"cases with {name}", "integer", "count", self._key, parts.where(count, "greaterThan", "0"))

    def _add_closing(self, ended: str) -> None:
        parts, days = self._parts, lexical.to_text(timedelta(days=self._plan.days_open))
        note = "After a case has ended. A later event starts a new case."
        due = f"{ended} + {parts.add(kinds.PARAMETER, 'time kept open', note=note, type='xsd:duration', value=days)}"
        is_settled = " and ".join(f"not({each} = 'pending')" for each in self.verdicts)
        deadline = node(
            kinds.AT_DEADLINE.tag, expression=f"if ({is_settled}) then {due} else ()" if is_settled else due
        )
        note = "It waits for the promises that are still pending." * bool(is_settled)
        parts.trigger("is closed", "", deadline, note=note, terminateContext="true")

    def _add_duration(self, end: str) -> str:
        parts, is_long = self._parts, self._survey.mean_duration >= _LONG
        duration = parts.metric("case duration", "duration", mapping(f"{end} - {self._first_times[START]}"))
        mean = parts.aggregate(
            "mean duration", "duration", "avg", duration, **{"hideFromDashboards": "true"} if is_long else {}
        )
        if is_long:
            formula = node(kinds.CALCULATION.tag, node("kpiCalculation", expression=f"{mean} div duration('P1D')"))
            parts.add(kinds.KPI, "mean duration in days", formula, type="xsd:decimal", decimalPrecision="1")
        parts.aggregate("median duration", "duration", "median", duration)
        parts.measure("mean duration", "avg", duration)
        return duration

    def _add_interval(self, first: str, second: str) -> None:
        name = f"time from {activity_name(first)} to {activity_name(second)}"
        length = self._parts.metric(
            name, "duration", mapping(f"{self._time_after(first, second)} - {self._first_time(first)}")
        )
        self._parts.aggregate(f"mean {name}", "duration", "avg", length)
        self._parts.measure(f"mean {name}", "avg", length)

    def _add_column(self, column: str) -> None:
        parts, field, is_number = self._parts, self._field(column), column in self._survey.numbers
        has_value = f"exists({field})" if is_number else f"{field} != ''"
        gives = parts.trigger(f"{column} is given", has_value, node("onEvent", ref=_INBOUND), **_REPEATABLE)
        value = parts.metric(f"last {column}", "decimal" if is_number else "string", mapping(field, gives))
        if is_number:
            parts.aggregate(f"mean {column}", "decimal", "avg", value, displayName=f"mean of last {column}")
            parts.measure(f"sum of {column}", "sum", value, displayName=f"sum of last {column}")
        elif column in self._survey.labels:
            self._groupings[parts.dimension(column, value)] = len(set(self._sample.values(column)))

    def _add_promise(self, promise: Promise, b: str) -> str:
        parts = self._parts
        limit = parts.add(
            kinds.PARAMETER,
            f"limit for {b}",
            note=f"From {activity_name(promise.after)}",
            type="xsd:duration",
            value=lexical.to_text(promise.limit),
        )
        self.limits[limit] = promise.limit
        start = self._first_time(promise.after)
        time = (
            f"bs:add-working-time({start}, {limit}, {literal(self._calendar)})"
            if promise.in_working_time
            else f"{start} + {limit}"
        )
        due = parts.metric(f"deadline for {b}", "dateTime", mapping(time))
        done = (
            self._first_time(promise.activity)
            if promise.when_early is Early.MET
            else self._time_after(promise.after, promise.activity)
        )
        taken_name = f"{'working ' * promise.in_working_time}time to {b}"
        taken = parts.metric(taken_name, "duration", mapping(self._time_taken(promise, start, done)))
        is_left_out = ""
        if promise.when_early is Early.LEFT_OUT and promise.after != START:
            early = parts.trigger(
                f"{b} comes early", f"empty({start})", node("onTrigger", ref=self._occurrence(promise.activity))
            )
            is_left_out = f"{parts.counter(f'early {b}', early, is_hidden=True)} gt 0"
        is_awaited = f"empty({done})" + f" and not({is_left_out})" * bool(is_left_out)
        deadline = node(
            kinds.AT_DEADLINE.tag, expression=f"if ({is_awaited}) then {due} + duration('PT0.000001S') else ()"
        )
        overdue = parts.trigger(
            f"{b} is overdue", "", deadline, note="A microsecond late, so that the deadline itself is still in time."
        )
        outcomes = [
            (f"empty({due})", "()"),
            *[(is_left_out, "'came first'")] * bool(is_left_out),
            (f"exists({done}) and {done} le {due}", "'met'"),
            (f"exists({done})", "'missed'"),
            (
                f"{parts.counter(f'alerts for {b}', overdue, is_hidden=True)} gt 0",
                "'missed'" if promise.when_missing is Missing.MISSED else "'never came'",
            ),
        ]
        choice = "".join(f"if ({test}) then {outcome} else " for test, outcome in outcomes) + "'pending'"
        verdict = parts.metric(f"{b} in time", "string", mapping(choice), note=f"The limit is the parameter {limit}.")
        self._add_alert(b, overdue, {"case": self._key, "activity": literal(promise.activity), "deadline": due})
        self._add_promise_figures(b, verdict, taken, f"mean {taken_name}")
        return verdict

    def _time_taken(self, promise: Promise, start: str, done: str) -> str:
        length = f"{done} - {start}"
        if promise.in_working_time:
            length = f"bs:working-time({start}, {done}, {literal(self._calendar)})"
        return f"if ({done} ge {start}) then {length} else ()"

    def _add_promise_figures(self, b: str, verdict: str, taken: str, mean_name: str) -> None:
        parts = self._parts
        is_met, is_decided = (
            node("bs:condition", expression=f"{verdict} = 'met'"),
            parts.where(verdict, "in", "'met'", "'missed'"),
        )
        share = parts.aggregate(f"share of {b} in time", "decimal", "bs:share", verdict, is_met, is_decided)
        missed, pending = (
            parts.aggregate(f"{b} {each}", "integer", "count", verdict, parts.where(verdict, "equals", literal(each)))
            for each in ("missed", "pending")
        )
        mean = parts.aggregate(mean_name, "duration", "avg", taken)
        points = f"if ({verdict} = 'met') then 100 else if ({verdict} = 'missed') then 0 else ()"
        note = "Its mean is the percentage in time, for any group of cases."
        score = parts.metric(f"score for {b}", "integer", mapping(points), note=note, is_hidden=True)
        percent = parts.measure(f"percent {b} in time", "avg", score, displayName=f"% {b} in time")
        parts.measure(mean_name, "avg", taken)
        parts.dimension(f"{b} in time", verdict)
        self._promise_figures.append(PromiseFigures(b, share, missed, pending, mean, percent))

    def _add_alert(self, about: str, trigger: str, values: dict[str, str]) -> None:
        assignments = node("assignments")
        emission = node("map", node("trigger", ref=trigger), node("outputValue", assignments))
        alert = self._parts.add(kinds.OUTBOUND, f"report {about} overdue", emission, extensionName=ALERT_TYPE)
        assignments.children += (
            node("assignment", leftValue=f"{alert}/extendedData/{field}", rightValue=value)
            for field, value in values.items()
        )

    @cached_property
    def _calendar(self) -> str:
        week = self._plan.week
        hours = node(kinds.OPENING_HOURS.tag, days=week.days, **{"from": week.opens}, to=week.closes)
        return self._parts.add(kinds.CALENDAR, "Office", hours, timezone=week.zone)

    def _occurrence(self, activity: str) -> str:
        if activity not in self._occurrences:
            test, source = f"{self._activity} = {literal(activity)}", node("onEvent", ref=_INBOUND)
            self._occurrences[activity] = self._parts.trigger(
                f"on {activity_name(activity)}", test, source, **_REPEATABLE
            )
        return self._occurrences[activity]

    def _first_time(self, activity: str) -> str:
        if activity not in self._first_times:
            self._first_times[activity] = self._once(f"first {activity_name(activity)}", activity, "")
        return self._first_times[activity]

    def _time_after(self, first: str, second: str) -> str:
        if first == START:
            return self._first_time(second)
        return self._once(
            f"first {activity_name(second)} after {activity_name(first)}", second, f"exists({self._first_time(first)})"
        )

    def _once(self, name: str, activity: str, condition: str) -> str:
        """The time at which the activity first occurs while the condition holds."""
        is_promised = any(activity in (each.activity, each.after) for each in self._plan.promises)
        written = node("map")  # It has to name its own metric, whose id is not known yet.
        metric = self._parts.metric(name, "dateTime", written, is_hidden=not is_promised)
        test = f"empty({metric})" + f" and {condition}" * bool(condition)
        written.children = mapping(
            f"if ({test}) then {self._latest} else {metric}", self._occurrence(activity)
        ).children
        return metric
