"""This module makes the alerts of rules."""

from datetime import datetime, timedelta
from functools import lru_cache

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.rules import warning_share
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

_WORDED_CHANGES = bits.AT_END | bits.CANCELLED | bits.WITHDRAWN


def key_text(instance: Instance) -> str:
    """Return an instance's key as the alerts of rules give it."""
    return ", ".join(map(lexical.to_output, instance.key))


class Alerts:
    """This class makes the alerts of one rule, each with a sentence that says what happened."""

    def __init__(self, rule: Rule, causes: Causes) -> None:
        self._rule, self._kind, self._path = rule, rule.element.kind, rule.element.path
        self._name = f"\N{LEFT DOUBLE QUOTATION MARK}{rule.element.name}\N{RIGHT DOUBLE QUOTATION MARK}"
        self._context_name = rule.element.context and rule.element.context.name
        self._roles = {kind: roles_text(rule.element, kind, causes) for kind in rule_kinds.ROLES}
        self._condition = expression_text(rule.element, rule_kinds.CONDITION, causes)
        self._statement = lru_cache(self._worded)

    def alert(self, type_name: str, instance: Instance, changes: int, at: datetime, now: datetime) -> Event:
        rule, values, key, time = self._rule, instance.values, instance.key, now
        if type_name == rule_kinds.VIOLATED_ALERT:
            time = min(rule.time_of_violation(values, at), now)
        elif type_name == rule_kinds.AT_RISK_ALERT and isinstance(rule, TimedRule):
            time = values[rule.warns]
        is_text = len(key) == 1 and type(key[0]) is str
        statement = self._statement(type_name, values[rule.limit], changes & _WORDED_CHANGES)
        data = {
            "rule": rule.element.id,
            "context": instance.context.id,
            "key": key[0] if is_text else key_text(instance),
            "message": f"{self._context_name} {key[0] if is_text else instance.label} {statement}",
        }
        # A limit is exceeded a microsecond after it is reached, which nobody wants to read.
        return Event(type_name, time - time.microsecond % 1000 * MICROSECOND, data, self._path)

    def _worded(self, type_name: str, limit: timedelta | None, changes: int) -> str:
        """Return the part of the message that follows the instance's name."""
        limit_text = "" if limit is None else exact_duration(limit, self._rule.calendar)
        if type_name == rule_kinds.VIOLATED_ALERT:
            return f"violates {self._name}: {self._violation(limit_text, changes)}."
        if type_name == rule_kinds.CLEARED_ALERT:
            return f"no longer violates {self._name}: {self._clearing(changes)}."
        share = warning_share(self._rule.element) or 0
        return f"may soon violate {self._name}: more than {readable(share * 100)}% of {limit_text} has passed."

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
