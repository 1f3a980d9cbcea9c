"""This module traces cascades, the chains of steps that an event or a timer sets off. The model must have no loops."""

from collections.abc import Callable, Iterator
from functools import cached_property
from graphlib import TopologicalSorter

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.plans import ExecutionPlan, plan_for
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element


class Cascades:
    """This class caches execution plans, and finds where each cascade can begin and what it can reach."""

    def __init__(self, causes: Causes) -> None:
        self._causes = causes
        self._plans: dict[Element, ExecutionPlan] = {}

    def plan(self, occurrence: Element) -> ExecutionPlan:
        """Return the execution plan for an inbound event, a trigger, a rule or an agent."""
        if occurrence not in self._plans:
            self._plans[occurrence] = plan_for(occurrence, self._causes)
        return self._plans[occurrence]

    @cached_property
    def with_maps(self) -> list[tuple[Element, list[Element]]]:
        """Return each inbound event, trigger or rule that runs several maps, together with those maps in order."""
        occurrences = self._causes.analysis.model.of_kind(kinds.INBOUND, kinds.TRIGGER, *rule_kinds.RULES)
        return [
            (occurrence, maps)
            for occurrence in occurrences
            if self._causes.effects(occurrence) and len(maps := self.plan(occurrence).maps) > 1
        ]

    def following(self, occurrence: Element, through: Callable[[Element], object] = bool) -> Iterator[Element]:
        """Yield the occurrence, and the agents, triggers and rules that it leads to via those `through` accepts."""
        seen, pending = {occurrence}, [occurrence]
        while pending:
            yield (current := pending.pop())
            plan = self.plan(current)
            followers = dict.fromkeys((*plan.followers, *(role.owner for role in plan.roles)))
            pending += (new := [follower for follower in followers if follower not in seen and through(follower)])
            seen.update(new)

    def origins(self, element: Element) -> frozenset[Element]:
        """Return the inbound events, timers and timed rules whose cascades can run a trigger or an effect."""
        return self._origins.get(element, frozenset())

    @cached_property
    def _origins(self) -> dict[Element, frozenset[Element]]:
        model = self._causes.analysis.model
        origins = {origin: frozenset([origin]) for origin in model.of_kind(kinds.INBOUND, *kinds.TIMERS)}
        leading = {effect: list(causes) for effect, causes in self._causes.causes.items()}
        for effect in (*self._causes.causes, *model.of_kind(*kinds.TIMERS)):
            if effect.kind is not rule_kinds.AFTER:  # It neither violates its rule nor changes a value.
                leading.setdefault(effect.owner, []).append(effect)
        for element, agents in self._causes.agents_of.items():
            leading.setdefault(element, []).extend(agents)
        for rule in model.of_kind(*rule_kinds.RULES):
            leading |= {value: [rule] for value in rule.by_id.values()}
        for element in TopologicalSorter(leading).static_order():
            before = [origins[predecessor] for predecessor in leading.get(element, ())]
            if element.kind in rule_kinds.TIMED_RULES:
                before.append(frozenset([element]))
            origins.setdefault(element, before[0] if len(before) == 1 else frozenset().union(*before))
        return origins
