"""The links that can be made from one node of the flow to another."""

from collections.abc import Iterator

from bamstudio.analysis.names import path_to
from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.offers import Offer
from bamstudio.editing.structure import add_child
from bamstudio.editing.study import Study
from bamstudio.editing.templates import new_map
from bamstudio.events.fields import EXTENDED_DATA
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind

_MOST_FIELDS = 12


def link_offers(study: Study, source: Element, target: Element) -> list[Offer]:
    """None that would be an error, or that is there already."""
    project = study.project
    if project is None or target.context is None or not source.is_within(target.context):
        return []
    if source is target or source in project.flow.driven_by(target):
        return []
    if source.kind is kinds.PYTHON_AGENT and source.parent is target.parent:
        return _permissions(source, target, project.causes.agents_of.get(target, []))
    present = {effect.kind for effect in project.causes.effects(source) if effect.owner is target}
    place, path = Place.of(target), path_to(source, target.context)

    def offer(label: str, kind: Kind, new: NewNode) -> Offer:
        return Offer(
            label, lambda current: add_child(current.require(place), kind, new, Edit(f"Link to {target.name}"))
        )

    links = _links(study, source, target, path)
    return [offer(label, kind, new) for label, kind, new in links if kind not in present]


def _permissions(agent: Element, target: Element, permitted: list[Element]) -> list[Offer]:
    kind = {kinds.METRIC: kinds.WRITES, kinds.OUTBOUND: kinds.EMITS}.get(target.kind)
    if kind is None or agent in permitted or target.flag(fields.IS_KEY):
        return []
    label = f"Let {agent.name} {'set' if kind is kinds.WRITES else 'emit'} {target.name}"
    place, new = Place.of(agent), NewNode(kind.tag, {"ref": target.id})
    return [Offer(label, lambda current: add_child(current.require(place), kind, new, Edit(label)))]


def _links(study: Study, source: Element, target: Element, path: str) -> Iterator[tuple[str, Kind, NewNode]]:
    if target.kind is kinds.METRIC:
        yield from (
            (f"Set to {each}", kinds.MAP, new_map(each)) for each in _fitting_values(study, source, target, path)
        )
    for kind in target.kind.child_kinds:
        field = kind.reference
        is_too_far = field in fields.OWN_REFERENCES and source.parent is not target.parent
        if (
            field
            and source.kind.tag in field.targets
            and kind not in (*kinds.DEADLINES, kinds.WRITES, kinds.EMITS)
            and not is_too_far
        ):
            new = (
                NewNode(kind.tag, children=[NewNode("trigger", {"ref": path})])
                if field.within
                else NewNode(kind.tag, {"ref": path})
            )
            yield f"{f'Add a {kind.noun} on' if field.within else kind.label} {source.name}", kind, new


def _fitting_values(study: Study, source: Element, metric: Element, path: str) -> list[str]:
    wanted, shape = metric.value_type, study.project.analysis.shapes.get(source) if study.project else None
    if wanted is None or (metric.flag(fields.IS_KEY) and source.kind is not kinds.INBOUND):
        return []
    if shape and source.kind is kinds.INBOUND:
        return [
            f"{path}/{EXTENDED_DATA}/{each.label}" for each in shape.declared_fields() if wanted.accepts(each.type)
        ][:_MOST_FIELDS]
    drives = source.kind in (kinds.METRIC, kinds.COUNTER)
    return [path] if drives and source.value_type and wanted.accepts(source.value_type) else []
