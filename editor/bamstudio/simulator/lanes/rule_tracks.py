"""This module has the tracks of rules. They read the same changes as a rule's story does."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from bamstudio.expressions.display import in_hours, readable
from bamstudio.expressions.temporal import ZERO
from bamstudio.model import rule_kinds
from bamstudio.runtime.rules.event_rules import AtMost
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import OPEN, OVERDUE, WARNED, Promise, TimedRule
from bamstudio.sentences.durations import exact_duration
from bamstudio.sentences.rule_roles import roles_text
from bamstudio.sentences.rules import demand_text
from bamstudio.simulator.lanes.data import Style, Topic
from bamstudio.simulator.lanes.limit_tracks import Limit, LimitTrack
from bamstudio.simulator.lanes.series import Entry
from bamstudio.simulator.lanes.track import Latest, rounded
from bamstudio.simulator.lanes.value_tracks import SlotTrack, started
from bamstudio.simulator.run import Run
from bamstudio.simulator.stories.episodes import Change, event_changes, limit_time, round_changes, state_slots, time_of
from bamstudio.simulator.value_history import Transaction, Values

_STYLES_OF_STAGES = {OPEN: Style.RUNNING, WARNED: Style.AT_RISK, OVERDUE: Style.OVERDUE}
_CLOSINGS = {
    Change.KEPT: Style.KEPT,
    Change.WITHDRAWN: Style.KEPT,
    Change.CANCELLED: Style.CANCELLED,
    Change.CLEARED: Style.CLEARED,
    Change.ENDED_OPEN: Style.VIOLATED,
}


class RuleTrack(SlotTrack):
    """This is the track of a rule of any kind."""

    def __init__(self, run: Run, rule: Rule) -> None:
        super().__init__(run, Topic.RULE, rule.element.name, rule.element)
        self._rule, self.slots, self.calendar = rule, state_slots(rule), rule.calendar

    def verdict(self, latest: Latest) -> str:
        return latest.values[self._rule.verdict] or ""


class EventRuleTrack(RuleTrack):
    """This track has a point for each violation of a rule, and for each event that the rule counted or remembered."""

    def take(self, transaction: Transaction) -> None:
        at = time_of(transaction, self._run.timeline)
        for change in event_changes(self._rule, transaction):
            self.points.add(
                Entry(at, at, Style.VIOLATED if change is Change.VIOLATED else Style.NOTED, transaction.moment)
            )

    def _words(self, entry: Entry) -> tuple[str, str]:
        element, causes = self._rule.element, self._run.project.causes
        role = rule_kinds.ON if isinstance(self._rule, AtMost) else rule_kinds.AFTER
        if entry.style is Style.VIOLATED:
            return "violated", f"It {demand_text(element, causes)}"
        return "", f"It noted {roles_text(element, role, causes)}."


class _Facts(Struct, gc=False):
    """These are the facts about a bar or a point of a round."""

    episode: int
    values: Values | None
    """These are the values under which the time was counted. A round that closed as it opened has none."""
    limit: timedelta | None
    change: Change | None = None


class TimedRuleTrack(RuleTrack):
    """This track has bars for the stages and pauses of each round, and points for its violation and its end."""

    _rule: TimedRule

    def __init__(self, run: Run, rule: TimedRule) -> None:
        super().__init__(run, rule)
        self.limits = LimitTrack(run, rule.element)
        self.limits.calendar = rule.calendar
        self._episode = -1
        self._stages: list[Entry] = []
        """These bars have begun since the count last started or stopped, so a late event can still take them back."""

    def take(self, transaction: Transaction) -> None:
        rule, (moment, _, before, after) = self._rule, transaction
        at = time_of(transaction, self._run.timeline)
        counting: Values | None = before
        for change in round_changes(rule, transaction, at):
            if change is Change.OPENED:
                self._episode, counting = self._episode + 1, None
                self._begin(after[rule.opened], moment, after)
            elif change in _CLOSINGS:
                self._close(change, at, moment, counting, after)
            elif change is Change.WARNED:
                self._begin(rounded(before[rule.warns]), moment, after)
            elif change is Change.VIOLATED:
                self._violate(transaction, at)
            elif change is not Change.LIMITED and counting:
                time = at if change is Change.PAUSED else started(rule.stopwatch, after, at)
                self._begin(self._settle(time), moment, after)
        if after[rule.stage] in (OPEN, WARNED):
            self._follow_limit(at, moment, after)

    def unsettled(self, latest: Latest) -> list[Entry]:
        if not self._stages:
            return []
        *earlier, bar = self._stages
        facts = replace(bar.facts, limit=latest.values[self._rule.limit])
        return [*earlier, replace(bar, end=max(latest.time, bar.start), facts=facts)]

    def _begin(self, time: datetime, moment: int, values: Values) -> None:
        """Begin the bar of the stage that these values have."""
        rule, stages = self._rule, self._stages
        if stages:
            time = max(time, stages[-1].start)
            stages[-1] = replace(stages[-1], end=time)
        if stage := values[rule.stage]:
            style = Style.PAUSED if values[rule.stopwatch.open] is None else _STYLES_OF_STAGES[stage]
            stages.append(Entry(time, time, style, moment, _Facts(self._episode, values, values[rule.limit])))

    def _settle(self, time: datetime) -> datetime:
        """End the bars because the count starts or stops, and return when. That is never before they began."""
        stages, self._stages = self._stages, []
        time = max(time, stages[0].start) if stages else time
        for bar in stages:
            if bar.start <= time:
                end = time if bar is stages[-1] else min(bar.end, time)
                self.bars.add(Entry(bar.start, end, bar.style, bar.moment, bar.facts))
        return time

    def _violate(self, transaction: Transaction, at: datetime) -> None:
        rule, (moment, _, before, after) = self._rule, transaction
        is_by_timer = after[rule.stage] == OVERDUE
        time = rounded(after[rule.exceeds]) if is_by_timer else at
        self.points.add(Entry(time, time, Style.VIOLATED, moment, _Facts(self._episode, before, after[rule.limit])))
        if is_by_timer:
            self.limits.settle(Style.LIMIT_REACHED, time, moment)
            self._begin(time, moment, after)

    def _close(self, change: Change, at: datetime, moment: int, counting: Values | None, after: Values) -> None:
        rule = self._rule
        self._settle(at)
        # If another round has opened, the limit is already that round's.
        limit = (counting if counting and after[rule.stage] else after)[rule.limit]
        self.points.add(Entry(at, at, _CLOSINGS[change], moment, _Facts(self._episode, counting, limit, change)))
        self.limits.settle(Style.LIMIT_DROPPED, at, moment, "the round closed")

    def _follow_limit(self, at: datetime, moment: int, values: Values) -> None:
        exceeds, limits = values[self._rule.exceeds], self.limits
        reached = values[self._rule.due] if isinstance(self._rule, Promise) else limit_time(self._rule, values, at)
        due = exceeds if exceeds and exceeds <= at else reached
        if due == (limits.limit and limits.limit.due):
            return
        if due:
            limits.settle(Style.LIMIT_MOVED, at, moment, due)
            limits.limit = Limit(due, at, moment, self._episode)
        else:
            is_paused = values[self._rule.stopwatch.open] is None
            limits.settle(
                Style.LIMIT_DROPPED, at, moment, "the round paused" if is_paused else "no time was due any more"
            )

    def _words(self, entry: Entry) -> tuple[str, str]:
        episode, values, limit, change = astuple(entry.facts)
        so_far = self._rule.stopwatch.read(values, entry.end) if values else ZERO
        shown, over = self._length(so_far), None if limit is None or so_far <= limit else self._length(so_far - limit)
        of_limit = "" if limit is None else f" of {self._length(limit)}"
        noun = {rule_kinds.SUSTAINED: "Spell", rule_kinds.HEARTBEAT: "Silence"}.get(self._rule.element.kind, "Round")
        exact_limit = "none" if limit is None else exact_duration(limit, self.calendar)
        detail = f"{noun} {episode + 1:,}\nCounted: {exact_duration(so_far, self.calendar)}\nLimit: {exact_limit}"
        texts = {
            Style.RUNNING: f"{shown}{of_limit}",
            Style.PAUSED: "paused",
            Style.AT_RISK: "at risk",
            Style.OVERDUE: f"{over} over" if over else "overdue",
            Style.VIOLATED: "ended without being kept" if change is Change.ENDED_OPEN else "violated",
            Style.KEPT: f"kept {'after all, in' if change is Change.WITHDRAWN else 'in'} {shown}{of_limit}",
            Style.CANCELLED: f"cancelled after {shown}",
            Style.CLEARED: f"{over} late" if over else "closed late",
        }
        if change is Change.WITHDRAWN:
            detail += "\nThe event was in time and arrived late, so the violation was withdrawn."
        return texts[entry.style], detail

    def _particulars(self, entry: Entry, merged: Sequence[Entry]) -> dict[str, Any]:
        return {"episode": entry.facts.episode}

    def _length(self, duration: timedelta) -> str:
        return readable(in_hours(duration) if self.calendar else duration)
