"""This module reads what a rule has done in one instance out of the values that the instance has had.

It needs no trace, so a story of many moments costs no replay.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import Enum, auto
from operator import itemgetter
from typing import NamedTuple

from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.event_rules import AtMost, OrderRule
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import OPEN, OVERDUE, WARNED, Promise, TimedRule
from bamstudio.simulator.timeline import Timeline
from bamstudio.simulator.value_history import Transaction, Values

_STAGES = [OPEN, WARNED, OVERDUE, None]
"""A round only ever moves on in this list."""


class Change(Enum):
    """These are the things that can happen in a rule's story."""

    OPENED = auto()
    LIMITED = auto()
    """The round got its limit, or that limit changed."""
    PAUSED = auto()
    RESUMED = auto()
    WARNED = auto()
    VIOLATED = auto()
    ENDED_OPEN = auto()
    """The instance ended, and so violated a promise's open round."""
    WITHDRAWN = auto()
    KEPT = auto()
    CANCELLED = auto()
    CLEARED = auto()
    NOTED = auto()
    """An `after` was remembered, or an at-most rule counted an `on`."""


class Happening(NamedTuple):
    """A happening is one change in a rule's story, with the transaction that brought it."""

    change: Change
    transaction: Transaction


def episodes(rule: Rule, instance: Instance, timeline: Timeline) -> list[list[Happening]]:
    """Return what happened in each round of a timed rule, or up to each violation of another, oldest first."""
    state = itemgetter(*state_slots(rule))
    changing = (
        transaction
        for transaction in timeline.history.transactions(instance, timeline.position)
        if state(transaction.before) != state(transaction.after)
    )
    if isinstance(rule, TimedRule):
        return _rounds(rule, changing, timeline)
    found: list[list[Happening]] = [[]]
    for transaction in changing:
        for change in event_changes(rule, transaction):
            found[-1].append(Happening(change, transaction))
            if change is Change.VIOLATED:
                found.append([])
    return list(filter(None, found))


def event_changes(rule: Rule, transaction: Transaction) -> Iterator[Change]:
    """Yield what one transaction did to a rule that events violate."""
    violations, noted = state_slots(rule)
    if is_violation := transaction.after[violations] > transaction.before[violations]:
        yield Change.VIOLATED
    if transaction.after[noted] != transaction.before[noted] and not (is_violation and isinstance(rule, AtMost)):
        yield Change.NOTED


def is_violated(episode: list[Happening]) -> bool:
    changes = {happening.change for happening in episode}
    return Change.WITHDRAWN not in changes and not changes.isdisjoint((Change.VIOLATED, Change.ENDED_OPEN))


def time_of(transaction: Transaction, timeline: Timeline) -> datetime:
    """Return the time by which a rule went in a transaction: its event's own, or else the clock's."""
    return (transaction.event and transaction.event.time) or timeline.moments[transaction.moment].clock


def limit_time(rule: TimedRule, values: Values, now: datetime) -> datetime | None:
    """Return when the open round reaches its limit, or None if it has none, is paused or is past it."""
    exceeds, limit = values[rule.exceeds], values[rule.limit]
    if rule.next_deadline(values) is None or exceeds is None or limit is None:
        return None
    return rule.stopwatch.reaches(values, limit, now)


def state_slots(rule: Rule) -> list[int]:
    """Return the slots of which at least one changes whenever something happens to a rule."""
    if isinstance(rule, TimedRule):
        counts = [rule.rounds, rule.kept] if isinstance(rule, Promise) else []
        return [rule.violations, rule.stage, rule.opened, rule.limit, rule.stopwatch.open, *counts]
    assert isinstance(rule, AtMost | OrderRule)
    return [rule.violations, rule.seen if isinstance(rule, AtMost) else rule.after]


def _rounds(rule: TimedRule, transactions: Iterable[Transaction], timeline: Timeline) -> list[list[Happening]]:
    rounds: list[list[Happening]] = []
    for transaction in transactions:
        for change in round_changes(rule, transaction, time_of(transaction, timeline)):
            if change is Change.OPENED:
                rounds.append([])
            rounds[-1].append(Happening(change, transaction))
    return rounds


def round_changes(rule: TimedRule, transaction: Transaction, at: datetime) -> Iterator[Change]:
    """Yield what one transaction did to the round that was open, and then to the one that it opened."""
    _, _, before, after = transaction
    identity = rule.rounds if isinstance(rule, Promise) else rule.opened
    # A heartbeat that arrives late can begin a silence at the very time at which the last one began.
    opens = before[identity] != after[identity] or _STAGES.index(after[rule.stage]) < _STAGES.index(before[rule.stage])
    violations = after[rule.violations] - before[rule.violations]
    was_kept = not isinstance(rule, Promise) or after[rule.kept] > before[rule.kept]
    if before[rule.stage]:
        if not opens and after[rule.limit] != before[rule.limit]:
            yield Change.LIMITED
        if opens or not after[rule.stage]:
            # A round that opens as its instance ends takes one violation for itself.
            own_violations = violations - (opens and not after[rule.stage])
            yield from _closing(rule, transaction, at, own_violations, was_kept, opens)
        else:
            yield from _going_on(rule, before, after)
    if opens:
        yield Change.OPENED
        if after[rule.limit] is not None or after[rule.stage]:
            yield Change.LIMITED
        if not after[rule.stage]:
            is_ended = bool(before[rule.stage] or violations)
            yield Change.ENDED_OPEN if is_ended else Change.KEPT if was_kept else Change.CANCELLED
        elif after[rule.stopwatch.open] is None:
            yield Change.PAUSED


def _going_on(rule: TimedRule, before: Values, after: Values) -> Iterator[Change]:
    if (before[rule.stopwatch.open] is None) != (is_paused := after[rule.stopwatch.open] is None):
        yield Change.PAUSED if is_paused else Change.RESUMED
    if before[rule.stage] != after[rule.stage]:
        yield Change.WARNED if after[rule.stage] == WARNED else Change.VIOLATED


def _closing(
    rule: TimedRule, transaction: Transaction, at: datetime, violations: int, was_kept: bool, opens: bool
) -> Iterator[Change]:
    _, _, before, after = transaction
    limit = after[rule.limit]
    if before[rule.stage] == OVERDUE:
        yield Change.WITHDRAWN if violations < 0 else Change.CLEARED
    elif violations <= 0:
        yield Change.KEPT if was_kept else Change.CANCELLED
    elif opens or (limit is not None and rule.stopwatch.read(before, at) > limit):
        yield from (Change.VIOLATED, Change.CLEARED)
    else:
        yield Change.ENDED_OPEN
