"""This module builds the monitoring context that stands for one business entity."""

from collections.abc import Callable

from bamstudio.document.rewriting import NewNode
from bamstudio.errors import shortened
from bamstudio.expressions.types import Type
from bamstudio.importing.insights.business_types import BusinessType, ResolvedAttribute
from bamstudio.importing.insights.identifiers import Identifiers
from bamstudio.importing.insights.report import ImportReport
from bamstudio.importing.insights.tokens import Name
from bamstudio.importing.insights.typed_expressions import (
    Follow,
    TypedExpression,
    field_path,
    member_of,
    refuse_to_follow,
)
from bamstudio.importing.nodes import description, literal, mapping, node
from bamstudio.model import kinds


def inbound_event(id_: str, name: str, event: BusinessType, *children: NewNode | None, **attributes: str) -> NewNode:
    """Return the node of an inbound event that receives a business event."""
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
    """An entity context collects the inbound events, metrics and counters of one entity's monitoring context."""

    def __init__(self, entity: BusinessType, report: ImportReport) -> None:
        assert entity.identifier
        self.entity = entity
        self.ids = Identifiers(report)
        self.inbound: list[NewNode] = []
        self.creators: list[str] = []
        self.counters: list[NewNode] = []
        self.metric_ids: dict[tuple[ResolvedAttribute, ...], str] = {}
        self.metrics: dict[str, NewNode] = {}
        self._report = report
        for attribute in sorted(entity.attributes.values(), key=lambda attribute: attribute is not entity.identifier):
            self._add_metrics((attribute,))
        self.key = self.metric_ids[(entity.identifier,)]
        self.metrics[self.key].attributes["isPartOfKey"] = "true"

    def expression(self, read: Callable[[str], str] = str, follow: Follow = refuse_to_follow) -> TypedExpression:
        """Return the entity as an expression whose attributes are its metrics.

        `read` returns the text that reads a metric.
        """

        def spell(path: tuple[ResolvedAttribute, ...]) -> str:
            return read(self.metric_ids[path]) if path in self.metric_ids else ""

        return TypedExpression(
            "", Type.GROUP, member=lambda name: member_of(self.entity.attributes, name, spell, (), follow)
        )

    def receive(self, inbound: NewNode, key: str, creates: bool, is_delivered: bool = True) -> None:
        """Add an inbound event, correlated by the expression `key`. If it `creates` instances, it sets their key."""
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
        """Add a map that sets a metric to an expression. `on` names its trigger, if it has one."""
        self.metrics[metric].children.append(mapping(value, on))

    def count(self, name: str, inbound_ids: list[str]) -> None:
        """Add a counter that each of these inbound events increments."""
        causes = (node("incrementedWhen", ref=inbound_id) for inbound_id in inbound_ids)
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
        attribute = path[-1]
        self._report.count(attribute.name.location)
        if attribute.repeats:
            self._report.note(
                attribute.name.location, f"An entity's list {attribute.name} is left out: a metric holds one value."
            )
        elif attribute.type is Type.GROUP:
            for child in attribute.children.values():
                self._add_metrics((*path, child))
        else:
            name = Name(" ".join(step.name.text for step in path), attribute.name.location)
            id_ = self.metric_ids[path] = self.ids.of(name)
            self.metrics[id_] = node(
                kinds.METRIC.tag,
                description(_about(attribute)),
                _default(attribute),
                id=id_,
                displayName=name.text,
                type=f"xsd:{attribute.type}",
            )


def _about(attribute: ResolvedAttribute) -> str:
    if attribute.related:
        entity = attribute.related
        return f"The key of the related {entity.name.text}, for bs:lookup('{entity.id}', key, 'metric')."
    return f"One of: {shortened(', '.join(attribute.values), 1000)}." if attribute.values else ""


def _default(attribute: ResolvedAttribute) -> NewNode | None:
    if attribute.default is None:
        return None
    text = literal(attribute.default)
    return node(
        "defaultValue",
        node("singleValue", expression=text if attribute.type is Type.STRING else f"{attribute.type}({text})"),
    )
