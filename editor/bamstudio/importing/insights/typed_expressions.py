"""This module represents translated expressions with their types, and resolves the attributes read from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from bamstudio.expressions.types import Type
from bamstudio.importing.insights.business_types import BusinessType, ResolvedAttribute
from bamstudio.importing.insights.report import NotImportedError
from bamstudio.importing.insights.tokens import Name
from bamstudio.importing.nodes import literal

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april may june july august september october november december"
_DAYS, _CLOCKS = (Type.DATE_TIME, Type.DATE), (Type.DATE_TIME, Type.TIME)
_PARTS: dict[str, tuple[str, tuple[Type, ...], Type, str]] = {
    **dict.fromkeys(("day of week", "day of the week"), ("bs:day-of-week", _DAYS, Type.INTEGER, _WEEKDAYS)),
    **dict.fromkeys(("day", "day of month", "day of the month"), ("day-from-{}", _DAYS, Type.INTEGER, "")),
    **dict.fromkeys(("month", "month of year"), ("month-from-{}", _DAYS, Type.INTEGER, _MONTHS)),
    **dict.fromkeys(("hour", "hour of day"), ("hours-from-{}", _CLOCKS, Type.INTEGER, "")),
    **dict.fromkeys(("minute", "minute of hour"), ("minutes-from-{}", _CLOCKS, Type.INTEGER, "")),
    **dict.fromkeys(("second", "second of minute"), ("seconds-from-{}", _CLOCKS, Type.DECIMAL, "")),
    "year": ("year-from-{}", _DAYS, Type.INTEGER, ""),
    "length": ("string-length", (Type.STRING,), Type.INTEGER, ""),
}
"""This maps each built-in attribute to its function, argument types, result type and value names, from 1."""
_TIMESTAMPS = ("timestamp", "time stamp")
BUILT_IN_NAMES = {*_PARTS, *_TIMESTAMPS, "longitude", "latitude"}
Follow = Callable[[BusinessType, "TypedExpression", Name], "TypedExpression | None"]
"""A function of this type reads an attribute of the related entity whose key an expression gives."""


@dataclass(frozen=True)
class TypedExpression:
    """A typed expression is a piece of text in the expression language, with its type and its attributes."""

    text: str
    type: Type
    resolved_attribute: ResolvedAttribute | None = None
    member: "Callable[[Name], TypedExpression | None] | None" = None
    constants: "Mapping[str, TypedExpression]" = field(default_factory=dict)
    """This maps the words that stand for its possible values to their expressions."""
    is_compound: bool = False

    @property
    def operand(self) -> str:
        """Return the text for use as an operand, in brackets if it is compound."""
        return f"({self.text})" if self.is_compound else self.text

    def attribute(self, name: Name) -> "TypedExpression | None":
        """Return the expression that reads a declared or built-in attribute of this one, or None."""
        return (self.member and self.member(name)) or self._part(name.key)

    def _part(self, key: str) -> "TypedExpression | None":
        if key not in _PARTS or self.type not in _PARTS[key][1]:
            return None
        function, _, result_type, names = _PARTS[key]
        constants = {name: TypedExpression(str(number), Type.INTEGER) for number, name in enumerate(names.split(), 1)}
        return TypedExpression(f"{function.format(self.type)}({self.text})", result_type, constants=constants)


def refuse_to_follow(entity: BusinessType, key: TypedExpression, name: Name) -> TypedExpression | None:
    """Raise `NotImportedError` for an attribute of a related entity, where no lookup is possible."""
    if name.key in entity.attributes:
        raise NotImportedError(name.location, f"{name} belongs to another entity, which cannot be read here.")
    return None


def attribute_expression(
    attribute: ResolvedAttribute,
    spell: Callable[[tuple[ResolvedAttribute, ...]], str],
    path: tuple[ResolvedAttribute, ...],
    follow: Follow,
) -> TypedExpression:
    """Return the expression that reads an attribute. `spell` returns the text that reads a path of attributes."""
    path = (*path, attribute)
    constants = {value.casefold(): TypedExpression(literal(value), Type.STRING) for value in attribute.values}
    expression = TypedExpression(spell(path), attribute.type, attribute, constants=constants)

    def member(name: Name) -> TypedExpression | None:
        if entity := attribute.related:
            is_key = entity.identifier and entity.identifier.name.key == name.key
            return expression if is_key else follow(entity, expression, name)
        return member_of(attribute.children, name, spell, path, follow)

    return replace(expression, member=member)


def member_of(
    attributes: dict[str, ResolvedAttribute],
    name: Name,
    spell: Callable[[tuple[ResolvedAttribute, ...]], str],
    path: tuple[ResolvedAttribute, ...],
    follow: Follow,
) -> TypedExpression | None:
    """Return the expression that reads the attribute with this name, or None if there is no such attribute."""
    attribute = attributes.get(name.key)
    if attribute and attribute.repeats:
        raise NotImportedError(name.location, f"{name} has several values, and an expression reads only one.")
    return attribute_expression(attribute, spell, path, follow) if attribute else None


def field_path(inbound: str, path: tuple[ResolvedAttribute, ...]) -> str:
    """Return the path by which an expression reads a field of an inbound event."""
    return "/".join([inbound, "extendedData", *(attribute.id for attribute in path)])


def event_expression(event: BusinessType, inbound: str, follow: Follow = refuse_to_follow) -> TypedExpression:
    """Return an inbound event as an expression whose attributes are the event's fields and its time."""

    def member(name: Name) -> TypedExpression | None:
        attribute, time = event.attributes.get(name.key), f"{inbound}/predefinedData/creationTime"
        is_time = attribute is event.timestamp if attribute else name.key in _TIMESTAMPS
        if not is_time:
            return member_of(event.attributes, name, lambda path: field_path(inbound, path), (), follow)
        if event.timestamp is None:
            return TypedExpression(time, Type.DATE_TIME)
        own = field_path(inbound, (event.timestamp,))
        return TypedExpression(f"if (exists({own})) then {own} else {time}", Type.DATE_TIME, is_compound=True)

    return TypedExpression(inbound, Type.GROUP, member=member)
