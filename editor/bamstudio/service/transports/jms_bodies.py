"""This module turns the body of a JMS message, as STOMP delivers it, into bytes that classifiers can read."""

from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from lxml import etree

from bamstudio.document.encoding import as_utf8
from bamstudio.document.wellformed import parse_xml
from bamstudio.errors import InputError
from bamstudio.events.readers.cloud_events import MediaType
from bamstudio.events.writers.json_text import json_text
from bamstudio.service.transports.jms_broker import StompFrame

CONVERSION = {"transformation": "jms-xml"}
"""With this header, a subscription asks ActiveMQ to write maps and objects as XML."""
_CONVERTED = ("jms-map-xml", "jms-object-xml")
_MAPS = ("map", "linked-hash-map", "hashtable", "tree-map")
_NUMBERS = ("byte", "short", "int", "long", "float", "double", "big-decimal", "big-int")


def lacks_content(frame: StompFrame) -> bool:
    """Tell whether the broker may have left a message's content out, as it does with all but text and bytes."""
    return not frame.body and "content-length" not in frame.headers


def is_converted(frame: StompFrame) -> bool:
    return frame.headers.get("transformation") in _CONVERTED and "content-length" not in frame.headers


def body_of_frame(frame: StompFrame) -> bytes:
    """Return a message's body. Text comes in UTF-8 and says so, whatever it declared, and a map comes as JSON."""
    media_type = MediaType.of(frame.headers.get("content-type"))
    try:
        if "content-length" not in frame.headers:  # That marks a text message, which the broker has encoded.
            text = _java_text(frame.body)
        elif media_type.charset or media_type.name.startswith("text/"):
            text = frame.body.decode(media_type.charset or "utf-8")
        else:
            return frame.body
        return as_utf8(_unwrapped(text) if is_converted(frame) else text)
    except (ValueError, LookupError):  # Only its own declaration can then say what the bytes mean.
        return frame.body


def _java_text(body: bytes) -> str:
    """Decode UTF-8, in which ActiveMQ may have written NUL as two bytes, and an emoji as two surrogates."""
    text = body.replace(b"\xc0\x80", b"\0").decode(errors="surrogatepass")
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def _unwrapped(xml: str) -> str:
    """Return a converted string as it is, and a converted map as JSON. Any other object stays XML."""
    with suppress(InputError, ValueError):
        root = parse_xml(xml, Path())
        if root.tag == "string":
            return root.text or ""
        if root.tag in _MAPS:
            return json_text({key.text or "": _value(value) for key, value in root.iterchildren("entry")})
    return xml


def _value(element: etree._Element) -> Any:
    """Return a map's value. Raises `ValueError` for one that is more than a scalar, and would lose its content."""
    text = element.text or ""
    if len(element) or element.attrib:
        raise ValueError
    if element.tag in _NUMBERS:
        with suppress(ArithmeticError):
            return number if (number := Decimal(text)).is_finite() else text
    return None if element.tag == "null" else text == "true" if element.tag == "boolean" else text
