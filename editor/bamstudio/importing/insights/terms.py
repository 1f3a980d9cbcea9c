"""Pieces of our expression language with their types, and what the attributes of each can be."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from bamstudio.expressions.types import Type
from bamstudio.importing.insights.business_types import BusinessType, ResolvedAttribute
from bamstudio.importing.insights.report import NotCarriedError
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
"""For each: the function, what it takes, what it gives, and the names of its values from 1."""
_TIMESTAMPS = ("timestamp", "time stamp")
BUILT_IN_NAMES = {*_PARTS, *_TIMESTAMPS, "longitude", "latitude"}
Follow = Callable[[BusinessType, "TypedExpression", Name], "TypedExpression | None"]
"""Reads an attribute of the entity whose key the term gives."""


@dataclass(frozen=True)
class TypedExpression:
    text: str
    type: Type
    slot: ResolvedAttribute | None = None
    member: "Callable[[Name], TypedExpression | None] | None" = None
    constants: "Mapping[str, TypedExpression]" = field(default_factory=dict)
    """The words that stand for its possible values."""
    is_compound: bool = False

    @property
    def operand(self) -> str:
        return f"({self.text})" if self.is_compound else self.text

    def attribute(self, name: Name) -> "TypedExpression | None":
        return (self.member and self.member(name)) or self._part(name.key)

    def _part(self, key: str) -> "TypedExpression | None":
        if key not in _PARTS or self.type not in _PARTS[key][1]:
            return None
        function, _, gives, names = _PARTS[key]
        constants = {name: TypedExpression(str(number), Type.INTEGER) for number, name in enumerate(names.split(), 1)}
        return TypedExpression(f"{function.format(self.type)}({self.text})", gives, constants=constants)


def refuse_to_follow(entity: BusinessType, key: TypedExpression, name: Name) -> TypedExpression | None:
    if name.key in entity.slots:
        raise NotCarriedError(name.place, f"{name} belongs to another entity, which cannot be read here.")
    return None


def slot_term(
    slot: ResolvedAttribute,
    spell: Callable[[tuple[ResolvedAttribute, ...]], str],
    path: tuple[ResolvedAttribute, ...],
    follow: Follow,
) -> TypedExpression:
    """`spell` gives the text that reads the value at a path of attributes."""
    path = (*path, slot)
    constants = {value.casefold(): TypedExpression(literal(value), Type.STRING) for value in slot.values}
    term = TypedExpression(spell(path), slot.type, slot, constants=constants)

    def member(name: Name) -> TypedExpression | None:
        if entity := slot.related:
            is_key = entity.identifier and entity.identifier.name.key == name.key
            return term if is_key else follow(entity, term, name)
        return member_of(slot.children, name, spell, path, follow)

    return replace(term, member=member)


def member_of(
    slots: dict[str, ResolvedAttribute],
    name: Name,
    spell: Callable[[tuple[ResolvedAttribute, ...]], str],
    path: tuple[ResolvedAttribute, ...],
    follow: Follow,
) -> TypedExpression | None:
    slot = slots.get(name.key)
    if slot and slot.repeats:
        raise NotCarriedError(name.place, f"{name} has several values, and an expression reads only one.")
    return slot_term(slot, spell, path, follow) if slot else None


def field_path(inbound: str, path: tuple[ResolvedAttribute, ...]) -> str:
    return "/".join([inbound, "extendedData", *(slot.id for slot in path)])


def event_term(event: BusinessType, inbound: str, follow: Follow = refuse_to_follow) -> TypedExpression:
    def member(name: Name) -> TypedExpression | None:
        slot, time = event.slots.get(name.key), f"{inbound}/predefinedData/creationTime"
        is_time = slot is event.timestamp if slot else name.key in _TIMESTAMPS
        if not is_time:
            return member_of(event.slots, name, lambda path: field_path(inbound, path), (), follow)
        if event.timestamp is None:
            return TypedExpression(time, Type.DATE_TIME)
        own = field_path(inbound, (event.timestamp,))
        return TypedExpression(f"if (exists({own})) then {own} else {time}", Type.DATE_TIME, is_compound=True)

    return TypedExpression(inbound, Type.GROUP, member=member)
