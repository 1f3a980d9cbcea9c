"""Lengths of time in fields that are typed in."""

from contextlib import suppress
from datetime import timedelta

from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.ui.kit.time_input import typed_length


def editable_length(length: timedelta | None) -> str:
    """As people read it, unless that would be read back as another length."""
    if length is None:
        return ""
    with suppress(InputError):
        if typed_length(text := readable(length)) == length:
            return text
    return lexical.to_output(length)
