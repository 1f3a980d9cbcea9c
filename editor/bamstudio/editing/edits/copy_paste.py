"""This module copies an element as XML, and pastes such XML into any model or file of definitions."""

import re
from collections.abc import Iterator
from pathlib import Path

from bamstudio.analysis.mentions import mentions_in
from bamstudio.document.nodes import Node, is_namespace_declaration, scan
from bamstudio.document.rewriting import insert_child, remove_attribute, set_attribute, unindented
from bamstudio.document.text import Replacement, difference, splice
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import attribute_to_write, field_replacements
from bamstudio.editing.edits.schema_order import predecessor
from bamstudio.editing.edits.structure import add_child, home_for, kinds_down_to
from bamstudio.editing.identifiers import free_name, id_from, taken_ids
from bamstudio.editing.refactorings.rename import mention_replacements
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.expressions.types import SCHEMA_NAMESPACES
from bamstudio.model import connectivity_kinds, definition_kinds, fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Kind
from bamstudio.model.monitor import Model

_PASTED_KINDS = {
    kind.tag.rpartition(":")[2]: kind
    for kind in (
        *kinds.CONTEXT.child_kinds,
        kinds.KPI,
        kinds.KPI_CONTEXT,
        kinds.CUBE,
        kinds.VISUALIZATION,
        kinds.CALENDAR,
        kinds.TABLE,
        kinds.PYTHON_FUNCTION,
        *connectivity_kinds.ENDPOINTS,
        *connectivity_kinds.BINDINGS,
        definition_kinds.DEFINITION,
    )
}
_NOTHING_TO_PASTE = "The clipboard holds no element of a model. Copy one in the navigator first."


def copied(element: Element) -> str:
    """Return an element's XML for the clipboard. It declares the prefixes that it uses, so it is valid anywhere."""
    node = element.node
    text = node.source[node.start : node.end]
    used = {prefix: uri for prefix, uri in node.namespaces.items() if prefix and f"{prefix}:" in text}
    added = [set_attribute(node, f"xmlns:{prefix}", uri) for prefix, uri in used.items()]
    shifted = [Replacement(start - node.start, end - node.start, new) for start, end, new in added]
    return unindented(node, splice(text, shifted)[0])


def kind_in(xml: str) -> Kind | None:
    """Return the kind of the element that the XML starts with, or None if it is not one that can be pasted."""
    opening = re.match(r"\s*<(?:[\w.-]+:)?(\w+)", xml)
    return _PASTED_KINDS.get(opening[1]) if opening else None


def paste(snapshot: ProjectSnapshot, near: Element, xml: str) -> Edit:
    """Plan the insertion of copied XML at or after the element `near`. Ids that are taken get new ones."""
    kind = kind_in(xml)
    if kind is None:
        raise InputError(_NOTHING_TO_PASTE)
    # Pasted on a context, a context becomes its neighbour, as with every other kind.
    parent = near.parent if near.kind is kind else home_for(kind, near)
    if parent is None:
        raise InputError(f"The copied {kind.noun} has no place in {near.file.name}.")
    original = parent.node.source
    parent = _with_containers_for(kind, parent)
    siblings = parent.of_kind(kind)
    after = near.node if near.kind is kind else predecessor(parent, parent.node, kind.tag)
    address = (*parent.address, (kind.tag, siblings.index(near) + 1 if near.kind is kind else len(siblings)))
    text, _ = splice(
        parent.node.source, [insert_child(parent.node, _without_needless_namespaces(xml.strip(), parent.node), after)]
    )
    parse = Model if parent.file == snapshot.path else definition_kinds.definitions_outline
    pasted = parse(text, parent.file).find(address)
    if pasted is None:
        raise InputError(_NOTHING_TO_PASTE)
    defined: set[str] = set()
    if snapshot.project and kind is definition_kinds.DEFINITION:
        defined = {name.casefold() for name in snapshot.project.catalog.definitions}
    text, _ = splice(text, [*_free_ids(pasted, defined), *_own_spelling(pasted)])
    return Edit(f"Paste {pasted.name}", {parent.file: [difference(original, text)]}, Place(parent.file, address))


def duplicate(snapshot: ProjectSnapshot, element: Element) -> Edit:
    edit = paste(snapshot, element, copied(element))
    edit.label = f"Duplicate {element.name}"
    return edit


def _with_containers_for(kind: Kind, parent: Element) -> Element:
    """Return the parent to paste into. If it lacks a container such as a KPI context, add that in a new text."""
    containers = kinds_down_to(parent, kind)[:-1]
    if not containers:
        return parent
    edit = add_child(parent, containers[-1])
    assert edit.leads_to
    text, _ = splice(parent.node.source, edit.changes[parent.file])
    return Model(text, parent.file).nearest(edit.leads_to.address)


def _without_needless_namespaces(xml: str, parent: Node) -> str:
    """Return the XML without the namespace declarations that its new parent makes needless."""
    try:
        root = scan(xml, Path())
    except InputError as error:
        raise InputError(f"The clipboard cannot be pasted. {error.message}") from error
    needless = []
    for name in filter(is_namespace_declaration, root.attributes):
        pair = {root.get(name), parent.namespaces.get(name.partition(":")[2])}
        if len(pair) == 1 or pair == set(SCHEMA_NAMESPACES):
            needless.append(remove_attribute(root, name))
    return splice(xml, needless)[0]


def _free_ids(pasted: Element, also_taken: set[str]) -> Iterator[Replacement]:
    inside = [(descendant, field) for descendant in pasted.walk() for field in descendant.kind.fields]
    for element in pasted.walk():
        can_clash = element is pasted or any(element.kind in alike for alike in kinds.UNIQUE_IN_MODEL)
        if not (can_clash and element.parent and element.kind.identifier):
            continue
        taken = taken_ids(element.parent, element.kind, element) | also_taken
        if element.id.casefold() not in taken:
            continue
        new = free_name(f"{id_from(element.id)}_copy", taken, "_")
        also_taken.add(new.casefold())
        yield from field_replacements(element, element.kind.identifier, new)
        yield from field_replacements(element, fields.FORMER_IDS, "")
        if name := element.get(fields.NAME):
            number = new.rpartition("_copy")[2].replace("_", " ")
            yield from field_replacements(element, fields.NAME, f"{name} copy{number}")
        named = (mention for descendant, field in inside for mention in mentions_in(descendant, field))
        yield from mention_replacements((mention for mention in named if _is_alike(mention.subject, element)), new)


def _is_alike(subject: object, element: Element) -> bool:
    """Tell whether a subject has the element's path and kind.

    Until a copy has a free id, its references to itself may resolve to the original.
    """
    return isinstance(subject, Element) and (subject.path, subject.kind) == (element.path, element.kind)


def _own_spelling(pasted: Element) -> Iterator[Replacement]:
    field = fields.EVENT_TYPE
    wanted = attribute_to_write(field, pasted.node)
    other = field.old_attribute if wanted == field.attribute else field.attribute
    for event in pasted.walk():
        if field in event.kind.fields and other in event.node.attributes and wanted not in event.node.attributes:
            yield remove_attribute(event.node, other)
            yield set_attribute(event.node, wanted, event.get(field))
