"""A checked expression: names are resolved, every part has a type, and constants are folded."""

from collections.abc import Iterator
from dataclasses import dataclass

from bamstudio.expressions.overloads import Overload
from bamstudio.expressions.types import Type, Value


@dataclass(frozen=True, slots=True)
class Term:
    type: Type

    @property
    def parts(self) -> "tuple[Term, ...]":
        return ()

    @property
    def is_in_utc(self) -> bool:
        """Whether a date or time is known to be in UTC, so that no code need see to its zone."""
        return False

    def walk(self) -> "Iterator[Term]":
        pending = [self]
        while pending:
            term = pending.pop()
            yield term
            pending += reversed(term.parts)


@dataclass(frozen=True, slots=True)
class Constant(Term):
    value: Value


@dataclass(frozen=True, slots=True)
class Clock(Term):
    @property
    def is_in_utc(self) -> bool:
        return True


@dataclass(frozen=True, slots=True)
class Read(Term):
    """What a path leads to. The scope that resolves paths gives subclasses of this."""


@dataclass(frozen=True, slots=True)
class Application(Term):
    name: str
    overload: Overload
    arguments: tuple[Term, ...]

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.arguments

    @property
    def is_in_utc(self) -> bool:
        return self.overload.keeps_utc and any(argument.is_in_utc for argument in self.arguments)


@dataclass(frozen=True, slots=True)
class Junction(Term):
    operator: str
    operands: tuple[Term, ...]

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.operands


@dataclass(frozen=True, slots=True)
class Choice(Term):
    test: Term
    then: Term
    otherwise: Term

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.test, self.then, self.otherwise
