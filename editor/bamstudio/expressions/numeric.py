"""This module implements arithmetic on integers and exact decimals."""

import decimal
import math
from contextlib import AbstractContextManager
from decimal import Decimal
from fractions import Fraction

from bamstudio import limits
from bamstudio.expressions.errors import EvaluationError

_ARITHMETIC = decimal.Context(prec=34, Emax=limits.NUMBER_DIGITS - 1, Emin=-limits.NUMBER_DIGITS)
_UNROUNDED = decimal.Context(prec=4 * limits.NUMBER_DIGITS)
INTEGER_BOUND = 10**limits.NUMBER_DIGITS
TOO_LARGE = f"a number is over the limit of {limits.NUMBER_DIGITS:,} digits"

Number = int | Decimal


def exact_arithmetic() -> AbstractContextManager[decimal.Context]:
    """Return a context manager that sets the decimal precision and range of the expression language.

    Generated code uses Python's operators, so it must run inside this, whatever the host program has set.
    """
    return decimal.localcontext(_ARITHMETIC)


def bounded_integer(number: int) -> int:
    """Return the number, or raise `EvaluationError` if it has too many digits."""
    if -INTEGER_BOUND < number < INTEGER_BOUND:
        return number
    raise EvaluationError(TOO_LARGE)


def bounded_decimal(number: Decimal) -> Decimal:
    """Return the number, or raise `EvaluationError` if its exponent is over the limit."""
    if abs(number.adjusted()) < limits.NUMBER_DIGITS:
        return number
    raise EvaluationError(TOO_LARGE)


def add_unrounded(left: Decimal, right: Decimal) -> Decimal:
    return _UNROUNDED.add(left, right)


def multiply_integers(left: int, right: int) -> int:
    return bounded_integer(left * right)


def divide_whole(left: Number, right: Number) -> int:
    """Divide as XPath's `idiv` does, which truncates towards zero where Python's `//` rounds down."""
    return bounded_integer(math.trunc(Fraction(left) / Fraction(right)))


def integer_remainder(left: int, right: int) -> int:
    remainder = abs(left) % abs(right)
    return -remainder if left < 0 else remainder


def decimal_remainder(left: Decimal, right: Decimal) -> Decimal:
    return _UNROUNDED.remainder(left, right)


def round_half_up(number: Decimal) -> Decimal:
    """Round to a whole number. A half goes towards positive infinity, also below zero."""
    return number.to_integral_value(decimal.ROUND_HALF_UP if number > 0 else decimal.ROUND_HALF_DOWN)


def round_decimal_half_even(number: Decimal, places: int = 0) -> Decimal:
    places = max(-limits.NUMBER_DIGITS - 1, min(places, 2 * limits.NUMBER_DIGITS))
    if -int(number.as_tuple().exponent) <= places:
        return number
    return number.quantize(Decimal((0, (1,), -places)), decimal.ROUND_HALF_EVEN, _UNROUNDED)


def round_integer_half_even(number: int, places: int = 0) -> int:
    return int(round_decimal_half_even(Decimal(number), places))
