"""This module reads the two ends of a range as people type them, and writes them back for editing."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from bamstudio.analysis.analysis import Analysis
from bamstudio.errors import InputError, quoted
from bamstudio.events.conversion import convert, in_stored_form
from bamstudio.explore.columns import START, Column
from bamstudio.explore.filters import Condition, InRange, StartedBetween
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.display import WorkingTime
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.types import Type
from bamstudio.sentences.durations import exact_duration, parse_typed_duration

EXAMPLES = {
    Type.INTEGER: "1200",
    Type.DECIMAL: "1200.5",
    Type.DURATION: "2 d 4 h",
    Type.DATE: "2026-03-31",
    Type.TIME: "14:30",
    Type.DATE_TIME: "2026-03-31 or 2026-03-31 14:30",
}
"""This has an example for each type that has ranges."""
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class RangeText:
    """This class turns the texts of two fields into a condition on one column, and back.

    A time that states no zone is in the model's. A last day is included whole, and a last time of day is not.
    """

    def __init__(self, column: Column, analysis: Analysis) -> None:
        self._column, self._analysis, self._zone = column, analysis, analysis.model.zone

    def condition(self, low_text: str, high_text: str, includes_high: bool = True) -> Condition | None:
        """Return the condition, or None if both texts are blank. Raises `InputError`."""
        low, high = self._bound(low_text.strip(), is_high=False), self._bound(high_text.strip(), is_high=True)
        includes_high &= self._column.type is not Type.DATE_TIME
        if low is not None and high is not None and (low > high or (low == high and not includes_high)):
            raise InputError("The range ends before it begins.")
        if low is None and high is None:
            return None
        if self._column.name == START:
            return StartedBetween(low, high)
        return InRange(self._column.name, low, high, includes_high)

    def texts(self, condition: Condition | None) -> tuple[str, str]:
        """Return the texts that lead to a condition. They are blank if it is no range."""
        match condition:
            case StartedBetween(low, high) | InRange(_, low, high, False):
                return self.text(low), self.text(high, is_end=True)
            case InRange(_, low, high):
                return self.text(low), self.text(high + timedelta.resolution if type(high) is datetime else high, True)
        return "", ""

    def text(self, bound: Any, is_end: bool = False) -> str:
        if type(bound) is datetime:
            local = localized(bound, self._zone)
            if temporal.in_utc(temporal.placed_in(plain := local.replace(tzinfo=None, fold=0), self._zone)) != bound:
                return local.isoformat(" ")  # This is the second pass through an hour that comes twice.
            if local.time() != time():
                return plain.isoformat(" ")
            return (local.date() - timedelta(days=is_end and local.date() > date.min)).isoformat()
        if isinstance(bound, WorkingTime):
            hours, rest = divmod(abs(bound), timedelta(hours=1))
            return f"{'-' * (bound < temporal.ZERO)}{hours} h {exact_duration(rest) if rest else ''}".strip()
        return exact_duration(bound) if isinstance(bound, timedelta) else lexical.to_output(bound)

    def _bound(self, text: str, is_high: bool) -> Any:
        type_ = self._column.type
        if not text:
            return None
        with suppress(InputError, EvaluationError, ValueError, OverflowError):
            if type_ is Type.DURATION:
                return self._duration(text)
            if type_ is Type.DATE_TIME:
                typed = datetime.fromisoformat(text) + timedelta(days=is_high and bool(_DAY.fullmatch(text)))
                return temporal.in_utc(temporal.placed_in(typed, self._zone))
            if type_ is Type.TIME:
                return in_stored_form(time.fromisoformat(text))
            if type_ is Type.DATE:
                return in_stored_form(convert(type_, text))
            number = convert(Type.DECIMAL, text.replace(",", "") if _GROUPED.fullmatch(text) else text)
            assert isinstance(number, Decimal)
            return int(number) if type_ is Type.INTEGER and number == int(number) else number
        raise InputError(f"{quoted(text)} cannot be read. Write it like {EXAMPLES[type_]}.")

    def _duration(self, text: str) -> timedelta:
        element = self._column.element
        calendar = self._analysis.calendar_counted_by(element.owner) if element else None
        if not (size := text.removeprefix("-").strip()):
            raise ValueError(text)
        duration = parse_typed_duration(size, calendar)
        marked: timedelta = self._analysis.working_times.marked(element, -duration if text[0] == "-" else duration)
        return marked
