"""This module builds new elements, models and definitions files, with free names and their required parts."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import declare_own_prefix, schema_type_name
from bamstudio.editing.identifiers import free_name, id_from, model_id, taken_ids
from bamstudio.editing.templates.initial_values import initial_node
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.expressions import lexical
from bamstudio.expressions.types import SCHEMA_NAMESPACES
from bamstudio.model import definition_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import FIXED_TYPES, Element
from bamstudio.model.metamodel import OWN_NAMESPACE, OWN_PREFIX, Kind

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_NAMESPACE = "http://www.ibm.com/xmlns/prod/websphere/monitoring/8.0/mm"
EMPTY_DEFINITIONS = f"{_DECLARATION}\n<eventDefinitionList>\n</eventDefinitionList>\n"
_ATTRIBUTES = {
    kinds.PERIOD: {"minutes": "5"},
    kinds.EACH_DAY: {"value": "18:00:00"},
    kinds.PARAMETER: {"value": "0"},
    kinds.OPENING_HOURS: {"days": "Mon-Fri", "from": "09:00", "to": "17:00"},
    kinds.INBOUND: {"oneCorrelationMatch": "deliverEvent"},
    rule_kinds.PROMISE: {"within": "duration('P1D')"},
    rule_kinds.SUSTAINED: {"for": "duration('PT15M')"},
    rule_kinds.HEARTBEAT: {"every": "duration('PT30M')"},
    rule_kinds.AT_MOST: {"count": "1"},
    definition_kinds.DEFINITION: {"parent": "event"},
    definition_kinds.FIELD: {"type": "string"},
}
_NAMES = {kinds.KPI_CONTEXT: "Overview", kinds.CALENDAR: "Office"}
_TYPES = {
    kinds.KPI: "decimal",
    kinds.METRIC: "integer",
    kinds.PARAMETER: "integer",
    kinds.PYTHON_FUNCTION: "decimal",
    kinds.ARGUMENT: "decimal",
    kinds.COLUMN: "string",
    **FIXED_TYPES,
}
_FIRST_CHILDREN = {
    kinds.METRIC: kinds.MAP,
    kinds.OUTBOUND: kinds.EMISSION,
    kinds.COUNTER: kinds.INCREMENT,
    kinds.STOPWATCH: kinds.START,
    kinds.CALENDAR: kinds.OPENING_HOURS,
    **dict.fromkeys(kinds.AGENTS, kinds.ON_EVENT),
}


def new_element(
    parent: Element, kind: Kind, edit: Edit, name: str | None = None, about: Element | None = None
) -> NewNode:
    """Return the XML of a new element. Any prefix declaration that it needs is added to `edit`."""
    node = NewNode(kind.tag)
    if kind in kinds.FIXED_IDS:
        node.attributes["id"] = kinds.FIXED_IDS[kind]
    elif kind.identifier and kind.identifier.attribute:
        name = free_name(name or _NAMES.get(kind) or f"new {kind.noun}", taken_ids(parent, kind))
        node.attributes[kind.identifier.attribute] = id_from(name)
        if fields.NAME in kind.fields:
            node.attributes["displayName"] = name
    if kind in _TYPES:
        is_of_durations = kind is kinds.KPI and about and about.kind in kinds.VALUES and about.value_type == "duration"
        node.attributes["type"] = schema_type_name(parent, "duration" if is_of_durations else _TYPES[kind], edit)
    initial = initial_node(kind, parent, about)
    node.attributes |= _ATTRIBUTES.get(kind, {}) | initial.attributes
    node.children += initial.children
    declare_prefixes_of(initial, parent, edit)
    if kind in _FIRST_CHILDREN:
        node.children.append(NewNode(_FIRST_CHILDREN[kind].tag, dict(_ATTRIBUTES.get(_FIRST_CHILDREN[kind], {}))))
    if kind in rule_kinds.RULES:
        node.children += _first_role(kind, parent, about)
    if kind is kinds.CONTEXT:
        node.children.append(
            _key(free_name("key", taken_ids(parent.root, kinds.METRIC)), schema_type_name(parent, "string", edit))
        )
    return node


def declare_prefixes_of(node: NewNode, parent: Element, edit: Edit) -> None:
    """Make `edit` declare BAM Studio's prefix, if anything in a new node needs it."""
    for name in _names_in(node):
        declare_own_prefix(parent, name, edit)


def _names_in(node: NewNode) -> list[str]:
    """Return the tags and the names of the attributes in a new node, however deep."""
    return [node.tag, *node.attributes, *(name for child in node.children for name in _names_in(child))]


def _first_role(kind: Kind, context: Element, about: Element | None) -> list[NewNode]:
    """Return a new rule's role for the selected event or trigger. A heartbeat takes the only event by itself."""
    events = context.of_kind(kinds.INBOUND)
    if about is None or about.kind not in (kinds.INBOUND, kinds.TRIGGER) or about.parent is not context:
        about = events[0] if kind is rule_kinds.HEARTBEAT and len(events) == 1 else None
    roles = rule_kinds.NEEDED_ROLES.get(kind)
    return [NewNode(roles[0].tag, {"ref": about.id})] if roles and about else []


def new_map(expression: str, when: str = "") -> NewNode:
    value = NewNode("singleValue", {"expression": expression}).inside(["outputValue"])
    return NewNode(kinds.MAP.tag, children=[NewNode("trigger", {"ref": when}), value] if when else [value])


def new_model(name: str, zone: tzinfo) -> str:
    """Return the text of a new model, which has a time zone, and one context with a key."""
    context = NewNode(
        kinds.CONTEXT.tag, {"id": "new_context", "displayName": "new context"}, [_key("key", "xsd:string")]
    )
    details = NewNode(kinds.DETAILS.tag, {"id": kinds.FIXED_IDS[kinds.DETAILS]}, [context])
    return model_text(name, [details], [(f"xmlns:{OWN_PREFIX}", OWN_NAMESPACE), (f"{OWN_PREFIX}:timezone", str(zone))])


def model_text(name: str, parts: list[NewNode], more_attributes: Iterable[tuple[str, str]] = ()) -> str:
    """Return the text of a model file whose root holds these parts."""
    attributes = {
        "id": model_id(name),
        "displayName": name,
        "timestamp": lexical.to_text(datetime.now(UTC).replace(microsecond=0)),
        "xmlns:mm": _NAMESPACE,
        "xmlns:xsd": SCHEMA_NAMESPACES[0],
    }
    return _xml_text(NewNode("mm:monitor", attributes | dict(more_attributes), parts))


def definitions_text(definitions: Iterable[EventDefinition]) -> str:
    """Return the text of a .cbe file that holds these definitions."""
    return _xml_text(NewNode(definition_kinds.DEFINITIONS.tag, children=list(map(definition_node, definitions))))


def definition_node(definition: EventDefinition) -> NewNode:
    attributes = {"name": definition.name, "parent": definition.parent or "event"}
    return NewNode(definition_kinds.DEFINITION.tag, attributes, list(map(_field_node, definition.fields.values())))


def _field_node(field: FieldDefinition) -> NewNode:
    node = NewNode(definition_kinds.FIELD.tag, {"name": field.name, "type": field.type_name})
    if field.default is not None:
        node.attributes["defaultValue"] = field.default
    if field.repeats:
        node.attributes["maxOccurs"] = "unbounded"
    node.children += map(_field_node, field.children.values())
    return node


def _xml_text(root: NewNode) -> str:
    return "\n".join([_DECLARATION, *root.lines("  "), ""])


def _key(name: str, type_name: str) -> NewNode:
    return NewNode(
        kinds.METRIC.tag, {"id": id_from(name), "displayName": name, "type": type_name, "isPartOfKey": "true"}
    )
