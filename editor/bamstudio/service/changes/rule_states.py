"""This module adapts the stored state of a rule, so that it accuses no instance of what it did not see."""

from datetime import datetime
from typing import Any

from bamstudio.expressions.temporal import ZERO
from bamstudio.model import rule_kinds
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.event_rules import AtMost, OrderRule
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import OPEN, OVERDUE, Promise, TimedRule


def exempt(rule: Rule, instance: Instance) -> None:
    """Empty all of the rule's values, which makes the engine leave the instance alone."""
    for value in rule.element.by_id.values():
        instance.values[instance.context.slots[value]] = None


def forget_watched(rule: Rule, values: list[Any]) -> None:
    """Forget the occurrences that could lead to a violation, since the rule now watches other ones."""
    if isinstance(rule, AtMost):
        values[rule.seen], values[rule.times] = 0, ()
    elif isinstance(rule, OrderRule):
        values[rule.after] = None


def start_afresh(rule: Rule, instance: Instance, now: datetime) -> None:
    """Keep the rule's results so far, and assume the best of all that it has not seen."""
    values = instance.values
    if values[rule.violations] is None or not instance.is_active:
        return
    if isinstance(rule, Promise):
        if not (values[rule.rounds] or rule.element.flag(rule_kinds.REPEATS)):
            exempt(rule, instance)  # Its only round may be over.
    elif isinstance(rule, TimedRule):
        if values[rule.stage] not in (None, OVERDUE):
            values[rule.stage], values[rule.opened] = OPEN, now
            values[rule.stopwatch.total], values[rule.stopwatch.open] = ZERO, None
            rule.stopwatch.start(values, now)
    elif isinstance(rule, OrderRule) and rule.element.kind is rule_kinds.REQUIRES:
        values[rule.after] = now


def drop_round(promise: Promise, instance: Instance, last_seen: datetime) -> None:
    """Close the open round without judging it, since what closes it may have gone unseen."""
    values, deadline = instance.values, instance.context.slots[promise.element]
    values[promise.stage] = values[promise.due] = None
    values[deadline : deadline + 3] = None, None, None
    promise.stopwatch.halt(values, last_seen)
    if values[promise.verdict] == rule_kinds.PENDING:
        values[promise.verdict] = rule_kinds.MET if values[promise.kept] else None
