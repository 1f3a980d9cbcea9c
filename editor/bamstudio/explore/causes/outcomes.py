"""This module works out each case's outcome, and from when to when that was undecided.

A table of outcomes has one row for each case of the whole log. `is_violated` is null if the outcome is not known.
The case's time counts from `origin`, and its outcome was decided at `settled`.
"""

from datetime import datetime, timedelta
from typing import Any

import polars as pl

from bamstudio.explore.case_log import CaseLog, times_of
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.rule_kinds import MET, VIOLATED
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.event_rules import EventRule
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import Promise, TimedRule
from bamstudio.runtime.steps import steps_of

_SHARE_NOT_SLOW = 0.75


def slow_limit(log: CaseLog) -> timedelta:
    """Return the duration that only the slowest quarter of the closed cases exceed."""
    durations = log.cases.filter(_is_finished())["duration"].sort()
    return durations[int((len(durations) - 1) * _SHARE_NOT_SLOW)] if len(durations) else timedelta()


def outcomes_of_slowness(log: CaseLog) -> pl.DataFrame:
    """Return the outcomes of a promise to close within the limit for slow cases."""
    start, duration, limit = pl.col("start"), pl.col("duration"), slow_limit(log)
    return log.cases.select(
        is_violated=pl.when(duration > limit).then(True).when(_is_finished()).then(False),
        origin=start,
        settled=start + pl.min_horizontal(duration, pl.lit(limit + timedelta.resolution)),
    )


def outcomes_of_rule(log: CaseLog, element: Element) -> pl.DataFrame:
    """Return the outcomes of a rule. Closing a case settles it too, since how a case ends is a part of its outcome."""
    rule = log.context.rules[element]
    verdicts = [{MET: False, VIOLATED: True}.get(instance.values[rule.verdict]) for instance in log.instances]
    periods = [
        (None, None) if verdict is None else _undecided_period(instance, rule)
        for instance, verdict in zip(log.instances, verdicts, strict=True)
    ]
    origin, end = pl.coalesce(times_of(origin for origin, _ in periods), "start"), pl.col("end")
    settled = pl.min_horizontal(times_of(settled for _, settled in periods), pl.when(end > origin).then(end))
    return log.cases.select(
        is_violated=pl.Series(verdicts, dtype=pl.Boolean),
        origin=origin,
        settled=pl.coalesce(settled, end, times_of([log.now]).first()),
    )


def _is_finished() -> pl.Expr:
    """Where no case closes, as in a model with no ending, each counts as finished with its latest activity."""
    return ~pl.col("is_open") | pl.col("is_open").all()


def _undecided_period(instance: Instance, rule: Rule) -> tuple[datetime | None, datetime | None]:
    """Return when a promise first opened, and when the verdict was settled for good, as far as each has happened."""
    steps, final = steps_of(instance), instance.values
    states: list[list[Any]] = [*(step.before for step in steps[1:]), final]
    origin = None
    if isinstance(rule, Promise):
        origin = next(state[rule.opened] for state in states if state[rule.rounds])
    if final[rule.verdict] == VIOLATED:
        assert isinstance(rule, TimedRule | EventRule)
        slot = rule.exceeds if isinstance(rule, TimedRule) else rule.violated
        return origin, _time_of_violation(states, [step.time for step in steps], rule, slot)
    if isinstance(rule, Promise) and not rule.element.flag(rule_kinds.REPEATS):
        closing = next((step for step, state in zip(steps, states, strict=False) if state[rule.kept]), None)
        return origin, closing.time if closing else None
    return origin, None


def _time_of_violation(states: list[list[Any]], times: list[datetime], rule: Rule, slot: int) -> datetime | None:
    """Return the time of the first violation. Each state is the one that followed the step at the same position."""
    position = next(position for position, state in enumerate(states) if state[rule.violations])
    # An event that is both too late and the start of a new round has already overwritten the time in the slot.
    known = [states[position][slot], *times[position + 1 : position + 2]]
    return min(filter(None, known), default=None)
