"""This module reduces what an element says to values that are equal however they are spelt."""

import re
from collections.abc import Hashable

from bamstudio.document.nodes import Node
from bamstudio.expressions.parser import NAME, NUMBER, STRING
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.foreign import foreign_attributes, foreign_nodes
from bamstudio.model.metamodel import Field, FieldKind

_TOKEN = re.compile(rf"{STRING}|{NAME}|{NUMBER}|\S")


def name_of(element: Element) -> str:
    """Return what tells an element from its siblings: its id, a diagram's context, or an assignment's field."""
    return (
        element.path.rpartition("/")[2]
        if element.kind.is_listed
        else element.id or element.get(fields.ASSIGNED_FIELD).strip().partition("/")[2]
    )


def meaning(element: Element, field: Field, text: str | None = None) -> Hashable:
    """Return the meaning of a field. `text` stands in for an expression or a reference as it is written."""
    text = (element.get(field) if text is None else text).strip()
    match field.kind:
        case FieldKind.EXPRESSION:
            return tuple(_TOKEN.findall(text))
        case FieldKind.FLAG:
            return element.flag(field)
        case FieldKind.CHOICE:
            return element.choice(field)
        case FieldKind.VALUE_TYPE:
            return element.value_type or text
        case FieldKind.WHOLE_NUMBER:
            return text.lstrip("0")
    return " ".join(text.split()) if field.kind is FieldKind.PROSE else text


def foreign_xml(element: Element) -> list[tuple[str, object]]:
    """Return the names and the contents of the attributes and nodes that the metamodel does not describe."""
    attributes = [
        (f"@{name}", element.node.get(name)) for name in sorted(foreign_attributes(element, counts_inert=True))
    ]
    return [*attributes, *((f"<{node.tag}>", content_of(node)) for node in foreign_nodes(element))]


def content_of(node: Node) -> tuple[object, ...]:
    inside = [(child.tag, content_of(child)) for child in node.children] or node.content.text.split()
    return sorted((name, value.text) for name, value in node.attributes.items()), inside
