"""This module collects the event definitions and XML schemas of a project."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from bamstudio.document.encoding import read_xml
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.cbe_definitions import read_cbe_definitions
from bamstudio.events.definitions import EventDefinition, FieldDefinition
from bamstudio.events.wso2 import read_stream
from bamstudio.suggestion_budget import within_budget

if TYPE_CHECKING:
    from bamstudio.events.schemas import Schemas

_BUILT_IN = {name: EventDefinition(name) for name in ("event", "WBI.MonitoringEvent")}
_SCHEMA_SUFFIXES = (".xsd", ".wsdl")


class Catalog:
    """A catalog holds a project's event definitions, with their inherited fields, and its XML schemas."""

    def __init__(
        self, files: Iterable[Path] = (), read: Callable[[Path], str] = read_xml, given: Iterable[EventDefinition] = ()
    ) -> None:
        """Load the files, and collect their errors. `read` returns a file's text, which may not be saved yet.

        The `given` types can be found without being defined, unless a file defines them too.
        """
        self.errors: list[InputError] = []
        self._declared: dict[str, EventDefinition] = {}
        self._schemas: Schemas | None = None
        self.texts: dict[Path, str] = {}
        """These are the files as they were read, from which another process can build the same catalog."""
        unreadable = []
        for path in files:
            try:
                self._add(path, read(path))
            except InputError as error:
                unreadable.append(error)
        self.has_unreadable_file = bool(unreadable)
        self.errors[:0] = unreadable
        self.definitions = {name: self._inherited(definition) for name, definition in self._declared.items()}
        aliased = {alias: definition for definition in self.definitions.values() for alias in definition.aliases}
        undeclared = _BUILT_IN | {definition.name: definition for definition in given}
        self._by_any_name = undeclared | aliased | self.definitions

    def find(self, name: str | None) -> EventDefinition | None:
        return self._by_any_name.get(name or "")

    @property
    def has_schemas(self) -> bool:
        return self._schemas is not None

    def family(self, name: str) -> list[str]:
        """Return the names of the type and of all the types that inherit from it."""
        return [candidate for candidate, definition in self._declared.items() if name in self.ancestry(candidate)]

    def ancestry(self, name: str) -> list[str]:
        """Return the names of the type, its parent and so on, as far as they are defined."""
        names: list[str] = []
        while name in self._declared and name not in names:
            names.append(name)
            name = self._declared[name].parent or ""
        return names

    @property
    def schemas(self) -> "Schemas":
        if self._schemas is None:
            from bamstudio.events.schemas import Schemas  # xmlschema is slow to import, and most models need none

            self._schemas = Schemas()
        return self._schemas

    def _add(self, path: Path, text: str) -> None:
        suffix, self.texts[path] = path.suffix.lower(), text
        if suffix in _SCHEMA_SUFFIXES:
            self.schemas.add(text, path)
        elif suffix == ".json":
            self._declare(read_stream(text, path))
        elif suffix == ".cbe":
            for definition in read_cbe_definitions(text, path):
                self._declare(definition)
        else:
            raise InputError("Event definitions come from .cbe, .xsd, .wsdl and WSO2 .json files.", path, 1, 1)

    def _declare(self, definition: EventDefinition) -> None:
        first = self._declared.setdefault(definition.name, definition)
        if (first.fields, first.parent) == (definition.fields, definition.parent):
            return
        if first.is_stream and definition.aliases and definition.aliases != first.aliases:
            self._declare(replace(definition, name=definition.aliases[0], aliases=()))
        else:
            where = f"{first.file.name}, line {first.line}" if first.file else ""
            self._report(definition, f"{quoted(definition.name)} is already defined differently in {where}.")

    def _inherited(self, definition: EventDefinition) -> EventDefinition:
        fields: dict[str, FieldDefinition] = {}
        properties: dict[str, str | None] = {}
        for ancestor in reversed(self._lineage(definition)):
            fields = _merged(fields, ancestor.fields)
            properties |= ancestor.properties
        return replace(definition, fields=fields, properties=properties)

    def _lineage(self, definition: EventDefinition) -> list[EventDefinition]:
        lineage = [self._declared[name] for name in self.ancestry(definition.name)]
        name = lineage[-1].parent
        if name == definition.name and name not in _BUILT_IN:
            self._report(definition, f"{quoted(name)} inherits from itself.")
        elif name and len(lineage) == 1 and name not in _BUILT_IN:
            advice = suggestion(name, within_budget(chain(self._declared, _BUILT_IN)))
            self._report(definition, f"The parent {quoted(name)} is not defined.{advice}")
        return lineage

    def _report(self, definition: EventDefinition, message: str) -> None:
        self.errors.append(InputError(message, definition.file, definition.line, 1))


def _merged(inherited: dict[str, FieldDefinition], own: dict[str, FieldDefinition]) -> dict[str, FieldDefinition]:
    merged = dict(inherited)
    for name, field in own.items():
        inner = inherited[name].children if name in inherited else {}
        merged[name] = replace(field, children=_merged(inner, field.children))
    return merged
