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
from bamstudio.model.rule_kinds import CANCELLED, MET, PENDING
from bamstudio.runtime.rules import changes as bits
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.slots import Slots
from bamstudio.runtime.stopwatches import ORIGIN, Stopwatch, WorkingStopwatch

OPEN, WARNED, OVERDUE = "open", "warned", "overdue"
"""These are the stages of a round. Between rounds, the stage is empty."""
_CLOSES, _NEW_ROUND = bits.UNTIL | bits.CANCELLED_BY, bits.OPENED | bits.NEW_ROUNDS


class TimedRule(Rule):
    """A timed rule is violated when the time counted in a round exceeds its limit.

    It works on its stopwatch's slots directly, because calls would double the cost of a round.
    """

    def __init__(
        self,
        element: Element,
        analysis: Analysis,
        value_slots: Mapping[Element, int],
        slots: Slots,
        stopwatch: Stopwatch | None = None,
    ) -> None:
        super().__init__(element, analysis, value_slots, slots)
        self.stopwatch = stopwatch = stopwatch or slots.add_auxiliary_stopwatch(f"{element.id}/elapsed", self.calendar)
        self._total, self._started, self._deadline = stopwatch.total, stopwatch.open, value_slots[element]
        self._working = stopwatch if isinstance(stopwatch, WorkingStopwatch) else None
        self.warning_share = warning_share(element)
        self.stage = slots.add_auxiliary(f"{element.id}/stage", Type.STRING)
        self.opened, self.warns, self.exceeds = (
            slots.add_auxiliary(f"{element.id}/{name}", Type.DATE_TIME) for name in ("opened", "warns", "exceeds")
        )
        """These have the times at which the round opened, at which it is at risk, and at which its limit is passed."""
        self.switched = slots.add_auxiliary(f"{element.id}/switched", Type.DATE_TIME)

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

    def apply_limit(self, values: list[Any], limit: timedelta | None, at: datetime) -> datetime | None:
        """Work out when the open round is at risk and when it is violated, under a limit that holds from `at` on.

        Return when the limit will be reached, if it will.
        """
        values[self.limit], values[self.warns] = limit, None
        if self.warning_share:
            threshold = None if limit is None else temporal.multiply(limit, self.warning_share)
            self._forecast(values, threshold, self.warns, at)
        return self._forecast(values, limit, self.exceeds, at)

    def time_of_violation(self, values: list[Any], at: datetime) -> datetime:
        return values[self.exceeds] or at

    def _open(self, values: list[Any], at: datetime) -> None:
        values[self.stage], values[self.opened], values[self._total] = OPEN, at, ZERO
        values[self._started] = self._working.working_time(at) if self._working else at

    def _switch(self, values: list[Any], at: datetime) -> datetime:
        """Note that a condition starts or stops the count, and return the latest time at which one has.

        The count goes on from that time, so that an event which arrives late has no time counted twice.
        """
        latest: datetime = max(at, values[self.switched] or at, values[self.opened] or at)
        values[self.switched] = latest
        return latest

    def _stop(self, values: list[Any], at: datetime) -> None:
        if (started := values[self._started]) is not None:
            time = self._working.working_time(at) if self._working else at
            if time > started:
                values[self._total] += time - started
            values[self._started] = None

    def _close(self, values: list[Any], at: datetime) -> int:
        self._stop(values, at)
        stage, values[self.stage], values[self._deadline] = values[self.stage], None, None
        return bits.CLEARED if stage == OVERDUE else bits.KEPT

    def _run_out(self, values: list[Any]) -> int:
        values[self.stage], values[self._deadline] = OVERDUE, None
        return self._violate(values)

    def _forecast(self, values: list[Any], duration: timedelta | None, slot: int, at: datetime) -> datetime | None:
        """Put into a slot when, from `at` on, a duration will be exceeded, and return when it will be reached."""
        reached, started, values[slot] = None, values[self._started], None
        if duration is None:
            return None
        try:
            if (left := duration - values[self._total]) < ZERO:
                values[slot] = at
            elif started and self.calendar:
                reached, values[slot] = self.calendar.reached_and_passed(started - ORIGIN + left, at)
            elif started:
                reached = started + left
                reached, values[slot] = (reached, reached + MICROSECOND) if reached >= at else (None, at)
        except OverflowError:
            return None
        return reached


class Sustained(TimedRule):
    """A sustained rule has a round for each spell in which its condition is true."""

    def follow(self, values: list[Any], holds: object, clears: object, limit: timedelta | None, at: datetime) -> int:
        """Take the present truth of the condition and of `clearsWhen`, and the present limit."""
        stage = values[self.stage]
        if not holds:
            if not stage or (stage == OVERDUE and not clears):
                return 0
            self._switch(values, at)
            return self._close(values, at)
        if not stage:
            self._open(values, self._switch(values, at))
        if stage != OVERDUE:
            self.apply_limit(values, limit, at)
        return 0 if stage else bits.OPENED


class Heartbeat(TimedRule):
    """A heartbeat has a round for each silence."""

    def take_turn(self, values: list[Any], roles: int, limit: timedelta | None, at: datetime) -> int:
        stage = values[self.stage]
        if (
            values[self.violations] is None
            or not roles & (bits.BEGINS | bits.ON)
            or (stage and at < values[self.opened])
        ):
            return 0
        self._open(values, at)
        return bits.OPENED | (bits.CLEARED if stage == OVERDUE else bits.KEPT if stage else 0)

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
        self.took = value_slots[element.by_id["took"]]
        self._queued = value_slots[element] + 2
        self.has_from = bool(element.of_kind(rule_kinds.FROM))
        self._repeats = element.flag(rule_kinds.REPEATS)
        slots.initial[self.verdict] = slots.initial[stopwatch.total] = None
        slots.initial[self.rounds] = slots.initial[self.kept] = 0

    def take_turn(self, values: list[Any], roles: int, limit: timedelta | None, at: datetime) -> int:
        if values[self.violations] is None:
            return 0
        changes = 0
        if roles & bits.BEGINS:
            self._open(values, at)
            values[self.rounds], changes = 1, _NEW_ROUND
        if roles & _CLOSES and values[self.stage] and not (self.has_from and at < values[self.opened]):
            # What is dated before the `from` has only arrived late, and is no answer to it.
            changes |= self._conclude(values, roles & bits.UNTIL, limit, at)
        if roles & bits.FROM and not values[self.stage] and (self._repeats or not values[self.rounds]):
            self._open(values, at)
            values[self.rounds] += 1
            changes |= _NEW_ROUND
        if values[self.violations] or not changes:
            return changes
        verdict = PENDING if values[self.stage] else MET if values[self.kept] else CANCELLED
        if values[self.verdict] == verdict:
            return changes
        values[self.verdict] = verdict
        return changes | bits.NEW_VERDICT

    def follow(self, values: list[Any], is_paused: object, limit: timedelta | None, at: datetime) -> int:
        """Take the present truth of `pausedWhile` and the present limit, while a round is open."""
        changes = 0
        if values[self._started] is None:
            if not is_paused:
                self.stopwatch.start(values, self._switch(values, at))
                changes = bits.RESUMED
        elif is_paused:
            self._switch(values, at)
            self._stop(values, at)
            changes = bits.PAUSED
        if values[self.stage] == OVERDUE:
            return changes
        due, old = self.apply_limit(values, limit, at), values[self.due]
        if (
            due == at
            and old
            and old < at
            and self.calendar
            and self.calendar.position(old) == self.calendar.position(at)
        ):
            due = old  # The limit was reached at closing time, and no time has been counted since.
        values[self.due] = due
        return changes if due == old else changes | bits.NEW_DUE

    def end(self, values: list[Any], at: datetime) -> int:
        """Close the open round because the instance ends, and violate it unless that has happened."""
        changes = 0
        if values[self.stage] != OVERDUE:
            values[self.exceeds] = at
            changes = self._run_out(values) | bits.AT_END
        self._close(values, at)
        return changes

    def _conclude(self, values: list[Any], is_fulfilled: int, limit: timedelta | None, at: datetime) -> int:
        """Close the open round. The closing event may itself have changed the limit, or have arrived late."""
        changes = self._close(values, at)
        values[self._queued] = None  # The entry in the agenda is given up, so that it costs nothing more.
        if changes == bits.KEPT:
            values[self.limit] = limit
            if limit is not None and values[self._total] > limit:
                values[self.exceeds] = min(values[self.exceeds] or at, at)
                changes = self._violate(values) | bits.CLEARED
        elif is_fulfilled and (at < values[self.exceeds] or values[self._total] <= values[self.limit]):
            values[self.violations] -= 1
            changes |= bits.WITHDRAWN | bits.NEW_VIOLATIONS | bits.KEPT
        if values[self.due] is not None:
            values[self.due] = None
            changes |= bits.NEW_DUE
        if not is_fulfilled:
            return changes & ~bits.KEPT | bits.CANCELLED
        if changes & bits.KEPT:
            values[self.kept] += 1
            changes |= bits.NEW_KEPT
        values[self.took] = values[self._total]
        return changes | bits.NEW_TOOK

    def _run_out(self, values: list[Any]) -> int:
        due, values[self.due] = values[self.due], None
        return super()._run_out(values) | (bits.NEW_DUE if due else 0)
