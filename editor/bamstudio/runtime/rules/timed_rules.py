"""This module runs the rules that time violates: promises, sustained conditions and heartbeats.

Each counts the time of a *round* on a stopwatch, and has one deadline, which is its warning or else its violation.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.rules import warning_share
from bamstudio.expressions import temporal
from bamstudio.expressions.temporal import MICROSECOND, ZERO
from bamstudio.expressions.types import Type
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.slots import Slots
from bamstudio.runtime.stopwatches import Stopwatch

OPEN, WARNED, OVERDUE = "open", "warned", "overdue"
"""These are the stages of a round. Between rounds, the stage is empty."""


class TimedRule(Rule):
    """A timed rule is violated when the time counted in a round exceeds its limit."""

    def __init__(
        self,
        element: Element,
        analysis: Analysis,
        value_slots: Mapping[Element, int],
        slots: Slots,
        stopwatch: Stopwatch | None = None,
    ) -> None:
        super().__init__(element, analysis, value_slots, slots)
        self.stopwatch = stopwatch or slots.add_auxiliary_stopwatch(f"{element.id}/elapsed", self.calendar)
        self.warning_share = warning_share(element)
        self.stage = slots.add_auxiliary(f"{element.id}/stage", Type.STRING)
        self.opened, self.warns, self.exceeds = (
            slots.add_auxiliary(f"{element.id}/{name}", Type.DATE_TIME) for name in ("opened", "warns", "exceeds")
        )
        """These have the times at which the round opened, at which it is at risk, and at which its limit is passed."""

    def next_deadline(self, values: list[Any]) -> datetime | None:
        stage = values[self.stage]
        due: datetime | None = (stage == OPEN and values[self.warns]) or values[self.exceeds]
        return due if stage in (OPEN, WARNED) else None

    def fall_due(self, values: list[Any], now: datetime) -> int:
        """Violate the round, or warn of that, because the rule's deadline has come."""
        if (due := self.next_deadline(values)) is None or due > now:
            return 0
        if (exceeds := values[self.exceeds]) is not None and exceeds <= now:
            return self._run_out(values)
        values[self.stage] = WARNED
        return bits.AT_RISK

    def apply_limit(self, values: list[Any], limit: timedelta | None, at: datetime) -> None:
        """Work out when the open round is at risk and when it is violated, under a limit that holds from `at` on."""
        values[self.limit] = limit
        values[self.exceeds] = None if limit is None else self._time_past(values, limit, at)
        if self.warning_share:
            threshold = None if limit is None else temporal.multiply(limit, self.warning_share)
            values[self.warns] = None if threshold is None else self._time_past(values, threshold, at)

    def time_of_violation(self, values: list[Any], at: datetime) -> datetime:
        return values[self.exceeds] or at

    def _open(self, values: list[Any], at: datetime) -> int:
        stopwatch = self.stopwatch
        values[self.stage], values[self.opened] = OPEN, at
        values[stopwatch.total], values[stopwatch.open] = ZERO, None
        stopwatch.start(values, at)
        return bits.OPENED

    def _close(self, values: list[Any], at: datetime) -> int:
        stage, values[self.stage] = values[self.stage], None
        self.stopwatch.halt(values, at)
        return bits.CLEARED if stage == OVERDUE else bits.KEPT

    def _run_out(self, values: list[Any]) -> int:
        values[self.stage] = OVERDUE
        return self._violate(values)

    def _time_past(self, values: list[Any], duration: timedelta, at: datetime) -> datetime | None:
        """Return the first instant from `at` on at which more than a duration has been counted, if that comes."""
        if self.stopwatch.read(values, at) > duration:
            return at
        try:
            return self.stopwatch.reaches(values, duration + MICROSECOND, at)
        except OverflowError:
            return None


class Sustained(TimedRule):
    """A sustained rule has a round for each spell in which its condition is true."""

    def follow(self, values: list[Any], holds: object, clears: object, limit: timedelta | None, at: datetime) -> int:
        """Take the present truth of the condition and of `clearsWhen`, and the present limit."""
        stage = values[self.stage]
        if not holds:
            return self._close(values, at) if stage and (clears or stage != OVERDUE) else 0
        changes = 0 if stage else self._open(values, at)
        if stage != OVERDUE:
            self.apply_limit(values, limit, at)
        return changes


class Heartbeat(TimedRule):
    """A heartbeat has a round for each silence."""

    def take_turn(self, values: list[Any], roles: int, limit: timedelta | None, at: datetime) -> int:
        if values[self.violations] is None or not roles or (values[self.stage] and at < values[self.opened]):
            return 0
        return (self._close(values, at) if values[self.stage] else 0) | self._open(values, at)

    def follow(self, values: list[Any], limit: timedelta | None, at: datetime) -> int:
        """Take the present limit."""
        if values[self.stage] != OVERDUE:
            self.apply_limit(values, limit, at)
        return 0


class Promise(TimedRule):
    """A promise has a round from each `from` to the next `until` or `cancelledBy`."""

    def __init__(
        self,
        element: Element,
        analysis: Analysis,
        value_slots: Mapping[Element, int],
        slots: Slots,
        stopwatch: Stopwatch,
    ) -> None:
        super().__init__(element, analysis, value_slots, slots, stopwatch)
        self.rounds, self.kept, self.due = (value_slots[element.by_id[name]] for name in ("rounds", "kept", "due"))
        self._repeats = element.flag(rule_kinds.REPEATS)
        slots.initial[self.verdict] = slots.initial[stopwatch.total] = None
        slots.initial[self.rounds] = slots.initial[self.kept] = 0

    def take_turn(self, values: list[Any], roles: int, limit: timedelta | None, at: datetime) -> int:
        if values[self.violations] is None:
            return 0
        changes = self._open(values, at) if roles & bits.BEGINS else 0
        if roles & (bits.UNTIL | bits.CANCELLED_BY) and values[self.stage]:
            changes |= self._conclude(values, roles & bits.UNTIL, limit, at)
        if roles & bits.FROM and not values[self.stage] and (self._repeats or not values[self.rounds]):
            changes |= self._open(values, at)
        return changes and changes | self._set_verdict(values, self._verdict(values))

    def follow(self, values: list[Any], is_paused: object, limit: timedelta | None, at: datetime) -> int:
        """Take the present truth of `pausedWhile` and the present limit, while a round is open."""
        stopwatch, changes = self.stopwatch, 0
        if bool(is_paused) != (values[stopwatch.open] is None):
            (stopwatch.stop if is_paused else stopwatch.start)(values, at)
            changes = bits.PAUSED if is_paused else bits.RESUMED
        if values[self.stage] == OVERDUE:
            return changes
        self.apply_limit(values, limit, at)
        return changes | self._set_due(values, None if is_paused or limit is None else self._reached(values, limit, at))

    def end(self, values: list[Any], at: datetime) -> int:
        """Violate the open round, unless that has happened, because the instance ends."""
        if not values[self.stage]:
            return 0
        changes = 0
        if values[self.stage] != OVERDUE:
            values[self.exceeds] = at
            changes = self._run_out(values) | bits.AT_END
        self._close(values, at)
        return changes

    def _open(self, values: list[Any], at: datetime) -> int:
        values[self.rounds] += 1
        return super()._open(values, at) | bits.NEW_ROUNDS

    def _conclude(self, values: list[Any], is_fulfilled: int, limit: timedelta | None, at: datetime) -> int:
        """Close the open round. The closing event may itself have changed the limit, or have arrived late."""
        counted, changes = self.stopwatch.read(values, at), 0
        if values[self.stage] != OVERDUE:
            values[self.limit] = limit
            if limit is not None and counted > limit:
                values[self.exceeds] = min(values[self.exceeds] or at, at)
                changes = self._run_out(values)
        elif is_fulfilled and (at < values[self.exceeds] or counted <= values[self.limit]):
            values[self.violations] -= 1
            changes = bits.WITHDRAWN | bits.NEW_VIOLATIONS | bits.KEPT
        changes |= self._close(values, at) | self._set_due(values, None)
        if not is_fulfilled:
            return changes & ~bits.KEPT | bits.CANCELLED
        if changes & bits.KEPT:
            values[self.kept] += 1
            changes |= bits.NEW_KEPT
        return changes

    def _run_out(self, values: list[Any]) -> int:
        return super()._run_out(values) | self._set_due(values, None)

    def _reached(self, values: list[Any], limit: timedelta, at: datetime) -> datetime | None:
        exceeds: datetime | None = values[self.exceeds]
        if exceeds is None or exceeds <= at:
            return None
        if self.calendar is None:
            return exceeds - MICROSECOND
        return self.stopwatch.reaches(values, limit, at) if self.stopwatch.read(values, at) < limit else at

    def _set_due(self, values: list[Any], due: datetime | None) -> int:
        if values[self.due] == due:
            return 0
        values[self.due] = due
        return bits.NEW_DUE

    def _verdict(self, values: list[Any]) -> str:
        if values[self.violations]:
            return rule_kinds.VIOLATED
        if values[self.stage]:
            return rule_kinds.PENDING
        return rule_kinds.MET if values[self.kept] else rule_kinds.CANCELLED
