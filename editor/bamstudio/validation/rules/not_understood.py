"""An element or attribute has no effect in BAM Studio. It is shown in the XML tab and saved untouched."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from bamstudio.analysis.findings import Finding
from bamstudio.document.nodes import Node, is_namespace_declaration
from bamstudio.errors import suggestion
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.project.loading import Project

CODE = "CWMMV5022I"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        if element.node.children:
            yield from _unknown_children(element, element.node, _known_tags(element.kind))
        known = _known_attributes(element.kind)
        for name, value in element.node.attributes.items():
            if name not in known and not is_namespace_declaration(name) and not name.startswith("xsi:"):
                message = f"The attribute {name} has no effect here, and is saved as it is.{suggestion(name, known)}"
                yield Finding(message, element, file_span=value.span)


def _unknown_children(element: Element, node: Node, known: dict[str, Any]) -> Iterator[Finding]:
    for child in node.children:
        if child.tag not in known:
            message = f"<{child.tag}> has no effect here, and is saved as it is.{suggestion(child.tag, known)}"
            yield Finding(message, element, file_span=child.name_span)
        elif known[child.tag]:
            yield from _unknown_children(element, child, known[child.tag])


@cache
def _known_tags(kind: Kind) -> dict[str, Any]:
    """Each with the tags known inside it."""
    tags: dict[str, Any] = {tag: {} for tag in kind.other_tags}
    for path in (*kind.child_kinds_by_path, *(field.within for field in kind.fields)):
        level = tags
        for tag in path:
            level = level.setdefault(tag, {})
    return tags


@cache
def _known_attributes(kind: Kind) -> set[str]:
    own = (name for field in kind.fields if not field.within for name in (field.attribute, field.old_attribute))
    return {*filter(None, own), *kind.other_attributes}
