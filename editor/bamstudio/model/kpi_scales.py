"""This module reads a KPI's target, ranges and number format, by which its value is judged and shown."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from bamstudio.expressions import temporal
from bamstudio.expressions.display import in_hours, readable
from bamstudio.expressions.numeric import exact_arithmetic, round_decimal_half_even
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.written_values import FieldValueError

_MAX_PLACES = 28


class Range(NamedTuple):
    """A range is a named, coloured band of a KPI's values that includes its start but not its end."""

    name: str
    start: Any
    end: Any
    colour: str


@dataclass(frozen=True)
class Scale:
    """A scale holds a KPI's target, its ranges and its number format."""

    target: Any = None
    ranges: tuple[Range, ...] = ()
    is_percent: bool = False
    places: int | None = None
    currency: str = ""
    is_working_time: bool = False

    def range_of(self, value: Any) -> Range | None:
        return next((band for band in self.ranges if value is not None and band.start <= value < band.end), None)

    def text(self, value: Any) -> str:
        """Format a value of the KPI for display, with its decimal places, percent sign and currency."""
        if type(value) not in (int, Decimal):
            return readable(in_hours(value) if self.is_working_time else value)
        with exact_arithmetic():
            number = Decimal(value * 100 if self.is_percent else value)
        places = 1 if self.places is None and self.is_percent else self.places
        rounded = number if places is None else round_decimal_half_even(number, places)
        digits = readable(rounded) if self.places is None else f"{rounded:,.{places}f}"
        return f"{digits}{'%' if self.is_percent else ''} {self.currency}".strip()


def scale_of(kpi: Element, is_working_time: bool = False) -> Scale:
    """Read the scale of a KPI. Raise `FieldValueError` if its target, a range or its precision is invalid."""
    if not kpi.is_quantity:
        if kpi.value_type and (kpi.get(fields.TARGET).strip() or kpi.of_kind(kinds.RANGE)):
            raise FieldValueError("only a number or a duration can have a target or ranges", kpi, fields.VALUE_TYPE)
        return Scale()
    type_ = Type.DECIMAL if kpi.value_type in NUMBERS else Type.DURATION
    target = written_values.typed(kpi, fields.TARGET, type_)
    is_relative = kpi.choice(fields.RANGE_TYPE) == "percentage"
    if is_relative and kpi.of_kind(kinds.RANGE) and not target:
        raise FieldValueError("ranges in percent need a target other than zero", kpi, fields.TARGET)
    ranges = (
        _range(child, Type.DECIMAL if is_relative else type_, target if is_relative else None)
        for child in kpi.of_kind(kinds.RANGE)
    )
    is_share = any(child.get(fields.KPI_FUNCTION) == "bs:share" for child in kpi.children)
    places = written_values.number(kpi, fields.PRECISION, 0, _MAX_PLACES)
    return Scale(
        target,
        tuple(filter(None, ranges)),
        is_share or kpi.flag(fields.SHOWS_PERCENT),
        places,
        kpi.get(fields.CURRENCY),
        is_working_time,
    )


def _range(element: Element, type_: Type, whole: Any) -> Range | None:
    start, end = (written_values.typed(element, field, type_) for field in (fields.RANGE_START, fields.RANGE_END))
    if start is None or end is None:
        return None
    if end <= start:
        raise FieldValueError("a range must end above its start", element, fields.RANGE_END)
    if whole:
        try:
            start, end = sorted(_percent_of(whole, percent) for percent in (start, end))
        except ArithmeticError as error:
            raise FieldValueError("this share of the target is too large", element, fields.RANGE_END) from error
    name = element.get(fields.NAME) or element.node.get("id") or ""
    return Range(name, start, end, written_values.colour(element, fields.RANGE_COLOUR))


def _percent_of(whole: Any, percent: Decimal) -> Any:
    with exact_arithmetic():
        return temporal.multiply(whole, percent / 100) if isinstance(whole, timedelta) else whole * percent / 100
