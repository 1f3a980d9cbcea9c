"""This module converts values to and from text, in the forms that XML Schema defines."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from bamstudio import limits
from bamstudio.errors import quoted
from bamstudio.expressions import temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.numeric import TOO_LARGE
from bamstudio.expressions.types import Date, Type, Value

_DAY = r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"
_CLOCK = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)(?P<fraction>\.\d+)?"
_ZONE = r"(?P<zone>Z|[+-]\d\d:[0-5]\d)?"
_DURATION = r"(-)?P(?=.)(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?"

EXAMPLES = {
    Type.BOOLEAN: "true or false",
    Type.INTEGER: "42",
    Type.DECIMAL: "12.5",
    Type.DURATION: "PT1H30M or P2D",
    Type.DATE: "2026-01-05",
    Type.TIME: "09:30:00",
    Type.DATE_TIME: "2026-01-05T09:30:00Z",
}


def _zone(match: re.Match[str]) -> timezone | None:
    text = match["zone"]
    if text in (None, "Z"):
        return UTC if text else None
    offset = timedelta(hours=int(text[1:3]), minutes=int(text[4:]))
    return temporal.zone_at(-offset if text[0] == "-" else offset)


def _microseconds(seconds: str | None) -> timedelta:
    return temporal.MICROSECOND * round(Fraction(seconds) * 1_000_000) if seconds else temporal.ZERO


def _since_midnight(match: re.Match[str]) -> timedelta:
    hour, minute, second = map(int, match.group("hour", "minute", "second"))
    duration = timedelta(hours=hour, minutes=minute, seconds=second) + _microseconds(match["fraction"])
    if minute > 59 or second > 59 or duration > timedelta(days=1):
        raise ValueError("no such time of day")
    return duration


def _date(match: re.Match[str]) -> Date:
    return Date(int(match["year"]), int(match["month"]), int(match["day"]), tzinfo=_zone(match))


def _duration(match: re.Match[str]) -> timedelta:
    days, hours, minutes = (int(part or 0) for part in match.group(2, 3, 4))
    duration = timedelta(days=days, hours=hours, minutes=minutes) + _microseconds(match[5])
    return -duration if match[1] else duration


_FORMS: dict[Type, tuple[str, Callable[[re.Match[str]], Value]]] = {
    Type.BOOLEAN: (r"true|false|1|0", lambda match: match[0] in ("true", "1")),
    Type.INTEGER: (r"[+-]?\d+", lambda match: int(match[0])),
    Type.DECIMAL: (r"[+-]?(\d+(\.\d*)?|\.\d+)", lambda match: Decimal(match[0])),
    Type.DURATION: (_DURATION, _duration),
    Type.DATE: (_DAY + _ZONE, _date),
    Type.TIME: (_CLOCK + _ZONE, lambda match: temporal.shift_time(time(tzinfo=_zone(match)), _since_midnight(match))),
    Type.DATE_TIME: (f"{_DAY}T{_CLOCK}{_ZONE}", lambda match: temporal.start_of(_date(match)) + _since_midnight(match)),
}
_PARSERS = {type_: (re.compile(pattern, re.ASCII), build) for type_, (pattern, build) in _FORMS.items()}


def parse(type_: Type, text: str) -> Any:
    """Parse text as a value of a type. Raise `EvaluationError` if it is malformed or out of range."""
    if type_ is Type.STRING:
        return text
    trimmed = text.strip(" \t\r\n")
    pattern, build = _PARSERS[type_]
    if match := pattern.fullmatch(trimmed):
        if len(trimmed.lstrip("+-")) > limits.NUMBER_DIGITS:
            raise EvaluationError(TOO_LARGE)
        try:
            return build(match)
        except (ValueError, OverflowError) as error:
            raise EvaluationError(f"{quoted(text)} is out of range for {type_.with_article}") from error
    raise EvaluationError(f"{quoted(text)} is not {type_.with_article}, such as {EXAMPLES[type_]}")


def to_text(value: Value | date) -> str:
    """Return a value as text, as XPath's `string()` writes it."""
    if type(value) is datetime and value.tzinfo is UTC:  # This is a fast path for the time of nearly every event.
        text: str = msgspec.to_builtins(value)
        return f"{text.rstrip('0Z')}Z" if value.microsecond else text
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case Decimal():
            return _trimmed(f"{value:f}") if value else "0"
        case timedelta():
            return _duration_text(value)
        case Date():
            return value.date().isoformat() + _zone_text(value)
        case datetime() | time():
            return _trimmed(value.replace(tzinfo=None).isoformat()) + _zone_text(value)
    return str(value)


def to_output(value: Value | date) -> str:
    """Return a value as results show it, which is like `to_text` except that a date in UTC has no Z."""
    return to_text(value).removesuffix("Z") if isinstance(value, Date) else to_text(value)


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text


def _zone_text(moment: datetime | time) -> str:
    offset = moment.utcoffset()
    if not offset:
        return "" if offset is None else "Z"
    hours, minutes = divmod(abs(offset).seconds // 60, 60)
    return f"{'-' if offset < temporal.ZERO else '+'}{hours:02}:{minutes:02}"


def _duration_text(duration: timedelta) -> str:
    if not duration:
        return "PT0S"
    size = abs(duration)
    hours, rest = divmod(size.seconds, 3600)
    minutes, seconds = divmod(rest, 60)
    clock = (f"{hours}H" if hours else "") + (f"{minutes}M" if minutes else "")
    if size.microseconds:
        clock += f"{seconds}.{size.microseconds:06}".rstrip("0") + "S"
    elif seconds:
        clock += f"{seconds}S"
    days = f"{size.days}D" if size.days else ""
    return f"{'-' if duration < temporal.ZERO else ''}P{days}{'T' if clock else ''}{clock}"


def parse_zone(text: str) -> tzinfo:
    """Parse a time zone: a name such as Europe/Berlin, or an offset, also in Java's spelling `GMT+01:00`."""
    offset = text.removeprefix("GMT").removeprefix("UTC") or "Z"
    try:
        zone: tzinfo = (
            parse(Type.TIME, f"00:00:00{offset}").tzinfo if offset[0] in "+-" or offset == "Z" else ZoneInfo(text)
        )
    except (ZoneInfoNotFoundError, ValueError, OSError, EvaluationError) as error:
        raise EvaluationError(f"{quoted(text)} is not a time zone, such as Europe/Berlin or +02:00") from error
    return zone
