"""This module defines the syntax tree of a parsed expression."""

from collections.abc import Iterator
from dataclasses import dataclass

from bamstudio.expressions.types import Type, Value


@dataclass(frozen=True, slots=True)
class Syntax:
    """This is the base class of the nodes of a syntax tree. Each node has the offsets of its characters."""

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
    """A literal is a string, a number or `()` that is written in the expression."""

    type: Type
    value: Value


@dataclass(frozen=True, slots=True)
class PathStep(Syntax):
    """A path step is one of the parts between the slashes of a path."""

    name: str
    """This is a name with or without a prefix, `.`, `..`, or the `*` that stands for an inbound event."""
    is_attribute: bool = False
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Path(Syntax):
    """A path names an element of the model or a field of an event, as in `Item/price`."""

    steps: tuple[PathStep, ...]
    is_absolute: bool = False


@dataclass(frozen=True, slots=True)
class Call(Syntax):
    """A call is a function's name, with any prefix, and its arguments."""

    name: str
    arguments: tuple[Syntax, ...]


@dataclass(frozen=True, slots=True)
class Operation(Syntax):
    """An operation applies an operator to one operand or two."""

    operator: str
    operands: tuple[Syntax, ...]


@dataclass(frozen=True, slots=True)
class Conditional(Syntax):
    """A conditional is an `if … then … else` expression."""

    test: Syntax
    then: Syntax
    otherwise: Syntax
