"""This module defines terms, the parts of a checked expression, with names resolved and constants folded."""

from collections.abc import Iterator
from dataclasses import dataclass

from bamstudio.expressions.overloads import Overload
from bamstudio.expressions.types import Type, Value


@dataclass(frozen=True, slots=True)
class Term:
    """A term is a node of a checked expression, with the type of the value that it gives."""

    type: Type

    @property
    def parts(self) -> "tuple[Term, ...]":
        """Return the terms directly inside this one."""
        return ()

    @property
    def is_in_utc(self) -> bool:
        """Return whether this date or time is known to be in UTC, so that generated code need not check its zone."""
        return False

    def walk(self) -> "Iterator[Term]":
        pending = [self]
        while pending:
            term = pending.pop()
            yield term
            pending += reversed(term.parts)


@dataclass(frozen=True, slots=True)
class Constant(Term):
    """This term has a value that is known before the model runs."""

    value: Value


@dataclass(frozen=True, slots=True)
class Clock(Term):
    """This term reads the current time from the engine's clock."""

    @property
    def is_in_utc(self) -> bool:
        return True


@dataclass(frozen=True, slots=True)
class Read(Term):
    """This term reads what a path refers to. The scope that resolves paths returns subclasses of it."""


@dataclass(frozen=True, slots=True)
class Application(Term):
    """This term applies one overload of an operator or a function to its arguments."""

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
    """This term joins conditions with `and` or with `or`."""

    operator: str
    operands: tuple[Term, ...]

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.operands


@dataclass(frozen=True, slots=True)
class Choice(Term):
    """This term is an `if … then … else` expression."""

    test: Term
    then: Term
    otherwise: Term

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.test, self.then, self.otherwise

    @property
    def is_in_utc(self) -> bool:
        return _is_empty_or_in_utc(self.then) and _is_empty_or_in_utc(self.otherwise)


def _is_empty_or_in_utc(term: Term) -> bool:
    return term.value is None if isinstance(term, Constant) else term.is_in_utc
