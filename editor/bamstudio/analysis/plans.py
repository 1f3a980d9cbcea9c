"""This module orders the steps of one occurrence: a delivery, a firing, a rule's change or an agent's run."""

from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

from bamstudio.analysis.agents import metrics_set_by, priority_of
from bamstudio.analysis.causes import CONTROLS, Causes
from bamstudio.analysis.reads import values_read
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element, document_order


@dataclass(frozen=True)
class ExecutionPlan:
    """An execution plan lists what one occurrence can run, in the order of its fields."""

    set_directly: list[Element]
    """These are the values that an agent or a rule may have set before the plan begins."""
    controls: list[Element]
    maps: list[Element]
    """These are the occurrence's own maps, and then the derived ones, which run because their inputs were written."""
    late_controls: list[Element]
    """A condition on a control sees what the maps wrote, so it puts off all controls of its counter or stopwatch."""
    late_maps: list[Element]
    """These are the derived maps that depend on the late controls."""
    roles: list[Element]
    """These roles are noted for their rules, which take their turn when the whole cascade is over."""
    emissions: list[Element]
    followers: list[Element]
    """These are the agents that run afterwards, and then the triggers that are tested."""

    @property
    def written(self) -> list[Element]:
        """Return the values that the plan can write."""
        return [*self.set_directly, *_owners([*self.controls, *self.maps, *self.late_controls, *self.late_maps])]


def plan_for(occurrence: Element, causes: Causes) -> ExecutionPlan:
    """Return the execution plan for an inbound event, a trigger, a rule or an agent. The model must have no loops."""
    effects = sorted(causes.effects(occurrence), key=_nearest_context_first)
    if occurrence.kind in kinds.AGENTS:
        set_directly = metrics_set_by(occurrence)
    else:
        set_directly = list(occurrence.by_id.values()) if occurrence.kind in rule_kinds.RULES else []
    controls = [effect for effect in effects if effect.kind in CONTROLS]
    controls.sort(key=lambda control: (-_depth(control), CONTROLS.index(control.kind)))
    late = {control.owner for control in controls if control.get(fields.CONTROL_IF).strip()}
    own_maps = [effect for effect in effects if effect.kind is kinds.MAP]
    updated = [*set_directly, *_owners([*controls, *own_maps])]
    derived, late_maps = _derived_maps(updated, causes), set(_derived_maps(list(late), causes))
    on_update = [
        effect
        for value in dict.fromkeys([*updated, *_owners(derived)])
        for effect in causes.effects(value)
        if effect.kind is kinds.ON_VALUE_CHANGE
    ]
    on_occurrence = [effect for effect in effects if effect.kind in kinds.SOURCES]
    followers = _owners([*sorted(on_update, key=_nearest_context_first), *on_occurrence])
    agents = sorted((follower for follower in followers if follower.kind in kinds.AGENTS), key=_highest_priority_first)
    return ExecutionPlan(
        set_directly,
        list({(control.owner, control.kind): control for control in controls if control.owner not in late}.values()),
        own_maps + [element for element in derived if element not in late_maps],
        [control for control in controls if control.owner in late],
        [element for element in derived if element in late_maps],
        [effect for effect in effects if effect.kind in rule_kinds.ROLES],
        [effect for effect in effects if effect.kind is kinds.EMISSION],
        agents + [follower for follower in followers if follower.kind is kinds.TRIGGER],
    )


def rules_in_turn(causes: Causes) -> list[Element]:
    """Return the rules in document order, except that each comes after the rules that can drive it."""
    rules = causes.analysis.model.of_kind(*rule_kinds.RULES)
    driven_by = causes.driven_by() if rules else {}
    drivers: dict[Element, set[Element]] = {}
    for element in TopologicalSorter(driven_by).static_order():
        nearest = (
            {cause} if cause.kind in rule_kinds.RULES else drivers[cause] for cause in driven_by.get(element, ())
        )
        drivers[element] = set().union(*nearest)
    return _in_order({rule: list(drivers.get(rule, ())) for rule in rules})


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
