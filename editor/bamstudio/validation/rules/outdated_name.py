"""A scenario file, `columns.yaml` or `service.yaml` names an event type, a field, a context, a value, a rule, a KPI, a
parameter or a binding that the model does not have. A test would fail there, or a column of a log would fill nothing.
Correct the name, or remove the line. A file that cannot be read as YAML is reported too, since its names cannot be
checked. These files are checked only once the model itself has no errors. Unlike other errors, this one does not stop
you from running or testing the model.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from bamstudio.analysis.findings import Finding
from bamstudio.analysis.reads import FieldRead
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.definitions import loose_name
from bamstudio.events.fields import PREDEFINED_DATA, PROPERTY_DATA
from bamstudio.model import connectivity_kinds, fields, kinds, rule_kinds
from bamstudio.model.metamodel import Kind
from bamstudio.project.folders import scenarios_beside
from bamstudio.project.formats.model_names import ANY_TYPE, NameUse, is_of_another_model, name_uses, settings_files
from bamstudio.project.loading import Project
from bamstudio.suggestion_budget import suggestion_budget, within_budget
from bamstudio.validation.problems import Problem

CODE = "CWMMV5071E"
_KINDS: dict[str, tuple[str, *tuple[Kind, ...]]] = {
    "kpi": ("KPI", kinds.KPI),
    "parameter": ("parameter", kinds.PARAMETER),
    "binding": ("inbound binding", connectivity_kinds.INBOUND_BINDING),
    "context": ("context", kinds.CONTEXT),
    "rule": ("rule", *rule_kinds.RULES),
}


def check(project: Project) -> Iterable[Finding]:
    return ()  # Reporting it here would stop runs that never read these files. See `outdated_names`.


def outdated_names(project: Project) -> list[Problem]:
    """Return a problem for each name in the files beside the model that the model does not have."""
    model, known, problems = project.model.path, _KnownNames(project), []
    scenarios = scenarios_beside(model)
    with suggestion_budget():
        for file in (*settings_files(model), *scenarios):
            try:
                text = project.read(file)
                is_foreign = file in scenarios and is_of_another_model(text, file, model)
                uses = [] if is_foreign else name_uses(text, file)
            except InputError as error:
                problems.append(Problem.from_error(CODE, error))
                continue
            for use in uses:
                if message := known.complaint(use):
                    mark = use.node.start_mark
                    problems.append(Problem(CODE, message, file, mark.line + 1, mark.column + 1))
    return list(dict.fromkeys(problems))  # An alias repeats a place.


class _KnownNames:
    """This class holds the names that a model has. One missing name gives no complaint about those inside it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._ids = {
            key: {element.id: element for element in project.model.of_kind(*named)}
            for key, (_, *named) in _KINDS.items()
        }
        self._parts: dict[str, set[str]] = {}
        for event in project.model.of_kind(kinds.INBOUND, kinds.OUTBOUND):
            parts = self._parts.setdefault(event.get(fields.EVENT_TYPE), set())
            parts.update(part.id for part in event.of_kind(kinds.EVENT_PART))

    def complaint(self, use: NameUse) -> str:
        """Return what is wrong with a name, or an empty string."""
        kind, id_, *path = use.name
        if kind == "event":
            return self._about_path(id_, use.node.value) if use.is_path else self._about_event(id_, path)
        if not path:
            return _unless_among(self._ids[kind], id_, f"The model has no {_KINDS[kind][0]}")
        if kind == "context" and len(path) == 1 and (context := self._ids[kind].get(id_)):
            value = context.by_id.get(path[0])
            if value is None or value.kind not in kinds.VALUES:
                return _missing((value.id for value in context.values), path[0], f"{id_} has no value")
        return ""

    def _about_event(self, type_name: str, path: list[str]) -> str:
        catalog = self._project.catalog
        definition = catalog.find(type_name)
        if definition is None:
            is_known = path or type_name in self._parts or ANY_TYPE in self._parts
            return "" if is_known else _missing(catalog.definitions, type_name, "The project has no event type")
        if not path or path[0] in self._undeclared(type_name):
            return ""
        level, owner = definition.fields, type_name
        for group in path[:-1]:
            if group not in level:
                return ""
            level, owner = level[group].children, group
        return _unless_among(level, path[-1], f"{owner} has no field")

    def _about_path(self, type_name: str, written: str) -> str:
        if type_name not in self._paths:
            return ""
        paths, first = self._paths[type_name], written.partition("/")[0]
        if _loose_path(written) in paths or first in {PREDEFINED_DATA, PROPERTY_DATA, *self._undeclared(type_name)}:
            return ""
        return _missing(paths.values(), written, f"{type_name} has no field" if type_name else "No event has the field")

    def _undeclared(self, type_name: str) -> set[str]:
        """Return the ids of the parts and properties that an event of this type can have beside its fields."""
        definition = self._project.catalog.find(type_name)
        owners = self._parts if type_name == ANY_TYPE else (type_name, ANY_TYPE)
        parts = {part for owner in owners for part in self._parts.get(owner, ())}
        return parts | set(definition.properties if definition else ())

    @cached_property
    def _paths(self) -> dict[str, dict[str, str]]:
        """Return each type's fields by their loose paths: those that it declares, and those that the model reads."""
        paths: dict[str, dict[str, str]] = {ANY_TYPE: {}}
        for type_name, path in self._all_fields():
            for owner in (type_name, ANY_TYPE):
                paths.setdefault(owner, {})[_loose_path(path)] = path
        return paths

    def _all_fields(self) -> Iterator[tuple[str, str]]:
        for name, definition in self._project.catalog.definitions.items():
            pending = list(definition.fields.items())
            for path, field in pending:
                yield from ((alias, path) for alias in (name, *definition.aliases))
                pending += ((f"{path}/{inner}", child) for inner, child in field.children.items())
        for expression in self._project.analysis.terms.values():
            for term in expression.walk():
                if isinstance(term, FieldRead):
                    yield term.event.get(fields.EVENT_TYPE), term.field.label


def _loose_path(path: str) -> str:
    return loose_name(path).replace(".", "/")


def _unless_among(names: Collection[str], name: str, message_start: str) -> str:
    return "" if name in names else _missing(names, name, message_start)


def _missing(names: Iterable[str], name: str, message_start: str) -> str:
    return f"{message_start} {quoted(name)}.{suggestion(name, within_budget(names))}"
