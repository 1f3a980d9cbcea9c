"""This module declares an overload for every pairing of types that each operator takes."""

from collections import defaultdict
from itertools import product

from bamstudio.expressions import numeric, temporal
from bamstudio.expressions.overloads import Overload, Parameter, WhenEmpty, overload
from bamstudio.expressions.types import MOMENTS, NUMBERS, VALUE_TYPES, Type

INTEGER, DECIMAL, DURATION = Type.INTEGER, Type.DECIMAL, Type.DURATION
DATE, TIME, DATE_TIME = Type.DATE, Type.TIME, Type.DATE_TIME

OPERATORS: dict[str, list[Overload]] = defaultdict(list)


def _declare_comparisons() -> None:
    spellings = (("eq", "=", "=="), ("ne", "!=", "!="), ("lt", "<", "<"), ("le", "<=", "<="))
    pairs = [(INTEGER, DECIMAL), (DECIMAL, INTEGER), *((type_, type_) for type_ in VALUE_TYPES)]
    for word, sign, python in (*spellings, ("gt", ">", ">"), ("ge", ">=", ">=")):
        for operator, when_empty in ((word, WhenEmpty.RESULT_IS_EMPTY), (sign, WhenEmpty.RESULT_IS_FALSE)):
            for pair in pairs:
                operands = (Parameter(type_, when_empty, needs_zone=type_ in MOMENTS) for type_ in pair)
                OPERATORS[operator].append(overload(*operands, gives=Type.BOOLEAN, python=f"{{0}} {python} {{1}}"))


def _declare_numbers() -> None:
    OPERATORS["+"] += [overload(type_, gives=type_, python="{0}") for type_ in NUMBERS]
    OPERATORS["-"] += [
        overload(INTEGER, gives=INTEGER, python="-{0}"),
        overload(DECIMAL, gives=DECIMAL, python="{0}.copy_negate()"),
    ]
    OPERATORS["+"].append(overload(INTEGER, INTEGER, gives=INTEGER, python="{0} + {1}"))
    OPERATORS["-"].append(overload(INTEGER, INTEGER, gives=INTEGER, python="{0} - {1}"))
    OPERATORS["*"].append(overload(INTEGER, INTEGER, gives=INTEGER, python=numeric.multiply_integers))
    # Python mixes an int with a Decimal exactly, and faster than converting it first.
    for pair in ((INTEGER, DECIMAL), (DECIMAL, INTEGER), (DECIMAL, DECIMAL)):
        for operator, python in (("+", "+"), ("-", "-"), ("*", "*"), ("div", "/")):
            OPERATORS[operator].append(overload(*pair, gives=DECIMAL, python=f"{{0}} {python} {{1}}"))
    OPERATORS["idiv"] += [
        overload(*pair, gives=INTEGER, python=numeric.divide_whole) for pair in product(NUMBERS, NUMBERS)
    ]
    OPERATORS["mod"] += [
        overload(INTEGER, INTEGER, gives=INTEGER, python=numeric.integer_remainder),
        overload(DECIMAL, DECIMAL, gives=DECIMAL, python=numeric.decimal_remainder),
    ]


def _declare_times() -> None:
    zoned_date, zoned_date_time = Parameter(DATE, needs_zone=True), Parameter(DATE_TIME, needs_zone=True)
    OPERATORS["+"] += [
        overload(DURATION, DURATION, gives=DURATION, python="{0} + {1}"),
        overload(DATE_TIME, DURATION, gives=DATE_TIME, python="{0} + {1}", keeps_utc=True),
        overload(DURATION, DATE_TIME, gives=DATE_TIME, python="{0} + {1}", keeps_utc=True),
        overload(DATE, DURATION, gives=DATE, python=temporal.shift_date, keeps_utc=True),
        overload(DURATION, DATE, gives=DATE, python=lambda duration, day: temporal.shift_date(day, duration)),
        overload(TIME, DURATION, gives=TIME, python=temporal.shift_time, keeps_utc=True),
        overload(DURATION, TIME, gives=TIME, python=lambda duration, time: temporal.shift_time(time, duration)),
    ]
    OPERATORS["-"] += [
        overload(DURATION, DURATION, gives=DURATION, python="{0} - {1}"),
        overload(DATE_TIME, DURATION, gives=DATE_TIME, python="{0} - {1}", keeps_utc=True),
        overload(DATE, DURATION, gives=DATE, python=lambda day, duration: temporal.shift_date(day, -duration)),
        overload(TIME, DURATION, gives=TIME, python=lambda time, duration: temporal.shift_time(time, -duration)),
        overload(zoned_date_time, zoned_date_time, gives=DURATION, python="{0} - {1}"),
        overload(zoned_date, zoned_date, gives=DURATION, python="{0} - {1}"),
        overload(TIME, TIME, gives=DURATION, python=temporal.time_difference),
    ]
    for number in NUMBERS:
        OPERATORS["*"] += [
            overload(DURATION, number, gives=DURATION, python=temporal.multiply),
            overload(
                number, DURATION, gives=DURATION, python=lambda factor, duration: temporal.multiply(duration, factor)
            ),
        ]
        OPERATORS["div"].append(overload(DURATION, number, gives=DURATION, python=temporal.divide))
    OPERATORS["div"].append(overload(DURATION, DURATION, gives=DECIMAL, python=temporal.ratio))


_declare_comparisons()
_declare_numbers()
_declare_times()
