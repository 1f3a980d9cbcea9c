"""This module declares the functions that expressions can call. Adding one takes one call of `_declare`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from bamstudio.expressions import lexical, numeric, patterns, strings, temporal
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.constructors import CONSTRUCTORS
from bamstudio.expressions.overloads import Overload, Parameter, WhenEmpty, overload
from bamstudio.expressions.types import MOMENTS, NUMBERS, VALUE_TYPES, Type

BOOLEAN, STRING, INTEGER, DECIMAL, DURATION = Type.BOOLEAN, Type.STRING, Type.INTEGER, Type.DECIMAL, Type.DURATION
_TEXT = Parameter(STRING, WhenEmpty.READS_AS_BLANK)
_REQUIRED_TEXT = Parameter(STRING, WhenEmpty.FAILS)
_REQUIRED_NUMBER = Parameter(DECIMAL, WhenEmpty.FAILS)


@dataclass(frozen=True)
class Function:
    """This class describes one function of the expression language: its help text and its overloads."""

    help: str
    overloads: tuple[Overload, ...]
    reads_clock: bool = False
    """If this is true, the clock is the function's one argument, which the caller does not write."""
    takes_calendar: bool = False
    """If this is true, the last argument names a calendar, and the implementation is a method of `Calendar`."""
    takes_items: bool = False
    """If this is true, the function takes a list of any length, and each overload has the parameter of one item."""
    model_signature: str = ""
    """This is the signature of a function that only a model's scope can check. Such a function has no overloads."""

    def signature(self, name: str) -> str:
        """Return all overloads in one line, as in `substring(string, decimal, [decimal]) → string`."""
        if self.model_signature:
            return name + self.model_signature
        if self.takes_items:
            return f"{name}((value, value, …)) → value"
        taken = [variant.parameters[self.reads_clock :] for variant in self.overloads]
        places = []
        for position in range(max(map(len, taken))):
            types = _either(parameters[position].type for parameters in taken if position < len(parameters))
            places.append(types if position < min(map(len, taken)) else f"[{types}]")
        return f"{name}({', '.join(places)}) → {_either(variant.result for variant in self.overloads)}"


def _either(types: Iterable[Type]) -> str:
    distinct = list(dict.fromkeys(types))
    return " | ".join(distinct) if len(distinct) <= 3 else "value"


FUNCTIONS: dict[str, Function] = {}
SCHEMA_FUNCTIONS = {
    str(type_): Function(f"The value as {type_.with_article}.", tuple(overloads))
    for type_, overloads in CONSTRUCTORS.items()
}
SCHEMA_FUNCTIONS["dayTimeDuration"] = SCHEMA_FUNCTIONS["duration"]


def find_function(name: str, in_schema_namespace: bool) -> Function | None:
    """Return the function of this name, or None.

    Either prefix reaches every function. It only decides for `string`, `boolean` and `dateTime`, which both have.
    """
    first, second = (SCHEMA_FUNCTIONS, FUNCTIONS) if in_schema_namespace else (FUNCTIONS, SCHEMA_FUNCTIONS)
    return first.get(name) or second.get(name)


def concatenation(count: int) -> Overload:
    """Return the overload of `concat` for this number of arguments."""
    return overload(*[_TEXT] * count, gives=STRING, python=strings.concat)


def _declare(name: str, help_text: str, *overloads: Overload, **traits: Any) -> None:
    FUNCTIONS[name] = Function(help_text, overloads, **traits)


def _of_any(types: tuple[Type, ...], gives: Type, python: str | Callable[..., Any]) -> list[Overload]:
    return [overload(Parameter(type_, WhenEmpty.IS_PASSED), gives=gives, python=python) for type_ in types]


def _collated(text: Parameter, gives: Type, function: Callable[[str, str], Any]) -> list[Overload]:
    def with_collation(left: str, right: str, collation: str) -> Any:
        strings.check_collation(collation)
        return function(left, right)

    return [
        overload(text, text, gives=gives, python=function),
        overload(text, text, _REQUIRED_TEXT, gives=gives, python=with_collation, checks_constants=True),
    ]


def _with_flags(*parameters: Parameter, gives: Type, python: Callable[..., Any]) -> list[Overload]:
    return [
        overload(*parameters, *flags, gives=gives, python=python, checks_constants=True)
        for flags in ((), (_REQUIRED_TEXT,))
    ]


def _declare_logic() -> None:
    testable = (BOOLEAN, STRING, *NUMBERS, Type.GROUP)
    anything = (*VALUE_TYPES, Type.GROUP)
    _declare("true", "True.", overload(gives=BOOLEAN, python="True"))
    _declare("false", "False.", overload(gives=BOOLEAN, python="False"))
    _declare("not", "True for false, empty, zero and ''.", *_of_any(testable, BOOLEAN, "not {0}"))
    _declare("boolean", "False for false, empty, zero and ''.", *_of_any(testable, BOOLEAN, bool))
    _declare("empty", "Whether there is no value.", *_of_any(anything, BOOLEAN, "{0} is None"))
    _declare("exists", "Whether there is a value.", *_of_any(anything, BOOLEAN, "{0} is not None"))


def _declare_numbers() -> None:
    unchanged = overload(INTEGER, gives=INTEGER, python="{0}")
    places = Parameter(INTEGER, WhenEmpty.FAILS)
    _declare(
        "abs",
        "The number without its sign.",
        overload(INTEGER, gives=INTEGER, python=abs),
        overload(DECIMAL, gives=DECIMAL, python="{0}.copy_abs()"),
    )
    for name, help_text, python in (
        ("ceiling", "The number rounded up.", "{0}.to_integral_value('ROUND_CEILING')"),
        ("floor", "The number rounded down.", "{0}.to_integral_value('ROUND_FLOOR')"),
        ("round", "The nearest whole number; a half goes up.", numeric.round_half_up),
    ):
        _declare(name, help_text, unchanged, overload(DECIMAL, gives=DECIMAL, python=python))
    _declare(
        "round-half-to-even",
        "The number rounded to so many places; a half goes to the even digit.",
        unchanged,
        overload(DECIMAL, gives=DECIMAL, python=numeric.round_decimal_half_even),
        overload(INTEGER, places, gives=INTEGER, python=numeric.round_integer_half_even),
        overload(DECIMAL, places, gives=DECIMAL, python=numeric.round_decimal_half_even),
    )


def _declare_extremes() -> None:
    for name, word, choose in (("min", "least", min), ("max", "greatest", max)):
        overloads = (
            overload(
                Parameter(type_, WhenEmpty.IS_PASSED),
                gives=type_,
                python=partial(_extreme, choose, temporal.zoned if type_ in MOMENTS else None),
                may_be_empty=True,
            )
            for type_ in (INTEGER, *(type_ for type_ in VALUE_TYPES if type_ is not INTEGER))
        )
        _declare(name, f"The {word} of the items. Empty ones are passed over.", *overloads, takes_items=True)


def _extreme(choose: Callable[..., Any], key: Callable[[Any], Any] | None, *items: Any) -> Any:
    return choose([item for item in items if item is not None], key=key, default=None)


def _declare_strings() -> None:
    _declare("string", "The value as text; '' when it is empty.", *_of_any(VALUE_TYPES, STRING, lexical.to_text))
    _declare("concat", "Two or more values of any type, joined as text.", concatenation(2))
    _declare(
        "substring",
        "The text from a position, counted from 1, for a length or to its end.",
        overload(_TEXT, _REQUIRED_NUMBER, gives=STRING, python=strings.substring),
        overload(_TEXT, _REQUIRED_NUMBER, _REQUIRED_NUMBER, gives=STRING, python=strings.substring),
    )
    _declare(
        "substring-before", "What precedes the second text in the first.", *_collated(_TEXT, STRING, strings.before)
    )
    _declare("substring-after", "What follows the second text in the first.", *_collated(_TEXT, STRING, strings.after))
    _declare("string-length", "The number of characters.", overload(_TEXT, gives=INTEGER, python=len))
    _declare(
        "normalize-space",
        "The text with single spaces inside it and none around it.",
        overload(_TEXT, gives=STRING, python=strings.normalize_space),
    )
    _declare("upper-case", "The text in capitals.", overload(_TEXT, gives=STRING, python=str.upper))
    _declare("lower-case", "The text in small letters.", overload(_TEXT, gives=STRING, python=str.lower))
    _declare(
        "translate",
        "The text with each character of the second text replaced by its counterpart in the third.",
        overload(_TEXT, _REQUIRED_TEXT, _REQUIRED_TEXT, gives=STRING, python=strings.translate),
    )
    _declare("contains", "Whether the second text is in the first.", *_collated(_TEXT, BOOLEAN, str.__contains__))
    _declare(
        "starts-with", "Whether the first text starts with the second.", *_collated(_TEXT, BOOLEAN, str.startswith)
    )
    _declare("ends-with", "Whether the first text ends with the second.", *_collated(_TEXT, BOOLEAN, str.endswith))
    _declare(
        "compare",
        "-1, 0 or 1, as the first text sorts before, with or after the second.",
        *_collated(Parameter(STRING), INTEGER, strings.compare),
    )
    _declare(
        "matches",
        "Whether a regular expression matches in the text. Flags: s, m, i, x.",
        *_with_flags(_TEXT, _REQUIRED_TEXT, gives=BOOLEAN, python=patterns.matches),
    )
    _declare(
        "replace",
        "The text with each match of a regular expression replaced; $1 is its first group.",
        *_with_flags(_TEXT, _REQUIRED_TEXT, _REQUIRED_TEXT, gives=STRING, python=patterns.replace),
    )


def _declare_getter(part: str, source: Type, gives: Type, python: str | Callable[..., Any], **traits: bool) -> None:
    getter = overload(source, gives=gives, python=python, **traits)
    _declare(f"{part}-from-{source}", f"The {part} of {source.with_article}.", getter)


def _declare_getters() -> None:
    for source in (Type.DATE_TIME, Type.DATE):
        for part in ("year", "month", "day"):
            _declare_getter(part, source, INTEGER, f"{{0}}.{part}")
    for source in (Type.DATE_TIME, Type.TIME):
        _declare_getter("hours", source, INTEGER, "{0}.hour")
        _declare_getter("minutes", source, INTEGER, "{0}.minute")
        _declare_getter("seconds", source, DECIMAL, temporal.seconds_of)
    for source in MOMENTS:
        _declare_getter("timezone", source, DURATION, "{0}.utcoffset()", may_be_empty=True)
    for part in ("years", "months"):
        _declare_getter(part, DURATION, INTEGER, lambda _duration: 0)
    for part, below in (("days", None), ("hours", 24), ("minutes", 60)):
        component = partial(temporal.whole_units, unit=timedelta(**{part: 1}), below=below)
        _declare_getter(part, DURATION, INTEGER, component)
    _declare_getter("seconds", DURATION, DECIMAL, temporal.seconds_component)


def _declare_times() -> None:
    offset = Parameter(DURATION, WhenEmpty.IS_PASSED)
    for type_, from_clock, adjust in (
        (Type.DATE_TIME, "{0}", temporal.adjust),
        (Type.DATE, temporal.date_of, temporal.adjust_date),
        (Type.TIME, "{0}.timetz()", temporal.adjust_time),
    ):
        reading = overload(Type.DATE_TIME, gives=type_, python=from_clock, keeps_utc=True)
        _declare(f"current-{type_}", f"The clock's {type_}, in UTC.", reading, reads_clock=True)
        _declare(
            f"adjust-{type_}-to-timezone",
            f"The {type_} at an offset from UTC; in UTC with no offset, and without a zone with ().",
            overload(type_, gives=type_, python=adjust),
            overload(type_, offset, gives=type_, python=adjust),
        )
    _declare(
        "dateTime",
        "The value as a dateTime, or a date and a time put together.",
        *CONSTRUCTORS[Type.DATE_TIME],
        overload(Type.DATE, Type.TIME, gives=Type.DATE_TIME, python=temporal.combine),
    )


def _declare_working_time() -> None:
    _declare(
        "bs:working-time",
        "The open time of the named calendar between two times.",
        overload(Type.DATE_TIME, Type.DATE_TIME, STRING, gives=DURATION, python=Calendar.between),
        takes_calendar=True,
    )
    _declare(
        "bs:add-working-time",
        "The time at which the named calendar has been open for so long.",
        overload(Type.DATE_TIME, DURATION, STRING, gives=Type.DATE_TIME, python=Calendar.add),
        takes_calendar=True,
    )
    days = (overload(type_, gives=INTEGER, python="{0}.isoweekday()") for type_ in (Type.DATE_TIME, Type.DATE))
    _declare("bs:day-of-week", "1 for Monday, up to 7 for Sunday.", *days)


def _declare_history() -> None:
    span = "delivered to this instance within the duration, up to the clock"
    FUNCTIONS["bs:recent-count"] = Function(
        f"How many of the events were {span}.", (), model_signature="(event, duration) → integer"
    )
    for name, word in {"sum": "sum", "avg": "average", "min": "least", "max": "greatest"}.items():
        FUNCTIONS[f"bs:recent-{name}"] = Function(
            f"The {word} of a field in the events {span}.", (), model_signature="(field, duration) → value"
        )
    FUNCTIONS["bs:lookup"] = Function(
        "A value of the active instance, or of the table's row, with that key.",
        (),
        model_signature="('context or table', key, 'value') → value",
    )


_declare_logic()
_declare_numbers()
_declare_extremes()
_declare_strings()
_declare_getters()
_declare_times()
_declare_working_time()
_declare_history()
