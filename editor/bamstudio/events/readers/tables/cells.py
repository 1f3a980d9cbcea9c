"""This module converts a cell to a form that its field's type accepts. A bad value is kept, and fails its event."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from bamstudio.events.readers.tables.numbers import NumberReader
from bamstudio.events.readers.times import TimeReader, time_of_day
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type

_BOOLEANS = {**dict.fromkeys(("yes", "y", "t"), True), **dict.fromkeys(("no", "n", "f"), False)}
_DURATION = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:\.\d+)?)", re.ASCII)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"|\'(0\d+|[=+@-].*)', re.DOTALL)
"""This matches the two ways to stop a spreadsheet from taking text for a number or a formula."""
_DIGITS_OF_A_CELL = 15

Convert = Callable[[Any], Any]


class CellReader:
    """A cell reader supplies the function that converts a table's cells for each type of field."""

    def __init__(self, times: TimeReader, numbers: NumberReader) -> None:
        self._times = times
        self._numbers = numbers

    def for_type(self, type_: Type) -> Convert:
        converters: dict[Type, Convert] = {
            Type.INTEGER: self._integer,
            Type.DECIMAL: self._decimal,
            Type.BOOLEAN: _boolean,
            Type.DATE_TIME: self._date_time,
            Type.DATE: self._date,
            Type.TIME: _time,
            Type.DURATION: _duration,
        }
        return converters.get(type_, _string)

    def _integer(self, cell: Any) -> Any:
        if type(cell) is not str:
            return _from_sheet(cell)
        if cell.isdigit() and cell.isascii() and len(cell) < 20:
            return int(cell)
        return self._numbers.plain(cell, is_integer=True)

    def _decimal(self, cell: Any) -> Any:
        return self._numbers.plain(cell, is_integer=False) if type(cell) is str else _from_sheet(cell)

    def _date_time(self, cell: Any) -> Any:
        with suppress(EvaluationError):
            return self._times.moment(cell)
        return cell

    def _date(self, cell: Any) -> Any:
        with suppress(EvaluationError):
            return self._times.moment(cell).date()
        return cell


def _string(cell: Any) -> Any:
    if type(cell) is not str:
        return getattr(cell, "text", None) or _from_sheet(cell)
    kept = cell[0] in "='" and _KEPT_AS_TEXT.fullmatch(cell)
    return kept[kept.lastindex or 0] if kept else cell


def _from_sheet(cell: Any) -> Any:
    """Return a sheet's number as the spreadsheet shows it, with a binary fraction rounded to its reliable digits."""
    if isinstance(cell, float):
        return float(f"{cell:.{_DIGITS_OF_A_CELL}g}")
    return int(cell) if isinstance(cell, int) and not isinstance(cell, bool) else cell


def _boolean(cell: Any) -> Any:
    return _BOOLEANS.get(cell.lower(), cell) if isinstance(cell, str) else cell


def _time(cell: Any) -> Any:
    with suppress(EvaluationError, ValueError):
        return (isinstance(cell, str) and time_of_day(cell)) or cell
    return cell


def _duration(cell: Any) -> Any:
    if isinstance(cell, timedelta):
        return cell
    match = _DURATION.fullmatch(cell if isinstance(cell, str) else lexical.to_text(cell))
    return "PT{}H{}M{}S".format(*match.groups()) if match else cell
