"""This module defines how operators and functions are declared: their types, rules for empty values and Python code."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from bamstudio.expressions.types import Type


class WhenEmpty(Enum):
    """This enumeration says what an operator or a function does when an argument is empty."""

    RESULT_IS_EMPTY = auto()
    RESULT_IS_FALSE = auto()
    READS_AS_BLANK = auto()
    IS_PASSED = auto()
    FAILS = auto()


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter gives the type of one argument of an overload, and how that argument is prepared."""

    type: Type
    when_empty: WhenEmpty = WhenEmpty.RESULT_IS_EMPTY
    needs_zone: bool = False
    """If this is true, a date or time that has no zone is given UTC first."""


@dataclass(frozen=True, slots=True)
class Overload:
    """An overload is one signature of an operator or a function, with the Python code that implements it."""

    parameters: tuple[Parameter, ...]
    result: Type
    python: str | Callable[..., Any]
    """This is a function to call, or a Python expression in which `{0}`, `{1}`… each stand once for the arguments."""
    may_be_empty: bool = False
    keeps_utc: bool = False
    """If this is true, the result is in UTC whenever an argument is."""
    checks_constants: bool = False
    """If this is true, failing on constants, such as a malformed duration or pattern, is a mistake in the model."""


def overload(*parameters: Type | Parameter, gives: Type, python: str | Callable[..., Any], **traits: bool) -> Overload:
    declared = tuple(Parameter(parameter) if isinstance(parameter, Type) else parameter for parameter in parameters)
    return Overload(declared, gives, python, **traits)
