"""This module resolves the types of a business model, each with its own and its inherited attributes."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from bamstudio import limits
from bamstudio.errors import InputError, quoted, shortened
from bamstudio.events.conversion import convert
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.importing.insights.identifiers import Identifiers
from bamstudio.importing.insights.report import ImportReport, NotImportedError
from bamstudio.importing.insights.solution import Attribute, Declaration, Solution
from bamstudio.importing.insights.statements import ENUMERATION
from bamstudio.importing.insights.tokens import Name

_SIMPLE_TYPES = {
    **dict.fromkeys(("string", "text"), Type.STRING),
    **dict.fromkeys(("integer", "int", "long", "short"), Type.INTEGER),
    **dict.fromkeys(("number", "numeric", "decimal", "double", "float"), Type.DECIMAL),
    **dict.fromkeys(("date & time", "date and time", "date time", "datetime"), Type.DATE_TIME),
    **dict.fromkeys(("date", "simple date"), Type.DATE),
    **dict.fromkeys(("duration", "absolute duration"), Type.DURATION),
    "time": Type.TIME,
    "boolean": Type.BOOLEAN,
}
_POINT = "point"
_PLURALS = {"s": "", "es": "", "ies": "y", "people": "person", "children": "child", "men": "man"}


class TypeCategory(StrEnum):
    """A type category is one of the built-in kinds from which every business type descends."""

    ENTITY = "business entity"
    EVENT = "business event"
    CONCEPT = "concept"
    VALUES = ENUMERATION
    SITUATION = "business situation"
    PROVIDER = "data provider"


@dataclass(eq=False)
class ResolvedAttribute:
    """A resolved attribute is an attribute of a business type whose own type has been looked up."""

    name: Name
    type: Type
    id: str = ""
    repeats: bool = False
    default: str | None = None
    children: "dict[str, ResolvedAttribute]" = field(default_factory=dict)
    related: "BusinessType | None" = None
    """For a relationship, this is the entity whose key the attribute holds."""
    values: list[str] = field(default_factory=list)


@dataclass(eq=False)
class BusinessType:
    """A business type is an entity, event, concept or other type of the business model, with its attributes."""

    name: Name
    category: TypeCategory
    parent: "BusinessType | None"
    values: list[str]
    id: str = ""
    attributes: dict[str, ResolvedAttribute] = field(default_factory=dict)
    identifier: ResolvedAttribute | None = None
    timestamp: ResolvedAttribute | None = None
    family: "list[BusinessType]" = field(default_factory=list)
    """This lists the type itself and all the types that inherit from it."""

    @property
    def lineage(self) -> "list[BusinessType]":
        """Return the type, its parent and so on, up to the root of its hierarchy."""
        return [self, *self.parent.lineage] if self.parent else [self]


class BusinessTypes:
    """This class resolves a solution's declarations into business types, and looks them up by name."""

    def __init__(self, solution: Solution, report: ImportReport) -> None:
        self._report = report
        self._declared: dict[str, Declaration] = {}
        self._business_types: dict[str, BusinessType] = {}
        self._declared_attributes: dict[BusinessType, list[Attribute]] = defaultdict(list)
        self.event_ids, self.context_ids = Identifiers(report, ["event"]), Identifiers(report)
        for declaration in solution.declarations:
            self._declare(declaration)
        for declaration in self._declared.values():
            with report.attempt(f"{declaration.name} is left out."):
                self._resolve_type(declaration, [])
        for owner, attribute in solution.attributes:
            with report.attempt(f"Its attribute {attribute.name} is left out."):
                self._declared_attributes[
                    self.find(owner, TypeCategory.ENTITY, TypeCategory.EVENT, TypeCategory.CONCEPT)
                ].append(attribute)
        self._used: set[BusinessType] = set()
        for business_type in self.of(TypeCategory.ENTITY, TypeCategory.EVENT):
            self._complete(business_type)
        self._note_what_is_left()
        self.attribute_names = {attribute.name.key for _, attribute in solution.attributes}

    def of(self, *categories: TypeCategory) -> list[BusinessType]:
        """Return the types of these categories, with parents before their children."""
        return [
            business_type for business_type in self._business_types.values() if business_type.category in categories
        ]

    def find(self, name: Name, *categories: TypeCategory) -> BusinessType:
        """Return the type with this name. Raise `NotImportedError` if it is undefined or of another category."""
        business_type = self._business_types.get(name.key)
        if business_type is None:
            raise NotImportedError(name.location, f"The business model does not define {name}.")
        if business_type.category not in categories:
            article = "an" if business_type.category is TypeCategory.VALUES else "a"
            raise NotImportedError(name.location, f"{name} is {article} {business_type.category}.")
        return business_type

    def _declare(self, declaration: Declaration) -> None:
        name = declaration.name
        self._report.count(name.location)
        first = self._declared.setdefault(name.key, declaration)
        if first is not declaration:
            where = f"{first.name.location.file.name}, line {first.name.location.line}"
            self._report.note(
                name.location, f"{name} is already defined in {where}. Only attributes are added from here."
            )

    def _resolve_type(self, declaration: Declaration, descendants: list[Name]) -> BusinessType:
        name, parent_name = declaration.name, declaration.parent
        if name.key in self._business_types:
            return self._business_types[name.key]
        if name in descendants:
            circle = " is ".join(map(str, [*descendants[descendants.index(name) :], name]))
            raise InputError(f"{name} inherits from itself: {circle}.", *name.location)
        _check_depth(len(descendants), name)
        if parent_name.key in tuple(TypeCategory):
            business_type = BusinessType(name, TypeCategory(parent_name.key), None, declaration.values)
        elif parent_name.key in self._declared:
            parent = self._resolve_type(self._declared[parent_name.key], [*descendants, name])
            business_type = BusinessType(name, parent.category, parent, parent.values)
        else:
            raise NotImportedError(parent_name.location, f"The business model does not define {parent_name}.")
        _check_depth(len(business_type.lineage), name)
        for ancestor in business_type.lineage:
            ancestor.family.append(business_type)
        self._business_types[name.key] = business_type
        return business_type

    def _complete(self, business_type: BusinessType) -> None:
        business_type.id = (self.event_ids if business_type.category is TypeCategory.EVENT else self.context_ids).of(
            business_type.name
        )
        if parent := business_type.parent:
            business_type.attributes, business_type.identifier, business_type.timestamp = (
                dict(parent.attributes),
                parent.identifier,
                parent.timestamp,
            )
            self._report.count(business_type.name.location, len(parent.attributes))
        ids = Identifiers(self._report, (resolved.id for resolved in business_type.attributes.values()))
        for attribute in self._declared_attributes[business_type]:
            resolved = self._add(attribute, business_type.attributes, ids, [])
            if resolved and attribute.is_identifier:
                self._identify(business_type, resolved)
            elif resolved and attribute.is_timestamp:
                business_type.timestamp = resolved
        if business_type.category is TypeCategory.ENTITY and not business_type.identifier:
            self._report.note(
                business_type.name.location, f"{business_type.name} has no identifier, so its key is called 'id'."
            )
            name = Name("id", business_type.name.location)
            business_type.identifier = business_type.attributes[name.key] = ResolvedAttribute(name, Type.STRING, "id")

    def _identify(self, business_type: BusinessType, resolved: ResolvedAttribute) -> None:
        if business_type.identifier:
            self._report.note(
                resolved.name.location,
                f"{business_type.name} has an identifier, so {resolved.name} is a plain attribute.",
            )
        else:
            business_type.identifier, resolved.repeats = resolved, False

    def _add(
        self,
        attribute: Attribute,
        attributes: dict[str, ResolvedAttribute],
        ids: Identifiers,
        around: list[BusinessType],
    ) -> ResolvedAttribute | None:
        name = attribute.name
        self._report.count(name.location)
        with self._report.attempt(f"The attribute {name} is left out."):
            if first := attributes.get(name.key):
                where = f"{first.name.location.file.name}, line {first.name.location.line}"
                raise NotImportedError(name.location, f"An attribute of this name is already defined in {where}.")
            resolved = attributes[name.key] = self._resolve_attribute(attribute, around)
            resolved.id, resolved.repeats = ids.of(name), attribute.repeats
            self._set_default(resolved, attribute.default)
            return resolved
        return None

    def _resolve_attribute(self, attribute: Attribute, around: list[BusinessType]) -> ResolvedAttribute:
        name, wanted = attribute.name, attribute.type or attribute.name
        if attribute.is_timestamp:
            return ResolvedAttribute(name, Type.DATE_TIME)
        if attribute.is_identifier:
            if attribute.type and _SIMPLE_TYPES.get(wanted.key) is not Type.STRING:
                self._report.note(name.location, f"An identifier is text, so the type of {name} is left out.")
            return ResolvedAttribute(name, Type.STRING)
        keys = _singulars(wanted.key) if attribute.repeats else [wanted.key]
        business_type = next((self._business_types[key] for key in keys if key in self._business_types), None)
        if business_type and business_type.category is TypeCategory.ENTITY:
            return ResolvedAttribute(name, Type.STRING, related=business_type)
        if attribute.is_relationship:
            self._report.note(wanted.location, f"{wanted} is no business entity, so the relationship is plain text.")
            return ResolvedAttribute(name, Type.STRING)
        if business_type and business_type.category is TypeCategory.VALUES:
            return ResolvedAttribute(name, Type.STRING, values=business_type.values)
        if business_type and (
            business_type.category is TypeCategory.CONCEPT
            or (business_type.category is TypeCategory.EVENT and attribute.type)
        ):
            return ResolvedAttribute(name, Type.GROUP, children=self._nested(business_type, name, around))
        return self._resolve_simple_attribute(attribute, keys)

    def _resolve_simple_attribute(self, attribute: Attribute, keys: list[str]) -> ResolvedAttribute:
        name = attribute.name
        if attribute.type is None:
            return ResolvedAttribute(name, Type.STRING)
        if simple := next((_SIMPLE_TYPES[key] for key in keys if key in _SIMPLE_TYPES), None):
            return ResolvedAttribute(name, simple)
        if _POINT in keys:
            self._report.note(name.location, f"The point {name} becomes a longitude and a latitude, with no geometry.")
            axes = {
                axis: ResolvedAttribute(Name(axis, name.location), Type.DECIMAL, axis)
                for axis in ("longitude", "latitude")
            }
            return ResolvedAttribute(name, Type.GROUP, children=axes)
        raise NotImportedError(attribute.type.location, f"The type {attribute.type} has no counterpart here.")

    def _nested(
        self, business_type: BusinessType, name: Name, around: list[BusinessType]
    ) -> dict[str, ResolvedAttribute]:
        if business_type in around:
            raise NotImportedError(name.location, f"{business_type.name} would contain itself without end.")
        _check_depth(len(around) + 1, name)
        self._used.update(business_type.lineage)
        attributes: dict[str, ResolvedAttribute] = {}
        ids = Identifiers(self._report)
        for ancestor in reversed(business_type.lineage):
            for attribute in self._declared_attributes[ancestor]:
                self._add(attribute, attributes, ids, [*around, business_type])
        return attributes

    def _set_default(self, resolved: ResolvedAttribute, written: str | None) -> None:
        if written is None:
            return
        with self._report.attempt("It is left out."):
            text = written.casefold() if resolved.type is Type.BOOLEAN else written
            if resolved.type is Type.GROUP or not _fits(resolved.type, text):
                reason = f"The default {quoted(written)} of {resolved.name} is not {resolved.type.with_article}."
                raise NotImportedError(resolved.name.location, reason)
            resolved.default = text

    def _note_what_is_left(self) -> None:
        for business_type in self._business_types.values():
            name = business_type.name
            if business_type.category is TypeCategory.SITUATION:
                self._report.note(name.location, f"The business situation {name} is left out: only rules use it.")
            elif business_type.category is TypeCategory.PROVIDER:
                self._report.note(
                    name.location, f"The data provider {name} is left out. A reference table can stand in."
                )
            elif business_type.category is TypeCategory.VALUES:
                values = shortened(", ".join(business_type.values), 100)
                self._report.note(name.location, f"{name} becomes text, which is not held to its values ({values}).")
            elif business_type.category is TypeCategory.CONCEPT and business_type not in self._used:
                self._report.note(name.location, f"The concept {name} is left out: no attribute has it as its type.")


def _check_depth(depth: int, name: Name) -> None:
    if depth > limits.INSIGHTS_DEPTH:
        raise InputError(
            f"{name} is nested or inherited past the limit of {limits.INSIGHTS_DEPTH} levels.", *name.location
        )


def _singulars(plural: str) -> list[str]:
    return [plural, *(plural.removesuffix(end) + own for end, own in _PLURALS.items() if plural.endswith(end))]


def _fits(type_: Type, text: str) -> bool:
    try:
        convert(type_, text)
    except EvaluationError:
        return False
    return True
