"""This module works out a rule's rounds, limits and violations from the stored changes of its values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from bamstudio.expressions.display import readable
from bamstudio.model import rule_kinds
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules.rule import Rule
from bamstudio.runtime.rules.timed_rules import OVERDUE, Promise, TimedRule
from bamstudio.service.web.pages.case_history import CaseHistory, CaseStep


class Mark(NamedTuple):
    """A mark is a point in time or, with an end, a bar. Its style is a class of the style sheet."""

    style: str
    start: datetime
    end: datetime | None
    words: str
    step: int = 0


@dataclass
class _PromiseMarks:
    """This class follows one promise through a case's steps."""

    rule: Promise
    marks: list[Mark] = field(default_factory=list)
    bar: Mark | None = None
    due: datetime | None = None
    last_count: CaseStep | None = None
    """This is the latest step in which the promise's time started or stopped."""

    def take(self, step: CaseStep) -> None:
        own: dict[str, Any] = {
            name: step.changes[value] for name, value in self.rule.element.by_id.items() if value in step.changes
        }
        is_open, is_violated = self.bar is not None, bool(own.get("violations"))
        if own.get("rounds") and not (is_open and own.keys() & {"took", "kept"}):
            self.close_unfulfilled()
            self._open(step, own)
        if is_violated and not (own.get("kept") and self.bar and self.bar.style == "overdue"):
            time = min(self.due or step.time, step.time)
            self._begin("overdue", time, step)
            self.marks.append(Mark("violated", time, None, "violated", step.number))
            self.due = None
        if own.get("kept") or own.get("took") is not None or own.get("verdict") == rule_kinds.CANCELLED:
            self._close(step, own)
            if is_open and own.get("rounds"):
                self._open(step, own)
        elif (own.get("due") or self.bar) and not (self.bar and self.bar.style == "overdue"):
            if own.get("due"):
                self._begin("running", step.time, step)
            elif "due" in own or ("elapsed" in own and self.due is None and "rounds" not in own):
                self._begin("paused" if self.bar and self.bar.style == "running" else "running", step.time, step)
        self.due = own.get("due", self.due)
        self.last_count = step if "elapsed" in own else self.last_count
        if step.ended:
            self.end_bar(step.time)

    def close_unfulfilled(self) -> None:
        """End a round whose close left no other trace than that its time stopped, as a cancelled one can."""
        if self.bar and (step := self.last_count):
            if self.bar.style == "paused" and self.bar.step == step.number:
                self.bar = None
            self.end_bar(step.time)
            self.marks.append(Mark("cancelled", step.time, None, "closed", step.number))

    def end_bar(self, time: datetime) -> None:
        if self.bar:
            self.marks.append(self.bar._replace(end=max(time, self.bar.start)))
        self.bar = None

    def _open(self, step: CaseStep, own: dict[str, Any]) -> None:
        can_pause = all(self.rule.element.get(blank).strip() for blank in (rule_kinds.WITHIN, rule_kinds.PAUSED_WHILE))
        self._begin("paused" if can_pause and not own.get("due") else "running", step.time, step)

    def _begin(self, style: str, time: datetime, step: CaseStep) -> None:
        if not (self.bar and self.bar.style == style):
            self.end_bar(time)
            self.bar = Mark(style, time, None, "time counts" if style == "running" else style, step.number)

    def _close(self, step: CaseStep, own: dict[str, Any]) -> None:
        self.end_bar(step.time)
        took = own.get("took", own.get("elapsed"))
        after = "" if took is None else f" after {readable(took)}"
        if own.get("kept"):
            style, words = "kept", "kept"
        else:
            style, words = ("late", "closed late") if "took" in own else ("cancelled", "cancelled")
        self.marks.append(Mark(style, step.time, None, words + after, step.number))
        if self.due:
            self.marks.append(Mark("limit", self.due, None, "was due", step.number))


def rule_marks(rule: Rule, instance: Instance, history: CaseHistory, now: datetime) -> list[Mark]:
    """Return a rule's marks. Only a promise stores its past rounds, so other rules show just the open one."""
    values, steps = instance.values, history.steps
    is_open = history.is_latest and instance.is_active and isinstance(rule, TimedRule) and bool(values[rule.stage])
    if isinstance(rule, Promise):
        promise = _PromiseMarks(rule)
        for step in steps:
            promise.take(step)
        if history.is_latest and not is_open:
            promise.close_unfulfilled()
        promise.end_bar(now if history.is_latest else steps[-1].time)
        marks = promise.marks
    else:
        marks = _violations(rule, steps)
        if is_open and isinstance(rule, TimedRule):
            exceeded = values[rule.exceeds] if values[rule.stage] == OVERDUE else None
            marks.append(Mark("running", values[rule.opened], exceeded or now, "time counts"))
            marks += [Mark("overdue", exceeded, now, "overdue")] if exceeded else []
    if is_open and (due := due_time(rule, instance)):
        marks.append(Mark("due", due, None, "due"))
    return marks


def due_time(rule: Rule, instance: Instance) -> datetime | None:
    """Return when the limit of a rule's open round will be reached, if it will."""
    values = instance.values
    if not (instance.is_active and isinstance(rule, TimedRule) and values[rule.stage] not in (None, OVERDUE)):
        return None
    due: datetime | None = values[rule.due if isinstance(rule, Promise) else rule.exceeds]
    return due


def _violations(rule: Rule, steps: Sequence[CaseStep]) -> list[Mark]:
    count = rule.element.by_id["violations"]
    return [Mark("violated", step.time, None, "violated", step.number) for step in steps if step.changes.get(count)]
