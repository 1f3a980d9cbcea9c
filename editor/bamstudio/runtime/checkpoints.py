"""The state of an engine between two transactions. It can be put back any number of times, in any order."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from bamstudio.runtime.agenda import Agenda, AgendaEntry
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population
from bamstudio.runtime.reordering import Reorderer


class Checkpoint:
    def __init__(self, population: Population, agenda: Agenda, reorderer: Reorderer | None, tally: list[int]) -> None:
        self._parts = population, agenda, reorderer, tally
        self._instances = list(population.instances)
        everyone = (*self._instances, *population.implicit.values())
        self._states = [(_detached(each, each.values), each.ended, each.asleep) for each in everyone]
        self._admitted = population.admitted
        self._clock, self._entries = agenda.clock, list(_copied(agenda.entries))
        self._released = reorderer.last_released.copy() if reorderer else None
        self._tally = list(tally)

    def restore(self) -> None:
        population, agenda, reorderer, tally = self._parts
        everyone = (*self._instances, *population.implicit.values())
        for instance, (values, ended, asleep) in zip(everyone, self._states, strict=True):
            if instance.context.watchers and (instance.ended != ended or instance.values != values):
                instance.touch()
            instance.values[:], instance.asleep = _detached(instance, values), asleep
            instance.ended, instance.is_active = ended, ended is None
        population.refill(self._instances, self._admitted)
        agenda.clock, agenda.entries[:] = self._clock, _copied(self._entries)
        if reorderer and self._released is not None:
            reorderer.resume(self._released.copy())
        tally[:] = self._tally


def _detached(instance: Instance, values: list[Any]) -> list[Any]:
    own = values.copy()
    for stopwatch in instance.context.accumulating:
        stopwatch.detach(own)
    return own


def _copied(entries: list[AgendaEntry]) -> Iterator[AgendaEntry]:
    """Retries and held events change as they wait."""
    return (entry._replace(subject=copy(entry.subject)) if entry.holds_event else entry for entry in entries)
