"""This module writes the model that an import plan asks for. It is an ordinary model that users can edit."""

from datetime import timedelta

from bamstudio.importing.logs.activity_parts import INBOUND, ActivityParts
from bamstudio.importing.logs.ending_parts import EndingParts
from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import ImportPlan, activity_name
from bamstudio.importing.logs.promise_parts import PromiseParts
from bamstudio.importing.logs.sample import EVENT_TYPE, Roles, Sample
from bamstudio.importing.logs.survey import Survey
from bamstudio.importing.nodes import mapping, node
from bamstudio.model import kinds

_LONG_DURATION = timedelta(days=2)


class CaseModel:
    """A case model is the generated monitor model that follows each case of a log."""

    def __init__(self, plan: ImportPlan, survey: Survey, sample: Sample, roles: Roles) -> None:
        self._plan = plan
        self._survey = survey
        self._sample = sample
        self._parts = parts = ModelParts(plan.name)
        self._key = self._add_inbound_and_key(self._field(roles.case))
        transition = self._field(roles.transition) if roles.transition else ""
        self._activities = ActivityParts(parts, self._field(roles.activity), transition)
        self.event_count = parts.counter("events", INBOUND)
        self.case_count = parts.aggregate("cases", "integer", "count", self._key)
        parts.dimension("start", self._activities.started)
        parts.measure("events", "sum", self.event_count)
        # Tables of cases have their columns in this order, so what explains a miss comes first.
        texts = {column: self._add_column(column) for column in plan.columns if column not in survey.numbers}
        self.promises = PromiseParts(parts, self._activities, plan, texts)
        for promise, name in zip(plan.promises, plan.promise_names, strict=True):
            self.promises.add(promise, name)
        ended = self._add_ending() if plan.ends else ""
        of_cases = {"bs:activity": self._field(roles.activity), "bs:lifecycle": transition, "bs:closedAt": ended}
        parts.of_context = {attribute: expression for attribute, expression in of_cases.items() if expression}
        self.duration = self._add_duration(ended) if plan.has_duration else ""
        self._add_measures()

    def text(self, zone: str) -> str:
        return self._parts.text("Follows each case of an event log, from whichever activity comes first.", zone)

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
        plan = self._plan
        ending = EndingParts(self._parts, self._activities, self._key, plan.ends, self._survey.follow_ups(plan.ends))
        if plan.days_open:
            ending.add_reopening()
            ending.add_follow_ups()
        ending.add_closing(plan.days_open, [added.rule for added in self.promises.added])
        return ending.ended

    def _add_duration(self, ended: str) -> str:
        parts, activities, name = self._parts, self._activities, "case duration"
        if ended:
            duration = parts.metric(name, "duration", f"{ended} - {activities.started}")
        else:
            duration = activities.time_so_far(name)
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
        for activity in plan.worked:
            name, total = f"mean working time of {activity_name(activity)}", self._activities.working_time(activity)
            parts.aggregate(name, "duration", "avg", total)
            parts.measure(name, "avg", total)
        for activity in plan.counted:
            name = f"count of {activity_name(activity)}"
            parts.measure(name, "sum", parts.counter(name, INBOUND, self._activities.happens(activity)))
        for column in (kept for kept in plan.kept_columns if kept in self._survey.numbers):
            self._add_column(column)
        parts.dimension("last activity", self._activities.last_activity)

    def _add_interval(self, first: str, second: str) -> None:
        name = f"time from {activity_name(first)} to {activity_name(second)}"
        duration = self._activities.time_between(name, first, second)
        self._parts.aggregate(f"mean {name}", "duration", "avg", duration)
        self._parts.measure(f"mean {name}", "avg", duration)

    def _add_column(self, column: str) -> str:
        parts, field, is_number = self._parts, self._field(column), column in self._survey.numbers
        has_value = f"exists({field})" if is_number else f"{field} != ''"
        value = parts.latest_value(f"last {column}", "decimal" if is_number else "string", field, has_value)
        if is_number:
            parts.aggregate(f"mean {column}", "decimal", "avg", value, displayName=f"mean of last {column}")
            parts.measure(f"sum of {column}", "sum", value, displayName=f"sum of last {column}")
        elif column in self._survey.labels:
            tables = (promise.limit_table for promise in self._plan.promises)
            sets_limit = any(table and table.column == column for table in tables)
            parts.dimension(column, value, is_charted=sets_limit or column in self._survey.columns.charted)
        return value
