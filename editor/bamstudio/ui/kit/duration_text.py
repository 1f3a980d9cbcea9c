"""This module formats durations for fields that the user types in."""

from contextlib import suppress
from datetime import timedelta

from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.sentences.durations import parse_typed_duration


def editable_duration(duration: timedelta | None) -> str:
    """Return a duration in readable form, or in ISO 8601 if the readable form would be parsed as another value."""
    if duration is None:
        return ""
    with suppress(InputError):
        if parse_typed_duration(text := readable(duration)) == duration:
            return text
    return lexical.to_output(duration)
