"""This module defines the types of the expression language, and the Python class that holds each."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import StrEnum


class Type(StrEnum):
    """This enumeration lists the types that an expression can have."""

    BOOLEAN = "boolean"
    STRING = "string"
    INTEGER = "integer"
    DECIMAL = "decimal"
    DURATION = "duration"
    DATE = "date"
    TIME = "time"
    DATE_TIME = "dateTime"
    EMPTY = "empty"
    """This is the type of `()`, which fits everywhere."""
    GROUP = "group of fields"
    """This is the type of a piece of an event that has no value of its own. It can only be tested for presence."""

    @property
    def with_article(self) -> str:
        if self is Type.EMPTY:
            return "an empty value"
        return f"an {self}" if self is Type.INTEGER else f"a {self}"

    def accepts(self, other: "Type") -> bool:
        """Return whether a value of the other type can stand where this type is needed."""
        return other in (self, Type.EMPTY) or (self, other) == (Type.DECIMAL, Type.INTEGER)


VALUE_TYPES: tuple[Type, ...] = tuple(type_ for type_ in Type if type_ not in (Type.EMPTY, Type.GROUP))
NUMBERS = (Type.INTEGER, Type.DECIMAL)
MOMENTS = (Type.DATE_TIME, Type.DATE, Type.TIME)
SCHEMA_NAMESPACES = ("http://www.w3.org/2001/XMLSchema", "http://www.w3.org/2001/XMLSchema-datatypes")


class Date(datetime):
    """A date is held as its day's first moment, because an XPath date may have a time zone and Python's may not."""

    __slots__ = ()


Value = bool | str | int | Decimal | timedelta | datetime | time | None


def to_python(value: Value) -> Value | date:
    """Return a value as programs outside the package get it, which makes a `Date` a plain `date`."""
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
