"""This module writes the model that an import plan asks for. It is an ordinary model that users can edit."""

from datetime import timedelta

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.importing.logs.activity_parts import INBOUND, ActivityParts
from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import START, ImportPlan, activity_name
from bamstudio.importing.logs.promise_dashboard import promise_dashboard
from bamstudio.importing.logs.promise_parts import PromiseParts
from bamstudio.importing.logs.sample import EVENT_TYPE, Roles, Sample
from bamstudio.importing.logs.survey import Survey
from bamstudio.importing.nodes import mapping, node
from bamstudio.model import kinds
from bamstudio.project.formats.dashboard_layout import Gadget

_MAX_FOLLOW_UP_KPIS = 12
_TESTS_IN_A_GROUP = 30
_LONG_DURATION = timedelta(days=2)


class CaseModel:
    """A case model is the generated monitor model that follows each case of a log, with its first dashboard."""

    def __init__(self, plan: ImportPlan, survey: Survey, sample: Sample, roles: Roles) -> None:
        self._plan = plan
        self._survey = survey
        self._sample = sample
        self._parts = parts = ModelParts(plan.name)
        self._groupings: dict[str, int] = {}
        self._key = self._add_inbound_and_key(self._field(roles.case))
        promised = {activity for promise in plan.promises for activity in (promise.activity, promise.after)}
        transition = self._field(roles.transition) if roles.transition else ""
        self._activities = ActivityParts(parts, self._field(roles.activity), transition, promised)
        self.event_count = parts.counter("events", INBOUND)
        self.case_count = parts.aggregate("cases", "integer", "count", self._key)
        self._start_dimension = parts.dimension("start", self._activities.first_time(START))
        parts.measure("events", "sum", self.event_count)
        # Tables of cases have their columns in this order, so what explains a miss comes first.
        self.promises = PromiseParts(parts, self._activities, self._key, plan.week)
        for promise, name in zip(plan.promises, plan.promise_names, strict=True):
            self.promises.add(promise, name)
        for column in (kept for kept in plan.kept_columns if kept not in survey.numbers):
            self._add_column(column)
        ended = self._add_ending() if plan.ends else ""
        self.duration = self._add_duration(ended or self._activities.latest) if plan.has_duration else ""
        if ended:
            self._add_closing(ended)
        self._add_measures()

    def text(self, zone: str) -> str:
        return self._parts.text("Follows each case of an event log, from whichever activity comes first.", zone)

    def dashboard(self) -> list[Gadget]:
        kpis = self._parts.shown_ids(kinds.KPI)
        return promise_dashboard(self.promises.figures, kpis, self._groupings, self._start_dimension)

    def _field(self, column: str) -> str:
        return f"{INBOUND}/extendedData/{self._sample.fields[column]}"

    def _add_inbound_and_key(self, case: str) -> str:
        self._parts.add(
            kinds.INBOUND,
            INBOUND,
            node("correlationPredicate", expression=f"{case} = case"),
            node("filter", expression=f"{case} != ''"),
            note="Any row of the log. Any activity can open a case.",
            extensionName=EVENT_TYPE,
            noCorrelationMatches="createNewContext",
            oneCorrelationMatch="deliverEvent",
        )
        return self._parts.add(kinds.METRIC, "case", mapping(case), type="xsd:string", isPartOfKey="true")

    def _add_ending(self) -> str:
        parts, activities = self._parts, self._activities
        follow_ups, last = self._survey.follow_ups(self._plan.ends), activities.last_activity
        is_end = _any_of(list(map(activities.test_for, self._plan.ends)))
        is_harmless = _any_of([*map(activities.test_for, follow_ups), f"empty({last}) or {last} = ''"])
        note = "A follow-up, or a row with no activity, leaves it as it is. Any other activity reopens the case."
        time = f"if ({is_end}) then {activities.latest} else if ({is_harmless}) then ended else ()"
        if len(time) > limits.EXPRESSION_CHARACTERS:
            counts = f"{len(self._plan.ends):,} ends and {len(follow_ups):,} follow-ups"
            raise InputError(f"A model cannot list {counts}. Check the activity column, or choose other ends.")
        ended = parts.metric("ended", "dateTime", mapping(time), note=note)
        parts.count_where("open cases", self._key, ended, "isNull")
        if self._plan.days_open:
            self._add_reopening(ended)
            for activity in follow_ups[:_MAX_FOLLOW_UP_KPIS]:
                self._add_follow_up(activity, ended)
        return ended

    def _add_reopening(self, ended: str) -> None:
        parts, update = self._parts, node("onValueChange", ref=ended)
        is_ended = parts.repeatable_trigger("is ended", f"exists({ended})", update)
        endings = parts.counter("endings", is_ended, is_hidden=True)
        is_reopened = parts.trigger("is reopened", f"{endings} gt 0 and empty({ended})", update)
        parts.count_where("reopened cases", self._key, parts.counter("reopenings", is_reopened), "greaterThan", "0")

    def _add_follow_up(self, activity: str, ended: str) -> None:
        parts, name = self._parts, f"{activity_name(activity)} after the end"
        source = node("onTrigger", ref=self._activities.occurrence(activity))
        count = parts.counter(f"count of {name}", parts.repeatable_trigger(name, f"exists({ended})", source))
        parts.count_where(f"cases with {name}", self._key, count, "greaterThan", "0")

    def _add_closing(self, ended: str) -> None:
        parts, days = self._parts, lexical.to_text(timedelta(days=self._plan.days_open))
        note = "After a case has ended. A later event starts a new case."
        kept_open = parts.add(kinds.PARAMETER, "time kept open", note=note, type="xsd:duration", value=days)
        due, note = f"{ended} + {kept_open}", ""
        if is_settled := " and ".join(f"not({verdict} = 'pending')" for verdict in self.promises.verdicts):
            due, note = f"if ({is_settled}) then {due} else ()", "It waits for the promises that are still pending."
        parts.trigger("is closed", "", node(kinds.AT_DEADLINE.tag, expression=due), note=note, terminateContext="true")

    def _add_duration(self, end: str) -> str:
        parts, started = self._parts, self._activities.first_time(START)
        duration = parts.metric("case duration", "duration", mapping(f"{end} - {started}"))
        if self._survey.mean_duration < _LONG_DURATION:
            parts.aggregate("mean duration", "duration", "avg", duration)
        else:
            mean = parts.aggregate("mean duration", "duration", "avg", duration, hideFromDashboards="true")
            formula = node(kinds.CALCULATION.tag, node("kpiCalculation", expression=f"{mean} div duration('P1D')"))
            parts.add(kinds.KPI, "mean duration in days", formula, type="xsd:decimal", decimalPrecision="1")
        parts.aggregate("median duration", "duration", "median", duration)
        parts.measure("mean duration", "avg", duration)
        return duration

    def _add_measures(self) -> None:
        parts, plan = self._parts, self._plan
        for first, second in plan.intervals:
            self._add_interval(first, second)
        promised = (promise.activity for promise in plan.promises if self._survey.starts[promise.activity])
        for activity in dict.fromkeys((*promised, *plan.worked)):
            name, total = f"mean working time of {activity_name(activity)}", self._activities.working_time(activity)
            parts.aggregate(name, "duration", "avg", total)
            parts.measure(name, "avg", total)
        for activity in plan.counted:
            name = f"count of {activity_name(activity)}"
            parts.measure(name, "sum", parts.counter(name, self._activities.occurrence(activity)))
        for column in (kept for kept in plan.kept_columns if kept in self._survey.numbers):
            self._add_column(column)
        parts.dimension("last activity", self._activities.last_activity)

    def _add_interval(self, first: str, second: str) -> None:
        name = f"time from {activity_name(first)} to {activity_name(second)}"
        end, start = self._activities.time_after(first, second), self._activities.first_time(first)
        duration = self._parts.metric(name, "duration", mapping(f"{end} - {start}"))
        self._parts.aggregate(f"mean {name}", "duration", "avg", duration)
        self._parts.measure(f"mean {name}", "avg", duration)

    def _add_column(self, column: str) -> None:
        parts, field, is_number = self._parts, self._field(column), column in self._survey.numbers
        has_value = f"exists({field})" if is_number else f"{field} != ''"
        gives = parts.repeatable_trigger(f"{column} is given", has_value, node("onEvent", ref=INBOUND))
        value = parts.metric(f"last {column}", "decimal" if is_number else "string", mapping(field, gives))
        if is_number:
            parts.aggregate(f"mean {column}", "decimal", "avg", value, displayName=f"mean of last {column}")
            parts.measure(f"sum of {column}", "sum", value, displayName=f"sum of last {column}")
        elif column in self._survey.labels:
            self._groupings[parts.dimension(column, value)] = self._sample.cells(column).n_unique()


def _any_of(tests: list[str]) -> str:
    """Join tests with `or`. Many are put in groups, since each `or` is a level of nesting."""
    if len(tests) <= _TESTS_IN_A_GROUP:
        return " or ".join(tests)
    starts = range(0, len(tests), _TESTS_IN_A_GROUP)
    return _any_of([f"({_any_of(tests[start : start + _TESTS_IN_A_GROUP])})" for start in starts])
