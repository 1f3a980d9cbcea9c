"""This module turns values into texts that a database sorts as the values themselves sort."""

import decimal
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

from bamstudio.expressions.temporal import MICROSECOND, ZERO
from bamstudio.expressions.types import Date
from bamstudio.model.periods import EARLIEST

BEFORE_ALL, AFTER_ALL = "", "9"
_MAX_KEY_LENGTH = 2_400
"""PostgreSQL cannot index a much longer text."""
_SURELY_SHORT = 200
_UNROUNDED = decimal.Context(prec=decimal.MAX_PREC)
_EXPONENT_OFFSET = 50_000
_BYTE_DIGITS = [f"{byte:03}" for byte in range(256)]


def sort_key(value: Any) -> str:
    """Return the key of a value. Equal values have equal keys. A key has only digits, so any collation will do."""
    return _KEYS[type(value)](value)


def has_short_key(value: Any) -> bool:
    """Tell whether a database can index the key of a value. Only very long texts and decimals fail this."""
    if type(value) not in (str, Decimal) or len(str(value)) <= _SURELY_SHORT:
        return True
    return len(sort_key(value)) <= _MAX_KEY_LENGTH


def just_after(key: str) -> str:
    """Return a text that sorts after the key, and before the key of any greater value."""
    return f"{key}0"


def _text_key(text: str) -> str:
    return "".join([_BYTE_DIGITS[byte] for byte in text.encode(errors="surrogatepass")])


def _time_key(value: time) -> str:
    since_midnight = datetime.combine(datetime.min, value, None) - datetime.min
    return _duration_key(since_midnight - (value.utcoffset() or ZERO))


def _duration_key(duration: timedelta) -> str:
    return _number_key(duration // MICROSECOND)


def _number_key(number: int | Decimal) -> str:
    """Return a digit for the sign, the exponent, and then the digits, which are complemented for a negative number."""
    if not number:
        return "1"
    if type(number) is int and number > 0:
        digits = str(number)
        return f"2{_EXPONENT_OFFSET + len(digits)}{digits.rstrip('0')}"
    number = Decimal(number)
    exponent = number.adjusted() + 1
    fraction = _UNROUNDED.scaleb(number, -exponent)
    if number > 0:
        return f"2{_EXPONENT_OFFSET + exponent}{f'{fraction:f}'[2:].rstrip('0')}"
    return f"0{_EXPONENT_OFFSET - exponent}{f'{_UNROUNDED.add(1, fraction):f}'[2:].rstrip('0')}"


_KEYS: dict[type, Callable[[Any], str]] = {
    **dict.fromkeys((bool, int, Decimal), _number_key),
    **dict.fromkeys((datetime, Date), lambda moment: _number_key((moment - EARLIEST) // MICROSECOND)),
    str: _text_key,
    time: _time_key,
    timedelta: _duration_key,
}
