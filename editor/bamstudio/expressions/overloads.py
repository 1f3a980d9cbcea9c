"""How an operator or a function is declared: the types it takes, what empty values do to it, and its Python."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from bamstudio.expressions.types import Type


class WhenEmpty(Enum):
    RESULT_IS_EMPTY = auto()
    RESULT_IS_FALSE = auto()
    READS_AS_BLANK = auto()
    IS_PASSED = auto()
    FAILS = auto()


@dataclass(frozen=True, slots=True)
class Parameter:
    type: Type
    when_empty: WhenEmpty = WhenEmpty.RESULT_IS_EMPTY
    needs_zone: bool = False


@dataclass(frozen=True, slots=True)
class Overload:
    parameters: tuple[Parameter, ...]
    result: Type
    python: str | Callable[..., Any]
    """A function to call, or a Python expression in which `{0}`, `{1}`… each stand once for the arguments."""
    may_be_empty: bool = False
    keeps_utc: bool = False
    checks_constants: bool = False
    """Failing on constant arguments, such as a malformed duration or pattern, is a mistake in the model."""


def overload(*parameters: Type | Parameter, gives: Type, python: str | Callable[..., Any], **traits: bool) -> Overload:
    declared = tuple(Parameter(each) if isinstance(each, Type) else each for each in parameters)
    return Overload(declared, gives, python, **traits)
