"""This module imports a Decision Server Insights solution, and writes the files of the new project."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.identifiers import model_id
from bamstudio.editing.templates.elements import definitions_text, model_text
from bamstudio.errors import InputError
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.expressions.types import Type
from bamstudio.importing.insights.business_types import BusinessType, BusinessTypes, ResolvedAttribute, TypeCategory
from bamstudio.importing.insights.contexts import EntityContext
from bamstudio.importing.insights.derivations import derive
from bamstudio.importing.insights.descriptors import read_descriptor
from bamstudio.importing.insights.records import add_record_event
from bamstudio.importing.insights.report import ImportReport, Omission, SourceLocation
from bamstudio.importing.insights.routing import Routing
from bamstudio.importing.insights.solution import Solution
from bamstudio.importing.insights.sources import MODEL_SUFFIX, read_sources
from bamstudio.importing.insights.statements import read_statements
from bamstudio.importing.nodes import description, node
from bamstudio.model import kinds
from bamstudio.model.metamodel import OWN_NAMESPACE, OWN_PREFIX
from bamstudio.workspace.new_files import create_files

OMISSIONS_FILE = "not-imported.txt"
_FIELD_TYPES = {Type.GROUP: "noValue", Type.INTEGER: "long", Type.DECIMAL: "double"}


@dataclass(frozen=True)
class Imported:
    """This is the result of an import: the new model's path, what was left out, and how much was created."""

    model: Path
    omissions: list[Omission]
    context_count: int
    event_type_count: int
    inbound_count: int


def import_solution(paths: Sequence[Path], folder: Path) -> Imported:
    """Import a solution's files as a new project in the folder.

    Raise `InputError`, and write nothing, if no model can be made or a file would be overwritten.
    """
    report = ImportReport()
    solution = _read(paths, report)
    business_types = BusinessTypes(solution, report)
    contexts = {entity: EntityContext(entity, report) for entity in business_types.of(TypeCategory.ENTITY)}
    if not contexts:
        message = "No business entity is defined, and a model needs one for its context."
        raise InputError("\n".join([message, *map(str, report.omissions[:10])]), paths[0])
    routing, events = Routing(business_types, contexts, report), business_types.of(TypeCategory.EVENT)
    routing.add(solution)
    events += [
        add_record_event(context, business_types.event_ids, report)
        for context in contexts.values()
        if not context.creators
    ]
    derive(solution.derivations, business_types, contexts, report)
    name = Path(os.path.abspath(folder)).name
    model = folder / f"{model_id(name)}.mm"
    texts = {
        model: _model(name, contexts.values(), routing.unbound, business_types),
        folder / "events.cbe": definitions_text(map(_definition, events)),
        folder / OMISSIONS_FILE: "".join(f"{omission}\n" for omission in report.omissions),
    }
    create_files({path: text.encode("utf-8", "backslashreplace") for path, text in texts.items()})
    inbound_count = len(routing.unbound) + sum(len(context.inbound) for context in contexts.values())
    return Imported(model, report.omissions, len(contexts), len(events), inbound_count)


def _read(paths: Sequence[Path], report: ImportReport) -> Solution:
    solution, sources = Solution(), read_sources(paths, report)
    if not any(file.suffix.lower() == MODEL_SUFFIX for file in sources):
        raise InputError("Add the business model (.bmd) that defines the agents' entities and events.", paths[0])
    for file, parts in sources.items():
        for tokens in parts:
            if file.suffix.lower() == MODEL_SUFFIX:
                read_statements(tokens, solution, report)
            else:
                read_descriptor(tokens, SourceLocation(file, 1), solution, report)
    return solution


def _model(name: str, contexts: Iterable[EntityContext], unbound: list[NewNode], business_types: BusinessTypes) -> str:
    about = description(f"From Decision Server Insights, without its rules and Java code. See {OMISSIONS_FILE}.")
    details = node(kinds.DETAILS.tag, *(context.node() for context in contexts), id=kinds.FIXED_IDS[kinds.DETAILS])
    parts = [*filter(None, [about]), details]
    if unbound:
        title = "Unbound agents"
        context = node(kinds.KPI_CONTEXT.tag, *unbound, id=business_types.context_ids.make(title), displayName=title)
        parts.append(node(kinds.KPI_MODEL.tag, context, id=kinds.FIXED_IDS[kinds.KPI_MODEL]))
    return model_text(name, parts, [(f"xmlns:{OWN_PREFIX}", OWN_NAMESPACE)])


def _definition(event: BusinessType) -> EventDefinition:
    inherited = event.parent.attributes if event.parent else {}
    own = {attribute.id: _field(attribute) for key, attribute in event.attributes.items() if key not in inherited}
    return EventDefinition(event.id, parent=event.parent.id if event.parent else None, fields=own)


def _field(attribute: ResolvedAttribute) -> FieldDefinition:
    children = {child.id: _field(child) for child in attribute.children.values()}
    return FieldDefinition(
        attribute.id,
        _FIELD_TYPES.get(attribute.type, str(attribute.type)),
        attribute.default,
        attribute.repeats,
        children,
    )
