"""Gives something another id, and rewrites every place that names it."""

from collections.abc import Iterable

from bamstudio.analysis.mentions import Mention
from bamstudio.document.text import Replacement
from bamstudio.editing.dashboard_names import renamed_in_dashboard
from bamstudio.editing.edit import Edit
from bamstudio.editing.identifiers import check_id, free_name, id_from, taken_ids
from bamstudio.editing.scenario_names import ScenarioName, renamed_in_scenario
from bamstudio.editing.study import Study
from bamstudio.editing.usages import declarations, event_subjects
from bamstudio.editing.values import field_replacements
from bamstudio.errors import InputError
from bamstudio.model import connectivity_kinds, definition_kinds, fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import dashboard_file


def rename(study: Study, element: Element, new: str) -> Edit:
    edit = Edit(f"Rename {element.id or element.kind.noun}")
    if new == element.id:
        return edit
    check_id(new, _taken(study, element))
    if subjects := event_subjects(study, element):
        _rename_in_definitions(study, element, new, edit)
        for each in (study, *study.neighbours):
            _rename_uses(each, subjects, [("event", *subject) for subject in subjects], new, edit)
    else:
        assert element.kind.identifier
        edit.add(element.file, field_replacements(element, element.kind.identifier, new))
        _rename_uses(study, [element], _scenario_names(element), new, edit)
        edit.add(dashboard_file(study.path), renamed_in_dashboard(study, element, new))
    return edit


def rename_after(study: Study, element: Element, name: str) -> Edit:
    """To a free id that is made from the name."""
    return rename(study, element, free_name(id_from(name), _taken(study, element), "_"))


def respelled(mentions: Iterable[Mention], new: str) -> list[Replacement]:
    return [Replacement(*mention.element.span(mention.field, mention.part), new) for mention in mentions]


def _taken(study: Study, element: Element) -> set[str]:
    taken = taken_ids(element.parent, element.kind, element) if element.parent else set()
    if study.project and (subjects := event_subjects(study, element)):
        catalog = study.project.catalog
        if element.kind is definition_kinds.DEFINITION:
            names = list(catalog.definitions)
        else:
            definitions = filter(None, (catalog.find(subject[0]) for subject in subjects))
            names = [name for each in definitions for name in each.names_under(subjects[0][1:-1])]
        taken |= {name.casefold() for name in names if name != element.id}
    return taken


def _rename_in_definitions(study: Study, element: Element, new: str, edit: Edit) -> None:
    declared = {each for subject in event_subjects(study, element) for each in declarations(study, subject)}
    for each in declared | {element}:
        edit.add(each.file, field_replacements(each, definition_kinds.NAME, new))
    if element.kind is definition_kinds.DEFINITION:
        for outline in study.outlines.values():
            for each in outline.of_kind(definition_kinds.DEFINITION):
                if element.id and each.get(definition_kinds.PARENT) == element.id:
                    edit.add(each.file, field_replacements(each, definition_kinds.PARENT, new))


def _rename_uses(
    study: Study, subjects: Iterable[Element | tuple[str, ...]], names: list[ScenarioName], new: str, edit: Edit
) -> None:
    if study.path in study.broken:
        raise InputError(f"{study.path.name} may use this name. Mend its XML first.")
    assert study.project
    edit.add(study.path, respelled((each for subject in subjects for each in study.project.mentions.of(subject)), new))
    for file in study.scenario_files if names else ():
        edit.add(file, renamed_in_scenario(study.texts[file], file, names, new))


def _scenario_names(element: Element) -> list[ScenarioName]:
    if element.kind is kinds.CONTEXT:
        return [("context", element.id)]
    if element.kind in kinds.VALUES and element.context:
        return [("context", element.context.id, element.id)]
    if element.kind is kinds.EVENT_PART:
        return [("event", element.owner.get(fields.EVENT_TYPE) or element.owner.id, element.id)]
    if element.kind is connectivity_kinds.INBOUND_BINDING:
        return [("binding", element.id)]
    if element.kind is kinds.KPI:
        return [("kpi", element.id)]
    return [("parameter", element.id)] if element.kind is kinds.PARAMETER else []
