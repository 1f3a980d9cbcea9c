"""This module gives an element another id, and rewrites every place that refers to it."""

from collections.abc import Iterable

from bamstudio.analysis.mentions import Mention
from bamstudio.document.text import Replacement
from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import field_replacements, set_field
from bamstudio.editing.identifiers import check_id, free_name, id_from, taken_ids
from bamstudio.editing.refactorings.rename_in_dashboard import renamed_in_dashboard
from bamstudio.editing.refactorings.rename_in_yaml import renamed_in_yaml
from bamstudio.editing.refactorings.usages import declarations, event_subjects
from bamstudio.editing.saved_ids import former_ids_after
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.model import connectivity_kinds, definition_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import dashboard_file
from bamstudio.project.formats.model_names import ANY_TYPE, ModelName


def rename(snapshot: ProjectSnapshot, element: Element, new: str) -> Edit:
    edit = Edit(f"Rename {element.id or element.kind.noun}")
    if new == element.id:
        return edit
    check_id(new, _taken(snapshot, element))
    if subjects := event_subjects(snapshot, element):
        _rename_in_definitions(snapshot, element, new, edit)
        names = _event_names(snapshot, subjects)
        for model_snapshot in (snapshot, *snapshot.neighbours):
            _rename_uses(model_snapshot, subjects, names, new, edit)
    else:
        assert element.kind.identifier
        edit.add(element.file, field_replacements(element, element.kind.identifier, new))
        if element.kind in kinds.STORED_BY_ID:
            edit.merge(set_field(element, fields.FORMER_IDS, " ".join(former_ids_after(element, new))))
        _rename_uses(snapshot, [element], _model_names(element), new, edit)
        for name, value in element.by_id.items() if element.kind in rule_kinds.RULES else ():
            _rename_uses(snapshot, [value], _model_names(value), f"{new}/{name}", edit)
        edit.add(dashboard_file(snapshot.path), renamed_in_dashboard(snapshot, element, new))
    return edit


def rename_after(snapshot: ProjectSnapshot, element: Element, name: str) -> Edit:
    """Plan renaming an element to a free id that is made from a display name."""
    return rename(snapshot, element, free_name(id_from(name), _taken(snapshot, element), "_"))


def mention_replacements(mentions: Iterable[Mention], new: str) -> list[Replacement]:
    """Return the replacements that write a new name over each mention."""
    return [Replacement(*mention.element.span(mention.field, mention.part), new) for mention in mentions]


def _taken(snapshot: ProjectSnapshot, element: Element) -> set[str]:
    taken = taken_ids(element.parent, element.kind, element) if element.parent else set()
    if snapshot.project and (subjects := event_subjects(snapshot, element)):
        catalog = snapshot.project.catalog
        if element.kind is definition_kinds.DEFINITION:
            names = list(catalog.definitions)
        else:
            definitions = filter(None, (catalog.find(subject[0]) for subject in subjects))
            names = [name for definition in definitions for name in definition.names_under(subjects[0][1:-1])]
        taken |= {name.casefold() for name in names if name != element.id}
    return taken


def _rename_in_definitions(snapshot: ProjectSnapshot, element: Element, new: str, edit: Edit) -> None:
    declared = {
        declaration for subject in event_subjects(snapshot, element) for declaration in declarations(snapshot, subject)
    }
    for declaration in declared | {element}:
        edit.add(declaration.file, field_replacements(declaration, definition_kinds.NAME, new))
    if element.kind is definition_kinds.DEFINITION:
        for outline in snapshot.outlines.values():
            for definition in outline.of_kind(definition_kinds.DEFINITION):
                if element.id and definition.get(definition_kinds.PARENT) == element.id:
                    edit.add(definition.file, field_replacements(definition, definition_kinds.PARENT, new))


def _rename_uses(
    snapshot: ProjectSnapshot,
    subjects: Iterable[Element | tuple[str, ...]],
    names: list[ModelName],
    new: str,
    edit: Edit,
) -> None:
    if snapshot.path in snapshot.broken:
        raise InputError(f"{snapshot.path.name} may use this name. Fix its XML first.")
    assert snapshot.project
    edit.add(
        snapshot.path,
        mention_replacements(
            (mention for subject in subjects for mention in snapshot.project.mentions.of(subject)), new
        ),
    )
    settings = snapshot.settings_files if any(name[0] == "event" for name in names) else []
    for file in (*snapshot.scenario_files, *settings) if names else ():
        edit.add(file, renamed_in_yaml(snapshot.texts[file], file, names, new))


def _event_names(snapshot: ProjectSnapshot, subjects: list[tuple[str, ...]]) -> list[ModelName]:
    """Return the names of an event type or a field. A mapping for all types follows once none needs the old name."""
    assert snapshot.project
    names, path = [("event", *subject) for subject in subjects], subjects[0][1:]
    read = {event.get(fields.EVENT_TYPE) for event in snapshot.project.analysis.inbound_events}
    renamed = {subject[0] for subject in subjects}
    others = filter(None, map(snapshot.project.catalog.find, read - renamed))
    if path and read & renamed and not any(path[-1] in other.names_under(path[:-1]) for other in others):
        names.append(("event", ANY_TYPE, *path))
    return names


def _model_names(element: Element) -> list[ModelName]:
    if element.kind is kinds.CONTEXT:
        return [("context", element.id)]
    if element.kind in kinds.VALUES and element.context:
        return [("context", element.context.id, element.id)]
    if element.kind is kinds.EVENT_PART:
        return [("event", element.owner.get(fields.EVENT_TYPE) or element.owner.id, element.id)]
    if element.kind is connectivity_kinds.INBOUND_BINDING:
        return [("binding", element.id)]
    if element.kind in rule_kinds.RULES:
        return [("rule", element.id)]
    if element.kind is kinds.KPI:
        return [("kpi", element.id)]
    return [("parameter", element.id)] if element.kind is kinds.PARAMETER else []
