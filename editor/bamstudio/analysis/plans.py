"""This module orders the steps of one occurrence: an event's delivery, a trigger's firing or an agent's run."""

from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

from bamstudio.analysis.agents import metrics_set_by, priority_of
from bamstudio.analysis.causes import CONTROLS, Causes
from bamstudio.analysis.reads import values_read
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element, document_order


@dataclass(frozen=True)
class ExecutionPlan:
    """An execution plan lists the controls, maps, emissions and followers that one occurrence runs, each in order."""

    controls: list[Element]
    maps: list[Element]
    """These are the occurrence's own maps, and then the derived ones, which run because their inputs were written."""
    emissions: list[Element]
    followers: list[Element]
    """These are the agents that run afterwards, and then the triggers that are tested."""
    set_by_agent: list[Element]

    @property
    def written(self) -> list[Element]:
        """Return the metrics, counters and stopwatches that the plan writes."""
        return _owners([*self.set_by_agent, *self.controls, *self.maps])


def plan_for(occurrence: Element, causes: Causes) -> ExecutionPlan:
    """Return the execution plan for an inbound event, a trigger or an agent.

    The model must be free of loops. An agent's plan is for a run that sets every metric that it may.
    """
    if occurrence.kind in kinds.AGENTS:
        return plan_after_setting(metrics_set_by(occurrence), causes)
    return _plan(sorted(causes.effects(occurrence), key=_nearest_context_first), [], causes)


def plan_after_setting(metrics: list[Element], causes: Causes) -> ExecutionPlan:
    """Return the execution plan for what follows when an agent has set these metrics."""
    return _plan([], metrics, causes)


def _plan(effects: list[Element], set_by_agent: list[Element], causes: Causes) -> ExecutionPlan:
    named_once = {(effect.owner, effect.kind): effect for effect in effects if effect.kind in CONTROLS}
    controls = sorted(named_once.values(), key=lambda control: (-_depth(control), CONTROLS.index(control.kind)))
    maps = [effect for effect in effects if effect.kind is kinds.MAP]
    maps += _derived_maps(_owners([*set_by_agent, *controls, *maps]), causes)
    on_update = [
        effect
        for value in _owners([*set_by_agent, *controls, *maps])
        for effect in causes.effects(value)
        if effect.kind is kinds.ON_VALUE_CHANGE
    ]
    on_occurrence = [effect for effect in effects if effect.kind in kinds.SOURCES]
    followers = _owners([*sorted(on_update, key=_nearest_context_first), *on_occurrence])
    agents = sorted((follower for follower in followers if follower.kind in kinds.AGENTS), key=_highest_priority_first)
    triggers = [follower for follower in followers if follower.kind is kinds.TRIGGER]
    emissions = [effect for effect in effects if effect.kind is kinds.EMISSION]
    return ExecutionPlan(controls, maps, emissions, agents + triggers, set_by_agent)


def key_maps(event: Element, causes: Causes) -> list[Element]:
    """Return the maps that give a new instance its key when `event` creates it."""
    assert event.context
    keys = event.context.keys
    return [effect for effect in causes.effects(event) if effect.kind is kinds.MAP and effect.owner in keys]


def _owners(effects: Iterable[Element]) -> list[Element]:
    return list(dict.fromkeys(effect.owner for effect in effects))


def _depth(element: Element) -> int:
    assert element.context
    return len(element.context.address)


def _nearest_context_first(effect: Element) -> tuple[int, int]:
    return -_depth(effect), document_order(effect)


def _highest_priority_first(agent: Element) -> tuple[int, int, int]:
    return -priority_of(agent), *_nearest_context_first(agent)


def _derived_maps(updated: list[Element], causes: Causes) -> list[Element]:
    writers: dict[Element, list[Element]] = {}
    affected: dict[Element, None] = {}
    pending = list(updated)
    while pending:
        for effect in causes.effects(pending.pop()):
            if effect.kind is kinds.MAP and effect not in affected:
                affected[effect] = None
                writers.setdefault(effect.owner, []).append(effect)
                pending.append(effect.owner)

    def ordered(inputs: dict[Element, list[Element]]) -> list[Element]:
        return _in_order(
            {derived: [writer for value in inputs[derived] for writer in writers.get(value, [])] for derived in inputs}
        )

    def all_inputs(derived: Element) -> list[Element]:
        read = values_read(causes.analysis.term(derived, fields.MAP_VALUE))
        return [value for value in read if value is not derived.owner]

    try:
        return ordered({derived: all_inputs(derived) for derived in affected})
    except CycleError:
        # A child may read a parent's value that it feeds. That read drives nothing, so it is left out of the order.
        return ordered({derived: causes.causes[derived] for derived in affected})


def _in_order(predecessors: dict[Element, list[Element]]) -> list[Element]:
    """Sort elements so that each comes after its predecessors, and otherwise in document order."""
    sorter = TopologicalSorter(predecessors)
    sorter.prepare()
    ready: list[tuple[int, Element]] = []
    result = []
    while sorter.is_active():
        for element in sorter.get_ready():
            heappush(ready, (document_order(element), element))
        result.append(heappop(ready)[1])
        sorter.done(result[-1])
    return result
