"""This module generates the rule of each promise, with its parameters, KPIs and measures."""

from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from bamstudio import limits
from bamstudio.document.rewriting import NewNode
from bamstudio.errors import InputError
from bamstudio.importing.logs.activity_parts import INBOUND, ActivityParts
from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import LATEST_ACTIVITY, START, Early, ImportPlan, Missing, Promise, activity_name
from bamstudio.importing.nodes import is_any_of, literal, node
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.metamodel import Kind
from bamstudio.model.public_holidays import public_holidays
from bamstudio.model.rule_kinds import MET, PENDING, VIOLATED

_ROLES_IF_EARLY = {Early.MET: rule_kinds.UNTIL, Early.LEFT_OUT: rule_kinds.CANCELLED_BY}


class AddedPromise(NamedTuple):
    """This record holds the name of a promise, and the id of its rule."""

    name: str
    rule: str


class PromiseParts:
    """This builder adds each promise to the model as one rule."""

    def __init__(
        self, parts: ModelParts, activities: ActivityParts, plan: ImportPlan, metrics: Mapping[str, str]
    ) -> None:
        """Prepare to add promises. `metrics` has the id of each column's metric."""
        self._parts, self._activities, self._week = parts, activities, plan.week
        self._metrics = {**metrics, LATEST_ACTIVITY: activities.last_activity}
        self.limits: dict[str, timedelta] = {}
        """This maps the id of each parameter to its time limit."""
        self.added: list[AddedPromise] = []

    def add(self, promise: Promise, name: str) -> None:
        roles = [self._role(rule_kinds.FROM, promise.after)] if promise.after != START else []
        roles.append(self._role(rule_kinds.UNTIL, promise.activity))
        if promise.is_settled_by_early_activity:
            roles.append(early := node(_ROLES_IF_EARLY[promise.when_early].tag))
        pause = promise.pause and is_any_of(self._metrics[promise.pause.column], promise.pause.values)
        within = self._limit(promise, name)
        if max(len(within), len(pause or "")) > limits.EXPRESSION_CHARACTERS:
            raise InputError(f"The promise about {name} lists more values than a model can hold. Choose fewer.")
        rule = self._parts.add(
            rule_kinds.PROMISE,
            f"{name} in time",
            *roles,
            node("bs:pausedWhile", expression=pause) if pause else None,
            within=within,
            calendar=self._calendar if promise.in_working_time else None,
        )
        if promise.is_settled_by_early_activity:
            early.attributes["ref"] = self._add_early_trigger(promise, name, rule)
        self._add_figures(promise, name, rule)
        self.added.append(AddedPromise(name, rule))

    def _role(self, kind: Kind, activity: str) -> NewNode:
        return node(kind.tag, ref=INBOUND, **{"if": self._activities.happens(activity)})

    def _limit(self, promise: Promise, name: str) -> str:
        """Add a parameter for each of the promise's limits, and return the expression that chooses among them."""
        usual = self._add_limit(promise, f"limit for {name}", promise.limit)
        if not (table := promise.limit_table):
            return usual
        choices = (
            f"if ({self._metrics[table.column]} = {literal(value)}) "
            f"then {self._add_limit(promise, f'limit for {name} if {value}', limit)} else "
            for value, limit in table.limits
        )
        return "".join(choices) + usual

    def _add_limit(self, promise: Promise, name: str, limit: timedelta) -> str:
        note = f"From {activity_name(promise.after)}" + ", in working time" * promise.in_working_time
        parameter = self._parts.duration_parameter(name, limit, note)
        self.limits[parameter] = limit
        return parameter

    def _add_early_trigger(self, promise: Promise, name: str, rule: str) -> str:
        """Add the trigger that closes the round as soon as it has opened, if the activity has come before."""
        is_early = f"{self._activities.happens(promise.activity)} and {rule}/rounds = 0"
        count = self._parts.counter(f"early {name}", INBOUND, is_early, is_hidden=True)
        time = f"if ({count} gt 0 and {rule}/rounds gt 0) then {self._activities.started} else ()"
        note = f"It fires right after {activity_name(promise.after)}, since no event can open a round and close it too."
        return self._parts.deadline(f"{name} came first", time, note)

    def _add_figures(self, promise: Promise, name: str, rule: str) -> None:
        parts, verdict, took = self._parts, f"{rule}/verdict", f"{rule}/took"
        is_met = node("bs:condition", expression=f"{verdict} = {literal(MET)}")
        leaves_out = promise.when_missing is Missing.LEFT_OUT
        has_come = [parts.where(took, "isNotNull")] if leaves_out else []
        is_decided, is_missed = (
            parts.where(verdict, "in", literal(MET), literal(VIOLATED)),
            parts.where(verdict, "equals", literal(VIOLATED)),
        )
        share_name = f"share of {name} in time"
        parts.aggregate(share_name, "decimal", "bs:share", verdict, is_met, is_decided, *has_come)
        parts.aggregate(f"{name} missed", "integer", "count", verdict, is_missed, *has_come)
        parts.count_where(f"{name} pending", verdict, verdict, "equals", literal(PENDING))
        mean_name = f"mean working time to {name}" if promise.in_working_time else f"mean time to {name}"
        parts.aggregate(mean_name, "duration", "avg", took)
        parts.measure(mean_name, "avg", took)
        if leaves_out:
            parts.measure(share_name, "bs:share", took, is_met)

    @cached_property
    def _calendar(self) -> str:
        week = self._week
        hours = node(kinds.OPENING_HOURS.tag, days=week.days, **{"from": week.opens}, to=week.closes)
        holidays = None
        if week.country:
            place = public_holidays(week.country, week.region)
            holidays = node(kinds.PUBLIC_HOLIDAYS.tag, country=place.country, region=place.region or None)
        return self._parts.add(kinds.CALENDAR, "Office", hours, holidays, timezone=week.zone)
