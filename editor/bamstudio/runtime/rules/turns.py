"""This module gives rules their turn at the end of a cascade."""

from collections.abc import Callable
from datetime import datetime
from heapq import heappop, heappush
from typing import Any

from bamstudio.analysis.causes import Causes
from bamstudio.analysis.plans import rules_in_turn
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population
from bamstudio.runtime.rules.changes import ENDS
from bamstudio.runtime.rules.timed_rules import Promise


class Turns:
    """This class holds the roles that a cascade has noted, and then gives each rule one turn with all of its own.

    So a cascade counts once for each role, and a promise closes before it opens, whatever came first in the cascade.
    """

    def __init__(self, causes: Causes, population: Population) -> None:
        self._population = population
        self.ranks = {rule: rank for rank, rule in enumerate(rules_in_turn(causes))}
        self.noted: list[tuple[int, int, int, Instance]] = []
        """This heap has the rank of a rule, the number of an instance, the bit of a role, and the instance."""
        self.turns: list[Callable[..., None]] = []
        """These are the generated functions with which the rules take their turn, by rank."""
        self._promises = {
            context: [
                (self.ranks[rule.element], rule.stage) for rule in context.rules.values() if isinstance(rule, Promise)
            ]
            for context in population.contexts.values()
        }

    def finish_cascade(self, origin: Instance, cause: int | None, fields: Any, at: datetime, now: datetime) -> None:
        """Give the rules their turns, and then end the instances that the cascade has terminated."""
        noted, ending, announced = self.noted, self._population.ending, 0
        if not noted and len(ending) == 1 and not ending[0].children:  # This is the usual end, with no round open.
            values = ending[0].values
            for _, stage in self._promises[ending[0].context]:
                if values[stage]:
                    break
            else:
                self._population.end_requested(at)
                return
        while noted or announced < len(ending):
            if announced < len(ending):
                self._announce_end(ending[announced])
                announced += 1
                continue
            rank, number, roles, instance = heappop(noted)
            while noted and noted[0][0] == rank and noted[0][1] == number:
                roles |= heappop(noted)[2]
            if roles & ENDS and not _is_within(origin, instance):
                self._population.remember(instance)
                self.turns[rank](instance, instance, cause, fields, at, now, roles)
            else:
                self.turns[rank](instance, origin, cause, fields, at, now, roles)
        if ending:
            self._population.end_requested(at)

    def _announce_end(self, instance: Instance) -> None:
        if instance.is_active:
            for rank, _ in self._promises[instance.context]:
                heappush(self.noted, (rank, instance.number, ENDS, instance))
            for child in instance.children or ():
                self._announce_end(child)


def _is_within(inner: Instance | None, outer: Instance) -> bool:
    while inner and inner is not outer:
        inner = inner.parent
    return inner is not None
