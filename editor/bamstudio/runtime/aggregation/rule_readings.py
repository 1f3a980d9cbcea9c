"""This module reads what one instance contributes to the figures of a rule."""

from datetime import datetime

from bamstudio.analysis.aggregates import LATEST_VIOLATIONS, SHARE_KEPT, SHARE_OF_ROUNDS, Measure
from bamstudio.model import rule_kinds
from bamstudio.model.elements import RuleValue
from bamstudio.runtime.aggregation.contributions import Reading
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.rules.timed_rules import OPEN, WARNED, Promise

_OUTCOMES = {rule_kinds.MET: (1, 0, 0), rule_kinds.VIOLATED: (0, 1, 0), rule_kinds.CANCELLED: (0, 0, 1)}


def rule_reading(context: Context, measure: Measure) -> Reading | None:
    """Return the reading for one of a rule's own measures, or None for any other measure."""
    if not isinstance(measure.source, RuleValue):
        return None
    rule = context.rules[measure.source.rule]
    slot, wanted = rule.verdict, measure.verdict
    if wanted:
        return lambda instance, _now: instance.values[slot] == wanted or None
    if measure.function == SHARE_KEPT:
        return lambda instance, _now: _OUTCOMES.get(instance.values[slot])
    if measure.function == LATEST_VIOLATIONS:
        time_slot, _ = context.layout.auxiliary[f"{rule.element.id}/violated"]
        return lambda instance, _now: (time := instance.values[time_slot]) and (time, instance.number)
    return _round_outcomes(rule) if measure.function == SHARE_OF_ROUNDS and isinstance(rule, Promise) else None


def _round_outcomes(promise: Promise) -> Reading:
    def read(instance: Instance, _now: datetime) -> tuple[int, int, int] | None:
        values = instance.values
        if not (rounds := values[promise.rounds]):
            return None
        kept, violated, pending = (
            values[promise.kept],
            values[promise.violations],
            values[promise.stage] in (OPEN, WARNED),
        )
        return kept, violated, rounds - kept - violated - pending

    return read
