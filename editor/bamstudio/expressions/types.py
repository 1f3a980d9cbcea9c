"""The types of values, and how Python holds each."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import StrEnum


class Type(StrEnum):
    BOOLEAN = "boolean"
    STRING = "string"
    INTEGER = "integer"
    DECIMAL = "decimal"
    DURATION = "duration"
    DATE = "date"
    TIME = "time"
    DATE_TIME = "dateTime"
    EMPTY = "empty"
    """The type of `()`, which fits everywhere."""
    GROUP = "group of fields"
    """A piece of an event that has no value of its own. It can only be tested for being there."""

    @property
    def with_article(self) -> str:
        if self is Type.EMPTY:
            return "an empty value"
        return f"an {self}" if self is Type.INTEGER else f"a {self}"

    def accepts(self, other: "Type") -> bool:
        return other in (self, Type.EMPTY) or (self, other) == (Type.DECIMAL, Type.INTEGER)


VALUE_TYPES: tuple[Type, ...] = tuple(type_ for type_ in Type if type_ not in (Type.EMPTY, Type.GROUP))
NUMBERS = (Type.INTEGER, Type.DECIMAL)
MOMENTS = (Type.DATE_TIME, Type.DATE, Type.TIME)
SCHEMA_NAMESPACES = ("http://www.w3.org/2001/XMLSchema", "http://www.w3.org/2001/XMLSchema-datatypes")


class Date(datetime):
    """A day, held as its first moment, because an XPath date may have a time zone and Python's may not."""

    __slots__ = ()


Value = bool | str | int | Decimal | timedelta | datetime | time | None


def to_python(value: Value) -> Value | date:
    """The value as programs outside the package get it."""
    return value.date() if isinstance(value, Date) else value


def type_of(value: Value) -> Type:
    return next(type_ for python_type, type_ in _TYPES_IN_PYTHON if isinstance(value, python_type))


# A subclass stands before its base.
_TYPES_IN_PYTHON = (
    (bool, Type.BOOLEAN),
    (int, Type.INTEGER),
    (str, Type.STRING),
    (Decimal, Type.DECIMAL),
    (timedelta, Type.DURATION),
    (Date, Type.DATE),
    (datetime, Type.DATE_TIME),
    (time, Type.TIME),
    (type(None), Type.EMPTY),
)
