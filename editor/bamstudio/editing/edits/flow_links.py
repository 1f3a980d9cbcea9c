"""This module lists the links that can be made from one node of the monitoring flow to another."""

from collections.abc import Iterator

from bamstudio.analysis.names import path_to
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.structure import add_child, remove_blank_rows
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import new_map
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind

_MAX_FIELDS = 12
_NOT_LINKED_HERE = (*kinds.DEADLINES, kinds.WRITES, kinds.EMITS)


def link_choices(snapshot: ProjectSnapshot, source: Element, target: Element) -> list[QuickFix]:
    """Return the ways to link two elements, leaving out links that exist already or would be errors."""
    project = snapshot.project
    if project is None or target.context is None or not source.is_within(target.context):
        return []
    if source is target or source in project.flow.driven_by(target):
        return []
    if source.kind is kinds.PYTHON_AGENT and source.parent is target.parent:
        return _permissions(source, target, project.causes.agents_of.get(target, []))
    present = {effect.kind for effect in project.causes.effects(source) if effect.owner is target}
    place, path = Place.of(target), path_to(source, target.context)

    def fix(label: str, kind: Kind, new: NewNode) -> QuickFix:
        return QuickFix(label, lambda current: _link(current.require(place), kind, new))

    links = _links(snapshot, source, target, path)
    return [fix(label, kind, new) for label, kind, new in links if kind not in present]


def _link(target: Element, kind: Kind, new: NewNode) -> Edit:
    """Plan adding a row, which takes the place of the blank one that a new element begins with."""
    edit = add_child(target, kind, new, Edit(f"Link to {target.name}"))
    if (removal := remove_blank_rows(target)).changes:
        edit.merge(removal)
        edit.leads_to = Place.of(target)
    return edit


def _permissions(agent: Element, target: Element, permitted: list[Element]) -> list[QuickFix]:
    kind = {kinds.METRIC: kinds.WRITES, kinds.OUTBOUND: kinds.EMITS}.get(target.kind)
    if kind is None or agent in permitted or target.flag(fields.IS_KEY):
        return []
    label = f"Let {agent.name} {'set' if kind is kinds.WRITES else 'emit'} {target.name}"
    place, new = Place.of(agent), NewNode(kind.tag, {"ref": target.id})
    return [QuickFix(label, lambda current: add_child(current.require(place), kind, new, Edit(label)))]


def _links(
    snapshot: ProjectSnapshot, source: Element, target: Element, path: str
) -> Iterator[tuple[str, Kind, NewNode]]:
    if target.kind is kinds.METRIC:
        for value in _fitting_values(snapshot, source, target, path):
            yield f"Set to {value}", kinds.MAP, new_map(value)
    for kind in target.kind.child_kinds:
        field = kind.reference
        if field is None or source.kind.tag not in field.targets or kind in _NOT_LINKED_HERE:
            continue
        if field in fields.OWN_REFERENCES and source.parent is not target.parent:
            continue
        if field.within:
            trigger = NewNode("trigger", {"ref": path})
            yield f"Add a {kind.noun} on {source.name}", kind, trigger.inside([kind.tag])
        else:
            yield f"{kind.label} {source.name}", kind, NewNode(kind.tag, {"ref": path})


def _fitting_values(snapshot: ProjectSnapshot, source: Element, metric: Element, path: str) -> list[str]:
    wanted, shape = metric.value_type, snapshot.project.analysis.shapes.get(source) if snapshot.project else None
    if wanted is None or (metric.flag(fields.IS_KEY) and source.kind is not kinds.INBOUND):
        return []
    if shape and source.kind is kinds.INBOUND:
        labels = [field.label for field in shape.declared_fields() if wanted.accepts(field.type)]
        return [f"{path}/{EXTENDED_DATA}/{label}" for label in labels[:_MAX_FIELDS]]
    if source.kind in rule_kinds.RULES:
        given = (value for value in source.by_id.values() if value.kind is rule_kinds.RULE_VALUE)
        return [
            f"{path}{value.id.removeprefix(source.id)}" for value in given if wanted.accepts(value.value_type or wanted)
        ]
    drives = source.kind in (kinds.METRIC, kinds.COUNTER)
    return [path] if drives and source.value_type and wanted.accepts(source.value_type) else []
