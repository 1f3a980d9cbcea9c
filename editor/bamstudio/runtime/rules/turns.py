"""This module gives rules their turn at the end of a cascade."""

from collections.abc import Callable
from datetime import datetime
from heapq import heappop, heappush
from typing import Any

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.plans import rules_in_turn
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population
from bamstudio.runtime.rules.changes import ENDS, FIRST_FREE_ROLE
from bamstudio.runtime.rules.timed_rules import Promise


class Turns:
    """This class holds the roles that a cascade has noted, and then gives each rule one turn with all of its own.

    So a cascade counts once for each role, and a promise closes before it opens, whatever came first in the cascade.
    """

    def __init__(self, causes: Causes, population: Population) -> None:
        self._population = population
        self.ranks = {rule: rank for rank, rule in enumerate(rules_in_turn(causes))}
        self.noted: list[tuple[int, int, int, int, Instance, Instance]] = []
        """This heap has a rule's rank, an instance's number, a role's bit, an origin's number, and those two instances.

        The origin is where the cascade started. Each descendant that ends with its ancestor starts one of its own.
        """
        self.late_tests: list[Callable[..., int]] = []
        """These are the generated functions that test the conditions which read a rule, by rank."""
        self.turns: list[Callable[..., None]] = []
        """These are the generated functions with which the rules take their turn, by rank."""
        self._promises = {
            element: [
                (self.ranks[rule.element], rule.stage) for rule in context.rules.values() if isinstance(rule, Promise)
            ]
            for element, context in population.contexts.items()
        }

    def promises_of(self, context: Element) -> list[tuple[int, int]]:
        """Return the rank of each of a context's promises, and the slot that has the stage of its round."""
        return self._promises.get(context, [])

    def finish_cascade(self, origin: Instance, cause: int | None, fields: Any, at: datetime, now: datetime) -> None:
        """Give the rules their turns, and then end the instances that the cascade has terminated."""
        noted, ending, announced = self.noted, self._population.ending, 0
        while noted or announced < len(ending):
            if announced < len(ending):
                self._announce_end(ending[announced], origin)
                announced += 1
                continue
            rank, number, _, _, instance, first_origin = noted[0]
            roles = 0
            while noted and noted[0][0] == rank and noted[0][1] == number:
                _, _, role, _, _, own_origin = heappop(noted)
                if role >= FIRST_FREE_ROLE:
                    role = self.late_tests[rank](instance, own_origin, cause, fields, at, now, role)
                if not roles:
                    first_origin = own_origin
                roles |= role
            if roles & ENDS and not _is_within(origin, instance):
                self._population.remember(instance)
            if roles:
                self.turns[rank](instance, first_origin, cause, fields, at, now, roles)
        if ending:
            self._population.end_requested(at)

    def _announce_end(self, instance: Instance, origin: Instance) -> None:
        if instance.is_active:
            origin = origin if _is_within(origin, instance) else instance
            for rank, _ in self.promises_of(instance.context.element):
                heappush(self.noted, (rank, instance.number, ENDS, origin.number, instance, origin))
            for child in instance.children or ():
                self._announce_end(child, origin)


def _is_within(inner: Instance | None, outer: Instance) -> bool:
    while inner and inner is not outer:
        inner = inner.parent
    return inner is not None
