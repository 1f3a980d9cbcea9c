"""This module reads the target, ranges and number format by which a KPI's value or a rule's share is shown."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from bamstudio.errors import quoted
from bamstudio.expressions import temporal
from bamstudio.expressions.display import in_hours, readable
from bamstudio.expressions.numeric import exact_arithmetic, round_decimal_half_even
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import fields, kinds, rule_kinds, written_values
from bamstudio.model.elements import Element
from bamstudio.model.monitor import Model
from bamstudio.model.written_values import FieldValueError

_MAX_PLACES, _MAX_PERCENT_PLACES = 28, 6
_UP, _DOWN = "\N{BLACK UP-POINTING TRIANGLE}", "\N{BLACK DOWN-POINTING TRIANGLE}"
_GREEN, _AMBER, _RED = "#2A9657", "#E0A020", "#E0484E"
_ABOVE_ALL = Decimal("1.000000001")
"""A range leaves out its end, so the one that holds a share of 100% must end above that."""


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
        places = self._percent_places(number) if self.places is None and self.is_percent else self.places
        rounded = number if places is None else round_decimal_half_even(number, places)
        digits = readable(rounded) if self.places is None and places in (None, 1) else f"{rounded:,.{places}f}"
        return f"{digits}{'%' if self.is_percent else ''} {self.currency}".strip()

    def change(self, before: Any, after: Any) -> str:
        """Describe the step between two different numbers or durations, as in "▲ 3 points"."""
        with exact_arithmetic():
            amount = self.text(abs(after - before)).replace("%", " points" if self.is_percent else "%")
        return f"{_UP if after > before else _DOWN} {amount}"

    def _percent_places(self, percent: Decimal) -> int:
        """Return one place, or as many more as keep a share from looking like none, all or the target."""
        marks = {0, 100, *([self.target * 100] if self.target is not None else [])} - {percent}
        choices = range(1, _MAX_PERCENT_PLACES + 1)
        return next((places for places in choices if round_decimal_half_even(percent, places) not in marks), 1)


def shown_kpis(model: Model) -> list[Element]:
    """Return the KPIs that are not hidden from dashboards."""
    return [kpi for kpi in model.of_kind(kinds.KPI) if not kpi.flag(fields.IS_OFF_DASHBOARD)]


def target_share(rule: Element) -> Decimal | None:
    """Return the share of cases in which a rule is to be kept, if it has one. Raise `FieldValueError` if invalid."""
    share: Decimal | None = written_values.typed(rule, rule_kinds.TARGET, Type.DECIMAL)
    if share is not None and not 0 < share <= 1:
        message = f"{quoted(share)} is not a share above 0 and up to 1, such as 0.95"
        raise FieldValueError(message, rule, rule_kinds.TARGET)
    return share


def scale_of_rule(rule: Element) -> Scale:
    """Return the scale of the share in which a rule is kept. It has ranges only if the rule has a target."""
    if (target := target_share(rule)) is None:
        return Scale(is_percent=True)
    ranges = Range("below target", 0, target, _RED), Range("on target", target, _ABOVE_ALL, _GREEN)
    return Scale(target, ranges, is_percent=True)


def judging_scale(rule: Element) -> Scale:
    """Return the scale that judges a rule's share. With no target, it says only whether the rule was always kept."""
    scale = scale_of_rule(rule)
    without_target = Range("not always kept", 0, 1, _AMBER), Range("always kept", 1, _ABOVE_ALL, _GREEN)
    return scale if scale.ranges else Scale(None, without_target, is_percent=True)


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
