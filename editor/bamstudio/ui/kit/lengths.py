"""This module formats durations for fields that the user types in."""

from contextlib import suppress
from datetime import timedelta

from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.ui.kit.time_input import typed_length


def editable_length(duration: timedelta | None) -> str:
    """Return a duration in readable form, or in ISO 8601 if the readable form would be parsed as another value."""
    if duration is None:
        return ""
    with suppress(InputError):
        if typed_length(text := readable(duration)) == duration:
            return text
    return lexical.to_output(duration)
