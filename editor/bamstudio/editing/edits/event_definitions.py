"""This module adds event types to a project: new ones, those of sample events, and those of an imported file."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import field_replacements, prefix_for
from bamstudio.editing.edits.structure import add_child, add_children
from bamstudio.editing.identifiers import free_name, id_from, taken_ids
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.editing.templates.elements import definition_node
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import EventDefinition, loose_name
from bamstudio.model import fields, kinds
from bamstudio.model.definition_kinds import DEFINITION, DEFINITIONS
from bamstudio.model.elements import Element
from bamstudio.project.folders import location_of


class NoDefinitionsFileError(InputError):
    """The project has no .cbe file for new event types. The caller can create one and try again."""


def new_definitions_file(folder: Path) -> Path:
    """Return a free path for a new .cbe file in the folder, without creating the file."""
    name = free_name("events", {path.stem.casefold() for path in folder.glob("*.cbe")}, "_")
    return folder / f"{name}.cbe"


def definitions_list(snapshot: ProjectSnapshot, near: Path | None = None) -> Element | None:
    """Return the list to which new event types are added: that of the file `near`, or else the first."""
    lists = [outline.root for outline in snapshot.outlines.values() if outline.root.kind is DEFINITIONS]
    return next((root for root in lists if root.file == near), lists[0] if lists else None)


def define(snapshot: ProjectSnapshot, definitions: Iterable[EventDefinition], near: Path | None = None) -> Edit:
    """Plan the addition of event definitions to one of the project's .cbe files."""
    parent, edit = definitions_list(snapshot, near), Edit("Define event types")
    if parent is None:
        raise NoDefinitionsFileError("The project has no .cbe file that can hold event types.")
    nodes = list(map(definition_node, definitions))
    last = DEFINITION.tag, len(parent.of_kind(DEFINITION))
    edit.leads_to = Place(parent.file, (last,), DEFINITION.fields[0]) if nodes else None
    return add_children(parent, nodes, edit)


def extend_definition(snapshot: ProjectSnapshot, inferred: EventDefinition) -> Edit:
    """Plan adding the fields that samples have to their type, if a .cbe file defines it and it lacks them."""
    known = snapshot.project.catalog.find(inferred.name) if snapshot.project else None
    outline = snapshot.outlines.get(known.file) if known and known.file else None
    declared = (element for element in outline.of_kind(DEFINITION) if element.id == inferred.name) if outline else ()
    edit = Edit("Add fields")
    for element in list(declared)[:1]:
        present = set(map(loose_name, known.fields)) if known else set()
        lacking = {name: field for name, field in inferred.fields.items() if loose_name(name) not in present}
        add_children(element, definition_node(replace(inferred, fields=lacking)).children, edit)
    return edit


def define_new(snapshot: ProjectSnapshot, near: Place) -> Edit:
    """Plan a new, empty event type. If an event is selected, the type is named after it and becomes its type."""
    selected = snapshot.element(near)
    event = selected if selected and fields.EVENT_TYPE in selected.kind.fields else None
    name = free_type_name(snapshot, event.name if event else "")
    edit = define(snapshot, [EventDefinition(name)], near.file)
    edit.label = "Add event type"
    return edit.add(event.file, field_replacements(event, fields.EVENT_TYPE, name)) if event else edit


def free_type_name(snapshot: ProjectSnapshot, words: str) -> str:
    """Return a name for a new event type, such as `Order_Late`, that no definition has."""
    assert snapshot.project
    wanted = "_".join(word[:1].upper() + word[1:] for word in id_from(words).split("_")) or "New_Event"
    return free_name(wanted, {defined.casefold() for defined in snapshot.project.catalog.definitions}, "_")


def import_file(snapshot: ProjectSnapshot, file: Path) -> Edit:
    """Plan the import of a definitions file. Each namespace of a schema gets a prefix, which event paths need."""
    assert snapshot.project
    root, catalog = snapshot.project.model.root, Catalog([file])
    if catalog.has_unreadable_file:
        raise catalog.errors[0]
    if file.resolve() in map(Path.resolve, snapshot.definition_files):
        raise InputError(f"{file.name} is already part of the project.")
    edit = Edit(f"Import {file.name}")
    new = NewNode(kinds.IMPORT.tag, {"location": location_of(file, root.file.parent)})
    if event_models := root.of_kind(kinds.EVENT_MODEL):
        add_child(event_models[0], kinds.IMPORT, new, edit)
    else:
        attributes = {"id": kinds.FIXED_IDS[kinds.EVENT_MODEL], "displayName": "Imports"}
        add_child(root, kinds.EVENT_MODEL, NewNode(kinds.EVENT_MODEL.tag, attributes, [new]), edit)
    if catalog.has_schemas:
        _declare_prefixes(root, (uri for uri, _ in catalog.schemas.names() if uri), edit)
    return edit


def _declare_prefixes(root: Element, namespaces: Iterable[str], edit: Edit) -> None:
    """Declare a prefix for each namespace, named after the namespace's last word."""
    prefixes: set[str] = set()
    for namespace in dict.fromkeys(namespaces):
        words = re.findall("[a-z]{2,}", namespace.lower())
        wanted = words[-1][:8] if words and not words[-1].startswith("xml") else "ns"
        prefixes.add(prefix_for(root, (namespace,), free_name(wanted, prefixes, ""), edit))


def take_xml(snapshot: ProjectSnapshot, place: Place, root_element: str) -> Edit:
    """Make an inbound event take the XML documents with this root, through one part."""
    event, edit = snapshot.require(place), Edit(f"Take {root_element}")
    for field, text in ((fields.EVENT_TYPE, ""), (fields.ROOT_ELEMENT, root_element)):
        edit.add(event.file, field_replacements(event, field, text))
    name = free_name(id_from(root_element.rpartition(":")[2]), taken_ids(event, kinds.EVENT_PART), "_")
    part = NewNode(kinds.EVENT_PART.tag, {"id": name, "path": root_element, "type": root_element})
    return add_child(event, kinds.EVENT_PART, part, edit)
