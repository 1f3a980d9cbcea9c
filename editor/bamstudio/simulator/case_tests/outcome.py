"""This module decides what matters about a case, and so what a test of it has to bring about again."""

from collections.abc import Hashable, Iterable
from datetime import datetime
from typing import NamedTuple

from bamstudio.events.event import Event
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance


class Outcome(NamedTuple):
    """An outcome is what became of a case. Two runs agree about a case if they give it equal outcomes."""

    values: tuple[Hashable, ...]
    """These are the results of the rules or, without any, the times of the start and the closing."""
    is_closed: bool = False
    alerts: frozenset[tuple[str | None, str]] = frozenset()
    """This has each type of alert that the case raised, with its rule if it has one. How often does not matter."""
    acted: frozenset[Element] = frozenset()
    """For a case without rules, these are the inbound events that reached it and the triggers that fired."""


def outcome_of(
    case: Instance, engine: Engine, alerts: Iterable[Event], entries: Iterable[tuple[int, int]], rule: Element | None
) -> Outcome:
    """Return a case's outcome or, given a rule, only that rule's. `entries` are those of the engine's activity log."""
    now = engine.now
    if rule:
        return Outcome(_results(case, [rule], now))
    closed: datetime | None = case.closed_at(now)
    raised = frozenset((alert.type, rule_of(alert)) for alert in alerts if alert.raised_by == case.number)
    if rules := case.context.rules:
        return Outcome(_results(case, rules, now), closed is not None, raised)
    assert engine.activity
    sites = {site for site, number in entries if number == case.number}
    targets = (passage.target for site in sites for passage in engine.activity.sites[site] if passage.source is None)
    acted = frozenset(target for target in targets if target.kind in (kinds.INBOUND, kinds.TRIGGER))
    # An open case may have begun at any time, but a closed one must last as long as it really did.
    return Outcome((case.created, closed) if closed else (), closed is not None, raised, acted)


def _results(case: Instance, rules: Iterable[Element], now: datetime) -> tuple[Hashable, ...]:
    """Return the verdicts, and the time that each promise took. Without that, its last event alone would keep it."""
    values = (rule.by_id.get(name) for rule in rules for name in ("verdict", "took"))
    return tuple(case.read(value, now) for value in values if value)


def rule_of(alert: Event) -> str:
    """Return the id of the rule that raised an alert, or "" for an outbound event of the model's own."""
    return str(alert.data.get("rule")) if alert.type in rule_kinds.ALERT_TYPES else ""
