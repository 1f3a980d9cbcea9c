"""This module tells the story of a rule that counts time."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain

from bamstudio.analysis.reads import values_read
from bamstudio.analysis.rules import limit_of
from bamstudio.errors import counted
from bamstudio.model import rule_kinds
from bamstudio.model.metamodel import Field
from bamstudio.runtime.rules.timed_rules import OPEN, OVERDUE, Promise, TimedRule
from bamstudio.sentences.expressions import expression_text
from bamstudio.sentences.rules import warning_text
from bamstudio.simulator.snapshot import TraceLine
from bamstudio.simulator.stories.episodes import Change, Happening, is_violated, limit_time
from bamstudio.simulator.stories.story import Story
from bamstudio.simulator.value_history import Transaction, Values

_FIRST_TOLD, _LAST_TOLD = 6, 10
"""A long round is told by this many of its first and last happenings, and by those that decided it."""
_MINOR = (Change.PAUSED, Change.RESUMED, Change.LIMITED)


class TimedStory(Story):
    """This story tells the rounds of a promise, the spells of a sustained condition or the silences of a heartbeat."""

    _rule: TimedRule

    def _title(self, position: int) -> str:
        noun = {rule_kinds.SUSTAINED: "Spell", rule_kinds.HEARTBEAT: "Silence"}.get(self._element.kind, "Round")
        violated = ", violated" if is_violated(self._episodes[position]) else ""
        return f"{noun} {position + 1:,} of {len(self._episodes):,}{violated}"

    def _episode(self, position: int) -> Iterator[TraceLine]:
        happenings, left_out = self._episodes[position], 0
        opening = happenings[0].transaction
        for at, happening in enumerate(happenings):
            if happening.change in _MINOR and _FIRST_TOLD <= at < len(happenings) - _LAST_TOLD:
                left_out += 1
                continue
            if left_out:
                yield TraceLine(f"It paused, resumed or got a new limit {counted(left_out, 'more time')}")
                left_out = 0
            if happening.change is not Change.LIMITED:
                yield self._happening(happening, happening.transaction is opening, position)
            elif happening.transaction is not opening:
                when = self._when(self._time(happening.transaction))
                yield self._limit_line(happening.transaction, f"{when}: the limit became")
            elif limit_of(self._element, self._causes.analysis):
                yield self._limit_line(opening, "The limit was")

    def _happening(self, happening: Happening, is_opening: bool, position: int) -> TraceLine:
        rule, transaction = self._rule, happening.transaction
        values, cause = transaction.after if is_opening else transaction.before, self._cause(transaction)
        so_far = self._span(timedelta() if is_opening else rule.stopwatch.read(values, self._time(transaction)))
        match happening.change:
            case Change.OPENED:
                return self._opening(happening, position)
            case Change.PAUSED:
                detail = self._because(rule_kinds.PAUSED_WHILE, transaction)
                return self._line(happening, f"paused, with {so_far} counted", detail)
            case Change.RESUMED:
                return self._line(happening, "resumed", self._because(rule_kinds.PAUSED_WHILE, transaction))
            case Change.WARNED:
                text = f"at risk, with more than {warning_text(self._element)} of the limit used"
                return self._line(happening, text, time=values[rule.warns])
            case Change.VIOLATED:
                ran_out = transaction.after[rule.exceeds] if transaction.after[rule.stage] == OVERDUE else None
                return self._line(happening, "violated, as the limit was exceeded", time=ran_out)
            case Change.ENDED_OPEN:
                text = f"violated, as the instance ended without {self._roles(rule_kinds.UNTIL)}"
                return self._line(happening, text, cause)
            case Change.WITHDRAWN:
                text = f"kept after all: {self._roles(rule_kinds.UNTIL)} was in time, and was reported late"
                return self._line(happening, text, cause)
            case Change.CANCELLED:
                return self._line(
                    happening, f"cancelled by {self._roles(rule_kinds.CANCELLED_BY)}, after {so_far}", cause
                )
        return self._closing(happening, so_far)

    def _opening(self, happening: Happening, position: int) -> TraceLine:
        transaction, kind = happening.transaction, self._element.kind
        if kind is rule_kinds.SUSTAINED:
            condition = expression_text(self._element, rule_kinds.CONDITION, self._causes)
            return self._line(happening, f"from here on, {condition}", self._because(rule_kinds.CONDITION, transaction))
        by = self._roles(rule_kinds.FROM) if kind is rule_kinds.PROMISE else position and self._roles(rule_kinds.ON)
        began = "the round began with" if kind is rule_kinds.PROMISE else "the silence began after"
        return self._line(happening, f"{began} {by or 'the creation of the instance'}", self._cause(transaction))

    def _closing(self, happening: Happening, so_far: str) -> TraceLine:
        transaction, is_kept = happening.transaction, happening.change is Change.KEPT
        if self._element.kind is rule_kinds.SUSTAINED:
            text = (
                f"the condition became false in time, after {so_far}"
                if is_kept
                else f"cleared, {so_far} after it began"
            )
            return self._line(happening, text, self._because(rule_kinds.CONDITION, transaction, rule_kinds.CLEARS_WHEN))
        if self._element.kind is rule_kinds.HEARTBEAT:
            text = f"{self._roles(rule_kinds.ON)} came {'in time' if is_kept else 'at last'}, after {so_far}"
        elif is_kept:
            text = f"kept by {self._roles(rule_kinds.UNTIL)}, after {so_far}"
        else:
            text = f"the round closed {'with the instance' if self._has_ended(transaction) else 'late'}, after {so_far}"
        return self._line(happening, text, self._cause(transaction))

    def _because(self, field: Field, transaction: Transaction, *more: Field) -> str:
        """Return the values that conditions read after a transaction, and the type of its event."""
        terms = (self._causes.analysis.term(self._element, condition) for condition in (field, *more))
        read = list(dict.fromkeys(chain.from_iterable(map(values_read, terms))))
        event = transaction.event
        return self._values(read, transaction) + (f", after {event.type}" if event and event.type else "")

    def _outlook(self) -> Iterator[TraceLine]:
        rule, values, now = self._rule, self._instance.values, self._run.clock
        if not self._episodes:
            start = self._roles(rule_kinds.FROM)
            yield self._note(f"No {start} has come" if start else "Its condition has never been true")
        if not self._instance.is_active:
            yield self._note(f"The instance ended at {self._shown(self._instance.ended)}")
        elif values[rule.stage]:
            yield self._note(
                f"Now: {self._span(rule.stopwatch.read(values, now))} counted", self._prospect(values, now)
            )
        elif self._episodes and isinstance(rule, Promise) and not self._element.flag(rule_kinds.REPEATS):
            yield self._note("It does not repeat, so no other round will open")

    def _prospect(self, values: Values, now: datetime) -> str:
        rule, limit = self._rule, values[self._rule.limit]
        if values[rule.stage] == OVERDUE:
            clears = expression_text(self._element, rule_kinds.CLEARS_WHEN, self._causes) or "the condition is false"
            awaited = self._roles(rule_kinds.UNTIL) or self._roles(rule_kinds.ON)
            return f"It still waits for {awaited}." if awaited else f"It clears when {clears}."
        if limit is None:
            return "There is no limit, so no time is due."
        if values[rule.stopwatch.open] is None:
            return f"It is paused, with {self._span(limit - rule.stopwatch.read(values, now))} left."
        if (due := limit_time(rule, values, now)) is None:
            return "The calendar has too little open time left to reach the limit."
        warns = values[rule.stage] == OPEN and values[rule.warns]
        return f"The limit is reached at {self._shown(due)}." + (f" It warns at {self._shown(warns)}." if warns else "")
