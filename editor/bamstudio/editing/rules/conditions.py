"""This module reads and writes conditions that are a list of comparisons, such as `status = 'A' or status = 'B'`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import NamedTuple

from bamstudio.editing.rules.operands import Operand, constant_in, path_in, syntax_of, written
from bamstudio.expressions.syntax import Call, Operation, Syntax
from bamstudio.expressions.types import MOMENTS, Date, Type, Value

IS, IS_NOT, EMPTY, EXISTS, TRUE, FALSE = "=", "!=", "empty", "exists", "true", "false"
AND, OR = "and", "or"
_SYNONYMS = {"eq": IS, "ne": IS_NOT, "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_PRESENCE = {EMPTY: "is empty", EXISTS: "is not empty"}
_EQUALITY = {IS: "is", IS_NOT: "is not"}
_OF_QUANTITIES = {"gt": "is above", "ge": "is at least", "lt": "is below", "le": "is at most"}
_OF_MOMENTS = {"gt": "is after", "ge": "is not before", "lt": "is before", "le": "is not after"}


class Name(NamedTuple):
    """A name stands for a value or a parameter where a constant could also stand."""

    path: str


@dataclass(frozen=True)
class Comparison:
    """A comparison tests one operand, for most tests against a constant or another operand."""

    path: str
    test: str
    other: Value | Name = None

    def __str__(self) -> str:
        if self.test in _PRESENCE:
            return f"{self.test}({self.path})"
        if self.test in (TRUE, FALSE):
            return self.path if self.test == TRUE else f"{self.path} = false()"
        return f"{self.path} {self.test} {self.other.path if isinstance(self.other, Name) else written(self.other)}"

    def with_test(self, test: str, operand: Operand) -> "Comparison":
        if test in (*_PRESENCE, TRUE, FALSE):
            return Comparison(self.path, test)
        return Comparison(self.path, test, _first_constant(operand) if self.other is None else self.other)


@dataclass(frozen=True)
class Condition:
    """A condition is a list of comparisons of which all, or else any, must hold."""

    comparisons: tuple[Comparison, ...] = ()
    junction: str = AND

    def __str__(self) -> str:
        return f" {self.junction} ".join(map(str, self.comparisons))

    def with_comparison(self, position: int, new: Comparison | None) -> "Condition":
        """Return the condition with the comparison at a position replaced, added, or for None removed."""
        before, after = self.comparisons[:position], self.comparisons[position + 1 :]
        return replace(self, comparisons=(*before, *filter(None, [new]), *after))


def suitable_tests(type_: Type) -> dict[str, str]:
    """Return the tests that suit a type with their words, the most usual first."""
    if type_ is Type.BOOLEAN:
        return {TRUE: "is true", FALSE: "is false"} | _PRESENCE
    ordering = {} if type_ is Type.STRING else _OF_MOMENTS if type_ in MOMENTS else _OF_QUANTITIES
    return ordering | _EQUALITY | _PRESENCE


def first_comparison(operand: Operand) -> Comparison:
    """Return the comparison with which a newly chosen operand begins."""
    test = EXISTS if operand.type in MOMENTS else next(iter(suitable_tests(operand.type)))
    return Comparison(operand.path, test).with_test(test, operand)


def read_condition(expression: str, operands: Mapping[str, Operand]) -> Condition | None:
    """Return an expression as a list of comparisons, or None if it is not one."""
    if not expression.strip():
        return Condition()
    tree = syntax_of(expression)
    return condition_in(tree, operands) if tree else None


def condition_in(tree: Syntax, operands: Mapping[str, Operand]) -> Condition | None:
    junction = OR if isinstance(tree, Operation) and tree.operator == OR else AND
    comparisons = []
    for part in joined_terms(tree, junction):
        found = _comparison(part)
        if found is None or found.path not in operands or found.test not in suitable_tests(operands[found.path].type):
            return None
        if isinstance(found.other, Name) and found.other.path not in operands:
            return None
        comparisons.append(found)
    return Condition(tuple(comparisons), junction)


def joined_terms(tree: Syntax, junction: str) -> Iterator[Syntax]:
    """Yield the terms that `and`, or else `or`, joins at the top of a tree."""
    pending = [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, Operation) and part.operator == junction:
            pending += reversed(part.operands)
        else:
            yield part


def _comparison(tree: Syntax) -> Comparison | None:
    match tree:
        case Call(name="empty" | "exists", arguments=(operand,)):
            return Comparison(path_in(operand), tree.name)
        case Operation(operator="=" | "eq", operands=(left, Call(name="true" | "false" as truth, arguments=()))):
            return Comparison(path_in(left), truth)
        case Operation(operator=operator, operands=(left, right)):
            other = Name(path) if (path := path_in(right)) else constant_in(right)
            return None if other is None else Comparison(path_in(left), _SYNONYMS.get(operator, operator), other)
    return Comparison(path_in(tree), TRUE)


def _first_constant(operand: Operand) -> Value:
    zone = operand.element.model_zone
    year = datetime.now(zone).year
    constants: dict[Type, Value] = {
        Type.STRING: "",
        Type.DURATION: timedelta(),
        Type.TIME: time(12),
        Type.DATE: Date(year, 1, 1),
        Type.DATE_TIME: datetime(year, 1, 1, tzinfo=zone),
    }
    return constants.get(operand.type, 0)
