"""This module encodes values as plain JSON, for data that is written with every event.

Reading a value back needs the type that the model gives it.
"""

from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

import msgspec

from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.types import Type

encode = msgspec.json.Encoder(enc_hook=lexical.to_output, decimal_format="number").encode
decode = msgspec.json.Decoder(float_hook=Decimal).decode


def _date(text: str) -> Any:
    """Read a date. One in UTC is written without its zone, but every date that an instance holds has one."""
    date: Any = lexical.parse(Type.DATE, text)
    return temporal.zoned(date)


_READERS: dict[Type | None, Callable[[Any], Any]] = {
    Type.DECIMAL: Decimal,
    Type.DURATION: partial(msgspec.convert, type=timedelta),
    Type.DATE: _date,
    Type.TIME: time.fromisoformat,
    Type.DATE_TIME: datetime.fromisoformat,
}


def typed(type_: Type | None, decoded: Any) -> Any:
    """Convert a decoded JSON value back to a value of this type, or a list to a tuple of such values."""
    if type(decoded) is list:
        return tuple(typed(type_, item) for item in decoded)
    return decoded if decoded is None or type_ not in _READERS else _READERS[type_](decoded)
