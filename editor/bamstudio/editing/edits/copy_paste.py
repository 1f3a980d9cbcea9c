"""This module copies elements as XML, and pastes such XML into any model or file of definitions."""

import re
from collections import defaultdict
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
from bamstudio.errors import InputError, counted
from bamstudio.expressions.parser import NAME
from bamstudio.expressions.types import SCHEMA_NAMESPACES
from bamstudio.model import connectivity_kinds, definition_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Address, Element, Outline
from bamstudio.model.metamodel import FieldKind, Kind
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
_SCHEMA_ORDER = {kind: position for position, kind in enumerate(_PASTED_KINDS.values())}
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
    """Plan the insertion of copied elements at or after the element `near`. Ids that are taken get new ones."""
    if kind_in(xml) is None:
        raise InputError(_NOTHING_TO_PASTE)
    return _insert(snapshot, [(near, piece) for piece in _pieces(xml)], "Paste")


def duplicate(snapshot: ProjectSnapshot, *elements: Element) -> Edit:
    return _insert(snapshot, [(element, copied(element)) for element in elements], "Duplicate")


def _pieces(xml: str) -> list[str]:
    """Return the XML of each element on the clipboard."""
    wrapped = f"<clipboard>{xml}</clipboard>"
    try:
        return [wrapped[node.start : node.end] for node in scan(wrapped, Path()).children]
    except InputError as error:
        raise InputError(f"The clipboard cannot be pasted. {error.message}") from error


def _insert(snapshot: ProjectSnapshot, pieces: list[tuple[Element, str]], verb: str) -> Edit:
    """Plan inserting each piece of XML near its element. A single one follows that element, if they are alike."""
    first = pieces[0][0]
    file, original = first.file, first.node.source
    parse = Model if file == snapshot.path else definition_kinds.definitions_outline
    batches: dict[tuple[Address, Kind], list[str]] = defaultdict(list)
    for near, xml in pieces:
        if (kind := kind_in(xml)) is None:
            raise InputError(_NOTHING_TO_PASTE)
        # Pasted on a context, a context becomes its neighbour, as with every other kind.
        parent = near.parent if near.kind is kind else home_for(kind, near)
        if parent is None:
            raise InputError(f"The copied {kind.noun} has no place in {file.name}.")
        batches[parent.address, kind].append(xml)
    outline: Outline = snapshot.outlines[file]
    addresses: list[Address] = []
    pending: list[Replacement] = []
    for (address, kind), batch in sorted(batches.items(), key=lambda item: _SCHEMA_ORDER[item[0][1]]):
        parent = outline.nearest(address)
        # All batches go in at once, but for those whose parent must first be opened or given a container.
        if pending and (parent.node.is_self_closing or kind not in parent.kind.child_kinds):
            parent, pending = parse(splice(outline.text, pending)[0], file).nearest(address), []
        parent = _with_containers_for(kind, parent)
        outline = Outline(parent.root.node, parent.root.kind, file) if parent.root is not outline.root else outline
        follows = len(pieces) == 1 and first.kind is kind
        after = first.node if follows else predecessor(parent, parent.node, kind.tag)
        start = first.address[-1][1] + 1 if follows else len(parent.of_kind(kind))
        addresses += ((*parent.address, (kind.tag, start + offset)) for offset in range(len(batch)))
        xml = "\n".join(_without_needless_namespaces(piece, parent.node) for piece in batch)
        pending.append(insert_child(parent.node, xml, after))
    outline = parse(splice(outline.text, pending)[0], file)
    if moves := list(_about_the_copies(_found(outline, addresses))):
        outline = parse(splice(outline.text, moves)[0], file)
    pasted = _found(outline, addresses)
    defined: set[str] = set()
    if snapshot.project and pasted[0].kind is definition_kinds.DEFINITION:
        defined = {name.casefold() for name in snapshot.project.catalog.definitions}
    spellings = (replacement for element in pasted for replacement in _own_spelling(element))
    text, _ = splice(outline.text, dict.fromkeys([*_free_ids(pasted, defined), *_beside_the_key(pasted), *spellings]))
    places = [Place(file, address) for address in addresses]
    label = f"{verb} {pasted[0].name if len(pasted) == 1 else counted(len(pasted), 'element')}"
    return Edit(label, {file: [difference(original, text)]}, places[0], places)


def _found(outline: Outline, addresses: list[Address]) -> list[Element]:
    found = list(filter(None, map(outline.find, addresses)))
    if len(found) < len(addresses):
        raise InputError(_NOTHING_TO_PASTE)
    return found


def _about_the_copies(pasted: list[Element]) -> Iterator[Replacement]:
    """Make the KPIs and cubes that were copied with their values read the context that those are pasted into."""
    by_id = {element.id: element for element in pasted if element.kind in (*kinds.VALUES, *rule_kinds.RULES)}
    for holder in (part for element in pasted for part in element.walk() if part.kind.subject):
        assert holder.kind.subject
        old = holder.get(holder.kind.subject).strip()
        texts = [(part, field, text) for part in holder.walk() for field, text in part.texts.items()]
        names = (name for _, _, text in texts for name in re.findall(NAME, text.removeprefix(old)))
        context = next((by_id[name].context for name in names if name in by_id), None)
        for part, field, text in texts if context and old and context.path != old else ():
            if context and field.kind is FieldKind.REFERENCE and f"{text.strip()}/".startswith(f"{old}/"):
                yield from field_replacements(part, field, context.path + text.strip().removeprefix(old))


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
    root, needless = scan(xml, Path()), []
    for name in filter(is_namespace_declaration, root.attributes):
        pair = {root.get(name), parent.namespaces.get(name.partition(":")[2])}
        if len(pair) == 1 or pair == set(SCHEMA_NAMESPACES):
            needless.append(remove_attribute(root, name))
    return splice(xml, needless)[0]


def _free_ids(pasted: list[Element], also_taken: set[str]) -> Iterator[Replacement]:
    inside = [descendant for element in pasted for descendant in element.walk()]
    named = [mention for element in inside for field in element.texts for mention in mentions_in(element, field)]
    for element in inside:
        can_clash = element in pasted or any(element.kind in alike for alike in kinds.UNIQUE_IN_MODEL)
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
        if not _is_second_key(element, pasted):
            yield from mention_replacements((mention for mention in named if _is_alike(mention.subject, element)), new)


def _is_second_key(element: Element, pasted: list[Element]) -> bool:
    """Tell whether a pasted metric is the copy of a key that its new context has already."""
    keys = element.parent.keys if element.parent and element in pasted and element.kind is kinds.METRIC else []
    return element in keys and any(key.id == element.id and key not in pasted for key in keys)


def _beside_the_key(pasted: list[Element]) -> Iterator[Replacement]:
    """Leave a context's key, and the creation of its instances, to the elements that have those tasks already."""
    for element in pasted:
        if _is_second_key(element, pasted):
            yield from field_replacements(element, fields.IS_KEY, "")
        creating = element.parent.creating_events if element.parent and element.kind is kinds.INBOUND else []
        if element in creating and any(event not in pasted for event in creating):
            yield from field_replacements(element, fields.NO_MATCH, "ignore")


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
