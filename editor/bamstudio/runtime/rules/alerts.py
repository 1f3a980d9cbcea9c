"""This module makes the alerts of rules."""

from datetime import datetime, timedelta
from typing import Any

from bamstudio.analysis.causes import Causes
from bamstudio.errors import counted
from bamstudio.events.event import Event
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.expressions.temporal import MICROSECOND
from bamstudio.model import rule_kinds
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.rules.event_rules import AtMost
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import TimedRule
from bamstudio.sentences.durations import exact_duration
from bamstudio.sentences.expressions import expression_text
from bamstudio.sentences.rule_roles import roles_text


class Alerts:
    """This class makes the alerts of one rule, each with a sentence that says what happened."""

    def __init__(self, rule: Rule, causes: Causes) -> None:
        self._rule, self._kind, self._path = rule, rule.element.kind, rule.element.path
        self._name = f"\N{LEFT DOUBLE QUOTATION MARK}{rule.element.name}\N{RIGHT DOUBLE QUOTATION MARK}"
        self._roles = {kind: roles_text(rule.element, kind, causes) for kind in rule_kinds.ROLES}
        self._condition = expression_text(rule.element, rule_kinds.CONDITION, causes)

    def violated(self, instance: Instance, changes: int, at: datetime, now: datetime) -> Event:
        time = self._rule.time_of_violation(instance.values, at)
        reason = self._violation(self._limit(instance.values), changes)
        return self._alert(rule_kinds.VIOLATED_ALERT, instance, min(time, now), "violates", reason)

    def at_risk(self, instance: Instance, changes: int, at: datetime, now: datetime) -> Event:
        rule = self._rule
        assert isinstance(rule, TimedRule)
        assert rule.warning_share
        reason = f"more than {readable(rule.warning_share * 100)}% of {self._limit(instance.values)} has passed"
        return self._alert(rule_kinds.AT_RISK_ALERT, instance, instance.values[rule.warns], "may soon violate", reason)

    def cleared(self, instance: Instance, changes: int, at: datetime, now: datetime) -> Event:
        return self._alert(rule_kinds.CLEARED_ALERT, instance, now, "no longer violates", self._clearing(changes))

    def _alert(self, type_name: str, instance: Instance, time: datetime, verb: str, reason: str) -> Event:
        context = instance.context
        texts = (
            self._rule.element.id,
            context.id,
            ", ".join(map(lexical.to_output, instance.key)),
            f"{context.element.name} {instance.label} {verb} {self._name}: {reason}.",
        )
        # A limit is exceeded a microsecond after it is reached, which nobody wants to read.
        rounded = time - time.microsecond % 1000 * MICROSECOND
        return Event(type_name, rounded, dict(zip(rule_kinds.ALERT_FIELDS, texts, strict=True)), self._path)

    def _limit(self, values: list[Any]) -> str:
        limit: timedelta | None = values[self._rule.limit]
        return "" if limit is None else exact_duration(limit, self._rule.calendar)

    def _violation(self, limit: str, changes: int) -> str:
        until, on, after = (self._roles[kind] for kind in (rule_kinds.UNTIL, rule_kinds.ON, rule_kinds.AFTER))
        within = limit and f" within {limit}"
        if isinstance(self._rule, AtMost):
            return f"{on} came more than {counted(self._rule.allowed, 'time')}{within}"
        match self._kind:
            case rule_kinds.PROMISE:
                return f"it ended without {until}" if changes & bits.AT_END else f"{until} did not come{within}"
            case rule_kinds.SUSTAINED:
                return f"{self._condition} for longer than {limit}"
            case rule_kinds.HEARTBEAT:
                return f"{on} has not come for more than {limit}"
            case rule_kinds.REQUIRES:
                return f"{on} came without {after}{limit and f' in the {limit}'} before it"
        return f"{on} came{within} after {after}" if after else f"{on} came"

    def _clearing(self, changes: int) -> str:
        if self._kind is rule_kinds.SUSTAINED:
            return "the condition has cleared"
        if self._kind is rule_kinds.HEARTBEAT:
            return f"{self._roles[rule_kinds.ON]} has come again"
        if changes & bits.CANCELLED:
            return f"it was cancelled by {self._roles[rule_kinds.CANCELLED_BY]}"
        until = self._roles[rule_kinds.UNTIL]
        return f"{until} was in time, and was reported late" if changes & bits.WITHDRAWN else f"{until} has come, late"
