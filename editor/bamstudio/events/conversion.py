"""This module converts a field's raw value, whether text, JSON or Python, to the type that its definition gives."""

import math
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import Any

from bamstudio.errors import quoted
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.numeric import bounded_decimal, bounded_integer
from bamstudio.expressions.types import Date, Type, Value

# Fields of type float and double may have an exponent, and Java programs write a d or an f behind them.
_FLOATING = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,6})?)[dDfF]?", re.ASCII)
_SPACE_BEFORE_TIME = re.compile(r"(?<=^\d{4}-\d\d-\d\d) ")
_CONTAINERS: dict[type, str] = {dict: "a group of fields", list: "a list"}


def convert(type_: Type, raw: Any) -> Value:
    """Convert a raw value to a type, or raise `EvaluationError` if it is not of that type."""
    if isinstance(raw, str) and type_ is not Type.STRING:
        raw = raw.strip() or None
    if raw is None:
        return None
    value = _CONVERTERS[type_](raw)
    if value is None:
        shown = _CONTAINERS.get(type(raw)) or quoted(lexical.to_text(raw))
        raise EvaluationError(f"{shown} is not {type_.with_article}")
    return value


def in_stored_form(value: Any) -> Value:
    """Return a value as an instance stores it: a dateTime in UTC, and a date or a time with a zone."""
    if type(value) is datetime:
        return temporal.in_utc(value)
    stored: Value = temporal.zoned(value) if type(value) in (Date, time) else value
    return stored


def convert_in(zone: tzinfo | None, type_: Type, raw: Any) -> Value:
    """Convert a raw value as `convert` does, and place a dateTime that states no time zone in `zone`."""
    value = convert(type_, raw)
    return temporal.placed_in(value, zone) if type(value) is datetime else value


def event_time(raw: object, zone: tzinfo | None = None) -> datetime | None:
    """Convert a raw value to a time in UTC, or to None if it is empty. One that states no time zone is in `zone`."""
    moment = convert_in(zone, Type.DATE_TIME, raw)
    try:
        return temporal.in_utc(moment) if isinstance(moment, datetime) else None
    except OverflowError as error:
        raise EvaluationError(f"{quoted(raw)} is out of range for a dateTime") from error


def _string(raw: Any) -> str | None:
    if isinstance(raw, str):
        return raw
    if isinstance(raw, Decimal | float):
        number = _decimal(raw)
        return None if number is None else f"{number:f}"
    return lexical.to_output(raw) if isinstance(raw, int | date | time | timedelta) else None


def _boolean(raw: Any) -> Any:
    if isinstance(raw, str):
        return lexical.parse(Type.BOOLEAN, raw.lower())
    return bool(raw) if isinstance(raw, int) and raw in (0, 1) else None


def _decimal(raw: Any) -> Decimal | None:
    if isinstance(raw, str):
        match = _FLOATING.fullmatch(raw)
        raw = Decimal(match[1]) if match else None
    elif isinstance(raw, float):
        raw = Decimal(repr(raw)) if math.isfinite(raw) else None
    elif type(raw) is int:
        raw = Decimal(raw)
    return bounded_decimal(raw) if isinstance(raw, Decimal) and raw.is_finite() else None


def _integer(raw: Any) -> int | None:
    if type(raw) is int:
        return bounded_integer(raw)
    number = None if isinstance(raw, str) and raw[-1].isalpha() else _decimal(raw)
    return int(number) if number is not None and number == number.to_integral_value() else None


def _date_time(raw: Any) -> Any:
    if isinstance(raw, str):
        return lexical.parse(Type.DATE_TIME, _SPACE_BEFORE_TIME.sub("T", raw))
    if not isinstance(raw, datetime):
        return None
    # A named zone would make arithmetic follow the wall clock across a change to summer time.
    offset = raw.utcoffset()
    plain = datetime.combine(raw.date(), raw.time())
    return plain if offset is None else temporal.adjust(plain, offset)


def _date(raw: Any) -> Any:
    if isinstance(raw, str):
        return lexical.parse(Type.DATE, raw)
    if isinstance(raw, datetime):
        return temporal.date_of(raw) if raw.time() == time() else None
    return Date(raw.year, raw.month, raw.day) if isinstance(raw, date) else None


def _same_or_parsed(type_: Type, python_type: type) -> Callable[[Any], Value]:
    def converter(raw: Any) -> Any:
        if isinstance(raw, str):
            return lexical.parse(type_, raw)
        return raw if isinstance(raw, python_type) else None

    return converter


_CONVERTERS: dict[Type, Callable[[Any], Value]] = {
    Type.STRING: _string,
    Type.BOOLEAN: _boolean,
    Type.INTEGER: _integer,
    Type.DECIMAL: _decimal,
    Type.DATE_TIME: _date_time,
    Type.DATE: _date,
    Type.TIME: _same_or_parsed(Type.TIME, time),
    Type.DURATION: _same_or_parsed(Type.DURATION, timedelta),
    Type.GROUP: lambda _raw: True,
}
