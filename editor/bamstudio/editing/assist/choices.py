"""This module lists the values that a field may have, for pickers in forms and for completion in XML."""

from collections.abc import Iterator

from bamstudio.analysis.binding_links import emitted_types
from bamstudio.analysis.names import legal_targets
from bamstudio.editing.assist.suggestions import Suggestion
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.events.catalog import Catalog
from bamstudio.expressions.types import VALUE_TYPES
from bamstudio.model import connectivity_kinds, kinds, rule_kinds
from bamstudio.model.elements import FIXED_TYPES, Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.model.monitor import Model
from bamstudio.project.formats.python_files import class_names


def choices_for(snapshot: ProjectSnapshot, element: Element, field: Field) -> Iterator[Suggestion]:
    """Yield the values that a field may have, with their labels as details. Value types have no prefix."""
    assert snapshot.project
    catalog = snapshot.project.catalog
    yield from (Suggestion(value, wording) for value, wording in field.choices.items())
    match field.kind:
        case FieldKind.FLAG:
            yield from (Suggestion(value, value) for value in ("true", "false"))
        case FieldKind.VALUE_TYPE:
            types = [FIXED_TYPES[element.kind]] if element.kind in FIXED_TYPES else VALUE_TYPES
            yield from (Suggestion(type_.value, type_.value) for type_ in types)
        case FieldKind.EVENT_TYPE:
            descendants = catalog.family(element.id) if field.choices else []
            names = (catalog.definitions.keys() | _emitted_types(snapshot.project.model, element)) - set(descendants)
            yield from (Suggestion(name, name) for name in sorted(names))
        case FieldKind.SCHEMA_TYPE:
            yield from (Suggestion(name, name) for name in schema_names(catalog, element))
        case FieldKind.PYTHON_NAME:
            yield from (Suggestion(name, name) for name in class_names(snapshot.project, element))
        case FieldKind.REFERENCE:
            for path, target in legal_targets(element, field).items():
                is_elsewhere = "/" in path and not path.startswith("/")
                where = f" (in {target.context.name})" if is_elsewhere and target.context else ""
                yield Suggestion(path, target.name + where, target)


def _emitted_types(model: Model, element: Element) -> set[str]:
    """Return the types of the model's own events and alerts that an element can name though no file defines them."""
    if element.kind is connectivity_kinds.SENDS:
        return emitted_types(model)
    return emitted_types(model) & set(rule_kinds.ALERT_TYPES) if element.kind is kinds.INBOUND else set()


def schema_names(catalog: Catalog, element: Element, of_types_too: bool = True) -> list[str]:
    """Return the names of the imported schemas' elements, and optionally types, with the model's prefixes."""
    prefixes = {uri: f"{prefix}:" for prefix, uri in element.node.namespaces.items() if prefix} | {"": ""}
    names = catalog.schemas.names(of_types_too) if catalog.has_schemas else ()
    return sorted(prefixes[uri] + name for uri, name in names if uri in prefixes)
