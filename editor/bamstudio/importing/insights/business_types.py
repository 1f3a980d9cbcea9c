"""The types of a business model, each with all its attributes, inherited or its own."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from bamstudio import limits
from bamstudio.errors import InputError, quoted, shortened
from bamstudio.events.conversion import convert
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.importing.insights.identifiers import Identifiers
from bamstudio.importing.insights.report import ImportReport, NotCarriedError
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
    ENTITY = "business entity"
    EVENT = "business event"
    CONCEPT = "concept"
    VALUES = ENUMERATION
    SITUATION = "business situation"
    PROVIDER = "data provider"


@dataclass(eq=False)
class ResolvedAttribute:
    """An attribute, with its type worked out."""

    name: Name
    type: Type
    id: str = ""
    repeats: bool = False
    default: str | None = None
    children: "dict[str, ResolvedAttribute]" = field(default_factory=dict)
    related: "BusinessType | None" = None
    """The entity whose key it holds."""
    values: list[str] = field(default_factory=list)


@dataclass(eq=False)
class BusinessType:
    name: Name
    nature: TypeCategory
    parent: "BusinessType | None"
    values: list[str]
    id: str = ""
    slots: dict[str, ResolvedAttribute] = field(default_factory=dict)
    identifier: ResolvedAttribute | None = None
    timestamp: ResolvedAttribute | None = None
    family: "list[BusinessType]" = field(default_factory=list)
    """Itself, and all that inherit from it."""

    @property
    def lineage(self) -> "list[BusinessType]":
        return [self, *self.parent.lineage] if self.parent else [self]


class BusinessTypes:
    def __init__(self, solution: Solution, ledger: ImportReport) -> None:
        self._ledger = ledger
        self._declared: dict[str, Declaration] = {}
        self._shapes: dict[str, BusinessType] = {}
        self._attributes: dict[BusinessType, list[Attribute]] = defaultdict(list)
        self.event_ids, self.context_ids = Identifiers(ledger, ["event"]), Identifiers(ledger)
        for declaration in solution.declarations:
            self._declare(declaration)
        for declaration in self._declared.values():
            with ledger.attempt(f"{declaration.name} is left out."):
                self._shape(declaration, [])
        for owner, attribute in solution.attributes:
            with ledger.attempt(f"Its attribute {attribute.name} is left out."):
                self._attributes[
                    self.find(owner, TypeCategory.ENTITY, TypeCategory.EVENT, TypeCategory.CONCEPT)
                ].append(attribute)
        self._used: set[BusinessType] = set()
        for shape in self.of(TypeCategory.ENTITY, TypeCategory.EVENT):
            self._complete(shape)
        self._note_what_is_left()
        self.attribute_names = {attribute.name.key for _, attribute in solution.attributes}

    def of(self, *natures: TypeCategory) -> list[BusinessType]:
        """Parents come before their children."""
        return [shape for shape in self._shapes.values() if shape.nature in natures]

    def find(self, name: Name, *natures: TypeCategory) -> BusinessType:
        shape = self._shapes.get(name.key)
        if shape is None:
            raise NotCarriedError(name.place, f"The business model does not define {name}.")
        if shape.nature not in natures:
            article = "an" if shape.nature is TypeCategory.VALUES else "a"
            raise NotCarriedError(name.place, f"{name} is {article} {shape.nature}.")
        return shape

    def _declare(self, declaration: Declaration) -> None:
        name = declaration.name
        self._ledger.count(name.place)
        first = self._declared.setdefault(name.key, declaration)
        if first is not declaration:
            where = f"{first.name.place.file.name}, line {first.name.place.line}"
            self._ledger.note(name.place, f"{name} is already defined in {where}. Only attributes are added from here.")

    def _shape(self, declaration: Declaration, heirs: list[Name]) -> BusinessType:
        name, parent_name = declaration.name, declaration.parent
        if name.key in self._shapes:
            return self._shapes[name.key]
        if name in heirs:
            circle = " is ".join(map(str, [*heirs[heirs.index(name) :], name]))
            raise InputError(f"{name} inherits from itself: {circle}.", *name.place)
        _check_depth(len(heirs), name)
        if parent_name.key in tuple(TypeCategory):
            shape = BusinessType(name, TypeCategory(parent_name.key), None, declaration.values)
        elif parent_name.key in self._declared:
            parent = self._shape(self._declared[parent_name.key], [*heirs, name])
            shape = BusinessType(name, parent.nature, parent, parent.values)
        else:
            raise NotCarriedError(parent_name.place, f"The business model does not define {parent_name}.")
        _check_depth(len(shape.lineage), name)
        for ancestor in shape.lineage:
            ancestor.family.append(shape)
        self._shapes[name.key] = shape
        return shape

    def _complete(self, shape: BusinessType) -> None:
        shape.id = (self.event_ids if shape.nature is TypeCategory.EVENT else self.context_ids).of(shape.name)
        if parent := shape.parent:
            shape.slots, shape.identifier, shape.timestamp = dict(parent.slots), parent.identifier, parent.timestamp
            self._ledger.count(shape.name.place, len(parent.slots))
        ids = Identifiers(self._ledger, (slot.id for slot in shape.slots.values()))
        for attribute in self._attributes[shape]:
            slot = self._add(attribute, shape.slots, ids, [])
            if slot and attribute.is_identifier:
                self._identify(shape, slot)
            elif slot and attribute.is_timestamp:
                shape.timestamp = slot
        if shape.nature is TypeCategory.ENTITY and not shape.identifier:
            self._ledger.note(shape.name.place, f"{shape.name} has no identifier, so its key is called 'id'.")
            name = Name("id", shape.name.place)
            shape.identifier = shape.slots[name.key] = ResolvedAttribute(name, Type.STRING, "id")

    def _identify(self, shape: BusinessType, slot: ResolvedAttribute) -> None:
        if shape.identifier:
            self._ledger.note(slot.name.place, f"{shape.name} has an identifier, so {slot.name} is a plain attribute.")
        else:
            shape.identifier, slot.repeats = slot, False

    def _add(
        self, attribute: Attribute, slots: dict[str, ResolvedAttribute], ids: Identifiers, around: list[BusinessType]
    ) -> ResolvedAttribute | None:
        name = attribute.name
        self._ledger.count(name.place)
        with self._ledger.attempt(f"The attribute {name} is left out."):
            if first := slots.get(name.key):
                where = f"{first.name.place.file.name}, line {first.name.place.line}"
                raise NotCarriedError(name.place, f"An attribute of this name is already defined in {where}.")
            slot = slots[name.key] = self._slot(attribute, around)
            slot.id, slot.repeats = ids.of(name), attribute.repeats
            self._set_default(slot, attribute.default)
            return slot
        return None

    def _slot(self, attribute: Attribute, around: list[BusinessType]) -> ResolvedAttribute:
        name, wanted = attribute.name, attribute.type or attribute.name
        if attribute.is_timestamp:
            return ResolvedAttribute(name, Type.DATE_TIME)
        if attribute.is_identifier:
            if attribute.type and _SIMPLE_TYPES.get(wanted.key) is not Type.STRING:
                self._ledger.note(name.place, f"An identifier is text, so the type of {name} is left out.")
            return ResolvedAttribute(name, Type.STRING)
        keys = _singulars(wanted.key) if attribute.repeats else [wanted.key]
        shape = next((self._shapes[key] for key in keys if key in self._shapes), None)
        if shape and shape.nature is TypeCategory.ENTITY:
            return ResolvedAttribute(name, Type.STRING, related=shape)
        if attribute.is_relationship:
            self._ledger.note(wanted.place, f"{wanted} is no business entity, so the relationship is plain text.")
            return ResolvedAttribute(name, Type.STRING)
        if shape and shape.nature is TypeCategory.VALUES:
            return ResolvedAttribute(name, Type.STRING, values=shape.values)
        if shape and (shape.nature is TypeCategory.CONCEPT or (shape.nature is TypeCategory.EVENT and attribute.type)):
            return ResolvedAttribute(name, Type.GROUP, children=self._nested(shape, name, around))
        return self._simple_slot(attribute, keys)

    def _simple_slot(self, attribute: Attribute, keys: list[str]) -> ResolvedAttribute:
        name = attribute.name
        if attribute.type is None:
            return ResolvedAttribute(name, Type.STRING)
        if simple := next((_SIMPLE_TYPES[key] for key in keys if key in _SIMPLE_TYPES), None):
            return ResolvedAttribute(name, simple)
        if _POINT in keys:
            self._ledger.note(name.place, f"The point {name} becomes a longitude and a latitude, with no geometry.")
            axes = {
                axis: ResolvedAttribute(Name(axis, name.place), Type.DECIMAL, axis)
                for axis in ("longitude", "latitude")
            }
            return ResolvedAttribute(name, Type.GROUP, children=axes)
        raise NotCarriedError(attribute.type.place, f"The type {attribute.type} has no counterpart here.")

    def _nested(self, shape: BusinessType, name: Name, around: list[BusinessType]) -> dict[str, ResolvedAttribute]:
        if shape in around:
            raise NotCarriedError(name.place, f"{shape.name} would contain itself without end.")
        _check_depth(len(around) + 1, name)
        self._used.update(shape.lineage)
        slots: dict[str, ResolvedAttribute] = {}
        ids = Identifiers(self._ledger)
        for ancestor in reversed(shape.lineage):
            for attribute in self._attributes[ancestor]:
                self._add(attribute, slots, ids, [*around, shape])
        return slots

    def _set_default(self, slot: ResolvedAttribute, written: str | None) -> None:
        if written is None:
            return
        with self._ledger.attempt("It is left out."):
            text = written.casefold() if slot.type is Type.BOOLEAN else written
            if slot.type is Type.GROUP or not _fits(slot.type, text):
                reason = f"The default {quoted(written)} of {slot.name} is not {slot.type.with_article}."
                raise NotCarriedError(slot.name.place, reason)
            slot.default = text

    def _note_what_is_left(self) -> None:
        for shape in self._shapes.values():
            name = shape.name
            if shape.nature is TypeCategory.SITUATION:
                self._ledger.note(name.place, f"The business situation {name} is left out: only rules use it.")
            elif shape.nature is TypeCategory.PROVIDER:
                self._ledger.note(name.place, f"The data provider {name} is left out. A reference table can stand in.")
            elif shape.nature is TypeCategory.VALUES:
                values = shortened(", ".join(shape.values), 100)
                self._ledger.note(name.place, f"{name} becomes text, which is not held to its values ({values}).")
            elif shape.nature is TypeCategory.CONCEPT and shape not in self._used:
                self._ledger.note(name.place, f"The concept {name} is left out: no attribute has it as its type.")


def _check_depth(depth: int, name: Name) -> None:
    if depth > limits.INSIGHTS_DEPTH:
        raise InputError(
            f"{name} is nested or inherited past the limit of {limits.INSIGHTS_DEPTH} levels.", *name.place
        )


def _singulars(plural: str) -> list[str]:
    return [plural, *(plural.removesuffix(end) + own for end, own in _PLURALS.items() if plural.endswith(end))]


def _fits(type_: Type, text: str) -> bool:
    try:
        convert(type_, text)
    except EvaluationError:
        return False
    return True
