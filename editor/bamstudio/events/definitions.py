"""What fields an event type has, whichever kind of file defined it."""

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
    """A name without what people spell differently: letter case, spaces, `_`, `-` and `:`."""
    return name.casefold().translate(_IGNORED_IN_NAMES)


@dataclass(frozen=True)
class FieldDefinition:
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
        bits = _BITS.get(self.type_name)
        return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if bits else None


@dataclass(frozen=True)
class EventDefinition:
    name: str
    file: Path | None = None
    line: int = 1
    parent: str | None = None
    fields: dict[str, FieldDefinition] = field(default_factory=dict)
    properties: dict[str, str | None] = field(default_factory=dict)
    """Each property's default."""
    aliases: tuple[str, ...] = ()
    is_stream: bool = False
    """A WSO2 stream: its fields have an order, which tables without a header rely on."""

    def names_under(self, path: Iterable[str]) -> list[str]:
        level = self.fields
        for name in path:
            level = level[name].children if name in level else {}
        return list(level)

    def leaves(self) -> Iterator[tuple[tuple[str, ...], FieldDefinition]]:
        """Each field that holds a value, with its path."""
        return _leaves((), self.fields)


def _leaves(
    path: tuple[str, ...], fields: dict[str, FieldDefinition]
) -> Iterator[tuple[tuple[str, ...], FieldDefinition]]:
    for name, definition in fields.items():
        if definition.type is not Type.GROUP:
            yield (*path, name), definition
        yield from _leaves((*path, name), definition.children)
