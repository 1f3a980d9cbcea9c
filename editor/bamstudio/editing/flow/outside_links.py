"""This module lists the links of the nodes that stand for something outside the model: agents, endpoints, bindings."""

from collections.abc import Iterator
from functools import partial

from bamstudio.analysis.names import named_by
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.structure import add_child, remove_blank_rows
from bamstudio.editing.flow.link import Link, fill, planned_on
from bamstudio.editing.flow.new_nodes import row
from bamstudio.editing.flow.rows import add_row
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import connectivity_kinds, fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import emitted_type, sent_types


def links_from_agent(snapshot: ProjectSnapshot, agent: Element, target: Element) -> Iterator[Link]:
    assert snapshot.project
    is_permitted = agent in snapshot.project.causes.agents_of.get(target, [])
    if is_permitted or agent.parent is not target.parent or target.flag(fields.IS_KEY):
        return
    if agent.kind is kinds.SCORING_AGENT and target.kind is kinds.METRIC:
        setting = partial(fill, fields.SCORE_METRIC, target.id)
        yield Link(f"Keep the score in {target.name}", fields.SCORE_METRIC, planned_on(agent, setting))
    elif agent.kind is kinds.PYTHON_AGENT and target.kind in (kinds.METRIC, kinds.OUTBOUND):
        kind, verb = (kinds.WRITES, "set") if target.kind is kinds.METRIC else (kinds.EMITS, "emit")
        label, place = f"Let {agent.name} {verb} {target.name}", Place.of(target)
        adding = planned_on(agent, partial(add_child, kind=kind, new=row(kind, target.id)))

        def plan(current: ProjectSnapshot) -> Edit:
            edit = Edit(label, adding(current).changes, place)
            edit.merge(remove_blank_rows(current.require(place)))
            return edit

        yield Link(label, kind, plan)


def links_to_connectivity(source: Element, target: Element) -> Iterator[Link]:
    is_outbound = source.kind is connectivity_kinds.OUTBOUND_BINDING
    binding, endpoint = (source, target) if is_outbound else (target, source)
    field = binding.kind.reference if is_outbound or target.kind is connectivity_kinds.INBOUND_BINDING else None
    if field and endpoint.id and endpoint.kind.tag in field.targets and named_by(binding, field) is not endpoint:
        label = f"{'Send to' if is_outbound else 'Take from'} {endpoint.name}"
        yield Link(label, field, planned_on(binding, partial(fill, field, endpoint.id)))
    sent = sent_types(target) if target.kind is connectivity_kinds.OUTBOUND_BINDING else []
    if sent and source.kind is kinds.OUTBOUND and emitted_type(source) not in sent:  # With no types, it sends all.
        new = NewNode(connectivity_kinds.SENDS.tag, {"eventType": emitted_type(source)})
        adding = partial(add_row, kind=connectivity_kinds.SENDS, new=new)
        yield Link(f"Send {source.name}", connectivity_kinds.SENDS, planned_on(target, adding))
