"""The tree of a parsed expression. Every node knows its characters."""

from collections.abc import Iterator
from dataclasses import dataclass

from bamstudio.expressions.types import Type, Value


@dataclass(frozen=True, slots=True)
class Syntax:
    start: int
    end: int

    def walk(self) -> "Iterator[Syntax]":
        pending: list[Syntax] = [self]
        while pending:
            yield (tree := pending.pop())
            match tree:
                case Call(arguments=parts) | Operation(operands=parts):
                    pending += reversed(parts)
                case Conditional():
                    pending += tree.otherwise, tree.then, tree.test


@dataclass(frozen=True, slots=True)
class Literal(Syntax):
    type: Type
    value: Value


@dataclass(frozen=True, slots=True)
class PathStep(Syntax):
    name: str
    """A name with or without a prefix, `..`, or the `*` that stands for an inbound event."""
    is_attribute: bool = False
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Path(Syntax):
    steps: tuple[PathStep, ...]
    is_absolute: bool = False


@dataclass(frozen=True, slots=True)
class Call(Syntax):
    name: str
    arguments: tuple[Syntax, ...]


@dataclass(frozen=True, slots=True)
class Operation(Syntax):
    operator: str
    operands: tuple[Syntax, ...]


@dataclass(frozen=True, slots=True)
class Conditional(Syntax):
    test: Syntax
    then: Syntax
    otherwise: Syntax
