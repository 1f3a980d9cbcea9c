"""This module converts a cell's text to a form that its field's type accepts. A bad value is kept as it is."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bamstudio.events.readers.spelling import Spelling
from bamstudio.events.readers.times import TimeReader, time_of_day
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type

KEPT_AS_TEXT = r"""(?s)^(?:="([^"]*)"|'(0[0-9]+|[=+@-].*))$"""
"""This pattern matches the two ways to stop a spreadsheet from taking text for a number or a formula."""
_BOOLEANS = {**dict.fromkeys(("yes", "y", "t"), True), **dict.fromkeys(("no", "n", "f"), False)}
_DURATION = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?)", re.ASCII)
_PLAIN_NUMBER = re.compile(r"-?\d{1,18}(?:\.(?:\d\d?|\d{4,18}))?", re.ASCII)

Convert = Callable[[str], Any]


class CellReader:
    """A cell reader supplies the function that converts a table's cells for each type of field."""

    def __init__(self, times: TimeReader, spelling: Spelling) -> None:
        self._times = times
        self._spelling = spelling

    def for_type(self, type_: Type) -> Convert:
        converters: dict[Type, Convert] = {
            Type.INTEGER: lambda text: self._number(text, is_integer=True),
            Type.DECIMAL: lambda text: self._number(text, is_integer=False),
            Type.BOOLEAN: lambda text: _BOOLEANS.get(text.lower(), text),
            Type.DATE_TIME: self._date_time,
            Type.DATE: self._date,
            Type.TIME: _time,
            Type.DURATION: _duration,
        }
        return converters.get(type_, _string)

    def _number(self, text: str, is_integer: bool) -> str:
        return text if _PLAIN_NUMBER.fullmatch(text) else self._spelling.plain_number(text, is_integer)

    def _date_time(self, text: str) -> Any:
        with suppress(EvaluationError):
            return self._times.moment(text)
        return text

    def _date(self, text: str) -> Any:
        with suppress(EvaluationError):
            return self._times.as_written(text).date()
        return text


def _string(text: str) -> str:
    return re.sub(KEPT_AS_TEXT, r"\1\2", text) if text.startswith(("=", "'")) else text


def _time(text: str) -> Any:
    with suppress(EvaluationError, ValueError):
        return time_of_day(text) or text
    return text


def _duration(text: str) -> str:
    match = _DURATION.fullmatch(text)
    return "PT{}H{}M{}S".format(*match.groups()) if match else text
