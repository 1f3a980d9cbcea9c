"""These functions check the user's options for how a file is written, and raise `InputError` for a bad one."""

import codecs
import io
import re
from datetime import datetime

from bamstudio.errors import InputError, quoted
from bamstudio.events.readers.times import COUNTED_FORMATS, parse_by_format


def checked_encoding(text: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), text)
    except LookupError as error:
        raise InputError(f"{quoted(text)} is not an encoding, such as utf-8, utf-16 or cp1252") from error
    return codecs.lookup(text).name


def checked_decimal_mark(text: str) -> str:
    if text not in (".", ","):
        raise InputError(f"{quoted(text)} is neither a dot nor a comma")
    return text


def checked_digits(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]?", text):
        raise InputError(f"{quoted(text)} is not a number of digits from 1 to 99")
    return int(text)


def checked_time_format(text: str) -> str:
    if text not in COUNTED_FORMATS:
        try:
            if "%" not in text:
                raise ValueError(text)
            parse_by_format(datetime.fromisoformat("2026-01-05T09:30Z").strftime(text), text)
        except (ValueError, re.error) as error:
            choices = ", ".join(COUNTED_FORMATS)
            raise InputError(
                f"{quoted(text)} is not a pattern such as '%d/%m/%Y %H:%M', nor one of {choices}"
            ) from error
    return text
