"""This module tells what a change of the model does to the deadlines of active instances."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from bamstudio.errors import counted
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.model.rule_kinds import RULES
from bamstudio.runtime.deadlines import Deadline, is_pending
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.timed_rules import OPEN, WARNED, TimedRule
from bamstudio.service.changes.record import member_named_in
from bamstudio.service.changes.watch_forecast import WatchForecast


class _Outcome(StrEnum):
    SAME = "unchanged"
    EARLIER = "moved earlier"
    LATER = "moved later"
    SET = "newly set"
    DROPPED = "dropped"
    FAILING = "failing, and listed as failed"


class DeadlineForecast:
    """A deadline forecast counts, for each trigger and rule, how its open deadlines move."""

    def __init__(self, engine: Engine, clock: datetime | None, follows_wall: bool) -> None:
        contexts = engine.project.model.root.walk()
        self._deadlines = {element: engine.deadlines.of(element) for element in contexts if element.context is element}
        self._watches = {context: WatchForecast(engine, context) for context in self._deadlines}
        self._rules = {(rule.id, rule.context.id) for rule in engine.project.model.of_kind(*RULES) if rule.context}
        self._clock = clock or engine.now
        self._now = max(self._clock, datetime.now(UTC)) if follows_wall else self._clock
        self._outcomes: dict[tuple[str, str], Counter[_Outcome]] = defaultdict(Counter)
        self._past: Counter[tuple[str, str]] = Counter()

    def note(self, instance: Instance, unused: Mapping[str, list[Any]]) -> None:
        """Count the deadlines of a converted instance. `unused` has the stored ones that the model no longer has."""
        context = instance.context
        for name, (due, stage, _) in unused.items():
            if is_pending(due, stage):
                self._outcomes[member_named_in(name), context.id][_Outcome.DROPPED] += 1
        rules = [rule for rule in context.rules.values() if isinstance(rule, TimedRule)]
        violations = [_violation_ahead(rule, instance) for rule in rules]
        before = instance.values.copy()
        try:
            self._watches[context.element].apply(instance, self._clock)
        except EVALUATION_ERRORS:
            instance.values[:] = before
            for rule in (rule for rule in rules if before[rule.stage]):
                self._outcomes[rule.element.id, context.id][_Outcome.FAILING] += 1
        else:
            for rule, old in zip(rules, violations, strict=True):
                self._count((rule.element.id, context.id), old, _violation_ahead(rule, instance))
        for deadline in (deadline for deadline in self._deadlines[context.element] if deadline.term):
            trigger = deadline.timer.trigger.id, context.id
            try:
                self._count(trigger, deadline.pending_time(instance), self._pending_afterwards(deadline, instance))
            except EVALUATION_ERRORS:
                self._outcomes[trigger][_Outcome.FAILING] += 1

    def sentences(self) -> Iterator[str]:
        for (trigger, context), counts in self._outcomes.items():
            parts = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in _Outcome if counts[outcome])
            past = self._past[trigger, context]
            result = "the rule is violated" if (trigger, context) in self._rules else "the trigger is tested"
            warning = f" That puts {past:,} in the past, where {result} at once." if past else ""
            yield f"{trigger} of {context} has {counted(counts.total(), 'deadline')}: {parts}.{warning}"

    def _count(self, holder: tuple[str, str], old: datetime | None, new: datetime | None) -> None:
        if old or new:
            self._outcomes[holder][_outcome(old, new)] += 1
            self._past[holder] += new != old and new is not None and new <= self._now

    def _pending_afterwards(self, deadline: Deadline, instance: Instance) -> datetime | None:
        old, stored = deadline.pending_time(instance), instance.values[deadline.due]
        new = stored if stored and deadline.reads_clock else deadline.compute_due(instance, self._clock)
        stays_tested = stored and not old and new and new <= self._clock
        return None if stays_tested else new


def _violation_ahead(rule: TimedRule, instance: Instance) -> datetime | None:
    return instance.values[rule.exceeds] if instance.values[rule.stage] in (OPEN, WARNED) else None


def _outcome(old: datetime | None, new: datetime | None) -> _Outcome:
    if old is None or new is None:
        return _Outcome.DROPPED if old else _Outcome.SET
    return _Outcome.SAME if new == old else _Outcome.EARLIER if new < old else _Outcome.LATER
