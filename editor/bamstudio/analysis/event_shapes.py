"""This module joins each inbound and outbound event of a model to its definition and to the schemas of its parts."""

from lxml import etree

from bamstudio.analysis.findings import Finding, FindingKind
from bamstudio.document.text import Span
from bamstudio.errors import did_you_mean, nearest_name, quoted
from bamstudio.events.catalog import Catalog
from bamstudio.events.fields import part_selector
from bamstudio.events.shape import CBE_NAMESPACE, EventPart, EventShape
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.monitor import has_old_spelling
from bamstudio.suggestion_budget import within_budget


class ShapeError(Exception):
    """This error carries the finding that says why an event's shape cannot be resolved."""

    def __init__(self, kind: FindingKind, finding: Finding) -> None:
        super().__init__(finding.message)
        self.kind = kind
        self.finding = finding


def shape_of(event: Element, catalog: Catalog) -> EventShape:
    """Return the shape, or readable fields, of an inbound or outbound event. Raise `ShapeError` if that fails."""
    name = event.get(fields.EVENT_TYPE)
    definition = catalog.find(name)
    part_elements = event.of_kind(kinds.EVENT_PART)
    takes_every_type = not name and event.kind is kinds.INBOUND and not has_old_spelling(event.node)
    # An XML event is described by its parts; its extension name, if it has one, then only selects it.
    if definition is None and not part_elements and not takes_every_type:
        raise ShapeError(FindingKind.EVENT_TYPE, _type_not_found(event, catalog))
    namespaces = {"cbe": CBE_NAMESPACE} | {prefix: uri for prefix, uri in event.node.namespaces.items() if prefix}
    parts = {part.id: _part(part, namespaces, catalog) for part in part_elements}
    root_prefix = event.get(fields.ROOT_ELEMENT).rpartition(":")[0]
    if root_prefix and root_prefix not in namespaces:
        message = f"The prefix {quoted(root_prefix)} is not declared in the model."
        raise ShapeError(FindingKind.EVENT_PART, Finding(message, event, fields.ROOT_ELEMENT))
    return EventShape(definition, parts, namespaces)


def _type_not_found(event: Element, catalog: Catalog) -> Finding:
    if not (name := event.get(fields.EVENT_TYPE)):
        message = "No event type is given. Choose one of the project's event definitions."
        return Finding(message, event, fields.EVENT_TYPE)
    nearest = nearest_name(name, within_budget(catalog.definitions))
    advice = did_you_mean(nearest) or " Define it in a .cbe file in the model's folder."
    return Finding(f"The event type {quoted(name)} is not found.{advice}", event, fields.EVENT_TYPE, nearest=nearest)


def _part(element: Element, event_namespaces: dict[str, str], catalog: Catalog) -> EventPart:
    own_namespaces = {prefix: uri for prefix, uri in element.node.namespaces.items() if prefix}
    namespaces = tuple((event_namespaces | own_namespaces).items())
    path = element.get(fields.PART_PATH).strip()
    try:
        part_selector(path, namespaces)(etree.Element("probe"))
    except etree.XPathError as error:
        finding = Finding(f"This path cannot be followed: {error}.", element, fields.PART_PATH)
        raise ShapeError(FindingKind.EVENT_PART, finding) from error
    if not element.get(fields.PART_TYPE):
        return EventPart(path, catalog.schemas.undescribed(), namespaces)
    namespace, name = element.qualified_name(fields.PART_TYPE)
    schema_type = None if namespace is None else catalog.schemas.find(namespace, name)
    if schema_type is None:
        nearest = nearest_name(name, within_budget(known for _, known in catalog.schemas.names() if known != name))
        message = f"No imported schema has the type {quoted(element.get(fields.PART_TYPE))}."
        end = len(element.get(fields.PART_TYPE).rstrip())
        part = Span(end - len(name), end) if nearest else None
        message += did_you_mean(nearest) or " Check its prefix and the imports."
        finding = Finding(message, element, fields.PART_TYPE, part, nearest=nearest)
        raise ShapeError(FindingKind.EVENT_TYPE, finding)
    return EventPart(path, schema_type, namespaces)
