"""This module implements the HTTP binding of CloudEvents, in which `Content-Type` picks the mode."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import msgspec
from flask import request
from werkzeug.exceptions import UnsupportedMediaType

from bamstudio.errors import InputError, quoted
from bamstudio.events.readers.cloud_events import MediaType, text_of_data

_STRUCTURED = re.compile(r"application/cloudevents(?:-batch)?(?:\+(?P<format>.*))?")
_PREFIX = "ce-"
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)("?)')


def binary_event() -> dict[str, Any] | None:
    """Return the current request's CloudEvent in its JSON form if it is in binary mode, and otherwise None."""
    if structured := _STRUCTURED.fullmatch(request.mimetype):
        if structured["format"] not in (None, "json"):
            raise UnsupportedMediaType(
                f"Send CloudEvents as JSON or in binary mode, not as {quoted(request.mimetype)}."
            )
        return None  # Any ce- headers only repeat what the body says.
    if f"{_PREFIX}type" not in request.headers:
        return None
    attributes = {
        name.lower().removeprefix(_PREFIX): _header_value(name, value)
        for name, value in request.headers
        if value and name.lower().startswith(_PREFIX)
    }
    described = {"datacontenttype": request.content_type} if request.content_type else {}
    try:
        return {"specversion": "1.0"} | attributes | described | {"data": _data(MediaType.of(request.content_type))}
    except InputError as error:
        about = f"The data of the CloudEvent {quoted(attributes.get('type'))}"
        raise InputError(f"{about} cannot be read: {error.message}. Nothing was stored.") from error


def _data(media_type: MediaType) -> str | msgspec.Raw:
    """Return the body as JSON if it is that, and otherwise as text. Without a type, curl labels it as a form."""
    text = text_of_data(request.get_data(), media_type) or "{}"
    try:
        if media_type.is_json or text.lstrip().startswith("{"):
            return msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        if media_type.is_json:
            raise InputError(f"it is not JSON ({error})") from error
    return text


def _header_value(name: str, value: str) -> str:
    """Remove the double quotes from a header's value, and then its percent-encoding."""
    with suppress(UnicodeError):  # Some senders write UTF-8 as it is, and the server has read that as Latin-1.
        value = value.encode("latin-1").decode()
    value = _QUOTED.sub(lambda part: re.sub(r"\\(.)", r"\1", part[1]) if part[2] else part[0], value)
    try:
        return unquote(value, errors="strict")
    except UnicodeError as error:
        raise InputError(
            f"The header {quoted(name.lower())} is not percent-encoded UTF-8. Nothing was stored."
        ) from error
