"""This module sums up what one rule gives on a run: how many cases have each verdict, and a few of each."""

from datetime import datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple

from bamstudio.model import rule_kinds
from bamstudio.runtime.engine import Engine

_CASES_OF_A_VERDICT = 4


class RuleCase(NamedTuple):
    """A rule case is an instance that stands as an example of its verdict."""

    context: str
    number: int
    key: tuple[Any, ...]
    label: str
    violations: int
    elapsed: timedelta | None
    """This is the time that a promise has counted in its latest round."""


class RuleResults(NamedTuple):
    """Rule results give a rule's count of instances for each verdict, and the newest of those instances."""

    rule: str
    counts: dict[str, int]
    cases: dict[str, list[RuleCase]]
    instance_count: int
    """This includes the instances in which a promise has not begun, and which have no verdict."""


def rule_results(engine: Engine, rule_id: str, clock: datetime) -> RuleResults | None:
    """Return the results of the rule with this id, or None if the engine's model has no such rule."""
    rule = engine.verdicts.rules.get(rule_id)
    if rule is None:
        return None
    context, counts = engine.population.context_of(rule), engine.verdicts.read(rule, clock)
    slot, elapsed = context.slots[rule.by_id["verdict"]], rule.by_id.get("elapsed")
    cases = {}
    for verdict in rule_kinds.VERDICTS:
        newest = (instance for instance in reversed(context.instances) if instance.values[slot] == verdict)
        cases[verdict] = [
            RuleCase(
                context.id,
                instance.number,
                tuple(instance.key),
                instance.label,
                instance.read(rule.by_id["violations"], clock),
                instance.shown(elapsed, clock) if elapsed else None,
            )
            for instance in islice(newest, min(counts[verdict], _CASES_OF_A_VERDICT))
        ]
    return RuleResults(rule_id, counts, cases, len(context.instances))
