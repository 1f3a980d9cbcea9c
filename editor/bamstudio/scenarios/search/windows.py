"""This module measures the limits that no expression compares: those of rules, and the windows of recent events."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from bamstudio.analysis.reads import RecentRead
from bamstudio.analysis.rules import allowed_count, limit_of
from bamstudio.expressions.terms import Constant
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.frames import compiled
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.rules import changes
from bamstudio.runtime.trace import StepKind, TraceStep
from bamstudio.scenarios.search.facts import Fact, FactKind, Trial
from bamstudio.scenarios.search.limits import ABOVE, AT, BELOW, Limit
from bamstudio.scenarios.search.moves import SECOND

_LATEST = 4


class Windows:
    """This class remembers when events counted for an instance, and compares the times between them with limits."""

    def __init__(self, engine: Engine) -> None:
        self._analysis = analysis = engine.project.analysis
        self._times: dict[tuple[Any, ...], list[datetime]] = defaultdict(list)
        self._limits: dict[tuple[Element, str], Limit] = {}
        terms = {rule: limit_of(rule, analysis) for rule in analysis.model.of_kind(*rule_kinds.RULES)}
        self._lengths: dict[Element, Callable[..., Any]] = {
            rule: compiled(term, engine.population, rule.context)
            for rule, term in terms.items()
            if term and rule.context
        }
        self.fixed_lengths = {
            rule: [part.value for part in term.walk() if isinstance(part, Constant) and type(part.value) is timedelta]
            for rule, term in terms.items()
            if term
        }
        self._remembered = {read.event for read in analysis.recent_reads}

    def clear(self) -> None:
        self._times.clear()

    def follows(self, step: TraceStep) -> bool:
        """Tell whether steps of this one's site matter here."""
        kind, element, _, reads = step.site
        return (
            kind is StepKind.RULE
            or element.kind in (rule_kinds.ON, rule_kinds.AFTER)
            or (kind is StepKind.OCCURRENCE and element in self._remembered)
            or any(isinstance(read, RecentRead) for read in reads)
        )

    def note(self, step: TraceStep, now: datetime, trial: Trial) -> None:
        kind, element, _, reads = step.site
        if (instance := step.instance) is None:
            return
        for read in reads:
            if isinstance(read, RecentRead):
                limit = self._limit(element, f"the time since an earlier {read.event.name}", (BELOW, AT), read.length)
                for time in self._times[instance, read.event][-_LATEST:]:
                    trial.measure(limit, now - time, read.length)
        if kind is StepKind.OCCURRENCE and element.kind is kinds.INBOUND:
            self._times[instance, element].append(now)
        elif kind is StepKind.CONDITION and element.kind in (rule_kinds.ON, rule_kinds.AFTER) and step.new:
            self._note_role(element, instance, now, trial)
        elif kind is StepKind.RULE and element.kind in rule_kinds.TIMED_RULES and step.new & changes.VIOLATED:
            length = self._length(element, instance, now)
            if length in self.fixed_lengths.get(element, ()) and not step.new & changes.AT_END:
                trial.add(Fact(FactKind.RUNS_OUT, element, length))

    def _note_role(self, role: Element, origin: Instance, now: datetime, trial: Trial) -> None:
        rule = role.owner
        instance = origin.holder_of(rule.by_id["verdict"]) or origin
        if role.kind is rule_kinds.ON and rule.kind not in rule_kinds.TIMED_RULES:
            length = self._length(rule, instance, now)
            if rule.kind is rule_kinds.AT_MOST:
                ages = [self._between(rule, time, now) for time in self._times[instance, rule, rule_kinds.ON]]
                allowed = allowed_count(rule, self._analysis)
                times = 1 + sum(length is None or age <= length for age in ages)
                trial.measure(self._limit(rule, "the count", (AT, ABOVE), None, 1), times, allowed)
                ages = ages[-allowed:][:1] if 0 < allowed <= len(ages) else []
            else:
                ages = [self._between(rule, time, now) for time in self._times[instance, rule, rule_kinds.AFTER][-1:]]
            if ages and length is not None:
                trial.measure(self._limit(rule, "the time between the events", (AT, ABOVE)), ages[0], length)
        self._times[instance, rule, role.kind].append(now)

    def _between(self, rule: Element, start: datetime, end: datetime) -> timedelta:
        calendar = self._analysis.calendar_counted_by(rule)
        return calendar.between(start, end) if calendar else end - start

    def _length(self, rule: Element, instance: Instance, now: datetime) -> Any:
        return self._lengths[rule](instance, instance.values, now, now) if rule in self._lengths else None

    def _limit(
        self,
        element: Element,
        subject: str,
        sides: tuple[int, ...],
        length: timedelta | None = None,
        unit: Any = SECOND,
    ) -> Limit:
        if (key := (element, f"{subject}{length}")) not in self._limits:
            self._limits[key] = Limit(element, None, subject, sides, unit)
        return self._limits[key]
