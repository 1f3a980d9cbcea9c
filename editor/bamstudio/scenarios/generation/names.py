"""This module names generated tests, by saying in plain words what happens in them."""

from collections.abc import Iterable
from datetime import timedelta
from itertools import groupby
from typing import Any

from bamstudio.errors import counted
from bamstudio.expressions.display import readable
from bamstudio.expressions.terms import Constant
from bamstudio.expressions.types import Type
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.replay.inputs import Advance, End, Send
from bamstudio.scenarios.search.facts import Fact, FactKind, Trial, Variant
from bamstudio.scenarios.search.limits import ABOVE, AT, BELOW
from bamstudio.scenarios.search.moves import Step
from bamstudio.scenarios.search.observations import EVENTS, FAILURES, KPIS, STATE, Difference, Observation
from bamstudio.scenarios.search.value_groups import type_name_of
from bamstudio.sentences.durations import exact_duration

_SIDES = {BELOW: "just below the limit", AT: "exactly the limit", ABOVE: "just above the limit"}
_VERBS = {kinds.TRIGGER: "fires", kinds.OUTBOUND: "is emitted", kinds.INBOUND: "is delivered"}
_STORY_PARTS = 5


class Names:
    """This class words the names of one project's tests."""

    def __init__(self, project: Project) -> None:
        self._project = project
        tests = (part for term in project.analysis.terms.values() for part in term.walk() if part.type is Type.BOOLEAN)
        compared = (operand for test in tests for operand in test.parts if isinstance(operand, Constant))
        self._words = {constant.value for constant in compared if constant.type is Type.STRING} - {""}
        """These values of fields say better than an event's type what has happened."""

    def of_fact(self, fact: Fact, trial: Trial, observed: list[Observation]) -> str:
        owner = fact.element.owner
        if fact.kind is FactKind.NEAR_LIMIT:
            limit, side = fact.detail
            value, outcome = trial.notes[fact]
            place = _SIDES[side] if trial.facts[fact] <= 1 else _SIDES[side].removeprefix("just ")
            result = self._result(owner, limit.field is rule_kinds.CLEARS_WHEN, outcome, observed)
            return f"{result} when {limit.subject} is {_shown(value)}" + f", {place}" * (len(limit.sides) == 2)
        if fact.kind is FactKind.RUNS_OUT:
            length = exact_duration(fact.detail, self._project.analysis.calendar_counted_by(owner))
            return f"{owner.name} is violated after {length}, and not before"
        if fact.kind is FactKind.HAPPENS:
            verb = "is violated" if owner.kind in rule_kinds.RULES else _VERBS.get(owner.kind, "runs")
            return f"{owner.name} {verb} {self._after(observed)}"
        return f"{_sentence(owner, fact.detail)} {self._after(observed)}"

    def of_difference(self, difference: Difference, observed: list[Observation]) -> str:
        last, after = observed[difference.position], self._after(observed[: difference.position + 1])
        if difference.subject == EVENTS:
            emitted = dict.fromkeys(self._alert(event.type, event.data) for event in last.events)
            return f"{' and '.join(list(emitted)[:2]) or 'no alert comes'} {after}"
        if difference.subject == FAILURES:
            return f"{'there is a failure' if last.failures else 'nothing fails'} {after}"
        value = last.values[difference.subject][difference.name]
        if difference.name == STATE:
            return f"{self._context(difference.subject[0]).name} is {value} {after}"
        if difference.subject == KPIS:
            name = next(kpi.name for kpi in self._project.model.of_kind(kinds.KPI) if kpi.id == difference.name)
        else:
            name = self._context(difference.subject[0]).by_id[difference.name].name
        return f"{name} is {_shown(value)} {after}"

    def of_tour(self, facts: Iterable[Fact], observed: list[Observation]) -> str:
        """Name a test that is for many small facts after the most telling one."""
        variants = [fact for fact in facts if isinstance(fact.detail, Variant)]
        order = list(Variant)
        variants.sort(key=lambda fact: (order.index(fact.detail), fact.element.kind is not kinds.TRIGGER))
        if not variants:
            return f"every value {self._after(observed)}"
        events = counted(sum(isinstance(one.step, Send) for one in observed), "event")
        return f"{variants[0].element.owner.name} {variants[0].detail}, in a run of {events} that checks every value"

    def _result(self, owner: Element, is_clearing: bool, outcome: Any, observed: list[Observation]) -> str:
        """Say what an element does at the end of a test."""
        if owner.kind is kinds.TRIGGER:
            return f"{owner.name} {'fires' if outcome else 'does not fire'}"
        if owner.kind in (kinds.INBOUND, kinds.OUTBOUND):
            return f"{owner.name} is {'let through' if outcome else 'filtered out'}"
        if is_clearing:
            alerts = ((event.type, event.data.get("rule")) for event in observed[-1].events)
            return f"{owner.name} {'clears' if (rule_kinds.CLEARED_ALERT, owner.id) in alerts else 'does not clear'}"
        name = f"{owner.id}/verdict" if owner.kind in rule_kinds.RULES else owner.id
        own = [values for (context, _), values in observed[-1].values.items() if self._holds(context, owner)]
        return f"{owner.name} is {_shown(own[-1][name])}" if own and name in own[-1] else owner.name

    def _holds(self, context_id: str, element: Element) -> bool:
        return element.context is not None and context_id == ("" if element.is_in_kpi_context else element.context.id)

    def _alert(self, type_name: str | None, data: dict[str, Any]) -> str:
        model = self._project.model
        if type_name in rule_kinds.ALERT_TYPES:
            rule = next(rule for rule in model.of_kind(*rule_kinds.RULES) if rule.id == data["rule"])
            verbs = dict(zip(rule_kinds.ALERT_TYPES, ("is violated", "warns", "clears"), strict=True))
            return f"{rule.name} {verbs[type_name]}"
        names = (event.name for event in model.of_kind(kinds.OUTBOUND) if type_name_of(event) == type_name)
        return f"{next(names, type_name)} is emitted"

    def _context(self, id_: str) -> Element:
        return next(context for context in self._project.model.of_kind(kinds.CONTEXT) if context.id == id_)

    def _after(self, observed: list[Observation]) -> str:
        """Tell the steps in short. Of a long test, only the last ones are told."""
        parts = []
        for is_wait, steps in groupby((one.step for one in observed), lambda step: isinstance(step, Advance)):
            if is_wait:
                waits = (step.duration for step in steps if isinstance(step, Advance))
                parts.append(exact_duration(sum(waits, timedelta())))
            else:
                runs = ((title, len(list(alike))) for title, alike in groupby(map(self._title, steps)))
                parts += (title + {1: "", 2: " twice"}.get(times, f" {times} times") for title, times in runs)
        *first, last = ["…", *parts[1 - _STORY_PARTS :]] if len(parts) > _STORY_PARTS else parts or ["no event"]
        return f"after {', '.join(first)} and {last}".replace("…,", "…") if first else f"after {last}"

    def _title(self, step: Step) -> str:
        if isinstance(step, End | Advance):
            return "an end by hand"
        words = [value for value in step.data.values() if isinstance(value, str) and value in self._words]
        inbound = [event for event in self._project.analysis.correlated_events if type_name_of(event) == step.type]
        is_named = len(inbound) == 1 and not inbound[0].get(fields.FILTER)
        effects = (effect for event in inbound for effect in self._project.causes.effects(event))
        if is_named and not (words and any(effect.get(rule_kinds.ONLY_IF) for effect in effects)):
            return inbound[0].name
        return " ".join(words) or step.type.replace("_", " ")


def _sentence(element: Element, outcome: str) -> str:
    """Put an element's name in the place of the pronoun with which an outcome begins, or else before it."""
    first, _, rest = outcome.partition(" ")
    return {"it": f"{element.name} {rest}", "its": f"{element.name}: the {rest}"}.get(
        first, f"{element.name}: {outcome}"
    )


def _shown(value: Any) -> str:
    if isinstance(value, timedelta):
        return exact_duration(value - timedelta(microseconds=value.microseconds))
    return "empty" if value is None else readable(value)
