"""This module finds foreign XML: the attributes and child nodes of an element that the metamodel does not describe."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from bamstudio.document.nodes import Node, is_namespace_declaration
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind


def foreign_attributes(element: Element, counts_inert: bool = False) -> list[str]:
    """Return the names of an element's attributes that the metamodel does not describe.

    With `counts_inert`, include those that IBM's editor writes and that have no effect here.
    """
    known = known_attributes(element.kind)
    others = (
        name
        for name in element.node.attributes
        if name not in known or (counts_inert and name in element.kind.other_attributes)
    )
    return [name for name in others if not is_namespace_declaration(name) and not name.startswith("xsi:")]


def foreign_nodes(element: Element) -> Iterator[Node]:
    return _foreign(element.node, known_tags(element.kind))


@cache
def known_attributes(kind: Kind) -> set[str]:
    own = (name for field in kind.fields if not field.within for name in (field.attribute, field.old_attribute))
    return {*filter(None, own), *kind.other_attributes}


@cache
def known_tags(kind: Kind) -> dict[str, Any]:
    """Return the child tags that a kind knows, each mapped to the tags known inside it."""
    tags: dict[str, Any] = {}
    others = (path.split("/") for path in kind.other_tags)
    for path in (*others, *kind.child_kinds_by_path, *(field.within for field in kind.fields)):
        level = tags
        for tag in path:
            level = level.setdefault(tag, {})
    return tags


def _foreign(node: Node, known: dict[str, Any]) -> Iterator[Node]:
    for child in node.children:
        if child.tag not in known:
            yield child
        elif known[child.tag]:
            yield from _foreign(child, known[child.tag])
