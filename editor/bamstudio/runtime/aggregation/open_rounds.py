"""This module keeps the open rounds of a timed rule in the order in which they fall due."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sortedcontainers import SortedList

from bamstudio.runtime.agenda import END_OF_TIME
from bamstudio.runtime.aggregation.contributions import ContributionTracker, Selected
from bamstudio.runtime.instances import Context, Instance
from bamstudio.runtime.rules.timed_rules import OPEN, WARNED, TimedRule


class OpenRound(NamedTuple):
    """An open round is one that is not yet violated. Rounds sort by when they will be."""

    exceeds: datetime
    """This is the end of time while the round is paused or has no limit."""
    number: int
    is_warned: bool
    instance: Instance


class OpenRounds:
    """This class lists the open rounds of one rule, and looks only at the instances that have changed."""

    def __init__(self, rule: TimedRule, context: Context) -> None:
        self.rule = rule
        self.in_order = SortedList()
        self.warned = 0
        self._tracker = ContributionTracker(context, self._round, self._change, (), ())

    def refresh(self, now: datetime, selected: Selected) -> None:
        self._tracker.refresh(now, selected)

    def close(self) -> None:
        self._tracker.close()

    def _round(self, instance: Instance, _now: datetime) -> OpenRound | None:
        values, rule = instance.values, self.rule
        if not instance.is_active or (stage := values[rule.stage]) not in (OPEN, WARNED):
            return None
        return OpenRound(values[rule.exceeds] or END_OF_TIME, instance.number, stage == WARNED, instance)

    def _change(self, rounds: Sequence[OpenRound], sign: int) -> None:
        self.warned += sign * sum(open_round.is_warned for open_round in rounds)
        if sign > 0:
            self.in_order.update(rounds)
        else:
            for open_round in rounds:
                self.in_order.remove(open_round)
