"""This module loads the XSD and WSDL types that say what an event part holds."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xmlschema
from lxml import etree

from bamstudio.document.wellformed import parse_document
from bamstudio.errors import InputError
from bamstudio.events.definitions import FIELD_TYPES, FieldDefinition
from bamstudio.events.fields import FieldStep
from bamstudio.expressions.types import SCHEMA_NAMESPACES

_XSD = f"{{{SCHEMA_NAMESPACES[0]}}}"


@dataclass(frozen=True)
class SchemaMember:
    """A schema member is an element or an attribute that a type allows."""

    step: FieldStep
    type: "SchemaType"
    default: str | None = None


@dataclass(frozen=True)
class SchemaType:
    """A schema type tells which elements and attributes some XML content may have.

    Without an `xsd_type`, it stands for content that no schema describes: any step is allowed, and gives a string.
    """

    schemas: "Schemas"
    xsd_type: Any = None

    def as_field(self, name: str, default: str | None) -> FieldDefinition:
        """Return the definition of a field of this type, using the nearest built-in type that fields can have."""
        if self._is_open_ended:
            return FieldDefinition(name, "string")
        current = self.xsd_type
        if current.is_complex() and not current.has_simple_content():
            return FieldDefinition(name, "noValue")
        current = current.content if current.is_complex() else current
        while current is not None and not current.is_list():
            if (current.name or "").startswith(_XSD) and current.local_name in FIELD_TYPES:
                return FieldDefinition(name, current.local_name, default)
            current = current.base_type
        return FieldDefinition(name, "string", default)

    def members(self) -> list[SchemaMember]:
        if self._is_open_ended or not self.xsd_type.is_complex():
            return []
        declarations = [
            (particle, False) for particle in self._particles() if isinstance(particle, xmlschema.XsdElement)
        ]
        declarations += [(attribute, True) for name, attribute in self.xsd_type.attributes.items() if name]
        return [self._member(declaration, is_attribute) for declaration, is_attribute in declarations]

    def member(self, step: FieldStep) -> SchemaMember | None:
        for member in self.members():
            if (member.step.tag, member.step.is_attribute) == (step.tag, step.is_attribute):
                return member
        if not self._allows_undeclared(step):
            return None
        return SchemaMember(step, self.schemas.element(step.tag) or SchemaType(self.schemas))

    @property
    def _is_open_ended(self) -> bool:
        return self.xsd_type is None or self.xsd_type.name == f"{_XSD}anyType"

    def _allows_undeclared(self, step: FieldStep) -> bool:
        if self._is_open_ended:
            return True
        if step.is_attribute:
            return self.xsd_type.is_complex() and None in self.xsd_type.attributes
        # A wildcard allows it, or it stands in for the head of a substitution group.
        return any(particle.is_matching(step.tag) for particle in self._particles())

    def _particles(self) -> list[Any]:
        has_elements = self.xsd_type.is_complex() and not self.xsd_type.has_simple_content()
        return list(self.xsd_type.content.iter_elements()) if has_elements else []

    def _member(self, declaration: Any, is_attribute: bool) -> SchemaMember:
        name = etree.QName(declaration.name)
        step = FieldStep(name.localname, namespace=name.namespace or "", is_attribute=is_attribute)
        return SchemaMember(
            step, SchemaType(self.schemas, declaration.type), declaration.default if is_attribute else None
        )


class Schemas:
    """This class holds the XML schemas of a project, and looks up their types and elements."""

    def __init__(self) -> None:
        self._maps: list[Any] = []

    def add(self, text: str, path: Path) -> None:
        root = parse_document(text, path)
        sources = [
            etree.tostring(element, encoding="unicode", with_tail=False) for element in root.iter(f"{_XSD}schema")
        ]
        if not sources:
            raise InputError("This file holds no XML schema.", path, 1, 1)
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                # Includes may name other files of this machine, but never an address on a network.
                options: dict[str, Any] = {"allow": "local", "defuse": "always", "use_fallback": False}
                schema = xmlschema.XMLSchema(list(sources), base_url=str(path.resolve().parent), **options)
        except (xmlschema.XMLSchemaException, OSError, SyntaxError, RecursionError) as error:
            reasons = [str(warning.message) for warning in caught] + [getattr(error, "message", str(error))]
            raise InputError(f"This schema cannot be used: {' '.join(reasons).rstrip('.')}.", path, 1, 1) from error
        self._maps.append(schema.maps)

    def find(self, namespace: str, name: str) -> SchemaType | None:
        """Return the type with this name, or else the type of the element with this name, or None."""
        if namespace in SCHEMA_NAMESPACES:
            built_in = xmlschema.XMLSchema.builtin_types().get(name)
            return None if built_in is None else SchemaType(self, built_in)
        tag = FieldStep(name, namespace=namespace).tag
        named = (SchemaType(self, maps.types[tag]) for maps in self._maps if tag in maps.types)
        return next(named, None) or self.element(tag)

    def element(self, tag: str) -> SchemaType | None:
        return next((SchemaType(self, maps.elements[tag].type) for maps in self._maps if tag in maps.elements), None)

    def undescribed(self) -> SchemaType:
        """Return the type of content that no schema describes."""
        return SchemaType(self)

    def names(self, of_types_too: bool = True) -> list[tuple[str, str]]:
        """Return the namespace and local name of each element and, optionally, of each type."""
        tags = (
            tag
            for maps in self._maps
            for tag in (*(maps.types if of_types_too else ()), *maps.elements)
            if not tag.startswith(_XSD)
        )
        return [(name.namespace or "", name.localname) for name in map(etree.QName, dict.fromkeys(tags))]
