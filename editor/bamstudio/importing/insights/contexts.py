"""Collects the elements of the context that stands for one entity, or for the agents that have none."""

from collections.abc import Callable

from bamstudio.document.rewriting import NewNode
from bamstudio.errors import shortened
from bamstudio.expressions.types import Type
from bamstudio.importing.insights.business_types import BusinessType, ResolvedAttribute
from bamstudio.importing.insights.identifiers import Identifiers
from bamstudio.importing.insights.report import ImportReport
from bamstudio.importing.insights.terms import Follow, TypedExpression, field_path, member_of, refuse_to_follow
from bamstudio.importing.insights.tokens import Name
from bamstudio.importing.nodes import description, literal, mapping, node
from bamstudio.model import kinds


def inbound_event(id_: str, name: str, event: BusinessType, *children: NewNode | None, **attributes: str) -> NewNode:
    time_path = field_path(id_, (event.timestamp,)) if event.timestamp else None
    return node(
        kinds.INBOUND.tag,
        *children,
        id=id_,
        displayName=name,
        extensionName=event.id,
        creationTimePath=time_path,
        **attributes,
    )


class EntityContext:
    def __init__(self, entity: BusinessType, ledger: ImportReport) -> None:
        assert entity.identifier
        self.entity = entity
        self.ids = Identifiers(ledger)
        self.inbound: list[NewNode] = []
        self.creators: list[str] = []
        self.counters: list[NewNode] = []
        self.metric_ids: dict[tuple[ResolvedAttribute, ...], str] = {}
        self.metrics: dict[str, NewNode] = {}
        self._ledger = ledger
        for slot in sorted(entity.slots.values(), key=lambda slot: slot is not entity.identifier):
            self._add_metrics((slot,))
        self.key = self.metric_ids[(entity.identifier,)]
        self.metrics[self.key].attributes["isPartOfKey"] = "true"

    def term(self, read: Callable[[str], str] = str, follow: Follow = refuse_to_follow) -> TypedExpression:
        """`read` gives the text that reads a metric."""

        def spell(path: tuple[ResolvedAttribute, ...]) -> str:
            return read(self.metric_ids[path]) if path in self.metric_ids else ""

        return TypedExpression(
            "", Type.GROUP, member=lambda name: member_of(self.entity.slots, name, spell, (), follow)
        )

    def receive(self, inbound: NewNode, key: str, creates: bool, is_delivered: bool = True) -> None:
        id_ = inbound.attributes["id"]
        inbound.attributes["noCorrelationMatches"] = "createNewContext" if creates else "ignore"
        inbound.attributes["oneCorrelationMatch"] = "deliverEvent" if is_delivered else "ignore"
        position = sum(child.tag == "description" for child in inbound.children)
        inbound.children.insert(position, node("correlationPredicate", expression=f"{self.key} = {key}"))
        self.inbound.append(inbound)
        if creates:
            self.creators.append(id_)
            self.set(self.key, key, id_)

    def set(self, metric: str, value: str, on: str = "") -> None:
        self.metrics[metric].children.append(mapping(value, on))

    def count(self, name: str, inbound_ids: list[str]) -> None:
        causes = (node("incrementedWhen", ref=each) for each in inbound_ids)
        self.counters.append(
            node(kinds.COUNTER.tag, *causes, id=self.ids.make(name), displayName=name, type="xsd:integer")
        )

    def node(self) -> NewNode:
        parent = self.entity.parent
        return node(
            kinds.CONTEXT.tag,
            description(f"A kind of {parent.name.text}." if parent else ""),
            *self.inbound,
            *self.metrics.values(),
            *self.counters,
            id=self.entity.id,
            displayName=self.entity.name.text,
        )

    def _add_metrics(self, path: tuple[ResolvedAttribute, ...]) -> None:
        slot = path[-1]
        self._ledger.count(slot.name.place)
        if slot.repeats:
            self._ledger.note(slot.name.place, f"An entity's list {slot.name} is left out: a metric holds one value.")
        elif slot.type is Type.GROUP:
            for child in slot.children.values():
                self._add_metrics((*path, child))
        else:
            name = Name(" ".join(each.name.text for each in path), slot.name.place)
            id_ = self.metric_ids[path] = self.ids.of(name)
            self.metrics[id_] = node(
                kinds.METRIC.tag,
                description(_about(slot)),
                _default(slot),
                id=id_,
                displayName=name.text,
                type=f"xsd:{slot.type}",
            )


def _about(slot: ResolvedAttribute) -> str:
    if slot.related:
        return f"The key of the related {slot.related.name.text}, for bs:lookup('{slot.related.id}', key, 'metric')."
    return f"One of: {shortened(', '.join(slot.values), 1000)}." if slot.values else ""


def _default(slot: ResolvedAttribute) -> NewNode | None:
    if slot.default is None:
        return None
    text = literal(slot.default)
    return node(
        "defaultValue", node("singleValue", expression=text if slot.type is Type.STRING else f"{slot.type}({text})")
    )
