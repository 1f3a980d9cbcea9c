"""This module finds the places that use an element, and the definition that a name refers to."""

from bamstudio.analysis.mentions import Mention, Subject, mentions_in
from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import definition_kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field


def usages(snapshot: ProjectSnapshot, element: Element) -> list[Mention]:
    if snapshot.project is None:
        return []
    mentions = snapshot.project.mentions
    subjects = event_subjects(snapshot, element)
    if subjects:
        return [mention for subject in subjects for mention in mentions.of(subject)]
    values = element.by_id.values() if element.kind in rule_kinds.RULES else ()  # A look-up names one in quotes.
    return [mention for subject in (element, *values) for mention in mentions.from_outside(subject)]


def users(snapshot: ProjectSnapshot, element: Element) -> list[Element]:
    """Return the elements that refer to this one, each once."""
    return list(dict.fromkeys(mention.element.owner for mention in usages(snapshot, element)))


def event_subjects(snapshot: ProjectSnapshot, element: Element) -> list[tuple[str, ...]]:
    """Return the paths by which models refer to an event type or a field of a .cbe file.

    A field has one path for every type that declares or inherits it.
    """
    if snapshot.project is None or element.kind not in (definition_kinds.DEFINITION, definition_kinds.FIELD):
        return []
    type_name, *path = (ancestor.id for ancestor in reversed(list(element.lineage())) if ancestor.kind.identifier)
    if not path:
        return [(type_name,)]
    catalog = snapshot.project.catalog
    declaring = [name for name in catalog.ancestry(type_name) if declarations(snapshot, (name, *path))] or [type_name]
    return [(name, *path) for name in catalog.family(declaring[-1]) or declaring]


def declarations(snapshot: ProjectSnapshot, subject: tuple[str, ...]) -> list[Element]:
    """Return the elements of .cbe files that declare the event type or field with this path."""
    found = (
        definition
        for outline in snapshot.outlines.values()
        for definition in outline.of_kind(definition_kinds.DEFINITION)
    )
    level = [definition for definition in found if definition.id == subject[0]]
    for name in subject[1:]:
        level = [child for parent in level for child in parent.of_kind(definition_kinds.FIELD) if child.id == name]
    return level


def definition_at(snapshot: ProjectSnapshot, element: Element, field: Field, offset: int | None) -> Place | None:
    """Return where the name at a file offset is defined. Without an offset, the field's last name is used."""
    if field is definition_kinds.PARENT:
        return _place_of(snapshot, (element.get(field),))
    mentions = mentions_in(element, field)
    if offset is not None:
        spans = ((mention, element.span(field, mention.part)) for mention in mentions)
        mentions = [mention for mention, span in spans if span.start <= offset <= span.end]
    return _place_of(snapshot, mentions[-1].subject) if mentions else None


def _place_of(snapshot: ProjectSnapshot, subject: Subject) -> Place | None:
    if isinstance(subject, Element):
        return Place.of(subject)
    assert snapshot.project
    catalog = snapshot.project.catalog
    declared = [
        declaration
        for name in catalog.ancestry(subject[0])
        for declaration in declarations(snapshot, (name, *subject[1:]))
    ]
    definition = catalog.find(subject[0])
    return Place.of(declared[0]) if declared else Place(definition.file) if definition and definition.file else None
