"""An element or attribute has no effect in BAM Studio. It is shown in the XML tab and saved untouched."""

from collections.abc import Collection, Iterator
from functools import cache

from bamstudio.analysis.findings import Finding
from bamstudio.document.nodes import Node, is_namespace_declaration
from bamstudio.errors import suggestion
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.project.loading import Project

CODE = "CWMMV5022I"


def check(project: Project) -> Iterator[Finding]:
    for element in project.model.elements:
        yield from _unknown_children(element, element.node, _known_paths(element.kind))
        known = _known_attributes(element.kind)
        for name, value in element.node.attributes.items():
            if name not in known and not is_namespace_declaration(name) and not name.startswith("xsi:"):
                message = f"The attribute {name} has no effect here, and is saved as it is.{suggestion(name, known)}"
                yield Finding(message, element, file_span=value.span)


def _unknown_children(element: Element, node: Node, paths: Collection[tuple[str, ...]]) -> Iterator[Finding]:
    known = {path[0] for path in paths}
    for child in node.children:
        if child.tag not in known:
            message = f"<{child.tag}> has no effect here, and is saved as it is.{suggestion(child.tag, known)}"
            yield Finding(message, element, file_span=child.name_span)
        elif inner := [path[1:] for path in paths if path[0] == child.tag and path[1:]]:
            yield from _unknown_children(element, child, inner)


@cache
def _known_paths(kind: Kind) -> set[tuple[str, ...]]:
    of_children = {(*child.within, child.tag) for child in kind.child_kinds}
    return of_children | {field.within for field in kind.fields if field.within} | {(tag,) for tag in kind.other_tags}


@cache
def _known_attributes(kind: Kind) -> set[str]:
    own = (name for field in kind.fields if not field.within for name in (field.attribute, field.old_attribute))
    return {*filter(None, own), *kind.other_attributes}
