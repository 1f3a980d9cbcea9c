"""This module declares the constructor of each type, such as `integer(x)`, which converts values to that type."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.overloads import Overload, overload
from bamstudio.expressions.types import VALUE_TYPES, Type

_CONVERSIONS: dict[Type, dict[Type, str | Callable[..., Any]]] = {
    Type.STRING: dict.fromkeys(VALUE_TYPES, lexical.to_text),
    Type.BOOLEAN: {Type.INTEGER: bool, Type.DECIMAL: bool},
    Type.INTEGER: {Type.BOOLEAN: int, Type.DECIMAL: int},
    Type.DECIMAL: {Type.BOOLEAN: Decimal, Type.INTEGER: Decimal, Type.DURATION: temporal.seconds_in},
    Type.DURATION: {Type.INTEGER: temporal.from_seconds, Type.DECIMAL: temporal.from_seconds},
    Type.DATE: {Type.DATE_TIME: temporal.date_of},
    Type.TIME: {Type.DATE_TIME: "{0}.timetz()"},
    Type.DATE_TIME: {Type.DATE: temporal.start_of},
}


def _constructor(target: Type) -> list[Overload]:
    return [
        overload(target, gives=target, python="{0}", keeps_utc=True),
        overload(Type.STRING, gives=target, python=partial(lexical.parse, target), checks_constants=True),
        *(
            overload(source, gives=target, python=python, keeps_utc=True)
            for source, python in _CONVERSIONS[target].items()
        ),
    ]


CONSTRUCTORS = {type_: _constructor(type_) for type_ in VALUE_TYPES}


def conversion(source: Type, target: Type) -> Overload:
    """Return the constructor overload that converts a value from one type to another."""
    return next(candidate for candidate in CONSTRUCTORS[target] if candidate.parameters[0].type is source)
