"""This module lists what can be added to a context, and what can follow a node."""

from functools import partial

from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.structure import add_child, home_for
from bamstudio.editing.flow.addition import Addition
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind


def additions_in(snapshot: ProjectSnapshot, near: Element) -> list[Addition]:
    """Return what can be added, unlinked, in the context of an element. For the root, that is the first context."""

    def plan(kind: Kind, current: ProjectSnapshot) -> Edit:
        return add_child(home_for(kind, current.require(Place.of(near))) or near, kind)

    offered = kinds.INBOUND, kinds.METRIC, kinds.COUNTER, kinds.STOPWATCH, kinds.TRIGGER, *rule_kinds.RULES, kinds.KPI
    return [Addition(kind.label, partial(plan, kind), kind) for kind in offered]


def additions_after(snapshot: ProjectSnapshot, source: Element) -> list[Addition]:
    """Return what can follow a node, already linked to it, the most usual first."""
    return []
