"""These classes describe an event type and its fields, whichever kind of file defined it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from bamstudio.expressions.types import Type

FIELD_TYPES = {
    **dict.fromkeys(("byte", "short", "int", "long", "integer"), Type.INTEGER),
    **dict.fromkeys(("float", "double", "decimal"), Type.DECIMAL),
    **dict.fromkeys(("string", "hexBinary"), Type.STRING),
    "boolean": Type.BOOLEAN,
    "dateTime": Type.DATE_TIME,
    "date": Type.DATE,
    "time": Type.TIME,
    "duration": Type.DURATION,
    "noValue": Type.GROUP,
}
_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
_IGNORED_IN_NAMES = str.maketrans("", "", " _-:\t\r\n\u00a0\ufeff")


@lru_cache(maxsize=4096)
def loose_name(name: str) -> str:
    """Normalise a name for comparison by dropping letter case, spaces, `_`, `-` and `:`."""
    return name.casefold().translate(_IGNORED_IN_NAMES)


@dataclass(frozen=True)
class FieldDefinition:
    """A field definition gives the name, type and default of an event field, and any fields nested in it."""

    name: str
    type_name: str
    default: str | None = None
    repeats: bool = False
    children: "dict[str, FieldDefinition]" = field(default_factory=dict)

    @property
    def type(self) -> Type:
        return FIELD_TYPES[self.type_name]

    @property
    def bounds(self) -> range | None:
        """Return the range that a fixed-width integer type allows, or None for any other type."""
        bits = _BITS.get(self.type_name)
        return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if bits else None


@dataclass(frozen=True)
class EventDefinition:
    """An event definition describes one event type: its fields, its parent, and where it is declared."""

    name: str
    file: Path | None = None
    line: int = 1
    parent: str | None = None
    fields: dict[str, FieldDefinition] = field(default_factory=dict)
    properties: dict[str, str | None] = field(default_factory=dict)
    """This maps the name of each property to its default."""
    aliases: tuple[str, ...] = ()
    is_stream: bool = False
    """This is true for a WSO2 stream, whose fields have an order that tables without a header rely on."""

    def names_under(self, path: Iterable[str]) -> list[str]:
        """Return the names of the fields directly inside the group at this path."""
        level = self.fields
        for name in path:
            level = level[name].children if name in level else {}
        return list(level)

    def leaves(self) -> Iterator[tuple[tuple[str, ...], FieldDefinition]]:
        """Yield the path and definition of each field that holds a value."""
        return _leaves((), self.fields)


def _leaves(
    path: tuple[str, ...], fields: dict[str, FieldDefinition]
) -> Iterator[tuple[tuple[str, ...], FieldDefinition]]:
    for name, definition in fields.items():
        if definition.type is not Type.GROUP:
            yield (*path, name), definition
        yield from _leaves((*path, name), definition.children)
