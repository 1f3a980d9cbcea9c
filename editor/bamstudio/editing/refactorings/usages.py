"""From a thing to the places that use it, and from a name to the thing."""

from bamstudio.analysis.mentions import Mention, Subject, mentions_in
from bamstudio.editing.edit import Place
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.model import definition_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field


def usages(snapshot: ProjectSnapshot, element: Element) -> list[Mention]:
    if snapshot.project is None:
        return []
    mentions = snapshot.project.mentions
    subjects = event_subjects(snapshot, element)
    return (
        [each for subject in subjects for each in mentions.of(subject)] if subjects else mentions.from_outside(element)
    )


def users(snapshot: ProjectSnapshot, element: Element) -> list[Element]:
    return list(dict.fromkeys(each.element.owner for each in usages(snapshot, element)))


def event_subjects(snapshot: ProjectSnapshot, element: Element) -> list[tuple[str, ...]]:
    """What an element of a .cbe file is called in models. A field is also that of every type that inherits it."""
    if snapshot.project is None or element.kind not in (definition_kinds.DEFINITION, definition_kinds.FIELD):
        return []
    type_name, *path = (each.id for each in reversed(list(element.lineage())) if each.kind.identifier)
    if not path:
        return [(type_name,)]
    catalog = snapshot.project.catalog
    declaring = [name for name in catalog.ancestry(type_name) if declarations(snapshot, (name, *path))] or [type_name]
    return [(name, *path) for name in catalog.family(declaring[-1]) or declaring]


def declarations(snapshot: ProjectSnapshot, subject: tuple[str, ...]) -> list[Element]:
    found = (each for outline in snapshot.outlines.values() for each in outline.of_kind(definition_kinds.DEFINITION))
    level = [each for each in found if each.id == subject[0]]
    for name in subject[1:]:
        level = [child for each in level for child in each.of_kind(definition_kinds.FIELD) if child.id == name]
    return level


def definition_at(snapshot: ProjectSnapshot, element: Element, field: Field, offset: int | None) -> Place | None:
    """Of the name at an offset in the file, or else of the field's last name."""
    if field is definition_kinds.PARENT:
        return _place_of(snapshot, (element.get(field),))
    mentions = mentions_in(element, field)
    if offset is not None:
        spans = ((each, element.span(field, each.part)) for each in mentions)
        mentions = [each for each, span in spans if span.start <= offset <= span.end]
    return _place_of(snapshot, mentions[-1].subject) if mentions else None


def _place_of(snapshot: ProjectSnapshot, subject: Subject) -> Place | None:
    if isinstance(subject, Element):
        return Place.of(subject)
    assert snapshot.project
    catalog = snapshot.project.catalog
    declared = [each for name in catalog.ancestry(subject[0]) for each in declarations(snapshot, (name, *subject[1:]))]
    definition = catalog.find(subject[0])
    return Place.of(declared[0]) if declared else Place(definition.file) if definition and definition.file else None
