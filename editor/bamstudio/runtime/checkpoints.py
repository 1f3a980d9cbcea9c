"""This module saves an engine's state and restores it, so that the simulator can rewind."""

from collections.abc import Iterator
from copy import copy
from datetime import datetime
from itertools import chain, repeat
from typing import Any

from bamstudio.runtime.agenda import Agenda, AgendaEntry
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Population
from bamstudio.runtime.reordering import Reorderer
from bamstudio.runtime.undelivered import Undelivered

_State = tuple[list[Any], datetime | None, int]
"""This has an instance's values, the time at which it ended, and its sleeping timers."""


class Checkpoint:
    """A checkpoint is a copy of an engine's state, taken between two transactions.

    Checkpoints can be restored any number of times, in any order.
    """

    def __init__(
        self,
        population: Population,
        agenda: Agenda,
        reorderer: Reorderer | None,
        tally: list[int],
        undelivered: Undelivered,
        earlier: "Checkpoint | None" = None,
    ) -> None:
        """Copy the state. Instances that are as they were at the `earlier` checkpoint share its copies."""
        self._parts = population, agenda, reorderer, tally, undelivered
        self._instances = list(population.instances)
        all_instances = (*self._instances, *population.implicit.values())
        self._states: list[_State] = list(
            map(_state, all_instances, chain(earlier._states if earlier else (), repeat(None)))
        )
        self._admitted = population.admitted
        self.clock, self._entries = agenda.clock, list(_copied(agenda.entries))
        self._released = reorderer.last_released.copy() if reorderer else None
        self._tally, self._undelivered = list(tally), Undelivered()
        self._undelivered.become(undelivered)

    def restore(self) -> None:
        population, agenda, reorderer, tally, undelivered = self._parts
        all_instances = (*self._instances, *population.implicit.values())
        for instance, (values, ended, asleep) in zip(all_instances, self._states, strict=True):
            if instance.context.watchers and (instance.ended != ended or instance.values != values):
                instance.touch()
            instance.values[:], instance.asleep = _detached(instance, values), asleep
            instance.ended, instance.is_active = ended, ended is None
        population.refill(self._instances, self._admitted)
        agenda.clock, agenda.entries[:] = self.clock, _copied(self._entries)
        if reorderer and self._released is not None:
            reorderer.resume(self._released.copy())
        tally[:] = self._tally
        undelivered.become(self._undelivered)


def _state(instance: Instance, earlier: _State | None) -> _State:
    if earlier and not instance.context.accumulating and earlier == (instance.values, instance.ended, instance.asleep):
        return earlier
    return _detached(instance, instance.values), instance.ended, instance.asleep


def _detached(instance: Instance, values: list[Any]) -> list[Any]:
    """Return a copy of an instance's values that shares no list of stopwatch starts with the original."""
    own = values.copy()
    for stopwatch in instance.context.accumulating:
        stopwatch.detach(own)
    return own


def _copied(entries: list[AgendaEntry]) -> Iterator[AgendaEntry]:
    """Yield the entries with copies of their retries and held events, since those change as they wait."""
    return (entry._replace(subject=copy(entry.subject)) if entry.holds_event else entry for entry in entries)
